//! Texture to texture.

use harness::shapes::{holding, plain};
use harness::{Span, Via, cts, each_route};
use stencilblit::{
    Aspect, DepthStencilFormat, Operation, Options, Place, Storage, Target, TextureDescription,
};

fn place(mip: u32, origin: [u32; 3]) -> Place {
    Place { mip, origin, aspect: Aspect::All }
}

#[test]
fn cts_sizes_mips_and_layers() {
    each_route(Operation::CopyTexture, &Options::default(), |rig, storage| {
        for extent @ [width, height, layers] in cts::TEXTURE_COPY_SIZES {
            // Without stencil textures both sides must be kept in the same packed storage.
            let kept = rig.blitter.capabilities().storage(storage.format());
            let describe = |rig: &_, (mip, layer)| TextureDescription {
                format: storage.format(),
                ..plain(rig, kept, mip, [width, height, layers + layer])
            };
            for from in cts::TEXTURE_COPY_PLACES {
                let source = rig.subject(describe(rig, from));
                for to in cts::TEXTURE_COPY_PLACES {
                    let mut destination = rig.subject(describe(rig, to));
                    rig.copy(
                        (Some(&source), place(from.0, [0, 0, from.1])),
                        (&mut destination, place(to.0, [0, 0, to.1])),
                        extent,
                    );
                    rig.finish(destination);
                }
                rig.finish(source);
            }
        }
    });
}

#[test]
fn rectangles_between_every_pair_of_targets() {
    each_route(Operation::CopyTexture, &Options::default(), |rig, storage| {
        let describe = |target| {
            holding(target, storage, 1, [11, 9, 1])
                .or(holding(target, storage, 0, [11, 9, 1]))
                .unwrap()
        };
        let last = |description: &TextureDescription, x, y| {
            place(description.mips - 1, [x, y, description.size[2] - 1])
        };
        for (from, mutable) in rig
            .targets(storage)
            .into_iter()
            .flat_map(|target| [(describe(target), false), (describe(target), true)])
        {
            let source = rig.subject_with(from, mutable, |_| {});
            for to in rig.targets(storage).into_iter().map(describe) {
                let mut destination = rig.subject_with(to, mutable, |_| {});
                rig.copy(
                    (Some(&source), last(&from, 1, 2)),
                    (&mut destination, Place { mip: 0, ..last(&to, 3, 1) }),
                    [7, 5, 1],
                );
                rig.finish(destination);
            }
            rig.finish(source);
        }
    });
}

#[test]
fn between_layers_and_mips_of_one_texture() {
    each_route(Operation::CopyTexture, &Options::default(), |rig, storage| {
        for (target, mutable) in [
            (Target::D2Array, false),
            (Target::D2Array, true),
            (Target::Cube, false),
            (Target::Cube, true),
        ] {
            let description = TextureDescription { target, ..plain(rig, storage, 2, [4, 4, 6]) };
            let mut subject = rig.subject_with(description, mutable, |_| {});
            for (from, to, extent) in [
                (place(0, [0, 0, 0]), place(0, [0, 0, 3]), [16, 16, 3]),
                (place(2, [0, 0, 1]), place(1, [3, 2, 1]), [4, 4, 4]),
                (place(0, [5, 6, 2]), place(2, [0, 0, 0]), [4, 4, 2]),
            ] {
                rig.copy((None, from), (&mut subject, to), extent);
                rig.verify(&subject);
            }
        }
    });
}

#[test]
fn formats_kept_in_other_storage() {
    let mut rig = harness::Rig::new(Options::default());
    for format in DepthStencilFormat::ALL {
        for &storage in &Storage::choices(format)[1..] {
            let description = TextureDescription {
                storage,
                ..TextureDescription::new(Target::D2, format, [19, 17, 1])
            };
            let (mut source, mut destination) =
                (rig.subject(description), rig.subject(description));
            let stencil =
                format.has_stencil().then(|| Span::whole(&description, Aspect::Stencil, 0));
            stencil.inspect(|span| rig.write(&mut source, span, Via::Buffer));
            rig.copy(
                (Some(&source), Place::default()),
                (&mut destination, Place::default()),
                description.size,
            );
            stencil.inspect(|span| rig.read(&destination, span, Via::Bytes));
            rig.finish(destination);
        }
    }
}
