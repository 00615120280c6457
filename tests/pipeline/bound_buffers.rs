//! Buffers in bind groups, and the rules of `setBindGroup` and of a draw.

use harness::pipeline::*;
use serde_json::{Value, json};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use crate::host::*;

const FIRST: Binding = Binding { group: 0, binding: 0 };

/// Paints the bytes of a 4-byte uniform.
fn word() -> String {
    painting(&["<uniform> word: u32"], "unpack4x8unorm(word)")
}

fn with_layout(buffers: &[Value]) -> Value {
    let entry = |(binding, each)| json!({ "binding": binding, "visibility": 2, "buffer": each });
    json!({ "layout": [buffers.iter().enumerate().map(entry).collect::<Vec<_>>()] })
}

#[test]
fn a_four_byte_buffer_needs_no_padding() {
    each_device(|rig| {
        let pipeline = rig.create(&word(), json!({}));
        let words = [[1_u8, 2, 3, 4], [5, 6, 7, 8]];
        let [first, second] = words.map(|word| group(&pipeline, 0, &[buffer(rig, &word).into()]));
        let draws = [&first, &second, &first].map(|group| (&pipeline, group, &[][..]));
        assert_eq!(colours(rig, &draws).unwrap(), [words[0], words[1], words[0]]);

        let padded = HostBuffer { size: 4, ..buffer(rig, &[9_u8; 16]) };
        assert_eq!(colour(rig, &pipeline, &[padded.into()]), Ok([9; 4]));
    });
}

#[test]
fn a_buffer_that_is_written_between_passes_is_read_anew() {
    each_device(|rig| {
        let (pipeline, uniform) = (rig.create(&word(), json!({})), buffer(rig, &[1_u8; 4]));
        assert_eq!(colour(rig, &pipeline, &[uniform.into()]), Ok([1; 4]));
        unsafe {
            rig.gl.bind_buffer(glow::UNIFORM_BUFFER, Some(uniform.raw));
            rig.gl.buffer_sub_data_u8_slice(glow::UNIFORM_BUFFER, 0, &[2; 4]);
        }
        assert_eq!(colour(rig, &pipeline, &[uniform.into()]), Ok([2; 4]));
    });
}

#[test]
fn dynamic_offsets_go_in_order_of_binding_and_add_to_the_groups_own() {
    let wgsl = painting(
        &["<uniform> a: u32", "<uniform> b: u32", "<uniform> c: u32"],
        "vec4f(vec4(a & 255, b & 255, c & 255, 0)) / 255",
    );
    let dynamic = json!({ "hasDynamicOffset": true });
    each_device(|rig| {
        let pipeline =
            rig.create(&wgsl, with_layout(&[dynamic.clone(), json!({}), dynamic.clone()]));
        let numbers = numbered(rig, 4);
        let group = group(&pipeline, 0, &[0, 512, 256].map(|offset| part(numbers, offset, 4)));
        let draws = [&[0, 0][..], &[768, 0], &[256, 512]].map(|each| (&pipeline, &group, each));
        assert_eq!(colours(rig, &draws).unwrap(), [[1, 3, 2, 0], [4, 3, 2, 0], [2, 3, 4, 0]]);

        let binding = Binding { group: 0, binding: 2 };
        for (offsets, error) in [
            (&[0][..], DrawError::DynamicOffsetCount { count: 1, expected: 2 }),
            (&[0, 4], DrawError::UnalignedDynamicOffset { binding, offset: 4, alignment: 256 }),
            (&[0, 768], DrawError::DynamicOffsetTooLarge { binding, offset: 768, most: 512 }),
        ] {
            assert_eq!(colours(rig, &[(&pipeline, &group, offsets)]), Err(error));
        }
    });
}

#[test]
fn a_group_follows_a_change_of_program() {
    let declarations = ["<uniform> a: u32", "<uniform> b: u32"];
    each_device(|rig| {
        let [by_a, by_b] = ["unpack4x8unorm(a)", "unpack4x8unorm(b)"].map(|colour| {
            rig.create(&painting(&declarations, colour), with_layout(&[json!({}), json!({})]))
        });
        assert_eq!(by_a.slots()[0].index, by_b.slots()[0].index);
        let numbers = numbered(rig, 3);
        let group = group(&by_a, 0, &[0, 256].map(|offset| part(numbers, offset, 4)));
        let draws = [&by_a, &by_b, &by_a].map(|pipeline| (pipeline, &group, &[][..]));
        assert_eq!(colours(rig, &draws).unwrap(), [[1; 4], [2; 4], [1; 4]]);
    });
}

/// The test moves a binding behind the encoder's back, and sees that it stays moved.
#[test]
fn a_binding_that_has_not_changed_is_not_sent_again() {
    each_device(|rig| {
        let (gl, pipeline) = (rig.gl, rig.create(&word(), json!({})));
        let [given, planted] = [1_u8, 2].map(|byte| buffer(rig, &[byte; 16]));
        let (equal, canvas) =
            ([(); 2].map(|()| group(&pipeline, 0, &[given.into()])), rig.canvas(1));
        let outcome = rig.encode(&pipeline, |encoder| unsafe {
            encoder.set_bind_group(0, &equal[0], &[])?;
            encoder.draw(3, 1, 0, 0)?;
            gl.bind_buffer_base(glow::UNIFORM_BUFFER, pipeline.slots()[0].index, Some(planted.raw));
            encoder.set_bind_group(0, &equal[1], &[])?;
            encoder.draw(3, 1, 0, 0)
        });
        assert_eq!((outcome, canvas.colours(0)[0]), (Ok(()), [2; 4]));
    });
}

