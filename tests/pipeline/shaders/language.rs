//! Literals, layouts and control flow.

use harness::pipeline::{CLEAR, COVER, PAINT_WHITE, WHITE, each_device, words_target};
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::{Error, Features, ShaderModule, Stage, Unsupported, WgslError};

use super::{fragment, pixels};

#[test]
fn the_largest_float_stays_finite_wherever_it_is_written() {
    let declarations = "
        const most = 3.4028234e38f;
        const pair = array(vec2(1, -most), vec2(most));
        var<private> start = vec2(most, 0);";
    let body = "var own = vec2(3.4028234e38f);
        start.y += 1;
        return bitcast<vec4u>(vec4(own[u.x], pair[u.x].y, start[u.x], most * f32(u.x + 1)));";
    let [most, least] = [f32::MAX, f32::MIN].map(f32::to_bits);
    each_device(|rig| {
        assert_eq!(rig.evaluate(declarations, "vec4u", &[0; 16], body), [most, least, most, most]);
    });
}

#[test]
fn a_nested_struct_keeps_the_alignment_of_its_members() {
    let words: Vec<u32> = (0..64).collect();
    each_device(|rig| {
        for alignment in ["32", "0x20u", "(1 << 4) * two"] {
            let declarations = format!(
                "const two = 2;
                struct A {{ @align({alignment}) v: vec4u }}
                struct B {{ x: vec4u, a: A, @size(20) y: u32, list: array<A, 2>, z: vec4u }}"
            );
            let body = "return vec4(u.a.v.x, u.y, u.list[1].v.x, u.z.x);";
            let read = rig.evaluate(&declarations, "B", bytemuck::cast_slice(&words), body);
            assert_eq!(read, [8, 16, 32, 40], "{alignment}");
        }
    });
    let too_low = "struct A { @align(32) v: vec4u } struct B { @align(16) a: A }";
    assert!(matches!(ShaderModule::new(too_low, Features::empty()), Err(WgslError::Invalid(_))));
}

#[test]
fn deep_structs_are_read_or_meet_webgls_limit() {
    let structs = "struct A { v: vec4u } struct B { a: A } struct C { b: B } struct D { c: C }
        struct E { d: D }";
    each_device(|rig| {
        let bytes = bytemuck::bytes_of(&[1_u32, 2, 3, 4]);
        assert_eq!(rig.evaluate(structs, "D", bytes, "let d = u; return d.c.b.a.v;"), [1, 2, 3, 4]);
        assert_eq!(rig.evaluate(structs, "E", bytes, "return u.d.c.b.a.v;"), [1, 2, 3, 4]);
        let whole = fragment(structs, "var e: E; return e.d.c.b.a.v;");
        rig.create_if(cfg!(not(target_family = "wasm")), "nested structs", &whole, words_target());
    });
}

#[test]
fn continuing_sees_values_and_pointers_of_a_pass_that_continued() {
    let body = "
        var n = u.x;
        var sums = vec4u();
        var list = array(0u, 0, 0);
        loop {
            let before = n;
            let place = &list[n % 3];
            let pair = vec2(before, countOneBits(n));
            var fresh: u32;
            fresh += 1;
            n += 1;
            switch n { case 1u, 3u: { continue; } default: { sums.w += fresh; } }
            continuing {
                *place += pair.x + 10;
                loop { sums.z += pair.y; continuing { break if before < 9; } }
                break if before == 3;
            }
        }
        return sums + vec4(list[0], list[1], 0, 0);";
    each_device(|rig| assert_eq!(rig.evaluate("", "vec4u", &[0; 16], body), [23, 11, 4, 2]));
}

#[test]
fn a_chain_of_remainders_compiles_in_linear_time() {
    let links: String = (41..=100).rev().map(|divisor| format!(" % {divisor}.0")).collect();
    let body = format!("return vec4(u32(round(f32(u.x + 1234){links})));");
    each_device(|rig| assert_eq!(rig.evaluate("", "vec4u", &[0; 16], &body), [34; 4]));
}

#[test]
fn fine_derivatives_differ_between_rows_or_are_refused() {
    let wgsl =
        fragment("", "return vec4u(vec4(dpdxFine(at.x * at.y), dpdyFine(at.x * at.y), 0, 0) * 2);");
    each_device(|rig| match rig.try_create(&wgsl, words_target()) {
        Ok(pipeline) => {
            let slopes: Vec<_> =
                pixels(rig, &pipeline, 2).iter().map(|each| [each[0], each[1]]).collect();
            assert_eq!(slopes, [[1, 1], [1, 3], [3, 1], [3, 3]]);
        }
        Err(Error::Unsupported(Unsupported::Missing { needs, .. })) => {
            assert_eq!(needs, "OpenGL 4.5")
        }
        Err(other) => panic!("{other}"),
    });
}

