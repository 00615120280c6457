//! `createRenderPipelineAsync`, and the GLSL that a pipeline gives.

use harness::pipeline::json::with_descriptor;
use harness::pipeline::*;
use serde_json::{Value, json};
use stencilblit::glow::HasContext;
use stencilblit::pipeline::*;

use crate::host::painting;

fn translate(
    translator: &Translator,
    wgsl: &str,
    members: Value,
) -> Result<TranslatedPipeline, Error> {
    let translate = |each: &RenderPipelineDescriptor<'_>| translator.translate(each);
    with_descriptor(wgsl, Features::all(), &descriptor(members), translate).unwrap()
}

fn start(rig: &mut Rig<'_>, wgsl: &str, members: Value) -> PendingPipeline {
    let translated = translate(&rig.device.translator(), wgsl, members).unwrap();
    unsafe { rig.device.start_render_pipeline(rig.gl, translated) }.unwrap()
}

fn finish(rig: &mut Rig<'_>, pending: PendingPipeline) -> RenderPipeline {
    unsafe { rig.device.finish_render_pipeline(rig.gl, pending) }.unwrap()
}

/// A browser reports progress only between tasks, so there the polling is the benchmark's.
#[test]
#[cfg(not(target_family = "wasm"))]
fn another_thread_translates_and_polling_comes_to_an_end() {
    each_device(|rig| {
        let translator = rig.device.translator();
        let work = move || translate(&translator, &covering(PAINT_WHITE), json!({}));
        let translated = std::thread::spawn(work).join().unwrap().unwrap();
        let pending = unsafe { rig.device.start_render_pipeline(rig.gl, translated) }.unwrap();
        let started = std::time::Instant::now();
        while !unsafe { rig.device.is_ready(rig.gl, &pending) } {
            assert!(started.elapsed().as_secs() < 60, "the link never ended");
            std::thread::yield_now();
        }
        let pipeline = finish(rig, pending);
        assert_eq!(rig.pixel(&pipeline), WHITE);
    });
}

#[test]
fn pending_pipelines_share_programs_with_each_other_and_with_finished_ones() {
    each_device(|rig| {
        let wgsl = covering(PAINT_WHITE);
        let red = json!({ "label": "red", "fragment": { "targets": [{ "format": "rgba8unorm", "writeMask": 1 }] } });
        let [first, second] = [json!({}), red].map(|members| start(rig, &wgsl, members));
        let direct = rig.create(&wgsl, json!({}));
        let late = start(rig, &wgsl, json!({}));
        assert!([&first, &late].iter().all(|each| unsafe { rig.device.is_ready(rig.gl, each) }));
        let pipelines = [second, first, late].map(|pending| finish(rig, pending));
        assert!(pipelines.iter().all(|each| each.program() == direct.program()));
        assert_eq!((pipelines[0].label(), rig.pixel(&pipelines[0])), ("red", [255, 0, 0, 0]));
        assert_eq!(rig.pixel(&pipelines[1]), WHITE);
    });
}

#[test]
fn a_trim_spares_a_pending_pipeline() {
    each_device(|rig| {
        let pending = start(rig, &covering(PAINT_WHITE), json!({}));
        drop(start(rig, &painting(&[], "vec4f(0.2)"), json!({})));
        unsafe { rig.device.trim(rig.gl) };
        let pipeline = finish(rig, pending);
        assert_eq!(rig.pixel(&pipeline), WHITE);
    });
}

#[test]
fn dropping_a_pending_pipeline_and_trimming_raises_no_gl_error() {
    each_device(|rig| unsafe {
        drop(start(rig, &covering(PAINT_WHITE), json!({})));
        rig.device.trim(rig.gl);
        // A browser may raise it only once the link has ended.
        rig.create(&painting(&[], "vec4f(0.2)"), json!({}));
        rig.gl.finish();
        assert_eq!(rig.gl.get_error(), stencilblit::glow::NO_ERROR);
    });
}

/// GL numbers its programs and shaders from 1, so a new context has used only small names.
#[test]
#[cfg(not(target_family = "wasm"))]
fn an_abandoned_link_leaves_no_object() {
    use stencilblit::glow::{NativeProgram, NativeShader};
    each_device(|rig| {
        let gl = rig.gl;
        let is_alive = |name| unsafe {
            gl.is_program(NativeProgram(name)) || gl.is_shader(NativeShader(name))
        };
        let alive =
            || (1..32).filter_map(std::num::NonZeroU32::new).filter(|name| is_alive(*name)).count();
        // The second round also shows that `destroy` has freed the first one's last link.
        assert_eq!(alive(), 0);
        drop(start(rig, &covering(PAINT_WHITE), json!({})));
        assert_eq!(alive(), 3);
        unsafe { rig.device.trim(gl) };
        assert_eq!(alive(), 0);
        drop(start(rig, &covering(PAINT_WHITE), json!({})));
    });
}

#[test]
fn translation_gives_the_errors_of_a_direct_creation() {
    let storage = painting(&["<storage, read_write> colour: vec4f"], "colour");
    each_device(|rig| {
        for (wgsl, members, fails) in [
            (&covering(PAINT_WHITE), json!({ "multisample": { "count": 3 } }), true),
            (&storage, json!({}), !rig.has_es31()),
        ] {
            let error = translate(&rig.device.translator(), wgsl, members.clone()).err();
            assert_eq!(error.is_some(), fails);
            assert_eq!(error, rig.try_create(wgsl, members).err());
        }
    });
}

#[test]
fn a_pipeline_gives_the_glsl_that_the_driver_compiled() {
    each_device(|rig| {
        let pipeline = rig.create(&painting(&[], "vec4f(0.375)"), json!({}));
        let [vertex, fragment] = [Stage::Vertex, Stage::Fragment].map(|each| pipeline.glsl(each));
        let version = if rig.is_desktop_from((3, 3)) { "#version " } else { "#version 300 es" };
        assert!(vertex.starts_with(version) && vertex.contains("gl_Position"), "{vertex}");
        assert!(fragment.contains("0.375") && !fragment.contains("gl_Position"), "{fragment}");
        unsafe {
            let shader = rig.gl.create_shader(stencilblit::glow::FRAGMENT_SHADER).unwrap();
            rig.gl.shader_source(shader, fragment);
            rig.gl.compile_shader(shader);
            assert!(rig.gl.get_shader_compile_status(shader));
        }
    });
}
