//! Passes with four samples.

use harness::pipeline::*;
use serde_json::json;
use stencilblit::pipeline::TextureViewDimension::{Cube, CubeArray};
use stencilblit::pipeline::*;

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;

fn four_samples() -> TextureDescriptor {
    TextureDescriptor { samples: 4, ..TextureDescriptor::new(RGBA, [8, 8, 1], ORDINARY) }
}

/// Runs `test` on each device that has four samples, with a descriptor that has them.
fn with_samples(mut test: impl FnMut(&mut Rig<'_>, TextureDescriptor)) {
    each_device(|rig| {
        if rig.multisampled_canvas().is_some() {
            test(rig, four_samples());
        }
    });
}

fn resolving(
    from: HostTexture,
    to: TextureView,
    operations: Operations<[f64; 4]>,
) -> ColorAttachment {
    ColorAttachment { resolve_target: Some(to), ..attachment(from, [0, 0], RGBA, operations) }
}

#[test]
fn a_scissor_keeps_every_sample_outside_it() {
    with_samples(check_scissor);
}

/// A dropped encoder leaves clip control on, under which a measuring draw could be clipped away.
#[test]
fn the_scissor_is_right_for_a_pipeline_that_is_made_after_a_dropped_encoder() {
    each_device(|rig| {
        drop(unsafe { rig.device.begin(rig.gl) }.unwrap());
        if rig.multisampled_canvas().is_some() {
            check_scissor(rig, four_samples());
        }
    });
}

fn check_scissor(rig: &mut Rig<'_>, four: TextureDescriptor) {
    let pipeline = rig.create(&covering(PAINT_WHITE), json!({ "multisample": { "count": 4 } }));
    let (samples, resolved) =
        (texture(rig, four), texture(rig, TextureDescriptor { samples: 1, ..four }));
    let color = resolving(samples, image(resolved, 0, 0), Operations::clear([0.0; 4]));
    run(rig, pass([color], None), |encoder| {
        encoder.set_scissor_rect([2, 2, 4, 4])?;
        triangle(encoder, &pipeline, &[])
    })
    .unwrap();
    let is_inside = |at: usize| [at % 8, at / 8].iter().all(|side| (2..6).contains(side));
    let expected = (0..64).map(|at| if is_inside(at) { WHITE } else { CLEAR });
    assert_eq!(read(rig, resolved, 0, 0), Vec::from_iter(expected));
}

#[test]
fn samples_are_resolved_into_a_cubes_face() {
    let wgsl = covering(
        "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4(floor(at.xy), 0, 0) / 255; }",
    );
    let picture: Vec<_> = (0..64).map(|at| [at % 8, at / 8, 0, 0]).collect();
    with_samples(|rig, four| {
        let (pipeline, samples) =
            (rig.create(&wgsl, json!({ "multisample": { "count": 4 } })), texture(rig, four));
        let has_arrays = rig.has_es31() && rig.has_state("GL_EXT_texture_cube_map_array");
        for dimension in [Cube, CubeArray].into_iter().take(1 + usize::from(has_arrays)) {
            let cube =
                labelled(rig, TextureDescriptor { samples: 1, size: [8, 8, 6], dimension, ..four });
            let color = resolving(samples, image(cube, 0, 3), Operations::clear([1.0; 4]));
            run(rig, pass([color], None), |each| triangle(each, &pipeline, &[])).unwrap();
            assert_eq!(read(rig, cube, 0, 3), picture, "{dimension:?}");
            assert_eq!(
                [2, 4].map(|face| read(rig, cube, 0, face)[0]),
                [2, 4].map(|face| label([0, 0, face, 0]))
            );
        }
    });
}

/// The canvas of an engine that draws in linear light.
#[test]
fn samples_are_stored_and_loaded_through_an_srgb_view() {
    let (own, srgb) = (ColorFormat::Bgra8Unorm, ColorFormat::Bgra8UnormSrgb);
    let members = json!({ "multisample": { "count": 4 }, "fragment": { "targets": [{ "format": srgb.name() }] } });
    with_samples(|rig, four| {
        let pipeline = rig.create(&painting(&[], "vec4f(0.5)"), members.clone());
        let four = TextureDescriptor {
            format: own.into(),
            view_format: Some(srgb),
            usage: TextureUsages::RENDER_ATTACHMENT,
            ..four
        };
        let (samples, canvas) =
            (texture(rig, four), texture(rig, TextureDescriptor { samples: 1, ..four }));
        for (x, operations) in [(0, Operations::clear([0.0; 4])), (1, Operations::LOAD)] {
            let resolve_target = Some(attachment(canvas, [0, 0], srgb, operations).view);
            let color =
                ColorAttachment { resolve_target, ..attachment(samples, [0, 0], srgb, operations) };
            run(rig, pass([color], None), |encoder| {
                encoder.set_viewport([x as f32, 0.0, 1.0, 1.0], [0.0, 1.0])?;
                triangle(encoder, &pipeline, &[])
            })
            .unwrap();
        }
        let grey = [188, 188, 188, 128];
        read(rig, canvas, 0, 0)
            .into_iter()
            .zip([grey, grey, CLEAR])
            .for_each(|(pixel, expected)| assert_near(pixel, expected));
    });
}

/// GL leaves a feedback loop undefined even if it writes nothing, though these drivers draw it.
#[test]
#[cfg(not(target_family = "wasm"))]
fn read_only_depth_is_sampled_from_a_copy_where_samples_can_be_copied() {
    use stencilblit::glow::{self, HasContext};
    let wgsl = painting(&[" t: texture_depth_multisampled_2d"], "vec4(textureLoad(t, vec2(0), 0))");
    let state =
        json!({ "format": "depth32float", "depthWriteEnabled": false, "depthCompare": "less" });
    let members = json!({ "multisample": { "count": 4 }, "depthStencil": state });
    with_samples(|rig, four| {
        let has = rig.has_es31() || rig.is_desktop_from((3, 3));
        let Some(pipeline) = rig.create_if(has, "OpenGL ES 3.1", &wgsl, members.clone()) else {
            return;
        };
        let (gl, format) = (rig.gl, stencilblit::DepthStencilFormat::Depth32Float.into());
        let [samples, resolved, depths] =
            [four, TextureDescriptor { samples: 1, ..four }, TextureDescriptor { format, ..four }]
                .map(|each| texture(rig, each));
        let tests = |depth| {
            Some(DepthStencilAttachment { view: image(depths, 0, 0), depth, stencil: None })
        };
        run_empty(rig, pass([], tests(Some(Operations::clear(0.4)))));
        let color = resolving(samples, image(resolved, 0, 0), Operations::clear([0.0; 4]));
        let mut sampled = None;
        run(rig, pass([color], tests(None)), |encoder| unsafe {
            triangle(encoder, &pipeline, &[image(depths, 0, 0).into()])?;
            let active = gl.get_parameter_i32(glow::ACTIVE_TEXTURE).cast_unsigned();
            gl.active_texture(glow::TEXTURE0 + pipeline.slots()[0].index);
            sampled = gl.get_parameter_texture(glow::TEXTURE_BINDING_2D_MULTISAMPLE);
            gl.active_texture(active);
            Ok(())
        })
        .unwrap();
        assert_near(read(rig, resolved, 0, 0)[0], [102; 4]);
        let can_copy =
            ["GL_OES_copy_image", "GL_ARB_copy_image"].iter().any(|name| rig.has_extension(name));
        assert!(
            !can_copy || stencilblit::Texture::Texture(sampled.unwrap()) != depths.raw,
            "a feedback loop"
        );
    });
}
