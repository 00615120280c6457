//! Writes stencil with the one tool that core ES 3.0 has for it: the stencil operation.
//!
//! A clear sets every texel; then each draw may invert only some bits, and discards the fragments
//! whose source byte says no. The draws read the bytes from a storage buffer, or from an R8UI
//! texture that they were uploaded to. Most data needs far fewer than eight whole draws. A tile map
//! says where each is needed: the CPU fills it for host bytes (see [`tiles`]), and the GPU for a
//! buffer, which is never read back (see [`cull`]).

use glow::HasContext;

use super::stage;
use crate::blit::{Plan, replace_state};
use crate::blitter::error::Result;
use crate::blitter::run::pieces;
use crate::blitter::run::{cull, direct, tiles};
use crate::gl::record::transfer::Pixel;
use crate::gl::record::{Program, Recorder, Slot, Source, attach, clear, draw, reuse};
use crate::gl::{State, Texture, apply_stencil, int};
use crate::webgpu::copy::LinearCopy;
use crate::{StencilOperation, shaders};

/// In place of a block of the GPU's tile map, this tells `planes.wgsl` to draw listed rectangles.
const LISTED: u32 = 256;
/// How many rectangles its uniforms hold: one for each tile of 1920x1080.
const MAX_LISTED: usize = 512;
const RECTANGLE_VERTICES: u32 = 6;

pub fn write<const CULLS: bool>(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    Write::new(copy, texture, source, CULLS).staged(recorder)
}

pub fn write_direct<const CULLS: bool>(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    Write::new(copy, texture, source, CULLS).direct(recorder)
}

/// What works out which tiles each draw needs.
#[derive(Clone, Copy)]
enum Mapper<'a> {
    Cpu(&'a [u8]),
    Gpu,
    /// Every bit is drawn everywhere.
    Nobody,
}

struct Write<'a> {
    copy: &'a LinearCopy,
    texture: Texture,
    source: Source<'a>,
    culls: bool,
}

impl<'a> Write<'a> {
    fn new(copy: &'a LinearCopy, texture: Texture, source: Source<'a>, culls: bool) -> Self {
        Self { copy, texture, source, culls }
    }

