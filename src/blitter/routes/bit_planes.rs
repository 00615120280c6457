//! Writes stencil with the one tool that core ES 3.0 has for it: the stencil operation.
//!
//! The bytes go to an R8UI texture. A clear sets every texel; then each draw may write only some
//! bits, and discards the fragments whose source byte says no. Most data needs far fewer than eight
//! whole draws. The CPU finds out which for host bytes (see [`tiles`]), and the GPU for a buffer,
//! which is never read back (see [`cull`]).

use glow::HasContext;

use super::stage;
use crate::blit::tiles::{self, Patch};
use crate::blit::{Key, Plan, ViewDimension, cull, replace_state};
use crate::blitter::error::Result;
use crate::blitter::handles::Source;
use crate::blitter::record::transfer::{self, Pixel};
use crate::blitter::record::{Program, Recorder, Slot, attach, draw, reuse};
use crate::copy::{LinearCopy, Region};
use crate::gl::{Texture, apply_stencil};
use crate::{StencilOperation, shaders};

/// Added to a mask, it asks `planes.wgsl` for one triangle that tests that bit.
const UNCULLED: u32 = 256;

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
    let dimension = ViewDimension::for_layers(copy.region.size[2]);
    let key = Key { format: copy.region.texture.format, dimension };
    let program = unsafe { recorder.device.programs.planes(recorder.gl, key) }?;
    reuse::each_stack(recorder, copy, |recorder, stack| {
        let (uploaded, layout) = match source {
            Source::Bytes(bytes) if mapped => transfer::stream(recorder, bytes, stack)?,
            _ => (source, *stack),
        };
        let staged = stage::upload(recorder, &layout, uploaded, Slot::Staged, Pixel::BYTE)?;
        let size = stack.region.area();
        let culls = matches!(source, Source::Buffer(_)) && cull::pays(size);
        if culls {
            make_tile_maps(recorder, stack, source)?;
            attach::bind_texture(recorder, glow::TEXTURE_2D, staged);
        }
        for (first_row, layer) in stage::layers(stack) {
            attach::region(recorder, glow::DRAW_FRAMEBUFFER, texture, &layer.region);
            draw::begin(recorder, &program, layer.region.corner(), size);
            let draws = Draws { program: &program, region: &layer.region, first_row };
            match source {
                Source::Bytes(bytes) => {
                    let rows = layer.rows();
                    let mut patches = std::mem::take(&mut recorder.device.scratch.patches);
                    tiles::cover(size, |y| &bytes[rows.row(y)], &mut patches);
                    patches.iter().for_each(|patch| draws.patch(recorder, patch));
                    recorder.device.scratch.patches = patches;
                }
                Source::Buffer(_) if culls => draws.culled(recorder),
                Source::Buffer(_) => {
                    draws.patch(recorder, &Patch { origin: [0, 0], size, plan: Plan::FULL })
                }
            }
        }
        Ok(())
    })
}

/// Draws each layer's tile map below its staged bytes, in two render passes for the whole stack.
fn make_tile_maps(recorder: &mut Recorder, stack: &LinearCopy, source: Source) -> Result {
    // Uploading the bytes again as words is far cheaper than fetching them one by one.
    let words = stage::upload(recorder, stack, source, Slot::StagedWords, Pixel::FOUR_WORDS)?;
    let summarise = draw::program(recorder, &shaders::CULL_FS_SUMMARISE)?;
    let map = draw::program(recorder, &shaders::CULL_FS_MAP)?;
    let summaries = reuse::image(recorder, Slot::Summaries)?;
    let staged = reuse::image(recorder, Slot::Staged)?;

    let size @ [width, height] = stack.region.area();
    let summaries_size = cull::summaries_size(size);
    let first_rows = || {
        let in_summaries = (0..).map(|index| index * summaries_size[1]);
        stage::layers(stack).map(|(first_row, _)| first_row).zip(in_summaries)
    };
    attach::bind_image(recorder, glow::DRAW_FRAMEBUFFER, summaries);
    attach::bind_texture(recorder, glow::TEXTURE_2D, words);
    for (bytes_row, summary_row) in first_rows() {
        draw::begin(recorder, &summarise, [0, summary_row], summaries_size);
        draw::triangle(recorder, &summarise, [width, height, bytes_row, summary_row]);
    }
    attach::bind_image(recorder, glow::DRAW_FRAMEBUFFER, staged);
    attach::bind_texture(recorder, glow::TEXTURE_2D, summaries.texture);
    for (bytes_row, summary_row) in first_rows() {
        let map_row = bytes_row + height;
        draw::begin(recorder, &map, [0, map_row], cull::map_size(size));
        draw::triangle(recorder, &map, [width, height, summary_row, map_row]);
    }
    Ok(())
}

/// The draws into one layer, once it is attached and the program has begun.
struct Draws<'a> {
    program: &'a Program,
    region: &'a Region,
    /// Where the layer's bytes are in the staging image.
    first_row: u32,
}

impl Draws<'_> {
    fn patch(&self, recorder: &mut Recorder, Patch { origin, size, plan }: &Patch) {
        let [x, y] = self.region.corner();
        draw::scissor(recorder, [x + origin[0], y + origin[1]], *size);
        self.clear(recorder, plan.clear_value());
        for (index, plane) in plan.planes().enumerate() {
            if index == 0 {
                unsafe { apply_stencil(recorder.gl, &replace_state(0xFF), plan.reference()) };
            }
            unsafe { recorder.gl.stencil_mask(plane.write_mask.into()) };
            draw::triangle(recorder, self.program, self.args(UNCULLED + (1 << plane.test_bit)));
        }
    }

    fn culled(&self, recorder: &mut Recorder) {
        if recorder.device.driver.faults.finishes_for_vertex_textures {
            // An empty draw takes the wait, and the clear then shares a pass with the real draws.
            draw::scissor(recorder, [0, 0], [0, 0]);
            draw::triangle(recorder, self.program, self.args(UNCULLED));
            draw::scissor(recorder, self.region.corner(), self.region.area());
        }
        self.clear(recorder, 0);
        let mut invert = replace_state(0xFF);
        invert.front.pass_op = StencilOperation::Invert;
        invert.back = invert.front;
        unsafe { apply_stencil(recorder.gl, &invert, 0) };
        let count = cull::vertex_count(self.region.area());
        for (number, write_mask) in (0..).zip(cull::WRITE_MASKS) {
            unsafe { recorder.gl.stencil_mask(write_mask.into()) };
            draw::triangles(recorder, self.program, self.args(number), count);
        }
    }

    fn clear(&self, recorder: &mut Recorder, value: u8) {
        let gl = recorder.gl;
        if recorder.device.driver.faults.loses_clears {
            unsafe { apply_stencil(gl, &replace_state(0xFF), value) };
            draw::triangle(recorder, self.program, self.args(UNCULLED));
        } else {
            unsafe {
                gl.stencil_mask(0xFF);
                gl.clear_buffer_i32_slice(glow::STENCIL, 0, &[value.into()]);
            }
        }
    }

    fn args(&self, draw: u32) -> [u32; 4] {
        let [width, height] = self.region.area();
        [width, height, self.first_row, draw]
    }
}
