//! Reads an aspect by fetching it in a shader that writes its bytes as colour.
//!
//! Mip 0 of a 2D texture is fetched in place. All else is first copied to a 2D scratch: cubes have
//! no `texelFetch`, renderbuffers no sampling, and PowerVR is reported to mishandle a raised base level.

use super::snapshot;
use crate::blitter::error::Result;
use crate::blitter::handles::Sink;
use crate::blitter::record::run::CopyFn;
use crate::blitter::record::{Recorder, Slot, attach, draw, reuse};
use crate::copy::LinearCopy;
use crate::gl::{IS_WEBGL, Texture, extensions};
use crate::{Aspect, Storage, Target, TextureDescription, shaders};

pub fn read(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    sink: &mut Sink,
    copy_route: CopyFn,
) -> Result {
    let (description, aspect) = (copy.region.texture, copy.region.aspect);
    let storage = description.storage;
    let (fragment, mode) = match (aspect, storage) {
        (Aspect::Stencil, _) => (&shaders::BYTES_FS_PACK_UINT8, glow::STENCIL_INDEX),
        (_, Storage::Depth16) => (&shaders::BYTES_FS_PACK_UNORM16, glow::DEPTH_COMPONENT),
        _ => (&shaders::BYTES_FS_PACK_FLOAT, glow::DEPTH_COMPONENT),
    };
    // The mode should matter only to packed formats, but Mesa applies it to plain depth too.
    let has_mode = recorder.device.driver.has(extensions::STENCIL_TEXTURING);
    let in_place = description.target == Target::D2 && copy.region.mip == 0;

    reuse::each_piece(recorder, copy, |recorder, piece| {
        let region = &piece.region;
        let source = match in_place {
            true => (texture, region.corner()),
            false => (
                snapshot::take(recorder, copy_route, texture, region, Slot::DepthStencil(storage))?,
                [0, 0],
            ),
        };
        let flat = TextureDescription { target: Target::D2, ..description };
        // WebGL2 has no swizzle.
        let parameters = [
            (true, glow::TEXTURE_BASE_LEVEL, 0),
            (has_mode, glow::DEPTH_STENCIL_TEXTURE_MODE, mode),
            (!IS_WEBGL, glow::TEXTURE_SWIZZLE_R, glow::RED),
        ];
        for (_, parameter, value) in parameters.into_iter().filter(|(exists, ..)| *exists) {
            attach::override_parameters(recorder, source.0, &flat, &[(parameter, value)]);
        }
        draw::read_packed(recorder, fragment, source, region.size[0], sink, piece.rows())
    })
}
