//! The sizes, pitches and offsets of the WebGPU CTS and of Dawn's tests, in both directions.

use harness::shapes::{each_linear, holding, plain, run, run_both};
use harness::{Model, Rig, Span, Via, cts, each_route, noise};
use stencilblit::{Aspect, Layout, Operation, Options, Place, Storage, Target, TextureDescription};

#[test]
fn pitches() {
    each_linear(&Options::default(), |rig, operation, storage| {
        for extent in cts::LINEAR_SIZES {
            for mip in cts::LINEAR_MIPS {
                let mut subject = rig.subject(plain(rig, storage, mip, extent));
                let span = Span::whole(&subject.description, operation.aspect(), mip);
                for padding in cts::PADDINGS {
                    run(rig, operation, &mut subject, &span.padded(1, padding), Via::Bytes);
                    run(rig, operation, &mut subject, &span.padded(256, padding), Via::Buffer);
                }
                rig.finish(subject);
            }
        }
    });
}

#[test]
fn offsets_and_a_trailing_byte() {
    each_linear(&Options::default(), |rig, operation, storage| {
        for layers in [1, 2] {
            let mut subject = rig.subject(plain(rig, storage, 0, [3, 3, layers]));
            let (description, aspect) = (subject.description, operation.aspect());
            for (texels, via) in
                cts::TEXEL_OFFSETS.into_iter().flat_map(|texels| Via::BOTH.map(|via| (texels, via)))
            {
                let offset = texels * Model::texel_bytes(&description, aspect);
                let span =
                    Span::whole(&description, aspect, 0).padded(256, [0, 0]).at(offset.into());
                run(rig, operation, &mut subject, &span, via);
                let size = span.size(&description) + 1;
                match operation {
                    Operation::ReadStencil | Operation::ReadDepth => {
                        rig.read_sized(&subject, &span, via, size)
                    }
                    _ => rig.write_data(&mut subject, &span, via, &noise(texels.into(), size)),
                }
                rig.verify(&subject);
            }
        }
    });
}

#[test]
fn odd_widths_offsets_and_pitches() {
    each_linear(&Options::default(), |rig, operation, storage| {
        for width in cts::ODD_WIDTHS {
            let mut subject = rig.subject(plain(rig, storage, 0, [width, 3, 1]));
            let span = Span::whole(&subject.description, operation.aspect(), 0);
            for offset in cts::BYTE_OFFSETS {
                run_both(rig, operation, &mut subject, &span.padded(256, [0, 0]).at(offset));
            }
            for (offset, extra) in [(0, 0), (1, 0), (0, 1), (3, 3), (2, 2)] {
                run_both(rig, operation, &mut subject, &span.padded(1, [extra, 0]).at(offset));
            }
            rig.finish(subject);
        }
    });
}

#[test]
fn mips_of_an_odd_size() {
    each_linear(&Options::default(), |rig, operation, storage| {
        let description =
            TextureDescription { size: [9, 9, 1], ..plain(rig, storage, 2, [2, 2, 1]) };
        for (mutable, mip) in [(false, 1), (false, 2), (true, 0), (true, 1), (true, 2)] {
            let mut subject = rig.subject_with(description, mutable, |_| {});
            run_both(
                rig,
                operation,
                &mut subject,
                &Span::whole(&description, operation.aspect(), mip),
            );
            rig.finish(subject);
        }
    });
}

#[test]
fn cubes() {
    each_linear(&Options::default(), |rig, operation, storage| {
        for side in cts::CUBE_SIDES {
            let description = TextureDescription {
                target: Target::Cube,
                ..plain(rig, storage, 0, [side, side, 6])
            };
            let mut subject = rig.subject(description);
            run_both(
                rig,
                operation,
                &mut subject,
                &Span::whole(&description, operation.aspect(), 0).padded(256, [0, 0]),
            );
            subject.delete(rig.gl());
        }
    });
}

#[test]
fn many_layers_with_odd_pitches() {
    for operation in [Operation::WriteStencil, Operation::WriteDepth] {
        let mut tested = std::collections::HashSet::new();
        each_route(operation, &Options::default(), |rig, storage| {
            // This image is large, so each route writes it in one storage format.
            if !tested.insert(rig.blitter.capabilities().route(operation, storage)) {
                return;
            }
            let mut subject = rig.subject(plain(rig, storage, 0, cts::MANY_LAYERS));
            let [width, height, _] = cts::MANY_LAYERS;
            for (extra, first, layers) in cts::MANY_LAYER_WRITES {
                let place = Place { mip: 0, origin: [0, 0, first], aspect: operation.aspect() };
                let span = Span::tight(&subject.description, place, [width, height, layers])
                    .padded(1, [extra, 0]);
                rig.write(&mut subject, &span, Via::Bytes);
            }
            rig.finish(subject);
        });
    }
}

