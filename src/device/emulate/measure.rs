//! Finds out with small draws what a driver does wrong, since its name may be hidden or unknown.
//! Each is measured once, when a pipeline or a sampler first depends on it.

use std::collections::HashMap;
use std::sync::OnceLock;

use glow::HasContext;

use super::probe_draw::{Setup, WIDTH, draw};
use crate::Storage;
use crate::gl::extensions::CLIP_CONTROL;
use crate::gl::record::Recorder;
use crate::gl::{Limit, Link, int};
use crate::shader::translate::Translation;
use crate::shaders::{self, Shader, translate};
use crate::webgpu::{Unsupported, require};

/// No driver is known to fail up to this depth of branches.
const SAFE_NESTING: u32 = 32;
/// A driver that is right up to here is taken to have no limit.
const DEEPEST_NESTING: u32 = WIDTH as u32 - 1;

#[derive(Debug, Default)]
pub struct Measured {
    has_checked_clip_control: bool,
    bias_units: HashMap<Storage, f32>,
    /// The deepest nesting that has been right, and the shallowest that has been wrong.
    right_nesting: u32,
    wrong_nesting: Option<u32>,
    has_fine_derivatives: Option<bool>,
    has_right_anisotropy: OnceLock<bool>,
    /// Whether the scissor lets through some samples of the pixels beside it.
    pub leaks_samples: Option<bool>,
    /// Whether a texture loses its texels when its base level is raised to a mip whose sides do not
    /// double back to the texture's.
    pub loses_odd_mips: Option<bool>,
}

impl Measured {
    /// Measures clip control at the first call, and says if it has no effect. Later calls say no.
    pub fn finds_clip_control_broken(&mut self, recorder: &mut Recorder) -> bool {
        recorder.context.driver.has(CLIP_CONTROL)
            && !std::mem::replace(&mut self.has_checked_clip_control, true)
            && hidden_pixels(recorder, Storage::Depth24, 0.0) != Some(0)
    }

    /// How many of WebGPU's units of `depthBias` one unit of polygon offset is. It is 2 on llvmpipe's
    /// fixed-point depth, and on the float depth of many desktop drivers.
    pub fn bias_unit(&mut self, recorder: &mut Recorder, storage: Storage) -> f32 {
        *self.bias_units.entry(storage).or_insert_with(|| {
            let steps_in_one = match storage {
                Storage::Depth16 => 1 << 16,
                _ if storage.is_float() => 1 << 25,
                _ => 1 << 24,
            };
            // A bias of 1/128 hides a sixteenth of the ramp.
            let hidden = hidden_pixels(recorder, storage, steps_in_one as f32 / 128.0);
            let unit = hidden.unwrap_or(0) as f32 / f32::from(WIDTH / 16);
            // A finer unit means that the driver holds more bits than the format has, as WebGPU allows.
            unit.max(1.0).log2().round().exp2()
        })
    }

    /// Whether a sampler with the driver's most anisotropy still obeys a level and gradients. Those
    /// of llvmpipe and softpipe do not.
    pub fn has_right_anisotropy(&self, recorder: &mut Recorder) -> bool {
        *self.has_right_anisotropy.get_or_init(|| unsafe {
            let (gl, most) = (recorder.gl, recorder.context.driver.limits.anisotropy.value);
            let Ok(sampler) = gl.create_sampler() else { return false };
            gl.sampler_parameter_i32(
                sampler,
                glow::TEXTURE_MIN_FILTER,
                int(glow::LINEAR_MIPMAP_LINEAR),
            );
            gl.sampler_parameter_f32(sampler, glow::TEXTURE_MAX_ANISOTROPY, most as f32);
            let setup = Setup::Texture { side: 2, base: 0, sampler: Some(sampler) };
            let picture = draw(recorder, &shaders::MEASURE_FS_LEVELS, setup);
            gl.delete_sampler(sampler);
            // GPUs blend mips coarsely, so these only tell one mip from the other and from a blend.
            matches!(picture.first(), Some(Some([40..=160, 160..=255])))
        })
    }

    /// For a pipeline with several samples. llvmpipe's scissor is half a pixel too far up and left.
    pub fn measure_scissor(&mut self, recorder: &mut Recorder) {
        self.leaks_samples.get_or_insert_with(|| {
            let picture = draw(recorder, &shaders::MEASURE_FS_PLAIN, Setup::Samples);
            matches!(picture[..], [Some(_), Some([255, 255]), ..])
        });
    }

