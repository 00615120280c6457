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
#[cfg(not(target_family = "wasm"))]
fn a_shader_that_the_driver_rejects_returns_its_log() {
    // No WGSL is known to give GLSL that a driver rejects, so this driver never gets the source.
    extern "system" fn ignore(_: u32, _: i32, _: *const *const u8, _: *const i32) {}
    let context = harness::Context::open();
    let load = |name: &std::ffi::CStr| match name.to_bytes() {
        b"glShaderSource" => ignore as *const std::ffi::c_void,
        _ => context.0.proc_address(name),
    };
    let gl = &unsafe { stencilblit::glow::Context::from_loader_function_cstr(load) };
    let device = unsafe { Device::new(gl, context.platform(), Default::default()) }.unwrap();
    let mut rig = Rig { gl, device, context: &context, portable: false };
    match rig.try_create(&covering(PAINT_WHITE), json!({ "label": "ramp" })) {
        Err(Error::Driver(error)) => assert!(error.name == "ramp" && !error.log.is_empty()),
        other => panic!("{other:?}"),
    }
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