    fn mapper(&self, part: &LinearCopy) -> Mapper<'a> {
        match self.source {
            Source::Bytes(bytes) if self.culls => Mapper::Cpu(bytes),
            Source::Buffer(_) if self.culls && cull::pays(part.region.area()) => Mapper::Gpu,
            _ => Mapper::Nobody,
        }
    }

    /// `slot`, if the GPU makes a tile map for `part`.
    fn for_gpu_map(&self, part: &LinearCopy, slot: Slot) -> Option<Slot> {
        matches!(self.mapper(part), Mapper::Gpu).then_some(slot)
    }

    fn staged(&self, recorder: &mut Recorder) -> Result {
        let Self { copy, source, .. } = *self;
        let program = recorder.program(&shaders::PLANES_FS_PLANE)?;
        let slots = [
            Some(Slot::Staged),
            self.for_gpu_map(copy, Slot::StagedWords),
            self.for_gpu_map(copy, Slot::Summaries),
        ];
        pieces::each_stack(recorder, &slots, copy, |recorder, stack| {
            let staged = stage::upload(recorder, stack, source, Slot::Staged, Pixel::BYTE)?;
            if let Some(slot) = self.for_gpu_map(stack, Slot::StagedWords) {
                // Uploading the bytes again as words is far cheaper than fetching them one by one.
                let words = stage::upload(recorder, stack, source, slot, Pixel::FOUR_WORDS)?;
                make_tile_maps(recorder, stack, Bytes::Staged(words))?;
            }
            attach::bind_texture(recorder, glow::TEXTURE_2D, staged);
            for (first_row, layer) in stage::layers(stack) {
                self.begin(recorder, &program, &layer);
                self.draw(recorder, &program, &layer, first_row);
            }
            Ok(())
        })
    }

    fn direct(&self, recorder: &mut Recorder) -> Result {
        let Self { copy, source, .. } = *self;
        let program = recorder.program(&shaders::DIRECT_PLANES_FS_PLANE)?;
        let slots = [
            matches!(source, Source::Bytes(_)).then_some(Slot::Buffer(1)),
            self.for_gpu_map(copy, Slot::Summaries),
            self.for_gpu_map(copy, Slot::TileMaps),
        ];
        pieces::each_stack(recorder, &slots, copy, |recorder, stack| {
            direct::each_source(recorder, stack, source, |recorder, buffer, part| {
                if let Mapper::Gpu = self.mapper(part) {
                    let maps = make_tile_maps(recorder, part, Bytes::Direct(buffer))?;
                    attach::bind_texture(recorder, glow::TEXTURE_2D, maps);
                } else {
                    // The destination may be bound, and the program has a sampler for the map.
                    recorder.claim(State::TEXTURES);
                    unsafe { recorder.gl.bind_texture(glow::TEXTURE_2D, None) };
                }
                for (map_row, layer) in map_rows(part).zip(part.layers()) {
                    self.begin(recorder, &program, &layer);
                    direct::bind(recorder, &program, buffer, &layer);
                    self.draw(recorder, &program, &layer, map_row);
                }
                Ok(())
            })
        })
    }

    fn begin(&self, recorder: &mut Recorder, program: &Program, layer: &LinearCopy) {
        attach::region(recorder, glow::DRAW_FRAMEBUFFER, self.texture, &layer.region);
        draw::begin(recorder, program, layer.region.corner(), layer.region.area());
    }

    /// Writes a layer that has begun. `first_row` is where it starts in the bound scratch image.
    fn draw(&self, recorder: &mut Recorder, program: &Program, layer: &LinearCopy, first_row: u32) {
        let size = layer.region.area();
        let draws = Draws { program, size, first_row };
        let kept = recorder.context.scratch.lists.take().and_then(|lists| lists.downcast().ok());
        let mut map: Box<tiles::TileMap> = kept.unwrap_or_default();
        match self.mapper(layer) {
            Mapper::Gpu => {
                recorder.context.scratch.lists = Some(map);
                return draws.mapped(recorder, layer.region.corner());
            }
            Mapper::Cpu(bytes) => {
                let rows = self.copy.part(layer.region).rows();
                map.fill(size, |tile| tiles::plan(size, tile, |y| &bytes[rows.row(y)]));
            }
            Mapper::Nobody => map.fill(size, |_| Plan::FULL),
        }
        draws.clear(recorder, map.clear_value());
        map.each_draw(|mask, rectangles| draws.listed(recorder, mask, rectangles));
        recorder.context.scratch.lists = Some(map);
    }
}

/// Where the GPU finds the bytes that it maps.
#[derive(Clone, Copy)]
enum Bytes {
    Staged(Texture),
    Direct(glow::Buffer),
}

/// The first row of each layer among the summaries, and among tile maps that lie by themselves.
fn map_rows(stack: &LinearCopy) -> impl Iterator<Item = u32> + use<> {
    let [_, rows] = cull::summaries_size(stack.region.area());
    (0..).map(move |index| index * rows)
}

