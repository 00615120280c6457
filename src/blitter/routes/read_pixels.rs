//! Reads an aspect with `glReadPixels`, which ES allows only by extension.

use crate::Aspect;
use crate::blitter::error::Result;
use crate::blitter::handles::Sink;
use crate::blitter::record::run::CopyFn;
use crate::blitter::record::transfer::{self, Pixel};
use crate::blitter::record::{Recorder, attach, reuse};
use crate::gl::Texture;
use crate::webgpu::copy::LinearCopy;

pub fn read(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    sink: &mut Sink,
    _: CopyFn,
) -> Result {
    let pixel = match copy.region.aspect {
        Aspect::Stencil => Pixel::STENCIL,
        _ => Pixel::depth(copy.region.texture.storage),
    };
    reuse::each_piece(recorder, &[], copy, |recorder, piece| {
        attach::region(recorder, glow::READ_FRAMEBUFFER, texture, &piece.region);
        transfer::download(recorder, piece.region.corner(), pixel, sink, piece.rows())
    })
}
