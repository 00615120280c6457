//! The commands of a compute pass, and their rules.

use super::*;

/// Counts the workgroups, and tells how many there are along each axis.
fn counting(rig: &mut Rig<'_>) -> ComputePipeline {
    let rest = "@compute @workgroup_size(1) fn cs(@builtin(num_workgroups) counts: vec3u) {
        atomicAdd(&out[3], 1);
        for (var axis = 0; axis < 3; axis++) { atomicMax(&out[axis], counts[axis]); }
    }";
    create(rig, &["<storage, read_write> out: array<atomic<u32>, 4>"], rest)
}

#[test]
fn a_pass_with_no_pipeline_runs_on_every_context() {
    each_device(|rig| {
        let outcome = compute(rig, |encoder| unsafe { encoder.dispatch_workgroups([1; 3]) });
        assert_eq!(outcome, Err(DrawError::MissingPipeline));
    });
}

#[test]
fn counts_past_the_limit_run_nothing() {
    with_compute(|rig| {
        let pipeline = counting(rig);
        for (counts, expected) in [
            ([2, 3, 4], [2, 3, 4, 24]),
            ([65535, 1, 1], [65535, 1, 1, 65535]),
            ([2, 0, 4], [0; 4]),
            ([65536, 1, 1], [0; 4]),
            ([1, 65536, 1], [0; 4]),
            ([1, 1, u32::MAX], [0; 4]),
        ] {
            // The counts end the buffer, and lie across a boundary of storage bindings.
            let numbers = buffer(rig, &[&[9; 63][..], &counts].concat());
            let [direct, indirect] = [(); 2].map(|()| buffer(rig, &[0_u32; 4]));
            let outcome = compute(rig, |encoder| unsafe {
                set(encoder, &pipeline, &[indirect.into()]);
                encoder.dispatch_workgroups_indirect(&numbers, 252).unwrap();
                set(encoder, &pipeline, &[direct.into()]);
                encoder.dispatch_workgroups(counts)
            });
            let refusal = DrawError::TooManyWorkgroups { counts, limit: 65535 };
            assert_eq!(outcome.err(), counts.iter().any(|count| *count > 65535).then_some(refusal));
            assert_eq!([words(rig, direct), words(rig, indirect)], [expected; 2], "{counts:?}");
        }
    });
}

#[test]
fn the_bindings_outlast_an_indirect_dispatch() {
    with_compute(|rig| {
        let pipeline = single(
            rig,
            &[OUT, "<storage> step: array<u32>"],
            "out[0] += step[arrayLength(&step) - 1];",
        );
        let (out, numbers) = (buffer(rig, &[0_u32]), buffer(rig, &[1_u32, 1, 1, 5]));
        compute(rig, |encoder| unsafe {
            set(encoder, &pipeline, &[out.into(), numbers.into()]);
            for _ in 0..2 {
                encoder.dispatch_workgroups([1; 3]).unwrap();
                encoder.dispatch_workgroups_indirect(&numbers, 0).unwrap();
            }
        });
        assert_eq!([words(rig, out), words(rig, numbers)], [vec![20], vec![1, 1, 1, 5]]);
    });
}

#[test]
fn a_refused_command_runs_nothing_and_the_pass_goes_on() {
    use DrawError::*;
    with_compute(|rig| {
        let pipeline = single(rig, &[OUT, "<storage> step: u32"], "out[0] += step;");
        let twice = single(rig, &[OUT, "<storage, read_write> step: u32"], "out[1] += step;");
        let (out, ones) = (buffer(rig, &[1_u32; 65]), buffer(rig, &[1_u32; 4]));
        let [written, other] = [0, 1].map(|binding| Binding { group: 0, binding });
        let (start, end) = (part(out, 0, 256), part(out, 256, 4));
        compute(rig, |encoder| unsafe {
            encoder.set_pipeline(&pipeline).unwrap();
            assert_eq!(encoder.dispatch_workgroups([0; 3]), Err(MissingBindGroup { index: 0 }));
            set(encoder, &pipeline, &[start.clone(), end.clone()]);
            assert_eq!(encoder.dispatch_workgroups([1; 3]), Err(WrittenAndRead { written, other }));
            set(encoder, &twice, &[out.into(), end.clone()]);
            assert_eq!(encoder.dispatch_workgroups([1; 3]), Err(AliasedBinding { written, other }));
            set(encoder, &twice, &[start.clone(), end.clone()]);
            assert_eq!(encoder.dispatch_workgroups([1; 3]), Ok(()));
            encoder.set_pipeline(&pipeline).unwrap();
            assert_eq!(
                encoder.dispatch_workgroups([1; 3]),
                Err(IncompatibleBindGroup { index: 0 })
            );

            set(encoder, &pipeline, &[start.clone(), ones.into()]);
            let plain = HostBuffer { usage: BufferUsages::STORAGE, ..ones };
            for (numbers, offset, expected) in [
                (plain, 0, Err(BufferUsage { needed: BufferUsages::INDIRECT })),
                (ones, 2, Err(UnalignedOffset { offset: 2, alignment: 4 })),
                (ones, 8, Err(IndirectBufferTooSmall { needed: 12, size: 8 })),
                (ones, u64::MAX, Err(BufferBounds { offset: u64::MAX, size: 0, buffer_size: 16 })),
                (out, 0, Err(WrittenIndirectBuffer { written })),
                (ones, 4, Ok(())),
            ] {
                assert_eq!(encoder.dispatch_workgroups_indirect(&numbers, offset), expected);
            }
        });
        assert_eq!(words(rig, out)[..3], [2, 2, 1]);
    });
}

#[test]
fn a_dispatch_cannot_read_the_mip_that_it_writes() {
    with_compute(|rig| {
        let declarations = [" to: texture_storage_2d<rgba8unorm, write>", " t: texture_2d<f32>"];
        let pipeline =
            single(rig, &declarations, "textureStore(to, vec2(0), textureLoad(t, vec2(1, 0), 0));");
        let made =
            mipmapped(rig, ColorFormat::Rgba8Unorm, TextureUsages::all(), &[&[7; 4], &[0; 4]]);
        let [written, other] = [0, 1].map(|binding| Binding { group: 0, binding });
        let outcomes = compute(rig, |encoder| {
            [view(made, TextureViewDescriptor::default()), image(made, 0, 0).into()].map(|source| {
                set(encoder, &pipeline, &[image(made, 1, 0).into(), source]);
                unsafe { encoder.dispatch_workgroups([1; 3]) }
            })
        });
        assert_eq!(outcomes, [Err(DrawError::AliasedBinding { written, other }), Ok(())]);
        assert_eq!(read(rig, made, 1, 0), [[7; 4]]);
    });
}

#[test]
fn a_pass_that_is_dropped_leaves_the_device_usable() {
    with_compute(|rig| {
        let (pipeline, out) = (single(rig, &[OUT], "out[0] += 1;"), buffer(rig, &[0_u32]));
        let mut encoder = unsafe { rig.device.begin_compute_pass(rig.gl) }.unwrap();
        set(&mut encoder, &pipeline, &[out.into()]);
        unsafe { encoder.dispatch_workgroups([1; 3]) }.unwrap();
        drop(encoder);
        run_steps(rig, &[(&pipeline, &[out.into()])]);
        assert_eq!(words(rig, out), [2]);
    });
}
