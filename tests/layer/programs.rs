//! Small seeded programs, against the pictures that Dawn drew. The name of each trace starts with its
//! family.

use anyhow::{Result, ensure};
use image::RgbaImage;
use stencilblit::glow::{self, HasContext};

use crate::archive::TRACES;
use crate::difference::{Difference, recorded_picture};
use crate::each_device;

const MOST_STRAYS: f64 = 0.002;

/// What a device may lack, so that it may refuse a trace.
#[derive(Clone, Copy)]
struct Lacks {
    es31: bool,
    every_extension: bool,
    four_samples: bool,
}

/// Replays every trace of `family`. One may be refused only with the words of an excuse that holds.
fn replay_family<const N: usize>(
    family: &str,
    excuses: impl Fn(Lacks) -> [(bool, &'static str); N],
) {
    let context_lacks = {
        let context = harness::Context::open();
        let glow::Version { major, minor, is_embedded, .. } = *context.gl().version();
        Lacks {
            es31: (major, minor) < if is_embedded { (3, 1) } else { (4, 3) },
            every_extension: false,
            four_samples: unsafe { context.gl().get_parameter_i32(glow::MAX_SAMPLES) } < 4,
        }
    };
    let mut failures = Vec::new();
    each_device(|device, portable| {
        let excuses = excuses(Lacks {
            es31: context_lacks.es31 || portable,
            every_extension: portable,
            ..context_lacks
        });
        let is_excused =
            |error: &str| excuses.iter().any(|&(holds, words)| holds && error.contains(words));
        let (mut drawn, mut refused) = (0, 0);
        for (name, trace) in TRACES.iter().filter(|(name, _)| name.starts_with(family)) {
            let outcome = unsafe { replay::replay(device, trace.as_bytes()) };
            match outcome
                .and_then(|ours| compare(&ours, trace))
                .map_err(|error| format!("{error:#}"))
            {
                Ok(()) => drawn += 1,
                Err(error) if is_excused(&error) => refused += 1,
                Err(error) => failures.push(format!("{name}, portable: {portable}: {error}")),
            }
        }
        println!("portable: {portable}: {drawn} drawn, {refused} refused");
        assert!(drawn + refused + failures.len() > 0, "there is no family {family}");
    });
    assert!(failures.is_empty(), "{failures:#?}");
}

fn compare(ours: &RgbaImage, trace: &str) -> Result<()> {
    let (dawn, expect) = recorded_picture(trace);
    if expect["exact"] == true {
        let wrong = ours.iter().zip(dawn.iter()).filter(|(ours, dawn)| ours != dawn).count();
        ensure!(*ours == dawn, "{wrong} bytes differ");
    }
    let difference = Difference::between(ours, &dawn);
    ensure!(expect["loose"] == true || difference.is_match(MOST_STRAYS), "{difference}");
    Ok(())
}

#[test]
fn passes() {
    replay_family("passes", |lacks| {
        [
            (lacks.es31, "multisample.mask needs"),
            (lacks.four_samples, "GL_MAX_SAMPLES"),
            (lacks.every_extension, "a blend or writeMask for each target"),
        ]
    });
}

#[test]
fn storage() {
    replay_family("storage", |_| []);
}

#[test]
fn compute() {
    replay_family("compute", |lacks| [(lacks.es31, "a compute pipeline needs OpenGL ES 3.1")]);
}

#[test]
fn colour() {
    replay_family("colour", |_| []);
}

/// A portable device has only ETC2.
#[test]
fn compressed() {
    replay_family("compressed", |lacks| {
        [(lacks.every_extension, "needs a feature that the device lacks")]
    });
}
