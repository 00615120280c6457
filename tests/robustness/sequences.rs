//! Random sequences of copies over several textures, compared with the model after each step.

use std::cell::RefCell;

use harness::{Rig, Span, Subject, Via};
use proptest::prelude::*;
use stencilblit::{Aspect, Operation, Options, Place, Route, Storage, Target, TextureDescription};

use crate::broken_drivers::unmeasured;
use crate::faults::PACKED;
use crate::hostile_host::hostile;
use crate::scramble::{Dice, Props, scramble};

const STEPS: u32 = 25;

/// A texture whose writes from a buffer are culled on the GPU.
pub const CULLED: TextureDescription = TextureDescription { size: [329, 208, 2], ..PACKED };

/// A sequence is a seed for each step, so that shrinking drops steps.
pub fn sequences(count: u32, test: impl Fn(u64, &[u64])) {
    let inputs =
        (any::<u64>().no_shrink(), prop::collection::vec(any::<u64>().no_shrink(), STEPS as usize));
    let outcome = proptest::test_runner::TestRunner::new(crate::seeded(count)).run(
        &inputs,
        |(setup, steps)| {
            test(setup, &steps);
            Ok(())
        },
    );
    outcome.unwrap();
}

/// Any route for each operation and storage format, under any budget.
pub fn any_options(random: &mut fastrand::Rng) -> Options {
    let mut forced_routes: Vec<_> = Route::ALL
        .into_iter()
        .flat_map(|route| route.storages().iter().map(move |&storage| (route, storage)))
        .collect();
    random.shuffle(&mut forced_routes);
    let scratch_budget = random.choice([16 << 10, 100 << 10, 64 << 20]).unwrap();
    Options { forced_routes, scratch_budget, ..Options::default() }
}

/// Two textures in each of two storage formats.
pub fn any_subjects(rig: &mut Rig, random: &mut fastrand::Rng) -> Vec<Subject> {
    let [first, second] = [(); 2].map(|()| random.choice(Storage::ALL).unwrap());
    let subject = |storage: Storage| {
        let target = random.choice(rig.targets(storage)).unwrap();
        let (width, height) = (random.u32(1..=70), random.u32(1..=20));
        let size = match target {
            Target::D2 | Target::Renderbuffer => [width, height, 1],
            Target::D2Array => [width, height, random.u32(1..=4)],
            Target::Cube => [height, height, 6],
            Target::CubeArray => [height, height, 6 * random.u32(1..=2)],
        };
        let mips = if target == Target::Renderbuffer {
            1
        } else {
            random.u32(1..=size[0].max(size[1]).ilog2() + 1).min(3)
        };
        rig.subject_with(
            TextureDescription { mips, ..TextureDescription::new(target, storage.format(), size) },
            random.bool(),
            |_| {},
        )
    };
    [first, first, second, second].map(subject).into()
}

/// One copy that the textures allow, and a look at all that it could have changed.
pub fn any_step(rig: &mut Rig, subjects: &mut [Subject], seed: u64) {
    let random = &mut fastrand::Rng::with_seed(seed);
    let [subject, twin] = subjects.as_chunks_mut::<2>().0[random.usize(..2)].each_mut();
    let (subject, twin) = if random.bool() { (subject, twin) } else { (twin, subject) };
    let description = subject.description;
    let operations = Operation::ALL
        .into_iter()
        .filter(|operation| operation.fallback().storages().contains(&description.storage));
    let operation = random.choice(operations.collect::<Vec<_>>()).unwrap();
    let mip = random.u32(..description.mips);
    let mip_size = description.mip_size(mip);

    if operation == Operation::CopyTexture {
        let source = random.bool().then_some(&*twin);
        let from = source.map_or(description, |source| source.description);
        let from_mip = random.u32(..from.mips);
        let extent = any_extent(
            random,
            std::array::from_fn(|axis| mip_size[axis].min(from.mip_size(from_mip)[axis])),
        );
        let [from_place, to] = [(from, from_mip), (description, mip)]
            .map(|(texture, mip)| any_place(random, &texture, mip, extent, Aspect::All));
        if source.is_none()
            && from_mip == mip
            && from_place.origin[2].abs_diff(to.origin[2]) < extent[2]
        {
            return any_step(rig, subjects, random.u64(..));
        }
        rig.copy((source, from_place), (subject, to), extent);
        rig.verify(twin);
    } else {
        let extent = any_extent(random, mip_size);
        let span = Span::tight(
            &description,
            any_place(random, &description, mip, extent, operation.aspect()),
            extent,
        );
        let span = any_layout(random, span);
        let via = random.choice(Via::BOTH).unwrap();
        if matches!(operation, Operation::ReadStencil | Operation::ReadDepth) {
            rig.read(subject, &span, via);
        } else {
            // Few values make short plans.
            let values = harness::noise(seed, random.choice([1, 2, 3, 256]).unwrap());
            let data: Vec<u8> = (0..span.size(&description))
                .map(|_| values[random.usize(..values.len())])
                .collect();
            rig.write_data(subject, &span, via, &data);
        }
    }
    rig.verify(subject);
}

