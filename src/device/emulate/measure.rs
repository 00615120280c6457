//! Finds out with small draws what a driver does wrong, since its name may be hidden or unknown.
//! Each is measured once, when a pipeline or a sampler first depends on it.

use std::collections::HashMap;
use std::sync::OnceLock;

use glow::{HasContext, PixelUnpackData};

use super::helper::Helper;
use super::scratch::Scratch;
use crate::Storage;
use crate::device::DrawError;
use crate::device::context::Context;
use crate::gl::extensions::CLIP_CONTROL;
use crate::gl::{self, Limit, State, int};
use crate::shader::translate::Translation;
use crate::webgpu::{Unsupported, require};

/// The width of the target, which has two rows.
const WIDTH: u8 = 128;
/// No driver is known to fail up to this depth of branches.
const SAFE_NESTING: u32 = 32;
/// A driver that is right up to here is taken to have no limit.
const DEEPEST_NESTING: u32 = WIDTH as u32 - 1;

/// The red and green of each pixel, or `None` where nothing was drawn.
type Picture = Vec<Option<[u8; 2]>>;

/// What a measuring draw has besides its colour target.
#[derive(Clone, Copy)]
enum Setup {
    Plain,
    /// A depth attachment, and the units of polygon offset.
    Depth(Storage, f32),
    /// This sampler, on a 2x2 texture whose red is 0 in mip 0 and 200 in mip 1.
    Sampler(glow::Sampler),
}

#[derive(Debug, Default)]
pub struct Measured {
    has_checked_clip_control: bool,
    bias_units: HashMap<Storage, f32>,
    /// The deepest nesting that has been right, and the shallowest that has been wrong.
    right_nesting: u32,
    wrong_nesting: Option<u32>,
    has_fine_derivatives: Option<bool>,
    has_right_anisotropy: OnceLock<bool>,
}

/// # Safety
/// For every method: the context is current, is the same each time, and owns `scratch`.
impl Measured {
    /// Measures clip control at the first call, and says if it has no effect. Later calls say no.
    pub unsafe fn finds_clip_control_broken(
        &mut self,
        context: Context<'_>,
        scratch: &mut Scratch,
    ) -> bool {
        context.capabilities.has(CLIP_CONTROL)
            && !std::mem::replace(&mut self.has_checked_clip_control, true)
            && unsafe { hidden_pixels(context, scratch, Storage::Depth24, 0.0) } != Some(0)
    }

    /// How many of WebGPU's units of `depthBias` one unit of polygon offset is. It is 2 on llvmpipe's
    /// fixed-point depth, and on the float depth of many desktop drivers.
    pub unsafe fn bias_unit(
        &mut self,
        context: Context<'_>,
        scratch: &mut Scratch,
        storage: Storage,
    ) -> f32 {
        *self.bias_units.entry(storage).or_insert_with(|| {
            let steps_in_one = match storage {
                Storage::Depth16 => 1 << 16,
                _ if storage.is_float() => 1 << 25,
                _ => 1 << 24,
            };
            // A bias of 1/128 hides a sixteenth of the ramp.
            let hidden =
                unsafe { hidden_pixels(context, scratch, storage, steps_in_one as f32 / 128.0) };
            let unit = hidden.unwrap_or(0) as f32 / f32::from(WIDTH / 16);
            // A finer unit means that the driver holds more bits than the format has, as WebGPU allows.
            unit.max(1.0).log2().round().exp2()
        })
    }

    /// Whether a sampler with the driver's `most` anisotropy still obeys a level and gradients. Those
    /// of llvmpipe and softpipe do not.
    pub unsafe fn has_right_anisotropy(&self, context: Context<'_>, most: f32) -> bool {
        let paint =
            "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
            fn paint(at: vec2f) -> vec2f {
                let by_gradients = textureSampleGrad(t, s, vec2(0.5), vec2(1, 0), vec2(0, 4));
                return 255 * vec2(textureSampleLevel(t, s, at, 0.5).r, by_gradients.r);
            }";
        *self.has_right_anisotropy.get_or_init(|| unsafe {
            // `create_sampler` shares the device, so it cannot lend the device's scratch.
            let (gl, scratch) = (context.gl, &mut Scratch::new(context.driver));
            let Ok(sampler) = gl.create_sampler() else { return false };
            gl.sampler_parameter_i32(
                sampler,
                glow::TEXTURE_MIN_FILTER,
                int(glow::LINEAR_MIPMAP_LINEAR),
            );
            gl.sampler_parameter_f32(sampler, glow::TEXTURE_MAX_ANISOTROPY, most);
            let picture = draw(context, scratch, paint, Setup::Sampler(sampler));
            gl.delete_sampler(sampler);
            // GPUs blend mips coarsely, so these only tell one mip from the other and from a blend.
            matches!(picture.first(), Some(Some([40..=160, 160..=255])))
        })
    }

