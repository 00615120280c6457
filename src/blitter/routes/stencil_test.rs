//! Reads stencil with the one tool that core ES 3.0 has for it: the stencil test.
//!
//! Each of eight draws passes where one bit is set, and adds that bit's value to an R8 target.
//! WebGL2 and Direct3D want both attachments of one size, so the target is made to match the host's
//! mip. Only a mip too large for that is copied to scratch, piece by piece: ANGLE on Direct3D 11
//! does any stencil blit but a whole one on the CPU.

use glow::HasContext;

use super::snapshot;
use crate::TextureFormat;
use crate::blit::Plan;
use crate::blitter::error::Result;
use crate::blitter::job::storage_of;
use crate::blitter::run::CopyFn;
use crate::blitter::run::pieces;
use crate::gl::record::transfer::{self, Pixel};
use crate::gl::record::{Image, Program, Recorder, Sink, Slot, attach, clear, draw, reuse};
use crate::gl::{Texture, apply_stencil, int};
use crate::webgpu::copy::LinearCopy;
use crate::{CompareFunction, ScalarKind, StencilFaceState, StencilState, Storage, shaders};

const SIDE: u32 = glow::DRAW_FRAMEBUFFER;

pub fn read(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    sink: &mut Sink,
    copy_route: CopyFn,
) -> Result {
    let program = recorder.program(&shaders::BYTES_FS_CONSTANT)?;
    let [width, height, _] = copy.region.texture.mip_size(copy.region.mip);
    // Both images are as large as the mip.
    let slots = [Slot::Sums, Slot::Words(1)].map(Some);
    if !recorder.context.scratch.budget.holds(&slots, [width, height]) {
        return read_snapshots(recorder, &program, copy, texture, sink, copy_route);
    }
    recorder.tile = Some([width, height]);
    let sums = reuse::image(recorder, Slot::Sums)?;
    // Into a buffer, RGBA8 is the one format that no driver reads back by waiting.
    let as_bytes = matches!(sink, Sink::Bytes(_)) && reads_as_bytes(recorder, sums);
    pieces::each_part(recorder, copy.layers(), |recorder, layer| {
        let corner = layer.region.corner();
        reuse::blank(recorder, Slot::Sums)?;
        attach::region(recorder, SIDE, texture, &layer.region);
        add_bits(recorder, &program, sums.texture, corner, layer.region.area());
        if !as_bytes {
            return read_sums(recorder, (sums.texture, corner), layer, sink);
        }
        // llvmpipe is sure to wait for draws only into what is still bound for drawing. For any
        // other image, an unfinished draw that reads it hides those that write it.
        attach::bind_image(recorder, glow::FRAMEBUFFER, sums);
        Ok(transfer::download(recorder, corner, Pixel::RED, sink, layer.rows())?)
    })
}

/// Whether `glReadPixels` can give an R8 image as single bytes, which ES leaves to the driver.
fn reads_as_bytes(recorder: &mut Recorder, sums: Image) -> bool {
    attach::bind_image(recorder, glow::READ_FRAMEBUFFER, sums);
    let (gl, context) = (recorder.gl, &mut *recorder.context);
    let offered = [
        (glow::IMPLEMENTATION_COLOR_READ_FORMAT, glow::RED),
        (glow::IMPLEMENTATION_COLOR_READ_TYPE, glow::UNSIGNED_BYTE),
    ];
    let is_offered =
        |(query, value): (u32, u32)| unsafe { gl.get_parameter_i32(query) } == int(value);
    let ask = || context.driver.is_desktop || offered.into_iter().all(is_offered);
    *context.reads_r8_as_bytes.get_or_insert_with(ask)
}

fn read_snapshots(
    recorder: &mut Recorder,
    program: &Program,
    copy: &LinearCopy,
    texture: Texture,
    sink: &mut Sink,
    copy_route: CopyFn,
) -> Result {
    let storage = storage_of(&copy.region)?;
    let (slot, target) = match storage {
        Storage::Stencil8 => (Slot::StencilRenderbuffer, glow::RENDERBUFFER),
        _ => (Slot::Texture(TextureFormat::of(storage)), glow::TEXTURE_2D),
    };
    let slots = [slot, Slot::Sums, Slot::Words(1)].map(Some);
    pieces::each_piece(recorder, &slots, copy, |recorder, piece| {
        let sums = reuse::blank(recorder, Slot::Sums)?.texture;
        let stencil = snapshot::take(recorder, copy_route, texture, &piece.region, slot)?;

        attach::own(recorder, SIDE, storage.attachment(), (stencil, target), 0, 0);
        add_bits(recorder, program, sums, [0, 0], piece.region.area());
        read_sums(recorder, (sums, [0, 0]), piece, sink)
    })
}

/// Copies a rectangle of the stencil on our draw framebuffer to the same place in `sums`.
fn add_bits(
    recorder: &mut Recorder,
    program: &Program,
    sums: Texture,
    corner: [u32; 2],
    size: [u32; 2],
) {
    let gl = recorder.gl;
    attach::own(recorder, SIDE, glow::COLOR_ATTACHMENT0, (sums, glow::TEXTURE_2D), 0, 0);
    draw::begin(recorder, program, corner, size);
    draw::set_additive(recorder);
    let face = StencilFaceState { compare: CompareFunction::Equal, ..Default::default() };
    let keep = StencilState { front: face, back: face, read_mask: 0xFF, write_mask: 0 };
    clear::color(recorder, 0, ScalarKind::Float, [0.0; 4]);
    unsafe { apply_stencil(gl, &keep, 0xFF) };
    for bit in Plan::FULL.planes().map(|plane| plane.write_mask.into()) {
        unsafe { gl.stencil_func(glow::EQUAL, 0xFF, bit) };
        draw::triangle(recorder, program, [0, 0, 0, bit]);
    }
    attach::detach(recorder, SIDE, glow::COLOR_ATTACHMENT0);
}

fn read_sums(
    recorder: &mut Recorder,
    sums: (Texture, [u32; 2]),
    piece: &LinearCopy,
    sink: &mut Sink,
) -> Result {
    let pack = &shaders::BYTES_FS_PACK_UNORM8;
    Ok(draw::read_packed(recorder, pack, sums, piece.region.size[0], sink, piece.rows())?)
}
