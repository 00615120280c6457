//! Compute pipelines and passes.

mod creation;
mod dispatches;
mod hazards;
mod shaders;

use harness::pipeline::json::with_compute_module;
use harness::pipeline::*;
use serde_json::{Value, json};
use stencilblit::pipeline::*;

use crate::host::*;

const IDLE: &str = "@compute @workgroup_size(1) fn cs() {}";

/// The usual first binding.
const OUT: &str = "<storage, read_write> out: array<u32>";

/// Runs `test` on each device that has compute. Any other must refuse it.
fn with_compute(mut test: impl FnMut(&mut Rig<'_>)) {
    each_device(|rig| run_or_refuse(rig, &mut test));
}

fn run_or_refuse(rig: &mut Rig<'_>, test: impl FnOnce(&mut Rig<'_>)) {
    match rig.has_es31() {
        true => test(rig),
        false => assert_eq!(
            try_create(rig, IDLE, json!({})).unwrap_err().to_string(),
            "a compute pipeline needs OpenGL ES 3.1"
        ),
    }
}

/// `members` are in WebGPU's spelling, but an explicit `layout` is a list of lists of entries.
fn describe<T>(
    wgsl: &str,
    members: &Value,
    then: impl FnOnce(&ComputePipelineDescriptor<'_>) -> T,
) -> T {
    let module = ShaderModule::new(wgsl, Features::all()).unwrap_or_else(|error| panic!("{error}"));
    let groups: Option<Vec<_>> = json::get(members, "layout").unwrap();
    with_compute_module(members, &module, groups.as_deref(), then).unwrap()
}

fn try_create(rig: &mut Rig<'_>, wgsl: &str, members: Value) -> Result<ComputePipeline, Error> {
    describe(wgsl, &members, |each| unsafe { rig.device.create_compute_pipeline(rig.gl, each) })
}

/// `declarations` are in group 0, and are numbered from 0.
fn create(rig: &mut Rig<'_>, declarations: &[&str], rest: &str) -> ComputePipeline {
    let wgsl = declared(declarations) + rest;
    try_create(rig, &wgsl, json!({})).unwrap_or_else(|error| panic!("{error}\n{wgsl}"))
}

/// The same, for one invocation that runs `body`.
fn single(rig: &mut Rig<'_>, declarations: &[&str], body: &str) -> ComputePipeline {
    create(rig, declarations, &format!("@compute @workgroup_size(1) fn cs() {{ {body} }}"))
}

/// Runs a pass, and ends it whatever `commands` return.
fn compute<T>(rig: &mut Rig<'_>, commands: impl FnOnce(&mut ComputePassEncoder<'_>) -> T) -> T {
    let mut encoder = unsafe { rig.device.begin_compute_pass(rig.gl) }.unwrap();
    let outcome = commands(&mut encoder);
    unsafe { encoder.end() }.unwrap();
    outcome
}

/// Sets `pipeline`, with `resources` as its group 0.
fn set(
    encoder: &mut ComputePassEncoder<'_>,
    pipeline: &ComputePipeline,
    resources: &[BindingResource],
) {
    encoder.set_pipeline(pipeline).unwrap();
    let group = filled(&pipeline.bind_group_layout(0).unwrap(), resources);
    encoder.set_bind_group(0, &group, &[]).unwrap();
}

/// One pass, with one workgroup for each step.
fn run_steps(rig: &mut Rig<'_>, steps: &[(&ComputePipeline, &[BindingResource])]) {
    compute(rig, |encoder| {
        for (pipeline, resources) in steps {
            set(encoder, pipeline, resources);
            unsafe { encoder.dispatch_workgroups([1; 3]) }.unwrap();
        }
    });
}

/// Reads it with no barrier of its own.
fn words(rig: &Rig<'_>, buffer: HostBuffer) -> Vec<u32> {
    let bytes = harness::read_buffer(rig.gl, buffer.raw, buffer.size.try_into().unwrap());
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}
