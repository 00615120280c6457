//! Topologies, indices, instances and vertex formats.

use harness::pipeline::canvas::{Canvas, buffer, index_buffer};
use harness::pipeline::*;
use serde_json::{Value, json};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

/// Takes positions in pixels of a 4x4 canvas, from its top left.
const IN_PIXELS: &str = "
    @vertex fn vs(@location(0) at: vec2f) -> @builtin(position) vec4f {
        return vec4f(at.x / 2 - 1, 1 - at.y / 2, 0, 1);
    }
    @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";

fn in_pixels(primitive: Value) -> Value {
    let attribute = json!({ "format": "float32x2", "offset": 0, "shaderLocation": 0 });
    json!({ "primitive": primitive, "vertex": { "buffers": [{ "arrayStride": 8, "attributes": [attribute] }] } })
}

fn floats(gl: &glow::Context, values: &[[f32; 2]]) -> BufferRange {
    buffer(gl, bytemuck::cast_slice(values))
}

#[test]
fn points_and_lines_land_on_their_pixels() {
    // The lines end off the canvas, where the rules for end points cannot matter.
    let lines = [[-1.0, 0.5], [6.0, 0.5], [1.5, -2.0], [1.5, 6.0]];
    let strip = [[-1.0, 0.5], [6.0, 0.5], [6.0, -1.0], [-1.0, -1.0], [-1.0, 2.5], [6.0, 2.5]];
    each_device(|rig| {
        for (topology, vertices, expected) in [
            ("point-list", &[[0.5, 0.5], [2.5, 3.5]][..], ["#...", "....", "....", "..#."]),
            ("line-list", &lines, ["####", ".#..", ".#..", ".#.."]),
            ("line-strip", &strip, ["####", "....", "####", "...."]),
        ] {
            let pipeline = rig
                .create(IN_PIXELS, in_pixels(json!({ "topology": topology, "cullMode": "front" })));
            let (canvas, range) = (rig.canvas(4), floats(rig.gl, vertices));
            rig.encode(&pipeline, |encoder| {
                encoder.set_vertex_buffer(0, range)?;
                unsafe { encoder.draw(vertices.len().try_into().unwrap(), 1, 0, 0) }
            })
            .unwrap();
            assert_eq!(picture(&canvas), expected, "{topology}");
        }
    });
}

#[test]
fn the_largest_index_restarts_a_strip() {
    let row = |y| [[0.0, y], [4.0, y]];
    let quads = [0.0, 1.0, 3.0, 4.0].map(row).concat();
    let lines = [0.5, 0.5, 3.5, 3.5].map(|y| [[-1.0, y], [5.0, y]]).concat();
    // The first two indices are skipped, one by the buffer's offset and one by the draw.
    let indices = [7, 7, 0, 1, 2, 3, u32::MAX, 4, 5, 6, 7];
    each_device(|rig| {
        for (topology, vertices) in [("triangle-strip", &quads), ("line-strip", &lines)] {
            for (name, format) in [("uint16", IndexFormat::Uint16), ("uint32", IndexFormat::Uint32)]
            {
                let primitive = json!({ "topology": topology, "stripIndexFormat": name });
                let pipeline = rig.create(IN_PIXELS, in_pixels(primitive));
                let size = format.size();
                let bytes = indices.map(|index| index.to_le_bytes()[..size as usize].to_vec());
                let whole = index_buffer(rig.gl, &bytes.concat());
                let range = BufferRange {
                    offset: size.into(),
                    size: whole.size - u64::from(size),
                    ..whole
                };
                let (canvas, vertices) = (rig.canvas(4), floats(rig.gl, vertices));
                rig.encode(&pipeline, |encoder| {
                    encoder.set_vertex_buffer(0, vertices)?;
                    encoder.set_index_buffer(range, format)?;
                    unsafe { encoder.draw_indexed(9, 1, 1, 0, 0) }
                })
                .unwrap();
                assert_eq!(picture(&canvas), ["####", "....", "....", "####"], "{topology} {name}");
            }
        }
    });
}

/// One point that covers a canvas of one pixel, and shows `value`.
pub fn showing(inputs: &str, value: &str) -> String {
    format!(
        "struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) value: vec4u }}
        @vertex fn vs({inputs}) -> Out {{ return Out(vec4f(0, 0, 0, 1), {value}); }}
        @fragment fn fs(out: Out) -> @location(0) vec4u {{ return out.value; }}"
    )
}

