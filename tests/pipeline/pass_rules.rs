//! WebGPU's rules for a render pass, and for what is used in one.

use harness::pipeline::*;
use serde_json::json;
use stencilblit::pipeline::ColorFormat::*;
use stencilblit::pipeline::TextureViewDimension::{Cube, D2, D2Array, D3};
use stencilblit::pipeline::*;
use stencilblit::{Aspect, DepthStencilFormat};

use crate::host::*;

const PACKED: DepthStencilFormat = DepthStencilFormat::Depth24PlusStencil8;

/// The rules call no GL, so any object can bear any description.
fn described(rig: &Rig<'_>, format: impl Into<TextureFormat>, samples: u32) -> HostTexture {
    let raw = texture(rig, TextureDescriptor::new(Rgba8Unorm, [1; 3], ORDINARY)).raw;
    let plain = TextureDescriptor::new(format, [4, 4, if samples == 1 { 2 } else { 1 }], ORDINARY);
    HostTexture { raw, descriptor: TextureDescriptor { mips: 2, samples, ..plain } }
}

fn loaded(view: TextureView) -> ColorAttachment {
    ColorAttachment::new(view, Operations::LOAD)
}

fn tests(view: TextureView, [depth, stencil]: [bool; 2]) -> Option<DepthStencilAttachment> {
    let (depth, stencil) = (depth.then_some(Operations::LOAD), stencil.then_some(Operations::LOAD));
    Some(DepthStencilAttachment { view, depth, stencil })
}

#[track_caller]
fn assert_outcome<T, E: std::fmt::Debug>(outcome: Result<T, E>, expected: &str) {
    let outcome = outcome.map_or_else(|error| format!("{error:?}"), |_| "Ok".into());
    assert!(outcome.starts_with(expected), "{outcome} is not {expected}");
}

#[test]
fn each_rule_of_a_descriptor_has_its_error() {
    each_device(|rig| {
        let first = |texture| image(texture, 0, 0);
        let new = |format: ColorFormat, samples| first(described(rig, format, samples));
        let (colors, packed) = (described(rig, Rgba8Unorm, 1), described(rig, PACKED, 1));
        let depth = first(described(rig, DepthStencilFormat::Depth32Float, 1));
        let one = TextureViewDescriptor::image(0, 0);
        let seen = |texture: HostTexture, view| texture.view(&view).unwrap();
        let volume = HostTexture {
            descriptor: TextureDescriptor { dimension: D3, ..colors.descriptor },
            ..colors
        };
        let volume = seen(volume, TextureViewDescriptor { dimension: Some(D3), ..one });
        let slice = |depth_slice| ColorAttachment { depth_slice, ..loaded(volume.clone()) };
        let resolved = |from, to| ColorAttachment { resolve_target: Some(to), ..loaded(from) };
        let only = |attachment| pass([attachment], None);
        let clearing = |to| {
            Some(DepthStencilAttachment {
                view: depth.clone(),
                depth: Some(Operations::clear(to)),
                stencil: None,
            })
        };
        for (descriptor, expected) in [
            (
                pass(
                    [loaded(first(colors)), loaded(image(colors, 0, 1))],
                    tests(first(packed), [true; 2]),
                ),
                "Ok",
            ),
            (
                RenderPassDescriptor { color_attachments: vec![None], ..Default::default() },
                "NoAttachment",
            ),
            (pass((0..9).map(|_| loaded(new(R8Unorm, 1))), None), "TooManyAttachments"),
            (pass((0..4).map(|_| loaded(new(Rgba8Unorm, 1))), None), "Ok"),
            (pass((0..5).map(|_| loaded(new(Rgba8Unorm, 1))), None), "TooManyBytesPerSample"),
            (
                only(loaded(seen(
                    colors,
                    TextureViewDescriptor { usage: Some(TextureUsages::COPY_SRC), ..one },
                ))),
                "Usage",
            ),
            (
                only(loaded(seen(
                    colors,
                    TextureViewDescriptor { dimension: Some(D2Array), layer_count: Some(1), ..one },
                ))),
                "Ok",
            ),
            (
                only(loaded(seen(
                    colors,
                    TextureViewDescriptor { dimension: Some(D2Array), ..one },
                ))),
                "NotOneImage",
            ),
            (
                only(loaded(seen(colors, TextureViewDescriptor { mip_count: None, ..one }))),
                "NotOneImage",
            ),
            (
                pass(
                    [],
                    tests(
                        seen(packed, TextureViewDescriptor { aspect: Aspect::Depth, ..one }),
                        [true; 2],
                    ),
                ),
                "NotOneImage",
            ),
            (only(loaded(depth.clone())), "Format { index: Some(0)"),
            (pass([], tests(first(colors), [false; 2])), "Format { index: None"),
            (pass([loaded(image(colors, 1, 0))], tests(first(packed), [true; 2])), "Size"),
            (pass([loaded(new(Rgba8Unorm, 4))], tests(first(packed), [true; 2])), "SampleCount"),
            (
                only(ColorAttachment::new(first(colors), Operations::clear([f64::NAN; 4]))),
                "ClearValue",
            ),
            (pass([], clearing(1.0)), "Ok"),
            (pass([], clearing(1.5)), "ClearValue"),
            (pass([], tests(depth.clone(), [true; 2])), "MissingAspect"),
            (pass([slice(Some(0)), slice(Some(1))], None), "Ok"),
            (pass([slice(Some(1)), slice(Some(1))], None), "AttachedTwice"),
            (only(slice(Some(2))), "DepthSlice"),
            (only(slice(None)), "DepthSlice"),
            (only(ColorAttachment { depth_slice: Some(0), ..loaded(first(colors)) }), "DepthSlice"),
            (only(resolved(new(Rgba8Unorm, 4), first(colors))), "Ok"),
            (only(resolved(new(Rgba8Unorm, 1), first(colors))), "NotResolvable"),
            (only(resolved(new(R32Float, 4), new(R32Float, 1))), "NotResolvable"),
            (only(resolved(new(R8Uint, 4), new(R8Uint, 1))), "NotResolvable"),
            (only(resolved(new(Bgra8Unorm, 4), first(colors))), "ResolveTarget"),
            (only(resolved(new(Rgba8Unorm, 4), volume.clone())), "ResolveTarget"),
            (only(resolved(new(Rgba8Unorm, 4), new(Rgba8Unorm, 4))), "SampleCount"),
            (
                pass([(); 2].map(|()| resolved(new(Rgba8Unorm, 4), first(colors))), None),
                "AttachedTwice",
            ),
        ] {
            assert_outcome(RenderPass::new(descriptor, &Limits::default()), expected);
        }
    });
}

