//! Reads stencil with the one tool that core ES 3.0 has for it: the stencil test.
//!
//! Each of eight draws passes where one bit is set, and adds that bit's value to an R8 target. The
//! draws test a scratch copy, because the two attachments must line up texel for texel.

use glow::HasContext;

use super::snapshot;
use crate::blit::Plan;
use crate::blitter::error::Result;
use crate::blitter::handles::Sink;
use crate::blitter::record::run::CopyFn;
use crate::blitter::record::{Recorder, Slot, attach, draw, reuse};
use crate::copy::LinearCopy;
use crate::gl::{Texture, apply_stencil};
use crate::{CompareFunction, StencilFaceState, StencilState, Storage, shaders};

pub fn read(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    sink: &mut Sink,
    copy_route: CopyFn,
) -> Result {
    reuse::each_piece(recorder, copy, |recorder, piece| {
        let sums = reuse::image(recorder, Slot::Sums)?.texture;
        let added = add_bits(recorder, piece, texture, sums, copy_route);
        attach::detach(recorder, glow::DRAW_FRAMEBUFFER, glow::COLOR_ATTACHMENT0);
        added?;
        draw::read_packed(
            recorder,
            &shaders::BYTES_FS_PACK_UNORM8,
            (sums, [0, 0]),
            piece.region.size[0],
            sink,
            piece.rows(),
        )
    })
}

fn add_bits(
    recorder: &mut Recorder,
    piece: &LinearCopy,
    texture: Texture,
    sums: Texture,
    copy_route: CopyFn,
) -> Result {
    let (gl, side, storage) = (recorder.gl, glow::DRAW_FRAMEBUFFER, piece.region.texture.storage);
    let (slot, target) = match storage {
        Storage::Stencil8 => (Slot::StencilRenderbuffer, glow::RENDERBUFFER),
        _ => (Slot::DepthStencil(storage), glow::TEXTURE_2D),
    };
    let program = draw::program(recorder, &shaders::BYTES_FS_CONSTANT)?;
    let stencil = snapshot::take(recorder, copy_route, texture, &piece.region, slot)?;
    attach::bind_own_framebuffer(recorder, side);
    attach::layer_of(recorder, side, storage.attachment(), (stencil, target), 0, 0);
    attach::layer_of(recorder, side, glow::COLOR_ATTACHMENT0, (sums, glow::TEXTURE_2D), 0, 0);
    recorder.check_complete()?;

    draw::begin(recorder, &program, [0, 0], piece.region.area());
    draw::set_additive(recorder, true);
    unsafe { gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]) };
    let face = StencilFaceState { compare: CompareFunction::Equal, ..Default::default() };
    for bit in Plan::FULL.planes().map(|plane| plane.write_mask.into()) {
        unsafe {
            apply_stencil(
                gl,
                &StencilState { front: face, back: face, read_mask: bit, write_mask: 0 },
                0xFF,
            )
        };
        draw::triangle(recorder, &program, [0, 0, 0, bit]);
    }
    Ok(())
}
