//! What the encoder asks of GL, and drivers that we do not have. Both are seen by replacing GL
//! functions through the loader.

use harness::pipeline::*;
use harness::spy::{self, Garbling, Spy, calls, count};
use serde_json::json;
use stencilblit::glow;
use stencilblit::pipeline::*;

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;

/// A driver of this name, or of its own, which has this fault.
fn driver(
    renderer: Option<&'static std::ffi::CStr>,
    garbling: Option<Garbling>,
) -> impl Fn(&mut Spy) {
    move |spy| (spy.renderer, spy.garbling) = (renderer, garbling)
}

fn one_pixel(rig: &Rig<'_>) -> (HostTexture, RenderPassDescriptor) {
    let target = texture(rig, TextureDescriptor::new(RGBA, [1; 3], ORDINARY));
    (target, pass([ColorAttachment::new(image(target, 0, 0), Operations::clear([0.0; 4]))], None))
}

#[test]
fn a_draw_with_bind_groups_asks_gl_nothing() {
    spy::each_device(
        |_| {},
        |rig| {
            let wgsl = covering(
"@group(0) @binding(0) var t: texture_2d<f32>;
            @group(0) @binding(1) var<storage> words: array<u32>;
            struct Out { @location(0) colour: vec4f, @builtin(frag_depth) depth: f32 }
            @fragment fn fs() -> Out { return Out(vec4f(vec4(textureNumLevels(t), arrayLength(&words), 0, 0)) / 255, 0.5); }",
);
            let state = json!({ "format": "depth32float", "depthWriteEnabled": false, "depthCompare": "less" });
            let pipeline = rig.create(&wgsl, json!({ "depthStencil": state }));
            let (mips, words) =
                (mipmapped(rig, RGBA, ORDINARY, &[&[0; 4][..]; 4]), buffer(rig, &[0_u32; 8]));
            let (target, mut descriptor) = one_pixel(rig);
            let depths = texture(
                rig,
                TextureDescriptor::new(
                    stencilblit::DepthStencilFormat::Depth32Float,
                    [1; 3],
                    ORDINARY,
                ),
            );
            let (depth, stencil) = (Some(Operations::clear(0.4)), None);
            descriptor.depth_stencil_attachment =
                Some(DepthStencilAttachment { view: image(depths, 0, 0), depth, stencil });
            run(rig, descriptor, |encoder| {
                // Only a viewport that ends before 0.4 lets the fragment pass.
                for (levels, size, far) in [(4, 32, 0.3), (2, 12, 0.3), (3, 16, 1.0)] {
                    let seen =
                        TextureViewDescriptor { mip_count: Some(levels), ..Default::default() };
                    encoder.set_viewport([0.0, 0.0, 1.0, 1.0], [0.0, far])?;
                    let calls = calls(|| {
                        triangle(encoder, &pipeline, &[view(mips, seen), part(words, 0, size)])
                            .unwrap()
                    });
                    assert!(!calls.iter().any(|name| name.starts_with("glGet")), "{calls:?}");
                }
                Ok(())
            })
            .unwrap();
            assert_eq!(read(rig, target, 0, 0), [[2, 3, 0, 0]]);
        },
    );
}

#[test]
fn a_view_is_copied_once_a_pass_and_only_in_the_mips_and_layers_that_it_shows() {
    let wgsl = painting(&[" t: texture_2d_array<f32>"], "textureLoad(t, vec2(0), 0, 0)");
    spy::each_device(
        |_| {},
        |rig| {
            let pipeline = rig.create(&wgsl, json!({}));
            let made = labelled(
                rig,
                TextureDescriptor { mips: 3, ..TextureDescriptor::new(RGBA, [4; 3], ORDINARY) },
            );
            let some = TextureViewDescriptor { base_mip: 1, base_layer: 1, ..Default::default() };
            let (whole, (_, descriptor)) = (TextureViewDescriptor::default(), one_pixel(rig));
            let has_views = !rig.is_softpipe()
                && ["GL_OES_texture_view", "GL_ARB_texture_view"]
                    .iter()
                    .any(|name| rig.has_extension(name));
            for (views, images) in
                [(&[whole][..], 0), (&[some, whole, some, some], if has_views { 0 } else { 6 })]
            {
                let draw = |encoder: &mut RenderPassEncoder<'_>| {
                    views
                        .iter()
                        .try_for_each(|each| triangle(encoder, &pipeline, &[view(made, *each)]))
                };
                // The first pass also checks the route. One that is no blit takes a mip's three layers at once.
                run(rig, descriptor.clone(), draw).unwrap();
                let calls = calls(|| run(rig, descriptor.clone(), draw).unwrap());
                let layers = |name: &&str| match *name {
                    "glBlitFramebuffer" => 1,
                    _ => 3 * usize::from(name.starts_with("glCopyImageSubData")),
                };
                assert_eq!(calls.iter().map(layers).sum::<usize>(), images);
            }
        },
    );
}

