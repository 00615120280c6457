//! WGSL that would exhaust a stack, memory or patience is refused; long ordinary WGSL is not.

use harness::pipeline::json::with_descriptor;
use harness::pipeline::{Rig, covering, each_device, words_target};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::{Features, ShaderModule, WgslError};

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|index| line(index, index - 1)).collect()
}

/// Function bodies whose syntax trees are about `depth` deep, with their values when `u.x` is 1.
fn deep_bodies(depth: usize) -> Vec<(String, usize)> {
    let branches =
        lines(depth, |index, _| format!("if u.x + {depth} == {index} {{ return vec4u(); }} else "));
    vec![
        (format!("return vec4(u.x{});", " + u.x".repeat(depth)), depth + 1),
        (format!("return u{}.xxxx;", ".xyzw".repeat(depth)), 1),
        (format!("return vec4({}u.x);", "~ ".repeat(depth / 2 * 2)), 1),
        (format!("return vec4(u32(u.x == 0{}));", " || u.x == 1".repeat(depth / 6)), 1),
        (format!("{branches} {{ return vec4u(7); }}"), 7),
    ]
}

fn in_function(body: &str) -> String {
    format!("fn f(u: vec4u) -> vec4u {{ {body} }}")
}

#[test]
fn wgsl_past_a_limit_is_refused() {
    let doubling =
        |first: &str, line: fn(usize, usize) -> String| [first, &lines(40, line)].concat();
    let mut sources = vec![
        (" ".repeat((1 << 20) + 1), "bytes of source"),
        (in_function(&"(".repeat(100_000)), "nesting depth"),
        (in_function(&format!("return 1.0{};", ".x".repeat(9000))), "nesting depth"),
        (in_function(&format!("return u{};", " == u".repeat(9000))), "nesting depth"),
        (in_function(&format!("return u{};", " >> u".repeat(9000))), "nesting depth"),
        (
            format!("alias A = {}f32{};", "array<".repeat(5000), ", 1>".repeat(5000)),
            "nesting depth",
        ),
        (
            in_function(&format!("// a comment\u{2028}return u{};", "[0]".repeat(9000))),
            "nesting depth",
        ),
        (
            lines(9000, |index, previous| format!("const c{previous} = c{index};")),
            "module-scope declarations",
        ),
        (
            doubling("const a0 = 1;", |n, m| format!("const a{n} = array(a{m}, a{m});")),
            "tokens once constants are expanded",
        ),
        (
            doubling("fn f0() {}", |n, m| format!("fn f{n}() {{ f{m}(); f{m}(); }}")),
            "expressions once calls are inlined",
        ),
        (doubling("alias S0 = f32;", |n, m| format!("struct S{n} {{ a: S{m} }}")), "type nesting"),
        (
            ["alias S0 = f32;", &lines(24, |n, m| format!("struct S{n} {{ a: S{m}, b: S{m} }}"))]
                .concat(),
            "members of a type",
        ),
        (
            "var<private> huge: array<f32, 400000000>;".into(),
            "values in one variable",
        ),
        (in_function(&["let a0 = u;", &lines(22, |n, m| format!("let a{n} = array(a{m}, a{m});")), "return u;"].concat()), "values in one expression"),
        (in_function(&format!("var r = u; {} return r;", "r=r*3+u;".repeat(130_000))), "tokens in one function"),
        (in_function(&format!("switch u.x {{ {} default: {{}} }} return u;", lines(2100, |n, _| format!("case {n}u: {{}}")))), "branches once calls are inlined"),
        (["fn f0() {}", &lines(12, |n, m| format!("fn f{n}() {{ f{m}(); f{m}(); }}"))].concat(), "calls once they are inlined"),
        ("@group(0) @binding(0) var<storage, read_write> all: array<u32, 2049>; fn f() { all = all; }".into(), "writes to memory once calls are inlined"),
        (lines(4097, |n, _| format!("var<private> v{n}: f32;")), "module-scope variables"),
        ("@fragment fn fs(@location(2000000000) a: f32) {}".into(), "a location"),
    ];
    sources.extend(deep_bodies(9000).iter().map(|(body, _)| (in_function(body), "nesting depth")));
    for (source, expected) in sources {
        match ShaderModule::new(&source, Features::empty()) {
            Err(WgslError::TooComplex { measure, .. }) => assert_eq!(measure, expected),
            other => panic!("{expected}: {:?}", other.map(|_| ())),
        }
    }
}

#[test]
fn jumps_in_a_row_are_refused_before_they_nest_too_deeply() {
    let body = format!("loop {{ {} break; }} return u;", "continue;".repeat(2049));
    let entry = "@fragment fn fs() -> @location(0) vec4u { return f(vec4(1)); }";
    each_device(|rig| {
        _ = rig.create_if(
            false,
            "jumps in a row",
            &covering(&(in_function(&body) + entry)),
            words_target(),
        )
    });
}

