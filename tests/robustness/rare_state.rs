//! State that few hosts set and only some contexts have. `ci/hosts desktop` runs this on desktop GL
//! as well, in both profiles.

use std::ffi::CStr;

use harness::spy;
use harness::{Context, Via};
use stencilblit::glow::{self, HasContext};
use stencilblit::{Operation, Options, Target, TextureDescription};

use crate::faults::{PACKED, Watched, each_job};

/// Calls an entry point that glow lacks.
macro_rules! call {
    ($context:expr, $name:expr, $($value:expr => $kind:ty),*) => {{
        let address = $context.0.proc_address($name);
        (unsafe { std::mem::transmute::<*const std::ffi::c_void, extern "system" fn($($kind),*)>(address) })($($value),*)
    }};
}

/// Sets each piece of rare state that the context has, to a hostile value or back to its default.
/// Returns the queries that show it, each with its index if it has one.
fn set(context: &Context, hostile: bool) -> Vec<(u32, Option<u32>)> {
    let gl = context.gl();
    let (version, desktop) = ((gl.version().major, gl.version().minor), !gl.version().is_embedded);
    let has = |name: &str| gl.supported_extensions().contains(name);
    let either = |on_desktop: &'static CStr, on_es| if desktop { on_desktop } else { on_es };
    let number = |default: f32, other: f32| if hostile { other } else { default };
    let mut queries = Vec::new();
    let mut switch = |capability| {
        unsafe { if hostile { gl.enable(capability) } else { gl.disable(capability) } };
        queries.push((capability, None));
    };
    if has("GL_EXT_depth_bounds_test") {
        call!(context, c"glDepthBoundsEXT", 0.99 => f64, 1.0 => f64);
        switch(0x8890);
    }
    if desktop {
        call!(context, c"glPrimitiveRestartIndex", 1 => u32);
        switch(glow::PRIMITIVE_RESTART);
    }
    let profile = desktop.then(|| unsafe { gl.get_parameter_i32(glow::CONTEXT_PROFILE_MASK) });
    if profile
        .is_some_and(|mask| mask.cast_unsigned() & glow::CONTEXT_COMPATIBILITY_PROFILE_BIT != 0)
    {
        // The alpha test, the polygon stipple, and two-sided stencil with the back face active.
        call!(context, c"glAlphaFunc", glow::NEVER => u32, 0.0 => f32);
        call!(context, c"glPolygonStipple", [0x55; 128].as_ptr() => *const u8);
        [0x0BC0, 0x0B42, 0x8910].into_iter().for_each(switch);
        call!(context, c"glActiveStencilFaceEXT", if hostile { glow::BACK } else { glow::FRONT } => u32);
        call!(context, c"glPolygonMode", glow::BACK => u32, if hostile { glow::POINT } else { glow::FILL } => u32);
        queries.extend([(0x8911, None), (glow::POLYGON_MODE, None)]);
        // Every parameter of glPixelTransfer, from MAP_COLOR to DEPTH_BIAS, but the two of the zoom.
        for parameter in (0x0D10..=0x0D1F).filter(|parameter| ![0x0D16, 0x0D17].contains(parameter))
        {
            let is_scale = parameter >= 0x0D14 && parameter % 2 == 0;
            call!(context, c"glPixelTransferf", parameter => u32, if is_scale { number(1.0, 0.5) } else { number(0.0, 1.0) } => f32);
            queries.push((parameter, None));
        }
    }
    if desktop || has("GL_OES_draw_buffers_indexed") {
        let name = if hostile {
            either(c"glEnablei", c"glEnableiOES")
        } else {
            either(c"glDisablei", c"glDisableiOES")
        };
        call!(context, name, glow::BLEND => u32, 1 => u32);
        call!(context, either(c"glColorMaski", c"glColorMaskiOES"), 1 => u32, (!hostile).into() => u8, 1 => u8, 1 => u8, 1 => u8);
        queries.extend([(glow::BLEND, Some(1)), (glow::COLOR_WRITEMASK, Some(1))]);
    }
    if has("GL_ARB_viewport_array") || has("GL_OES_viewport_array") {
        for index in [0, 3] {
            let name = either(c"glViewportIndexedf", c"glViewportIndexedfOES");
            call!(context, name, index => u32, number(0.0, 0.5) => f32, 0.0 => f32, number(1.0, 7.0) + f32::from(index == 3) => f32, 1.0 => f32);
            call!(context, either(c"glScissorIndexed", c"glScissorIndexedOES"), index => u32, index.cast_signed() => i32, 0 => i32, 1 => i32, 1 => i32);
        }
        let name = if hostile {
            either(c"glEnablei", c"glEnableiOES")
        } else {
            either(c"glDisablei", c"glDisableiOES")
        };
        call!(context, name, glow::SCISSOR_TEST => u32, 3 => u32);
        queries.extend([
            (glow::VIEWPORT, None),
            (glow::VIEWPORT, Some(3)),
            (glow::SCISSOR_BOX, Some(3)),
            (glow::SCISSOR_TEST, Some(3)),
        ]);
    }
    if has("GL_ARB_clip_control") || has("GL_EXT_clip_control") {
        let origin = if hostile { glow::UPPER_LEFT } else { glow::LOWER_LEFT };
        call!(context, either(c"glClipControl", c"glClipControlEXT"), origin => u32, glow::NEGATIVE_ONE_TO_ONE => u32);
        queries.push((glow::CLIP_ORIGIN, None));
    }
    if !desktop && version >= (3, 2) {
        let low = number(-1.0, 0.9);
        call!(context, c"glPrimitiveBoundingBox", low => f32, low => f32, -1.0 => f32, 1.0 => f32, 1.0 => f32, 1.0 => f32, 1.0 => f32, 1.0 => f32);
        queries.push((0x92BE, None));
    }
    unsafe {
        gl.depth_range(number(0.0, 0.25).into(), number(1.0, 0.5).into());
        gl.depth_func(if hostile { glow::NEVER } else { glow::LESS });
        assert_eq!(gl.get_error(), glow::NO_ERROR);
    }
    queries.extend([(glow::DEPTH_RANGE, None), (glow::DEPTH_FUNC, None)]);
    queries
}

