//! What shaders compute, where the recorded cases in `tests/dawn_cases` cannot show it.

mod control_flow;
mod flat;
mod growth;
mod language;
mod memory;
mod naga_faults;
mod queries;
mod vendors;

use harness::pipeline::canvas::Canvas;
use harness::pipeline::{Rig, covering, words_target};
use stencilblit::glow;
use stencilblit::pipeline::RenderPipeline;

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
