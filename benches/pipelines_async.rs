//! Times how long creating a pipeline blocks the context's thread, directly and asynchronously.
//!
//! It is written as a test so that a browser can run it too:
//!
//! ```sh
//! export ANGLE_FEATURE_OVERRIDES_ENABLED=enableParallelCompileAndLink
//! ci/driver angle cargo test --release --all-features --bench pipelines_async -- --nocapture
//! ci/browser cargo test --release --all-features --bench pipelines_async \
//!     --target wasm32-unknown-unknown -- --nocapture
//! ```
//!
//! Without that variable, ANGLE's Vulkan backend has no `KHR_parallel_shader_compile`.

use harness::pipeline::json::with_descriptor;
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::{Device, Features, RenderPipelineDescriptor};
use web_time::{Instant, SystemTime};

const ROUNDS: usize = 21;

/// Runs `work`, and adds its milliseconds to `total`.
fn timed<T>(total: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    *total += start.elapsed().as_secs_f64() * 1e3;
    outcome
}

/// Gives `create` a descriptor whose shaders no cache has seen.
fn with_new<T>(wgsl: &str, create: impl FnOnce(&RenderPipelineDescriptor<'_>) -> T) -> T {
    let seed = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros() % 9_999_991;
    let wgsl = wgsl.replace("SEED", &format!("{seed}e-9"));
    let attribute = |at| json!({ "format": "float32x4", "offset": 0, "shaderLocation": at });
    let attributes = [0, 1, 2, 3].map(attribute);
    let buffer = json!({ "arrayStride": 16, "attributes": attributes });
    let targets = [json!({ "format": "rgba8unorm" })];
    let entry_points = if wgsl.contains("fn block") { ["block", "lit"] } else { ["vs", "fs"] };
    let descriptor = json!({
        "vertex": { "entryPoint": entry_points[0], "buffers": [buffer] },
        "fragment": { "entryPoint": entry_points[1], "targets": targets },
    });
    with_descriptor(&wgsl, Features::empty(), &descriptor, create).unwrap()
}

/// Each round's times of a direct creation, of a translation, and of the rest of an asynchronous one.
async fn measure(gl: &glow::Context, device: &mut Device, wgsl: &str) -> Vec<[f64; 3]> {
    let mut samples = Vec::new();
    for _ in 0..ROUNDS {
        let [mut direct, mut translation, mut blocked] = [0.0; 3];
        let create = |each: &RenderPipelineDescriptor<'_>| unsafe {
            device.create_render_pipeline(gl, each)
        };
        with_new(wgsl, |each| timed(&mut direct, || { create }(each))).unwrap();
        next_frame().await;

        let translator = device.translator();
        let translated =
            with_new(wgsl, |each| timed(&mut translation, || translator.translate(each)));
        let start = || unsafe { device.start_render_pipeline(gl, translated.unwrap()) };
        let pending = timed(&mut blocked, start).unwrap();
        while !timed(&mut blocked, || unsafe { device.is_ready(gl, &pending) }) {
            next_frame().await;
        }
        timed(&mut blocked, || unsafe { device.finish_render_pipeline(gl, pending) }).unwrap();
        next_frame().await;
        samples.push([direct, translation, blocked]);
    }
    samples
}

/// On a busy machine the driver's other threads take turns with ours, which the fastest leaves out.
fn fastest(samples: Vec<f64>) -> f64 {
    samples.into_iter().fold(f64::INFINITY, f64::min)
}

async fn table() -> String {
    let context = harness::Context::open();
    let gl = context.gl();
    let mut device = unsafe { Device::new(gl, context.platform(), Default::default()) }.unwrap();
    let mesh = concat!(include_str!("pipelines.wgsl"), "const seed = SEED;");
    let garden = include_str!("../examples/layer/scenes/garden.wgsl");
    let garden = garden.replace("0.04", "SEED").replace("(0, 1.3, 0)", "(0, 1.3, SEED)");

    // As long as a material shader of a game.
    let light = |index| {
        format!(
            "{{ let half = normalize(scene.transform[{index} % 4].xyz + vec3f({index}, surface.uv));
            diffuse += pow(max(dot(half, surface.normal), 0), {index} + scene.light.w); }}"
        )
    };
    let lights: String = (0..64).map(light).collect();
    let lights =
        mesh.replace("let diffuse", "var diffuse").replace("let colour", &(lights + "let colour"));

    let is_parallel = gl.supported_extensions().iter().any(|name| name.contains("parallel_shader"));
    let mut table = format!(
        "| ms, KHR_parallel_shader_compile: {is_parallel} | Direct | Translation | Blocked | \
        Blocked / direct |\n|---|---:|---:|---:|---:|"
    );
    for (name, wgsl) in [("A lit mesh", mesh), ("The garden", &garden), ("64 lights", &lights)] {
        let samples = measure(gl, &mut device, wgsl).await;
        for (statistic, choose) in [("median", harness::median as fn(_) -> _), ("fastest", fastest)]
        {
            let column = |at: usize| choose(samples.iter().map(|each| each[at]).collect());
            let [direct, translation, blocked] = [0, 1, 2].map(column);
            let share = blocked / direct;
            table += &format!(
                "\n| {name}, {statistic} | {direct:.2} | {translation:.2} | {blocked:.2} | {share:.2} |"
            );
        }
    }
    table
}

#[cfg(target_family = "wasm")]
#[wasm_bindgen::prelude::wasm_bindgen(
    inline_js = "export const pause = () => new Promise(resolve => setTimeout(resolve, 16));"
)]
extern "C" {
    #[wasm_bindgen(js_name = pause)]
    async fn next_frame();
}

#[cfg(target_family = "wasm")]
#[harness::test]
async fn browser() {
    wasm_bindgen_test::console_log!("{}", table().await);
}

#[cfg(not(target_family = "wasm"))]
async fn next_frame() {
    std::thread::sleep(std::time::Duration::from_millis(16));
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn native() {
    use std::task::{Context, Poll, Waker};
    // Natively nothing yields, so one poll runs it all.
    let outcome = std::pin::pin!(table()).poll(&mut Context::from_waker(Waker::noop()));
    let Poll::Ready(table) = outcome else { unreachable!() };
    println!("\n{table}");
}