#[test]
fn wgsl_up_to_the_limits_does_not_overflow_a_small_stack() {
    let parse_all = || {
        for depth in [10, 20, 22, 100, 124, 255, 1000] {
            let brackets = format!("return {}u{};", "abs(".repeat(depth), ")".repeat(depth));
            let blocks = format!("{} return u; {}", "loop {".repeat(depth), "}".repeat(depth));
            let bodies = deep_bodies(depth).into_iter().map(|(body, _)| body);
            let chain =
                lines(depth * 4, |index, previous| format!("alias A{previous} = A{index};"));
            let chain = format!("{chain} alias A{} = f32;", depth * 4);
            let bodies = bodies.chain([brackets]).flat_map(|body| {
                [format!("{} {body} {} return u;", "if true {".repeat(120), "}".repeat(120)), body]
            });
            for source in bodies.chain([blocks]).map(|body| in_function(&body)).chain([chain]) {
                match ShaderModule::new(&source, Features::empty()) {
                    Ok(_) => {}
                    // naga has lower limits of its own on brackets and blocks.
                    Err(WgslError::Invalid(_)) if depth >= 100 => {}
                    Err(WgslError::TooComplex { .. })
                        if depth >= 100 && cfg!(target_family = "wasm") => {}
                    Err(error) => panic!("depth {depth}: {error}"),
                }
            }
        }
    };
    // A wasm module has no threads, and just this much stack.
    if cfg!(target_family = "wasm") {
        parse_all();
    } else {
        std::thread::Builder::new().stack_size(1 << 20).spawn(parse_all).unwrap().join().unwrap();
    }
}

#[test]
fn long_ordinary_wgsl_draws() {
    let table = format!(
        "const table = array<f32, 2000>({});",
        lines(2000, |index, _| format!("-{index}.5 * f32(1 << 0),"))
    );
    let constants = lines(200, |n, m| format!("const c{n} = (c{m} + c{m}) / 2 + 1;"));
    let comment = format!("/* {0} /* nested */ */ // {0}\n", "([{".repeat(2000));
    each_device(|rig| {
        let mut run = |declarations: &str, body: &str| {
            rig.evaluate(declarations, "vec4u", bytemuck::bytes_of(&[1_u32; 4]), body)[0] as usize
        };
        // Drivers have limits of their own on nested branches, so only expressions go further.
        let deepest = if cfg!(target_family = "wasm") { 100 } else { 1000 };
        for (depth, kinds) in [(20, 5), (deepest, 3)] {
            for (body, expected) in deep_bodies(depth).into_iter().take(kinds) {
                assert_eq!(run("", &body), expected, "{body}");
            }
        }
        let named_alike =
            "struct L { size: f32 } const sun = L(2.0); const size = array(sun.size, 1.0);
            fn f() -> u32 { const a = array(1, 2); const b = array(a[0], a[1]); return b[1]; }
            fn g() -> u32 { const b = array(3, 4); const a = array(b[0], b[1]); return a[1]; }";
        assert_eq!(run(named_alike, "return u * (u32(size[0]) + f() + g());"), 8);
        let calls = lines(10, |n, m| format!("fn f{n}(x: u32) -> u32 {{ return f{m}(f{m}(x)); }}"));
        assert_eq!(
            run(
                &format!("fn f0(x: u32) -> u32 {{ return x + 1; }} {calls}"),
                "return vec4(f10(u.x));"
            ),
            1025
        );
        assert_eq!(run(&table, "return vec4(u32(-table[9]) + u.x);"), 11);
        assert_eq!(run(&format!("{comment} const c0 = 0u; {constants}"), "return u + c200;"), 201);
    });
}

/// Why the WGSL is refused, if it is. `body` has a `vec4u` named `u`. No driver sees it.
fn refusal(rig: &Rig<'_>, declarations: &str, body: &str) -> Option<String> {
    let wgsl = covering(&format!(
        "{declarations} @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4u {{ let u = vec4u(at); {body} }}"
    ));
    let translated = with_descriptor(&wgsl, Features::empty(), &words_target(), |each| {
        rig.device.translator().translate(each)
    });
    translated.unwrap().err().map(|error| error.to_string())
}

fn is_named(rig: &Rig<'_>, name: &str) -> bool {
    rig.renderer().contains(name)
}

/// A browser may have Mesa whatever it says.
fn may_be_mesa(rig: &Rig<'_>) -> bool {
    let version = unsafe { rig.gl.get_parameter_string(glow::VERSION) };
    let is_hidden = cfg!(target_family = "wasm") && !is_named(rig, "SwiftShader");
    is_hidden || is_named(rig, "llvmpipe") || version.contains("Mesa")
}

