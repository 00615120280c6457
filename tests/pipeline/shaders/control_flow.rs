//! The shape that branches and loops reach the driver in, and that they still compute the same.

use harness::pipeline::{Rig, each_device, words_target};
use stencilblit::pipeline::Stage;

use super::fragment;

const U: [u32; 4] = [0, 1, 7, u32::MAX];

/// What `body` returns with [`U`] in `u`, and its GLSL.
pub fn run(rig: &mut Rig<'_>, declarations: &str, body: &str) -> ([u32; 4], String) {
    let with_u = format!("{declarations} @group(0) @binding(0) var<uniform> u: vec4u;");
    let pipeline = rig.create(&fragment(&with_u, body), words_target());
    let words = rig.evaluate(declarations, "vec4u", bytemuck::bytes_of(&U), body);
    (words, pipeline.glsl(Stage::Fragment).to_owned())
}

#[test]
fn select_and_logical_operators_take_no_branch() {
    let most = u32::MAX;
    #[rustfmt::skip]
    let cases = [
        ("vec4(select(u.z, u.w, u.x == 0), select(u.z, u.w, u.x == 1), select(u.xy, u.zw, u.y == 1))", [most, 7, 7, most]),
        ("vec4u(select(vec4i(u), vec4(-2), u > vec4(1)))", [0, 1, most - 1, most - 1]),
        ("vec4u(vec4(select(2.0, 3.0, u.x == 0), select(2.0, 3.0, u.x == 1), select(vec2(4.0), vec2(5.0), u.y == 1)))", [3, 2, 5, 5]),
        // The value that is not chosen may be infinite or no number at all.
        ("vec4u(vec2(select(1.0, 1 / f32(u.x), u.x > 0), select(bitcast<f32>(u.w), 2.0, u.x == 0)).xyxy)", [1, 2, 1, 2]),
        ("vec4u(select(u == vec4(0), u == vec4(7), u.y == 1) | ((u > vec4(0)) & (u < vec4(7))))", [0, 1, 1, 0]),
        ("vec4u(vec4(u.x == 0 && u.y == 0, u.x == 0 && u.y == 1, u.x == 1 || u.y == 0, !(u.x == 0) || u.y == 1))", [0, 1, 0, 1]),
        ("vec4u(vec4(u.x == 1 || (u.y == 1 && (u.z == 0 || u.z == 7)), true && u.x == 1, false || u.x == 0, true || u.x == 1))", [1, 0, 1, 1]),
        ("vec4(u.z / u.x, u32(i32(u.z) % i32(u.w)), extractBits(u.w, u.z, u.x), insertBits(u.z, u.w, u.y, u.x))", [7, 0, 0, 7]),
    ];
    each_device(|rig| {
        for (expression, expected) in cases {
            let (words, glsl) = run(rig, "", &format!("return {expression};"));
            assert_eq!(words, expected, "{expression}");
            assert!(!["?", "if (", "&&", "||"].iter().any(|each| glsl.contains(each)), "{glsl}");
        }
    });
}

#[test]
fn a_right_side_with_an_effect_runs_only_when_it_must() {
    let declarations =
        "var<private> calls: u32; fn note(n: u32) -> bool { calls += n; return true; }";
    let body = "let all = vec4(u.x == 1 && note(1), u.x == 0 && note(2), u.x == 0 || note(4), u.x == 1 || note(8));
        return vec4u(all) * calls;";
    each_device(|rig| assert_eq!(run(rig, declarations, body).0, [0, 10, 10, 10]));
}

/// Each adds to `sum`, and is followed by what that comes to. `step` is 1.
#[rustfmt::skip]
const LOOPS_WITH_A_TEST: [(&str, u32); 8] = [
    ("for (var i = 0u; i < u.z; i++) { sum += i * step; }", 21),
    ("while sum < 9 && u.y == 1 { sum += 2 * step; }", 10),
    ("for (var i = 0u; i < 20 / u.z; i++) { sum += step; }", 2),
    ("for (var i = 0u; bump(&sum) < 5 || i < 3; i++) { sum += step; }", 7),
    ("for (var i = 0u; i < 6; i++) { if i == 2 { continue; } sum += step; if i > 3 { continue; } sum += 10; }", 35),
    ("for (var i = 0u; i < 4; i++) { switch i { case 1u: { continue; } case 2u: { break; } default: { sum += 10; } } sum += step; }", 23),
    ("for (var i = 0u; i < 3; i++) { for (var j = i; j < 3; j++) { if j == 1 { continue; } sum += step; } }", 4),
    ("var i = 0u; loop { let before = i; if before >= 3 { break; } i += step; sum += before * 10; }", 30),
];

#[rustfmt::skip]
const LOOPS_WITH_A_BREAK: [(&str, u32); 3] = [
    ("for (var i = 0u; i < 9; i++) { if i == 1 { continue; } sum += step; if i == 4 { break; } sum += 10; }", 34),
    ("loop { sum += step; continuing { break if sum >= u.z; } }", 7),
    ("loop { sum += step; if sum > 8 { break; } let twice = sum * 2; continuing { sum = twice; } }", 15),
];

fn assert_loop(rig: &mut Rig<'_>, (source, sum): (&str, u32), step: &str) -> String {
    let declarations = "fn bump(n: ptr<function, u32>) -> u32 { *n += 1; return *n; }
        fn slope(x: f32) -> u32 { return 1 + u32(fwidth(x)); }";
    let body = format!("var sum = 0u; {} return vec4(sum);", source.replace("step", step));
    let (words, glsl) = run(rig, declarations, &body);
    assert_eq!(words, [sum; 4], "{source}");
    glsl
}

/// In a loop with a jump, ANGLE's Direct3D backend samples mip 0 and makes derivatives 0.
fn has_jump(glsl: &str) -> bool {
    let breaks = glsl.matches("break;").count();
    let cases = glsl.matches("case ").count() + glsl.matches("default:").count();
    glsl.contains("while(true") || glsl.contains("continue;") || breaks > cases
}

#[test]
fn a_loop_with_no_break_of_its_own_has_a_real_condition() {
    each_device(|rig| {
        for case in LOOPS_WITH_A_TEST {
            let glsl = assert_loop(rig, case, "u.y");
            assert!(!has_jump(&glsl), "{glsl}");
        }
        // A driver can only unroll a loop whose condition shows the count.
        let glsl = assert_loop(rig, ("for (var i = 0; i < 6; i++) { sum += step; }", 6), "u.y");
        assert!(
            glsl.lines().any(|line| line.contains("while((") && line.contains(" < 6)")),
            "{glsl}"
        );
    });
}

#[test]
fn a_loop_that_takes_a_derivative_has_no_jump() {
    each_device(|rig| {
        for case in LOOPS_WITH_A_BREAK {
            assert!(has_jump(&assert_loop(rig, case, "u.y")));
            let glsl = assert_loop(rig, case, "slope(f32(sum))");
            assert!(!has_jump(&glsl), "{glsl}");
        }
    });
}
