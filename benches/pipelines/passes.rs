//! What the tables of emulations share.

use anyhow::Result;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

/// A pipeline with one target, and no vertex buffers.
pub fn simple_pipeline(
    gl: &glow::Context,
    device: &mut Device,
    wgsl: &str,
    format: ColorFormat,
) -> Result<RenderPipeline> {
    let module = ShaderModule::new(wgsl, Features::empty())?;
    let targets = [Some(ColorTargetState::new(format))];
    let descriptor = RenderPipelineDescriptor {
        fragment: Some(FragmentState::new(&module, &targets)),
        ..RenderPipelineDescriptor::new(VertexState::new(&module, &[]))
    };
    Ok(unsafe { device.create_render_pipeline(gl, &descriptor) }?)
}

pub fn pass_on(attachment: ColorAttachment) -> Result<RenderPass> {
    let descriptor =
        RenderPassDescriptor { color_attachments: vec![Some(attachment)], ..Default::default() };
    Ok(RenderPass::new(descriptor, &Limits::default())?)
}

pub fn clearing(texture: &HostTexture, layer: u32, to: f64) -> Result<RenderPass> {
    let view = texture.view(&TextureViewDescriptor::image(0, layer))?;
    pass_on(ColorAttachment::new(view, Operations::clear([to; 4])))
}

/// Of the pass's attachment, or of slice 0 if that is a volume.
pub fn last_pixel(gl: &glow::Context, pass: &RenderPass) -> [u8; 4] {
    let (mut pixel, [x, y]) = ([0; 4], pass.size().map(|side| harness::int(side - 1)));
    unsafe {
        let framebuffer = gl.create_framebuffer().ok();
        gl.bind_framebuffer(glow::FRAMEBUFFER, framebuffer);
        for attachment in pass.descriptor().color_attachments.iter().flatten() {
            attachment.view.attach(gl, glow::FRAMEBUFFER, 0);
        }
        let data = glow::PixelPackData::Slice(Some(&mut pixel));
        gl.read_pixels(x, y, 1, 1, glow::RGBA, glow::UNSIGNED_BYTE, data);
        framebuffer.inspect(|each| gl.delete_framebuffer(*each));
    }
    pixel
}
