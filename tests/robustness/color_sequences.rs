//! Random sequences of colour copies in any format, compared with a model after each step.

use harness::color::ColorSubject;
use harness::{Rig, Via};
use stencilblit::TextureViewDimension::{Cube, D2, D2Array, D3};
use stencilblit::{ColorFormat, Options, Place, Route, TextureDescriptor, TextureUsages};

use crate::hostile_host::hostile;
use crate::scramble::{Dice, Props, scramble};
use crate::sequences::{any_extent, any_layout, sequences};

/// Up to two forced routes, under any budget, on any driver's order of routes.
fn any_options(random: &mut fastrand::Rng) -> Options {
    let base = [Options::default(), Options::portable(), crate::broken_drivers::unmeasured()];
    let scratch_budget = random.choice([16 << 10, 64 << 20]).unwrap();
    let options = Options { scratch_budget, ..random.choice(base).unwrap() };
    (0..random.u32(..3))
        .fold(options, |options, _| options.force(random.choice(Route::COLOR).unwrap()))
}

/// Two textures between which WebGPU allows a copy.
fn any_pair(rig: &mut Rig, random: &mut fastrand::Rng) -> [ColorSubject; 2] {
    let family = if random.u32(..4) == 0 { ColorFormat::COMPRESSED } else { ColorFormat::ALL };
    let formats: Vec<_> = family.iter().copied().filter(|&format| rig.has_format(format)).collect();
    let first = random.choice(formats.clone()).unwrap();
    let plain = |format: ColorFormat| format.name().trim_end_matches("-srgb");
    let twins: Vec<_> =
        formats.into_iter().filter(|&format| plain(format) == plain(first)).collect();
    [first, random.choice(twins).unwrap()].map(|format| {
        let [across, down] = format.block();
        let (width, height) =
            (across * random.u32(1..=40 / across), down * random.u32(1..=12_u32.div_ceil(down)));
        let (dimension, size) = match random.u32(..4) {
            0 => (D2Array, [width, height, random.u32(1..=4)]),
            1 if across == down => (Cube, [height, height, 6]),
            2 if !format.is_compressed() => (D3, [width, height, random.u32(1..=4)]),
            _ => (D2, [width, height, 1]),
        };
        let mips = random.u32(1..=size[0].max(size[1]).ilog2() + 1).min(3);
        let usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let descriptor =
            TextureDescriptor { mips, dimension, ..TextureDescriptor::new(format, size, usage) };
        rig.color_subject(descriptor, random.bool())
    })
}

/// Any box of whole blocks, and a place for it in any mip of each subject.
fn any_box<const N: usize>(
    random: &mut fastrand::Rng,
    subjects: [&ColorSubject; N],
) -> ([Place; N], [u32; 3]) {
    let [across, down] = subjects[0].format.block();
    let in_texels = |[x, y, z]: [u32; 3]| [x * across, y * down, z];
    let mips = subjects.map(|subject| {
        let mip = random.u32(..subject.host.descriptor.mips);
        let [width, height, layers] = subject.host.descriptor.physical_mip_size(mip);
        (mip, [width / across, height / down, layers])
    });
    let extent = any_extent(
        random,
        std::array::from_fn(|axis| mips.iter().map(|(_, size)| size[axis]).min().unwrap()),
    );
    let places = mips.map(|(mip, size)| {
        let origin =
            in_texels(std::array::from_fn(|axis| random.u32(..=size[axis] - extent[axis])));
        Place { mip, origin, ..Place::default() }
    });
    (places, in_texels(extent))
}

/// Whether the step could be made: only some contexts can read or copy blocks.
fn any_step(rig: &mut Rig, [first, second]: &mut [ColorSubject; 2], seed: u64) -> bool {
    let random = &mut fastrand::Rng::with_seed(seed);
    let (subject, twin) = if random.bool() { (first, second) } else { (second, first) };
    let ([place], extent) = any_box(random, [subject]);
    let (span, via) =
        (any_layout(random, subject.span(place, extent)), random.choice(Via::BOTH).unwrap());

    match random.u32(..3) {
        0 => rig.write_color(subject, &span, via),
        _ if subject.format.is_compressed() && !rig.must_read_blocks(subject.format) => {
            return false;
        }
        1 => rig.read_color(subject, &span, via),
        _ => {
            let ([from, to], extent) = any_box(random, [twin, subject]);

            rig.copy_color((Some(twin), from), (subject, to), extent);
        }
    }
    rig.compare_color(subject);
    true
}

#[test]
fn any_sequence_of_colour_copies_matches_the_model_under_any_state() {
    sequences(crate::setting("STENCILBLIT_STEPS", 1000).div_ceil(125), |setup, steps| {
        let random = &mut fastrand::Rng::with_seed(setup);
        let restore_state = random.bool();
        let mut rig = Rig::lazy(Options { restore_state, ..any_options(random) });
        scramble(rig.gl(), &Props::new(&rig.context), &mut Dice(None));
        rig.around = hostile(&rig.context, &[], setup, restore_state);
        let mut made = 0;
        for steps in steps.chunks(9) {
            let mut pair = any_pair(&mut rig, random);
            made += steps.iter().filter(|&&step| any_step(&mut rig, &mut pair, step)).count();
            for subject in &pair {
                rig.compare_color(subject);
            }
        }
        assert!(made > 0 || steps.len() < 9);
    });
}
