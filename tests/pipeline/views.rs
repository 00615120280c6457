//! Views that GL cannot bind or attach as they are. With `portable` each one is a copy, and without
//! it a GL view where the driver has them.

use harness::pipeline::*;
use serde_json::json;
use stencilblit::glow::HasContext;
use stencilblit::pipeline::TextureViewDimension::{self, Cube, CubeArray, D2, D2Array, D3};
use stencilblit::pipeline::*;
use stencilblit::{Aspect, DepthStencilFormat};

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;
const SRGB: ColorFormat = ColorFormat::Rgba8UnormSrgb;
const WHOLE: TextureViewDescriptor = TextureViewDescriptor {
    format: None,
    dimension: None,
    usage: None,
    aspect: Aspect::All,
    base_mip: 0,
    mip_count: None,
    base_layer: 0,
    layer_count: None,
};

fn layered(dimension: TextureViewDimension, layers: u32) -> TextureDescriptor {
    TextureDescriptor {
        mips: 3,
        dimension,
        ..TextureDescriptor::new(RGBA, [4, 4, layers], ORDINARY)
    }
}

fn part(
    dimension: TextureViewDimension,
    [base_layer, layers]: [u32; 2],
    base_mip: u32,
) -> TextureViewDescriptor {
    TextureViewDescriptor {
        dimension: Some(dimension),
        base_layer,
        layer_count: Some(layers),
        base_mip,
        ..WHOLE
    }
}

fn nearest(rig: &Rig<'_>) -> BindingResource {
    unsafe { rig.device.create_sampler(rig.gl, &SamplerDescriptor::default()) }.unwrap().into()
}

/// Each reads the first texel of the view's last layer in its second mip.
fn readers(rig: &mut Rig<'_>) -> [(TextureViewDimension, RenderPipeline); 3] {
    [
        (D2, "2d", "vec2f(0.1)"),
        (D2Array, "2d_array", "vec2f(0.1), textureNumLayers(t) - 1"),
        (Cube, "cube", "vec3f(0.8, 0.8, -1)"),
    ]
    .map(|(dimension, name, place)| {
        let declarations = [&format!(" t: texture_{name}<f32>")[..], " s: sampler"];
        let wgsl = painting(&declarations, &format!("textureSampleLevel(t, s, {place}, 1)"));
        (dimension, rig.create(&wgsl, json!({})))
    })
}

#[test]
fn any_layers_of_any_texture_are_sampled_in_any_dimension() {
    each_device(|rig| {
        let (readers, sampler) = (readers(rig), nearest(rig));
        for (own, layers) in [(D2, 1), (D2Array, 1), (D2Array, 6), (D2Array, 8), (Cube, 6)] {
            let made = labelled(rig, layered(own, layers));
            for (dimension, pipeline) in &readers {
                let counts = match dimension {
                    D2 => 1..=1,
                    Cube => 6..=6,
                    _ => 1..=layers,
                };
                let ranges =
                    counts.filter(|count| *count <= layers && [1, 2, 6, 8].contains(count));
                for (count, mip) in ranges.flat_map(|count| [(count, 0), (count, 1)]) {
                    for base in [0, layers - count] {
                        let seen =
                            [view(made, part(*dimension, [base, count], mip)), sampler.clone()];
                        assert_eq!(
                            colour(rig, pipeline, &seen),
                            Ok(label([0, 0, base + count - 1, mip + 1])),
                            "{count} layers from {base} of {own:?} as {dimension:?}, from mip {mip}"
                        );
                    }
                }
            }
        }
    });
}

#[test]
fn cube_arrays_are_made_and_viewed_where_shaders_can_read_them() {
    let last = "textureSampleLevel(t, s, vec3f(0.8, 0.8, -1), textureNumLayers(t) - 1, 0)";
    let wgsl = painting(&[" t: texture_cube_array<f32>", " s: sampler"], last);
    each_device(|rig| {
        let pipeline = match rig.try_create(&wgsl, json!({})) {
            Ok(pipeline) => pipeline,
            Err(error) => return assert!(!rig.has_es31(), "{error}"),
        };
        let sampler = nearest(rig);
        for own in [CubeArray, D2Array] {
            let made = labelled(rig, layered(own, 18));
            for [base, count] in [[0, 18], [3, 12]] {
                let seen = [view(made, part(CubeArray, [base, count], 0)), sampler.clone()];
                assert_eq!(colour(rig, &pipeline, &seen), Ok(label([0, 0, base + count - 1, 0])));
            }
        }
    });
}

