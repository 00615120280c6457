//! Moves 16-bit depth by drawing: a shader writes each texel as its fragment's depth.
//!
//! From a storage buffer, that avoids a pixel transfer. From a colour texture, it avoids an upload of
//! depth, which ANGLE on Direct3D gets wrong below row 0. The texture copy is for Firefox, which keeps
//! a `DEPTH_COMPONENT16` renderbuffer in 24 bits, so that no blit between it and a texture works. Out
//! of the renderbuffer, the depth test finds each texel's value by a binary search, one draw for each
//! bit.

use glow::HasContext;

use super::{blit, snapshot};
use crate::TextureFormat;
use crate::blitter::error::Result;
use crate::blitter::run::direct;
use crate::blitter::run::pieces;
use crate::gl::record::transfer::{self, Destination, Pixel};
use crate::gl::record::{Program, Recorder, Slot, Source, attach, clear, draw, reuse};
use crate::gl::{State, Texture};
use crate::shaders::{self, Shader};
use crate::webgpu::copy::{LinearCopy, Region};
use crate::{ColorFormat, ScalarKind, Storage, TextureCopy};

const TEXTURE: Slot = Slot::Texture(TextureFormat::of(Storage::Depth16));

pub fn write(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    let bytes = ColorFormat::Rg8Unorm;
    let (slot, pixel) = (Slot::Texture(bytes.into()), Pixel::color(bytes));
    pieces::each_piece(recorder, &[Some(slot)], copy, |recorder, piece| {
        let scratch = reuse::blank(recorder, slot)?.texture;
        transfer::upload(recorder, source, piece.rows(), pixel, Destination::corner(scratch))?;
        draw_depth(recorder, &shaders::DEPTH_FS_JOIN, scratch, texture, &piece.region)
    })
}

pub fn write_direct(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    let program = recorder.program(&shaders::DIRECT_FS_DEPTH)?;
    let streamed = matches!(source, Source::Bytes(_)).then_some(Slot::Buffer(copy.texel_bytes()));
    pieces::each_stack(recorder, &[streamed], copy, |recorder, stack| {
        direct::each_source(recorder, stack, source, |recorder, buffer, part| {
            for layer in part.layers() {
                let region = &layer.region;
                attach::region(recorder, glow::DRAW_FRAMEBUFFER, texture, region);
                draw::begin(recorder, &program, region.corner(), region.area());
                direct::bind(recorder, &program, buffer, &layer);
                depth_tested(recorder, &program, region.corner(), glow::ALWAYS, 0);
            }
            Ok(())
        })
    })
}

pub fn copy(recorder: &mut Recorder, copy: &TextureCopy, from: Texture, to: Texture) -> Result {
    if std::mem::discriminant(&from) == std::mem::discriminant(&to) {
        return blit::copy(recorder, copy, from, to);
    }
    let [words, tested] = snapshot::slots(&copy.source);
    let tile = pieces::piece_size(recorder, &[Some(TEXTURE), words, tested], copy.source.area());
    for ((_, source), (_, destination)) in copy.source.split(tile).zip(copy.destination.split(tile))
    {
        let (fragment, values) = match from {
            Texture::Texture(_) => (
                &shaders::DEPTH_FS_COPY,
                snapshot::take(recorder, blit::copy, from, &source, TEXTURE)?,
            ),
            Texture::Renderbuffer(_) => (&shaders::DEPTH_FS_JOIN, search(recorder, from, &source)?),
        };
        draw_depth(recorder, fragment, values, to, &destination)?;
        recorder.touched = true;
    }
    Ok(())
}

/// Returns a colour texture whose red and green are the two bytes of each texel's depth.
fn search(recorder: &mut Recorder, renderbuffer: Texture, region: &Region) -> Result<Texture> {
    let (side, size) = (glow::DRAW_FRAMEBUFFER, region.area());
    let guess = recorder.program(&shaders::DEPTH_FS_GUESS)?;
    let join = recorder.program(&shaders::DEPTH_FS_JOIN)?;
    let (bytes, so_far) =
        (reuse::image(recorder, Slot::Words(4))?, reuse::image(recorder, TEXTURE)?);
    let tested =
        snapshot::take(recorder, blit::copy, renderbuffer, region, Slot::DepthRenderbuffer)?;
    attach::own(recorder, side, glow::DEPTH_ATTACHMENT, (tested, glow::RENDERBUFFER), 0, 0);
    attach::own(recorder, side, glow::COLOR_ATTACHMENT0, (bytes.texture, glow::TEXTURE_2D), 0, 0);
    draw::begin(recorder, &guess, [0, 0], size);
    clear::color(recorder, 0, ScalarKind::Float, [0.0; 4]);
    for bit in (0..u16::BITS).rev() {
        // A draw cannot read its own target, so the bytes found so far go to a depth texture.
        attach::bind_image(recorder, side, so_far);
        pass(recorder, &join, bytes.texture, ([0, 0], size), glow::ALWAYS, 0);
        attach::bind_own_framebuffer(recorder, side);
        pass(recorder, &guess, so_far.texture, ([0, 0], size), glow::LEQUAL, 1 << bit);
    }
    attach::detach(recorder, side, glow::COLOR_ATTACHMENT0);
    Ok(bytes.texture)
}

/// Sets the depth of `region` to what `fragment` makes of the corner of `values`.
fn draw_depth(
    recorder: &mut Recorder,
    fragment: &Shader,
    values: Texture,
    texture: Texture,
    region: &Region,
) -> Result {
    let program = recorder.program(fragment)?;
    attach::region(recorder, glow::DRAW_FRAMEBUFFER, texture, region);
    pass(recorder, &program, values, (region.corner(), region.area()), glow::ALWAYS, 0);
    Ok(())
}

/// One [`depth_tested`] draw over a rectangle, which reads `values`.
fn pass(
    recorder: &mut Recorder,
    program: &Program,
    values: Texture,
    (corner, size): ([u32; 2], [u32; 2]),
    test: u32,
    bit: u32,
) {
    attach::bind_texture(recorder, glow::TEXTURE_2D, values);
    draw::begin(recorder, program, corner, size);
    depth_tested(recorder, program, corner, test, bit);
}

/// The draw that has begun. It writes depth only if every fragment passes.
fn depth_tested(recorder: &mut Recorder, program: &Program, [x, y]: [u32; 2], test: u32, bit: u32) {
    recorder.claim(State::DEPTH_DRAWS);
    let gl = recorder.gl;
    unsafe {
        gl.enable(glow::DEPTH_TEST);
        gl.depth_func(test);
        gl.depth_mask(test == glow::ALWAYS);
        draw::triangle(recorder, program, [x, y, 0, bit]);
        // The other routes expect no depth test, and a depth mask that lets blits through.
        gl.disable(glow::DEPTH_TEST);
        gl.depth_mask(true);
    }
}
