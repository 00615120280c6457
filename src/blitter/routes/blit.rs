//! Copies between textures with `glBlitFramebuffer`, a layer at a time.

use crate::blitter::error::Result;
use crate::gl::Texture;
use crate::gl::record::{Recorder, attach, draw, mutable};
use crate::{Aspect, TextureCopy};

pub fn copy(recorder: &mut Recorder, copy: &TextureCopy, from: Texture, to: Texture) -> Result {
    each_layer(recorder, draw::blit, copy, [from, to])
}

pub fn copy_scissored(
    recorder: &mut Recorder,
    copy: &TextureCopy,
    from: Texture,
    to: Texture,
) -> Result {
    each_layer(recorder, draw::blit_scissored, copy, [from, to])
}

fn each_layer(
    recorder: &mut Recorder,
    blit: draw::BlitFn,
    copy: &TextureCopy,
    [from, to]: [Texture; 2],
) -> Result {
    let [width, height] = copy.source.area();
    let mask = match copy.source.aspect {
        Aspect::Depth if copy.is_one_of_two_aspects() => glow::DEPTH_BUFFER_BIT,
        Aspect::Stencil if copy.is_one_of_two_aspects() => glow::STENCIL_BUFFER_BIT,
        _ => copy.source.texture.format.buffer_bits(),
    };
    if from == to {
        mutable::prepare_blit_within(recorder, from, &copy.source)?;
    }
    let [sources, destinations] =
        [copy.source, copy.destination].map(|region| region.split([width, height, 1]));
    for ((_, source), (_, destination)) in sources.zip(destinations) {
        attach::region(recorder, glow::READ_FRAMEBUFFER, from, &source);
        attach::region(recorder, glow::DRAW_FRAMEBUFFER, to, &destination);
        blit(recorder, source.corner(), destination.corner(), [width, height], mask);
    }
    Ok(())
}
