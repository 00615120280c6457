//! Copies depth alone by blitting whole texels, and then putting the destination's stencil back.
//!
//! Mesa does a blit of depth alone with a shader, which passes 24 bits through a float and can
//! change the last of them. Whole texels it copies as they are.

use super::{blit, snapshot};
use crate::blitter::error::Result;
use crate::blitter::run::pieces;
use crate::gl::Texture;
use crate::gl::record::{Recorder, draw, reuse};
use crate::webgpu::copy::Region;
use crate::{Aspect, TextureCopy};

pub fn copy(recorder: &mut Recorder, copy: &TextureCopy, from: Texture, to: Texture) -> Result {
    if !copy.is_one_of_two_aspects() || copy.source.aspect != Aspect::Depth {
        return blit::copy(recorder, copy, from, to);
    }
    let slot = snapshot::slot(&copy.source);
    let tile = pieces::piece_size(recorder, &[Some(slot)], copy.source.area());
    let saved = reuse::image(recorder, slot)?;
    let [sources, destinations] = [copy.source, copy.destination]
        .map(|region| Region { aspect: Aspect::All, ..region }.split(tile));
    for ((_, source), (_, destination)) in sources.zip(destinations) {
        snapshot::take(recorder, blit::copy, to, &destination, slot)?;
        blit::copy(recorder, &TextureCopy { source, destination }, from, to)?;
        draw::blit_in(recorder, saved, to, &destination, glow::STENCIL_BUFFER_BIT);
    }
    Ok(())
}
