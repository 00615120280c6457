//! Writes an aspect by uploading it in its own one-aspect format.
//!
//! A texture of that format takes the upload itself. Anything else gets a blit from a scratch that
//! did. For a renderbuffer that is plain ES. For a packed format it is not: ES wants both sides of
//! a stencil blit to match. Mesa allows it on purpose, and NVIDIA accepts it and garbles the bytes.

use crate::TextureFormat;
use crate::blitter::error::Result;
use crate::blitter::run::pieces;
use crate::gl::Texture;
use crate::gl::record::transfer::{self, Destination, Pixel};
use crate::gl::record::{Recorder, Slot, Source, draw, reuse};
use crate::webgpu::copy::LinearCopy;
use crate::{Aspect, Storage};

pub fn write(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    let own =
        if copy.region.aspect == Aspect::Stencil { Storage::Stencil8 } else { Storage::Depth16 };
    let in_place =
        copy.region.texture.format.storage() == Some(own) && !copy.region.is_renderbuffer;
    let slot = Slot::Texture(TextureFormat::of(own));
    pieces::each_piece(recorder, &[(!in_place).then_some(slot)], copy, |recorder, piece| {
        let region = &piece.region;
        if in_place {
            let destination = Destination::of(texture, region);
            return Ok(transfer::upload(
                recorder,
                source,
                piece.rows(),
                Pixel::whole(own),
                destination,
            )?);
        }
        let scratch = reuse::blank(recorder, slot)?;
        transfer::upload(
            recorder,
            source,
            piece.rows(),
            Pixel::whole(own),
            Destination::corner(scratch.texture),
        )?;
        draw::blit_in(recorder, scratch, texture, region, own.buffer_bits());
        Ok(())
    })
}
