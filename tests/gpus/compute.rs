//! Each driver takes the compute shaders of the recorded programs, and a dispatch does not wait.

use harness::pipeline::each_device;
use stencilblit::pipeline::*;

use crate::archive::TRACES;
use crate::events;

/// The replayer fails on a shader that the driver rejects, and on any GL error.
#[test]
fn every_recorded_compute_program_links_and_runs() {
    let mut device = layer::webgpu::Device::new(Default::default()).unwrap();
    let mut ran = 0;
    for (name, trace) in TRACES.iter().filter(|(name, _)| name.starts_with("compute")) {
        match unsafe { replay::replay(&mut device, trace.as_bytes()) } {
            Ok(_) => ran += 1,
            Err(error) => panic!("{name}: {error:#}"),
        }
    }
    assert!(ran >= 50, "only {ran} ran");
}

#[test]
fn on_a_phone_a_dispatch_does_not_stall() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> total: u32;
        @compute @workgroup_size(1) fn cs() { total += 1; }";
    let module = ShaderModule::new(wgsl, Features::empty()).unwrap();
    each_device(|rig| unsafe {
        let gl = rig.gl;
        let created =
            rig.device.create_compute_pipeline(gl, &ComputePipelineDescriptor::new(&module));
        assert_eq!(created.is_err(), rig.portable);
        let Ok(pipeline) = created else { return };
        let total = HostBuffer::new(harness::buffer(gl, &[0; 4]), 4, BufferUsages::STORAGE);
        let group = BindGroup::new(
            &pipeline.bind_group_layout(0).unwrap(),
            &[BindGroupEntry::new(0, total)],
        )
        .unwrap();
        let events = events::during(gl, || {
            let mut encoder = rig.device.begin_compute_pass(gl).unwrap();
            encoder.set_pipeline(&pipeline).unwrap();
            encoder.set_bind_group(0, &group, &[]).unwrap();
            (0..3).for_each(|_| encoder.dispatch_workgroups([4, 1, 1]).unwrap());
            encoder.end().unwrap();
        });
        println!("three dispatches: {events:?}");
        assert!(!events.passes.is_empty() && events.stalls + events.cpu_transfers == 0);
    });
}
