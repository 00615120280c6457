//! Makes, binds and deletes textures and renderbuffers.

use glow::HasContext;

use super::{Texture, int};

/// A new object with immutable storage, left bound to `target`, which may be `RENDERBUFFER`. GL
/// reports a lack of memory in `glGetError`.
///
/// # Safety
/// `gl` is current, and can hold such an object.
pub unsafe fn allocate(
    gl: &glow::Context,
    target: u32,
    format: u32,
    size: [u32; 3],
    [mips, samples]: [u32; 2],
) -> Result<Texture, String> {
    let ([width, height, depth], mips, samples) = (size.map(int), int(mips), int(samples));
    unsafe {
        if target == glow::RENDERBUFFER {
            let raw = gl.create_renderbuffer()?;
            gl.bind_renderbuffer(target, Some(raw));
            match samples {
                1 => gl.renderbuffer_storage(target, format, width, height),
                _ => gl.renderbuffer_storage_multisample(target, samples, format, width, height),
            }
            return Ok(Texture::Renderbuffer(raw));
        }
        let raw = gl.create_texture()?;
        gl.bind_texture(target, Some(raw));
        match target {
            // Only with fixed sample locations can it share a framebuffer with a renderbuffer.
            glow::TEXTURE_2D_MULTISAMPLE => {
                gl.tex_storage_2d_multisample(target, samples, format, width, height, true)
            }
            glow::TEXTURE_2D | glow::TEXTURE_CUBE_MAP => {
                gl.tex_storage_2d(target, mips, format, width, height)
            }
            _ => gl.tex_storage_3d(target, mips, format, width, height, depth),
        }
        Ok(Texture::Texture(raw))
    }
}

/// # Safety
/// `gl` is current, and `texture` is its own.
pub unsafe fn bind(gl: &glow::Context, target: u32, texture: Texture) {
    match texture {
        Texture::Texture(raw) => unsafe { gl.bind_texture(target, Some(raw)) },
        Texture::Renderbuffer(raw) => unsafe { gl.bind_renderbuffer(target, Some(raw)) },
    }
}

/// # Safety
/// `gl` is current, and `texture` is its own.
pub unsafe fn delete(gl: &glow::Context, texture: Texture) {
    match texture {
        Texture::Texture(raw) => unsafe { gl.delete_texture(raw) },
        Texture::Renderbuffer(raw) => unsafe { gl.delete_renderbuffer(raw) },
    }
}
