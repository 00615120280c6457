//! `@interpolate(flat)` takes each primitive's first vertex, by rotation where GL cannot be told.

use harness::pipeline::*;
use serde_json::json;
use stencilblit::pipeline::*;

use crate::host::*;

const SIDE: u32 = 16;

/// Each vertex has a place and a number. A fragment shows the number, its `vertex_index` if `index`
/// says so, and its facing.
fn pipeline(rig: &mut Rig<'_>, topology: &str, index: &str) -> RenderPipeline {
    let argument = if index == "index" { "@builtin(vertex_index) index: u32" } else { "" };
    let wgsl = format!(
        "struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) numbers: vec2u }}
        @vertex fn vs(@location(0) vertex: vec4u, {argument}) -> Out {{
            let at = vec2f(vertex.xy) / 2 / {SIDE} * 2 - 1;
            return Out(vec4(at.x, -at.y, 0.5, 1), vec2(vertex.z, {index}));
        }}
        @fragment fn fs(out: Out, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {{
            return vec4f(vec2f(out.numbers) / 255, f32(is_front), 1);
        }}"
    );
    let attributes = json!([{ "format": "uint8x4", "offset": 0, "shaderLocation": 0 }]);
    let buffers = json!([{ "arrayStride": 4, "attributes": attributes }]);
    rig.create(
        &wgsl,
        json!({ "vertex": { "buffers": buffers }, "primitive": { "topology": topology } }),
    )
}

/// Vertices at these places, in half pixels, numbered from 100.
fn vertices(rig: &Rig<'_>, places: impl Iterator<Item = [u8; 2]>) -> BufferRange {
    buffer(rig, &places.zip(100..).map(|([x, y], number)| [x, y, number, 0]).collect::<Vec<_>>())
        .range()
}

/// The counter-clockwise triangle that covers the centre of pixel `x` of row 0, and no other.
fn triangle_at(x: u8) -> [[u8; 2]; 3] {
    [[2 * x, 0], [2 * x + 1, 3], [2 * x + 2, 0]]
}

#[test]
fn lists_and_strips_without_indices_from_any_first_vertex() {
    each_device(|rig| {
        let along = |index: u8| [4 * index, 1];
        // The topology, its vertices, how far apart its primitives start, and the pixel of the first.
        type Case<'a> = (&'a str, &'a dyn Fn(u8) -> [u8; 2], u8, fn(u8) -> u8);
        let cases: [Case<'_>; 4] = [
            ("triangle-list", &|index| triangle_at(index / 3)[usize::from(index % 3)], 3, |n| n),
            ("triangle-strip", &|index| [2 * index + 1, 4 * (index % 2)], 1, |n| n + 1),
            ("line-list", &|index| along(index / 2 + index % 2), 2, |n| 2 * n + 1),
            ("line-strip", &along, 1, |n| 2 * n + 1),
        ];
        for (topology, place, step, pixel) in cases {
            let pipeline = pipeline(rig, topology, "index");
            let corners = if topology.starts_with("line") { 2 } else { 3 };
            for first in 0..4 {
                let range = vertices(rig, (0..first).map(|_| [0; 2]).chain((0..14).map(place)));
                let canvas = rig.canvas(harness::int(SIDE));
                rig.encode(&pipeline, |encoder| unsafe {
                    encoder.set_vertex_buffer(0, range)?;
                    // A short draw first, so that the next one outgrows what was made for it.
                    encoder.draw(corners.into(), 1, first.into(), 0)?;
                    encoder.draw((3 * step + corners + step - 1).into(), 1, first.into(), 0)
                })
                .unwrap();
                let pixels = canvas.colours(0);
                for primitive in 0..4 {
                    let is_upper = topology == "triangle-strip" && primitive % 2 == 1;
                    let at =
                        usize::from(pixel(primitive)) + if is_upper { SIDE as usize } else { 0 };
                    let vertex = first + primitive * step;
                    assert_eq!(
                        pixels[at],
                        [100 + vertex, vertex, 255, 255],
                        "{topology} from {first}"
                    );
                }
                assert_eq!(pixels[usize::from(pixel(4)) + 1], CLEAR, "{topology} from {first}");
            }
        }
    });
}

/// A browser gives a query's result only in a later task.
#[test]
#[cfg(not(target_family = "wasm"))]
fn the_hosts_occlusion_query_counts_a_rotated_draw_and_not_the_rotation() {
    use stencilblit::glow::{self, HasContext};
    each_device(|rig| {
        let (gl, flat) = (rig.gl, pipeline(rig, "triangle-list", "0"));
        let range = vertices(rig, triangle_at(1).into_iter());
        for (indices, expected) in [([0_u32, 0, 0], 0), ([0, 1, 2], 1)] {
            let indices = canvas::index_buffer(gl, bytemuck::cast_slice(&indices));
            let (_canvas, query) =
                (rig.canvas(harness::int(SIDE)), unsafe { gl.create_query() }.unwrap());
            rig.encode(&flat, |encoder| unsafe {
                encoder.set_vertex_buffer(0, range)?;
                encoder.set_index_buffer(indices, IndexFormat::Uint32)?;
                gl.begin_query(glow::ANY_SAMPLES_PASSED, query);
                let outcome = encoder.draw_indexed(3, 1, 0, 0, 0);
                gl.end_query(glow::ANY_SAMPLES_PASSED);
                outcome
            })
            .unwrap();
            assert_eq!(unsafe { gl.get_query_parameter_u32(query, glow::QUERY_RESULT) }, expected);
        }
    });
}

#[test]
fn random_indexed_batches_each_take_their_first_index() {
    each_device(|rig| {
        let (flat, plain) = (
            pipeline(rig, "triangle-list", "0"),
            rig.create(
                &painting(&[], "vec4f(0)"),
                json!({ "fragment": { "targets": [{ "format": "rgba8unorm", "writeMask": 0 }] } }),
            ),
        );
        let range = vertices(rig, [[0; 2]; 2].into_iter().chain((0..16).flat_map(triangle_at)));
        let mut random = fastrand::Rng::with_seed(19);
        for (format, skipped, base) in
            [(IndexFormat::Uint16, 1, 2), (IndexFormat::Uint16, 2, 0), (IndexFormat::Uint32, 1, 0)]
        {
            let turns: Vec<u8> = (0..16).map(|_| random.u8(..3)).collect();
            let corners =
                (0..48).map(|at: u8| at / 3 * 3 + (at + turns[usize::from(at / 3)]) % 3 + 2 - base);
            let size = format.size() as usize;
            let widen = |index: u8| u32::from(index).to_le_bytes().into_iter().take(size);
            let bytes: Vec<_> =
                vec![0; 1 + skipped].into_iter().chain(corners).flat_map(widen).collect();
            let whole = canvas::index_buffer(rig.gl, &bytes);
            let indices =
                BufferRange { offset: size as u64, size: whole.size - size as u64, ..whole };
            let canvas = rig.canvas(harness::int(SIDE));
            rig.encode(&flat, |encoder| unsafe {
                encoder.set_vertex_buffer(0, range)?;
                encoder.set_index_buffer(indices, format)?;
                for (first, count) in [(8, 1), (9, 2), (11, 5), (0, 3), (3, 5)] {
                    encoder.set_pipeline(&flat);
                    encoder.draw_indexed(
                        3 * count,
                        1,
                        3 * first + u32::try_from(skipped).unwrap(),
                        base.into(),
                        0,
                    )?;
                    if first % 2 == 1 {
                        encoder.set_pipeline(&plain);
                        encoder.draw_indexed(3, 1, 0, 0, 0)?;
                    }
                }
                Ok(())
            })
            .unwrap();
            let expected =
                (0..).zip(turns).map(|(index, turn)| [102 + 3 * index + turn, 0, 255, 255]);
            assert_eq!(canvas.colours(0)[..16], Vec::from_iter(expected), "{format:?}");
        }
    });
}

#[test]
fn indexed_lines_see_indices_that_were_written_between_encoders() {
    use stencilblit::glow::{self, HasContext};
    each_device(|rig| {
        let pipeline = pipeline(rig, "line-list", "index");
        let (range, indices) =
            (vertices(rig, [[0, 1], [8, 1]].into_iter()), canvas::index_buffer(rig.gl, &[0; 4]));
        for first in [0_u8, 1] {
            unsafe {
                rig.gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(indices.buffer));
                rig.gl.buffer_sub_data_u8_slice(
                    glow::COPY_WRITE_BUFFER,
                    0,
                    &[first, 0, 1 - first, 0],
                );
            }
            let canvas = rig.canvas(harness::int(SIDE));
            rig.encode(&pipeline, |encoder| {
                encoder.set_vertex_buffer(0, range)?;
                encoder.set_index_buffer(indices, IndexFormat::Uint16)?;
                unsafe { encoder.draw_indexed(2, 1, 0, 0, 0) }
            })
            .unwrap();
            assert_eq!(canvas.colours(0)[2], [100 + first, first, 255, 255]);
        }
    });
}

#[test]
fn what_cannot_be_rotated_is_refused() {
    let wgsl = format!(
        "{COVER} struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) index: u32 }}
        @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{ return Out(cover(index % 3), index); }}
        @fragment fn fs(out: Out) -> @location(0) vec4f {{ return vec4f(f32(out.index % 251) / 255); }}"
    );
    each_device(|rig| {
        let (pipeline, canvas) = (rig.create(&wgsl, json!({})), rig.canvas(1));
        rig.encode(&pipeline, |encoder| unsafe { encoder.draw(3, 1, 251 * 9000 + 6, 0) }).unwrap();
        assert_eq!(canvas.colours(0), [[6; 4]], "far from the first vertex");
        if !rig.has_state("GL_ANGLE_provoking_vertex") {
            let huge = rig.encode(&pipeline, |encoder| unsafe { encoder.draw(1 << 30, 1, 0, 0) });
            assert_unsupported(huge, "rotated");
            let arguments = buffer(rig, &[3_u32, 1, 0, 0]).range();
            let indirect =
                rig.encode(&pipeline, |encoder| unsafe { encoder.draw_indirect(arguments) });
            assert_unsupported(indirect, "an indirect draw");
        }
    });
}
