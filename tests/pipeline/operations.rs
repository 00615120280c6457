//! WGSL operations that naga's GLSL gets wrong or that ES 3.00 lacks. Operands come from a uniform,
//! so that nothing is folded.

use harness::pipeline::*;
use serde_json::json;
use stencilblit::pipeline::{Error, Unsupported};

const WORDS: [u32; 4] = [0, 0x8000_0000, 0xFFFF_FFFF, 0x01F0_7F80];

/// `expression` of `u`, which is `WORDS`, and of `i`, its signed twin.
#[track_caller]
fn check(rig: &mut Rig<'_>, expression: &str, expected: [u32; 4]) {
    let body = format!("let i = vec4i(u); return vec4u({expression});");
    let actual = rig.evaluate("", "vec4u", bytemuck::bytes_of(&WORDS), &body);
    assert_eq!(actual, expected, "{expression}");
}

fn signed(operation: impl Fn(i32) -> i32) -> [u32; 4] {
    WORDS.map(|word| operation(word.cast_signed()).cast_unsigned())
}

#[test]
fn what_glsl_leaves_undefined_has_wgsls_result() {
    each_device(|rig| {
        check(rig, "u / u.x", WORDS);
        check(rig, "u % u.x", [0; 4]);
        check(rig, "i / i.x", WORDS);
        check(rig, "i / i.z", signed(i32::wrapping_neg));
        check(rig, "i % (i.z * 7)", signed(|value| value % -7));
        check(rig, "u << vec4(u.x + 33)", WORDS.map(|word| word << 1));
        check(rig, "i >> vec4(u.x + 36)", signed(|value| value >> 4));
        check(
            rig,
            "vec4i(vec4f(i) * 1e9)",
            [0, 0x8000_0000, (-1_000_000_000_i32).cast_unsigned(), 0x7FFF_FF80],
        );
        check(rig, "vec4f(i) * 1e9", [0, 0, 0, 0xFFFF_FF00]);
        check(rig, "abs(u)", WORDS);
        check(rig, "pack4xU8(u) + 0x80", [0x80FF_0080; 4]);
        check(rig, "pack4xU8Clamp(u) >> 8", [0x00FF_FFFF; 4]);
    });
}

#[test]
fn bit_functions_work_from_es30_up() {
    let highest = |word: u32| word.checked_ilog2().unwrap_or(u32::MAX);
    each_device(|rig| {
        for operand in ["u", "i"] {
            let mut both = |name, expected| check(rig, &format!("{name}({operand})"), expected);
            both("countOneBits", WORDS.map(u32::count_ones));
            both("reverseBits", WORDS.map(u32::reverse_bits));
            both("countLeadingZeros", WORDS.map(u32::leading_zeros));
            both("countTrailingZeros", WORDS.map(u32::trailing_zeros));
            both("firstTrailingBit", [u32::MAX, 31, 0, 7]);
        }
        check(rig, "countLeadingZeros(u.w | 0xFFFFFF)", [7; 4]);
        check(rig, "firstLeadingBit(u)", WORDS.map(highest));
        check(rig, "firstLeadingBit(i)", [u32::MAX, 30, u32::MAX, 24]);
        check(rig, "extractBits(u, u.x + 4, 8)", WORDS.map(|word| word >> 4 & 0xFF));
        check(rig, "extractBits(i, u.x + 24, 30)", signed(|value| value >> 24));
        check(rig, "extractBits(u, 4, u.x)", [0; 4]);
        check(
            rig,
            "insertBits(i, vec4(0x5A), u.x + 8, 8)",
            WORDS.map(|word| word & !0xFF00 | 0x5A00),
        );
    });
}

#[test]
fn packing_functions_work_from_es30_up() {
    let bytes = WORDS[3].to_le_bytes();
    let signed_bytes = bytes.map(|byte| i32::from(byte.cast_signed()));
    each_device(|rig| {
        check(rig, "unpack4xU8(u.w)", bytes.map(u32::from));
        check(rig, "unpack4xI8(u.w)", signed_bytes.map(i32::cast_unsigned));
        check(rig, "dot4U8Packed(u.w, u.z)", [255 * (0x80 + 0x7F + 0xF0 + 1); 4]);
        check(
            rig,
            "vec4(dot4I8Packed(u.w, u.z))",
            [(-signed_bytes.iter().sum::<i32>()).cast_unsigned(); 4],
        );
        check(rig, "pack4x8unorm(unpack4x8unorm(u.w))", [WORDS[3]; 4]);
        check(rig, "pack4x8snorm(unpack4x8snorm(u.w))", [WORDS[3] + 1; 4]);
        check(rig, "vec4(unpack4x8snorm(u.w).x == -1)", [1; 4]);
        check(rig, "frexp(vec4f(-24, 1, 0, 0.25) * f32(u.x + 1)).exp + 1", [6, 2, 1, 0]);
        check(rig, "vec4(frexp(f32(i.z) * 24).fract * -8)", [6; 4]);
        check(rig, "ldexp(vec4f(48), i.z * vec4(-3, 0, 1, 4))", [384, 48, 24, 3]);
    });
}

#[test]
fn a_continuing_block_sees_the_values_of_its_own_pass() {
    let body = "
        var n = u.x;
        var total = 0u;
        loop {
            let before = n;
            let share = 12 / (before + 1);
            n += 1;
            continuing { total += before * 100 + share; break if before == 2; }
        }
        return vec4(total, n, 0, 0);";
    each_device(|rig| {
        assert_eq!(rig.evaluate("", "vec4u", &[0; 16], body), [322, 3, 0, 0]);
        let final_loop = "var n = u.x; loop { n += 2; if n > 5 { return vec4(n); } }";
        assert_eq!(rig.evaluate("", "vec4u", &[0; 16], final_loop), [6; 4]);
        let ordinary = "var total = 0u;
            for (var n = u.x; n < 6; n++) { let odd = n % 2; if odd == 0 { continue; } total += n; }
            return vec4(total);";
        assert_eq!(rig.evaluate("", "vec4u", &[0; 16], ordinary), [9; 4]);
    });
}

#[test]
fn what_has_no_translation_is_refused() {
    each_device(|rig| {
        for (declarations, body) in [
            ("enable f16;", "return vec4f(vec4h(at));"),
            ("@group(0) @binding(0) var t: texture_external;", "return textureLoad(t, vec2i());"),
        ] {
            let wgsl = covering(&format!(
                "{declarations} @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{ {body} }}"
            ));
            let outcome = rig.try_create(&wgsl, json!({}));
            assert!(
                matches!(outcome, Err(Error::Unsupported(Unsupported::Untranslatable(_)))),
                "{body}: {outcome:?}"
            );
        }
    });
}

#[test]
fn arrays_of_arrays_need_es31() {
    let wgsl = covering(
        "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return vec4f(array(array(0f, 1), array(at.x * 2, 0))[1][i32(at.y)]);
        }",
    );
    each_device(|rig| {
        let has = rig.has_es31() || rig.has_extension("GL_ARB_arrays_of_arrays");
        if let Some(pipeline) = rig.create_if(has, "OpenGL ES 3.1", &wgsl, json!({})) {
            assert_eq!(rig.pixel(&pipeline), WHITE);
        }
    });
}
