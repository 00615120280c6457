//! Constructs that some driver gets wrong: that the GLSL avoids them, and still computes the same.

use harness::pipeline::{PAINT_WHITE, each_device, words_target};
use serde_json::json;

use super::{pixels, run, run_over};

#[test]
fn a_matrix_is_built_from_scalars() {
    let body = "var most = mat2x2f(3.4028234e38, 1, 2, 3);
        let m = mat3x2f(vec2f(u.yz), vec2(4, 5), most[1]);
        return vec4u(vec4(m[0], m[1].y, m[2].x));";
    each_device(|rig| {
        let (words, glsl) = run(rig, "", body);
        assert_eq!(words, [1, 7, 5, 2]);
        let (_, arguments) = glsl.lines().find_map(|line| line.split_once("= mat3x2(")).unwrap();
        assert_eq!(arguments.split(", ").count(), 6, "{glsl}");
    });
}

#[test]
fn a_swizzle_is_not_indexed() {
    each_device(|rig| {
        let (words, glsl) = run(rig, "", "return vec4((u + 1).zyx[u.x]);");
        assert_eq!(words, [8; 4]);
        assert!(glsl.contains(".zyx;"), "{glsl}");
        let (words, glsl) = run(
            rig,
            "",
            "var p = u; var i = 0; while p.xyw[i] < 4 { i++; } return vec4u(vec4(i));",
        );
        assert_eq!(words, [2; 4]);
        assert!(!glsl.contains(".xyw["), "{glsl}");
    });
}

#[test]
fn an_array_in_a_struct_takes_a_store_at_any_index() {
    let declarations = "
        struct List { first: u32, all: array<u32, 4> }
        struct Item { weight: f32, v: vec2u }
        struct Deep { items: array<Item, 2>, list: List }
        var<private> common_list = List(1, array(2, 3, 4, 5));
        fn put(p: ptr<function, u32>) { *p += 7; }
        fn put_in(p: ptr<function, List>, i: u32) -> u32 { p.all[i] += 7; if i == 1 { return p.first; } p.first = 9; return 0; }
        fn put_common(i: u32) { common_list.all[i] += 7; }";
    // In the two pixels of a row, `x` is 0 and 1.
    #[rustfmt::skip]
    let cases = [
        ("var m: List; m.all[x] = 7;", [[0, 7, 0], [0, 0, 7]]),
        ("var m = List(1, array(2, 3, 4, 5)); put(&m.all[x]);", [[1, 9, 3], [1, 2, 10]]),
        ("var m = List(1, array(2, 3, 4, 5)); let got = put_in(&m, x); m.all[0] += got;", [[9, 9, 3], [1, 3, 10]]),
        ("put_common(x); common_list.first += u.y; let m = common_list;", [[2, 9, 3], [2, 2, 10]]),
        ("var d: Deep; d.items[x].v[x] = 7; _ = put_in(&d.list, 1 - x); d.list.all[x] += d.items[1].v.y; let m = d.list;", [[0, 0, 7], [9, 7, 7]]),
        ("var m: List; for (var i = 0u; i < u.z; i++) { var fresh: List; fresh.all[x] += i; m = fresh; }", [[0, 6, 0], [0, 0, 6]]),
    ];
    each_device(|rig| {
        for (stores, expected) in cases {
            let body =
                format!("let x = u32(at.x); {stores} return vec4(m.first, m.all[0], m.all[1], 0);");
            let (words, _) = run_over(rig, 2, declarations, &body);
            assert_eq!(words[..2], expected.map(|[a, b, c]| [a, b, c, 0]), "{stores}");
        }
    });
}

