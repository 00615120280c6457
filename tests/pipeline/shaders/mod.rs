//! What shaders compute, where the recorded cases in `tests/dawn_cases` cannot show it.

mod control_flow;
mod flat;
mod growth;
mod guarantees;
mod language;
mod loops;
mod memory;
mod naga_faults;
mod pointers;
mod queries;
mod sampling;
mod vendors;

use harness::pipeline::canvas::Canvas;
use harness::pipeline::{Rig, covering, words_target};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::{RenderPipeline, Stage};

const U: [u32; 4] = [0, 1, 7, u32::MAX];

/// A module whose fragment stage returns a `vec4u` from `body`, which can read its position `at`.
fn fragment(declarations: &str, body: &str) -> String {
    covering(&format!(
        "{declarations}
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4u {{ {body} }}"
    ))
}

/// The pipeline for [`fragment`] on ES 3.1, or else proof that it is refused.
fn on_es31(rig: &mut Rig<'_>, declarations: &str, body: &str) -> Option<RenderPipeline> {
    rig.create_if(rig.has_es31(), "OpenGL ES 3.1", &fragment(declarations, body), words_target())
}

/// The pixels of one triangle over a square target.
fn pixels(rig: &mut Rig<'_>, pipeline: &RenderPipeline, side: i32) -> Vec<[u32; 4]> {
    let canvas = Canvas::new(rig.gl, side, &[glow::RGBA32UI], 1);
    rig.draw(pipeline, 3);
    canvas.words(0)
}

/// What `body` returns in each pixel of a square with [`U`] in `u`, and its GLSL.
fn run_over(
    rig: &mut Rig<'_>,
    side: i32,
    declarations: &str,
    body: &str,
) -> (Vec<[u32; 4]>, String) {
    let with_u = format!("{declarations} @group(0) @binding(0) var<uniform> u: vec4u;");
    let pipeline = rig.create(&fragment(&with_u, body), words_target());
    rig.bind_buffer(&pipeline, 0, 0, bytemuck::bytes_of(&U));
    (pixels(rig, &pipeline, side), pipeline.glsl(Stage::Fragment).to_owned())
}

/// The same in one pixel.
fn run(rig: &mut Rig<'_>, declarations: &str, body: &str) -> ([u32; 4], String) {
    let (words, glsl) = run_over(rig, 1, declarations, body);
    (words[0], glsl)
}

const UNTOUCHED: u32 = 0xAAAA_AAAA;

/// The words of a storage buffer of `count`, of which the first `bound` are bound, after a draw.
fn written(
    rig: &mut Rig<'_>,
    wgsl: [&str; 2],
    side: i32,
    [bound, count]: [usize; 2],
) -> Option<Vec<u32>> {
    let pipeline = on_es31(rig, wgsl[0], &format!("{} return vec4u(1);", wgsl[1]))?;
    let buffer = harness::buffer(rig.gl, bytemuck::cast_slice(&vec![UNTOUCHED; count]));
    let (slot, size) = (pipeline.slots()[0].index, harness::int(4 * bound));
    unsafe { rig.gl.bind_buffer_range(glow::SHADER_STORAGE_BUFFER, slot, Some(buffer), 0, size) };
    pixels(rig, &pipeline, side);
    unsafe { rig.gl.memory_barrier(glow::ALL_BARRIER_BITS) };
    Some(bytemuck::pod_collect_to_vec(&harness::read_buffer(rig.gl, buffer, 4 * count)))
}