#[test]
fn a_draw_refuses_groups_that_do_not_fit_and_the_encoder_goes_on() {
    each_device(|rig| {
        let [automatic, twin] = [(); 2].map(|()| rig.create(&word(), json!({})));
        let [explicit, sized] = [json!({}), json!({ "minBindingSize": 4 })]
            .map(|entry| rig.create(&word(), with_layout(&[entry])));
        let uniform = buffer(rig, &[7_u8; 4]);
        let whole = |pipeline| Some(group(pipeline, 0, &[uniform.into()]));
        let too_small = DrawError::BindingTooSmall { binding: FIRST, needed: 4, size: 3 };
        let cases = [
            (&explicit, None, DrawError::MissingBindGroup { index: 0 }),
            (&explicit, whole(&sized), DrawError::IncompatibleBindGroup { index: 0 }),
            (&automatic, whole(&twin), DrawError::ExclusiveLayout { index: 0 }),
            (&automatic, whole(&sized), DrawError::ExclusiveLayout { index: 0 }),
            (&sized, whole(&automatic), DrawError::ExclusiveLayout { index: 0 }),
            (&explicit, Some(group(&explicit, 0, &[part(uniform, 0, 3)])), too_small),
        ];
        let canvas = rig.canvas(1);
        let outcome = rig.encode(&explicit, |encoder| unsafe {
            encoder.use_bind_groups();
            assert_eq!(encoder.draw(0, 0, 0, 0), Err(DrawError::MissingBindGroup { index: 0 }));
            let limit = DrawError::GroupIndexTooLarge { index: 4, limit: 4 };
            assert_eq!(encoder.set_bind_group(4, None, &[]), Err(limit));
            for (pipeline, group, error) in cases {
                encoder.set_pipeline(pipeline);
                encoder.set_bind_group(0, group.as_ref(), &[])?;
                assert_eq!(encoder.draw(3, 1, 0, 0), Err(error));
            }
            assert_eq!(canvas.colours(0)[0], CLEAR);
            encoder.set_bind_group(0, whole(&explicit).as_ref(), &[])?;
            encoder.draw(3, 1, 0, 0)
        });
        assert_eq!((outcome, canvas.colours(0)[0]), (Ok(()), [7; 4]));
    });
}

#[test]
fn an_empty_group_in_the_layout_need_not_be_set() {
    each_device(|rig| {
        let pipeline = rig.create(&word().replace("@group(0)", "@group(2)"), json!({}));
        let (last, canvas) =
            (group(&pipeline, 2, &[buffer(rig, &[3_u8; 4]).into()]), rig.canvas(1));
        assert!(pipeline.bind_group_layout(3).is_none());
        let outcome = rig.encode(&pipeline, |encoder| {
            encoder.set_bind_group(2, &last, &[])?;
            unsafe { encoder.draw(3, 1, 0, 0) }
        });
        assert_eq!((outcome, canvas.colours(0)[0]), (Ok(()), [3; 4]));
    });
}

#[test]
fn storage_ranges_have_their_exact_length_and_may_not_alias() {
    let wgsl = painting(
        &["<storage> source: array<u32>", "<storage, read_write> sink: vec2u"],
        "copy()",
    ) + "fn copy() -> vec4f { sink = vec2(source[0], arrayLength(&source)); return vec4f(1); }";
    each_device(|rig| {
        let Some(pipeline) = rig.create_if(rig.has_es31(), "OpenGL ES 3.1", &wgsl, json!({}))
        else {
            return;
        };
        let numbers = numbered(rig, 3);
        assert_eq!(
            colour(rig, &pipeline, &[part(numbers, 256, 12), part(numbers, 0, 256)]),
            Ok(WHITE)
        );
        assert_eq!(harness::read_buffer(rig.gl, numbers.raw, 8), [2, 2, 2, 2, 3, 0, 0, 0]);
        assert_eq!(
            colour(rig, &pipeline, &[part(numbers, 256, 12), part(numbers, 0, 260)]),
            Err(DrawError::AliasedBinding {
                written: Binding { binding: 1, ..FIRST },
                other: FIRST
            })
        );
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn a_draw_that_changes_its_bind_group_allocates_nothing() {
    let declarations = ["<uniform> word: u32", " image: texture_2d<f32>"];
    let wgsl = painting(&declarations, "unpack4x8unorm(word) + textureLoad(image, vec2(0), 0)");
    let entries = json!([
        { "binding": 0, "visibility": 2, "buffer": { "hasDynamicOffset": true } },
        { "binding": 1, "visibility": 2, "texture": {} },
    ]);
    each_device(|rig| {
        let (pipeline, numbers) =
            (rig.create(&wgsl, json!({ "layout": [entries] })), numbered(rig, 2));
        let groups = (0..100_u8).map(|byte| {
            let image = mipmapped(
                rig,
                ColorFormat::Rgba8Unorm,
                TextureUsages::TEXTURE_BINDING,
                &[&[byte; 4]],
            );
            group(
                &pipeline,
                0,
                &[part(numbers, 0, 4), view(image, TextureViewDescriptor::default())],
            )
        });
        let (groups, canvas): (Vec<_>, _) = (groups.collect(), rig.canvas(1));
        let mut allocations = |draws| {
            let frame = |encoder: &mut Encoder<'_>| {
                (0_u32..draws).zip(groups.iter().cycle()).try_for_each(|(index, group)| {
                    encoder.set_bind_group(0, group, &[index % 2 * 256])?;
                    unsafe { encoder.draw(3, 1, 0, 0) }
                })
            };
            allocation_counter::measure(|| rig.encode(&pipeline, frame).unwrap()).count_total
        };
        // The first frame sizes the device's tables.
        allocations(100);
        assert_eq!(allocations(1), allocations(1000));
        assert_eq!(canvas.colours(0)[0], [101; 4]);
    });
}