#[test]
fn a_large_literal_stays_unsigned() {
    const BIG: u32 = 0xFFFF_FFF0;
    #[rustfmt::skip]
    let cases = [
        ("BIG >> u.z, (1u << (u.z + 24)) >> 4, BIG / u.z, BIG % u.z", [BIG >> 7, 1 << 27, BIG / 7, BIG % 7]),
        ("u.w / BIG, u.w % BIG, (BIG - u.z) >> 4, (BIG | u.y) / 3", [1, 15, (BIG - 7) >> 4, (BIG | 1) / 3]),
        ("min(BIG, u.z), max(BIG, u.z), clamp(BIG, u.z, u.w), clamp(u.w, 1u, BIG)", [7, BIG, BIG, BIG]),
        ("u32(BIG > u.z), u32(u.z >= BIG), select(1u, BIG, u.y == 1) >> 4, u32(f32(BIG * u.y) > 0)", [1, 0, BIG >> 4, 1]),
        ("insertBits(u.w, 0x5Au, u.z + 1, 8), insertBits(BIG, 0u, u.x, u.z), extractBits(BIG, u.z, 25), firstLeadingBit(BIG ^ u.x)", [0xFFFF_5AFF, 0xFFFF_FF80, BIG >> 7, 31]),
    ];
    each_device(|rig| {
        for (values, expected) in cases {
            let body = format!("return vec4({});", values.replace("BIG", &format!("{BIG}u")));
            assert_eq!(run(rig, "", &body).0, expected, "{values}");
        }
    });
}

#[test]
fn points_and_lines_face_the_front() {
    let wgsl = "
        @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(array(0.0, 3.0, -3.0)[i], 0, 0, 1);
        }
        @fragment fn fs(@builtin(front_facing) is_front: bool) -> @location(0) vec4u { return vec4(1 + u32(is_front)); }";
    each_device(|rig| {
        for topology in ["point-list", "line-strip"] {
            for (front_face, cull_mode) in [("cw", "back"), ("ccw", "back"), ("cw", "front")] {
                let mut members = words_target();
                members["primitive"] =
                    json!({ "topology": topology, "frontFace": front_face, "cullMode": cull_mode });
                let pipeline = rig.create(wgsl, members);
                assert_eq!(
                    pixels(rig, &pipeline, 1),
                    [[2; 4]],
                    "{topology} {front_face} {cull_mode}"
                );
            }
        }
    });
}

#[test]
fn the_lowest_integer_is_its_own_abs() {
    each_device(|rig| {
        let body = "return vec4u(abs(vec4i(u) + vec4(-2147483648, 0, -9, 0)));";
        assert_eq!(run(rig, "", body).0, [1 << 31, 1, 2, 1]);
    });
}

#[test]
fn an_array_in_a_constant_struct_does_not_crash_angle() {
    let declarations =
        "struct S { a: vec4u, list: array<u32, 2> } const k = S(vec4(1), array(2, 3));";
    let body = "let zero = S(); let known = k;
        var both = array(S(zero.a + 5, zero.list), S(known.a * 2, known.list));
        return vec4(both[0].a.x, both[u.x].list[1], both[1].a.x, both[u.y].list[1]);";
    let clipped = "enable clip_distances;
        struct Out { @builtin(position) at: vec4f, @builtin(clip_distances) to: array<f32, 2> }
        @vertex fn vs() -> Out { return Out(); }";
    each_device(|rig| {
        assert_eq!(run(rig, declarations, body).0, [5, 0, 2, 3]);
        let (has, wgsl) =
            (rig.has_state("GL_EXT_clip_cull_distance"), [clipped, PAINT_WHITE].concat());
        if let Some(pipeline) = rig.create_if(has, "", &wgsl, json!({})) {
            assert_eq!(rig.pixel(&pipeline), [0; 4]);
        }
    });
}

#[cfg(not(target_family = "wasm"))]
mod native {
    use std::cell::Cell;
    use std::ffi::{CStr, c_void};

    use harness::pipeline::{PAINT_WHITE, Rig, canvas, each_device};
    use serde_json::json;
    use stencilblit::Platform;
    use stencilblit::glow::{self, HasContext};
    use stencilblit::pipeline::{Device, DeviceDescriptor, IndexFormat};

