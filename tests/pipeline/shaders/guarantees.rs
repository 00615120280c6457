//! Each row of the table "Limits" in the WGSL specification, at the least that it promises.

use harness::pipeline::{Rig, each_device, words_target};
use stencilblit::pipeline::{Error, Features, ShaderModule, Unsupported};

use super::{fragment, run, run_over};

/// `#` stands for each number below `count`.
fn repeat(count: usize, text: &str) -> String {
    (0..count).map(|index| text.replace('#', &index.to_string())).collect()
}

/// These are large, and the portable device gives the driver the same GLSL.
fn on_one_device(mut test: impl FnMut(&mut Rig<'_>)) {
    each_device(|rig| {
        if !rig.portable {
            test(rig)
        }
    });
}

/// Asserts what `body` returns as a `u32`, or that it is refused for one of the driver's own limits.
fn assert_drawn_or_past(
    rig: &mut Rig<'_>,
    limit: Option<&str>,
    [declarations, body]: [&str; 2],
    expected: u32,
) {
    let (declarations, body) =
        (format!("{declarations} fn f(u: vec4u) -> u32 {{ {body} }}"), "return vec4(f(u));");
    let wgsl = fragment(&declarations, "return vec4(f(vec4u(at)));");
    match limit.map(|limit| (limit, rig.try_create(&wgsl, words_target()))) {
        Some((limit, Err(Error::Unsupported(error)))) => {
            assert!(error.to_string().contains(limit), "{error}")
        }
        _ => assert_eq!(run(rig, &declarations, body).0, [expected; 4], "{declarations:.200}"),
    }
}

fn assert_drawn(rig: &mut Rig<'_>, wgsl: [&str; 2], expected: u32) {
    assert_drawn_or_past(rig, None, wgsl, expected);
}

#[test]
fn a_struct_has_1023_members() {
    let declaration = format!("struct S {{ {} }}", repeat(1023, "m#: u32,"));
    let words: Vec<u32> = (0..1024).collect();
    on_one_device(|rig| {
        let body = "var own = u; own.m0 = 5; let copy = own; return vec4(copy.m0, copy.m1022, u.m1, u.m512);";
        assert_eq!(
            rig.evaluate(&declaration, "S", bytemuck::cast_slice(&words), body),
            [5, 1022, 1, 512]
        );
    });
}

#[test]
fn types_nest_15_deep() {
    let structs: String = (0..15).map(|n| format!("struct S{} {{ a: S{n} }}", n + 1)).collect();
    let (structs, path) = (format!("alias S0 = u32; {structs}"), ".a".repeat(15));
    let arrays = format!("{}u32{}", "array<".repeat(15), ", 1>".repeat(15));
    let indices = "[u.x]".repeat(15);
    on_one_device(|rig| {
        let read = rig.evaluate(&structs, "S15", &[9; 16], &format!("return vec4(u{path});"));
        assert_eq!(read, [0x0909_0909; 4]);
        let limit = cfg!(target_family = "wasm").then_some("WebGL's limit on nested structs");
        let body = format!("var s: S15; s{path} = u.z; let copy = s; return copy{path};");
        assert_drawn_or_past(rig, limit, [&structs, &body], 7);
        let limit = (!rig.has_es31()).then_some("an array of arrays");
        let body = format!("var a: {arrays}; a{indices} = u.z; return a{indices};");
        assert_drawn_or_past(rig, limit, ["", &body], 7);
    });
}

/// The function's own braces are the first.
#[test]
fn statements_nest_127_deep() {
    on_one_device(|rig| {
        for (open, close, limit) in [
            ("{ x += u.y;", "}", None),
            ("if (x < u.w) { x += min(u.y, 1 + x);", "}", Some("nested branches")),
            ("loop { x += u.y;", "break; }", Some("nested branches")),
        ] {
            let body = format!("var x = 0u; {} {} return x;", open.repeat(126), close.repeat(126));
            // SwiftShader has no such limit.
            let limit = limit.filter(|_| !rig.renderer().contains("SwiftShader"));
            assert_drawn_or_past(rig, limit, ["", &body], 126);
        }
    });
}

#[test]
fn a_function_has_255_parameters() {
    let function = format!("fn g({}) -> u32 {{ return a0 + a254; }}", repeat(255, "a#: u32,"));
    let body = format!("return g({});", repeat(255, "u.y + #,"));
    on_one_device(|rig| assert_drawn(rig, [&function, &body], 256));
}

#[test]
fn a_switch_has_1023_selectors() {
    let result = |selector: u32| if selector < 1022 { selector * 7 } else { 5 };
    on_one_device(|rig| {
        for cases in [
            repeat(1022, "case #u: { return # * 7; }"),
            repeat(511, "case 2 * #u, 2 * #u + 1: { x = 7 * n; break; }"),
        ] {
            let function = format!(
                "fn f(n: u32) -> u32 {{ var x = 0u; switch n {{ {cases} default: {{ x = 5; }} }} return x; }}"
            );
            let (words, _) = run_over(
                rig,
                4,
                &function,
                "return vec4(f(1022 - 68 * u32(at.x) - 272 * u32(at.y)));",
            );
            assert_eq!(words, Vec::from_iter((0..16).map(|pixel| [result(1022 - 68 * pixel); 4])));
        }
    });
}

/// Mesa's software drivers nest each case in the one before, and go wrong at 32 or 80 levels.
#[test]
fn a_switch_of_any_length_takes_the_right_case_and_keeps_its_jumps() {
    each_device(|rig| {
        for count in [15, 16, 90] {
            let cases = repeat(
                count,
                "case -#: { if u.y == 0 { break; } sum += # * 100; if # == 2 { continue; } if # == 3 { break; } sum += 1; }",
            );
            let body = format!(
                "var sum = 0u;
                for (var i = 0; i < i32(u.z); i++) {{
                    switch array(0, -2, -3, 1 - {count}, 1, 2, -{count})[i] {{ case 1, default: {{ sum += 1000000; }} {cases} }}
                    sum += 10;
                }}
                return sum;"
            );
            assert_drawn(rig, ["", &body], 3_000_062 + 100 * (4 + u32::try_from(count).unwrap()));
        }
    });
}

#[test]
fn private_and_function_variables_hold_8192_bytes() {
    on_one_device(|rig| {
        let (each, stores) = (repeat(2048, "var<private> v#: u32;"), repeat(2048, "v# = u.y;"));
        assert_drawn(rig, [&each, &format!("{stores} return v0 + v2047;")], 2);
        assert_drawn(
            rig,
            ["", &format!("{} return v0 + v2047;", repeat(2048, "var v# = u.y;"))],
            2,
        );
        let both = "var own: array<vec4u, 512>; own[511].x = u.y; list[511].y = u.z; return own[511].x + list[511].y + list[0].y;";
        assert_drawn(rig, ["var<private> list: array<vec4u, 512>;", both], 8);
        // llvmpipe takes most of a minute to draw with a variable index into so many values.
        let body = "var own: array<u32, 2048>; own[u32(at.x)] = 1; return vec4(own[u32(at.y)]);";
        rig.create(&fragment("", body), words_target());
        rig.create(&fragment("var<private> own: array<u32, 2048>;", &body[26..]), words_target());
    });
    // The promise is for each function, and for each entry point.
    let stage = "var<private> p#: array<u32, 2048>; @fragment fn f#() { var own: array<u32, 2048>; own[0] = p#[0]; }";
    ShaderModule::new(&repeat(100, stage), Features::empty()).unwrap();
}

#[test]
fn workgroup_variables_hold_16384_bytes() {
    let wgsl = "var<workgroup> all: array<u32, 4096>; @compute @workgroup_size(1) fn cs() { let copy = all; all[0] = copy[4095]; }";
    ShaderModule::new(wgsl, Features::empty()).unwrap();
}

#[test]
fn an_array_constructor_has_2047_elements() {
    let table = format!("const table = array({});", repeat(2047, "#u,"));
    let pairs = format!(
        "let all = array({}); return vec4(all[u32(at.x)].a);",
        repeat(2047, "Pair(#, at.x),")
    );
    let pairs = fragment("struct Pair { a: u32, b: f32 }", &pairs);
    on_one_device(|rig| {
        // Microsoft's compiler takes most of a minute over each, and so only the translation is tested.
        if !rig.renderer().contains("Direct3D") {
            assert_drawn(rig, [&table, "return table[2039 + u.z];"], 2046);
        }
        let translator = rig.device.translator();
        let translated = harness::pipeline::json::with_descriptor(
            &pairs,
            Features::empty(),
            &words_target(),
            |each| translator.translate(each),
        );
        match translated.unwrap() {
            Ok(_) => {}
            // That is more values than it has registers.
            Err(Error::Unsupported(Unsupported::Untranslatable(_))) if rig.is_softpipe() => {}
            Err(error) => panic!("{error}"),
        }
    });
}
