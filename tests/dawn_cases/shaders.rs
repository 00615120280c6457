//! What shaders compute, against Dawn's words.

use harness::pipeline::json::{Refusal, with_descriptor};
use harness::pipeline::{Rig, words_target};
use stencilblit::pipeline::{
    Device, DeviceDescriptor, Error, Features, RenderPipeline, Unsupported, WgslError,
};

use crate::refusals::{self, Profile};
use crate::scene::Scene;

#[derive(serde::Deserialize)]
pub struct Case {
    name: String,
    wgsl: String,
    words: Vec<u32>,
    tolerance: u32,
    /// Why a refusal will do even where the driver has everything.
    refusable: Option<String>,
}

enum Outcome {
    Right,
    /// By naga's front end or by the context.
    Refused(String),
    Wrong(String),
}

/// Each case must be drawn right or refused, with all that the driver has and as core ES 3.0.
pub fn run(file: &str, cases: &[Case]) {
    for portable in [false, true] {
        let profile = Profile::of(&harness::Context::open(), portable);
        // Compiling for the draw takes most of the time. Where other runs have drawn much the same
        // GLSL, every case is created but only some are drawn.
        let is_sample = match portable {
            true => Profile::of(&harness::Context::open(), false) != Profile::Llvmpipe,
            false => matches!(profile, Profile::Es31 | Profile::Zink),
        };
        let step = if is_sample && !refusals::has_other_cases() { 7 } else { 1 };
        let (mut refused, mut wrong) = (Vec::new(), Vec::new());
        for (name, outcome) in draw_all(cases, portable, step) {
            match outcome {
                Outcome::Right => {}
                Outcome::Refused(reason) => refused.push(format!("{name}: {reason}")),
                Outcome::Wrong(how) => wrong.push(format!("{name}: {how}")),
            }
        }
        let (count, list) = (wrong.len(), wrong.join("\n"));
        assert!(count == 0, "portable: {portable}; {count} of {} are wrong:\n{list}", cases.len());
        refusals::check(file, profile, &refused);
    }
}

fn draw_all(cases: &[Case], portable: bool, step: usize) -> Vec<(String, Outcome)> {
    let context = harness::Context::open();
    let (gl, descriptor) = (context.gl(), DeviceDescriptor { portable, ..Default::default() });
    let device = unsafe { Device::new(gl, context.platform(), descriptor) }.unwrap();
    let (mut rig, mut scene) = (Rig { gl, device, context: &context, portable }, Scene::new(gl));
    let profile = Profile::of(&context, portable);
    let outcomes = cases.iter().enumerate().map(|(index, case)| {
        let outcome = match create(&mut rig, case) {
            Ok(pipeline) if index % step == 0 => {
                judge(&scene.draw(&mut rig, &pipeline), &rig, case)
            }
            Ok(_) => Outcome::Right,
            Err(Outcome::Refused(why))
                if profile == Profile::Llvmpipe && case.refusable.is_none() =>
            {
                Outcome::Wrong(why)
            }
            Err(outcome) => outcome,
        };
        (case.name.clone(), outcome)
    });
    let outcomes = outcomes.collect();
    unsafe { rig.device.destroy(gl) };
    outcomes
}

fn create(rig: &mut Rig<'_>, case: &Case) -> Result<RenderPipeline, Outcome> {
    let created = with_descriptor(&case.wgsl, Features::empty(), &words_target(), |each| unsafe {
        rig.device.create_render_pipeline(rig.gl, each)
    });
    Err(match created {
        Ok(Ok(pipeline)) => return Ok(pipeline),
        Ok(Err(Error::Unsupported(error))) if !matches!(error, Unsupported::Internal(_)) => {
            Outcome::Refused(error.to_string())
        }
        Err(Refusal::Wgsl(WgslError::Invalid(text))) if case.refusable.is_some() => {
            Outcome::Refused(text)
        }
        Ok(Err(error)) => Outcome::Wrong(error.to_string()),
        Err(error) => Outcome::Wrong(error.to_string()),
    })
}

fn judge(words: &[u32], rig: &Rig<'_>, case: &Case) -> Outcome {
    // Without clip control GL itself rounds depths near 0, which is all that these cases show.
    let is_small_depth = case.name.contains("revz") || case.wgsl.contains("u32(v.p.z *");
    // GL lets a driver estimate the mip level, and softpipe's estimate for a cube is rough.
    let is_cube_level = case.wgsl.contains("textureSampleBias(TC");
    let is_excused = (is_small_depth && !rig.keeps_small_depths())
        || (is_cube_level && Profile::of(rig.context, false) == Profile::Softpipe);
    let distance =
        |(ours, dawns): (&u32, &u32)| ours.wrapping_sub(*dawns).min(dawns.wrapping_sub(*ours));
    match words.iter().zip(&case.words).position(|pair| distance(pair) > case.tolerance) {
        Some(at) if !is_excused => {
            Outcome::Wrong(format!("word {at} is {}, not {}", words[at], case.words[at]))
        }
        _ => Outcome::Right,
    }
}