#[test]
fn batches_share_their_rotations_and_other_pipelines_have_none() {
    spy::each_device(
        |_| {},
        |rig| {
            let indices = canvas::index_buffer(rig.gl, &[0; 6 * 100]);
            for sampling in ["first", "either"] {
                let wgsl = format!(
                "struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat, {sampling}) n: u32 }}
                @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{ return Out(vec4f(), index); }}
                @fragment fn fs(out: Out) -> @location(0) vec4f {{ return vec4(f32(out.n)); }}"
            );
                let (pipeline, _canvas) = (rig.create(&wgsl, json!({})), rig.canvas(1));
                let rotates = sampling == "first" && !rig.has_state("GL_ANGLE_provoking_vertex");
                let batches = |encoder: &mut Encoder<'_>| {
                    encoder.set_index_buffer(indices, IndexFormat::Uint16)?;
                    (0..100).try_for_each(|batch| unsafe {
                        encoder.draw_indexed(3, 1, 3 * batch, 0, 0)
                    })
                };
                let rotations =
                    count("glBeginTransformFeedback", || rig.encode(&pipeline, batches).unwrap());
                assert_eq!(rotations, if rotates { 4 } else { 0 });
            }
        },
    );
}

#[test]
fn a_barrier_stands_on_each_side_of_a_pass_that_writes_storage() {
    let reading = painting(&["<storage> n: f32"], "vec4(n)");
    let writing = painting(&["<storage, read_write> n: f32"], "store()")
        + "fn store() -> vec4f { n = 1; return vec4(n); }";
    spy::each_device(
        |_| {},
        |rig| {
            let Some(writing) = rig.create_if(rig.has_es31(), "OpenGL ES 3.1", &writing, json!({}))
            else {
                return;
            };
            let (reading, number) =
                (rig.create(&reading, json!({})), [buffer(rig, &[0.2_f32]).into()]);
            let mut calls = calls(|| {
                let seen =
                    [&reading, &writing, &reading].map(|each| colour(rig, each, &number).unwrap());
                assert_eq!(seen, [[51; 4], WHITE, WHITE]);
            });
            let (draw, barrier) = ("glDrawArraysInstanced", "glMemoryBarrier");
            calls.retain(|name| [draw, barrier].contains(name));
            assert_eq!(calls, [draw, barrier, draw, barrier, draw]);
        },
    );
}

#[test]
fn depth_is_right_where_clip_control_is_broken() {
    let wgsl = covering(
        "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4(at.z); }",
    );
    for (renderer, garbling) in [
        (None, Garbling::HidesClipControl),
        (Some(c"Adreno (TM) 640"), Garbling::DelaysClipControl),
        (Some(c"Apple GPU"), Garbling::DelaysClipControl),
    ] {
        spy::each_device(driver(renderer, Some(garbling)), |rig| {
            // This one is translated before the device has measured anything.
            let translator = rig.device.translator();
            let translate =
                |each: &RenderPipelineDescriptor<'_>| translator.translate(each).unwrap();
            let early =
                json::with_descriptor(&wgsl, Features::empty(), &descriptor(json!({})), translate)
                    .unwrap();
            let pending = unsafe { rig.device.start_render_pipeline(rig.gl, early) }.unwrap();
            let early = unsafe { rig.device.finish_render_pipeline(rig.gl, pending) }.unwrap();
            for pipeline in [early, rig.create(&wgsl.replace("0.25", "0.250"), json!({}))] {
                assert_near(rig.pixel(&pipeline), [64; 4]);
            }
        });
    }
}

#[test]
fn stencil_is_written_where_asking_for_clip_control_is_an_error() {
    use stencilblit::{Aspect, Blitter, Options, Source, Storage};

    let mut rig = harness::Rig::new(Options::portable());
    let (gl, platform) = spy::load(&rig.context, driver(None, Some(Garbling::HidesClipControl)));
    let mut blitter = unsafe { Blitter::new(&gl, &platform, Options::portable()) }.unwrap();
    let description = harness::shapes::plain(&rig, Storage::Depth24Stencil8, 0, [16, 16, 1]);
    let (mut subject, span) =
        (rig.subject(description), harness::Span::whole(&description, Aspect::Stencil, 0));
    let data = harness::noise(1, span.size(&description));
    unsafe {
        blitter
            .write(&gl, &span.write(&description), subject.texture, Source::Bytes(&data))
            .unwrap();
        blitter.destroy(&gl);
    }
    subject.model.write(&span, &data);
    rig.finish(subject);
}

