//! Copies a piece of a host's texture to scratch, for the reads that cannot work on it in place.

use crate::blitter::error::Result;
use crate::blitter::run::CopyFn;
use crate::gl::Texture;
use crate::gl::record::{Recorder, Slot, reuse};
use crate::webgpu::copy::Region;
use crate::{
    Aspect, HostTexture, Storage, TextureCopy, TextureDescriptor, TextureFormat,
    TextureViewDimension,
};

/// A texture with the region's storage. Formats that share a storage share it.
pub fn slot(Region { texture, .. }: &Region) -> Slot {
    Slot::Texture(texture.format.storage().map_or(texture.format, TextureFormat::of))
}

/// What a texture copy may use besides its two ends: only `DrawCopy` uses anything.
pub fn slots(region: &Region) -> [Option<Slot>; 2] {
    let may_draw =
        region.is_renderbuffer && region.texture.format.storage() == Some(Storage::Depth16);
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
    // Every aspect goes, since drivers copy whole texels much faster. But ANGLE on Direct3D does that
    // on the CPU, with all of the source's mip, and float depth alone exactly on the GPU.
    let format = region.texture.format;
    let is_alone = recorder.context.driver.faults.may_be_angle
        && (region.aspect, format.storage()) == (Aspect::Depth, Some(Storage::Depth32FStencil8));
    let aspect =
        if is_alone { Aspect::Depth } else { format.resolve(Aspect::All).unwrap_or_default() };
    let source = Region { aspect, ..*region };
    let descriptor = TextureDescriptor { dimension: TextureViewDimension::D2, ..region.texture };
    let destination = HostTexture { raw: scratch, descriptor }.region(0, [0; 3], region.size);
    // Only scratch changes here, whatever the route takes for its destination.
    let touched = recorder.touched;
    let outcome = route(recorder, &TextureCopy { source, destination }, texture, scratch);
    recorder.touched = touched;
    outcome?;
    Ok(scratch)
}
