//! Reads an aspect by fetching it in a shader that writes its bytes as colour.
//!
//! Mip 0 of a 2D texture is fetched in place. All else is first copied to a 2D scratch: cubes have
//! no `texelFetch`, renderbuffers no sampling, and PowerVR is reported to mishandle a raised base level.

use super::snapshot;
use crate::blitter::error::Result;
use crate::blitter::job::storage_of;
use crate::blitter::run::CopyFn;
use crate::blitter::run::pieces;
use crate::gl::record::{Recorder, Sink, Slot, attach, draw};
use crate::gl::{IS_WEBGL, Texture, extensions};
use crate::webgpu::copy::{LinearCopy, Region};
use crate::{Aspect, Storage, Target, shaders};

pub fn read(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    sink: &mut Sink,
    copy_route: CopyFn,
) -> Result {
    let fragment = match (copy.region.aspect, storage_of(&copy.region)?) {
        (Aspect::Stencil, _) => &shaders::BYTES_FS_PACK_UINT8,
        (_, Storage::Depth16) => &shaders::BYTES_FS_PACK_UNORM16,
        _ => &shaders::BYTES_FS_PACK_FLOAT,
    };
    let slots = slots(&copy.region, Some(Slot::Words(copy.texel_bytes())));
    pieces::each_piece(recorder, &slots, copy, |recorder, piece| {
        let source = fetchable(recorder, texture, &piece.region, copy_route)?;
        Ok(draw::read_packed(recorder, fragment, source, piece.region.size[0], sink, piece.rows())?)
    })
}

/// The scratch of a read that fetches `region`, and puts the bytes in `output`.
pub fn slots(region: &Region, output: Option<Slot>) -> [Option<Slot>; 4] {
    let [first, second] = snapshot::slots(region);
    [output, snapshot_slot(region), first, second]
}

fn snapshot_slot(region: &Region) -> Option<Slot> {
    (region.target() != Target::D2 || region.mip > 0).then(|| snapshot::slot(region))
}

/// A 2D texture whose mip 0 gives the region's aspect as red, and the region's corner in it.
pub fn fetchable(
    recorder: &mut Recorder,
    texture: Texture,
    region: &Region,
    copy_route: CopyFn,
) -> Result<(Texture, [u32; 2])> {
    let source = match snapshot_slot(region) {
        Some(slot) => (snapshot::take(recorder, copy_route, texture, region, slot)?, [0, 0]),
        None => (texture, region.corner()),
    };
    let mode = match region.aspect {
        Aspect::Stencil => glow::STENCIL_INDEX,
        _ => glow::DEPTH_COMPONENT,
    };
    // The mode should matter only to packed formats, but Mesa applies it to plain depth too.
    let has_mode = recorder.context.driver.has_state_of(extensions::STENCIL_TEXTURING);
    // WebGL2 has no swizzle.
    let parameters = [
        (true, glow::TEXTURE_BASE_LEVEL, 0),
        (has_mode, glow::DEPTH_STENCIL_TEXTURE_MODE, mode),
        (!IS_WEBGL, glow::TEXTURE_SWIZZLE_R, glow::RED),
    ];

    for (_, parameter, value) in parameters.into_iter().filter(|(exists, ..)| *exists) {
        attach::override_parameters(recorder, (source.0, glow::TEXTURE_2D), &[(parameter, value)]);
    }
    Ok(source)
}