#[test]
fn a_pipeline_must_fit_its_pass() {
    let state = |writes_depth: bool, pass_op: &str| json!({ "format": PACKED.name(), "depthWriteEnabled": writes_depth, "depthCompare": "less", "stencilBack": { "passOp": pass_op } });
    let targets = |targets| json!({ "fragment": { "targets": targets } });
    each_device(|rig| {
        let (colors, packed) = (described(rig, Rgba8Unorm, 1), described(rig, PACKED, 1));
        for (members, writable, expected) in [
            (json!({}), None, "Ok"),
            (targets(json!([{ "format": "rgba8unorm" }, null])), None, "Ok"),
            (
                targets(json!([{ "format": "rgba8unorm-srgb" }])),
                None,
                "PipelineFormat { index: Some(0)",
            ),
            (json!({}), Some([true; 2]), "PipelineFormat { index: None"),
            (json!({ "depthStencil": state(true, "zero") }), Some([true; 2]), "Ok"),
            (json!({ "depthStencil": state(false, "keep") }), Some([false; 2]), "Ok"),
            (
                json!({ "depthStencil": state(true, "keep") }),
                Some([false, true]),
                "ReadOnly { aspect: Depth",
            ),
            (
                json!({ "depthStencil": state(true, "zero") }),
                Some([true, false]),
                "ReadOnly { aspect: Stencil",
            ),
            (
                json!({ "depthStencil": state(true, "zero"), "primitive": { "cullMode": "back" } }),
                Some([true, false]),
                "Ok",
            ),
        ] {
            let descriptor = pass(
                [loaded(image(colors, 0, 0))],
                writable.and_then(|each| tests(image(packed, 0, 0), each)),
            );
            let pass = RenderPass::new(descriptor, &Limits::default()).unwrap();
            assert_outcome(rig.create(&covering(PAINT_WHITE), members).check_pass(&pass), expected);
        }
        let pipeline = rig.create(&covering(PAINT_WHITE), json!({}));
        let four = pass([loaded(image(described(rig, Rgba8Unorm, 4), 0, 0))], None);
        assert_outcome(
            pipeline.check_pass(&RenderPass::new(four, &Limits::default()).unwrap()),
            "PipelineSamples",
        );
        let red = image(texture(rig, TextureDescriptor::new(R8Unorm, [1; 3], ORDINARY)), 0, 0);
        assert_outcome(
            run(rig, pass([loaded(red)], None), |each| each.set_pipeline(&pipeline)),
            "Pass(PipelineFormat",
        );
    });
}

