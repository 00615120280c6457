//! Depth, multisample and colour state that Dawn's recorded draws leave out.

use harness::pipeline::canvas::Canvas;
use harness::pipeline::*;
use serde_json::{Value, json};
use stencilblit::glow::{self, HasContext};

fn depth_test(compare: &str, more: Value) -> Value {
    let mut state = json!({
        "format": "depth24plus-stencil8", "depthWriteEnabled": true, "depthCompare": compare,
    });
    state.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    state
}

#[test]
fn a_constant_depth_bias_moves_a_triangle_through_the_stored_depth() {
    each_device(|rig| {
        // The canvas holds 0.5, and 2^20 units of a 24-bit format are 1/16.
        for (z, bias, expected) in
            [(0.52, 0, CLEAR), (0.52, -1 << 20, WHITE), (0.48, 1 << 20, CLEAR)]
        {
            let members = json!({
                "vertex": { "constants": { "z": z } },
                "depthStencil": depth_test("less", json!({ "depthBias": bias })),
            });
            let pipeline = rig.create(&covering(PAINT_WHITE), members);
            assert_eq!(rig.pixel(&pipeline), expected, "z {z}, bias {bias}");
        }
    });
}

/// At z = 0.25 one unit is 2^-25 on a float, and it is always about 2^-16 on 16 bits.
#[test]
fn a_unit_of_depth_bias_is_one_step_of_the_format() {
    each_device(|rig| {
        for (format, storage, bias) in [
            ("depth32float", glow::DEPTH_COMPONENT32F, 1 << 23),
            ("depth16unorm", glow::DEPTH_COMPONENT16, 1 << 14),
        ] {
            let canvas = rig.canvas(1);
            let (gl, side, target) = (rig.gl, glow::FRAMEBUFFER, glow::TEXTURE_2D);
            let depth = unsafe { gl.create_texture() }.unwrap();
            unsafe {
                gl.bind_texture(target, Some(depth));
                gl.tex_storage_2d(target, 1, storage, 1, 1);
                gl.framebuffer_texture_2d(side, glow::DEPTH_STENCIL_ATTACHMENT, target, None, 0);
                gl.framebuffer_texture_2d(side, glow::DEPTH_ATTACHMENT, target, Some(depth), 0);
            }
            let state = json!({ "format": format, "depthBias": bias });
            let members = json!({ "vertex": { "constants": { "z": 0.25 } }, "depthStencil": depth_test("less", state) });
            let pipeline = rig.create(&covering(PAINT_WHITE), members);
            for (stored, expected) in [(0.51, WHITE), (0.49, CLEAR)] {
                canvas.clear([0.0; 4], stored);
                rig.draw(&pipeline, 3);
                assert_eq!(canvas.colours(0), [expected], "{format} against {stored}");
            }
            unsafe { gl.delete_texture(depth) };
        }
    });
}

#[test]
fn a_leftover_blend_mode_or_logic_op_stops_no_draw() {
    const MULTIPLY_KHR: u32 = 0x9294;
    each_device(|rig| {
        let gl = rig.gl;
        let has =
            |name: &str| gl.supported_extensions().iter().any(|listed| listed.ends_with(name));
        let painting = rig.create(&covering(PAINT_WHITE), json!({}));
        let face = json!({ "passOp": "invert" });
        let stencil = depth_test("always", json!({ "stencilFront": face, "stencilBack": face }));
        let depth_only =
            rig.create(&covering(""), json!({ "fragment": null, "depthStencil": stencil }));
        let leftovers: [(bool, &dyn Fn()); 4] = [
            (true, &|| unsafe { gl.blend_func(glow::ZERO, glow::ZERO) }),
            (has("_blend_func_extended"), &|| unsafe {
                gl.blend_func(glow::SRC1_COLOR, glow::ONE)
            }),
            (has("KHR_blend_equation_advanced"), &|| unsafe { gl.blend_equation(MULTIPLY_KHR) }),
            // The default operation copies, so the switch itself is checked below.
            (has("ANGLE_logic_op"), &|| unsafe { gl.enable(glow::COLOR_LOGIC_OP) }),
        ];
        for (_, leave) in leftovers.into_iter().filter(|(has, _)| *has) {
            let canvas = rig.canvas(1);
            unsafe { gl.draw_buffers(&[glow::NONE]) };
            unsafe { gl.enable(glow::BLEND) };
            leave();
            rig.draw(&depth_only, 3);
            assert!(!has("ANGLE_logic_op") || !unsafe { gl.is_enabled(glow::COLOR_LOGIC_OP) });
            assert_eq!(canvas.stencil(), [0xFF]);
            let canvas = rig.canvas(1);
            leave();
            rig.draw(&painting, 3);
            assert_eq!(canvas.colours(0), [WHITE]);
        }
    });
}