pub fn points(buffers: Value) -> Value {
    let mut members = words_target();
    members["primitive"] = json!({ "topology": "point-list" });
    members["vertex"] = json!({ "buffers": buffers });
    members
}

/// A vertex buffer of one `u32`.
pub fn stream(location: u32, stride: u32, step: &str) -> Value {
    let attribute = json!({ "format": "uint32", "offset": 0, "shaderLocation": location });
    json!({ "arrayStride": stride, "stepMode": step, "attributes": [attribute] })
}

#[test]
fn a_stride_of_0_stands_still_past_65535_instances() {
    let wgsl = showing(
        "@location(0) fixed: u32, @builtin(instance_index) index: u32",
        "vec4(fixed, index, 0, 0)",
    )
    .replace("vec4f(0, 0, 0, 1)", "vec4f(0, 0, select(2.0, 0.0, index == 65536), 1)");
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, points(json!([stream(0, 0, "instance")])));
        let (numbers, canvas) = (
            buffer(rig.gl, &[7, 0, 0, 0, 8, 0, 0, 0]),
            Canvas::new(rig.gl, 1, &[glow::RGBA32UI], 1),
        );
        let outcome = rig.encode(&pipeline, |encoder| {
            encoder.set_vertex_buffer(0, numbers)?;
            unsafe { encoder.draw(1, 65537, 0, 0) }
        });
        let clamps = unsafe { rig.gl.get_parameter_string(glow::RENDERER) }.contains("V3D");
        match clamps && !rig.has_es31() {
            true => crate::host::assert_unsupported(outcome, "an arrayStride of 0"),
            false => assert_eq!((outcome, canvas.words(0)[0]), (Ok(()), [7, 65536, 0, 0])),
        }
    });
}

#[test]
fn first_and_base_values_reach_attributes_and_built_ins() {
    let inputs = "@location(0) vertex: u32, @location(1) instance: u32, @location(2) fixed: u32";
    let members =
        points(json!([stream(0, 4, "vertex"), stream(1, 4, "instance"), stream(2, 0, "vertex")]));
    each_device(|rig| {
        let [by_instance, by_vertex] = ["instance_index", "vertex_index"].map(|built_in| {
            let inputs = format!("{inputs}, @builtin({built_in}) index: u32");
            rig.create(&showing(&inputs, "vec4(vertex, instance, fixed, index)"), members.clone())
        });
        let numbers: Vec<u32> = (100..116).collect();
        let numbers =
            BufferRange { offset: 8, size: 56, ..buffer(rig.gl, bytemuck::cast_slice(&numbers)) };
        let indices = index_buffer(rig.gl, bytemuck::cast_slice(&[5_u16, 6]));
        let has_base_vertex = rig.has_state("GL_OES_draw_elements_base_vertex");
        let canvas = Canvas::new(rig.gl, 1, &[glow::RGBA32UI], 1);
        // The last vertex of the last instance is what stays.
        let mut run = |pipeline, base_vertex: Option<i32>| {
            rig.encode(pipeline, |encoder| unsafe {
                (0..3).try_for_each(|slot| encoder.set_vertex_buffer(slot, numbers))?;
                encoder.set_index_buffer(indices, IndexFormat::Uint16)?;
                encoder.draw(1, 1, 0, 1)?;
                match base_vertex {
                    Some(base) => encoder.draw_indexed(2, 3, 0, base, 7),
                    None => encoder.draw(2, 3, 4, 7),
                }
            })
            .map(|()| canvas.words(0)[0])
        };
        let [by_instance, by_vertex] = [&by_instance, &by_vertex];
        assert_eq!(run(by_instance, None), Ok([107, 111, 102, 9]));
        assert_eq!(run(by_vertex, None), Ok([107, 111, 102, 5]));
        assert_eq!(run(by_vertex, Some(0)), Ok([108, 111, 102, 6]));
        assert_eq!(run(by_instance, Some(3)), Ok([111, 111, 102, 9]));
        assert_eq!(run(by_instance, Some(-2)), Ok([106, 111, 102, 9]));
        assert_eq!(run(by_vertex, Some(3)), Ok([111, 111, 102, 9]));
        assert_eq!(run(by_vertex, Some(-2)), Ok([106, 111, 102, 4]));
        match run(by_instance, Some(-4)) {
            Err(DrawError::Unsupported(Unsupported::Missing { needs, .. })) if !has_base_vertex => {
                assert_eq!(needs, "GL_OES_draw_elements_base_vertex")
            }
            outcome => assert_eq!(outcome, Ok([104, 111, 102, 9])),
        }
    });
}