    /// For a pipeline that reads a texture. ANGLE on Direct3D works out the size of mip 0 from that of
    /// the base level, and then makes the texture again.
    pub fn measure_base_level(&mut self, recorder: &mut Recorder) {
        self.loses_odd_mips.get_or_insert_with(|| {
            let setup = Setup::Texture { side: 5, base: 1, sampler: None };
            recorder.context.driver.faults.may_be_angle
                && draw(recorder, &shaders::MEASURE_FS_FIRST_TEXEL, setup).first()
                    != Some(&Some([200; 2]))
        });
    }

    /// Refuses shaders that this driver would run wrongly.
    pub fn admit(
        &mut self,
        recorder: &mut Recorder,
        translation: &Translation,
    ) -> Result<(), Unsupported> {
        let (nesting, driver) = (translation.nesting, recorder.context.driver.clone());
        if let Some(value) = driver.faults.max_nesting {
            Limit { name: "the driver's limit on nested branches", value }.admit(nesting)?;
        } else if nesting > SAFE_NESTING {
            require!(
                self.can_nest(recorder, nesting.min(DEEPEST_NESTING)),
                Unsupported::Missing {
                    what: format!("a shader with {nesting} nested branches"),
                    needs: "a driver that takes the right ones",
                }
            );
        }
        if translation.has_fine_derivatives && driver.desktop_glsl < Some(450) {
            let measure = || has_fine_derivatives(recorder);
            require!(
                !driver.is_portable && *self.has_fine_derivatives.get_or_insert_with(measure),
                Unsupported::Missing {
                    what: "dpdxFine, dpdyFine or fwidthFine".into(),
                    needs: "OpenGL 4.5"
                }
            );
        }
        Ok(())
    }

    /// It measures no deeper than the pipeline itself nests, since going past a limit can crash a driver.
    fn can_nest(&mut self, recorder: &mut Recorder, depth: u32) -> bool {
        if depth > self.right_nesting && self.wrong_nesting.is_none_or(|wrong| depth < wrong) {
            match takes_right_branches(recorder, depth) {
                true => self.right_nesting = depth,
                false => self.wrong_nesting = Some(depth),
            }
        }
        depth <= self.right_nesting
    }
}

/// Past some depth, a driver may ignore conditions. Pixel n enters n nested branches, as far as there
/// are any, and the innermost is a loop's exit, which no compiler can flatten.
fn takes_right_branches(recorder: &mut Recorder, depth: u32) -> bool {
    // The driver inlines the calls, and naga need not recurse.
    let last = depth - 1;
    let level = |n| {
        format!("fn level{n}(x: f32) {{ if x > {n} + 1 {{ count += 1; level{}(x); }} }}", n + 1)
    };
    let wgsl = format!(
        "{} var<private> count: f32; {}
        fn level{last}(x: f32) {{ for (var round = 0; round < 999; round++) {{
            if count + 1 > x {{ break; }}
            count += 1;
        }} }}
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            level0(at.x);
            return tell(vec2(count));
        }}",
        include_str!("../../shaders/ramp.wgsl"),
        (0..last).map(level).collect::<String>()
    );
    let name = &format!("nesting {depth}");
    let outputs = translate::translate(name, translate::ES_300, &wgsl);
    let Ok([vertex, fragment]) = outputs.as_deref() else { return false };
    let stages = &Link::stages(&vertex.glsl, &fragment.glsl);
    let picture =
        draw(recorder, &Shader { name, stages, ..shaders::MEASURE_FS_PLAIN }, Setup::Plain);
    (0..WIDTH).zip(picture).all(|(x, pixel)| pixel.is_none_or(|[count, _]| count == x))
}

/// GLSL lets `dFdx` give one value for a whole 2x2 quad.
fn has_fine_derivatives(recorder: &mut Recorder) -> bool {
    let picture = draw(recorder, &shaders::MEASURE_FS_DERIVATIVES, Setup::Plain);
    let quad = [0, 1, WIDTH, WIDTH + 1].map(|at| picture.get(usize::from(at)).copied().flatten());
    quad == [[1, 1], [1, 3], [3, 1], [3, 3]].map(Some)
}

/// Draws depths from 0.25 to 0.375, with `units` of polygon offset, in front of 0.375. Returns
/// how many pixels of a row fail the depth test, or `None` if all do.
fn hidden_pixels(recorder: &mut Recorder, storage: Storage, units: f32) -> Option<usize> {
    let picture = draw(recorder, &shaders::MEASURE_FS_PLAIN, Setup::Depth(storage, units));
    let drawn = picture.iter().take(WIDTH.into()).flatten().count();
    (drawn > 0).then(|| usize::from(WIDTH) - drawn)
}
