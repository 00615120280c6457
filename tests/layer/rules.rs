//! Colour textures, the rules of a pass, and two devices on one thread.

use layer::scenes::TRIANGLE;
use layer::webgpu::{ColorAttachment, Device, RenderPipeline, Resource, TextureView};
use stencilblit::pipeline::*;
use stencilblit::{Layout, Place};

use crate::{buffer, canvas, describe, each_device};

#[track_caller]
fn assert_refused<T>(outcome: anyhow::Result<T>, words: &str) {
    let error = outcome.err().expect("an error").to_string();
    assert!(error.contains(words), "{error}");
}

/// Copies the texture at binding 0 to an `rgba8unorm` target.
fn copier(device: &mut Device) -> RenderPipeline {
    let wgsl = harness::pipeline::covering(
        "@group(0) @binding(0) var source: texture_2d<f32>;
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return textureLoad(source, vec2i(at.xy), 0);
        }",
    );
    let module = device.create_shader_module(&wgsl).unwrap();
    let targets = [Some(ColorTargetState::new(ColorFormat::Rgba8Unorm))];
    let descriptor = RenderPipelineDescriptor {
        fragment: Some(FragmentState::new(&module, &targets)),
        ..RenderPipelineDescriptor::new(VertexState::new(&module, &[]))
    };
    device.create_render_pipeline(&descriptor).unwrap()
}

fn copy(
    device: &mut Device,
    from: Option<&TextureView>,
    to: &TextureView,
) -> anyhow::Result<Vec<u8>> {
    let (pipeline, mut encoder) = (copier(device), device.create_command_encoder());
    let loaded = ColorAttachment { view: to.clone(), resolve_target: None, clear: None };
    let mut pass = encoder.begin_render_pass(&[loaded], None);
    pass.set_pipeline(&pipeline);
    if let Some(from) = from {
        let layout = pipeline.bind_group_layout(0)?;
        pass.set_bind_group(
            0,
            &device.create_bind_group(&layout, &[(0, Resource::View(from))])?,
            &[],
        );
    }
    pass.draw(0..3, 0..1);
    pass.end()?;
    device.queue().submit([encoder.finish()])?;
    device.queue().present(to)
}

#[test]
fn colour_that_was_never_written_reads_as_zeros() {
    each_device(|device, _| {
        let [source, target, untouched] = [(); 3].map(|()| canvas(device, [2, 1]));
        assert_eq!(copy(device, Some(&source), &target).unwrap(), [0; 8]);
        assert_eq!(device.queue().present(&untouched).unwrap(), [0; 8]);
    });
}

#[test]
fn a_write_takes_any_pitch_swaps_bgra_and_leaves_the_rest_zero() {
    each_device(|device, _| {
        let descriptor = describe(ColorFormat::Bgra8Unorm, [4, 4, 1]);
        let texture = device.create_texture(TextureDescriptor { mips: 2, ..descriptor }).unwrap();
        let to = (&texture, Place { mip: 1, origin: [1, 0, 0], ..Place::default() });
        let (bytes, layout) =
            ([9, 1, 2, 3, 4, 9, 5, 6, 7, 8], Layout { offset: 1, ..Layout::new(5, 2) });
        assert_refused(device.queue().write_texture(to, (&bytes[..9], layout), [1, 2, 1]), "short");
        assert_refused(device.queue().write_texture(to, (&bytes, layout), [2, 1, 1]), "no texels");
        device.queue().write_texture(to, (&bytes, layout), [1, 2, 1]).unwrap();
        let (mip, target) = (TextureViewDescriptor::image(1, 0), canvas(device, [2, 2]));
        let pixels = copy(device, Some(&texture.create_view(mip).unwrap()), &target).unwrap();
        assert_eq!(pixels, [0, 0, 0, 0, 3, 2, 1, 4, 0, 0, 0, 0, 7, 6, 5, 8]);
    });
}

