//! Render passes: clears, loads, resolves, the viewport and the scissor.

use harness::pipeline::*;
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;
use stencilblit::{DepthStencilFormat, Storage};

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;
const SRGB: ColorFormat = ColorFormat::Rgba8UnormSrgb;

fn target(rig: &Rig<'_>, format: impl Into<TextureFormat>, width: u32) -> HostTexture {
    texture(rig, TextureDescriptor::new(format, [width, 1, 1], ORDINARY))
}

fn cleared(texture: HostTexture, colour: [f64; 4]) -> ColorAttachment {
    ColorAttachment::new(image(texture, 0, 0), Operations::clear(colour))
}

#[test]
fn each_kind_of_attachment_is_cleared_whatever_state_the_host_left() {
    let declarations = [" u: texture_2d<u32>", " i: texture_2d<i32>"];
    let both = "vec4f(f32(textureLoad(u, vec2(1, 0), 0).r == 0xFFFFFFFE), f32(textureLoad(i, vec2(1, 0), 0).g == -300), 0, 0)";
    each_device(|rig| {
        let formats = [RGBA, ColorFormat::R32Uint, ColorFormat::Rg16Sint];
        let [floats, unsigned, signed] = formats.map(|format| target(rig, format, 2));
        let color_attachments = vec![
            Some(cleared(unsigned, [4294967294.0; 4])),
            None,
            Some(cleared(floats, [0.2, 0.4, 2.0, -1.0])),
            Some(cleared(signed, [-300.0; 4])),
        ];
        unsafe {
            [glow::SCISSOR_TEST, glow::RASTERIZER_DISCARD]
                .into_iter()
                .for_each(|each| rig.gl.enable(each));
            rig.gl.scissor(0, 0, 1, 1);
            rig.gl.color_mask(false, false, false, false);
        }
        run(rig, RenderPassDescriptor { color_attachments, ..Default::default() }, |_| Ok(()))
            .unwrap();
        assert_eq!(read(rig, floats, 0, 0), [[51, 102, 255, 0]; 2]);
        let pipeline = rig.create(&painting(&declarations, both), json!({}));
        let views = [unsigned, signed].map(|each| image(each, 0, 0).into());
        assert_eq!(colour(rig, &pipeline, &views), Ok([255, 255, 0, 0]));
    });
}

#[test]
fn a_contexts_first_draw_is_not_lost_to_the_scissor_that_the_host_left() {
    each_device(|rig| {
        unsafe { rig.gl.enable(glow::SCISSOR_TEST) };
        let (pipeline, colors) =
            (rig.create(&covering(PAINT_WHITE), json!({})), target(rig, RGBA, 1));
        run(rig, pass([cleared(colors, [0.0; 4])], None), |encoder| {
            encoder.set_pipeline(&pipeline)?;
            unsafe { encoder.draw(3, 1, 0, 0) }
        })
        .unwrap();
        assert_eq!(read(rig, colors, 0, 0), [[255; 4]]);
    });
}

