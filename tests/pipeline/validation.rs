//! Errors name the member at fault, and no numbers in a descriptor or a draw cause a panic.

use harness::pipeline::json::with_descriptor;
use harness::pipeline::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;
use stencilblit::{CompareFunction, DepthStencilFormat, DepthStencilState};

#[test]
fn an_error_starts_with_the_member_at_fault() {
    let attribute = |offset| json!({ "format": "float32", "offset": offset, "shaderLocation": 0 });
    let target = |target| json!({ "fragment": { "targets": [{ "format": "r8unorm" }, target] } });
    let max = json!({ "color": {}, "alpha": { "operation": "max" } });
    for (members, member) in [
        (json!({ "vertex": { "entryPoint": "fs" } }), "vertex.entryPoint"),
        (json!({ "vertex": { "constants": { "z": 1e39 } } }), "vertex.constants"),
        (
            json!({ "vertex": { "buffers": [null, { "arrayStride": 6 }] } }),
            "vertex.buffers[1].arrayStride",
        ),
        (
            json!({ "vertex": { "buffers": [{ "arrayStride": 8, "attributes": [attribute(0), attribute(8)] }] } }),
            "vertex.buffers[0].attributes[1].offset",
        ),
        (target(json!({ "format": "rgba8snorm" })), "fragment.targets[1].format"),
        (target(json!({ "format": "r8unorm", "writeMask": 16 })), "fragment.targets[1].writeMask"),
        (
            target(json!({ "format": "r8unorm", "writeMask": 0, "blend": max })),
            "fragment.targets[1].blend.alpha",
        ),
        (json!({ "primitive": { "stripIndexFormat": "uint16" } }), "primitive.stripIndexFormat"),
        (json!({ "depthStencil": { "format": "depth16unorm" } }), "depthStencil.depthWriteEnabled"),
        (
            json!({ "depthStencil": { "format": "depth16unorm", "depthWriteEnabled": false, "stencilBack": { "passOp": "zero" } } }),
            "depthStencil.stencilBack",
        ),
        (json!({ "fragment": { "targets": [null] } }), "depthStencil"),
        (json!({ "multisample": { "count": 2 } }), "multisample.count"),
        (json!({ "layout": [[], [], [], [], []] }), "layout"),
    ] {
        let check = |each: &RenderPipelineDescriptor<'_>| {
            validate(each, Features::empty(), &Limits::default())
        };
        let outcome =
            with_descriptor(&covering(PAINT_WHITE), Features::empty(), &descriptor(members), check);
        let message = outcome.unwrap().unwrap_err().to_string();
        assert!(message.starts_with(&format!("{member}: ")), "{message}");
    }
}

#[test]
fn a_failing_override_expression_is_invalid_before_it_is_unsupported() {
    let wgsl = covering(
        "override n: i32; override share = 8 / n;
        @fragment fn fs() -> @location(0) vec4f { return vec4f(f32(share)); }",
    );
    each_device(|rig| {
        let fragment = json!({ "constants": { "n": 0 }, "targets": [{ "format": "rgba16snorm" }] });
        let outcome = rig.try_create(&wgsl, json!({ "fragment": fragment }));
        assert!(
            matches!(outcome, Err(Error::Invalid(ValidationError::OverrideExpression { .. }))),
            "{outcome:?}"
        );
    });
}

/// Mostly `usual`, so that the rules after the first are reached too.
fn mostly<T: Arbitrary + Clone + 'static>(
    usual: T,
    edges: &[T],
) -> impl Strategy<Value = T> + use<T> {
    prop_oneof![14 => Just(usual), 1 => prop::sample::select(edges.to_vec()), 1 => any::<T>()]
}