#[test]
fn the_viewport_and_the_scissor_count_rows_from_the_top_and_end_with_the_pass() {
    each_device(|device, _| {
        let [source, target] = [(); 2].map(|()| canvas(device, [3, 3]));
        let (pipeline, mut encoder) = (copier(device), device.create_command_encoder());
        let layout = pipeline.bind_group_layout(0).unwrap();
        let zeros = device.create_bind_group(&layout, &[(0, Resource::View(&source))]).unwrap();
        let white = [ColorAttachment::cleared(target.clone(), [1.0; 4])];
        let mut record = |scissor| {
            let mut pass = encoder.begin_render_pass(&white, None);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &zeros, &[]);
            pass.set_viewport([1, 0, 2, 2], [0.0, 1.0]);
            pass.set_scissor_rect(scissor);
            pass.draw(0..3, 0..1);
            pass.end()
        };
        assert_refused(record([1, 0, 3, 1]), "outside the attachments");
        [[2, 0, 1, 1], [0, 0, 2, 3]].into_iter().try_for_each(record).unwrap();
        device.queue().submit([encoder.finish()]).unwrap();
        let reds: Vec<_> =
            device.queue().present(&target).unwrap().into_iter().step_by(4).collect();
        assert_eq!(reds, [255, 0, 255, 255, 0, 255, 255, 255, 255]);
        assert_eq!(copy(device, Some(&source), &target).unwrap(), [0; 36]);
    });
}

#[test]
fn write_buffer_changes_only_its_range() {
    each_device(|device, _| {
        let target = buffer(device, &[1; 12]);
        device.queue().write_buffer(&target, 4, &[2; 4]).unwrap();
        assert_refused(device.queue().write_buffer(&target, 2, &[3; 4]), "multiple of 4");
        assert_refused(device.queue().write_buffer(&target, 8, &[3; 8]), "past the buffer");
        let contents = device.queue().map(&target, <[u8]>::to_vec).unwrap();
        assert_eq!(contents, [[1; 4], [2; 4], [1; 4]].concat());
    });
}

#[test]
fn a_pass_that_breaks_a_rule_is_refused() {
    each_device(|device, _| {
        let [small, large] = [1, 2].map(|side| canvas(device, [side, side]));
        assert_refused(copy(device, Some(&small), &small), "both bound and attached");
        assert_refused(copy(device, None, &small), "bind group 0");
        let red = device.create_texture(describe(ColorFormat::R8Unorm, [1; 3])).unwrap().view();
        assert_refused(copy(device, Some(&small), &red), "the pipeline is for");

        let cleared = |view: &TextureView| ColorAttachment::cleared(view.clone(), [0.0; 4]);
        let resolving = ColorAttachment { resolve_target: Some(red.clone()), ..cleared(&small) };
        for (colours, words) in [
            (vec![], "no attachment"),
            (vec![cleared(&small), cleared(&large)], "differ in size"),
            (vec![cleared(&small), cleared(&small)], "attached twice"),
            (vec![resolving], "a resolve is from 4 samples"),
        ] {
            let mut encoder = device.create_command_encoder();
            assert_refused(encoder.begin_render_pass(&colours, None).end(), words);
        }
    });
}

#[test]
fn a_second_device_leaves_the_first_working() {
    let mut first = Device::new(Default::default()).unwrap();
    let (own, picture) = (buffer(&mut first, &[1; 4]), TRIANGLE.render(&mut first).unwrap());
    let mut second = Device::new(Default::default()).unwrap();
    let other = buffer(&mut second, &[2; 4]);

    first.queue().write_buffer(&own, 0, &[3; 4]).unwrap();
    let both = first
        .queue()
        .map(&own, |own| second.queue().map(&other, |other| [own, other].concat()).unwrap());
    assert_eq!(both.unwrap(), [3, 3, 3, 3, 2, 2, 2, 2]);
    assert!(TRIANGLE.render(&mut second).unwrap() == picture);
    assert!(TRIANGLE.render(&mut first).unwrap() == picture);

    let (foreign, target) = (canvas(&mut second, [1, 1]), canvas(&mut first, [1, 1]));
    assert_refused(first.queue().write_buffer(&other, 0, &[4; 4]), "another device");
    assert_refused(
        first.queue().submit([second.create_command_encoder().finish()]),
        "another device",
    );
    assert_refused(copy(&mut first, Some(&foreign), &target), "another device");
    assert_refused(copy(&mut first, Some(&target), &foreign), "another device");

    drop(second);
    assert_eq!(first.queue().map(&own, <[u8]>::to_vec).unwrap(), [3; 4]);
    assert!(TRIANGLE.render(&mut first).unwrap() == picture);
}
