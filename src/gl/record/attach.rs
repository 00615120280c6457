//! Puts one mip and layer of a host's texture on a framebuffer, and leaves no trace of it.

use glow::HasContext;

use super::{Image, Recorder};
use crate::gl::{IS_WEBGL, State, Texture, int};
use crate::webgpu::copy::Region;

/// A parameter of a host's texture, with the value that the host gave it.
#[derive(Clone, Copy, Debug)]
pub struct Override {
    texture: Texture,
    target: u32,
    parameter: u32,
    value: i32,
}

/// The target of a 2D call on one layer, or `None` where it takes a 3D call.
pub fn flat_target(target: u32, layer: u32) -> Option<u32> {
    match target {
        glow::TEXTURE_2D_ARRAY | glow::TEXTURE_CUBE_MAP_ARRAY | glow::TEXTURE_3D => None,
        glow::TEXTURE_CUBE_MAP => Some(glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer),
        _ => Some(target),
    }
}

/// Binds a texture on unit 0, or a renderbuffer.
pub fn bind_texture(recorder: &mut Recorder, target: u32, texture: Texture) {
    match texture {
        Texture::Texture(raw) => {
            recorder.claim(State::TEXTURES);
            if target == glow::TEXTURE_3D {
                recorder.claim(State::VOLUME);
            }
            unsafe { recorder.gl.bind_texture(target, Some(raw)) }
        }
        Texture::Renderbuffer(raw) => {
            recorder.claim(State::RENDERBUFFER);
            unsafe { recorder.gl.bind_renderbuffer(target, Some(raw)) }
        }
    }
}

/// Whether the texture has immutable storage. It may be left bound on unit 0.
pub fn is_immutable(recorder: &mut Recorder, target: u32, texture: glow::Texture) -> bool {
    // glow reads a browser's booleans as 0, and desktop GL got the count of levels late.
    let query =
        if IS_WEBGL { glow::TEXTURE_IMMUTABLE_LEVELS } else { glow::TEXTURE_IMMUTABLE_FORMAT };
    let ask = |gl: &glow::Context| unsafe { gl.get_tex_parameter_i32(target, query) };
    remembered(recorder, (Texture::Texture(texture), target), ask) != 0
}

/// The internal format that a renderbuffer has now. It may be left bound.
pub fn renderbuffer_format(recorder: &mut Recorder, raw: glow::Renderbuffer) -> u32 {
    let (target, query) = (glow::RENDERBUFFER, glow::RENDERBUFFER_INTERNAL_FORMAT);
    let ask = |gl: &glow::Context| unsafe { gl.get_renderbuffer_parameter_i32(target, query) };
    remembered(recorder, (Texture::Renderbuffer(raw), target), ask).cast_unsigned()
}

/// In a browser a question waits for another process, and a name is never reused.
fn remembered(
    recorder: &mut Recorder,
    (texture, target): (Texture, u32),
    ask: impl FnOnce(&glow::Context) -> i32,
) -> i32 {
    /// More objects than a frame is likely to ask about.
    const MOST: usize = 4096;
    if let Some(&known) = recorder.context.answers.get(&texture) {
        return known;
    }
    bind_texture(recorder, target, texture);
    let (answer, answers) = (ask(recorder.gl), &mut recorder.context.answers);
    if cfg!(web) {
        if answers.len() >= MOST {
            answers.clear();
        }
        answers.insert(texture, answer);
    }
    answer
}

/// Binds `texture` and sets its parameters until the copy ends. Renderbuffers and multisampled
/// textures have none.
pub fn override_parameters(
    recorder: &mut Recorder,
    (texture, target): (Texture, u32),
    parameters: &[(u32, u32)],
) {
    if matches!(target, glow::RENDERBUFFER | glow::TEXTURE_2D_MULTISAMPLE) {
        return;
    }
    bind_texture(recorder, target, texture);
    for &(parameter, wanted) in parameters {
        let value = unsafe { recorder.gl.get_tex_parameter_i32(target, parameter) };
        if value != wanted.cast_signed() {
            recorder.context.overrides.push(Override { texture, target, parameter, value });
            unsafe { recorder.gl.tex_parameter_i32(target, parameter, wanted.cast_signed()) };
        }
    }
}

/// Attaches the region's first layer to our read or draw framebuffer, and binds that.
pub fn region(recorder: &mut Recorder, side: u32, texture: Texture, region: &Region) {
    let (format, image) = (region.texture.format, (texture, region.gl_target()));
    own(recorder, side, format.attachment(0), image, region.mip, region.origin[2]);
}

