//! Makes images and buffers. A failure is reported at once, and leaves no object behind.

use glow::HasContext;

use super::{Image, Recorder, Result, attach};
use crate::gl::{Object, State, Texture, int};
use crate::{TextureDescriptor, TextureViewDimension};

/// A new object with immutable storage, left bound. The caller has claimed that binding, or promises to
/// leave it empty. GL reports a lack of memory as an error.
pub fn texture(
    recorder: &mut Recorder,
    descriptor: &TextureDescriptor,
    as_renderbuffer: bool,
) -> Result<Texture> {
    let (gl, target, format) =
        (recorder.gl, descriptor.gl_target(), descriptor.format.gl_internal_format());
    let ([width, height, depth], mips) = (descriptor.size.map(int), int(descriptor.mips));
    let samples = int(descriptor.samples);
    unsafe {
        if as_renderbuffer {
            let raw = gl.create_renderbuffer().map_err(|_| recorder.creation_failure())?;
            renderbuffer_storage(recorder, raw, descriptor);
            return Ok(Texture::Renderbuffer(raw));
        }
        let raw = gl.create_texture().map_err(|_| recorder.creation_failure())?;
        gl.bind_texture(target, Some(raw));
        let driver = &recorder.context.driver;
        match descriptor.dimension {
            // Only with fixed sample locations can it share a framebuffer with a renderbuffer. Desktop GL
            // has no immutable samples before 4.3.
            _ if samples > 1 && driver.is_desktop && driver.glsl < 310 => {
                gl.tex_image_2d_multisample(target, samples, int(format), width, height, true)
            }
            _ if samples > 1 => {
                gl.tex_storage_2d_multisample(target, samples, format, width, height, true)
            }
            TextureViewDimension::D1 | TextureViewDimension::D2 | TextureViewDimension::Cube => {
                gl.tex_storage_2d(target, mips, format, width, height)
            }
            _ => gl.tex_storage_3d(target, mips, format, width, height, depth),
        }
        Ok(Texture::Texture(raw))
    }
}

/// Gives a renderbuffer new storage, and leaves it bound.
pub fn renderbuffer_storage(
    recorder: &mut Recorder,
    raw: glow::Renderbuffer,
    descriptor: &TextureDescriptor,
) {
    let (gl, target, format) =
        (recorder.gl, glow::RENDERBUFFER, descriptor.format.gl_internal_format());
    let [width, height, _] = descriptor.size.map(int);
    recorder.context.answers.remove(&Texture::Renderbuffer(raw));
    unsafe {
        gl.bind_renderbuffer(target, Some(raw));
        match descriptor.samples {
            1 => gl.renderbuffer_storage(target, format, width, height),
            samples => {
                gl.renderbuffer_storage_multisample(target, int(samples), format, width, height)
            }
        }
    }
}

/// A texture with a framebuffer of its own, which is left bound for drawing. That is empty if the format
/// cannot be attached.
pub fn image(
    recorder: &mut Recorder,
    descriptor: &TextureDescriptor,
    as_renderbuffer: bool,
) -> Result<Image> {
    recorder.claim(State::FRAMEBUFFERS | State::TEXTURES | State::RENDERBUFFER);
    let (gl, side) = (recorder.gl, glow::DRAW_FRAMEBUFFER);
    let target = if as_renderbuffer { glow::RENDERBUFFER } else { descriptor.gl_target() };
    unsafe {
        let framebuffer = gl.create_framebuffer().map_err(|_| recorder.creation_failure())?;
        let texture = texture(recorder, descriptor, as_renderbuffer)
            .inspect_err(|_| gl.delete_framebuffer(framebuffer))?;
        gl.bind_framebuffer(side, Some(framebuffer));
        let is_attached =
            descriptor.format.color().is_none_or(|it| recorder.context.driver.can_attach(it));
        if is_attached {
            attach::layer_of(
                recorder,
                side,
                descriptor.format.attachment(0),
                (texture, target),
                0,
                0,
            );
        }
        let image = Image { texture, framebuffer };
        recorder
            .check_errors()
            .and_then(|()| if is_attached { recorder.check_complete() } else { Ok(()) })
            .inspect_err(|_| image.delete(gl))?;

        let role = format!("scratch {:?}, {:?}", descriptor.size, descriptor.format);
        recorder.label(Object::Image(texture), &role);
        recorder.label(Object::Framebuffer(framebuffer), &role);
        Ok(image)
    }
}

/// A new buffer with room for `size` bytes, left bound for unpacking.
pub fn buffer(recorder: &mut Recorder, size: usize, usage: u32) -> Result<glow::Buffer> {
    recorder.claim(State::UNPACK | State::PACK);
    let gl = recorder.gl;
    let buffer = unsafe { gl.create_buffer() }.map_err(|_| recorder.creation_failure())?;
    renew(recorder, buffer, size, usage).inspect_err(|_| unsafe { gl.delete_buffer(buffer) })?;
    recorder.label(Object::Buffer(buffer), "scratch");
    Ok(buffer)
}

/// Gives a buffer new storage, and leaves it bound for unpacking.
///
/// The storage is a word larger than `size`, for two reasons. A shader, which reaches only whole
/// words, can then reach the last byte. And no write covers the whole buffer: a driver answers such
/// a write by swapping in new storage, which can crash zink (`Faults::races_buffer_swaps`).
pub fn renew(recorder: &mut Recorder, buffer: glow::Buffer, size: usize, usage: u32) -> Result {
    recorder.claim(State::UNPACK);
    let (gl, target) = (recorder.gl, glow::PIXEL_UNPACK_BUFFER);
    unsafe {
        gl.bind_buffer(target, Some(buffer));
        gl.buffer_data_size(target, int(size + size_of::<u32>()), usage);
    }
    recorder.check_errors()
}