    type GetString = unsafe extern "system" fn(u32) -> *const u8;
    thread_local!(static GET_STRING: Cell<Option<GetString>> = const { Cell::new(None) });

    unsafe extern "system" fn as_nvidia(name: u32) -> *const u8 {
        match name {
            glow::RENDERER => c"NVIDIA GeForce GTX 1080".as_ptr().cast(),
            _ => unsafe { GET_STRING.get().unwrap()(name) },
        }
    }

    #[test]
    fn nvidia_gets_an_atan2_of_our_own() {
        let context = harness::Context::open();
        let real = context.0.proc_address(c"glGetString");
        GET_STRING.set(Some(unsafe { std::mem::transmute::<*const c_void, GetString>(real) }));
        let load = |name: &CStr| match name == c"glGetString" {
            true => as_nvidia as *const c_void,
            false => context.0.proc_address(name),
        };
        let gl = context.gl();
        let device = unsafe {
            Device::new(gl, &Platform::from_loader(gl, load), DeviceDescriptor::default())
        };
        let rig = &mut Rig { gl, device: device.unwrap(), context: &context, portable: false };
        for (y, x) in [([1, 2, -1, -2], [2, -1, -2, 1]), ([0, 3, 0, -3], [3, 0, -3, 0])] {
            let body = format!(
                "let one = f32(u.y);
                return bitcast<vec4u>(atan2(vec4f({}, {}, {}, {}) * one, vec4f({}, {}, {}, {}) * one));",
                y[0], y[1], y[2], y[3], x[0], x[1], x[2], x[3]
            );
            let (words, glsl) = super::run(rig, "", &body);
            assert!(glsl.contains("atan((min("), "{glsl}");
            for ((word, y), x) in words.into_iter().zip(y).zip(x) {
                let error = f64::from(f32::from_bits(word)) - f64::atan2(y.into(), x.into());
                assert!(error.abs() < 1e-3, "atan2({y}, {x}) is off by {error}");
            }
        }
    }

    #[test]
    fn an_index_far_out_of_range_does_not_crash_a_robust_context() {
        let wgsl = format!(
            "{PAINT_WHITE}
            @vertex fn vs(@location(0) at: vec4f) -> @builtin(position) vec4f {{ return at; }}"
        );
        let attributes = json!([{ "format": "float32x4", "offset": 0, "shaderLocation": 0 }]);
        let members =
            json!({ "vertex": { "buffers": [{ "arrayStride": 16, "attributes": attributes }] } });
        each_device(|rig| {
            let renderer = unsafe { rig.gl.get_parameter_string(glow::RENDERER) };
            if !rig.context.0.is_robust() {
                let has_it = ["llvmpipe", "ANGLE"].iter().any(|name| renderer.starts_with(name));
                return assert!(!has_it, "{renderer} offers robust contexts");
            }
            const CONTEXT_ROBUST_ACCESS: u32 = 0x90F3;
            let (query, bit) = match rig.gl.version().is_embedded {
                true => (CONTEXT_ROBUST_ACCESS, 1),
                false => (glow::CONTEXT_FLAGS, 4),
            };
            assert_eq!(unsafe { rig.gl.get_parameter_i32(query) } & bit, bit);
            let (pipeline, canvas) = (rig.create(&wgsl, members.clone()), rig.canvas(1));
            let vertices = canvas::buffer(rig.gl, &[0; 48]);
            let indices =
                canvas::index_buffer(rig.gl, bytemuck::bytes_of(&[1_u32 << 26, 1 << 28, 1 << 28]));
            let drawn = rig.encode(&pipeline, |encoder| {
                encoder.set_vertex_buffer(0, Some(vertices))?;
                encoder.set_index_buffer(indices, IndexFormat::Uint32)?;
                unsafe { encoder.draw_indexed(3, 1, 0, 0, 0) }
            });
            assert_eq!((drawn, canvas.colours(0)), (Ok(()), vec![[0; 4]]));
        });
    }
}
