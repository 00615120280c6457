//! The example layer under an engine that changes a few uniforms between its passes.

use harness::pipeline::covering;
use layer::webgpu::{ColorAttachment, Device, Resource};
use stencilblit::pipeline::*;

use crate::events;

#[test]
fn on_a_phone_a_write_to_part_of_a_uniform_buffer_does_not_stall() {
    let mut device = Device::new(Default::default()).unwrap();
    let wgsl = "@group(0) @binding(0) var<uniform> tints: array<vec4f, 10>;
        @fragment fn fs() -> @location(0) vec4f { return tints[1]; }";
    let module = device.create_shader_module(&covering(wgsl)).unwrap();
    let targets = [Some(ColorTargetState::new(ColorFormat::Rgba8Unorm))];
    let descriptor = RenderPipelineDescriptor {
        fragment: Some(FragmentState { stage: (&module).into(), targets: &targets }),
        ..RenderPipelineDescriptor::new(VertexState { stage: (&module).into(), buffers: &[] })
    };
    let pipeline = device.create_render_pipeline(&descriptor).unwrap();
    let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
    let tints = device.create_buffer(usage, &[0; 160]).unwrap();
    let layout = pipeline.bind_group_layout(0).unwrap();
    let group = device.create_bind_group(&layout, &[(0, Resource::Buffer(&tints))]).unwrap();
    let drawn = TextureDescriptor::new(
        ColorFormat::Rgba8Unorm,
        [64, 64, 1],
        TextureUsages::RENDER_ATTACHMENT,
    );
    let canvases = [(); 3].map(|()| device.create_texture(drawn).unwrap().view());

    let frame = |device: &mut Device| {
        for canvas in &canvases {
            device.queue().write_buffer(&tints, 16, &[1; 4]).unwrap();
            let mut encoder = device.create_command_encoder();
            let target = ColorAttachment::cleared(canvas.clone(), [0.0; 4]);
            let mut pass = encoder.begin_render_pass(&[Some(target)], None);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
            pass.end().unwrap();
            device.queue().submit([encoder.finish()]).unwrap();
        }
    };
    frame(&mut device);
    let seen = events::during_on(&mut device, |device| device.queue().wait().unwrap(), frame);
    assert_eq!((seen.passes.len(), seen.stalls, seen.cpu_transfers), (3, 0, 0), "{seen:?}");
}
