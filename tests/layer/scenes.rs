//! Each scene, against the picture that real Dawn drew of the same program.
//!
//! Drivers round differently, and may differ over which pixels an edge covers. So a picture matches
//! when few of its pixels are off, and almost all of those lie between Dawn's pixels around them.

use image::RgbaImage;
use layer::scenes::{self, GARDEN, HALO, Scene, TRIANGLE, WINDOW};
use layer::webgpu::Device;
use stencilblit::glow::{self, HasContext};
use stencilblit::{Features, Options};

use crate::each_device;

/// A pixel is off when a channel differs from Dawn's by more than this, of 255.
const TOLERANCE: u8 = 6;
/// The share of pixels that may be off.
const MOST_OFF: f64 = 0.01;
/// The share that may be strays: off even from the range of Dawn's 3x3 pixels around them.
const MOST_STRAYS: f64 = 0.0002;

#[derive(Debug)]
struct Difference {
    off: f64,
    strays: f64,
}

impl Difference {
    fn between(ours: &RgbaImage, dawn: &RgbaImage) -> Self {
        let (width, height) = dawn.dimensions();
        assert_eq!(ours.dimensions(), (width, height));
        let is_stray = |x: u32, y: u32| {
            let around = |at: u32, size: u32| at.saturating_sub(1)..size.min(at + 2);
            let near = around(y, height).flat_map(|y| around(x, width).map(move |x| dawn[(x, y)]));
            ours[(x, y)].0.into_iter().enumerate().any(|(channel, value)| {
                near.clone().all(|pixel| pixel[channel].saturating_add(TOLERANCE) < value)
                    || near.clone().all(|pixel| pixel[channel].saturating_sub(TOLERANCE) > value)
            })
        };
        let (mut off, mut strays) = (0.0, 0.0);
        for ((x, y, pixel), expected) in ours.enumerate_pixels().zip(dawn.pixels()) {
            if pixel.0.iter().zip(expected.0).any(|(ours, dawn)| ours.abs_diff(dawn) > TOLERANCE) {
                off += 1.0;
                strays += f64::from(is_stray(x, y));
            }
        }
        let pixels = f64::from(width * height);
        Self { off: off / pixels, strays: strays / pixels }
    }

    fn is_match(&self) -> bool {
        self.off <= MOST_OFF && self.strays <= MOST_STRAYS
    }
}

fn compare(scene: &Scene<'_>, device: &mut Device, what: &str) -> Difference {
    let [width, height] = scene.size;
    let ours = RgbaImage::from_vec(width, height, scene.render(device).unwrap()).unwrap();
    let path = format!("{}/tests/layer/dawn/{}.png", env!("CARGO_MANIFEST_DIR"), scene.name);
    let difference = Difference::between(&ours, &image::open(path).unwrap().into_rgba8());
    let [off, strays] = [difference.off, difference.strays].map(|share| share * 100.0);
    println!("{}, {what}: {off:.3}% off, {strays:.3}% strays", scene.name);
    difference
}

/// Matches `scene` with Dawn's picture wherever `lacks` is `None`, and shows that each of `faults`,
/// an edit of the WGSL, does not match. Elsewhere the scene must be refused for what is lacking.
fn check(scene: Scene<'_>, lacks: impl Fn(bool) -> Option<&'static str>, faults: &[[&str; 2]]) {
    each_device(|device, portable| {
        if let Some(name) = lacks(portable) {
            let error = scene.render(device).unwrap_err().to_string();
            return assert!(error.contains(name), "{error}");
        }
        let difference = compare(&scene, device, if portable { "portable" } else { "default" });
        assert!(difference.is_match(), "{difference:?}");
        for [right, wrong] in faults.iter().filter(|_| !portable) {
            assert!(scene.wgsl.contains(right), "{right}");
            let (wgsl, mut broken) = (scene.wgsl.replace(right, wrong), scene);
            broken.wgsl = &wgsl;
            assert!(!compare(&broken, device, &format!("broken by `{wrong}`")).is_match());
        }
    });
}

#[test]
fn the_triangle_is_dawns() {
    let moved = ["Corner(position,", "Corner(position + vec4f(0.01, 0, 0, 0),"];
    check(TRIANGLE, |_| None, &[moved, ["corner.colour;", "corner.colour.bgra;"]]);
}

#[test]
fn the_garden_is_dawns() {
    let samples = unsafe { harness::Context::open().gl().get_parameter_i32(glow::MAX_SAMPLES) };
    let faults = [
        ["uv + offset, clip.z", "uv + offset + 0.01, clip.z"],
        ["screen.uv, mip)", "screen.uv, mip - 1)"],
    ];
    check(GARDEN, |_| (samples < 4).then_some("GL_MAX_SAMPLES"), &faults);
}

#[test]
fn the_window_is_dawns() {
    check(WINDOW, |_| None, &[["wash.rgb, wash.a)", "wash.rgb, wash.a * 0.9)"]]);
}

#[test]
fn the_halo_is_dawns_where_stencil_can_be_sampled() {
    let features = harness::Rig::new(Options::default()).blitter.capabilities().features();
    let can_sample = features.contains(Features::STENCIL_TEXTURING);
    let lacks = |portable| (portable || !can_sample).then_some("reading stencil in a shader");
    check(HALO, lacks, &[["WALL = 0x11u", "WALL = 0x10u"]]);
}

#[test]
fn the_window_follows_its_mask_at_every_pixel() {
    each_device(|device, _| {
        let (mask, pixels) = (scenes::mask(), WINDOW.render(device).unwrap());
        // The wall lets a fifth of the light through, and nothing in the scene is that dark.
        let part = |pixel: &[u8; 4]| match pixel {
            [0xFF, 0xFF, 0xFF, 0xFF] => scenes::FRAME,
            [r, g, b, 0xFF] if r.max(g).max(b) <= &52 => scenes::WALL,
            [.., 0xFF] => scenes::GLASS,
            _ => 0,
        };
        let seen = pixels.as_chunks().0.iter().map(part);
        assert_eq!(seen.zip(&mask).filter(|(seen, value)| seen != *value).count(), 0);
        assert!(
            [scenes::WALL, scenes::FRAME, scenes::GLASS].iter().all(|each| mask.contains(each))
        );
    });
}
