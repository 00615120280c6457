//! Mountains at dusk, seen through a window that exists only as uploaded stencil.

use anyhow::Result;
use stencilblit::pipeline::{
    BlendComponent, BlendFactor, BlendState, BufferUsages, ColorTargetState, Operations,
    RenderPipelineDescriptor, ShaderModule, TextureDescriptor, TextureUsages,
};
use stencilblit::{
    Aspect, CompareFunction, DepthStencilFormat, DepthStencilState, Layout, StencilFaceState,
    StencilState,
};

use super::{CANVAS_FORMAT, ON_CANVAS, VERTICES, describe, floats};
use crate::webgpu::{
    ColorAttachment, DepthStencilAttachment, Device, Resource, Texture, TextureView,
};

pub const SIZE: [u32; 2] = [480, 270];
/// The stencil value outside the window.
pub const WALL: u8 = 0x11;
/// The stencil value of its frame.
pub const FRAME: u8 = 0xA4;
/// The stencil value of its glass.
pub const GLASS: u8 = 0x5E;

/// A window of five round petals, one of them upright, top row first.
pub fn mask() -> Vec<u8> {
    let petals = [[240, 80], [297, 121], [275, 189], [205, 189], [183, 121], [240, 140]];
    let value = |x: u32, y: u32| {
        let distances = petals.map(|[u, v]| x.abs_diff(u).pow(2) + y.abs_diff(v).pow(2));
        match distances.into_iter().min() {
            Some(..2700) => GLASS,
            Some(..3300) => FRAME,
            _ => WALL,
        }
    };
    (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| value(x, y))).collect()
}

/// Position and colour. The nearest come first, so the picture needs the depth test too.
fn landscape() -> Vec<[f32; 8]> {
    let mountains = [
        (0.35, -0.3, 0.2, [0.14, 0.24, 0.44]),
        (-0.75, -0.1, 0.3, [0.22, 0.28, 0.50]),
        (-0.15, 0.2, 0.5, [0.42, 0.32, 0.62]),
        (0.7, 0.35, 0.7, [0.66, 0.40, 0.66]),
    ];
    let mountains = mountains.into_iter().flat_map(|(x, top, z, [r, g, b])| {
        let foot = |x| [x, -1.0, z, 1.0, r * 0.5, g * 0.5, b * 0.5, 1.0];
        [foot(x - 0.8), foot(x + 0.8), [x, top, z, 1.0, r, g, b, 1.0]]
    });
    let horizon = |x| [x, -1.0, 0.9, 1.0, 1.0, 0.75, 0.2, 1.0];
    let sky = [horizon(-1.0), horizon(3.0), [-1.0, 3.0, 0.9, 1.0, 0.6, -0.3, 0.9, 1.0]];
    mountains.chain(sky).collect()
}

/// Draws the landscape once for each stencil value, and returns the texture that holds them.
pub fn draw(device: &mut Device, module: &ShaderModule, canvas: TextureView) -> Result<Texture> {
    let (format, size) = (DepthStencilFormat::Depth24PlusStencil8, [SIZE[0], SIZE[1], 1]);
    let usage =
        TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let stencil = device.create_texture(TextureDescriptor::new(format, size, usage))?;
    let layout = Layout::new(SIZE[0], SIZE[1]);
    device.queue().write_texture((&stencil, Aspect::Stencil.into()), (&mask(), layout), size)?;

    let face = StencilFaceState { compare: CompareFunction::Equal, ..Default::default() };
    let pipeline = device.create_render_pipeline(&RenderPipelineDescriptor {
        depth_stencil: Some(DepthStencilState {
            depth_write_enabled: Some(true),
            depth_compare: Some(CompareFunction::Less),
            stencil: StencilState { front: face, back: face, ..Default::default() },
            ..DepthStencilState::new(format)
        }),
        ..describe(module, ("landscape", &[VERTICES]), ("washed", ON_CANVAS))
    })?;

    let mut encoder = device.create_command_encoder();
    let depth = DepthStencilAttachment {
        view: stencil.view(),
        depth: Some(Operations::clear(1.0)),
        stencil: None,
    };
    let mut pass =
        encoder.begin_render_pass(&[Some(ColorAttachment::cleared(canvas, [0.0; 4]))], Some(depth));
    pass.set_pipeline(&pipeline);
    pass.set_vertex_buffer(
        0,
        &floats(device, BufferUsages::VERTEX, landscape().as_flattened())?,
        0,
        None,
    );
    for (value, wash) in [(GLASS, [0.0; 4]), (FRAME, [1.0; 4]), (WALL, [0.0, 0.0, 0.0, 0.8])] {
        let wash = floats(device, BufferUsages::UNIFORM, &wash)?;
        let entries = [(0, Resource::Buffer(&wash))];
        let group = device.create_bind_group(&pipeline.bind_group_layout(0)?, &entries)?;
        pass.set_bind_group(0, &group, &[]);
        pass.set_stencil_reference(value.into());
        pass.draw(0..15, 0..1);
    }
    pass.end()?;
    device.queue().submit([encoder.finish()])?;
    Ok(stencil)
}

/// Then reads the same stencil as a `texture_2d<u32>`, and adds light to the picture.
pub fn draw_with_halo(device: &mut Device, module: &ShaderModule, view: TextureView) -> Result<()> {
    let mask = draw(device, module, view.clone())?.create_view(Aspect::Stencil.into())?;
    let add = BlendComponent { dst_factor: BlendFactor::One, ..Default::default() };
    let blend = Some(BlendState { color: add, alpha: add });
    let targets = [Some(ColorTargetState { blend, ..ColorTargetState::new(CANVAS_FORMAT) })];
    let pipeline =
        device.create_render_pipeline(&describe(module, ("cover", &[]), ("halo", &targets)))?;
    let entries = [(1, Resource::View(&mask))];
    let group = device.create_bind_group(&pipeline.bind_group_layout(0)?, &entries)?;

    let mut encoder = device.create_command_encoder();
    let mut pass = encoder.begin_render_pass(&[Some(view.into())], None);
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
    pass.end()?;
    device.queue().submit([encoder.finish()])
}
