//! Constructs that some driver gets wrong: that the GLSL avoids them, and still computes the same.

use harness::pipeline::{PAINT_WHITE, each_device};
use serde_json::json;

use super::control_flow::run;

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