#[test]
fn an_invariant_position_is_the_same_code_beside_any_fragment_stage() {
    let vertex = "@vertex fn vs(@location(0) at: vec4f) -> @invariant @builtin(position) vec4f {
        return fma(at, at, ldexp(at, vec4i(at)));
    }";
    let reads = "@group(0) @binding(0) var<storage> paint: vec4f;
        @fragment fn fs() -> @location(0) vec4f { return paint; }";
    let attributes = json!([{ "format": "float32x4", "offset": 0, "shaderLocation": 0 }]);
    let members =
        json!({ "vertex": { "buffers": [{ "arrayStride": 16, "attributes": attributes }] } });
    each_device(|rig| {
        let plain = rig.create(&[vertex, PAINT_WHITE].concat(), members.clone());
        assert!(plain.glsl(Stage::Vertex).contains("invariant gl_Position;"));
        let other = rig.create(&[vertex, reads].concat(), members.clone());
        assert_eq!(plain.glsl(Stage::Vertex), other.glsl(Stage::Vertex));
    });
}

#[test]
fn half_floats_pack_and_unpack_exactly() {
    // Each of these is a half float.
    let body = "let values = vec4(1.5, -0x1p-14, 65504, 1 + 0x1p-10) * f32(u.x + 1);
        let words = vec2(pack2x16float(values.xy), pack2x16float(values.zw));
        let back = vec4(unpack2x16float(words.x), unpack2x16float(words.y));
        return vec4(words, u32(all(back == values)), u32(all(quantizeToF16(values) == values)));";
    each_device(|rig| {
        assert_eq!(rig.evaluate("", "vec4u", &[0; 16], body), [0x8400_3E00, 0x3C01_7BFF, 1, 1]);
    });
}

#[test]
fn a_texture_that_a_function_ignores_is_still_in_the_layout() {
    let declarations = "@group(0) @binding(3) var t: texture_2d<f32>;
        fn ignore(unused: texture_2d<f32>) -> vec4u { return vec4u(); }";
    each_device(|rig| {
        let pipeline = rig.create(&fragment(declarations, "return ignore(t);"), words_target());
        assert_eq!(pipeline.bind_group_layouts()[0][0].binding, 3);
        assert!(pipeline.slots().is_empty());
    });
}

#[test]
fn reversed_z_keeps_a_small_depth_where_there_is_clip_control() {
    let wgsl = format!(
        "{COVER} {PAINT_WHITE}
        @vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {{
            return vec4(cover(index).xy * 500, 0.1, 500);
        }}"
    );
    let depth =
        json!({ "format": "depth32float", "depthWriteEnabled": true, "depthCompare": "greater" });
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, json!({ "depthStencil": depth }));
        let (gl, canvas, target) = (rig.gl, rig.canvas(1), glow::RENDERBUFFER);
        unsafe {
            let depths = gl.create_renderbuffer().ok();
            gl.bind_renderbuffer(target, depths);
            gl.renderbuffer_storage(target, glow::DEPTH_COMPONENT32F, 1, 1);
            gl.framebuffer_renderbuffer(
                glow::FRAMEBUFFER,
                glow::DEPTH_STENCIL_ATTACHMENT,
                target,
                None,
            );
            gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, glow::DEPTH_ATTACHMENT, target, depths);
        }
        let error = if rig.keeps_small_depths() { 5e-7 } else { 1e-3 };
        for (before, expected) in [(1.0 - error, WHITE), (1.0 + error, CLEAR)] {
            canvas.clear([0.0; 4], 2e-4 * before);
            rig.draw(&pipeline, 3);
            assert_eq!(canvas.colours(0), [expected]);
        }
    });
}

#[test]
fn deep_calls_are_drawn_or_meet_webgls_limit() {
    let calls = |depth: u32| {
        let link = |n| format!("fn f{n}(x: u32) -> u32 {{ return f{}(x) + 1; }}", n - 1);
        format!(
            "fn f0(x: u32) -> u32 {{ return x; }} {}",
            (1..=depth).map(link).collect::<String>()
        )
    };
    each_device(|rig| {
        assert_eq!(
            rig.evaluate(&calls(245), "vec4u", &[0; 16], "return vec4(f245(u.x));"),
            [245; 4]
        );
        let deeper = fragment(&calls(260), "return vec4(f260(1));");
        rig.create_if(cfg!(not(target_family = "wasm")), "nested calls", &deeper, words_target());
    });
}

/// Each is a row of the manual's table of refusals.
#[test]
fn nagas_front_end_still_refuses_some_valid_wgsl() {
    for source in [
        "const a = mix(0.0, 1.0, 0.5);",
        "const a = smoothstep(0.0, 1.0, 0.5);",
        "const a = transpose(mat2x2f(1, 2, 3, 4));",
        "const a = bitcast<f32>(1u);",
        "const a = pack4x8unorm(vec4f(1));",
        "fn f() { @diagnostic(off, derivative_uniformity) {} }",
        "fn f(a: u32) -> u32 { let by = 32u; return a << by; }",
    ] {
        let outcome = ShaderModule::new(source, Features::empty());
        assert!(matches!(outcome, Err(WgslError::Invalid(_))), "{source}");
    }
}
