//! Copies of colour, compressed or not.
//!
//! A copy is a `job`, whose `plan` is a route with the plans of the smaller jobs that the route leans on:
//! to read a layer in a shader, for one, it is first copied to a 2D scratch. The `planner` takes the first
//! plan that passes its `check`, when the first such copy comes. Each of these modules uses only those
//! before it: `job`, `shaded`, `plan`, `pattern`, `check`, `planner`.
//!
//! A copy keeps every value. As WebGPU allows, a route through a shader or a blit may change the bits of
//! a NaN, a subnormal, a negative zero, the lowest snorm, or an `rgb9e5ufloat` that has two spellings.

mod check;
mod job;
mod pattern;
mod plan;
mod planner;
mod shaded;

pub use job::{Job, Via};
pub use plan::Plan;
pub use planner::Planner;

use super::Error;
use super::run::{self, inspect};
use crate::gl::record::{Recorder, Sink, Source, buffers};
use crate::gl::{IS_WEBGL, Texture};
use crate::webgpu::copy::{LinearCopy, Region};
use crate::{TextureCopy, TextureUsages};

pub fn write(
    recorder: &mut Recorder,
    plan: &Plan,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result<(), Error> {
    let route = |recorder: &mut Recorder, copy: &LinearCopy, texture, source: Source| {
        await_stores(recorder, &copy.region);
        plan.write(recorder, copy, texture, source)
    };
    recorder.group(plan.route.name(), |recorder| run::write(recorder, route, copy, texture, source))
}

pub fn read(
    recorder: &mut Recorder,
    plan: &Plan,
    copy: &LinearCopy,
    texture: Texture,
    sink: Sink,
) -> Result<(), Error> {
    let route = |recorder: &mut Recorder, copy: &LinearCopy, texture, sink: &mut Sink| {
        prepare_source(recorder, plan, texture, &copy.region);
        plan.read(recorder, copy, texture, sink)
    };
    recorder.group(plan.route.name(), |recorder| run::read(recorder, route, copy, texture, sink))
}

pub fn copy(
    recorder: &mut Recorder,
    plan: &Plan,
    copy: &TextureCopy,
    textures: [Texture; 2],
) -> Result<(), Error> {
    let route = |recorder: &mut Recorder, copy: &TextureCopy, from, to| {
        prepare_source(recorder, plan, from, &copy.source);
        await_stores(recorder, &copy.destination);
        plan.copy(recorder, copy, from, to)
    };
    recorder.group(plan.route.name(), |recorder| run::copy(recorder, route, copy, textures))
}

fn prepare_source(recorder: &mut Recorder, plan: &Plan, texture: Texture, region: &Region) {
    await_stores(recorder, region);
    // An inspection that a browser has been spared leaves the mips as they are.
    if IS_WEBGL && plan.fetches() {
        inspect::expose_mips(recorder, texture, region, region.texture.mips - 1);
    }
}

/// The host's shaders may have stored to the texture, and it cannot know which barrier a route needs.
fn await_stores(recorder: &Recorder, region: &Region) {
    if region.texture.usage.contains(TextureUsages::STORAGE_BINDING) {
        buffers::barrier(recorder, glow::ALL_BARRIER_BITS);
    }
}
