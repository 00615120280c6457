//! Less than a whole layer, and copies in a row. Drivers that do whole layers right get these wrong.

use harness::shapes::{each_linear, holding, run_both};
use harness::{Rig, Span, Via, buffer, each_route, read_buffer};
use stencilblit::*;

const SIZE: [u32; 3] = [13, 4, 1];
/// The corner in the source, that in the destination, and the size.
const PARTS: [[[u32; 2]; 3]; 7] = [
    [[0, 2], [0, 0], [13, 2]],
    [[0, 0], [0, 2], [13, 2]],
    [[9, 1], [1, 2], [3, 2]],
    [[1, 3], [2, 1], [11, 1]],
    [[12, 0], [5, 0], [1, 4]],
    [[7, 2], [12, 3], [1, 1]],
    [[0, 0], [6, 1], [1, 1]],
];

/// One of each kind of target, and its last mip.
fn targets(rig: &Rig, storage: Storage) -> Vec<(TextureDescription, u32)> {
    let kinds = [(Target::D2, 0), (Target::D2Array, 1), (Target::Renderbuffer, 0)];
    let kinds = kinds.into_iter().filter(|(target, _)| rig.targets(storage).contains(target));
    kinds.map(|(target, mip)| (holding(target, storage, mip, SIZE).unwrap(), mip)).collect()
}

#[test]
fn rectangles_rows_and_columns_are_written_and_read() {
    each_linear(&Options::default(), |rig, operation, storage| {
        for (description, mip) in targets(rig, storage) {
            let mut subject = rig.subject(description);
            for [[x, y], _, [width, height]] in PARTS {
                let place = Place { mip, origin: [x, y, 0], aspect: operation.aspect() };
                let span = Span::tight(&description, place, [width, height, 1]);
                run_both(rig, operation, &mut subject, &span.padded(256, [0, 0]));
            }
            rig.finish(subject);
        }
    });
}

#[test]
fn rectangles_rows_and_columns_of_each_aspect_are_copied() {
    each_route(Operation::CopyTexture, &Options::default(), |rig, storage| {
        let is_packed = storage.format().has_depth() && storage.format().has_stencil();
        let aspects =
            &[Aspect::All, Aspect::Depth, Aspect::Stencil][..if is_packed { 3 } else { 1 }];
        for (description, mip) in targets(rig, storage) {
            let (source, mut destination) = (rig.subject(description), rig.subject(description));
            for (&aspect, [from, to, [width, height]]) in
                aspects.iter().flat_map(|aspect| PARTS.map(|part| (aspect, part)))
            {
                let place = |[x, y]: [u32; 2]| Place { mip, origin: [x, y, 0], aspect };
                let size = [width, height, 1];
                rig.copy((Some(&source), place(from)), (&mut destination, place(to)), size);
                rig.verify(&destination);
            }
            [source, destination].into_iter().for_each(|subject| rig.finish(subject));
        }
    });
}

#[test]
fn the_depth_of_a_layer_that_is_too_large_for_the_default_budget_is_read_in_bands() {
    let rig = &mut Rig::new(Options::default().force(Route::DepthSample));
    let format = DepthStencilFormat::Depth32FloatStencil8;
    let subject = rig.subject(TextureDescription::new(Target::D2Array, format, [2304, 2304, 1]));
    rig.read(&subject, &Span::whole(&subject.description, Aspect::Depth, 0), Via::Buffer);
}

/// The last two reads are of one image, before and after a copy to it from a renderbuffer.
#[test]
fn each_read_of_a_batch_gets_its_own_bytes() {
    for scratch_budget in [Options::default().scratch_budget, 16 << 10] {
        let options = Options {
            scratch_budget,
            ignore_driver_table: true,
            time_routes: false,
            ..Options::default()
        };
        for operation in [Operation::ReadStencil, Operation::ReadDepth] {
            each_route(operation, &options, |rig, storage| {
                for (small, mip) in targets(rig, storage) {
                    let description = TextureDescription { size: [90, 70, 1], ..small };
                    for via in Via::BOTH {
                        read_in_a_row(rig, description, operation.aspect(), mip, via);
                    }
                }
            });
        }
    }
}

fn read_in_a_row(
    rig: &mut Rig,
    description: TextureDescription,
    aspect: Aspect,
    mip: u32,
    via: Via,
) {
    let [first, second] = [(); 2].map(|()| rig.subject(description));
    let span = Span::whole(&description, aspect, mip);
    let third =
        rig.subject(holding(Target::Renderbuffer, description.storage, 0, span.extent).unwrap());
    let gl = rig.context.gl();
    let whole = (&description, Place { mip, ..Place::default() });
    let copy =
        TextureCopy::new((&third.description, Place::default()), whole, span.extent).unwrap();
    let mut seen = [(); 4].map(|()| vec![0; span.size(&description)]);
    let buffers = seen.each_ref().map(|bytes| (via == Via::Buffer).then(|| buffer(gl, bytes)));
    let copies = |batch: &mut Batch| unsafe {
        for (index, from) in [&first, &second, &first, &first].into_iter().enumerate() {
            if index == 3 {
                batch.copy(&copy, third.texture, first.texture)?;
            }
            let sink = buffers[index].map_or(Sink::Bytes(&mut seen[index]), Sink::Buffer);
            batch.read(&span.read(&description), from.texture, sink)?;
        }
        Ok::<_, Error>(())
    };
    unsafe { rig.blitter.batch(gl, copies) }.unwrap();
    for (index, from) in [&first, &second, &first, &third].into_iter().enumerate() {
        let mut expected = seen[index].clone();
        from.model.read(
            &Span::whole(&from.description, aspect, from.description.mips - 1),
            &mut expected,
        );
        let seen =
            buffers[index].map_or(seen[index].clone(), |it| read_buffer(gl, it, expected.len()));
        assert!(seen == expected, "read {index} of {description:?} by {via:?}");
    }
    [first, second, third].into_iter().for_each(|subject| subject.delete(gl));
}

#[test]
fn every_format_has_every_copy_of_webgpu_in_the_storage_that_is_named_for_it() {
    let rig = &mut Rig::new(Options::default());
    let (gl, platform) = (rig.context.gl(), rig.context.platform());
    let support = unsafe { Support::query(gl, platform) }.unwrap();
    for format in DepthStencilFormat::ALL {
        let storage = rig.blitter.capabilities().storage(format);
        assert_eq!(support.storage(format), storage, "before any check");
        let kinds = targets(rig, storage)
            .into_iter()
            .map(|(it, mip)| (TextureDescription { format, ..it }, mip));
        let kinds: Vec<_> = kinds.collect();
        for &(from, mip) in &kinds {
            let mut source = rig.subject(from);
            for aspect in [Aspect::Depth, Aspect::Stencil] {
                let span = Span::whole(&from, aspect, mip).padded(256, [0, 0]);
                for via in Via::BOTH {
                    if WriteCopy::new(&from, span.place, span.layout, SIZE).is_ok() {
                        rig.write(&mut source, &span, via);
                    }
                    if ReadCopy::new(&from, span.place, span.layout, SIZE).is_ok() {
                        rig.read(&source, &span, via);
                    }
                }
            }
            for &(to, to_mip) in &kinds {
                let (mut destination, place) =
                    (rig.subject(to), |mip| Place { mip, ..Place::default() });
                rig.copy((Some(&source), place(mip)), (&mut destination, place(to_mip)), SIZE);
                rig.finish(destination);
            }
            rig.finish(source);
        }
    }
}