#[test]
fn a_view_has_its_own_size_and_counts() {
    let counts =
        "vec4f(vec4(textureDimensions(t), textureNumLayers(t), textureNumLevels(t))) / 255";
    each_device(|rig| {
        let pipeline = rig.create(&painting(&[" t: texture_2d_array<f32>"], counts), json!({}));
        let made = texture(rig, TextureDescriptor { size: [13, 5, 5], ..layered(D2Array, 5) });
        let groups = [(part(D2Array, [1, 3], 1)), WHOLE]
            .map(|each| group(&pipeline, 0, &[view(made, each)]));
        let draws = [0, 1, 0].map(|index| (&pipeline, &groups[index], &[][..]));
        assert_eq!(colours(rig, &draws).unwrap(), [[6, 2, 3, 2], [13, 5, 5, 3], [6, 2, 3, 2]]);
    });
}

#[test]
fn a_view_sees_each_write_between_passes_even_under_a_reused_name() {
    each_device(|rig| {
        let ([(_, pipeline), ..], sampler) = (readers(rig), nearest(rig));
        for round in [0, 100] {
            let made = texture(rig, layered(D2Array, 2));
            let seen = [view(made, part(D2, [1, 1], 0)), sampler.clone()];
            for value in [round + 1, round + 2] {
                fill(rig, made, |_| vec![value; 4]);
                assert_eq!(colour(rig, &pipeline, &seen), Ok([value; 4]));
            }
            let stencilblit::Texture::Texture(raw) = made.raw else { unreachable!() };
            unsafe { rig.gl.delete_texture(raw) };
        }
    });
}

/// As engines make mips: each is drawn from the one before, through a view of any dimension.
#[test]
fn one_mip_is_sampled_while_the_next_is_drawn() {
    let brighter = |texture, layer| {
        painting(
            &[texture],
            &format!("textureLoad(t, vec2(0), {layer} 0) + vec4(0, 0, 8. / 255, 0)"),
        )
    };
    each_device(|rig| {
        let flat = rig.create(&brighter(" t: texture_2d<f32>", ""), json!({}));
        let array = rig.create(&brighter(" t: texture_2d_array<f32>", "0,"), json!({}));
        let mutable = mutable(rig, layered(D2, 1));
        let textures = [(D2, 1), (Cube, 6), (D2Array, 2)]
            .map(|(own, layers)| texture(rig, layered(own, layers)));
        for made in textures.into_iter().chain([mutable]) {
            for (dimension, pipeline) in [(D2, &flat), (D2Array, &array)] {
                fill(rig, made, |at| label(at).to_vec());
                let layer = made.descriptor.size[2] - 1;
                for mip in 1..3 {
                    let source = TextureViewDescriptor {
                        mip_count: Some(1),
                        ..part(dimension, [layer, 1], mip - 1)
                    };
                    let target =
                        ColorAttachment::new(image(made, mip, layer), Operations::clear([0.0; 4]));
                    run(rig, pass([target], None), |each| {
                        triangle(each, pipeline, &[view(made, source)])
                    })
                    .unwrap();
                }
                assert_eq!(
                    read(rig, made, 2, layer),
                    [label([0, 0, layer, 16])],
                    "{made:?} {dimension:?}"
                );
            }
        }
    });
}

#[test]
fn one_layer_is_sampled_in_the_middle_of_a_pass_that_draws_another() {
    let wgsl = painting(&[" t: texture_2d<f32>"], "textureLoad(t, vec2(1), 0)");
    each_device(|rig| {
        let (white, copying) =
            (rig.create(&covering(PAINT_WHITE), json!({})), rig.create(&wgsl, json!({})));
        let made = labelled(rig, layered(D2Array, 2));
        let target = ColorAttachment::new(image(made, 1, 0), Operations::clear([0.0; 4]));
        run(rig, pass([target], None), |encoder| {
            encoder.set_scissor_rect([0, 0, 2, 1])?;
            triangle(encoder, &white, &[])?;
            encoder.set_viewport([1.0, 0.0, 1.0, 2.0], [0.0, 1.0])?;
            triangle(encoder, &copying, &[image(made, 1, 1).into()])
        })
        .unwrap();
        assert_eq!(read(rig, made, 1, 0), [WHITE, label([1, 1, 1, 1]), CLEAR, CLEAR]);
    });
}

