//! One draw's colours and stencil, against Dawn's.

use harness::pipeline::canvas::{self, Canvas};
use harness::pipeline::json;
use serde_json::Value;
use stencilblit::glow;
use stencilblit::pipeline::{Device, DeviceDescriptor, Features};

#[derive(serde::Deserialize)]
pub struct Case {
    wgsl: String,
    descriptor: Value,
    vertex_buffers: Vec<String>,
    vertex_count: u32,
    instance_count: u32,
    first_instance: u32,
    stencil_reference: u32,
    blend_constant: [f32; 4],
    clear_colour: [f32; 4],
    clear_depth: f32,
    stencil_before: String,
    colour_after: String,
    stencil_after: String,
}

fn bytes(hex: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    (0..hex.len()).step_by(2).map(byte).collect()
}

pub fn run(cases: &[Case]) {
    let context = harness::Context::open();
    let gl = context.gl();
    let canvas = Canvas::new(gl, 8, &[glow::RGBA8], 1);
    let mut device =
        unsafe { Device::new(gl, context.platform(), DeviceDescriptor::default()) }.unwrap();
    let mut wrong = Vec::new();
    for (line, case) in (1..).zip(cases) {
        let pipeline =
            json::with_descriptor(&case.wgsl, Features::empty(), &case.descriptor, |each| unsafe {
                device.create_render_pipeline(gl, each)
            });
        let pipeline = pipeline.unwrap().unwrap();
        canvas.clear(case.clear_colour, case.clear_depth);
        canvas.set_stencil(&bytes(&case.stencil_before));

        let mut encoder = unsafe { device.begin(gl) }.unwrap();
        encoder.set_pipeline(&pipeline);
        for (slot, hex) in (0..).zip(&case.vertex_buffers) {
            encoder.set_vertex_buffer(slot, canvas::buffer(gl, &bytes(hex))).unwrap();
        }
        encoder.set_stencil_reference(case.stencil_reference);
        encoder.set_blend_constant(case.blend_constant);
        unsafe {
            encoder.draw(case.vertex_count, case.instance_count, 0, case.first_instance).unwrap();
            encoder.finish();
        }

        let colours = canvas.colours(0).concat().into_iter().zip(bytes(&case.colour_after));
        let error = colours.map(|(ours, dawns)| ours.abs_diff(dawns)).max().unwrap();
        let same_stencil = canvas.stencil() == bytes(&case.stencil_after);
        if error > 2 || !same_stencil {
            wrong
                .push(format!("line {line}: colours off by {error}, same stencil: {same_stencil}"));
        }
    }
    unsafe { device.destroy(gl) };
    assert!(wrong.is_empty(), "{} of {} cases:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
}
