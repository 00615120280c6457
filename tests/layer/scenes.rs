//! Each scene, against the picture that real Dawn drew of the same program.

use image::RgbaImage;
use layer::scenes::{self, GARDEN, HALO, Scene, TRIANGLE, WINDOW};
use layer::webgpu::Device;
use stencilblit::glow::{self, HasContext};
use stencilblit::{Features, Options};

use crate::difference::Difference;
use crate::each_device;

/// The share of pixels that may be strays.
const MOST_STRAYS: f64 = 0.0002;

fn compare(scene: &Scene<'_>, device: &mut Device, what: &str) -> Difference {
    let [width, height] = scene.size;
    let ours = RgbaImage::from_vec(width, height, scene.render(device).unwrap()).unwrap();
    let path = format!("{}/tests/layer/dawn/{}.png", env!("CARGO_MANIFEST_DIR"), scene.name);
    let difference = Difference::between(&ours, &image::open(path).unwrap().into_rgba8());
    println!("{}, {what}: {difference}", scene.name);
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
        assert!(difference.is_match(MOST_STRAYS), "{difference}");
        for [right, wrong] in faults.iter().filter(|_| !portable) {
            assert!(scene.wgsl.contains(right), "{right}");
            let (wgsl, mut broken) = (scene.wgsl.replace(right, wrong), scene);
            broken.wgsl = &wgsl;
            assert!(
                !compare(&broken, device, &format!("broken by `{wrong}`")).is_match(MOST_STRAYS)
            );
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
