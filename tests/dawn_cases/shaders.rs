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
    /// The driver took its GLSL, which proves nothing of what it computes.
    OnlyLinked,
    /// By naga's front end or by the context.
    Refused(String),
    Wrong(String),
}

/// Each case must be drawn right or refused, with all that the driver has and as core ES 3.0.
pub fn run(file: &str, cases: &[Case]) {
    for portable in [false, true] {
        let context = harness::Context::open();
        // Compiling for the draw takes most of the time. Where other runs have drawn much the same
        // GLSL with the same compiler, every case is linked but only some are drawn.
        let is_sample = match Profile::of(&context, false) {
            Profile::Llvmpipe | Profile::Direct3d | Profile::Unknown => false,
            Profile::Es31 | Profile::Zink => true,
            _ => portable,
        };
        let step = if is_sample && !refusals::has_other_cases() { 7 } else { 1 };
        let (mut right, mut only_linked, mut refused, mut wrong) = (0, 0, Vec::new(), Vec::new());
        for (name, outcome) in draw_all(&context, cases, portable, step) {
            match outcome {
                Outcome::Right => right += 1,
                Outcome::OnlyLinked => only_linked += 1,
                Outcome::Refused(reason) => refused.push(format!("{name}: {reason}")),
                Outcome::Wrong(how) => wrong.push(format!("{name}: {how}")),
            }
        }
        let summary = format!(
            "{file}, portable: {portable}: {right} drawn right, {only_linked} linked but not drawn, {} refused, {} wrong",
            refused.len(),
            wrong.len()
        );
        println!("{summary}");
        assert!(wrong.is_empty(), "{summary}:\n{}", wrong.join("\n"));
        refusals::check(file, &context, portable, &refused);
    }
}

fn draw_all(
    context: &harness::Context,
    cases: &[Case],
    portable: bool,
    step: usize,
) -> Vec<(String, Outcome)> {
    let (gl, descriptor) = (context.gl(), DeviceDescriptor { portable, ..Default::default() });
    let device = unsafe { Device::new(gl, context.platform(), descriptor) }.unwrap();
    let (mut rig, mut scene) = (Rig { gl, device, context, portable }, Scene::new(gl));
    let profile = Profile::of(context, portable);
    let outcomes = cases.iter().enumerate().map(|(index, case)| {
        let outcome = match create(&mut rig, case) {
            Ok(pipeline) if index % step == 0 => judge(&mut scene, &mut rig, &pipeline, case),
            Ok(_) => Outcome::OnlyLinked,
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

fn judge(
    scene: &mut Scene<'_>,
    rig: &mut Rig<'_>,
    pipeline: &RenderPipeline,
    case: &Case,
) -> Outcome {
    let words = match scene.draw(rig, pipeline) {
        Ok(words) => words,
        Err(error) => return Outcome::Wrong(format!("the draw raised GL error {error:#x}")),
    };
    let rounding = depth_scale(&case.wgsl).filter(|_| !rig.keeps_small_depths());
    // Without clip control z passes through -1, where it is rounded to a multiple of 2^-24.
    let tolerance = f64::from(case.tolerance) + rounding.unwrap_or(0.0) / f64::from(1 << 24);
    let is_near = |ours: u32, other: u32| {
        f64::from(ours.wrapping_sub(other).min(other.wrapping_sub(ours))) <= tolerance
    };
    let finer = finer_cube_level(scene, rig, case);
    let is_wrong = |at: &usize| {
        !is_near(words[*at], case.words[*at])
            && !finer.as_ref().is_some_and(|finer| is_near(words[*at], finer[*at]))
    };
    match (0..case.words.len()).find(is_wrong) {
        Some(at) => Outcome::Wrong(format!("word {at} is {}, not {}", words[at], case.words[at])),
        None => Outcome::Right,
    }
}

/// What a case multiplies a small depth by, if that is what it shows.
fn depth_scale(wgsl: &str) -> Option<f64> {
    let between = |start, end| wgsl.split_once(start)?.1.split_once(end)?.0.parse::<f64>().ok();
    between("u32(v.p.z * ", ")").or_else(|| Some(10000.0 / between("round(p.z / ", " * 10000")?))
}

/// GL lets a driver estimate the mip level, and for a cube softpipe's estimate can be one level finer.
/// These are the words for that level.
fn finer_cube_level(scene: &mut Scene<'_>, rig: &mut Rig<'_>, case: &Case) -> Option<Vec<u32>> {
    const CALL: &str = "textureSampleBias(TC,";
    const FINER: &str =
        "fn finer(t: texture_cube<f32>, s: sampler, at: vec3f, bias: f32) -> vec4f {
        return textureSampleLevel(t, s, at, bias - 1);
    }";
    (case.wgsl.contains(CALL) && Profile::of(rig.context, false) == Profile::Softpipe).then(|| {
        let pipeline = rig.create(&(case.wgsl.replace(CALL, "finer(TC,") + FINER), words_target());
        scene.draw(rig, &pipeline).unwrap()
    })
}
