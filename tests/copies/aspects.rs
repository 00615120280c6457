//! A texture copy of one aspect keeps every bit of the other.

use harness::{Rig, each_route};
use stencilblit::*;

fn copy_each_aspect(rig: &mut Rig, storage: Storage) {
    let shapes = [(Target::D2, 1, 1), (Target::D2Array, 3, 2), (Target::Renderbuffer, 1, 1)];
    let describe = |(target, layers, mips)| TextureDescription {
        mips,
        ..TextureDescription::new(target, storage.format(), [46, 30, layers])
    };
    for (from, to) in
        shapes.into_iter().flat_map(|from| shapes.map(|to| (describe(from), describe(to))))
    {
        let (source, mut destination) = (rig.subject(from), rig.subject(to));
        for (aspect, x) in [(Aspect::Depth, 1), (Aspect::Stencil, 4)] {
            let place = |texture: &TextureDescription, x| Place {
                mip: texture.mips - 1,
                origin: [x, 2, texture.size[2] / 2],
                aspect,
            };
            let layers = from.size[2].min(to.size[2]).min(2);
            rig.copy(
                (Some(&source), place(&from, 3)),
                (&mut destination, place(&to, x)),
                [17, 11, layers],
            );
            rig.verify(&destination);
        }
        [source, destination].into_iter().for_each(|subject| rig.finish(subject));
    }
}

#[test]
fn one_aspect_between_every_kind_of_target() {
    // The least budget cuts these rectangles into pieces.
    for scratch_budget in [Options::default().scratch_budget, 16 << 10] {
        each_route(
            Operation::CopyTexture,
            &Options { scratch_budget, ..Options::default() },
            |rig, storage| {
                if storage.format().has_depth() && storage.format().has_stencil() {
                    copy_each_aspect(rig, storage);
                }
            },
        );
    }
}

#[test]
fn es_refuses_one_aspect_of_a_multisampled_texture() {
    let rig = Rig::new(Options::default());
    let format = DepthStencilFormat::Depth24PlusStencil8;
    let texture = TextureDescription {
        samples: 4,
        ..TextureDescription::new(Target::Renderbuffer, format, [8, 8, 1])
    };
    let [whole, stencil] = [Aspect::All, Aspect::Stencil].map(|aspect| {
        let end = (&texture, aspect.into());
        rig.blitter.capabilities().supports(&TextureCopy::new(end, end, texture.size).unwrap())
    });
    let expected = match whole {
        Err(Unsupported::SampleCount { .. }) => whole,
        _ if glow::HasContext::version(rig.gl()).is_embedded => {
            Err(Unsupported::MultisampledAspect)
        }
        _ => Ok(Route::Blit),
    };
    assert_eq!(stencil, expected);
}
