//! The replayer, on small traces of our own.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use layer::webgpu::Device;
use serde_json::{Value, json};
use stencilblit::glow::HasContext;

use crate::{assert_refused, each_device};

const WGSL: &str = "
@group(0) @binding(0) var<uniform> colour: vec4f;
@vertex fn vs(@location(0) corner: vec2f) -> @builtin(position) vec4f { return vec4f(corner, 0, 1); }
@fragment fn fs() -> @location(0) vec4f { return colour; }";

fn base64<T: bytemuck::Pod>(values: &[T]) -> String {
    BASE64_STANDARD.encode(bytemuck::cast_slice(values))
}

/// Clears a canvas of 2x1 to blue, and ends its pass with `draw`, which paints the right pixel red.
/// One buffer has the colour, the vertices, the indices, and the arguments of both indirect draws.
fn trace(draw: Value) -> Vec<Value> {
    let floats = [1.0, 0.0, 0.0, 1.0, 9.0, 9.0, -1.0, -1.0, 3.0, -1.0, -1.0, 3.0_f32];
    let attributes = [json!({ "format": "float32x2", "offset": 0, "shaderLocation": 0 })];
    let blue = json!({ "view": { "$": 2 }, "loadOp": "clear", "storeOp": "store", "clearValue": { "r": 0, "g": 0, "b": 1, "a": 1 } });
    vec![
        json!({ "op": "device", "features": [] }),
        json!({ "op": "createTexture", "id": 1, "d": { "size": [2, 1, 1], "format": "bgra8unorm", "usage": 16 } }),
        json!({ "op": "createView", "id": 2, "texture": 1, "d": { "usage": 0 } }),
        json!({ "op": "createBuffer", "id": 3, "d": { "size": 96, "usage": 0x170 } }),
        json!({ "op": "writeBuffer", "buffer": 3, "offset": 0, "data": base64(&floats) }),
        json!({ "op": "writeBuffer", "buffer": 3, "offset": 48, "data": base64(&[0, 1, 2, 3, 1, 0, 0, 0_u32]) }),
        json!({ "op": "createShaderModule", "id": 4, "d": { "code": WGSL } }),
        json!({ "op": "createRenderPipeline", "id": 5, "d": {
            "layout": "auto",
            "vertex": { "module": { "$": 4 }, "buffers": [{ "arrayStride": 8, "attributes": attributes }] },
            "fragment": { "module": { "$": 4 }, "targets": [{ "format": "bgra8unorm" }] },
        } }),
        json!({ "op": "getBindGroupLayout", "id": 6, "pipeline": 5, "index": 0 }),
        json!({ "op": "createBindGroup", "id": 7, "d": {
            "layout": { "$": 6 }, "entries": [{ "binding": 0, "resource": { "buffer": { "$": 3 } } }],
        } }),
        json!({ "op": "renderPass", "d": { "colorAttachments": [blue] }, "steps": [
            ["setScissorRect", 1.5, 0, 1, 1],
            ["executeBundles"],
            ["setPipeline", { "$": 5 }],
            ["setBindGroup", 0, { "$": 7 }],
            ["setVertexBuffer", 0, { "$": 3 }, 24],
            ["setIndexBuffer", { "$": 3 }, "uint32", 48, 12],
            draw,
        ] }),
        json!({ "op": "expect", "texture": 1 }),
    ]
}

fn replay(device: &mut Device, lines: &[impl ToString]) -> Result<Vec<u8>> {
    let text: String = lines.iter().map(|line| line.to_string() + "\n").collect();
    Ok(unsafe { replay::replay(device, text.as_bytes()) }?.into_vec())
}

#[test]
fn each_kind_of_draw_is_replayed() {
    let version = harness::Context::open().gl().version().clone();
    let has_indirect =
        (version.major, version.minor) >= if version.is_embedded { (3, 1) } else { (4, 3) };
    each_device(|device, portable| {
        for draw in [
            json!(["draw", 3]),
            json!(["drawIndexed", 3, 1, 0, 0, 0]),
            json!(["drawIndirect", { "$": 3 }, 60]),
            json!(["drawIndexedIndirect", { "$": 3 }, 60]),
        ] {
            let outcome = replay(device, &trace(draw.clone()));
            if draw[1].is_object() && (portable || !has_indirect) {
                assert_refused(outcome, "line 11: `renderPass`: an indirect draw");
            } else {
                assert_eq!(outcome.unwrap(), [0, 0, 255, 255, 255, 0, 0, 255], "{draw}");
            }
        }
    });
}

#[test]
fn the_first_bad_line_is_named() {
    let _turn = harness::Context::turn();
    let mut device = Device::new(Default::default()).unwrap();
    let good: Vec<_> = trace(json!(["draw", 3])).iter().map(Value::to_string).collect();
    for (line, right, wrong, words) in [
        (1, "device", "dispatch", "unknown call"),
        (2, "}", "", "malformed JSON"),
        (2, "bgra8unorm", "bgra9", "in `format`"),
        (2, "[2,1,1]", "[-2,1,1]", "-2 is no u32"),
        (3, r#""texture":1"#, r#""texture":9"#, "9 names no Texture"),
        (4, "96", "1e15", "too large"),
        (5, r#""data":""#, r#""data":"?"#, "in `data`"),
        (6, "48", "80", "past the buffer"),
        (7, "return colour", "return color", "color"),
        (8, "float32x2", "uint32x2", "`createRenderPipeline`"),
        (10, r#""$":6"#, r#""$":5"#, "names no BindGroupLayout"),
        (11, "executeBundles", "beginOcclusionQuery", "unknown step"),
        (11, r#"["draw",3]"#, r#"["draw",30]"#, "vertex buffer"),
        (11, r#""clear""#, r#""keep""#, "`loadOp` is"),
        (12, r#""op":"expect""#, r#""op":"device""#, "does not end with `expect`"),
    ] {
        let mut lines = good.clone();
        assert!(lines[line - 1].contains(right), "{right}");
        lines[line - 1] = lines[line - 1].replacen(right, wrong, 1);
        let error = format!("{:#}", replay(&mut device, &lines).unwrap_err());
        assert!(error.starts_with(&format!("line {line}: ")) && error.contains(words), "{error}");
    }
}

/// Each member of each call in turn gets a value of the wrong type or size.
#[test]
fn no_damaged_member_causes_a_panic_or_a_gl_error() {
    fn pointers(json: &Value, path: String, all: &mut Vec<String>) {
        let members =
            json.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
        let items = json
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .map(|(at, item)| (at.to_string(), item));
        members
            .chain(items)
            .for_each(|(key, member)| pointers(member, format!("{path}/{key}"), all));
        all.push(path);
    }
    let _turn = harness::Context::turn();
    let (mut device, good) =
        (Device::new(Default::default()).unwrap(), Value::from(trace(json!(["draw", 3]))));
    let mut paths = Vec::new();
    pointers(&good, String::new(), &mut paths);
    for path in paths.iter().filter(|path| !path.is_empty()) {
        for wrong in [json!(null), json!(u32::MAX), json!("x"), json!([[]])] {
            let mut damaged = good.clone();
            *damaged.pointer_mut(path).unwrap() = wrong;
            if let Err(error) = replay(&mut device, damaged.as_array().unwrap()) {
                let error = format!("{error:#}");
                assert!(
                    error.starts_with("line ") && !error.contains("GL error"),
                    "{path}: {error}"
                );
            }
        }
    }
}