/// What a shader reads from `bytes`, worked out from the format's name alone.
fn decode(name: &str, bytes: [u8; 16]) -> [f64; 4] {
    let (kind, shape) = name.split_at(name.find(char::is_numeric).unwrap());
    let widths = match shape.trim_end_matches("-bgra").split_once('x') {
        _ if shape == "10-10-10-2" => vec![10, 10, 10, 2],
        Some((bits, count)) => vec![bits.parse().unwrap(); count.parse().unwrap()],
        None => vec![shape.parse::<u32>().unwrap()],
    };
    let (mut rest, mut values) = (u128::from_le_bytes(bytes), [0.0, 0.0, 0.0, 1.0]);
    for (value, bits) in values.iter_mut().zip(widths) {
        let largest = u32::MAX >> (32 - bits);
        let raw = u32::try_from(rest & u128::from(largest)).unwrap();
        let signed = f64::from((raw << (32 - bits)).cast_signed() >> (32 - bits));
        rest >>= bits;
        *value = match (kind, bits) {
            ("uint", _) => raw.into(),
            ("sint", _) => signed,
            ("unorm", _) => f64::from(raw) / f64::from(largest),
            ("snorm", _) => (signed / f64::from(largest / 2)).max(-1.0),
            (_, 32) => f32::from_bits(raw).into(),
            // A normal half, widened.
            _ => f32::from_bits((raw >> 15 << 31) | (((raw & 0x7FFF) << 13) + (112 << 23))).into(),
        };
    }
    if name.ends_with("bgra") {
        values.swap(0, 2);
    }
    values
}

#[test]
fn every_vertex_format_reads_as_its_name_says() {
    let bytes = [
        0x80, 0xC1, 0x22, 0xB3, 0x14, 0x45, 0xF6, 0x37, 0x78, 0xA9, 0x0A, 0xCB, 0x9C, 0x3D, 0x5E,
        0x41,
    ];
    each_device(|rig| {
        let canvas = Canvas::new(rig.gl, 1, &[glow::RGBA32UI], 1);
        let range = buffer(rig.gl, &[&[0; 4], &bytes[..]].concat());
        for format in VertexFormat::ALL {
            let (scalar, widen): (_, fn(u32) -> f64) = match format.kind() {
                ScalarKind::Float => ("f32", |bits| f32::from_bits(bits).into()),
                ScalarKind::Sint => ("i32", |bits| bits.cast_signed().into()),
                ScalarKind::Uint => ("u32", f64::from),
            };
            let attribute = |location| json!({ "format": format.name(), "offset": 4, "shaderLocation": location });
            let inputs = format!("@location(9) all: vec4<{scalar}>, @location(2) first: {scalar}");
            let pipeline = rig.create(
                &showing(&inputs, "bitcast<vec4u>(vec4(first, all.yzw))"),
                points(json!([null, { "arrayStride": 20, "attributes": [attribute(9), attribute(2)] }])),
            );
            rig.encode(&pipeline, |encoder| {
                encoder.set_vertex_buffer(1, range)?;
                unsafe { encoder.draw(1, 1, 0, 0) }
            })
            .unwrap();
            let (actual, expected) = (canvas.words(0)[0].map(widen), decode(format.name(), bytes));
            let is_near = actual
                .iter()
                .zip(expected)
                .all(|(actual, expected)| (actual - expected).abs() < 1e-6);
            assert!(is_near, "{format}: {actual:?} is not {expected:?}");
        }
    });
}

