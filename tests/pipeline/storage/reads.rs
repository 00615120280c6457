//! What a shader gets from a buffer.

use harness::pipeline::*;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use super::{STAGES, dynamic, each_context, reading, storage, words};
use crate::host::{self, group, part};

const ALL: &str = "@group(0) @binding(0) var<storage> all: array<u32>;";
/// The length, the first word, the last, and one from far past the end.
const ENDS: &str = "let count = arrayLength(&all);
    return vec4(count, all[0], all[count - 1], all[n + 0x7FFFFFF0]);";

fn ends(first: u32, count: u32) -> [u32; 4] {
    [count, first, first + count - 1, first + count - 1]
}

#[test]
fn each_type_is_where_wgsl_lays_it_out() {
    let declarations = "
        struct Inner { a: u32, @align(8) b: vec2i, @size(12) c: f32 }
        struct Tail { v: vec3u, w: u32, m: mat3x2f }
        struct All {
            first: u32, pair: vec2u, triple: vec3u, packed: u32, small: mat2x2f, large: mat3x3f,
            pairs: array<vec2u, 3>, inner: array<Inner, 2>, tail: array<Tail>,
        }
        @group(0) @binding(0) var<storage> all: All;
        fn bits(x: f32) -> u32 { return bitcast<u32>(x) & 0xFFFF; }
        fn through(p: ptr<storage, Tail>) -> u32 { return (*p).w; }";
    let body = "let inner = all.inner[n % 2];
        let tail = all.tail[n];
        let pairs = all.pairs;
        var rows = array(
            vec4(all.first, all.pair.y, all.triple[n + 2], all.packed),
            vec4(bits(all.small[n].y), bits(all.large[n + 1][n]), pairs[n].x, all.pairs[n + 1].y),
            vec4(inner.a, u32(inner.b.y), bits(inner.c), u32(all.inner[n - 1].b.x)),
            vec4(tail.v.z, through(&all.tail[n]), bits(tail.m[2].y), arrayLength(&all.tail)),
        );
        return rows[n] & vec4(0xFFFF);";
    // `small` is at word 8, `large` at 12, `pairs` at 24, `inner` at 30 in steps of 8, and `tail` at 48
    // in steps of 12.
    let expected = [[0, 3, 6, 7], [11, 21, 26, 29], [30, 33, 34, 40], [86, 87, 93, 4]];
    each_context(|rig| {
        // Each word is a normal float, whose low half is its index.
        let buffer = storage(rig, (0..99).map(|index| 0x4000_0000 + index));
        for stage in STAGES {
            let pipeline = rig.create(&reading(stage, declarations, body), words_target());
            let group = group(&pipeline, 0, &[buffer.into()]);
            assert_eq!(
                words(rig, &[(&pipeline, &group, &[][..]); 4]).unwrap(),
                expected,
                "{stage:?}"
            );
        }
    });
}

/// The sizes end inside a texel, with and without more bytes after them, and go past one row of a copy
/// and past a buffer texture.
#[test]
fn no_read_leaves_a_range_of_any_size_at_any_dynamic_offset() {
    const COUNT: u32 = 50_001;
    each_context(|rig| {
        let buffer = storage(rig, 0..COUNT);
        for stage in STAGES {
            let pipeline = rig.create(&reading(stage, ALL, ENDS), dynamic());
            for count in [1, 17, 4096, 4113, 49_937] {
                let group = group(&pipeline, 0, &[part(buffer, 256, 4 * u64::from(count))]);
                let last = (COUNT - 64 - count) / 64;
                let steps = [last, 0, last / 2, last.min(1), last / 3, last, last / 5];
                let offsets = steps.map(|step| [256 * step]);
                let draws = offsets.each_ref().map(|offset| (&pipeline, &group, &offset[..]));
                let expected = steps.map(|step| ends(64 + 64 * step, count));
                assert_eq!(words(rig, &draws).unwrap(), expected, "{stage:?}, {count} words");
            }
        }
    });
}

#[test]
fn every_word_of_a_long_buffer_is_in_its_place() {
    let body = "var wrong = 0u;
        for (var at = n; at < arrayLength(&all); at += 4) { wrong += u32(all[at] != at); }
        return vec4(wrong, arrayLength(&all), 0, 0);";
    each_context(|rig| {
        let buffer = storage(rig, 0..20_003);
        for stage in STAGES {
            let pipeline = rig.create(&reading(stage, ALL, body), words_target());
            let group = group(&pipeline, 0, &[buffer.into()]);
            let seen = words(rig, &[(&pipeline, &group, &[][..]); 4]).unwrap();
            assert_eq!(seen, [[0, 20_003, 0, 0]; 4], "{stage:?}");
        }
    });
}