#[test]
fn srgb_is_turned_on_or_off_for_reading_and_for_drawing() {
    let load = painting(&[" t: texture_2d<f32>"], "textureLoad(t, vec2(0), 0)");
    each_device(|rig| {
        let reading = rig.create(&load, json!({}));
        for (own, other, read_as, stored) in [(RGBA, SRGB, 55, 188), (SRGB, RGBA, 128, 128)] {
            let plain = TextureDescriptor::new(own, [2, 1, 1], ORDINARY);
            let made = texture(rig, TextureDescriptor { view_format: Some(other), ..plain });
            fill(rig, made, |_| vec![128; 4]);
            let seen =
                made.view(&TextureViewDescriptor { format: Some(other.into()), ..WHOLE }).unwrap();
            assert_near(
                colour(rig, &reading, &[seen.clone().into()]).unwrap(),
                [read_as, read_as, read_as, 128],
            );

            let members = json!({ "fragment": { "targets": [{ "format": other.name() }] } });
            let grey = rig.create(&painting(&[], "vec4(0.5, 0.5, 0, 1)"), members);
            run(rig, pass([ColorAttachment::new(seen, Operations::LOAD)], None), |encoder| {
                encoder.set_scissor_rect([1, 0, 1, 1])?;
                triangle(encoder, &grey, &[])
            })
            .unwrap();
            let [kept, drawn] = read(rig, made, 0, 0)[..] else { unreachable!() };
            assert_eq!(kept, [128; 4]);
            assert_near(drawn, [stored, stored, 0, 255]);
        }
    });
}

#[test]
fn a_slice_of_a_volume_is_drawn_in_either_format() {
    each_device(|rig| {
        let made = labelled(rig, TextureDescriptor { view_format: Some(SRGB), ..layered(D3, 4) });
        for (format, slice, stored) in [(RGBA, 0, 128), (SRGB, 1, 188)] {
            let mip = TextureViewDescriptor {
                format: Some(format.into()),
                base_mip: 1,
                mip_count: Some(1),
                ..WHOLE
            };
            let target = ColorAttachment::new(
                made.view(&mip).unwrap(),
                Operations::clear([0.5, 0.0, 0.0, 1.0]),
            );
            run(rig, pass([ColorAttachment { depth_slice: Some(slice), ..target }], None), |_| {
                Ok(())
            })
            .unwrap();
            assert_near(read(rig, made, 1, slice)[3], [stored, 0, 0, 255]);
        }
        assert_near(read(rig, made, 1, 0)[0], [128, 0, 0, 255]);
        assert_eq!(read(rig, made, 0, 1)[0], label([0, 0, 1, 0]));
    });
}

#[test]
fn one_layer_of_a_shadow_array_is_read_even_while_it_is_the_read_only_depth() {
    let wgsl = painting(&[" t: texture_depth_2d"], "vec4(textureLoad(t, vec2(0), 0))");
    each_device(|rig| {
        use DepthStencilFormat::*;
        for format in [Depth16Unorm, Depth24PlusStencil8, Depth32Float] {
            let stencil = format.has_stencil().then_some(Operations::clear(0));
            let state = json!({ "format": format.name(), "depthWriteEnabled": false, "depthCompare": "less" });
            let pipeline = rig.create(&wgsl, json!({ "depthStencil": state }));
            let target = texture(rig, TextureDescriptor::new(RGBA, [1; 3], ORDINARY));
            for layers in [1, 2] {
                let maps = texture(rig, TextureDescriptor::new(format, [1, 1, layers], ORDINARY));
                let attach = |layer, depth| {
                    Some(DepthStencilAttachment { view: image(maps, 0, layer), depth, stencil })
                };
                for (layer, depth) in (0..layers).zip([0.4, 0.8]) {
                    run(rig, pass([], attach(layer, Some(Operations::clear(depth)))), |_| Ok(()))
                        .unwrap();
                }
                for (layer, expected) in (0..layers).zip([102, 204]) {
                    let seen = TextureViewDescriptor {
                        aspect: Aspect::Depth,
                        ..TextureViewDescriptor::image(0, layer)
                    };
                    let colors =
                        [ColorAttachment::new(image(target, 0, 0), Operations::clear([0.0; 4]))];
                    run(rig, pass(colors, attach(0, None)), |each| {
                        triangle(each, &pipeline, &[view(maps, seen)])
                    })
                    .unwrap();
                    assert_eq!(
                        read(rig, target, 0, 0),
                        [[expected; 4]],
                        "{format} layer {layer} of {layers}"
                    );
                }
            }
        }
    });
}

