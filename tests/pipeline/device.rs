//! The life of programs.

use harness::pipeline::json::with_descriptor;
use harness::pipeline::*;
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

fn at_depth(rig: &mut Rig<'_>, z: f64) -> RenderPipeline {
    rig.create(&covering(PAINT_WHITE), json!({ "vertex": { "constants": { "z": z } } }))
}

#[test]
fn pipelines_that_differ_only_in_fixed_function_state_share_a_program() {
    each_device(|rig| {
        let wgsl = covering(PAINT_WHITE);
        let first = rig.create(&wgsl, json!({}));
        let blend = json!({ "color": { "dstFactor": "one" }, "alpha": {} });
        for members in [
            json!({ "label": "another", "layout": [[]] }),
            json!({ "primitive": { "topology": "point-list", "cullMode": "back", "frontFace": "cw" } }),
            json!({ "depthStencil": { "format": "stencil8", "stencilFront": { "passOp": "invert" } } }),
            json!({ "multisample": { "mask": 0 } }),
            json!({ "fragment": { "targets": [{ "format": "rg8unorm", "blend": blend, "writeMask": 1 }] } }),
        ] {
            assert_eq!(rig.create(&wgsl, members).program(), first.program());
        }
        assert_ne!(at_depth(rig, 0.125).program(), first.program());
    });
}

#[test]
fn programs_that_no_pipeline_uses_are_freed() {
    each_device(|rig| {
        let gl = rig.gl;
        let kept = at_depth(rig, 0.0);
        let mut programs: Vec<_> =
            (1..100).map(|step| at_depth(rig, f64::from(step)).program()).collect();
        programs.sort();
        programs.dedup();
        let alive = || programs.iter().filter(|each| unsafe { gl.is_program(**each) }).count();
        assert!((1..=64).contains(&alive()), "{}", alive());
        unsafe { rig.device.trim(gl) };
        assert_eq!(alive(), 0);
        assert_eq!(rig.pixel(&kept), WHITE);
    });
}

#[test]
fn destroy_frees_every_object_even_after_an_unfinished_encoder() {
    let context = harness::Context::open();
    let gl = context.gl();
    unsafe {
        let mut device = Device::new(gl, context.platform(), DeviceDescriptor::default()).unwrap();
        let create = |each: &RenderPipelineDescriptor<'_>| device.create_render_pipeline(gl, each);
        let pipeline = with_descriptor(
            &covering(PAINT_WHITE),
            Features::empty(),
            &descriptor(json!({})),
            create,
        );
        let program = pipeline.unwrap().unwrap().program();
        assert!(!context.is_bound(glow::CURRENT_PROGRAM));
        drop(device.begin(gl).unwrap());
        assert!(gl.is_program(program));
        assert!(context.is_bound(glow::VERTEX_ARRAY_BINDING));
        device.destroy(gl);
        assert!(!gl.is_program(program));
        assert!(!context.is_bound(glow::VERTEX_ARRAY_BINDING));
    }
}

#[test]
fn a_shader_that_the_driver_rejects_returns_its_log() {
    // naga declares the 1D parameter as `sampler1D`, which no GLSL ES has.
    let wgsl = covering(
        "@group(0) @binding(0) var t: texture_1d<f32>;
        fn first(line: texture_1d<f32>) -> vec4f { return textureLoad(line, 0, 0); }
        @fragment fn fs() -> @location(0) vec4f { return first(t); }",
    );
    each_device(|rig| match rig.try_create(&wgsl, json!({ "label": "ramp" })) {
        Err(Error::Driver(error)) => {
            assert_eq!(error.name, "ramp");
            assert!(error.log.contains("sampler1D"), "{}", error.log);
        }
        other => panic!("{other:?}"),
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn pure_parts_cross_threads() {
    fn is_shared<T: Send + Sync>() {}
    is_shared::<(ShaderModule, Device, RenderPipeline, Error)>();
    let module = ShaderModule::new(&covering(""), Features::empty()).unwrap();
    let check = move || {
        let descriptor = RenderPipelineDescriptor::new(VertexState::new(&module, &[]));
        validate(&descriptor, Features::empty(), &Limits::default())
    };
    assert_eq!(std::thread::spawn(check).join().unwrap(), Err(ValidationError::NoAttachment));
}