/// As [`layer_of`], on our read or draw framebuffer, which it binds.
pub fn own(
    recorder: &mut Recorder,
    side: u32,
    point: u32,
    image: (Texture, u32),
    mip: u32,
    layer: u32,
) {
    bind_own_framebuffer(recorder, side);
    recorder.context.attached[usize::from(side == glow::DRAW_FRAMEBUFFER)] |= bit_of(point);
    layer_of(recorder, side, point, image, mip, layer);
}

/// Attaches to the framebuffer that is bound to `side`.
pub fn layer_of(
    recorder: &Recorder,
    side: u32,
    point: u32,
    image: (Texture, u32),
    mip: u32,
    layer: u32,
) {
    unsafe { on_context(recorder.gl, side, point, image, mip, layer) }
}

/// [`layer_of`], for a host that has no recorder to give.
///
/// # Safety
/// `gl` is current, and `texture` is one of its objects, of the kind that `target` names.
pub unsafe fn on_context(
    gl: &glow::Context,
    side: u32,
    point: u32,
    (texture, target): (Texture, u32),
    mip: u32,
    layer: u32,
) {
    unsafe {
        match (texture, flat_target(target, layer)) {
            (Texture::Renderbuffer(object), _) => {
                // On NVIDIA a renderbuffer is incomplete where a higher mip was, unless that is
                // detached as a texture: <https://anglebug.com/42264072>.
                gl.framebuffer_texture_2d(side, point, glow::TEXTURE_2D, None, 0);
                gl.framebuffer_renderbuffer(side, point, glow::RENDERBUFFER, Some(object))
            }
            (Texture::Texture(object), Some(flat)) => {
                gl.framebuffer_texture_2d(side, point, flat, Some(object), int(mip))
            }
            (Texture::Texture(object), None) => {
                gl.framebuffer_texture_layer(side, point, Some(object), int(mip), int(layer))
            }
        }
    }
}

pub fn bind_image(recorder: &mut Recorder, side: u32, image: Image) {
    recorder.claim(State::FRAMEBUFFERS);
    unsafe { recorder.gl.bind_framebuffer(side, Some(image.framebuffer)) };
}

/// A complete framebuffer with nothing of the host's, for a draw that writes no pixel.
pub fn bind_idle_framebuffer(recorder: &mut Recorder) {
    recorder.claim(State::FRAMEBUFFERS);
    unsafe {
        recorder
            .gl
            .bind_framebuffer(glow::DRAW_FRAMEBUFFER, recorder.context.fixtures.stencil_probe)
    };
}

pub fn bind_own_framebuffer(recorder: &mut Recorder, side: u32) {
    recorder.claim(State::FRAMEBUFFERS);
    let fixtures = recorder.context.fixtures;
    let own = if side == glow::READ_FRAMEBUFFER { fixtures.read } else { fixtures.draw };
    unsafe { recorder.gl.bind_framebuffer(side, own) };
}

/// Empties an attachment point of our read or draw framebuffer, and binds that.
pub fn detach(recorder: &mut Recorder, side: u32, point: u32) {
    bind_own_framebuffer(recorder, side);
    recorder.context.attached[usize::from(side == glow::DRAW_FRAMEBUFFER)] &= !bit_of(point);
    unsafe { recorder.gl.framebuffer_texture_2d(side, point, glow::TEXTURE_2D, None, 0) };
}

fn bit_of(point: u32) -> u32 {
    if point == glow::COLOR_ATTACHMENT0 { glow::COLOR_BUFFER_BIT } else { glow::DEPTH_BUFFER_BIT }
}

/// Ends a copy. An attachment would keep a deleted texture's storage alive.
pub fn release_textures(recorder: &mut Recorder) {
    let sides = [glow::READ_FRAMEBUFFER, glow::DRAW_FRAMEBUFFER];
    for (side, attached) in sides.into_iter().zip(recorder.context.attached) {
        for point in [glow::DEPTH_STENCIL_ATTACHMENT, glow::COLOR_ATTACHMENT0] {
            if attached & bit_of(point) != 0 {
                detach(recorder, side, point);
            }
        }
    }
    while let Some(Override { texture, target, parameter, value }) =
        recorder.context.overrides.pop()
    {
        bind_texture(recorder, target, texture);
        unsafe { recorder.gl.tex_parameter_i32(target, parameter, value) };
    }
}
