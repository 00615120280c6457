//! Reads an aspect with `glReadPixels`, which ES allows only by extension.

use crate::Aspect;
use crate::blitter::error::Result;
use crate::blitter::job::storage_of;
use crate::blitter::run::CopyFn;
use crate::blitter::run::pieces;
use crate::gl::Texture;
use crate::gl::record::transfer::{self, Pixel};
use crate::gl::record::{Recorder, Sink, attach};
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
        _ => Pixel::depth(storage_of(&copy.region)?),
    };
    pieces::each_piece(recorder, &[], copy, |recorder, piece| {
        attach::region(recorder, glow::READ_FRAMEBUFFER, texture, &piece.region);
        Ok(transfer::download(recorder, piece.region.corner(), pixel, sink, piece.rows())?)
    })
}
