//! What passes between the stages, and the built-ins around them.

use harness::pipeline::*;
use serde_json::json;

/// A module that hands `value` from each `index` of a covering triangle to the fragment's red.
fn passing(attributes: &str, value: &str, w: &str) -> String {
    format!(
        "{COVER}
        struct Out {{ @builtin(position) at: vec4f, @location(15) {attributes} value: f32, @location(3) unread: f32 }}
        @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{ return Out(cover(index) * {w}, {value}, 1); }}
        @fragment fn fs(@location(15) {attributes} value: f32) -> @location(0) vec4f {{
            return vec4f(value, 0, 0, 1);
        }}"
    )
}

#[test]
fn a_flat_value_comes_from_the_first_vertex() {
    let value = "0.2 + 0.2 * f32(index)";
    each_device(|rig| {
        for attribute in ["@interpolate(flat)", "@interpolate(flat, first)"] {
            let pipeline = rig.create(&passing(attribute, value, "1"), json!({}));
            assert_eq!(rig.pixel(&pipeline)[0], 51);
        }
        let either = rig.create(&passing("@interpolate(flat, either)", value, "1"), json!({}));
        assert!([51, 153].contains(&rig.pixel(&either)[0]));
    });
}

#[test]
fn linear_interpolation_ignores_perspective() {
    // The pixel's centre weighs the vertices 1/2, 1/4 and 1/4, and the second has a w of 4.
    let (value, w) = ("f32(index == 1)", "select(1.0, 4.0, index == 1)");
    each_device(|rig| {
        for (attribute, red) in
            [("@interpolate(linear)", 64), ("", 20), ("@interpolate(perspective, centroid)", 20)]
        {
            let pipeline = rig.create(&passing(attribute, value, w), json!({}));
            assert_near(rig.pixel(&pipeline), [red, 0, 0, 255]);
        }
    });
}

#[test]
fn sample_built_ins_work_with_one_sample_and_with_four() {
    let masking = covering(
        "override keep: u32;
        struct Out { @location(0) colour: vec4f, @builtin(sample_mask) mask: u32 }
        @fragment fn fs(@builtin(sample_mask) mask: u32) -> Out { return Out(vec4f(1), mask & keep); }",
    );
    let indexing = covering(
        "@fragment fn fs(@builtin(sample_index) index: u32) -> @location(0) vec4f { return vec4f(f32(index == 0)); }",
    );
    let members = |count: u32, constants| {
        json!({
            "multisample": { "count": count },
            "fragment": { "constants": constants, "targets": [{ "format": "rgba8unorm" }] },
        })
    };
    each_device(|rig| {
        let cases = [
            (&masking, json!({ "keep": 1 }), WHITE, 64),
            (&masking, json!({ "keep": 14 }), CLEAR, 191),
            (&indexing, json!({}), WHITE, 64),
        ];
        for (wgsl, constants, with_one, with_four) in cases {
            let pipeline = rig.create(wgsl, members(1, constants.clone()));
            assert_eq!(rig.pixel(&pipeline), with_one);

            let Some(canvas) = rig.multisampled_canvas() else { continue };
            let needs =
                if rig.is_desktop_from((3, 3)) { "OpenGL 4.0" } else { "GL_OES_sample_variables" };
            let has = rig.has_extension(needs) || rig.is_desktop_from((4, 0));
            if let Some(pipeline) = rig.create_if(has, needs, wgsl, members(4, constants)) {
                rig.draw(&pipeline, 3);
                assert_near(canvas.resolved()[0], [with_four; 4]);
            }
        }
    });
}

#[test]
fn clip_distances_cut_a_triangle() {
    let wgsl = format!(
        "enable clip_distances; {COVER} {PAINT_WHITE}
        struct Out {{ @builtin(position) at: vec4f, @builtin(clip_distances) clip: array<f32, 2> }}
        @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{
            return Out(cover(index), array(cover(index).x, cover(index).y));
        }}"
    );
    each_device(|rig| {
        let extension = "GL_EXT_clip_cull_distance";
        if let Some(pipeline) = rig.create_if(rig.has_state(extension), extension, &wgsl, json!({}))
        {
            let canvas = rig.canvas(2);
            rig.draw(&pipeline, 3);
            assert_eq!(picture(&canvas), [".#", ".."]);
        }
    });
}

#[test]
fn names_never_reach_the_glsl() {
    let long = "x".repeat(2000);
    let wgsl = covering(&format!(
        "struct GL_ES {{ gl_Position: f32, größe: f32 }}
        const webgl_scale = 0.5;
        var<private> _fs2p_location0 = 1.0;
        fn main(naga_vs_first_instance: GL_ES) -> f32 {{ return naga_vs_first_instance.größe; }}
        @fragment fn fs() -> @location(0) vec4f {{
            let _e1 = main(GL_ES(0, _fs2p_location0));
            var {long} = _e1 * webgl_scale * 2;
            return vec4f({long});
        }}"
    ));
    each_device(|rig| {
        let label = "*/\n#error \0";
        let pipeline = rig.create(&wgsl, json!({ "label": label }));
        assert_eq!((pipeline.label(), rig.pixel(&pipeline)), (label, WHITE));
    });
}
