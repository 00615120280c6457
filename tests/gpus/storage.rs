//! Storage buffers in the vertex stage, where Mali and the Raspberry Pi have none.

use harness::pipeline::{PAINT_WHITE, Rig, each_device};
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use crate::archive::TRACES;
use crate::events::{self, Events};

/// The replayer fails on a shader that the driver rejects, and on any GL error.
#[test]
fn every_recorded_storage_program_links_and_runs() {
    let mut device = layer::webgpu::Device::new(Default::default()).unwrap();
    let traces = Vec::from_iter(TRACES.iter().filter(|(name, _)| name.starts_with("storage")));
    for (name, trace) in &traces {
        let outcome = unsafe { replay::replay(&mut device, trace.as_bytes()) };
        outcome.unwrap_or_else(|error| panic!("{name}: {error:#}"));
    }
    assert!(traces.len() >= 50);
}

#[test]
fn the_vertex_stage_is_offered_storage_buffers_that_link_beside_all_its_textures() {
    let context = harness::Context::open();
    let (gl, platform) = (context.gl(), context.platform());
    let limits = unsafe { Adapter::new(gl, platform, false) }.unwrap().limits;
    let counts =
        [limits.max_storage_buffers_in_vertex_stage, limits.max_sampled_textures_per_shader_stage];
    println!("storage buffers and textures in the vertex stage: {counts:?}");
    assert!(counts[0] >= 4 && counts[1] >= 16);
    let module =
        ShaderModule::new(&harness::pipeline::reading_all(counts), Features::empty()).unwrap();
    let mut device =
        unsafe { Device::new(gl, platform, DeviceDescriptor { limits, ..Default::default() }) }
            .unwrap();
    let create =
        |each: &RenderPipelineDescriptor<'_>| unsafe { device.create_render_pipeline(gl, each) };
    let descriptor = harness::pipeline::descriptor(json!({}));
    harness::pipeline::json::with_modules(&descriptor, [&module; 2], None, create)
        .unwrap()
        .unwrap();
    unsafe { device.destroy(gl) };
}

/// Two frames, each of which has a dispatch write `size` bytes, if the device has compute, and then two
/// passes read them.
fn frames(rig: &mut Rig<'_>, size: u64) -> Events {
    let writes = "@group(0) @binding(0) var<storage, read_write> all: array<f32>;
        @compute @workgroup_size(1) fn cs() { all[0] += 1; }";
    let reads = "@group(0) @binding(0) var<storage> all: array<f32>;
        @vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
            return vec4(all[index], all[index + 3], 0, 1);
        }";
    let (gl, allocated) = (rig.gl, size.next_multiple_of(16));
    let raw = harness::storage_buffer(gl, &vec![0; allocated.try_into().unwrap()]);
    let buffer = HostBuffer { allocated, ..HostBuffer::new(raw, size, BufferUsages::STORAGE) };
    let group = |layout: Option<BindGroupLayout>| {
        BindGroup::new(&layout.unwrap(), &[BindGroupEntry::new(0, buffer)]).unwrap()
    };
    let module = ShaderModule::new(writes, Features::empty()).unwrap();
    let writer =
        unsafe { rig.device.create_compute_pipeline(gl, &ComputePipelineDescriptor::new(&module)) };
    assert_eq!(writer.is_ok(), rig.has_es31());
    let writer = writer.ok().map(|pipeline| (group(pipeline.bind_group_layout(0)), pipeline));
    let reader = rig.create(&[reads, PAINT_WHITE].concat(), json!({}));
    let read = group(reader.bind_group_layout(0));
    let target = TextureDescriptor::new(
        ColorFormat::Rgba8Unorm,
        [256, 256, 1],
        TextureUsages::RENDER_ATTACHMENT,
    );
    let passes = [(); 2].map(|()| {
        let view = unsafe { rig.device.create_texture(gl, &target) }
            .unwrap()
            .view(&Default::default())
            .unwrap();
        let color_attachments = vec![Some(ColorAttachment::new(view, Operations::clear([0.0; 4])))];
        RenderPass::new(
            RenderPassDescriptor { color_attachments, ..Default::default() },
            &Limits::default(),
        )
        .unwrap()
    });
    let mut frame = || unsafe {
        if let Some((group, pipeline)) = &writer {
            let mut encoder = rig.device.begin_compute_pass(gl)?;
            encoder.set_pipeline(pipeline)?;
            encoder.set_bind_group(0, group, &[])?;
            encoder.dispatch_workgroups([1; 3])?;
            encoder.end()?;
        }
        passes.iter().try_for_each(|pass| {
            let mut encoder = rig.device.begin_render_pass(gl, pass)?;
            encoder.set_pipeline(&reader)?;
            encoder.set_bind_group(0, &read, &[])?;
            encoder.draw(3, 1, 0, 0)?;
            encoder.draw(3, 1, 0, 0)?;
            encoder.end()
        })
    };
    // The first frame checks the route of the copies.
    frame().unwrap();
    let events = events::during(gl, || (0..2).for_each(|_| frame().unwrap()));
    unsafe { gl.delete_buffer(raw) };
    events
}

#[test]
fn on_a_phone_a_buffer_in_the_vertex_stage_neither_stalls_nor_splits_its_pass() {
    each_device(|rig| {
        let has_own = !rig.portable
            && unsafe { rig.gl.get_parameter_i32(glow::MAX_VERTEX_SHADER_STORAGE_BLOCKS) } > 0;
        let has_buffer_textures = rig.has_extension("GL_OES_texture_buffer");
        // The last is past Mali's buffer textures.
        for size in [100, 100_000, 3_000_000] {
            let events = frames(rig, size);
            println!("{size} bytes: {events:?}");
            assert_eq!(events.stalls, 0, "{size} bytes");
            // Core ES 3.0 has only pixel transfers to copy with.
            assert!(events.cpu_transfers == 0 || rig.portable, "{size} bytes");
            let whole = events.passes.iter().filter(|pass| pass.draws >= 2 && pass.loads == 0);
            assert!(whole.count() >= 4, "{size} bytes");
            if has_own || (has_buffer_textures && size < 1 << 20) {
                assert_eq!(events.passes.len(), 6, "{size} bytes are copied");
            }
        }
    });
}