fn get(context: &Context, (query, index): (u32, Option<u32>)) -> String {
    let (mut floats, mut integers) = ([0.0; 8], [0; 4]);
    match (query, index) {
        (_, None) => unsafe { context.gl().get_parameter_f32_slice(query, &mut floats) },
        (glow::BLEND | glow::SCISSOR_TEST, Some(index)) => {
            let name = if context.gl().version().is_embedded {
                c"glIsEnablediOES"
            } else {
                c"glIsEnabledi"
            };
            let is_enabled: extern "system" fn(u32, u32) -> u8 =
                unsafe { std::mem::transmute(context.0.proc_address(name)) };
            integers[0] = is_enabled(query, index).into();
        }
        (_, Some(index)) => {
            call!(context, c"glGetIntegeri_v", query => u32, index => u32, integers.as_mut_ptr() => *mut i32)
        }
    }
    format!("{query:#x} {index:?}: {floats:?} {integers:?}")
}

/// No public group names this state, so it comes back even with the restore off. Viewport 0 and the
/// blending of other draw buffers do have groups.
#[test]
fn rare_state_neither_matters_nor_changes() {
    each_job(&Options::default(), PACKED.size, |watched, job, _| {
        let context = &watched.rig.context;
        let queries = set(context, true);
        let look = || queries.iter().map(|&query| get(context, query)).collect::<Vec<_>>();
        let before = look();
        job.run(&watched.gl, &mut watched.blitter).unwrap();
        assert_eq!(look(), before);
        set(context, false);
        watched.verify(job, true);
    });
}

#[test]
fn a_blitter_made_under_rare_state_chooses_as_any_other_and_puts_it_back_with_the_restore_off() {
    let rig = harness::Rig::new(Options::default());
    let context = &rig.context;
    let mut queries = set(context, true);
    queries.retain(|query| {
        ![(glow::VIEWPORT, None), (glow::BLEND, Some(1)), (glow::POLYGON_MODE, None)]
            .contains(query)
    });
    let look = || queries.iter().map(|&query| get(context, query)).collect::<Vec<_>>();
    let (before, options) = (look(), Options { restore_state: false, ..Options::default() });
    let mut blitter =
        unsafe { stencilblit::Blitter::new(context.gl(), context.platform(), options) }.unwrap();
    assert_eq!((look(), blitter.capabilities()), (before, rig.blitter.capabilities()));
    unsafe { blitter.destroy(context.gl()) };
}

/// No software driver has a shading rate, so the loader pretends to.
#[test]
fn a_coarse_shading_rate_is_off_for_our_draws_and_comes_back() {
    let mut watched = Watched::new(Options::portable(), |spy| spy.shading_rate = Some(spy::COARSE));
    let description = TextureDescription::new(Target::D2, PACKED.format, [9, 5, 1]);
    let mut job = watched.job(Operation::WriteStencil, description, Via::Bytes);
    job.run(&watched.gl, &mut watched.blitter).unwrap();
    watched.verify(&mut job, true);
    spy::with(|spy| assert_eq!((spy.coarse_draws, spy.shading_rate), (0, Some(spy::COARSE))));
}
