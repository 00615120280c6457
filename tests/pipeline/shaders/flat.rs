//! Which plain `flat` values need the first vertex. Core ES 3.0 cannot give it to an indexed strip,
//! and refuses those.

use harness::pipeline::{COVER, canvas, each_device};
use serde_json::json;
use stencilblit::pipeline::IndexFormat;

use crate::host::assert_unsupported;

#[test]
fn a_flat_value_is_refused_only_if_it_differs_and_is_seen() {
    let read = "return vec4f(f32(all.value));";
    let cases = [
        (true, "out.value = instance + per_instance + still;", read),
        (true, "out.value = twice(instance); out.other = twice(index);", read),
        (true, "for (var i = 0u; i < 3; i++) { out.value += i; out.other += index; }", read),
        (true, "set_to(&out.other, index); set_to(&out.value, instance);", read),
        (true, "out.value = index;", "let unused = all.value; return all.at;"),
        (false, "out.value = index;", read),
        (false, "out.value = per_vertex;", read),
        (false, "out.value = array(1u, 2, 3)[index];", read),
        (false, "if index == 0 { out.value = 1; }", read),
        (false, "if index == 0 { return out; } out.value = 1;", read),
        (false, "loop { out.value++; if out.value > index { break; } }", read),
        (
            false,
            "for (var i = 0u; i < 2; i++) { switch index { case 0u: { continue; } default: {} } out.value++; }",
            read,
        ),
        (
            false,
            "var late = 0u; for (var i = 0u; i < 2; i++) { out.value = late; late = index; }",
            read,
        ),
        (false, "var list: array<u32, 3>; list[index] = 1; out.value = list[0];", read),
        (false, "var v = vec2u(); v.y = index; out.value = v.yx.x;", read),
        (false, "kept = index; out.value = recall();", read),
        (false, "if index == 0 { set_to(&out.value, 1); }", read),
        (false, "out.value = index;", "if all.value == 0 { discard; } return all.at;"),
    ];
    let buffer = |location: u32, step, stride: u32| {
        let attribute = json!({ "format": "uint32", "offset": 0, "shaderLocation": location });
        json!({ "arrayStride": stride, "stepMode": step, "attributes": [attribute] })
    };
    let buffers = [buffer(0, "vertex", 4), buffer(1, "instance", 4), buffer(2, "vertex", 0)];
    each_device(|rig| {
        for (is_same, vertex, fragment) in cases {
            let wgsl = format!(
                "{COVER}
                struct Out {{
                    @builtin(position) at: vec4f,
                    @location(0) @interpolate(flat) value: u32,
                    @location(1) @interpolate(flat, either) other: u32,
                }}
                var<private> kept: u32;
                fn recall() -> u32 {{ return kept; }}
                fn twice(n: u32) -> u32 {{ return 2 * n; }}
                fn set_to(place: ptr<function, u32>, n: u32) {{ *place = n; }}
                @vertex fn vs(
                    @builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32,
                    @location(0) per_vertex: u32, @location(1) per_instance: u32, @location(2) still: u32,
                ) -> Out {{ var out: Out; out.at = cover(index); {vertex} return out; }}
                @fragment fn fs(all: Out) -> @location(0) vec4f {{ {fragment} }}"
            );
            println!("{vertex} {fragment}");
            let extension = "GL_ANGLE_provoking_vertex";
            let primitive = json!({ "topology": "triangle-strip", "stripIndexFormat": "uint32" });
            let members = json!({ "vertex": { "buffers": buffers }, "primitive": primitive });
            let (pipeline, _canvas) = (rig.create(&wgsl, members), rig.canvas(1));
            let (zeros, indices) =
                (canvas::buffer(rig.gl, &[0; 4]), canvas::index_buffer(rig.gl, &[0; 4]));
            let outcome = rig.encode(&pipeline, |encoder| {
                (0..3).try_for_each(|slot| encoder.set_vertex_buffer(slot, zeros))?;
                encoder.set_index_buffer(indices, IndexFormat::Uint32)?;
                unsafe { encoder.draw_indexed(1, 1, 0, 0, 0) }
            });
            match is_same || rig.has_state(extension) {
                true => outcome.unwrap(),
                false => assert_unsupported(outcome, extension),
            }
        }
    });
}
