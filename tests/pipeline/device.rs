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

#[test]
fn a_pipeline_of_another_device_is_refused_at_each_step() {
    each_device(|rig| unsafe {
        let (gl, _canvas) = (rig.gl, rig.canvas(1));
        let mut other = Device::new(gl, rig.context.platform(), Default::default()).unwrap();

        let translator = other.translator();
        let translate = || {
            with_descriptor(
                &covering(PAINT_WHITE),
                Features::empty(),
                &descriptor(json!({})),
                |each| translator.translate(each).unwrap(),
            )
            .unwrap()
        };
        assert_eq!(
            rig.device.start_render_pipeline(gl, translate()).err(),
            Some(Error::ForeignPipeline)
        );
        let [first, second] =
            [(); 2].map(|()| other.start_render_pipeline(gl, translate()).unwrap());
        assert_eq!(
            rig.device.finish_render_pipeline(gl, first).err(),
            Some(Error::ForeignPipeline)
        );

        let foreign = other.finish_render_pipeline(gl, second).unwrap();
        let drawn = rig.encode(&foreign, |encoder| encoder.draw(3, 1, 0, 0));
        assert_eq!(drawn, Err(DrawError::ForeignPipeline));
        other.destroy(gl);
    });
}

#[test]
fn the_devices_blitter_copies_the_stencil8_that_the_device_creates() {
    use stencilblit::{Aspect, DepthStencilFormat, ReadCopy, Sink, Source, WriteCopy};
    each_device(|rig| unsafe {
        let descriptor = TextureDescriptor::new(
            DepthStencilFormat::Stencil8,
            [4, 1, 1],
            TextureUsages::COPY_DST,
        );
        let texture = rig.device.create_texture(rig.gl, &descriptor).unwrap();
        let (description, layout) =
            (texture.description().unwrap(), stencilblit::Layout::new(4, 1));
        let write =
            WriteCopy::new(&description, Aspect::All.into(), layout, descriptor.size).unwrap();
        let read =
            ReadCopy::new(&description, Aspect::All.into(), layout, descriptor.size).unwrap();
        let (bytes, mut back) = ([1, 0x55, 0x80, 0xFF], [0; 4]);
        let blitter = rig.device.blitter();
        blitter.write(rig.gl, &write, texture.raw, Source::Bytes(&bytes)).unwrap();
        blitter.read(rig.gl, &read, texture.raw, Sink::Bytes(&mut back)).unwrap();
        assert_eq!(back, bytes);
    });
}

/// Direct3D has room for 4,096 vectors of variables. ANGLE links such a program all the same.
#[test]
#[cfg(windows)]
fn a_shader_that_the_hlsl_compiler_rejects_is_an_error() {
    let wgsl = covering(
        "var<private> a: array<vec4f, 1500>; var<private> b: array<vec4f, 1500>; var<private> c: array<vec4f, 1500>;
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let i = u32(at.x);
            a[i] = at; b[i + 1] = at; c[i + 2] = at;
            return a[u32(at.y)] + b[u32(at.z)] + c[u32(at.w)];
        }",
    );
    each_device(|rig| {
        let error = rig.try_create(&wgsl, json!({})).unwrap_err();
        assert!(
            matches!(&error, Error::Driver(rejected) if rejected.log.contains("error X")),
            "{error}"
        );
    });
}
