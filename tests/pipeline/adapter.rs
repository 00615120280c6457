//! What an `Adapter` advertises can be used.

use harness::pipeline::json::with_descriptor;
use harness::pipeline::*;
use serde_json::{Value, json};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

fn adapter(rig: &Rig<'_>) -> Adapter {
    unsafe { Adapter::new(rig.gl, rig.context.platform(), rig.portable) }.unwrap()
}

/// Creates a pipeline on a device that asked for all that is advertised.
fn create(rig: &Rig<'_>, wgsl: &str, members: Value) -> Result<RenderPipeline, Error> {
    let Adapter { features, limits, .. } = adapter(rig);
    let own = DeviceDescriptor { features, limits, portable: rig.portable };
    let mut device = unsafe { Device::new(rig.gl, rig.context.platform(), own) }.unwrap();
    let create = |each: &RenderPipelineDescriptor<'_>| unsafe {
        device.create_render_pipeline(rig.gl, each)
    };
    with_descriptor(wgsl, features, &descriptor(members), create).unwrap()
}

#[test]
fn a_feature_is_advertised_exactly_where_its_pipeline_can_be_made() {
    let target = |target| json!({ "fragment": { "targets": [target] } });
    let blend = |factor| json!({ "color": { "srcFactor": factor }, "alpha": {} });
    let white = covering(PAINT_WHITE);
    let dual = "enable dual_source_blending;
        struct Out { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
        @fragment fn fs() -> Out { return Out(); }";
    let clipped = "enable clip_distances;
        struct Out { @builtin(position) at: vec4f, @builtin(clip_distances) to: array<f32, 2> }
        @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {
            return Out(vec4f(f32(index)), array(f32(index), 1));
        }";
    let primitive = "enable primitive_index;
        @fragment fn fs(@builtin(primitive_index) index: u32) -> @location(0) vec4f { return vec4(f32(index)); }";
    let cases = [
        (
            Features::DEPTH_CLIP_CONTROL,
            white.clone(),
            json!({ "primitive": { "unclippedDepth": true } }),
        ),
        (
            Features::RG11B10UFLOAT_RENDERABLE,
            white.clone(),
            target(json!({ "format": "rg11b10ufloat" })),
        ),
        (
            Features::FLOAT32_BLENDABLE,
            white,
            target(json!({ "format": "r32float", "blend": blend("src") })),
        ),
        (
            Features::DUAL_SOURCE_BLENDING,
            covering(dual),
            target(json!({ "format": "rgba8unorm", "blend": blend("src1") })),
        ),
        (Features::CLIP_DISTANCES, [clipped, PAINT_WHITE].concat(), json!({})),
        (Features::PRIMITIVE_INDEX, covering(primitive), json!({})),
    ];
    each_device(|rig| {
        let features = adapter(rig).features;
        for (feature, wgsl, members) in &cases {
            let outcome = rig.try_create(wgsl, members.clone()).map(drop);
            assert_eq!(outcome.is_ok(), features.contains(*feature), "{feature:?}: {outcome:?}");
        }
        assert_eq!(
            features.contains(Features::FLOAT32_FILTERABLE),
            rig.has_state("GL_OES_texture_float_linear")
        );
    });
}

#[test]
fn both_stages_can_reach_their_limits_at_once_and_go_no_further() {
    each_device(|rig| {
        let limits = adapter(rig).limits;
        assert_eq!(limits.max_storage_buffers_in_fragment_stage > 0, rig.has_es31());
        let kinds = [
            ("<uniform> r#: vec4f", "r#", [limits.max_uniform_buffers_per_shader_stage; 2]),
            (
                " r#: texture_2d<f32>",
                "textureLoad(r#, vec2(0), 0)",
                [limits.max_sampled_textures_per_shader_stage; 2],
            ),
            (
                "<storage> r#: vec4f",
                "r#",
                [
                    limits.max_storage_buffers_in_vertex_stage,
                    limits.max_storage_buffers_in_fragment_stage,
                ],
            ),
            (
                " r#: texture_storage_2d<r32float, read>",
                "textureLoad(r#, vec2(0))",
                [
                    limits.max_storage_textures_in_vertex_stage,
                    limits.max_storage_textures_in_fragment_stage,
                ],
            ),
        ];
        for (declaration, read, [vertex, fragment]) in kinds {
            let wgsl = |vertex: u32, fragment: u32| {
                let each = |text: &str, numbers: std::ops::Range<u32>| {
                    numbers.map(|number| text.replace('#', &number.to_string())).collect::<String>()
                };
                let (all, sum) = (vertex + fragment, format!(" + {read}"));
                format!(
                    "{} @vertex fn vs() -> @builtin(position) vec4f {{ return vec4f() {}; }}
                    @fragment fn fs() -> @location(0) vec4f {{ return vec4f() {}; }}",
                    each(&format!("@group(0) @binding(#) var{declaration};"), 0..all),
                    each(&sum, 0..vertex),
                    each(&sum, vertex..all),
                )
            };
            create(rig, &wgsl(vertex, fragment), json!({}))
                .unwrap_or_else(|error| panic!("{declaration}: {error}"));
            for beyond in [wgsl(vertex + 1, 0), wgsl(0, fragment + 1)] {
                let outcome = create(rig, &beyond, json!({}));
                assert!(
                    matches!(outcome, Err(Error::Invalid(ValidationError::TooManyBindings { .. }))),
                    "{outcome:?}"
                );
            }
        }
    });
}

#[test]
fn the_vertex_stage_has_storage_buffers_beside_all_its_textures() {
    each_device(|rig| {
        let limits = adapter(rig).limits;
        let counts @ [buffers, textures] = [
            limits.max_storage_buffers_in_vertex_stage,
            limits.max_sampled_textures_per_shader_stage,
        ];
        create(rig, &reading_all(counts), json!({})).unwrap();
        // Each takes a texture unit where GL has no such buffers.
        let units = unsafe { rig.gl.get_parameter_i32(glow::MAX_VERTEX_TEXTURE_IMAGE_UNITS) };
        assert!(textures >= 16 && (buffers >= 4 || units < 20), "{counts:?} with {units} units");
        assert!(buffers <= limits.max_storage_buffers_per_shader_stage);
        assert!(limits.max_storage_buffer_binding_size >= 1 << 26);
    });
}

#[test]
fn every_inter_stage_variable_can_be_used_beside_the_position() {
    each_device(|rig| {
        let count = adapter(rig).limits.max_inter_stage_shader_variables;
        let each = |text: &str| {
            (0..count).map(|at| text.replace('#', &at.to_string())).collect::<String>()
        };
        let wgsl = format!(
            "{COVER} struct Out {{ {} @builtin(position) at: vec4f }}
            @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{ return Out({} cover(index)); }}
            @fragment fn fs(out: Out) -> @location(0) vec4f {{ return (2 * out.at.xyxy {}) / 255; }}",
            each("@location(#) v#: vec4f,"),
            each("vec4(corner(index), f32(index == 3) + #, f32(index == 4) + 1),"),
            each("+ out.v#"),
        );
        // At the pixel's centre, `corner` is 0.5.
        let expected = [count / 2, count / 2, count * (count - 1) / 2, count];
        let pipeline = rig.create(&wgsl, json!({}));
        assert_near(rig.pixel(&pipeline), expected.map(|sum| u8::try_from(sum + 1).unwrap()));
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn the_limits_fit_within_those_that_gl_has_for_a_whole_program() {
    let buffers = |limits: Limits| {
        limits.max_storage_buffers_in_vertex_stage + limits.max_storage_buffers_in_fragment_stage
    };
    let images = |limits: Limits| {
        limits.max_storage_textures_in_vertex_stage + limits.max_storage_textures_in_fragment_stage
    };
    let outputs = |limits: Limits| buffers(limits) + images(limits) + limits.max_color_attachments;
    let cases = [
        (glow::MAX_COMBINED_SHADER_STORAGE_BLOCKS, 4, &buffers as &dyn Fn(Limits) -> u32),
        (glow::MAX_COMBINED_IMAGE_UNIFORMS, 4, &images),
        (glow::MAX_COMBINED_SHADER_OUTPUT_RESOURCES, 12, &outputs),
    ];
    for (name, most, used) in cases {
        let context = harness::Context::open();
        let (gl, platform) = harness::spy::load(&context, |spy| spy.limits.push((name, most)));
        let mut limits = unsafe { Adapter::new(&gl, &platform, false) }.unwrap().limits;
        // With no compute, there are no storage blocks, and the vertex stage reads textures.
        if limits.max_compute_workgroups_per_dimension == 0 {
            limits.max_storage_buffers_in_vertex_stage = 0;
        }
        let used = used(limits);
        assert!(used <= most, "{used} are advertised, where {name:#06x} is {most}");
    }
}

#[test]
fn a_shader_can_require_every_language_feature() {
    each_device(|rig| {
        let names = adapter(rig).wgsl_language_features;
        assert_eq!(names.contains(&"readonly_and_readwrite_storage_textures"), rig.has_es31());
        let wgsl = format!(
            "requires {}; @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
                var words = vec2(u32(at.x) + 0x01020304, 0x01010101);
                let pointer = &words;
                return vec4(f32(dot4U8Packed(pointer.x, pointer[1])) / 255);
            }}",
            names.join(", ")
        );
        let pipeline = rig.create(&covering(&wgsl), json!({}));
        assert_eq!(rig.pixel(&pipeline), [10; 4]);
    });
}

#[test]
fn the_adapter_knows_whether_the_context_is_robust() {
    let context = harness::Context::open();
    let adapter = unsafe { Adapter::new(context.gl(), context.platform(), false) }.unwrap();
    #[cfg(not(target_family = "wasm"))]
    assert_eq!(adapter.is_robust, context.0.is_robust());
    #[cfg(target_family = "wasm")]
    assert!(adapter.is_robust);
}