#[test]
fn depth_and_stencil_are_each_cleared_or_loaded() {
    use DepthStencilFormat::{Depth24PlusStencil8, Stencil8};
    let test = json!({ "compare": "equal" });
    each_device(|rig| {
        for format in [Depth24PlusStencil8, Stencil8] {
            let mut state =
                json!({ "format": format.name(), "stencilFront": test, "stencilBack": test });
            if format.has_depth() {
                (state["depthWriteEnabled"], state["depthCompare"]) = (false.into(), "less".into());
            }
            let pipeline = rig.create(&covering(PAINT_WHITE), json!({ "depthStencil": state }));
            let tests =
                target(rig, TextureFormat::DepthStencil(format, Storage::Depth24Stencil8), 1);
            let colors = target(rig, RGBA, 1);
            // The triangle is at 0.25, and its stencil reference is 5.
            let (near, far) = (Operations::clear(0.1), Operations::clear(0.9));
            for (depth, stencil, is_drawn) in [
                (far, Operations::clear(5), true),
                (Operations::LOAD, Operations::clear(6), false),
                (Operations::LOAD, Operations::clear(0x105), true),
                (near, Operations::LOAD, !format.has_depth()),
                (far, Operations { store: StoreOp::Discard, ..Operations::LOAD }, true),
            ] {
                let (depth, stencil) = (format.has_depth().then_some(depth), Some(stencil));
                let attachment =
                    DepthStencilAttachment { view: image(tests, 0, 0), depth, stencil };
                unsafe { (rig.gl.depth_mask(false), rig.gl.stencil_mask(0)) };
                run(rig, pass([cleared(colors, [0.0; 4])], Some(attachment)), |encoder| {
                    encoder.set_stencil_reference(5);
                    triangle(encoder, &pipeline, &[])
                })
                .unwrap();
                assert_eq!(
                    read(rig, colors, 0, 0) == [WHITE],
                    is_drawn,
                    "{format} {depth:?} {stencil:?}"
                );
            }
        }
    });
}

#[test]
fn the_viewport_and_the_scissor_start_whole_and_follow_their_setters() {
    let wgsl = covering(
        "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4(at.z); }",
    );
    each_device(|rig| {
        let (pipeline, colors) = (rig.create(&wgsl, json!({})), target(rig, RGBA, 6));
        unsafe { (rig.gl.viewport(0, 0, 1, 1), rig.gl.depth_range(0.5, 0.5)) };
        run(rig, pass([cleared(colors, [0.0; 4])], None), |encoder| {
            triangle(encoder, &pipeline, &[])?;
            encoder.set_viewport([-2.0, 0.0, 6.9, 1.0], [0.6, 1.0])?;
            encoder.set_scissor_rect([1, 0, 5, 1])?;
            triangle(encoder, &pipeline, &[])?;
            encoder.set_viewport([2.0, 0.0, 1.0, 1.0], [1.0; 2])?;
            triangle(encoder, &pipeline, &[])?;
            let refused = |outcome, error: PassError| assert_eq!(outcome, Err(error.into()));
            let (rectangle, size) = ([1, 0, u32::MAX, 1], [6, 1]);
            refused(encoder.set_scissor_rect(rectangle), PassError::Scissor { rectangle, size });
            for (rectangle, depths) in [
                ([0.0, 0.0, -1.0, 1.0], [0.0, 1.0]),
                ([f32::NAN, 0.0, 1.0, 1.0], [0.0, 1.0]),
                ([0.0, 1e6, 1.0, 1.0], [0.0, 1.0]),
                ([0.0, 0.0, 1.0, 1.0], [0.6, 0.4]),
                ([0.0, 0.0, 1.0, 1.0], [0.0, 1.5]),
            ] {
                refused(encoder.set_viewport(rectangle, depths), PassError::Viewport);
            }
            Ok(())
        })
        .unwrap();
        for (pixel, expected) in
            read(rig, colors, 0, 0).into_iter().zip([64, 178, 255, 178, 178, 64])
        {
            assert_near(pixel, [expected; 4]);
        }
        assert!(!unsafe { rig.gl.is_enabled(glow::SCISSOR_TEST) });
        unsafe { rig.gl.depth_range(0.0, 1.0) };
    });
}

