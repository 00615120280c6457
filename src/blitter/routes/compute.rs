//! Reads an aspect by gathering it in a compute shader, which writes the rows to a storage buffer.

use super::sample;
use crate::blitter::error::Result;
use crate::blitter::run::pieces;
use crate::blitter::run::{CopyFn, direct};
use crate::gl::Texture;
use crate::gl::record::{Program, Recorder, Sink, Slot, draw};
use crate::shaders;
use crate::webgpu::copy::LinearCopy;

/// The words and rows that a workgroup of `store.wgsl` writes.
const WORKGROUP: [u32; 2] = [64, 8];

pub fn read(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    sink: &mut Sink,
    copy_route: CopyFn,
) -> Result {
    let program = recorder.program(match copy.texel_bytes() {
        1 => &shaders::STORE_STENCIL_CS_STORE,
        2 => &shaders::STORE_DEPTH16_CS_STORE,
        _ => &shaders::STORE_DEPTH32_CS_STORE,
    })?;
    let output = matches!(sink, Sink::Bytes(_)).then_some(Slot::Readback(copy.texel_bytes()));
    pieces::each_piece(recorder, &sample::slots(&copy.region, output), copy, |recorder, piece| {
        let source = sample::fetchable(recorder, texture, &piece.region, copy_route)?;
        store(recorder, &program, piece, source, sink)
    })
}

/// Runs a program of `store.wgsl` on one piece, which starts at `x` and `y` of the 2D texture `source`.
pub fn store(
    recorder: &mut Recorder,
    program: &Program,
    piece: &LinearCopy,
    (source, [x, y]): (Texture, [u32; 2]),
    sink: &mut Sink,
) -> Result {
    direct::each_sink(recorder, piece, sink, |recorder, buffer, part| {
        let [width, height] = part.region.area();
        let top = y + part.region.origin[1] - piece.region.origin[1];
        // A row that starts inside a word can end in one more.
        let words = (width * part.texel_bytes() + 3).div_ceil(4);
        let groups = [words.div_ceil(WORKGROUP[0]), height.div_ceil(WORKGROUP[1])];
        draw::begin_compute(recorder, program, source);
        direct::bind(recorder, program, buffer, part);
        draw::dispatch(recorder, program, [x, top, width, height], groups);
    })
}
