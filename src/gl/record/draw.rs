//! Draws and blits, with the state that each needs.

use glow::HasContext;

use super::transfer::{self, Pixel};
use super::{Image, Program, Recorder, Result, Sink, Slot, attach, reuse};

use crate::gl::{IS_WEBGL, State, Texture, int};
use crate::shaders::Shader;
use crate::webgpu::copy::{Region, Rows};

/// Sets up draws of `program` over a rectangle of a target with stencil, with no test on.
pub fn begin(recorder: &mut Recorder, program: &Program, corner: [u32; 2], size: [u32; 2]) {
    recorder.claim(State::DEPTH_STENCIL_TESTS | State::DEPTH_STENCIL_MASKS);
    begin_colour(recorder, program, corner, size);
    // WebGL refuses a stencil draw while the faces' masks differ.
    unsafe { recorder.gl.stencil_mask(0xFF) };
    scissor(recorder, corner, size);
}

/// As [`begin`] for a target with colour alone, which needs much less of the host's state.
pub fn begin_colour(
    recorder: &mut Recorder,
    program: &Program,
    [x, y]: [u32; 2],
    [width, height]: [u32; 2],
) {
    let switches = State::SCISSOR_SWITCH | State::TEST_SWITCHES | State::COLOUR_SWITCHES;
    recorder
        .claim(switches | State::TEXTURES | State::PROGRAM | State::VIEWPORT | State::RASTERIZER);
    let (gl, fixtures) = (recorder.gl, recorder.context.fixtures);
    let platform = &recorder.context.platform;
    unsafe {
        gl.use_program(Some(program.raw));
        gl.bind_vertex_array(fixtures.vertex_array);
        gl.bind_sampler(0, fixtures.sampler);
        gl.disable(glow::STENCIL_TEST);
        platform.set_viewport(gl, [x, y, width, height].map(|n| n as f32));
        platform.set_scissor_test(gl, false);
        platform.set_blend_enabled(gl, 0, false);
    }
}

pub fn scissor(recorder: &mut Recorder, [x, y]: [u32; 2], [width, height]: [u32; 2]) {
    recorder.claim(State::SCISSOR);
    unsafe {
        let platform = &recorder.context.platform;
        platform.set_scissor_test(recorder.gl, true);
        platform.set_scissor_box(recorder.gl, [x, y, width, height].map(int));
    }
}

/// Draws the triangle with the program that [`begin`] set.
pub fn triangle(recorder: &mut Recorder, program: &Program, args: [u32; 4]) {
    triangles(recorder, program, args, 3);
}

/// As [`triangle`], for a program that makes up more vertices.
pub fn triangles(
    recorder: &mut Recorder,
    program: &Program,
    [x, y, z, w]: [u32; 4],
    vertices: u32,
) {
    unsafe {
        recorder.gl.uniform_4_u32(program.args.as_ref(), x, y, z, w);
        recorder.gl.draw_arrays(glow::TRIANGLES, 0, int(vertices));
    }
}

/// Makes `program` current for [`dispatch`], with the 2D texture `source` under a sampler that makes it
/// complete.
pub fn begin_compute(recorder: &mut Recorder, program: &Program, source: Texture) {
    recorder.claim(State::TEXTURES | State::PROGRAM);
    unsafe {
        recorder.gl.use_program(Some(program.raw));
        recorder.gl.bind_sampler(0, recorder.context.fixtures.sampler);
        // ANGLE lets a dispatch overtake a blit into a texture that has stayed bound since the last.
        recorder.gl.bind_texture(glow::TEXTURE_2D, None);
    }
    attach::bind_texture(recorder, glow::TEXTURE_2D, source);
}

pub fn dispatch(
    recorder: &mut Recorder,
    program: &Program,
    [x, y, z, w]: [u32; 4],
    groups: [u32; 2],
) {
    unsafe {
        recorder.gl.uniform_4_u32(program.args.as_ref(), x, y, z, w);
        recorder.gl.dispatch_compute(groups[0], groups[1], 1);
    }
}

/// Makes the colour draws that have begun add to the target.
pub fn set_additive(recorder: &mut Recorder) {
    recorder.claim(State::COLOUR);
    unsafe { recorder.context.platform.set_blend_enabled(recorder.gl, 0, true) };
}