#[test]
fn samples_are_resolved_into_any_view_and_then_discarded() {
    // The triangle's edge runs through the middle of the pixel, so it covers two of four samples.
    let wgsl = "@vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
            return vec4(array(vec2f(0, -9), vec2f(0, 9), vec2f(9, 0))[index], 0.5, 1);
        }"
    .to_owned()
        + PAINT_WHITE;
    each_device(|rig| {
        if rig.multisampled_canvas().is_none() {
            return;
        }
        for (own, seen, half) in [(RGBA, RGBA, 128), (SRGB, SRGB, 188), (RGBA, SRGB, 188)] {
            let members = json!({ "multisample": { "count": 4 }, "fragment": { "targets": [null, { "format": seen.name() }] } });
            let pipeline = rig.create(&wgsl.replace("@location(0)", "@location(1)"), members);
            let one = TextureDescriptor {
                view_format: Some(seen),
                ..TextureDescriptor::new(own, [1; 3], ORDINARY)
            };
            let samples = texture(rig, TextureDescriptor { samples: 4, ..one });
            let layers = TextureDescriptor {
                size: [2, 2, 2],
                mips: 2,
                dimension: TextureViewDimension::D2Array,
                ..one
            };
            let resolved = labelled(rig, layers);
            let as_seen = |texture: HostTexture, mip, layer| {
                texture
                    .view(&TextureViewDescriptor {
                        format: Some(seen.into()),
                        ..TextureViewDescriptor::image(mip, layer)
                    })
                    .unwrap()
            };
            let operations =
                Operations { store: StoreOp::Discard, ..Operations::clear([0.0, 0.0, 1.0, 1.0]) };
            let attachment = ColorAttachment {
                resolve_target: Some(as_seen(resolved, 1, 1)),
                ..ColorAttachment::new(as_seen(samples, 0, 0), operations)
            };
            let descriptor = RenderPassDescriptor {
                color_attachments: vec![None, Some(attachment)],
                ..Default::default()
            };
            run(rig, descriptor, |encoder| {
                triangle(encoder, &pipeline, &[])?;
                encoder.set_scissor_rect([0; 4])?;
                triangle(encoder, &pipeline, &[])
            })
            .unwrap();
            assert_near(read(rig, resolved, 1, 1)[0], [half, half, 255, 255]);
            assert_eq!(read(rig, resolved, 1, 0), [label([0, 0, 0, 1])]);
        }
    });
}

#[test]
fn a_float_attachment_is_refused_only_by_a_pass() {
    each_device(|rig| {
        let floats = target(rig, ColorFormat::Rgba32Float, 1);
        let outcome = run(rig, pass([cleared(floats, [0.0; 4])], None), |_| Ok(()));
        match rig.has_state("GL_EXT_color_buffer_float") {
            true => outcome.unwrap(),
            false => assert_unsupported(outcome, "GL_EXT_color_buffer_float"),
        }
    });
}

#[test]
fn buffers_have_their_usage_and_their_bounds_checked() {
    let wgsl = "@vertex fn vs(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4(at, 0, 1); }";
    let attributes = json!([{ "format": "float32x2", "offset": 0, "shaderLocation": 0 }]);
    let members =
        json!({ "vertex": { "buffers": [{ "arrayStride": 8, "attributes": attributes }] } });
    each_device(|rig| {
        let (pipeline, colors) =
            (rig.create(&[wgsl, PAINT_WHITE].concat(), members.clone()), target(rig, RGBA, 1));
        let vertices = buffer(rig, &[0_f32, 0., -1., -1., 3., -1., -1., 3.]);
        let indices = canvas::index_buffer(rig.gl, bytemuck::bytes_of(&[0_u16, 0, 1, 2]));
        let indices = HostBuffer::new(indices.buffer, indices.size, BufferUsages::INDEX);
        let lacks = |needed| Err(DrawError::BufferUsage { needed });
        run(rig, pass([cleared(colors, [0.0; 4])], None), |encoder| unsafe {
            let without = |usage| HostBuffer::new(vertices.raw, 32, BufferUsages::all() - usage);
            assert_eq!(
                encoder.set_vertex_buffer(0, &indices, 0, None),
                lacks(BufferUsages::VERTEX)
            );
            let outcome = encoder.set_index_buffer(
                &without(BufferUsages::INDEX),
                IndexFormat::Uint16,
                0,
                None,
            );
            assert_eq!(outcome, lacks(BufferUsages::INDEX));
            assert_eq!(encoder.draw_indirect(&indices, 0), lacks(BufferUsages::INDIRECT));
            assert_eq!(encoder.draw_indexed_indirect(&indices, 0), lacks(BufferUsages::INDIRECT));
            for (offset, size) in [(36, None), (4, Some(32)), (4, Some(u64::MAX))] {
                let outcome = encoder.set_vertex_buffer(0, &vertices, offset, size);
                assert!(matches!(outcome, Err(DrawError::BufferBounds { .. })), "{outcome:?}");
            }
            encoder.set_pipeline(&pipeline)?;
            encoder.set_vertex_buffer(0, &vertices, 8, None)?;
            encoder.set_index_buffer(&indices, IndexFormat::Uint16, 2, Some(6))?;
            encoder.draw_indexed(3, 1, 0, 0, 0)
        })
        .unwrap();
        assert_eq!(read(rig, colors, 0, 0), [WHITE]);
    });
}