#[test]
fn a_draw_that_webgpu_forbids_draws_nothing() {
    use DrawError::*;
    each_device(|rig| {
        let primitive = json!({ "topology": "triangle-strip", "stripIndexFormat": "uint16" });
        let pipeline = rig.create(IN_PIXELS, in_pixels(primitive));
        let (canvas, range) =
            (rig.canvas(4), floats(rig.gl, &[[0.0, 0.0], [9.0, 0.0], [0.0, 9.0]]));
        unsafe {
            let mut encoder = rig.device.begin(rig.gl).unwrap();
            assert_eq!(encoder.draw(3, 1, 0, 0), Err(MissingPipeline));
            encoder.set_pipeline(&pipeline);
            assert_eq!(encoder.draw(3, 1, 0, 0), Err(MissingVertexBuffer { slot: 0 }));
            assert_eq!(
                encoder.set_vertex_buffer(8, range),
                Err(SlotTooLarge { slot: 8, limit: 8 })
            );
            let odd = BufferRange { offset: 2, ..range };
            assert_eq!(
                encoder.set_vertex_buffer(0, odd),
                Err(UnalignedOffset { offset: 2, alignment: 4 })
            );
            encoder.set_vertex_buffer(0, range).unwrap();
            assert_eq!(
                encoder.draw(3, 1, 1, 0),
                Err(VertexBufferTooSmall { slot: 0, needed: 32, size: 24 })
            );
            assert!(matches!(encoder.draw(3, u32::MAX, 0, 0), Err(Unsupported(_))));
            assert_eq!(encoder.draw_indexed(3, 1, 0, 0, 0), Err(MissingIndexBuffer));
            encoder.set_index_buffer(range, IndexFormat::Uint32).unwrap();
            assert!(matches!(encoder.draw_indexed(3, 1, 0, 0, 0), Err(StripIndexFormat { .. })));
            encoder.set_index_buffer(range, IndexFormat::Uint16).unwrap();
            assert_eq!(
                encoder.draw_indexed(3, 1, 10, 0, 0),
                Err(IndexBufferTooSmall { needed: 26, size: 24 })
            );
            assert_eq!(encoder.draw(3, 0, 0, 0), Ok(()));
            assert_eq!(canvas.colours(0), [CLEAR; 16]);
            encoder.draw(3, 1, 0, 0).unwrap();
            encoder.finish();
        }
        assert_eq!(canvas.colours(0), [WHITE; 16]);
    });
}

/// The first program has no use for the colour. On Direct3D, ANGLE then misses it in the second.
#[test]
fn an_attribute_is_right_in_an_indexed_draw_after_one_that_did_not_use_it() {
    let place = "struct Out { @builtin(position) at: vec4f, @location(0) colour: vec4f }
        @vertex fn vs(@location(0) at: vec2f, @location(1) colour: vec4f) -> Out { return Out(vec4(at, 0, 1), colour); }";
    let pass_on = "@fragment fn fs(out: Out) -> @location(0) vec4f { return out.colour; }";
    let attributes = json!([
        { "format": "float32x2", "offset": 0, "shaderLocation": 0 },
        { "format": "unorm8x4", "offset": 8, "shaderLocation": 1 },
    ]);
    let members =
        json!({ "vertex": { "buffers": [{ "arrayStride": 12, "attributes": attributes }] } });
    let vertex = |index: u8| {
        let [x, y] = [[-1_f32, -1.0], [3.0, -1.0], [-1.0, 3.0]][usize::from(index % 3)];
        [x.to_le_bytes(), y.to_le_bytes(), [index / 3 * 50; 4]].concat()
    };
    each_device(|rig| {
        // Plain GL fails this there too, though ANGLE counts the attribute as active in both programs.
        if rig.renderer().contains("Direct3D11") && rig.renderer().contains("llvmpipe") {
            return println!("NOT CHECKED: DXVK over lavapipe reads the attribute's first vertex");
        }
        let pipelines = [PAINT_WHITE, pass_on]
            .map(|fragment| rig.create(&[place, fragment].concat(), members.clone()));
        let vertices = buffer(rig.gl, &(0..9).flat_map(vertex).collect::<Vec<_>>());
        let indices = index_buffer(rig.gl, bytemuck::bytes_of(&[3_u16, 4, 5, 6, 7, 8]));
        let canvas = rig.canvas(1);
        rig.encode(&pipelines[0], |encoder| unsafe {
            encoder.set_vertex_buffer(0, vertices)?;
            encoder.set_index_buffer(indices, IndexFormat::Uint16)?;
            encoder.draw_indexed(3, 1, 0, 0, 0)?;
            encoder.set_pipeline(&pipelines[1]);
            encoder.draw_indexed(3, 1, 3, 0, 0)
        })
        .unwrap();
        assert_eq!(canvas.colours(0), [[100; 4]]);
    });
}
