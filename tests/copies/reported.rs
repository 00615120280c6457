//! Inputs after faults that were reported against other projects.

use harness::shapes::{each_linear, plain, run_both};
use harness::{Span, Via, each_route, int};
use stencilblit::glow::{self, HasContext};
use stencilblit::{Aspect, Layout, Operation, Options, Place, Storage, Target, TextureDescription};

#[test]
fn zeros_replace_ones_and_checkers_survive() {
    each_route(Operation::WriteStencil, &Options::default(), |rig, storage| {
        for ([width, height], values) in
            [([8, 8], [0, 0]), ([480, 272], [0x00, 0xFF]), ([480, 272], [0x55, 0xAA])]
        {
            let description = plain(rig, storage, 0, [width, height, 1]);
            let span = Span::whole(&description, Aspect::Stencil, 0);
            let data: Vec<u8> = (0..height)
                .flat_map(|y| (0..width).map(move |x| values[((x + y) % 2) as usize]))
                .collect();
            for via in Via::BOTH {
                let mut subject =
                    rig.subject_with(description, false, |model| model.stencil[0].fill(0xFF));
                rig.write_data(&mut subject, &span, via, &data);
                rig.read(&subject, &span, via);
                rig.finish(subject);
            }
        }
    });
}

#[test]
fn each_layer_keeps_its_place() {
    each_linear(&Options::default(), |rig, operation, storage| {
        let aspect = operation.aspect();
        let mut subject = rig.subject(plain(rig, storage, 0, [4, 4, 3]));
        let span = Span::tight(
            &subject.description,
            Place { mip: 0, origin: [0, 0, 2], aspect },
            [4, 4, 1],
        );
        run_both(rig, operation, &mut subject, &span);

        let mut subject = rig.subject(plain(rig, storage, 0, [3, 4, 5]));
        run_both(
            rig,
            operation,
            &mut subject,
            &Span { place: aspect.into(), layout: Layout::new(256, 10), extent: [3, 4, 5] },
        );
    });
}

#[test]
fn a_leftover_mask_and_scissor_neither_matter_nor_change() {
    each_route(Operation::WriteStencil, &Options::default(), |rig, storage| {
        let mut subject = rig.subject_with(plain(rig, storage, 0, [4, 4, 1]), false, |model| {
            model.stencil[0].fill(0xFF)
        });
        let span = Span::whole(&subject.description, Aspect::Stencil, 0);
        rig.around = Box::new(|context, blitter, call| unsafe {
            let (gl, mut scissor) = (context.gl(), [0; 4]);
            gl.stencil_mask(0);
            gl.enable(glow::SCISSOR_TEST);
            gl.scissor(0, 0, 1, 1);
            call(blitter);
            gl.get_parameter_i32_slice(glow::SCISSOR_BOX, &mut scissor);
            assert_eq!(
                (
                    gl.get_parameter_i32(glow::STENCIL_WRITEMASK),
                    gl.is_enabled(glow::SCISSOR_TEST),
                    scissor
                ),
                (0, true, [0, 0, 1, 1])
            );
            gl.stencil_mask(u32::MAX);
            gl.disable(glow::SCISSOR_TEST);
        });
        run_both(rig, Operation::WriteStencil, &mut subject, &span);
    });
}

/// The default options, and those of core ES 3.0 with no extension.
fn both_options() -> [Options; 2] {
    [Options::default(), Options::portable()]
}

#[test]
fn all_256_stencil_values_read_back() {
    for options in both_options() {
        each_route(Operation::ReadStencil, &options, |rig, storage| {
            let mut subject =
                rig.subject_with(plain(rig, storage, 0, [16, 16, 1]), false, |model| {
                    model.stencil[0] = (0..=255).collect()
                });
            let span = Span::whole(&subject.description, Aspect::Stencil, 0);
            run_both(rig, Operation::ReadStencil, &mut subject, &span);
        });
    }
}

#[test]
fn a_float_gradient_keeps_its_bits() {
    each_route(Operation::CopyTexture, &Options::default(), |rig, storage| {
        if matches!(storage, Storage::Depth32F | Storage::Depth32FStencil8) {
            let description = plain(rig, storage, 0, [64, 64, 1]);
            let gradient = (0..4096_u16).map(|step| (f32::from(step) / 4095.0).to_bits()).collect();
            let source = rig.subject_with(description, false, |model| model.depth[0] = gradient);
            let mut destination = rig.subject(description);
            rig.copy(
                (Some(&source), Place::default()),
                (&mut destination, Place::default()),
                description.size,
            );
            rig.finish(destination);
        }
    });
}