/// Drivers put clears off, merge them and skip those that seem to change nothing.
#[test]
fn random_passes_lose_no_clear() {
    let count = json!({ "compare": "greater", "passOp": "increment-clamp" });
    let state = json!({ "format": "depth24plus-stencil8", "depthWriteEnabled": false, "stencilFront": count, "stencilBack": count });
    let add = json!({ "color": { "dstFactor": "one" }, "alpha": {} });
    each_device(|rig| {
        let has_four = rig.multisampled_canvas().is_some();
        for samples in [1, 4].into_iter().filter(|samples| *samples == 1 || has_four) {
            let targets = json!([{ "format": "rgba8unorm", "blend": add }]);
            let members = json!({ "fragment": { "targets": targets }, "depthStencil": state, "multisample": { "count": samples } });
            let pipeline = rig.create(&painting(&[], "vec4f(1. / 255)"), members);
            let [colors, tests] = [RGBA.into(), DepthStencilFormat::Depth24PlusStencil8.into()]
                .map(|format: TextureFormat| {
                    texture(
                        rig,
                        TextureDescriptor {
                            samples,
                            ..TextureDescriptor::new(format, [1; 3], ORDINARY)
                        },
                    )
                });
            let shown = if samples == 1 { colors } else { target(rig, RGBA, 1) };
            let (mut random, mut red, mut stencil) = (fastrand::Rng::with_seed(3), 0_u8, 0);
            for step in 0..200 {
                let [clears_colour, clears_stencil] =
                    [(); 2].map(|()| step == 0 || random.u8(..3) == 0);
                let (resolves, draws, is_scissored) =
                    (random.u8(..4) > 0, random.bool(), random.u8(..4) == 0);
                let attachment = ColorAttachment {
                    resolve_target: (samples > 1 && resolves).then(|| image(shown, 0, 0)),
                    ..ColorAttachment::new(
                        image(colors, 0, 0),
                        if clears_colour { Operations::clear([0.2; 4]) } else { Operations::LOAD },
                    )
                };
                let (depth, operations) = match clears_stencil {
                    true => (Operations::clear(1.0), Operations::clear(0)),
                    false => (Operations::LOAD, Operations::LOAD),
                };
                let tests = DepthStencilAttachment {
                    view: image(tests, 0, 0),
                    depth: Some(depth),
                    stencil: Some(operations),
                };
                run(rig, pass([attachment], Some(tests)), |encoder| {
                    encoder.set_stencil_reference(2);
                    encoder.set_scissor_rect([0, 0, (!is_scissored).into(), 1])?;
                    if draws { triangle(encoder, &pipeline, &[]) } else { Ok(()) }
                })
                .unwrap();
                (red, stencil) = (
                    if clears_colour { 51 } else { red },
                    if clears_stencil { 0 } else { stencil },
                );
                if draws && !is_scissored && stencil < 2 {
                    (red, stencil) = (red + 1, stencil + 1);
                }
                if resolves && random.bool() {
                    assert_eq!(read(rig, shown, 0, 0)[0][0], red, "{samples} samples, step {step}");
                }
                if samples > 1 && random.u8(..4) == 0 {
                    run(rig, pass([cleared(shown, [0.4; 4])], None), |_| Ok(())).unwrap();
                    assert_eq!(read(rig, shown, 0, 0), [[102; 4]], "the target, step {step}");
                }
            }
        }
    });
}

