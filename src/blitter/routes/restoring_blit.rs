//! Copies depth alone by blitting whole texels, and then putting the destination's stencil back.
//!
//! Mesa and ANGLE on Direct3D do a blit of depth alone with a shader, which passes 24 bits through a
//! float and can change the last of them. Whole texels they copy as they are.

use super::{blit, snapshot};
use crate::blitter::error::Result;
use crate::blitter::run::{CopyFn, pieces};
use crate::gl::Texture;
use crate::gl::record::{Recorder, draw, reuse};
use crate::webgpu::copy::Region;
use crate::{Aspect, TextureCopy};

pub fn copy(recorder: &mut Recorder, copy: &TextureCopy, from: Texture, to: Texture) -> Result {
    restoring(recorder, blit::copy, copy, [from, to])
}

pub fn copy_scissored(
    recorder: &mut Recorder,
    copy: &TextureCopy,
    from: Texture,
    to: Texture,
) -> Result {
    restoring(recorder, blit::copy_scissored, copy, [from, to])
}

fn restoring(
    recorder: &mut Recorder,
    blit: CopyFn,
    copy: &TextureCopy,
    [from, to]: [Texture; 2],
) -> Result {
    if !copy.is_one_of_two_aspects() || copy.source.aspect != Aspect::Depth {
        return blit(recorder, copy, from, to);
    }
    let slot = snapshot::slot(&copy.source);
    let tile = pieces::piece_size(recorder, &[Some(slot)], copy.source.area());
    let saved = reuse::image(recorder, slot)?;
    let [sources, destinations] = [copy.source, copy.destination]
        .map(|region| Region { aspect: Aspect::All, ..region }.split(tile));
    for ((_, source), (_, destination)) in sources.zip(destinations) {
        // A snapshot has no stencil to keep.
        if to == saved.texture {
            blit(recorder, &TextureCopy { source, destination }, from, to)?;
            continue;
        }
        snapshot::take(recorder, blit, to, &destination, slot)?;
        blit(recorder, &TextureCopy { source, destination }, from, to)?;
        draw::blit_in(recorder, saved, to, &destination, glow::STENCIL_BUFFER_BIT);
    }
    Ok(())
}