#[test]
fn a_depth_bias_scales_with_the_slope_up_to_its_clamp() {
    // Depth is 0.4 at the pixel's centre, and rises by 0.2 across it.
    let wgsl = format!(
        "{COVER} {PAINT_WHITE}
        @vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {{
            return vec4f(cover(index).xy, 0.3 + 0.2 * corner(index).x, 1);
        }}"
    );
    each_device(|rig| {
        let extension = "GL_EXT_polygon_offset_clamp";
        for (scale, clamp, expected) in
            [(0.25, 0.0, WHITE), (1.0, 0.0, CLEAR), (1.0, 0.05, WHITE), (1.0, 0.15, CLEAR)]
        {
            let bias = json!({ "depthBiasSlopeScale": scale, "depthBiasClamp": clamp });
            let members = json!({ "depthStencil": depth_test("less", bias) });
            let has = clamp == 0.0 || rig.has_extension(extension);
            if let Some(pipeline) = rig.create_if(has, extension, &wgsl, members) {
                assert_eq!(rig.pixel(&pipeline), expected, "scale {scale}, clamp {clamp}");
            }
        }
    });
}

#[test]
fn unclipped_depth_draws_beyond_both_planes() {
    each_device(|rig| {
        let extension = "GL_EXT_depth_clamp";
        for (z, compare) in [(1.5, "greater"), (-0.5, "less")] {
            for (unclipped, expected) in [(false, CLEAR), (true, WHITE)] {
                let members = json!({
                    "vertex": { "constants": { "z": z } },
                    "primitive": { "unclippedDepth": unclipped },
                    "depthStencil": depth_test(compare, json!({})),
                });
                let has = !unclipped || rig.has_state(extension);
                if let Some(pipeline) =
                    rig.create_if(has, extension, &covering(PAINT_WHITE), members)
                {
                    assert_eq!(rig.pixel(&pipeline), expected, "z {z}");
                }
            }
        }
    });
}

#[test]
fn frag_depth_is_clamped_to_the_viewport() {
    let wgsl = covering(
        "struct Out { @location(0) colour: vec4f, @builtin(frag_depth) depth: f32 }
        @fragment fn fs() -> Out { return Out(vec4f(1), 0.9); }",
    );
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, json!({ "depthStencil": depth_test("less", json!({})) }));
        for (far, expected) in [(0.4, WHITE), (1.0, CLEAR)] {
            unsafe { rig.gl.depth_range_f32(0.0, far) };
            assert_eq!(rig.pixel(&pipeline), expected, "far {far}");
        }
    });
}

#[test]
fn a_pipeline_without_a_fragment_stage_writes_depth_and_stencil() {
    each_device(|rig| {
        let canvas = rig.canvas(2);
        let state = depth_test("always", json!({ "stencilFront": { "passOp": "replace" } }));
        let pipeline =
            rig.create(&covering(""), json!({ "fragment": null, "depthStencil": state }));
        unsafe { rig.gl.draw_buffers(&[glow::NONE]) };
        rig.encode(&pipeline, |encoder| {
            encoder.set_stencil_reference(0x1A5);
            unsafe { encoder.draw(3, 1, 0, 0) }
        })
        .unwrap();
        unsafe { rig.gl.draw_buffers(&[glow::COLOR_ATTACHMENT0]) };

        // 0.3 is behind the 0.25 just written, and before the 0.5 that it replaced.
        let members = json!({
            "vertex": { "constants": { "z": 0.3 } }, "depthStencil": depth_test("greater", json!({})),
        });
        let probe = rig.create(&covering(PAINT_WHITE), members);
        rig.draw(&probe, 3);
        assert_eq!(canvas.colours(0), [WHITE; 4]);
        assert_eq!(canvas.stencil(), [0xA5; 4]);
    });
}

#[test]
fn the_multisample_mask_selects_samples() {
    each_device(|rig| {
        let wgsl = covering(PAINT_WHITE);
        for (mask, expected) in [(0xFFFE_u32, CLEAR), (1, WHITE)] {
            let pipeline = rig.create(&wgsl, json!({ "multisample": { "mask": mask } }));
            assert_eq!(rig.pixel(&pipeline), expected);
        }
        let Some(canvas) = rig.multisampled_canvas() else { return };
        for (mask, level) in [(0xF0, 0), (0b0100, 64), (0b1011, 191), (0x0F, 255)] {
            let members = json!({ "multisample": { "count": 4, "mask": mask } });
            let has = rig.has_es31() || level == 0 || level == 255;
            if let Some(pipeline) = rig.create_if(has, "OpenGL ES 3.1", &wgsl, members) {
                canvas.clear([0.0; 4], 0.5);
                rig.draw(&pipeline, 3);
                assert_near(canvas.resolved()[0], [level; 4]);
            }
        }
    });
}

