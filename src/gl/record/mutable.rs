//! Mesa gives the mips of a mutable texture one allocation only when it first reads the texture. Until
//! then, two things go wrong.

use glow::HasContext;

use super::transfer::Pixel;
use super::{Failure, Recorder, Result, Slot, attach, draw, reuse};
use crate::gl::{IS_WEBGL, State, int};
use crate::webgpu::copy::Region;
use crate::{HostTexture, Texture, TextureFormat, TextureViewDimension, shaders};

/// Whether [`make_attachable`] could have anything to do.
fn may_be_unattachable(HostTexture { descriptor, .. }: &HostTexture) -> bool {
    let [width, height, _] = descriptor.mip_size(descriptor.mips - 1);
    descriptor.dimension == TextureViewDimension::D2Array
        && descriptor.mips > 1
        && width.min(height) == 1
}

/// An array with a mip that is one texel wide or high cannot be attached. The texture shows mip 0.
pub fn make_attachable(recorder: &mut Recorder, texture: &HostTexture) -> Result {
    let (array, side) = (glow::TEXTURE_2D_ARRAY, glow::DRAW_FRAMEBUFFER);
    if !may_be_unattachable(texture) || !is_mutable(recorder, texture.raw, array) {
        return Ok(());
    }
    let format = texture.descriptor.format;
    attach::own(recorder, side, format.attachment(0), (texture.raw, array), 0, 0);
    let status = recorder.check_complete();
    attach::detach(recorder, side, format.attachment(0));
    if status != Err(Failure::Incomplete(glow::FRAMEBUFFER_UNSUPPORTED)) {
        return Ok(());
    }
    attach::bind_texture(recorder, array, texture.raw);
    if IS_WEBGL {
        add_and_remove_mip(recorder, format, texture.descriptor.mips);
        return Ok(());
    }
    // This draw covers nothing.
    let program = recorder.program(&shaders::BYTES_FS_USE_ARRAY)?;
    draw::begin(recorder, &program, [0, 0], [0, 0]);
    attach::bind_idle_framebuffer(recorder);
    draw::triangle(recorder, &program, [0; 4]);
    Ok(())
}

/// Firefox clears a texture's mips through a framebuffer before any draw has it bound. But Mesa also
/// allocates when the bound array gets a mip that is not thin.
fn add_and_remove_mip(recorder: &mut Recorder, held: TextureFormat, mip: u32) {
    let Pixel { format, kind, .. } = match held {
        TextureFormat::Color(color) => Pixel::color(color),
        TextureFormat::DepthStencil(_, storage) => Pixel::whole(storage),
    };
    let (gl, array, internal) =
        (recorder.gl, glow::TEXTURE_2D_ARRAY, int(held.gl_internal_format()));
    recorder.claim(State::UNPACK);
    unsafe { gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None) };
    for (side, layers) in [(2, 1), (0, 0)] {
        let none = glow::PixelUnpackData::Slice(None);
        unsafe {
            gl.tex_image_3d(array, int(mip), internal, side, side, layers, 0, format, kind, none)
        };
    }
}

/// A blit of colour within one texture reads it only after it has found its destination, and then
/// writes to a mip that is gone. So one texel of the source goes to scratch first.
pub fn prepare_blit_within(recorder: &mut Recorder, texture: Texture, source: &Region) -> Result {
    let format = source.texture.format;
    if format.color().is_some()
        && source.texture.mips > 1
        && is_mutable(recorder, texture, source.gl_target())
    {
        reuse::blank(recorder, Slot::Texture(format))?;
        attach::region(recorder, glow::READ_FRAMEBUFFER, texture, source);
        draw::blit(recorder, [0, 0], [0, 0], [1, 1], glow::COLOR_BUFFER_BIT);
    }
    Ok(())
}

fn is_mutable(recorder: &mut Recorder, texture: Texture, target: u32) -> bool {
    matches!(texture, Texture::Texture(raw) if !attach::is_immutable(recorder, target, raw))
}