    /// Refuses shaders that this driver would run wrongly.
    pub unsafe fn admit(
        &mut self,
        context: Context<'_>,
        scratch: &mut Scratch,
        translation: &Translation,
        is_portable: bool,
    ) -> Result<(), Unsupported> {
        let nesting = translation.nesting;
        if let Some(value) = context.driver.faults.max_nesting {
            Limit { name: "the driver's limit on nested branches", value }.admit(nesting)?;
        } else if nesting > SAFE_NESTING {
            require!(
                unsafe { self.can_nest(context, scratch, nesting.min(DEEPEST_NESTING)) },
                Unsupported::Missing {
                    what: format!("a shader with {nesting} nested branches"),
                    needs: "a driver that takes the right ones",
                }
            );
        }
        if translation.has_fine_derivatives && context.capabilities.desktop_glsl < Some(450) {
            let measure = || unsafe { has_fine_derivatives(context, scratch) };
            require!(
                !is_portable && *self.has_fine_derivatives.get_or_insert_with(measure),
                Unsupported::Missing {
                    what: "dpdxFine, dpdyFine or fwidthFine".into(),
                    needs: "OpenGL 4.5"
                }
            );
        }
        Ok(())
    }

    /// It measures no deeper than the pipeline itself nests, since going past a limit can crash a driver.
    unsafe fn can_nest(&mut self, context: Context<'_>, scratch: &mut Scratch, depth: u32) -> bool {
        if depth > self.right_nesting && self.wrong_nesting.is_none_or(|wrong| depth < wrong) {
            match unsafe { takes_right_branches(context, scratch, depth) } {
                true => self.right_nesting = depth,
                false => self.wrong_nesting = Some(depth),
            }
        }
        depth <= self.right_nesting
    }
}

/// Past some depth, a driver may ignore conditions. Pixel n enters n nested branches, as far as there
/// are any, and the innermost is a loop's exit, which no compiler can flatten.
///
/// # Safety
/// As for the methods of [`Measured`].
unsafe fn takes_right_branches(context: Context<'_>, scratch: &mut Scratch, depth: u32) -> bool {
    // The driver inlines the calls, and naga need not recurse.
    let last = depth - 1;
    let level = |n| {
        format!("fn level{n}(x: f32) {{ if x > {n} + 1 {{ count += 1; level{}(x); }} }}", n + 1)
    };
    let paint = format!(
        "var<private> count: f32; {}
        fn level{last}(x: f32) {{ for (var round = 0; round < 999; round++) {{
            if count + 1 > x {{ break; }}
            count += 1;
        }} }}
        fn paint(at: vec2f) -> vec2f {{ level0(at.x); return vec2(count); }}",
        (0..last).map(level).collect::<String>()
    );
    let picture = unsafe { draw(context, scratch, &paint, Setup::Plain) };
    (0..WIDTH).zip(picture).all(|(x, pixel)| pixel.is_none_or(|[count, _]| count == x))
}

/// GLSL lets `dFdx` give one value for a whole 2x2 quad.
///
/// # Safety
/// As for the methods of [`Measured`].
unsafe fn has_fine_derivatives(context: Context<'_>, scratch: &mut Scratch) -> bool {
    let paint =
        "fn paint(at: vec2f) -> vec2f { return 2 * vec2(dpdx(at.x * at.y), dpdy(at.x * at.y)); }";
    let picture = unsafe { draw(context, scratch, paint, Setup::Plain) };
    let quad = [0, 1, WIDTH, WIDTH + 1].map(|at| picture.get(usize::from(at)).copied().flatten());
    quad == [[1, 1], [1, 3], [3, 1], [3, 3]].map(Some)
}

/// Draws depths from 0.25 to 0.375, with `units` of polygon offset, in front of 0.375. Returns
/// how many pixels of a row fail the depth test, or `None` if all do.
///
/// # Safety
/// As for the methods of [`Measured`].
unsafe fn hidden_pixels(
    context: Context<'_>,
    scratch: &mut Scratch,
    storage: Storage,
    units: f32,
) -> Option<usize> {
    let paint = "fn paint(at: vec2f) -> vec2f { return vec2f(); }";
    let picture = unsafe { draw(context, scratch, paint, Setup::Depth(storage, units)) };
    let drawn = picture.iter().take(WIDTH.into()).flatten().count();
    (drawn > 0).then(|| usize::from(WIDTH) - drawn)
}

