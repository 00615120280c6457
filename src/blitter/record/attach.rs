//! Puts one mip and layer of a host's texture on a framebuffer, and leaves no trace of it.

use glow::HasContext;

use super::recorder::Override;
use super::{Image, Recorder};
use crate::TextureDescription;
use crate::gl::{self, State, Texture};
use crate::webgpu::copy::Region;

/// Binds a texture on unit 0, or a renderbuffer.
pub fn bind_texture(recorder: &mut Recorder, target: u32, texture: Texture) {
    let is_texture = matches!(texture, Texture::Texture(_));
    recorder.claim(if is_texture { State::TEXTURES } else { State::RENDERBUFFER });
    unsafe { gl::bind(recorder.gl, target, texture) }
}

/// Binds `texture` and sets its parameters until the copy ends. Renderbuffers and multisampled
/// textures have none.
pub fn override_parameters(
    recorder: &mut Recorder,
    texture: Texture,
    description: &TextureDescription,
    parameters: &[(u32, u32)],
) {
    let target = description.gl_target();
    if matches!(target, glow::RENDERBUFFER | glow::TEXTURE_2D_MULTISAMPLE) {
        return;
    }
    bind_texture(recorder, target, texture);
    for &(parameter, wanted) in parameters {
        let value = unsafe { recorder.gl.get_tex_parameter_i32(target, parameter) };
        if value != wanted.cast_signed() {
            recorder.device.overrides.push(Override { texture, target, parameter, value });
            unsafe { recorder.gl.tex_parameter_i32(target, parameter, wanted.cast_signed()) };
        }
    }
}

/// Attaches the region's first layer to our read or draw framebuffer, and binds that.
pub fn region(recorder: &mut Recorder, side: u32, texture: Texture, region: &Region) {
    bind_own_framebuffer(recorder, side);
    let (attachment, target) = (region.texture.storage.attachment(), region.texture.gl_target());
    layer_of(recorder, side, attachment, (texture, target), region.mip, region.origin[2]);
}

pub fn layer_of(
    recorder: &mut Recorder,
    side: u32,
    attachment: u32,
    image: (Texture, u32),
    mip: u32,
    layer: u32,
) {
    unsafe { gl::attach(recorder.gl, side, attachment, image, mip, layer) }
}

pub fn bind_image(recorder: &mut Recorder, side: u32, image: Image) {
    recorder.claim(State::FRAMEBUFFERS);
    unsafe { recorder.gl.bind_framebuffer(side, Some(image.framebuffer)) };
}

pub fn bind_own_framebuffer(recorder: &mut Recorder, side: u32) {
    recorder.claim(State::FRAMEBUFFERS);
    let fixtures = recorder.device.fixtures;
    let own = if side == glow::READ_FRAMEBUFFER { fixtures.read } else { fixtures.draw };
    unsafe { recorder.gl.bind_framebuffer(side, own) };
}

pub fn detach(recorder: &mut Recorder, side: u32, attachment: u32) {
    bind_own_framebuffer(recorder, side);
    unsafe { recorder.gl.framebuffer_texture_2d(side, attachment, glow::TEXTURE_2D, None, 0) };
}

/// Ends a copy. An attachment would keep a deleted texture's storage alive.
pub fn release_textures(recorder: &mut Recorder) {
    detach(recorder, glow::READ_FRAMEBUFFER, glow::DEPTH_STENCIL_ATTACHMENT);
    detach(recorder, glow::DRAW_FRAMEBUFFER, glow::DEPTH_STENCIL_ATTACHMENT);
    while let Some(Override { texture, target, parameter, value }) = recorder.device.overrides.pop()
    {
        bind_texture(recorder, target, texture);
        unsafe { recorder.gl.tex_parameter_i32(target, parameter, value) };
    }
}