#[test]
fn a_snorm_attachment_takes_negative_colours() {
    let load = painting(&[" t: texture_2d<f32>"], "-textureLoad(t, vec2(0), 0)");
    let add = json!({ "color": { "dstFactor": "one" }, "alpha": { "dstFactor": "one" } });
    let members = json!({ "fragment": { "targets": [{ "format": "rgba8snorm", "blend": add }] } });
    each_device(|rig| {
        let (extension, wgsl) = ("GL_EXT_render_snorm", painting(&[], "vec4f(-0.4)"));
        let has = rig.has_state(extension) && !rig.is_softpipe();
        let Some(pipeline) = rig.create_if(has, extension, &wgsl, members.clone()) else { return };
        let (load, signed) =
            (rig.create(&load, json!({})), target(rig, ColorFormat::Rgba8Snorm, 1));
        run(rig, pass([cleared(signed, [-0.2; 4])], None), |each| triangle(each, &pipeline, &[]))
            .unwrap();
        assert_near(colour(rig, &load, &[image(signed, 0, 0).into()]).unwrap(), [153; 4]);
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn a_thousand_draws_allocate_no_more_than_two_even_with_views_and_flat_values() {
    let wgsl = format!(
        "{COVER} @group(0) @binding(0) var t: texture_2d<f32>;
        struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) mip: u32 }}
        @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{ return Out(cover(index), index); }}
        @fragment fn fs(out: Out) -> @location(0) vec4f {{ return textureLoad(t, vec2(0), out.mip); }}"
    );
    each_device(|rig| {
        let (pipeline, colors) = (rig.create(&wgsl, json!({})), target(rig, RGBA, 1));
        let layers = labelled(rig, TextureDescriptor::new(RGBA, [1, 1, 2], ORDINARY));
        let groups = [0, 1].map(|layer| group(&pipeline, 0, &[image(layers, 0, layer).into()]));
        let mut allocations = |draws| {
            let frame = |encoder: &mut RenderPassEncoder<'_>| {
                encoder.set_pipeline(&pipeline)?;
                groups.iter().cycle().take(draws).try_for_each(|group| {
                    encoder.set_bind_group(0, group, &[])?;
                    unsafe { encoder.draw(3, 1, 0, 0) }
                })
            };
            let descriptor = pass([cleared(colors, [0.0; 4])], None);
            allocation_counter::measure(|| run(rig, descriptor, frame).unwrap()).count_total
        };
        // The first frame sizes the device's tables.
        allocations(2);
        assert_eq!(allocations(2), allocations(1000));
        assert_eq!(read(rig, colors, 0, 0), [label([0, 0, 1, 0])]);
    });
}

#[test]
fn a_viewport_keeps_its_fractions() {
    let wgsl = format!(
        "{COVER} struct Out {{ @builtin(position) at: vec4f, @location(0) across: vec2f }}
        @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{ return Out(cover(index), corner(index)); }}
        @fragment fn fs(out: Out) -> @location(0) vec4f {{ return vec4(out.across.x, 1 - out.across.y, 0, 1); }}"
    );
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, json!({}));
        let colors = texture(rig, TextureDescriptor::new(RGBA, [8, 8, 1], ORDINARY));
        run(rig, pass([cleared(colors, [0.0; 4])], None), |encoder| {
            encoder.set_viewport([0.4, 0.4, 4.4, 4.4], [0.0, 1.0])?;
            triangle(encoder, &pipeline, &[])
        })
        .unwrap();
        let ramp = [6, 64, 122, 180, 238];
        for (at, pixel) in read(rig, colors, 0, 0).into_iter().enumerate() {
            let inside = ramp.get(at % 8).zip(ramp.get(at / 8));
            assert_near(pixel, inside.map_or(CLEAR, |(&red, &green)| [red, green, 0, 255]));
        }
    });
}