#[test]
fn a_write_between_two_encoders_reaches_the_second_and_not_the_first() {
    each_context(|rig| {
        for (stage, count) in STAGES.into_iter().flat_map(|stage| [(stage, 4), (stage, 5000)]) {
            let (gl, pipeline) = (rig.gl, rig.create(&reading(stage, ALL, ENDS), words_target()));
            let (buffer, canvas) =
                (storage(rig, 0..count), canvas::Canvas::new(gl, 2, &[glow::RGBA32UI], 1));
            let group = group(&pipeline, 0, &[buffer.into()]);
            for x in 0..2 {
                let draw = |encoder: &mut Encoder<'_>| unsafe {
                    gl.viewport(x, 0, 1, 1);
                    encoder.set_bind_group(0, &group, &[])?;
                    encoder.draw(3, 1, 0, 0)
                };
                rig.encode(&pipeline, draw).unwrap();
                unsafe {
                    gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer.raw));
                    gl.buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, 0, &(x + 7).to_le_bytes());
                }
            }
            let firsts: Vec<_> = canvas.words(0)[..2].iter().map(|words| words[1]).collect();
            assert_eq!(firsts, [0, 7], "{stage:?}, {count} words");
        }
    });
}

#[test]
fn buffers_and_textures_take_turns_on_the_same_units() {
    let texture = "@group(0) @binding(1) var image: texture_2d<f32>;";
    let blue = "u32(textureLoad(image, vec2(0), 0).z * 255 + 0.5)";
    let second = "@group(0) @binding(2) var<storage> other: vec4u;";
    each_context(|rig| {
        let image = host::labelled(
            rig,
            TextureDescriptor::new(ColorFormat::Rgba8Unorm, [1; 3], host::ORDINARY),
        );
        let image = host::view(image, TextureViewDescriptor::default());
        let [all, other] = [storage(rig, 100..108).into(), storage(rig, 200..204).into()];
        for stage in STAGES {
            let cases: [(String, String, Vec<&BindingResource>); 4] = [
                (ALL.into(), "all[n]".into(), vec![&all]),
                (texture.into(), blue.into(), vec![&image]),
                (
                    [ALL, texture, second].concat(),
                    format!("all[1] + {blue} + other.w"),
                    vec![&all, &image, &other],
                ),
                (ALL.into(), "arrayLength(&all)".into(), vec![&all]),
            ];
            let made = cases.map(|(declarations, value, resources)| {
                let wgsl = reading(stage, &declarations, &format!("return vec4({value});"));
                let pipeline = rig.create(&wgsl, words_target());
                (group(&pipeline, 0, &Vec::from_iter(resources.into_iter().cloned())), pipeline)
            });
            let draws = [0, 1, 0, 2, 1, 3, 0].map(|at| (&made[at].1, &made[at].0, &[][..]));
            let expected = [100, 20, 102, 324, 20, 8, 106].map(|word| [word; 4]);
            assert_eq!(words(rig, &draws).unwrap(), expected, "{stage:?}");
        }
    });
}

/// WebGL lets no pixel transfer read such a buffer.
#[test]
fn a_buffer_of_indices_can_be_read_too() {
    const COUNT: u32 = 300_001;
    each_context(|rig| {
        let range = canvas::index_buffer(rig.gl, bytemuck::cast_slice(&Vec::from_iter(0..COUNT)));
        let buffer =
            HostBuffer::new(range.buffer, range.size, BufferUsages::INDEX | BufferUsages::STORAGE);
        let pipeline = rig.create(&reading(Stage::Vertex, ALL, ENDS), words_target());
        let group = group(&pipeline, 0, &[part(buffer, 256, range.size - 256)]);
        assert_eq!(words(rig, &[(&pipeline, &group, &[])]).unwrap(), [ends(64, COUNT - 64)]);
    });
}

#[test]
fn a_copy_adds_nothing_to_the_hosts_occlusion_query() {
    let wgsl = format!(
        "{ALL} {PAINT_WHITE}
        @vertex fn vs() -> @builtin(position) vec4f {{ return vec4(f32(all[4999])); }}"
    );
    each_context(|rig| {
        let (gl, pipeline) = (rig.gl, rig.create(&wgsl, serde_json::json!({})));
        let (group, _canvas) =
            (group(&pipeline, 0, &[storage(rig, 0..5000).into()]), rig.canvas(1));
        let query = unsafe { gl.create_query() }.unwrap();
        let outcome = rig.encode(&pipeline, |encoder| unsafe {
            gl.begin_query(glow::ANY_SAMPLES_PASSED, query);
            encoder.set_bind_group(0, &group, &[])?;
            let outcome = encoder.draw(3, 1, 0, 0);
            gl.end_query(glow::ANY_SAMPLES_PASSED);
            outcome
        });
        assert_eq!(outcome, Ok(()));
        // A browser gives the result only in a later task.
        #[cfg(not(target_family = "wasm"))]
        assert_eq!(unsafe { gl.get_query_parameter_u32(query, glow::QUERY_RESULT) }, 0);
    });
}

#[test]
fn a_buffer_that_has_no_slot_needs_a_bind_group() {
    each_device(|rig| {
        let pipeline = rig.create(&reading(Stage::Fragment, ALL, ENDS), words_target());
        assert_eq!(pipeline.slots().len(), usize::from(rig.has_es31()));
        if !rig.has_es31() {
            let outcome = rig.encode(&pipeline, |encoder| unsafe { encoder.draw(3, 1, 0, 0) });
            host::assert_unsupported(outcome, "needs a bind group");
        }
    });
}