#[test]
fn a_shader_cannot_see_what_its_pass_writes() {
    let wgsl = painting(&[" t: texture_2d<f32>"], "textureLoad(t, vec2(0), 0)");
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, json!({}));
        let describe = |format: TextureFormat| TextureDescriptor {
            mips: 2,
            ..TextureDescriptor::new(format, [2; 3], ORDINARY)
        };
        let [colors, packed] =
            [Rgba8Unorm.into(), PACKED.into()].map(|each| texture(rig, describe(each)));
        let one = TextureViewDescriptor::image(0, 0);
        let depth = view(packed, TextureViewDescriptor { aspect: Aspect::Depth, ..one });
        for (resource, writable, expected) in [
            (image(colors, 1, 0).into(), [true; 2], "Ok"),
            (image(colors, 0, 1).into(), [true; 2], "Ok"),
            (
                view(colors, TextureViewDescriptor { mip_count: None, ..one }),
                [true; 2],
                "Pass(BoundAndAttached",
            ),
            (depth.clone(), [false, true], "Ok"),
            (depth, [true, false], "Pass(BoundAndAttached"),
        ] {
            let descriptor =
                pass([loaded(image(colors, 0, 0))], tests(image(packed, 0, 0), writable));
            let group = group(&pipeline, 0, &[resource]);
            assert_outcome(
                run(rig, descriptor, |each| each.set_bind_group(0, &group, &[])),
                expected,
            );
        }
    });
}

#[test]
fn view_formats_usages_and_sample_counts_follow_the_texture() {
    let flat = |format: ColorFormat| TextureDescriptor::new(format, [4, 4, 1], ORDINARY);
    let twin = |format, other| TextureDescriptor { view_format: Some(other), ..flat(format) };
    let four = |format| TextureDescriptor { samples: 4, ..flat(format) };
    for (descriptor, expected) in [
        (twin(Bgra8UnormSrgb, Bgra8Unorm), "Ok"),
        (twin(Rgba8Unorm, Bgra8UnormSrgb), "ViewFormat"),
        (twin(R32Uint, R32Float), "ViewFormat"),
        (four(R32Float), "Ok"),
        (four(R32Uint), "SampleCount"),
        (four(Rg32Float), "SampleCount"),
        (four(Rgba32Sint), "SampleCount"),
    ] {
        assert_outcome(descriptor.validate(Features::empty()), expected);
    }
    each_device(|rig| {
        let (plain, packed) = (described(rig, Rgba8Unorm, 1), described(rig, PACKED, 1));
        let usage = TextureUsages::all();
        let both = HostTexture {
            descriptor: TextureDescriptor { usage, ..twin(Rgba8Unorm, Rgba8UnormSrgb) },
            ..plain
        };
        let (srgb, depth) = (Rgba8UnormSrgb.into(), DepthStencilFormat::Depth24Plus.into());
        for (texture, format, aspect, usage, expected) in [
            (both, srgb, Aspect::All, Some(ORDINARY), "Ok"),
            (both, srgb, Aspect::All, None, "Usage"),
            (plain, srgb, Aspect::All, None, "ViewFormat"),
            (plain, Rgba8Unorm.into(), Aspect::All, Some(usage), "Usage"),
            (packed, depth, Aspect::Depth, None, "Ok"),
            (packed, depth, Aspect::All, None, "ViewFormat"),
            (packed, PACKED.into(), Aspect::Stencil, None, "ViewFormat"),
        ] {
            let view =
                TextureViewDescriptor { format: Some(format), aspect, usage, ..Default::default() };
            assert_outcome(texture.view(&view), expected);
        }
    });
}

#[test]
fn six_square_layers_that_are_sampled_are_taken_for_a_cube() {
    for (size, usage, likely, default) in [
        ([4, 4, 6], ORDINARY, Cube, D2Array),
        ([4, 2, 6], ORDINARY, D2Array, D2Array),
        ([4, 4, 6], TextureUsages::all(), D2Array, D2Array),
        ([4, 4, 1], ORDINARY, D2, D2),
    ] {
        let mut texture = TextureDescriptor::new(Rgba8Unorm, size, usage);
        texture.dimension = texture.likely_dimension();
        assert_eq!([texture.dimension, texture.default_view_dimension()], [likely, default]);
    }
}