#[test]
fn depth_reads_with_padding_from_cubes_and_under_a_comparison() {
    for options in both_options() {
        each_route(Operation::ReadDepth, &options, |rig, storage| {
            let mut subject = rig.subject(plain(rig, storage, 0, [65, 2, 1]));
            let span = Span {
                place: Aspect::Depth.into(),
                layout: Layout::new(512, 2),
                extent: [65, 2, 1],
            };
            run_both(rig, Operation::ReadDepth, &mut subject, &span.at(4));

            let cube = TextureDescription::new(Target::Cube, storage.format(), [3, 3, 6]);
            let mut subject = rig.subject_with(cube, false, |model| {
                model.depth[0].chunks_mut(9).for_each(|face| face.fill(face[0]))
            });
            run_both(
                rig,
                Operation::ReadDepth,
                &mut subject,
                &Span::whole(&cube, Aspect::Depth, 0),
            );

            let mut subject = rig.subject(plain(rig, storage, 0, [4, 4, 1]));
            let span = Span::whole(&subject.description, Aspect::Depth, 0);
            let parameters = [
                (glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE),
                (glow::TEXTURE_MIN_FILTER, glow::LINEAR),
                (glow::TEXTURE_MAG_FILTER, glow::LINEAR),
            ];
            // A new subject is left bound, and a copy puts the binding back.
            parameters.into_iter().for_each(|(name, value)| unsafe {
                rig.gl().tex_parameter_i32(glow::TEXTURE_2D, name, int(value))
            });
            run_both(rig, Operation::ReadDepth, &mut subject, &span);
            for (name, value) in parameters {
                assert_eq!(
                    unsafe { rig.gl().get_tex_parameter_i32(glow::TEXTURE_2D, name) },
                    int(value)
                );
            }
        });
    }
}

#[test]
fn the_ends_of_the_float_range_keep_their_bits() {
    let edges =
        [0.0, 1.0, f32::MIN_POSITIVE, 1.0 - f32::EPSILON / 2.0, 0.5, 1e-30].map(f32::to_bits);
    each_route(Operation::ReadDepth, &Options::default(), |rig, storage| {
        for target in rig.targets(storage).into_iter().filter(|_| storage != Storage::Depth16) {
            let description = harness::shapes::holding(target, storage, 0, [6, 1, 1]).unwrap();
            let mut subject = rig.subject_with(description, false, |model| {
                model.depth[0][..6].copy_from_slice(&edges)
            });
            run_both(
                rig,
                Operation::ReadDepth,
                &mut subject,
                &Span::whole(&description, Aspect::Depth, 0),
            );
        }
    });
}

#[test]
fn a_mutable_array_with_a_thin_mip_takes_a_write_before_any_other_use() {
    let description = TextureDescription {
        mips: 2,
        ..TextureDescription::new(Target::D2Array, Storage::Depth16.format(), [68, 2, 3])
    };
    let harness::Rig { blitter, context, .. } = &mut harness::Rig::new(Options::default());
    let (gl, array) = (context.gl(), glow::TEXTURE_2D_ARRAY);
    unsafe {
        let texture = gl.create_texture().unwrap();
        gl.bind_texture(array, Some(texture));
        for mip in 0..2 {
            let ([width, height, layers], none) =
                (description.mip_size(mip).map(int), glow::PixelUnpackData::Slice(None));
            gl.tex_image_3d(
                array,
                int(mip),
                int(glow::DEPTH_COMPONENT16),
                width,
                height,
                layers,
                0,
                glow::DEPTH_COMPONENT,
                glow::UNSIGNED_SHORT,
                none,
            );
        }
        let texture = stencilblit::Texture::Texture(texture);
        let spans = [0, 1].map(|mip| Span::whole(&description, Aspect::Depth, mip));
        let data = spans.map(|span| harness::noise(span.place.mip.into(), span.size(&description)));
        for (span, data) in spans.iter().zip(&data) {
            blitter
                .write(gl, &span.write(&description), texture, stencilblit::Source::Bytes(data))
                .unwrap();
        }
        for (span, data) in spans.iter().zip(&data) {
            let mut seen = vec![0; data.len()];
            blitter
                .read(gl, &span.read(&description), texture, stencilblit::Sink::Bytes(&mut seen))
                .unwrap();
            assert_eq!(&seen, data);
        }
    }
}