#[test]
fn alpha_to_coverage_covers_more_as_alpha_rises() {
    let wgsl = covering(
        "override alpha: f32; @fragment fn fs() -> @location(0) vec4f { return vec4f(1, 1, 1, alpha); }",
    );
    each_device(|rig| {
        let Some(canvas) = rig.multisampled_canvas() else { return };
        let [none, half, all] = [0.0, 0.5, 1.0].map(|alpha| {
            let members = json!({
                "fragment": { "constants": { "alpha": alpha }, "targets": [{ "format": "rgba8unorm" }] },
                "multisample": { "count": 4, "alphaToCoverageEnabled": true },
            });
            let pipeline = rig.create(&wgsl, members);
            canvas.clear([0.0; 4], 0.5);
            rig.draw(&pipeline, 3);
            canvas.resolved()[0][0]
        });
        assert_eq!((none, all), (0, 255));
        assert!((60..=195).contains(&half), "{half}");
    });
}

#[test]
fn a_second_source_blends_or_is_ignored() {
    let wgsl = covering(
        "enable dual_source_blending;
        struct Out { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
        @fragment fn fs() -> Out { return Out(vec4f(1), vec4f(0.2, 0.4, 0.6, 0.8)); }",
    );
    each_device(|rig| {
        let unblended = rig.create(&wgsl, json!({}));
        assert_eq!(rig.pixel(&unblended), WHITE);

        let blend = json!({ "color": { "srcFactor": "src1" }, "alpha": { "srcFactor": "one-minus-src1-alpha" } });
        let members =
            json!({ "fragment": { "targets": [{ "format": "rgba8unorm", "blend": blend }] } });
        let extension = "GL_EXT_blend_func_extended";
        if let Some(pipeline) = rig.create_if(rig.has_state(extension), extension, &wgsl, members) {
            assert_near(rig.pixel(&pipeline), [51, 102, 153, 51]);

            // Its factors must not stay behind for a shader that has no second source.
            let (plain, canvas) = (rig.create(&covering(PAINT_WHITE), json!({})), rig.canvas(1));
            let both = rig.encode(&pipeline, |encoder| unsafe {
                encoder.draw(3, 1, 0, 0)?;
                encoder.set_pipeline(&plain);
                encoder.draw(3, 1, 0, 0)
            });
            assert_eq!((both, canvas.colours(0)), (Ok(()), vec![WHITE]));
        }
    });
}

#[test]
fn each_draw_gets_its_own_blend_constant() {
    let add = json!({ "srcFactor": "constant", "dstFactor": "one" });
    let target = json!({ "format": "rgba8unorm", "blend": { "color": add, "alpha": add } });
    each_device(|rig| {
        let pipeline =
            rig.create(&covering(PAINT_WHITE), json!({ "fragment": { "targets": [target] } }));
        let canvas = rig.canvas(1);
        for constants in
            [&[[0.2, 0.0, 0.0, 0.0], [0.0, 0.4, 0.0, 0.0]][..], &[[0.0, 0.0, 0.6, 0.0]]]
        {
            rig.encode(&pipeline, |encoder| {
                constants.iter().try_for_each(|constant| {
                    encoder.set_blend_constant(*constant);
                    unsafe { encoder.draw(3, 1, 0, 0) }
                })
            })
            .unwrap();
        }
        assert_near(canvas.colours(0)[0], [51, 102, 153, 0]);
    });
}

#[test]
fn each_target_gets_its_own_output_blend_and_mask() {
    let wgsl = covering(
        "struct Out { @location(0) a: vec4f, @location(2) b: vec4f, @location(3) c: vec4f, @location(7) spare: f32 }
        @fragment fn fs() -> Out { return Out(vec4f(0.2), vec4f(0.4), vec4f(0.6), 1); }",
    );
    each_device(|rig| {
        let canvas =
            Canvas::new(rig.gl, 1, &[glow::RGBA8, glow::NONE, glow::RGBA8, glow::RGBA8], 1);
        let plain = json!({ "format": "rgba8unorm" });
        let pipeline =
            rig.create(&wgsl, json!({ "fragment": { "targets": [plain, null, plain, plain] } }));
        rig.draw(&pipeline, 3);
        let read = || [0, 2, 3].map(|target| canvas.colours(target)[0]);
        assert_eq!(read(), [[51; 4], [102; 4], [153; 4]]);

        let add = json!({ "format": "rgba8unorm", "blend": { "color": { "dstFactor": "one" }, "alpha": {} } });
        let green = json!({ "format": "rgba8unorm", "writeMask": 2 });
        let members = json!({ "fragment": { "targets": [plain, null, add, green] } });
        let extension = "GL_OES_draw_buffers_indexed";
        if let Some(pipeline) = rig.create_if(rig.has_state(extension), extension, &wgsl, members) {
            canvas.clear([0.2; 4], 0.5);
            rig.draw(&pipeline, 3);
            assert_eq!(read(), [[51; 4], [153, 153, 153, 102], [51, 153, 51, 51]]);
        }
    });
}

#[test]
fn a_target_format_that_the_context_cannot_render_names_its_extension() {
    each_device(|rig| {
        for (format, blend, extension) in [
            ("rgba32float", Value::Null, "GL_EXT_color_buffer_float"),
            ("rgba8snorm", Value::Null, "GL_EXT_render_snorm"),
            ("rgba16unorm", Value::Null, "GL_EXT_texture_norm16"),
            ("r32float", json!({ "color": {}, "alpha": {} }), "GL_EXT_color_buffer_float"),
        ] {
            let members =
                json!({ "fragment": { "targets": [{ "format": format, "blend": blend }] } });
            let has = rig.has_state(extension) && !(format == "rgba8snorm" && rig.is_softpipe());
            assert_eq!(
                rig.create_if(has, extension, &covering(PAINT_WHITE), members).is_some(),
                has
            );
        }
    });
}

#[test]
fn state_that_the_host_left_does_not_reach_a_draw() {
    each_device(|rig| {
        let pipeline = rig.create(&covering(PAINT_WHITE), json!({}));
        let (gl, canvas) = (rig.gl, rig.canvas(1));
        unsafe {
            use glow::{BLEND, CULL_FACE, DEPTH_TEST, RASTERIZER_DISCARD, STENCIL_TEST};
            for switch in [BLEND, CULL_FACE, DEPTH_TEST, RASTERIZER_DISCARD, STENCIL_TEST] {
                gl.enable(switch);
            }
            gl.blend_func(glow::ZERO, glow::ZERO);
            gl.cull_face(glow::FRONT_AND_BACK);
            gl.depth_func(glow::NEVER);
            gl.stencil_func(glow::NEVER, 0, 0);
            gl.color_mask(false, false, false, false);
        }
        rig.draw(&pipeline, 3);
        assert_eq!(canvas.colours(0), [WHITE]);
    });
}

/// The encoder sends only differences, so it must end where a new encoder for each draw does.
#[test]
fn switching_pipelines_in_one_encoder_equals_an_encoder_for_each() {
    let wgsl =
        covering("@fragment fn fs() -> @location(0) vec4f { return vec4f(0.1, 0.2, 0.05, 0.1); }");
    each_device(|rig| {
        let mut random = fastrand::Rng::with_seed(5);
        let mut pick = |values: Value| random.choice(values.as_array().unwrap()).unwrap().clone();
        let pipelines = [(); 24].map(|()| {
            let face = pick(json!([{}, { "passOp": "replace" }, { "compare": "less", "failOp": "invert" }]));
            let stencil = json!({
                "stencilFront": face, "stencilBack": face, "stencilWriteMask": pick(json!([15, 255])),
                "depthBias": pick(json!([0, 1 << 20])), "depthWriteEnabled": pick(json!([false, true])),
            });
            let compare = pick(json!(["always", "less-equal", "greater"]));
            let component = json!({ "srcFactor": pick(json!(["one", "constant"])), "dstFactor": "one" });
            let blend = pick(json!([null, { "color": component, "alpha": {} }]));
            rig.create(&wgsl, json!({
                "vertex": { "constants": { "z": pick(json!([0.25, 0.75])) } },
                "primitive": { "cullMode": pick(json!(["none", "none", "front", "back"])), "frontFace": pick(json!(["cw", "ccw"])) },
                "depthStencil": depth_test(compare.as_str().unwrap(), stencil),
                "fragment": { "targets": [{ "format": "rgba8unorm", "blend": blend, "writeMask": pick(json!([15, 5])) }] },
            }))
        });
        let mut outcomes = std::collections::HashSet::new();
        for _ in 0..40 {
            let draws = [(); 4].map(|()| (random.choice(&pipelines).unwrap(), random.u8(..3)));
            let [together, apart] = [4, 1].map(|run| {
                let canvas = rig.canvas(1);
                for draws in draws.chunks(run) {
                    rig.encode(draws[0].0, |encoder| {
                        draws.iter().try_for_each(|&(pipeline, number)| {
                            encoder.set_pipeline(pipeline);
                            encoder.set_stencil_reference(number.into());
                            encoder.set_blend_constant([f32::from(number) / 2.0; 4]);
                            unsafe { encoder.draw(3, 1, 0, 0) }
                        })
                    })
                    .unwrap();
                }
                (canvas.colours(0), canvas.stencil())
            });
            assert_eq!(together, apart);
            outcomes.insert(together);
        }
        assert!(outcomes.len() > 10, "the draws hardly differ");
    });
}
