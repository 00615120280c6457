//! Buffers, colour textures, the rules of a pass, and two devices on one thread.

use layer::scenes::TRIANGLE;
use layer::webgpu::{ColorAttachment, Device, RenderPipeline, Resource, TextureView};
use stencilblit::pipeline::*;
use stencilblit::{Layout, Place};

use crate::{assert_refused, buffer, canvas, contents, describe, each_device, submit};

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
    let mut pass = encoder.begin_render_pass(&[Some(to.clone().into())], None);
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
        assert_refused(
            device.queue().write_texture(to, (&bytes[..9], layout), [1, 2, 1]),
            "needs 10 bytes",
        );
        assert_refused(device.queue().write_texture(to, (&bytes, layout), [2, 1, 1]), "do not fit");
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
        let pipeline = copier(device);
        let layout = pipeline.bind_group_layout(0).unwrap();
        let zeros = device.create_bind_group(&layout, &[(0, Resource::View(&source))]).unwrap();
        let white = [Some(ColorAttachment::cleared(target.clone(), [1.0; 4]))];
        let mut draw = |scissor| {
            submit(device, |encoder| {
                let mut pass = encoder.begin_render_pass(&white, None);
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &zeros, &[]);
                pass.set_viewport([1.0, 0.0, 2.0, 2.0], [0.0, 1.0]);
                pass.set_scissor_rect(scissor);
                pass.draw(0..3, 0..1);
                pass.end()
            })
        };
        assert_refused(draw([1, 0, 3, 1]), "not within the attachments");
        [[2, 0, 1, 1], [0, 0, 2, 3]].into_iter().try_for_each(draw).unwrap();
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
        assert_eq!(contents(device, &target), [[1; 4], [2; 4], [1; 4]].concat());
    });
}

#[test]
fn buffer_copies_and_clears_change_only_their_ranges() {
    each_device(|device, _| {
        let (source, target) =
            (buffer(device, &[[1; 4], [2; 4]].concat()), buffer(device, &[9; 20]));
        let mut copy = |from, to, size| {
            submit(device, |encoder| encoder.copy_buffer_to_buffer(from, to, size))
        };
        copy((&source, 4), (&target, 8), 4).unwrap();
        assert_refused(copy((&source, 4), (&target, 0), 8), "past the buffer");
        assert_refused(copy((&source, 0), (&target, u64::MAX - 3), 8), "past the buffer");
        assert_refused(copy((&source, 2), (&target, 0), 4), "multiple of 4");
        assert_refused(copy((&target, 0), (&target, 4), 4), "to itself");
        submit(device, |encoder| encoder.clear_buffer(&target, 12, 4)).unwrap();
        // The padding that GL holds is not the buffer's.
        assert_refused(
            submit(device, |encoder| encoder.clear_buffer(&target, 16, 8)),
            "past the buffer",
        );
        assert_eq!(contents(device, &target), [[9; 4], [9; 4], [2; 4], [0; 4], [9; 4]].concat());
    });
}

/// An earlier submit deletes whatever has no handle left.
#[test]
fn a_recorded_pass_keeps_its_buffers_alive() {
    each_device(|device, _| {
        let [source, target] = [(); 2].map(|()| canvas(device, [1, 1]));
        let (pipeline, mut encoder) = (copier(device), device.create_command_encoder());
        let layout = pipeline.bind_group_layout(0).unwrap();
        let white = [Some(ColorAttachment::cleared(target.clone(), [1.0; 4]))];
        let mut pass = encoder.begin_render_pass(&white, None);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(
            0,
            &device.create_bind_group(&layout, &[(0, Resource::View(&source))]).unwrap(),
            &[],
        );
        pass.set_index_buffer(&buffer(device, &[0, 0, 1, 0, 2, 0]), IndexFormat::Uint16, 0, None);
        unsafe { pass.draw_indexed(0..3, 0, 0..1) };
        pass.end().unwrap();
        device.queue().submit([]).unwrap();
        device.queue().submit([encoder.finish()]).unwrap();
        assert_eq!(device.queue().present(&target).unwrap(), [0; 4]);
    });
}

#[test]
fn what_a_pass_discards_reads_as_zeros() {
    each_device(|device, _| {
        let [discarded, target] = [(); 2].map(|()| canvas(device, [1, 1]));
        let operations = Operations { load: LoadOp::Clear([1.0; 4]), store: StoreOp::Discard };
        let colours = [Some(ColorAttachment { operations, ..discarded.clone().into() })];
        device.queue().present(&discarded).unwrap();
        submit(device, |encoder| encoder.begin_render_pass(&colours, None).end()).unwrap();
        assert_eq!(copy(device, Some(&discarded), &target).unwrap(), [0; 4]);
    });
}

#[test]
fn a_pass_that_breaks_a_rule_is_refused() {
    each_device(|device, _| {
        let [small, large] = [1, 2].map(|side| canvas(device, [side, side]));
        assert_refused(copy(device, Some(&small), &small), "the pass writes the texels");
        assert_refused(copy(device, None, &small), "bind group 0");
        let red = device.create_texture(describe(ColorFormat::R8Unorm, [1; 3])).unwrap().view();
        assert_refused(copy(device, Some(&small), &red), "another format than the pass");

        let cleared = |view: &TextureView| ColorAttachment::cleared(view.clone(), [0.0; 4]);
        let resolving = ColorAttachment { resolve_target: Some(red.clone()), ..cleared(&small) };
        for (colours, words) in [
            (vec![], "no attachment"),
            (vec![cleared(&small), cleared(&large)], "but the pass is [1, 1]"),
            (vec![cleared(&small), cleared(&small)], "attached twice"),
            (vec![resolving], "only four samples"),
        ] {
            let mut encoder = device.create_command_encoder();
            assert_refused(
                encoder
                    .begin_render_pass(&colours.into_iter().map(Some).collect::<Vec<_>>(), None)
                    .end(),
                words,
            );
        }
    });
}

#[test]
fn a_second_device_leaves_the_first_working() {
    let _turn = harness::Context::turn();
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
