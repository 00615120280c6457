//! Makes images and buffers. A failure is reported at once, and leaves no object behind.

use glow::HasContext;

use super::slot::Shape;
use super::{Image, Recorder, attach};
use crate::TextureDescription;
use crate::blitter::error::Result;
use crate::gl::{self, Object, State, int};

pub fn described(recorder: &mut Recorder, description: &TextureDescription) -> Result<Image> {
    let TextureDescription { storage, size, mips, samples, .. } = *description;
    let format = (storage as u32, storage.attachment());
    any_image(recorder, description.gl_target(), format, size, [mips, samples])
}

pub fn image(recorder: &mut Recorder, shape: &Shape) -> Result<Image> {
    let &Shape { target, format, attachment, size: [width, height], .. } = shape;
    any_image(recorder, target, (format, attachment), [width, height, 1], [1, 1])
}

/// `levels` is how many mips and samples it has.
fn any_image(
    recorder: &mut Recorder,
    target: u32,
    (format, attachment): (u32, u32),
    size: [u32; 3],
    levels: [u32; 2],
) -> Result<Image> {
    recorder.claim(State::FRAMEBUFFERS | State::TEXTURES | State::RENDERBUFFER);
    let (gl, [width, height, layers]) = (recorder.gl, size);
    unsafe {
        let framebuffer = gl.create_framebuffer().map_err(|_| recorder.creation_failure())?;
        let Ok(texture) = gl::allocate(gl, target, format, size, levels) else {
            gl.delete_framebuffer(framebuffer);
            return Err(recorder.creation_failure());
        };
        gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(framebuffer));
        attach::layer_of(recorder, glow::DRAW_FRAMEBUFFER, attachment, (texture, target), 0, 0);
        let image = Image { texture, framebuffer };
        recorder
            .check_errors()
            .and_then(|()| recorder.check_complete())
            .inspect_err(|_| image.delete(gl))?;
        let role = format!("scratch {width}x{height}x{layers}, format {format:#06x}");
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
