//! Times steady frames in a browser, through the crate and through stock wgpu. `ci/hosts times` runs it.
//!
//! A software driver takes most of the time. Under Mesa's `GALLIUM_NOOP=1` the table shows what is left
//! without it, and then the check of the pictures fails.
#![cfg(all(test, target_family = "wasm"))]

mod with_wgpu;

use std::collections::{BTreeMap, HashSet};

use harness::calls::Calls;
use harness::frames::{Player, Scene};
use harness::{Context, median};
use wasm_bindgen_test::{console_log, wasm_bindgen_test};
use web_time::Instant;
use wgpu::web_sys::WebGl2RenderingContext as Gl;

const ROUNDS: usize = 101;
/// Rounds in which the browser and the driver are still compiling.
const WARM_UP: usize = 20;

/// A scene on a context of its own.
struct Contestant<'a> {
    name: &'static str,
    gl: Gl,
    frame: Box<dyn FnMut() + 'a>,
    /// The milliseconds until the calls had returned, and until the GPU had finished.
    times: [Vec<f64>; 2],
}

impl Contestant<'_> {
    fn time_frame(&mut self) {
        let start = Instant::now();
        (self.frame)();
        self.times[0].push(start.elapsed().as_secs_f64() * 1e3);
        // Chromium's `finish` only flushes, but a read of the canvas waits for a clear behind the frame.
        self.gl.bind_framebuffer(Gl::FRAMEBUFFER, None);
        self.gl.clear(Gl::COLOR_BUFFER_BIT);
        let mut bytes = [0; 4];
        let texel = Some(&mut bytes[..]);
        self.gl
            .read_pixels_with_opt_u8_array(0, 0, 1, 1, Gl::RGBA, Gl::UNSIGNED_BYTE, texel)
            .unwrap();
        self.times[1].push(start.elapsed().as_secs_f64() * 1e3);
    }

    /// A row of the table. Calls are counted last, since that slows them.
    fn row(&mut self, title: &str) -> String {
        let [returned, finished] =
            self.times.each_ref().map(|times| median(times[WARM_UP..].to_vec()));
        let least = self.times[1].iter().copied().fold(f64::MAX, f64::min);
        let calls = Calls::new(&self.gl);
        let [all, waits] = [Calls::take, Calls::take_waits].map(|take| {
            (self.frame)();
            take(&calls)
        });
        let mut counts = BTreeMap::<_, u32>::new();
        all.iter().for_each(|name| *counts.entry(name).or_default() += 1);
        console_log!("{title}, {}: {counts:?}", self.name);
        let (name, calls, waits) = (self.name, all.len(), waits.len());
        format!(
            "| {title} | {name} | {returned:.1} | {finished:.1} | {least:.1} | {calls} | {waits} |"
        )
    }
}

/// Returns each one's row and picture. The two take turns, so that a busy machine slows both alike.
fn race(title: &str, scene: &Scene) -> ([String; 2], [Vec<u8>; 2]) {
    let context = Context::open();
    let (mut ours, theirs) = (Player::new(&context, scene, true), with_wgpu::Player::new(scene));
    ours.play(0..scene.frame.start);
    theirs.play(0..scene.frame.start);
    let contestant = |name, gl: &Gl, frame| Contestant {
        name,
        gl: gl.clone(),
        frame,
        times: Default::default(),
    };
    let mut both = [
        contestant("stencilblit", &context.raw, Box::new(|| ours.play(scene.frame.clone()))),
        contestant("wgpu", &theirs.gl, Box::new(|| theirs.play(scene.frame.clone()))),
    ];
    for _ in 0..WARM_UP + ROUNDS {
        both.iter_mut().for_each(Contestant::time_frame);
    }
    let rows = both.map(|mut each| each.row(title));

    (rows, [ours.picture(), theirs.picture()])
}

#[wasm_bindgen_test]
fn frames() {
    let races = [race("200 passes", &Scene::of_passes()), race("1,000 draws", &Scene::of_draws())];
    console_log!(
        "| Frame | Through | Calls return, median ms | GPU finishes, median | least | WebGL calls | that wait |\n\
        |---|---|--:|--:|--:|--:|--:|\n{}",
        races.each_ref().map(|(rows, _)| rows.join("\n")).join("\n")
    );
    for (_, [ours, theirs]) in races {
        let colours = ours.chunks(4).collect::<HashSet<_>>().len();
        assert!(colours > 1000, "a picture has only {colours} colours");
        let wrong = ours.iter().zip(&theirs).filter(|(ours, theirs)| ours != theirs).count();
        assert!(ours == theirs, "{wrong} bytes of a picture differ from wgpu's");
    }
}