/// Draws, reads the picture back, and restores all state. The picture is empty if GL refuses an
/// object, which the pipeline's own link will then report.
///
/// # Safety
/// As for the methods of [`Measured`].
unsafe fn draw(context: Context<'_>, scratch: &mut Scratch, paint: &str, setup: Setup) -> Picture {
    let (gl, platform) = (context.gl, &context.driver.platform);
    let wgsl = [paint, include_str!("measure.wgsl")].concat();
    let helper = unsafe { Helper::link(context, "measurement", &wgsl, false) };
    let Ok(helper) = helper.inspect_err(|error| log::warn!("nothing was measured: {error}")) else {
        return Picture::new();
    };
    let objects = State::FRAMEBUFFERS | State::TEXTURES | State::PROGRAM | State::PACK;
    let raster = State::VIEWPORT | State::SCISSOR | State::RASTERIZER | State::COLOUR_SWITCHES;
    let tests = State::TEST_SWITCHES | State::DEPTH_STENCIL_MASKS | State::DEPTH_DRAWS;
    unsafe {
        scratch.saved.claim(gl, platform, objects | raster | tests);
        // After the depth range, as in an encoder: some drivers apply clip control only with that.
        scratch.saved.claim(gl, platform, State::DEPTH_MAPPING);
        let picture = draw_claimed(context, scratch, &helper, setup);
        scratch.delete_temporaries(gl);
        scratch.saved.release(gl, platform);
        gl.delete_program(helper.program);
        picture.unwrap_or_default()
    }
}

/// # Safety
/// As for [`draw`], which has claimed the state.
unsafe fn draw_claimed(
    Context { gl, driver, capabilities }: Context<'_>,
    scratch: &mut Scratch,
    helper: &Helper,
    setup: Setup,
) -> Result<Picture, DrawError> {
    let (platform, clips_at_zero) = (&driver.platform, capabilities.has(CLIP_CONTROL));
    // The triangle is twice as wide as the target, and its far corner stays below 0.5, where the
    // steps of a float double.
    let (start, rise): (f32, f32) = (0.25, 0.1249);
    let z = if clips_at_zero { [start, rise] } else { [2.0 * start - 1.0, 2.0 * rise] };
    let tested = match setup {
        Setup::Depth(storage, _) => Some((storage as u32, storage.attachment())),
        Setup::Plain | Setup::Sampler(_) => None,
    };
    let mut pixels = [[0; 4]; 2 * WIDTH as usize];
    unsafe {
        let attachments = tested.into_iter().chain([(glow::RGBA8, glow::COLOR_ATTACHMENT0)]);
        scratch.bind_temporary_target(gl, attachments, [WIDTH.into(), 2])?;
        scratch.bind_temporary_vertex_array(gl)?;
        // With no scissor, Mesa could drop a context's first draw: see `gl::faults`.
        platform.set_scissor_test(gl, true);
        platform.set_scissor_box(gl, [0, 0, WIDTH.into(), 2]);
        gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]);
        if clips_at_zero {
            platform.set_mode(gl, glow::CLIP_DEPTH_MODE, glow::ZERO_TO_ONE);
        }
        if let Setup::Depth(_, units) = setup {
            gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[0.375]);
            gl.enable(glow::DEPTH_TEST);
            gl.depth_func(glow::LESS);
            gl.enable(glow::POLYGON_OFFSET_FILL);
            platform.set_polygon_offset(gl, [0.0, units, 0.0]);
        }
        if let Setup::Sampler(sampler) = setup {
            scratch.saved.claim(gl, platform, State::UNPACK);
            scratch.bind_temporary_texture(gl, glow::R8, [2, 2], 2)?;
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
            for (mip, side, red) in [(0, 2, [0; 4]), (1, 1, [200; 4])] {
                let (place, data) =
                    ((glow::TEXTURE_2D, mip, [0; 3]), PixelUnpackData::Slice(Some(&red)));
                gl::upload(gl, place, [side; 2], [glow::RED, glow::UNSIGNED_BYTE], data);
            }
            gl.bind_sampler(0, Some(sampler));
        }
        platform.set_viewport(gl, [0.0, 0.0, WIDTH.into(), 2.0]);
        helper.bind(gl, &[[z[0].to_bits(), z[1].to_bits(), 0, 0]]);
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
        let data = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        gl.read_pixels(0, 0, int(WIDTH), 2, glow::RGBA, glow::UNSIGNED_BYTE, data);
    }
    Ok(pixels.map(|[red, green, _, alpha]| (alpha == 255).then_some([red, green])).to_vec())
}
