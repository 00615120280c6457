//! Random sequences of passes, draws, copies and a host's own doings, compared with a model on the
//! CPU. After each step of one to three commands, raw GL reads every image and buffer back.
//!
//! | Module | Its job |
//! |---|---|
//! | `commands` | Each kind of command: how it is made up, run, and applied to the model |
//! | `plan` | What a sequence's commands choose from |
//! | `world` | The device, the blitter, and each object beside what it should hold |
//! | `contents`, `bounds` | What an image should hold, as far as WebGPU says |
//! | `raw` | The host's own GL calls, which share no code with the crate |
//! | `sequence` | Makes a sequence from its seed, runs it, and shrinks it if it fails |
//!
//! A new kind of command implements [`commands::Command`], and gets a line in [`commands::KINDS`].
//!
//! `STENCILBLIT_STEPS` lengthens the run, and `STENCILBLIT_SEED` runs one sequence alone. The first
//! `STENCILBLIT_SHRUNK` failures are shrunk, which takes seconds, and the rest are listed. Where a
//! driver crashes, `--nocapture` shows the seed, and with a seed it shows each command.

mod abilities;
mod bounds;
mod commands;
mod contents;
mod mesh;
mod plan;
mod raw;
mod sequence;
mod tally;
mod texture;
mod world;

use abilities::Abilities;
use raw::Host;
use sequence::Sequence;
use tally::Tally;

fn run(portable: bool) {
    let context = harness::Context::open();
    let (host, abilities) = (Host::new(&context), Abilities::of(&context, portable));
    let only = std::env::var("STENCILBLIT_SEED").ok().map(|seed| seed.parse().expect("a seed"));
    let count = crate::setting("STENCILBLIT_STEPS", 600).div_ceil(sequence::STEPS);
    let first = if portable { 1_000_000 } else { 0 };
    let seeds = only.map_or(first..first + count, |seed| seed..seed + 1);

    let (mut tally, mut reports) = (Tally::default(), Vec::new());
    for seed in seeds {
        println!("seed {seed}");
        let sequence = Sequence::new(seed, abilities);
        if let Err(failure) = sequence.run(&host, &mut tally, only.is_some()) {
            let report = match reports.len() < crate::setting("STENCILBLIT_SHRUNK", 2) as usize {
                true => sequence.shrink(&host, failure).to_string(),
                false => failure.summary(),
            };
            reports.push(format!("STENCILBLIT_SEED={seed}: {report}"));
        }
    }
    assert!(reports.is_empty(), "with portable: {portable}\n\n{}", reports.join("\n"));
    if only.is_none() {
        println!("{tally}");
        tally.assert_complete();
    }
}

#[test]
fn any_sequence_matches_with_all_that_the_driver_has() {
    run(false);
}

#[test]
fn any_sequence_matches_with_core_es_3_0_alone() {
    run(true);
}
