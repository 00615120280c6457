//! The shape that branches reach the driver in, and that they still compute the same.

use harness::pipeline::each_device;

use super::run;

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
