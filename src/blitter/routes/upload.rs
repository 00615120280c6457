//! Writes an aspect by uploading it in its own one-aspect format.
//!
//! A texture of that format takes the upload itself. Anything else gets a blit from a scratch that
//! did. For a renderbuffer that is plain ES. For a packed format it is not: ES wants both sides of
//! a stencil blit to match. Mesa allows it on purpose, and NVIDIA accepts it and garbles the bytes.

use crate::blitter::error::Result;
use crate::blitter::handles::Source;
use crate::blitter::record::transfer::{self, Destination, Pixel};
use crate::blitter::record::{Recorder, Slot, draw, reuse};
use crate::gl::Texture;
use crate::webgpu::copy::LinearCopy;
use crate::{Aspect, Storage, Target};

pub fn write(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    let description = copy.region.texture;
    let own =
        if copy.region.aspect == Aspect::Stencil { Storage::Stencil8 } else { Storage::Depth16 };
    let in_place = description.storage == own && description.target != Target::Renderbuffer;
    let slot = Slot::DepthStencil(own);
    reuse::each_piece(recorder, &[(!in_place).then_some(slot)], copy, |recorder, piece| {
        let region = &piece.region;
        if in_place {
            let destination = Destination {
                texture,
                target: description.gl_target(),
                mip: region.mip,
                origin: region.origin,
            };
            return transfer::upload(
                recorder,
                source,
                piece.rows(),
                Pixel::whole(own),
                destination,
            );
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
