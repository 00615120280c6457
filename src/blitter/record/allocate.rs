//! Makes images and buffers. A failure is reported at once, and leaves no object behind.

use glow::HasContext;

use super::{Image, Recorder, attach};
use crate::TextureDescription;
use crate::blitter::error::Result;
use crate::gl::{Object, State, Texture, int};

pub fn described(recorder: &mut Recorder, description: &TextureDescription) -> Result<Image> {
    let TextureDescription { storage, size, mips, samples, .. } = *description;
    let format = (storage as u32, storage.attachment());
    any_image(recorder, description.gl_target(), format, size, [mips, samples].map(int))
}

/// An image with one mip and one sample.
pub fn image(
    recorder: &mut Recorder,
    target: u32,
    format: u32,
    attachment: u32,
    size: [u32; 3],
) -> Result<Image> {
    any_image(recorder, target, (format, attachment), size, [1, 1])
}

fn any_image(
    recorder: &mut Recorder,
    target: u32,
    (format, attachment): (u32, u32),
    size: [u32; 3],
    [mips, samples]: [i32; 2],
) -> Result<Image> {
    recorder.claim(State::FRAMEBUFFERS | State::TEXTURES | State::RENDERBUFFER);
    let (gl, [width, height, layers]) = (recorder.gl, size.map(int));
    unsafe {
        let framebuffer = gl.create_framebuffer().map_err(|_| recorder.creation_failure())?;
        let texture = match target {
            glow::RENDERBUFFER => gl.create_renderbuffer().map(Texture::Renderbuffer),
            _ => gl.create_texture().map(Texture::Texture),
        };
        let Ok(texture) = texture else {
            gl.delete_framebuffer(framebuffer);
            return Err(recorder.creation_failure());
        };
        attach::bind_texture(recorder, target, texture);
        match target {
            glow::RENDERBUFFER if samples > 1 => {
                gl.renderbuffer_storage_multisample(target, samples, format, width, height)
            }
            glow::TEXTURE_2D_MULTISAMPLE => {
                gl.tex_storage_2d_multisample(target, samples, format, width, height, true)
            }
            glow::RENDERBUFFER => gl.renderbuffer_storage(target, format, width, height),
            glow::TEXTURE_2D => gl.tex_storage_2d(target, mips, format, width, height),
            _ => gl.tex_storage_3d(target, mips, format, width, height, layers),
        }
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
///
/// It is a little larger, so that no write covers all of it. Drivers take such a write as leave to
/// *orphan* the buffer: to swap in new storage, which the budget does not count. On zink (Mesa
/// 22.3) that swap also races with the next upload from the buffer, and crashes.
pub fn buffer(recorder: &mut Recorder, size: usize) -> Result<glow::Buffer> {
    recorder.claim(State::UNPACK | State::PACK);
    let gl = recorder.gl;
    unsafe {
        let buffer = gl.create_buffer().map_err(|_| recorder.creation_failure())?;
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer));
        gl.buffer_data_size(
            glow::PIXEL_UNPACK_BUFFER,
            int(size + size_of::<u32>()),
            glow::STREAM_DRAW,
        );
        recorder.check_errors().inspect_err(|_| gl.delete_buffer(buffer))?;
        recorder.label(Object::Buffer(buffer), "scratch");
        Ok(buffer)
    }
}