#[test]
fn a_limit_that_one_compiler_needs_applies_to_that_compiler() {
    let chain = format!("var r = u; {} return r;", "r = r * r + u;".repeat(1600));
    let list = |length| {
        format!(
            "fn f(i: u32) -> vec4u {{ var list: array<vec4u, {length}>; list[1].x = i; return list[i]; }}"
        )
    };
    let branches = format!(
        "var r = u; {} return r;",
        format!("if u.x == 1 {{ {} }}", "r.x = u.x + u.y;".repeat(4)).repeat(1000)
    );
    let buffer = "struct S { a: u32 } struct T { all: array<S, 9000000> } @group(0) @binding(0) var<storage> t: T;";
    each_device(|rig| {
        let (mesa, softpipe, swiftshader) =
            (may_be_mesa(rig), is_named(rig, "softpipe"), is_named(rig, "SwiftShader"));
        let mut cases = vec![
            ("", &*chain, mesa, "operations in a chain"),
            ("", &branches, swiftshader, "branches times operations"),
        ];
        let lists = [2049, 1800, 1100].map(list);
        cases.push((&lists[0], "return f(u.x);", mesa, "values in one variable"));
        cases.push((&lists[1], "return f(u.x) + f(u.y);", softpipe, "values in arrays"));
        cases.push((
            &lists[2],
            "return f(u.x) + f(u.y) + f(u.z) + f(u.w);",
            swiftshader || softpipe,
            " in arrays",
        ));
        cases.extend(rig.has_es31().then_some((
            buffer,
            "return vec4(t.all[u.x].a);",
            mesa,
            "members of a buffer",
        )));
        for (declarations, body, applies, measure) in cases {
            match refusal(rig, declarations, body) {
                Some(reason) => assert!(applies && reason.contains(measure), "{measure}: {reason}"),
                None => assert!(!applies, "{measure}"),
            }
        }
    });
}

#[test]
fn calls_that_share_a_variable_are_not_one_long_chain() {
    let steps = "d = min(d, sin(d));".repeat(100);
    let scene = |start| {
        format!(
            "var<private> glow: f32; fn scene(p: f32) -> f32 {{ var d = p; {start} {steps} return d; }}"
        )
    };
    let calls = |call: &str| format!("{} return vec4u(vec4(glow));", call.repeat(30));
    each_device(|rig| {
        assert_eq!(refusal(rig, &scene("glow += 1;"), &calls("_ = scene(1);")), None);
        let through_it = refusal(rig, &scene("d = glow;"), &calls("glow = scene(1);"));
        assert_eq!(
            through_it.is_some_and(|reason| reason.contains("operations in a chain")),
            may_be_mesa(rig)
        );
    });
}

#[test]
fn deeply_nested_branches_are_right_or_refused() {
    each_device(|rig| {
        let renderer = rig.renderer();
        let limit = if renderer.contains("softpipe") {
            32
        } else if renderer.contains("llvmpipe") {
            80
        } else {
            128
        };
        for (count, joint) in
            [(32, "else "), (32, ""), (80, "else "), (80, ""), (120, "else "), (120, "")]
        {
            let branches =
                lines(count, |n, _| format!("if u.x == {n} {{ return vec4({n}); }} {joint}"));
            let body = format!("{branches} {{ return vec4(0); }}");
            let last = [u32::try_from(count).unwrap(); 4];
            let entry = "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4u { return f(vec4u(at)); }";
            let wgsl = covering(&(in_function(&body) + entry));
            // WebKit hides which driver it has.
            let may_refuse = renderer == "WebKit WebGL" && count > 80;
            if count > limit || (may_refuse && rig.try_create(&wgsl, words_target()).is_err()) {
                rig.create_if(false, "nested branches", &wgsl, words_target());
            } else {
                assert_eq!(rig.evaluate("", "vec4u", bytemuck::bytes_of(&last), &body), last);
            }
        }
    });
}

#[test]
fn invalid_wgsl_is_quoted_in_the_error() {
    for source in [
        "fn broken( {",
        &in_function(&"{".repeat(130)),
        "enable dual_source_blending;",
        "var<immediate> a: f32;",
        "@group(0) @binding(0) var t: texture_2d<f32>; fn f(s: texture_storage_2d<r32uint, write>) {} @fragment fn fs() { f(t); }",
        "fn f(t: texture_2d<f32>, s: sampler) { _ = textureSample(t, s, vec2f(), vec2(8, 0)); }",
        "fn f() -> f32 { loop { break; } }",
        "fn f(n: u32) { loop { if n > 0 { continue; } let m = n + 1; continuing { break if m > 2; } } }",
    ] {
        match ShaderModule::new(source, Features::empty()) {
            Err(WgslError::Invalid(text)) => assert!(text.contains(source), "{text}"),
            other => panic!("{other:?}"),
        }
    }
}