pub fn any_layout(random: &mut fastrand::Rng, tight: Span) -> Span {
    let alignment = random.choice([1, 1, 4, 256]).unwrap();
    let offset = random.u64(..9) * random.choice([1, 16]).unwrap();
    tight.padded(alignment, [random.u32(..3), random.u32(..3)]).at(offset)
}

pub fn any_extent(random: &mut fastrand::Rng, most: [u32; 3]) -> [u32; 3] {
    most.map(|most| if random.bool() { most } else { random.u32(1..=most) })
}

fn any_place(
    random: &mut fastrand::Rng,
    texture: &TextureDescription,
    mip: u32,
    extent: [u32; 3],
    aspect: Aspect,
) -> Place {
    Place {
        mip,
        origin: std::array::from_fn(|axis| {
            random.u32(..=texture.mip_size(mip)[axis] - extent[axis])
        }),
        aspect,
    }
}

#[test]
fn any_sequence_matches_the_model() {
    let done = RefCell::new(0);
    sequences(crate::setting("STENCILBLIT_STEPS", 1000).div_ceil(STEPS), |setup, steps| {
        let random = &mut fastrand::Rng::with_seed(setup);
        let mut rig = Rig::new(any_options(random));
        let mut subjects = any_subjects(&mut rig, random);
        for &step in steps {
            if step % 16 == 0 {
                unsafe { rig.blitter.trim(rig.context.gl()) };
            }
            any_step(&mut rig, &mut subjects, step);
        }
        subjects.into_iter().for_each(|subject| rig.finish(subject));
        *done.borrow_mut() += steps.len();
    });
    println!("{} steps", done.borrow());
}

/// The textures of the other sequences are small, to be quick, and never reach the culled path.
#[test]
fn culled_writes_among_other_copies_match_the_model_under_any_state() {
    sequences(crate::setting("STENCILBLIT_STEPS", 1000).div_ceil(500), |setup, steps| {
        for (index, steps) in steps.chunks(3).take(4).enumerate() {
            let (random, restore_state) = (&mut fastrand::Rng::with_seed(setup), index % 2 == 0);
            let options = if index < 2 { Options::portable() } else { unmeasured() };
            let mut rig = Rig::new(Options { restore_state, ..options });
            scramble(rig.gl(), &Props::new(&rig.context), &mut Dice(None));
            let mut subjects = any_subjects(&mut rig, random);
            let mut large = rig.subject(CULLED);
            rig.around = hostile(&rig.context, &subjects, setup, restore_state);
            for &step in steps {
                any_step(&mut rig, &mut subjects, step);
                let extent = [random.u32(323..=329), random.u32(203..=208), random.u32(1..=2)];
                let place = any_place(random, &CULLED, 0, extent, Aspect::Stencil);
                let span = any_layout(random, Span::tight(&CULLED, place, extent));
                let data = harness::patchwork(step, &span, span.size(&CULLED));
                let via = random.choice([Via::Bytes, Via::Buffer, Via::Buffer]).unwrap();
                rig.write_data(&mut large, &span, via, &data);
                rig.verify(&large);
            }
        }
    });
}