/// Draws each layer's tile map, in two render passes for the whole stack, and returns their image.
fn make_tile_maps(recorder: &mut Recorder, stack: &LinearCopy, bytes: Bytes) -> Result<Texture> {
    let (summarise, map) = match bytes {
        Bytes::Staged(_) => (&shaders::CULL_FS_SUMMARISE, &shaders::CULL_FS_MAP),
        Bytes::Direct(_) => (&shaders::DIRECT_FS_SUMMARISE, &shaders::DIRECT_FS_MAP),
    };
    let (summarise, map) = (recorder.program(summarise)?, recorder.program(map)?);
    let size @ [width, height] = stack.region.area();
    let layers = || stage::layers(stack).zip(map_rows(stack));

    let summaries = reuse::blank(recorder, Slot::Summaries)?;
    for ((bytes_row, layer), summary_row) in layers() {
        draw::begin(recorder, &summarise, [0, summary_row], cull::summaries_size(size));
        match bytes {
            Bytes::Staged(words) => attach::bind_texture(recorder, glow::TEXTURE_2D, words),
            Bytes::Direct(buffer) => direct::bind(recorder, &summarise, buffer, &layer),
        }
        draw::triangle(recorder, &summarise, [width, height, bytes_row, summary_row]);
    }

    let is_staged = matches!(bytes, Bytes::Staged(_));
    let maps = match is_staged {
        true => reuse::image(recorder, Slot::Staged)?,
        false => reuse::blank(recorder, Slot::TileMaps)?,
    };
    attach::bind_image(recorder, glow::DRAW_FRAMEBUFFER, maps);
    attach::bind_texture(recorder, glow::TEXTURE_2D, summaries.texture);
    for ((bytes_row, _), summary_row) in layers() {
        let map_row = if is_staged { bytes_row + height } else { summary_row };
        draw::begin(recorder, &map, [0, map_row], cull::map_size(size));
        draw::triangle(recorder, &map, [width, height, summary_row, map_row]);
    }
    Ok(maps.texture)
}

/// The draws into one layer, once it is attached and the program has begun.
struct Draws<'a> {
    program: &'a Program,
    size: [u32; 2],
    first_row: u32,
}

impl Draws<'_> {
    /// Sets every texel, and makes the draws after it invert.
    fn clear(&self, recorder: &mut Recorder, value: u8) {
        let (gl, mut state) = (recorder.gl, replace_state(0xFF));
        if recorder.context.driver.faults.loses_clears {
            unsafe { apply_stencil(gl, &state, value) };
            self.cover(recorder, 0xFF);
        } else {
            clear::depth_stencil(recorder, None, Some(value));
        }
        state.front.pass_op = StencilOperation::Invert;
        state.back = state.front;
        unsafe { apply_stencil(gl, &state, 0) };
    }

    fn cover(&self, recorder: &mut Recorder, mask: u8) {
        self.listed(recorder, mask, &[tiles::everywhere(cull::tile_count(self.size))]);
    }

    /// Uniforms go with the draw, so unlike an upload of the map they never wait for an earlier one.
    fn listed(&self, recorder: &mut Recorder, mask: u8, rectangles: &[u32]) {
        let mut vectors = [0; MAX_LISTED];
        for rectangles in rectangles.chunks(MAX_LISTED) {
            vectors[..rectangles.len()].copy_from_slice(rectangles);
            let vectors = &vectors[..rectangles.len().next_multiple_of(4)];
            unsafe { recorder.gl.uniform_4_u32_slice(self.program.rectangles.as_ref(), vectors) };
            self.rectangles(recorder, mask, LISTED, int(rectangles.len()).cast_unsigned());
        }
    }

    /// Draws by the GPU's tile map.
    fn mapped(&self, recorder: &mut Recorder, corner: [u32; 2]) {
        if recorder.context.driver.faults.finishes_for_vertex_textures {
            // An empty draw takes the wait, and the clear then shares a pass with the real draws.
            draw::scissor(recorder, [0, 0], [0, 0]);
            self.cover(recorder, 0xFF);
            draw::scissor(recorder, corner, self.size);
        }
        self.clear(recorder, 0);
        for (block, mask) in (0..).zip(cull::WRITE_MASKS) {
            self.rectangles(recorder, mask, block, cull::tile_count(self.size));
        }
    }

    fn rectangles(&self, recorder: &mut Recorder, mask: u8, block: u32, count: u32) {
        let args = [self.size[0], self.size[1], self.first_row, block];
        unsafe { recorder.gl.stencil_mask(mask.into()) };
        draw::triangles(recorder, self.program, args, RECTANGLE_VERTICES * count);
    }
}