fn rectangles_of_every_target(rig: &mut Rig, operation: Operation, storage: Storage) {
    for target in rig.targets(storage) {
        let sizes = [(1, [37, 21, 8]), (1, [37, 21, 5]), (1, [37, 21, 1]), (0, [37, 21, 1])];
        let description = sizes
            .into_iter()
            .find_map(|(mip, extent)| holding(target, storage, mip, extent))
            .unwrap();
        let layers = description.size[2];
        let (first, count) = if layers == 1 { (0, 1) } else { (2, layers - 3) };
        for mutable in [false, true] {
            let mut subject = rig.subject_with(description, mutable, |_| {});
            for mip in 0..description.mips {
                let place = Place { mip, origin: [3, 2, first], aspect: operation.aspect() };
                run_both(
                    rig,
                    operation,
                    &mut subject,
                    &Span::tight(&description, place, [31, 17, count]).padded(4, [1, 2]).at(8),
                );
            }
            rig.finish(subject);
        }
    }
}

#[test]
fn rectangles_layers_and_mips_of_every_target() {
    each_linear(&Options::default(), rectangles_of_every_target);
}

#[test]
fn the_same_in_bands_under_a_tiny_budget() {
    each_linear(
        &Options { scratch_budget: 16 << 10, ..Options::default() },
        |rig, operation, storage| {
            rectangles_of_every_target(rig, operation, storage);
            // Wider than the whole tile.
            let mut subject = rig.subject(plain(rig, storage, 0, [701, 3, 1]));
            let span = Span::whole(&subject.description, operation.aspect(), 0);
            run_both(rig, operation, &mut subject, &span.padded(256, [0, 0]));
        },
    );
}

#[test]
fn huge_and_unused_strides() {
    each_linear(&Options::default(), |rig, operation, storage| {
        let mut subject = rig.subject(plain(rig, storage, 0, [9, 3, 1]));
        let (place, unused) = (Place::from(operation.aspect()), 1 << 31);
        for (layout, height) in [
            (Layout::new(unused, unused), 1),
            (Layout::default(), 1),
            (Layout::new((1 << 20) + 256, unused), 3),
        ] {
            run_both(rig, operation, &mut subject, &Span { place, layout, extent: [9, height, 1] });
        }
        for extent in [[0, 3, 1], [9, 0, 1], [9, 3, 0]] {
            run_both(
                rig,
                operation,
                &mut subject,
                &Span { place, layout: Layout::new(256, 3), extent },
            );
        }
    });
}

#[test]
fn every_depth16_value_goes_in_and_comes_out() {
    let values: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
    each_route(Operation::ReadDepth, &Options::default(), |rig, storage| {
        for target in rig.targets(storage).into_iter().filter(|_| storage == Storage::Depth16) {
            let description = holding(target, storage, 0, [256, 256, 1]).unwrap();
            let span = Span::tight(&description, Aspect::Depth.into(), [256, 256, 1]);
            for via in Via::BOTH {
                let mut subject = rig.subject(description);
                rig.write_data(&mut subject, &span, via, &values);
                rig.read(&subject, &span, via);
                rig.finish(subject);
            }
        }
    });
}

/// Masks and ID maps take shorter plans, tile by tile.
#[test]
fn few_valued_images() {
    let images: [fn(u32, u32) -> u8; 5] = [
        |_, _| 0xA7,
        |x, y| if x.abs_diff(200).pow(2) + y.abs_diff(150).pow(2) < 90 * 90 { 0xFF } else { 0 },
        |x, y| [3, 200, 77, 129, 64][((x / 97 + y / 83) % 5) as usize],
        |x, y| u8::from((x, y) == (448, 320)) * 0x81,
        |x, y| if x < 70 && y > 250 { (x * 31 + y * 17).to_le_bytes()[0] } else { 9 },
    ];
    each_route(Operation::WriteStencil, &Options::default(), |rig, storage| {
        let mut subject = rig.subject(plain(rig, storage, 0, [460, 330, 1]));
        let span = Span::tight(
            &subject.description,
            Place { mip: 0, origin: [5, 7, 0], aspect: Aspect::Stencil },
            [449, 321, 1],
        );
        for image in images {
            let data: Vec<u8> = (0..321).flat_map(|y| (0..449).map(move |x| image(x, y))).collect();
            rig.write_data(&mut subject, &span, Via::Bytes, &data);
            rig.verify(&subject);
        }
    });
}

/// Each renderbuffer is filled by draws that are still running when it is read.
#[test]
fn a_read_waits_for_its_own_draws_behind_the_hosts() {
    let rig = &mut Rig::new(Options::portable());
    let description = holding(Target::Renderbuffer, Storage::Stencil8, 0, [137, 121, 1]).unwrap();
    let place = Place { mip: 0, origin: [3, 2, 0], aspect: Aspect::Stencil };
    let span = Span::tight(&description, place, [31, 17, 1]);
    for _ in 0..12 {
        let mut subject = rig.subject(description);
        run_both(rig, Operation::ReadStencil, &mut subject, &span);
        rig.finish(subject);
    }
}