#[test]
fn any_numbers_give_a_pipeline_or_a_typed_error() {
    let word = |usual| mostly(usual, &[0, 1, 4, 16, 1 << 31, u32::MAX]);
    let long = |usual| mostly(usual, &[0, 2048, 1 << 32, u64::MAX - 3, u64::MAX]);
    let real = |usual| mostly(usual, &[-0.0, f32::NAN, f32::INFINITY, f32::MAX]);
    let numbers = (
        [word(0), word(15), word(1), word(u32::MAX), word(255), word(0), word(1), word(0)],
        [long(8), long(0), long(16)],
        [real(0.0), real(0.0), real(0.5)],
        mostly(Limits::default().max_bind_groups, &[0, u32::MAX]),
        [word(3), word(1), word(0), word(0)],
    );
    let wgsl = format!(
        "override scale: f32; @group(0) @binding(0) var<uniform> u: vec4f; {PAINT_WHITE}
        @vertex fn vs(@location(0) at: vec2f) -> @builtin(position) vec4f {{ _ = u; return vec4f(at * scale, 0, 1); }}"
    );
    let module = &ShaderModule::new(&wgsl, Features::empty()).unwrap();
    let config = Config {
        cases: 600,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    };

    each_device(|rig| {
        let (gl, _canvas) = (rig.gl, rig.canvas(1));
        let range = harness::pipeline::canvas::buffer(gl, &[0; 64]);
        unsafe { gl.bind_buffer_base(glow::UNIFORM_BUFFER, 0, Some(range.buffer)) };
        let state = std::cell::RefCell::new((rig, [0; 2]));
        let outcome =
            TestRunner::new(config.clone()).run(&numbers, |(words, longs, reals, limit, draw)| {
                let [
                    shader_location,
                    write_mask,
                    count,
                    mask,
                    stencil_mask,
                    binding,
                    visibility,
                    bias,
                ] = words;
                let ([array_stride, offset, min_binding_size], [slope, clamp, scale]) =
                    (longs, reals);
                let attributes =
                    &[VertexAttribute { format: VertexFormat::Float32x2, offset, shader_location }];
                let buffers =
                    [Some(VertexBufferLayout { array_stride, attributes, ..Default::default() })];
                let write_mask = ColorWrites::from_bits_retain(write_mask);
                let targets = [Some(ColorTargetState {
                    write_mask,
                    ..ColorTargetState::new(ColorFormat::Rgba8Unorm)
                })];
                let resource = BindingType::Buffer {
                    ty: BufferBindingType::Uniform,
                    has_dynamic_offset: true,
                    min_binding_size,
                };
                let entry = BindGroupLayoutEntry {
                    binding,
                    visibility: ShaderStages::from_bits_retain(visibility),
                    resource,
                };
                let mut depth_stencil = DepthStencilState {
                    depth_write_enabled: Some(true),
                    depth_compare: Some(CompareFunction::Less),
                    depth_bias: bias.cast_signed(),
                    depth_bias_slope_scale: slope,
                    depth_bias_clamp: clamp,
                    ..DepthStencilState::new(DepthStencilFormat::Depth24PlusStencil8)
                };
                (depth_stencil.stencil.read_mask, depth_stencil.stencil.write_mask) =
                    (stencil_mask, !stencil_mask);
                let stage =
                    ProgrammableStage { constants: &[("scale", scale.into())], ..module.into() };
                let descriptor = RenderPipelineDescriptor {
                    layout: Layout::Explicit(&[&[entry]]),
                    fragment: Some(FragmentState::new(module, &targets)),
                    depth_stencil: Some(depth_stencil),
                    multisample: MultisampleState { count, mask, alpha_to_coverage_enabled: false },
                    ..RenderPipelineDescriptor::new(VertexState::new(stage, &buffers))
                };

                let limits = Limits {
                    max_bind_groups: limit,
                    max_vertex_buffer_array_stride: limit,
                    ..Limits::default()
                };
                let _ = validate(&descriptor, Features::all(), &limits);
                let is_valid = validate(&descriptor, Features::all(), &Limits::default()).is_ok();
                let (rig, tally) = &mut *state.borrow_mut();
                tally[usize::from(is_valid)] += 1;
                match unsafe { rig.device.create_render_pipeline(gl, &descriptor) } {
                    Ok(pipeline) if is_valid => {
                        let _ = rig.encode(&pipeline, |encoder| {
                            encoder.set_vertex_buffer(0, range)?;
                            // A count that GL accepts is kept small, to stay quick.
                            let small =
                                |count: u32| if count < 1 << 31 { count % 16 } else { count };
                            unsafe {
                                encoder.draw(small(draw[0]), small(draw[1]), draw[2], draw[3])
                            }
                        });
                    }
                    Err(Error::Unsupported(_)) => prop_assert!(is_valid),
                    Err(Error::Invalid(_)) => prop_assert!(!is_valid),
                    other => prop_assert!(false, "{other:?}"),
                }
                prop_assert_eq!(unsafe { gl.get_error() }, glow::NO_ERROR);
                Ok(())
            });
        outcome.unwrap();
        assert!(state.into_inner().1.iter().all(|count| *count > 100));
    });
}
