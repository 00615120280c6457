//! Writes stencil with the one tool that core ES 3.0 has for it: the stencil operation.
//!
//! The bytes go to an R8UI texture. A clear sets every texel; then each draw may write only some
//! bits, and discards the fragments whose source byte says no. Host bytes are looked at first, so
//! that a mask takes one draw instead of eight. A GL buffer is never read back, and takes all eight.

use glow::HasContext;

use crate::blit::tiles::{self, Patch};
use crate::blit::{Key, Plan, ViewDimension, replace_state};
use crate::blitter::error::Result;
use crate::blitter::handles::Source;
use crate::blitter::record::transfer::{self, Destination, Pixel};
use crate::blitter::record::{Program, Recorder, Slot, attach, draw, reuse};
use crate::copy::LinearCopy;
use crate::gl::{Texture, apply_stencil};

pub fn write(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    write_staged(recorder, copy, texture, source, false)
}

/// NVIDIA takes host bytes sooner through a mapped buffer than through `glTexSubImage`.
pub fn write_mapped(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    write_staged(recorder, copy, texture, source, true)
}

fn write_staged(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
    mapped: bool,
) -> Result {
    let layers = copy.region.size[2];
    let key =
        Key { format: copy.region.texture.format, dimension: ViewDimension::for_layers(layers) };
    let program = unsafe { recorder.device.programs.planes(recorder.gl, key) }?;
    let (slot, target) = match key.dimension {
        ViewDimension::D2 => (Slot::Bytes, glow::TEXTURE_2D),
        ViewDimension::D2Array => (Slot::ByteLayers, glow::TEXTURE_2D_ARRAY),
    };
    reuse::each_layered_piece(recorder, copy, layers, |recorder, stack| {
        // All uploads come first, so that none waits for a draw that reads the same texture.
        let staging = reuse::image(recorder, slot)?.texture;
        for (index, layer) in (0..).zip(stack.layers()) {
            let (source, rows) = match source {
                Source::Bytes(bytes) if mapped => transfer::stream(recorder, bytes, layer.rows())?,
                _ => (source, layer.rows()),
            };
            let destination =
                Destination { texture: staging, target, mip: 0, origin: [0, 0, index] };
            transfer::upload(recorder, source, rows, Pixel::BYTE, destination)?;
        }
        let mut patches = std::mem::take(&mut recorder.device.scratch.patches);
        for (index, layer) in (0..).zip(stack.layers()) {
            plan(&layer, source, &mut patches);
            attach::region(recorder, glow::DRAW_FRAMEBUFFER, texture, &layer.region);
            record(recorder, &program, &layer, index, &patches);
        }
        recorder.device.scratch.patches = patches;
        Ok(())
    })
}

fn plan(layer: &LinearCopy, source: Source, patches: &mut Vec<Patch>) {
    let (size, rows) = (layer.region.area(), layer.rows());
    match source {
        Source::Bytes(bytes) => tiles::cover(size, |y| &bytes[rows.row(y)], patches),
        Source::Buffer(_) => {
            patches.clear();
            patches.push(Patch { origin: [0, 0], size, plan: Plan::FULL });
        }
    }
}

fn record(
    recorder: &mut Recorder,
    program: &Program,
    layer: &LinearCopy,
    source_layer: u32,
    patches: &[Patch],
) {
    let (gl, [x, y]) = (recorder.gl, layer.region.corner());
    draw::begin(recorder, program, [x, y], layer.region.area());
    for Patch { origin, size, plan } in patches {
        draw::scissor(recorder, [x + origin[0], y + origin[1]], *size);
        unsafe { apply_stencil(gl, &replace_state(0xFF), plan.clear_value()) };
        if recorder.device.driver.faults.loses_clears {
            draw::triangle(recorder, program, [x, y, source_layer, 0]);
        } else {
            unsafe { gl.clear_buffer_i32_slice(glow::STENCIL, 0, &[plan.clear_value().into()]) };
        }
        for plane in plan.planes() {
            unsafe { apply_stencil(gl, &replace_state(plane.write_mask), plan.reference()) };
            draw::triangle(recorder, program, [x, y, source_layer, 1 << plane.test_bit]);
        }
    }
}