#[test]
fn a_target_with_an_empty_write_mask_is_kept_beside_one_that_is_drawn() {
    let wgsl = covering(
        "struct Out { @location(0) a: vec4f, @location(1) b: vec4f }
        @fragment fn fs() -> Out { return Out(vec4(1), vec4(1)); }",
    );
    each_device(|rig| {
        let all = rig.create(
            &wgsl,
            json!({ "fragment": { "targets": vec![json!({ "format": "rgba8unorm" }); 2] } }),
        );
        let adding = json!({ "color": { "dstFactor": "one" }, "alpha": { "dstFactor": "one" } });
        for (masks, blend) in
            [[15, 0], [0, 15]].into_iter().flat_map(|masks| [(masks, None), (masks, Some(&adding))])
        {
            let targets = masks
                .map(|mask| json!({ "format": "rgba8unorm", "writeMask": mask, "blend": blend }));
            let masked = rig.create(&wgsl, json!({ "fragment": { "targets": targets } }));
            let colors = [(); 2].map(|()| target(rig, RGBA, 4));
            run(rig, pass(colors.map(|each| cleared(each, [0.2; 4])), None), |encoder| {
                (0..).zip([&masked, &all, &masked, &all]).try_for_each(|(x, pipeline)| {
                    encoder.set_scissor_rect([x, 0, 1, 1])?;
                    triangle(encoder, pipeline, &[])
                })
            })
            .unwrap();
            let expected =
                masks.map(|mask| [if mask == 0 { [51; 4] } else { WHITE }, WHITE].repeat(2));
            assert_eq!(colors.map(|each| read(rig, each, 0, 0)), expected, "{masks:?} {blend:?}");
        }
    });
}

/// From 0.25, this bias is 0.125 in a float's units and 0.25 in those of 24 bits. Either is WebGPU's.
#[test]
fn depth_bias_on_depth24plus_has_its_unit_in_either_storage() {
    let state = json!({ "format": "depth24plus", "depthWriteEnabled": false, "depthCompare": "less", "depthBias": 1 << 22 });
    each_device(|rig| {
        let pipeline = rig.create(&covering(PAINT_WHITE), json!({ "depthStencil": state }));
        for storage in [Storage::Depth24, Storage::Depth32F] {
            let format = TextureFormat::DepthStencil(DepthStencilFormat::Depth24Plus, storage);
            let (colors, view) = (target(rig, RGBA, 1), image(target(rig, format, 1), 0, 0));
            for (stored, expected) in [(0.36, CLEAR), (0.51, WHITE)] {
                let tests = DepthStencilAttachment {
                    view: view.clone(),
                    depth: Some(Operations::clear(stored)),
                    stencil: None,
                };
                run(rig, pass([cleared(colors, [0.0; 4])], Some(tests)), |each| {
                    triangle(each, &pipeline, &[])
                })
                .unwrap();
                assert_eq!(read(rig, colors, 0, 0), [expected], "{storage:?} against {stored}");
            }
        }
    });
}

#[test]
fn a_clear_lands_after_a_pass_whose_draws_wrote_nothing() {
    let masked = json!({ "fragment": { "targets": [{ "format": "rgba8unorm", "writeMask": 0 }] } });
    each_device(|rig| {
        let pipeline = rig.create(&covering(PAINT_WHITE), masked.clone());
        for draws_again in [false, true] {
            let made = labelled(rig, TextureDescriptor::new(RGBA, [2, 1, 1], ORDINARY));
            let loaded = ColorAttachment::new(image(made, 0, 0), Operations::LOAD);
            run(rig, pass([loaded], None), |encoder| triangle(encoder, &pipeline, &[])).unwrap();
            run(rig, pass([cleared(made, [0.2; 4])], None), |encoder| match draws_again {
                true => triangle(encoder, &pipeline, &[]),
                false => Ok(()),
            })
            .unwrap();
            assert_eq!(read(rig, made, 0, 0), [[51; 4]; 2], "{draws_again}");
        }
    });
}