/// Shades `size` texels of `target` from the 2D texture `source`, and binds it for reading.
pub fn shade(
    recorder: &mut Recorder,
    fragment: &Shader,
    source: Texture,
    args: [u32; 4],
    target: Slot,
    size: [u32; 2],
) -> Result {
    let (program, target) = (recorder.program(fragment)?, reuse::blank(recorder, target)?);
    attach::bind_texture(recorder, glow::TEXTURE_2D, source);
    begin_colour(recorder, &program, [0, 0], size);
    triangle(recorder, &program, args);
    attach::bind_image(recorder, glow::READ_FRAMEBUFFER, target);
    Ok(())
}

/// Reads `rows` of bytes out of `source` from `corner`, which `fragment` packs into words.
pub fn read_packed(
    recorder: &mut Recorder,
    fragment: &Shader,
    (source, [x, y]): (Texture, [u32; 2]),
    width: u32,
    sink: &mut Sink,
    rows: Rows,
) -> Result {
    let word = Pixel::WORD.bytes;
    let words = int(rows.bytes.div_ceil(word)).cast_unsigned();
    let target = Slot::Words(int(rows.bytes).cast_unsigned() / width);
    shade(recorder, fragment, source, [x, y, width, 0], target, [words, rows.count])?;
    let whole = rows.bytes - rows.bytes % word;
    if whole > 0 {
        transfer::download(recorder, [0, 0], Pixel::WORD, sink, rows.columns(0..whole))?;
    }
    // The shader ends the last word with the row, so it overlaps the others and spills nowhere.
    if whole < rows.bytes {
        let last = rows.columns(rows.bytes.saturating_sub(word)..rows.bytes);
        transfer::download(recorder, [words - 1, 0], Pixel::WORD, sink, last)?;
    }
    Ok(())
}

/// The corners of the source and of the destination, the size, and the mask of aspects.
pub type BlitFn = fn(&mut Recorder, [u32; 2], [u32; 2], [u32; 2], u32);

/// Copies the aspects in `mask` from the read framebuffer to the draw framebuffer.
pub fn blit(recorder: &mut Recorder, from: [u32; 2], to: [u32; 2], size: [u32; 2], mask: u32) {
    recorder.claim(State::SCISSOR_SWITCH);
    unsafe { recorder.context.platform.set_scissor_test(recorder.gl, false) };
    blit_under_scissor(recorder, from.map(int), to.map(int), size, mask);
}

/// As [`blit`], with a source rectangle that starts at the image's corner.
///
/// ANGLE on Direct3D moves a part of a stencil or packed image on the CPU. It takes the wrong rows of a
/// rectangle that starts below row 0, and row or column 0 for one that is a texel high or wide.
pub fn blit_scissored(
    recorder: &mut Recorder,
    from: [u32; 2],
    to: [u32; 2],
    size: [u32; 2],
    mask: u32,
) {
    scissor(recorder, to, size);
    let shift = [0, 1].map(|axis| int(to[axis]) - int(from[axis]));
    blit_under_scissor(recorder, [0, 0], shift, [0, 1].map(|axis| from[axis] + size[axis]), mask);
}

fn blit_under_scissor(
    recorder: &mut Recorder,
    from: [i32; 2],
    to: [i32; 2],
    size: [u32; 2],
    mask: u32,
) {
    // By the specification only the scissor applies to a blit, but some drivers blit by drawing.
    // Browsers make up for that themselves.
    recorder.claim(State::RASTERIZER);
    if mask == glow::COLOR_BUFFER_BIT {
        recorder.claim(State::SRGB);
    } else if !IS_WEBGL {
        recorder.claim(State::DEPTH_STENCIL_MASKS);
        unsafe { recorder.gl.stencil_mask(0xFF) };
    }
    let [[a, b, c, d], [e, f, g, h]] =
        [from, to].map(|[x, y]| [x, y, x + int(size[0]), y + int(size[1])]);
    unsafe { recorder.gl.blit_framebuffer(a, b, c, d, e, f, g, h, mask, glow::NEAREST) };
}

/// Blits the aspects in `mask` from the corner of `image` to one layer of a host's texture.
pub fn blit_in(
    recorder: &mut Recorder,
    image: Image,
    texture: Texture,
    region: &Region,
    mask: u32,
) {
    attach::bind_image(recorder, glow::READ_FRAMEBUFFER, image);
    attach::region(recorder, glow::DRAW_FRAMEBUFFER, texture, region);
    blit(recorder, [0, 0], region.corner(), region.area(), mask);
}