#[test]
fn the_unit_of_depth_bias_is_measured_once_and_only_for_a_pipeline_that_has_a_bias() {
    spy::each_device(driver(Some(c"Apple GPU"), Some(Garbling::DoublesPolygonOffset)), |rig| {
        let wgsl = covering(PAINT_WHITE);
        let create = |rig: &mut Rig<'_>, bias: i32| {
            let state = json!({ "format": "depth24plus-stencil8", "depthWriteEnabled": false, "depthCompare": "less", "depthBias": bias });
            let mut made = None;
            let offsets =
                calls(|| made = Some(rig.create(&wgsl, json!({ "depthStencil": state }))));
            (made.unwrap(), offsets.iter().any(|name| name.starts_with("glPolygonOffset")))
        };
        create(rig, 0);
        assert!(!create(rig, 0).1);
        // From 0.25, this many steps of 24 bits stay just short of the canvas's 0.5.
        let (pipeline, has_measured) = create(rig, 15 << 18);
        assert!(has_measured && !create(rig, 1).1);
        assert_eq!(rig.pixel(&pipeline), WHITE);
    });
}

#[test]
fn deep_branches_are_tried_out_on_a_driver_that_hides_its_name() {
    let nested = |depth: usize| {
        let branches: String =
            (0..depth).map(|n| format!("if at.x == {n} {{ return vec4({n}); }} else ")).collect();
        covering(&format!(
            "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{ {branches} {{ return at; }} }}"
        ))
    };
    let mut is_softpipe = false;
    each_device(|rig| is_softpipe = rig.is_softpipe());
    for draws_wrongly in [false, true] {
        let garbling = draws_wrongly.then_some(Garbling::DrawsWrongly);
        spy::each_device(driver(Some(c"Apple GPU"), garbling), |rig| {
            rig.create(&covering(PAINT_WHITE), json!({}));
            // softpipe has room for 32 alone, and crashes past that.
            let cases = [(32, 0), (40, 1), (40, 0), (36, usize::from(draws_wrongly))];
            for (depth, reads) in
                cases.into_iter().filter(|(depth, _)| *depth == 32 || !is_softpipe)
            {
                let has = depth == 32 || !draws_wrongly;
                let create =
                    || drop(rig.create_if(has, "nested branches", &nested(depth), json!({})));
                assert_eq!(count("glReadPixels", create), reads, "{depth}");
            }
        });
    }
}

#[test]
fn a_stride_limit_of_zero_is_taken_for_the_least_that_gl_allows() {
    let wgsl = "@vertex fn vs(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }";
    let attributes = json!([{ "format": "float32x4", "offset": 0, "shaderLocation": 0 }]);
    let setup = |spy: &mut Spy| spy.limits.push((glow::MAX_VERTEX_ATTRIB_STRIDE, 0));
    spy::each_device(setup, |rig| {
        let members =
            json!({ "vertex": { "buffers": [{ "arrayStride": 2048, "attributes": attributes }] } });
        assert!(rig.try_create(&[wgsl, PAINT_WHITE].concat(), members).is_ok());
    });
}

#[test]
fn a_format_with_one_sample_is_refused_four() {
    spy::each_device(driver(None, Some(Garbling::HasOneSample)), |rig| {
        let four =
            TextureDescriptor { samples: 4, ..TextureDescriptor::new(RGBA, [1; 3], ORDINARY) };
        let error = unsafe { rig.device.create_texture(rig.gl, &four) }.unwrap_err();
        assert!(
            matches!(error, ResourceError::Unsupported(Unsupported::Limit { needed: 4, .. })),
            "{error}"
        );
    });
}

#[test]
fn powervr_gets_no_raised_base_level() {
    let wgsl = painting(&[" t: texture_2d<f32>"], "textureLoad(t, vec2(0), 0)");
    spy::each_device(
        driver(Some(c"PowerVR Rogue GE8320"), Some(Garbling::IgnoresBaseLevel)),
        |rig| {
            let (pipeline, ramp) =
                (rig.create(&wgsl, json!({})), mipmapped(rig, RGBA, ORDINARY, &[&[1; 4], &[2; 4]]));
            assert_eq!(colour(rig, &pipeline, &[image(ramp, 1, 0).into()]), Ok([2; 4]));
        },
    );
}
