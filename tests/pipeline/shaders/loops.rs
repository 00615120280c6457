//! The shape that loops reach the driver in, and that they still compute the same.

use harness::pipeline::{Rig, each_device, words_target};

use super::{fragment, run, run_over};

/// Each is the body of a function with a variable `sum`, and is followed by the function's result.
/// `step` is 1.
#[rustfmt::skip]
const LOOPS: [(&str, u32); 21] = [
    ("for (var i = 0u; i < u.z; i++) { sum += i * step; }", 21),
    ("while sum < 9 && u.y == 1 { sum += 2 * step; }", 10),
    ("for (var i = 0u; i < 20 / u.z; i++) { sum += step; }", 2),
    ("for (var i = 0u; bump(&sum) < 5 || i < 3; i++) { sum += step; }", 7),
    ("var i = 0u; loop { let before = i; if before >= 3 { break; } i++; sum += before * 10 * step; }", 30),

    ("for (var i = 0u; i < 6; i++) { if i == 2 { continue; } sum += step; if i > 3 { continue; } sum += 10; }", 35),
    ("for (var i = 0u; i < 4; i++) { switch i { case 1u: { continue; } case 2u: { break; } default: { sum += 10; } } sum += step; }", 23),
    ("for (var i = 0u; i < 3; i++) { for (var j = i; j < 3; j++) { if j == 1 { continue; } sum += step; } }", 4),

    ("for (var i = 0u; i < 9; i++) { if i == 1 { continue; } sum += step; if i == 4 { break; } sum += 10; }", 34),
    ("var i = 0u; loop { i++; sum += step; continuing { break if i >= u.z; } }", 7),
    ("loop { sum += 1; let add = step; if sum > 8 { break; } let twice = sum * 2 * add; continuing { sum = twice; } }", 15),
    // These read a counter after a `break`, or come back to it.
    ("var i = 0u; for (; i < 9; i++) { sum += step; if i == u.y { break; } } sum += 10 * i;", 12),
    ("var i = 0u; for (var j = 0; j < 2; j++) { for (; i < 9; i++) { sum += step; if i >= 2 { break; } sum += 10; } }", 24),
    ("var i = 0u; while i < 9 { if i == u.y { i += 2; continue; } sum += step; if i == 4 { break; } i++; }", 3),

    ("for (var i = 0u; i < 9; i++) { sum += step; if i == 2 * u.y { return 10 * sum + i; } } sum = 99;", 32),
    ("for (var i = 0u; i < 3; i++) { sum += step; if i == u.z { return 99; } }", 3),
    ("loop { sum += step; for (var j = 0u; j < 3; j++) { switch j * u.y { case 1u: { return sum + 50; } default: {} } sum += 10; } sum += 100; }", 61),
    ("for (var i = 0u; i < 3; i++) { for (var j = 0u; j < 3; j++) { sum += step; if i + j == 3 * u.y { return sum; } } sum += 10; }", 16),
    ("for (var i = 0u; i < 3; i++) { if u.x == 1 { discard; } sum += step; }", 3),

    // naga writes a `switch` with one body as a loop.
    ("switch u.x { default: { sum += step; if u.y == 1 { break; } sum += 10; } }", 1),
    ("switch u.x { case 0u, default: { sum += step; if u.y == 1 { return sum + 5; } } }", 6),
];

/// Runs all the loops, four to a shader.
fn assert_loops(rig: &mut Rig<'_>, directive: &str, step: &str) {
    for cases in LOOPS.chunks(4) {
        let (mut calls, mut expected) = (["0u"; 4].map(String::from), [0; 4]);
        let mut declarations = format!(
            "{directive}
            fn bump(n: ptr<function, u32>) -> u32 {{ *n += 1; return *n; }}
            fn slope(x: f32) -> u32 {{ return u32(round(dpdx(x))); }}"
        );
        for (index, &(source, sum)) in cases.iter().enumerate() {
            let source = source.replace("step", step);
            declarations +=
                &format!("fn f{index}(x: f32) -> u32 {{ var sum = 0u; {source} return sum; }}");
            (calls[index], expected[index]) = (format!("f{index}(at.x)"), sum);
        }
        let (words, glsl) = run(rig, &declarations, &format!("return vec4({});", calls.join(", ")));
        assert_eq!(words, expected, "{cases:#?}\n{glsl}");
    }
}

#[test]
fn loops_compute_the_same_whatever_their_jumps() {
    each_device(|rig| assert_loops(rig, "", "u.y"));
}

/// In a loop with a jump, ANGLE's Direct3D backend samples mip 0 and makes derivatives 0.
#[test]
fn derivatives_are_right_in_a_loop_with_any_jump() {
    each_device(|rig| {
        // Engines turn the analysis off whether they need to or not.
        let directive = if rig.portable { "diagnostic(off, derivative_uniformity);" } else { "" };
        assert_loops(rig, directive, "slope(x)");
    });
}

/// A driver can only unroll a loop whose condition shows the count, and whose counter steps in
/// every round.
#[test]
fn a_loop_that_counts_shows_its_count_and_always_steps() {
    each_device(|rig| {
        for jump in
            ["", "break;", "continue;", "return vec4u();", "continue; } if u.y == 0 { break;"]
        {
            let body = format!(
                "var sum = 0.0;
                for (var i = 0; i < 6; i++) {{ if u.x == 1 {{ {jump} }} sum += dpdx(at.x); }}
                return vec4(u32(round(sum)));"
            );
            let (words, glsl) = run_over(rig, 2, "", &body);
            assert_eq!(words, [[6; 4]; 4]);
            let (_, from_loop) = glsl.split_once("\n    while((").expect(&glsl);
            let lines: Vec<_> = from_loop.lines().take_while(|line| *line != "    }").collect();
            let step = lines[lines.len() - 1];
            assert!(
                lines[0].contains(" < 6)")
                    && step.starts_with("        local")
                    && step.ends_with(" + 1);"),
                "{glsl}"
            );
        }
    });
}

/// llvmpipe takes minutes over this many loops unless it can unroll them.
#[test]
fn many_calls_of_a_short_loop_are_drawn() {
    each_device(|rig| {
        for (jump, each) in [("break", 1), ("continue", 4)] {
            let function = format!(
                "fn f(x: f32) -> f32 {{
                    var sum = 0.0;
                    for (var i = 0u; i < 5; i++) {{ if i == u.y {{ {jump}; }} sum += dpdx(x); }}
                    return sum;
                }}"
            );
            let calls: String = (1..=24).map(|n| format!(" + f(at.x * {n})")).collect();
            let (words, _) = run(rig, &function, &format!("return vec4(u32(0.5{calls}));"));
            assert_eq!(words, [each * 300; 4], "{jump}");
        }
    });
}

#[test]
fn only_direct3d_gets_a_flag_for_a_break() {
    let body = "var sum = 0.0; loop { sum += dpdx(at.x); if sum > at.w { break; } sum *= 2; } return vec4u(vec4(sum));";
    each_device(|rig| {
        let pipeline = rig.create(&fragment("", body), words_target());
        let glsl = pipeline.glsl(stencilblit::pipeline::Stage::Fragment);

        let may_be_direct3d = rig.renderer().contains("ANGLE") || cfg!(target_family = "wasm");
        assert_eq!(glsl.contains("break;"), !may_be_direct3d, "{glsl}");
    });
}