#[test]
fn both_aspects_of_one_texture_are_read_in_one_draw() {
    let declarations = [" d: texture_depth_2d", " s: texture_2d<u32>"];
    let both = "vec4(textureLoad(d, vec2(0), 0), f32(textureLoad(s, vec2(0), 0).r) / 255, 0, 0)";
    each_device(|rig| {
        let pipeline = rig.create(&painting(&declarations, both), json!({}));
        let made = texture(
            rig,
            TextureDescriptor::new(DepthStencilFormat::Depth24PlusStencil8, [1; 3], ORDINARY),
        );
        let (depth, stencil) = (Some(Operations::clear(0.2)), Some(Operations::clear(0x1A7)));
        let attachment = DepthStencilAttachment { view: image(made, 0, 0), depth, stencil };
        run(rig, pass([], Some(attachment)), |_| Ok(())).unwrap();
        let outcome =
            colour(rig, &pipeline, &[view(made, Aspect::Depth), view(made, Aspect::Stencil)]);
        match rig.reads_stencil() {
            true => assert_eq!(outcome, Ok([51, 0xA7, 0, 0])),
            false => assert_unsupported(outcome, "reading stencil"),
        }
    });
}

#[test]
fn some_layers_of_a_storage_texture_are_written() {
    let store = painting(&[" t: texture_storage_2d_array<rgba8unorm, write>"], "store()")
        + "fn store() -> vec4f { textureStore(t, vec2(0), 1, vec4(1)); return vec4f(1); }";
    each_device(|rig| {
        let Some(store) = rig.create_if(rig.has_es31(), "OpenGL ES 3.1", &store, json!({})) else {
            return;
        };
        let made =
            labelled(rig, TextureDescriptor { usage: TextureUsages::all(), ..layered(D2Array, 4) });
        let groups = [0, 1].map(|base| {
            let seen = TextureViewDescriptor { mip_count: Some(1), ..part(D2Array, [base, 3], 1) };
            group(&store, 0, &[view(made, seen)])
        });
        colours(rig, &groups.each_ref().map(|each| (&store, each, &[][..]))).unwrap();
        let firsts = [0, 1, 2, 3].map(|layer| read(rig, made, 1, layer)[0]);
        assert_eq!(firsts, [label([0, 0, 0, 1]), WHITE, WHITE, label([0, 0, 3, 1])]);
        assert_eq!(read(rig, made, 1, 2)[1], label([1, 0, 2, 1]));
    });
}

/// A browser gives a query's result only in a later task.
#[test]
#[cfg(not(target_family = "wasm"))]
fn the_hosts_occlusion_query_does_not_count_the_copy_of_a_view() {
    let wgsl = painting(&[" t: texture_2d<f32>"], "textureLoad(t, vec2(0), 0)");
    each_device(|rig| {
        let (gl, kind, pipeline) =
            (rig.gl, stencilblit::glow::ANY_SAMPLES_PASSED, rig.create(&wgsl, json!({})));
        let floats =
            texture(rig, TextureDescriptor::new(ColorFormat::Rgba16Float, [2; 3], ORDINARY));
        let target = texture(rig, TextureDescriptor::new(RGBA, [1; 3], ORDINARY));
        for (layer, width) in [(1, 0), (0, 1)] {
            let query = unsafe { gl.create_query() }.unwrap();
            run(
                rig,
                pass([attachment(target, [0, 0], RGBA, Operations::LOAD)], None),
                |encoder| unsafe {
                    gl.begin_query(kind, query);
                    encoder.set_scissor_rect([0, 0, width, 1])?;
                    triangle(encoder, &pipeline, &[image(floats, 0, layer).into()])?;
                    gl.end_query(kind);
                    Ok(())
                },
            )
            .unwrap();
            let passed =
                unsafe { gl.get_query_parameter_u32(query, stencilblit::glow::QUERY_RESULT) };
            assert_eq!(passed, width, "with a scissor {width} wide");
        }
    });
}

/// On Direct3D, ANGLE makes new storage when the base level changes, and guesses its size from that mip.
#[test]
fn a_texture_of_odd_size_keeps_its_texels_after_a_view_from_mip_1() {
    let wgsl = painting(&[" t: texture_2d<f32>"], "textureLoad(t, vec2(1), 0)");
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, json!({}));
        let made = labelled(rig, TextureDescriptor { size: [5, 5, 1], ..layered(D2, 1) });
        for base_mip in [1, 0, 1] {
            let seen = view(made, TextureViewDescriptor { base_mip, ..WHOLE });
            assert_eq!(colour(rig, &pipeline, &[seen]), Ok(label([1, 1, 0, base_mip])));
        }
        assert_eq!(read(rig, made, 2, 0), [label([0, 0, 0, 2])]);
    });
}
