//! Copies a piece of a host's texture to scratch, for the reads that cannot work on it in place.

use crate::blitter::error::Result;
use crate::blitter::record::run::CopyFn;
use crate::blitter::record::{Recorder, Slot, reuse};
use crate::gl::Texture;
use crate::webgpu::copy::Region;
use crate::{Aspect, Storage, Target, TextureCopy, TextureDescription};

/// What a texture copy may use besides its two ends: only `DrawCopy` uses anything.
pub fn slots(texture: &TextureDescription) -> [Option<Slot>; 2] {
    let may_draw = texture.target == Target::Renderbuffer && texture.storage == Storage::Depth16;
    [Slot::Words(4), Slot::DepthRenderbuffer].map(|slot| may_draw.then_some(slot))
}

/// Copies one layer to the corner of the image in `slot`, which has the same storage format.
pub fn take(
    recorder: &mut Recorder,
    route: CopyFn,
    texture: Texture,
    region: &Region,
    slot: Slot,
) -> Result<Texture> {
    let scratch = reuse::blank(recorder, slot)?.texture;
    let target =
        if let Texture::Renderbuffer(_) = scratch { Target::Renderbuffer } else { Target::D2 };
    let description = TextureDescription { target, ..region.texture };
    // Every aspect goes, since drivers copy whole texels much faster.
    let source =
        Region { aspect: Aspect::All.resolve(description.format).unwrap_or_default(), ..*region };
    let destination = Region { texture: description, mip: 0, origin: [0; 3], ..source };
    // Only scratch changes here, whatever the route takes for its destination.
    let touched = recorder.touched;
    let outcome = route(recorder, &TextureCopy { source, destination }, texture, scratch);
    recorder.touched = touched;
    outcome?;
    Ok(scratch)
}
