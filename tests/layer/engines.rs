//! Frames of real engines, against the pictures that Chromium drew while it recorded them.

use std::path::PathBuf;

use image::{GenericImage, RgbaImage};
use replay::Call;

use crate::difference::Difference;
use crate::each_device;

/// These scenes have more edges, and finer ones, than the layer's own.
const MOST_STRAYS: f64 = 0.002;
/// The four of `engines.png`, row by row.
const SHOWN: [&str; 4] =
    ["three-core-knot", "babylon-core-balls", "playcanvas-core-cones", "pixi-core-badge"];

fn chromiums_picture(trace: &str, (width, height): (u32, u32)) -> RgbaImage {
    let mut calls = trace.lines().rev().map(|line| Call::parse(line.as_bytes()).unwrap());
    let expect = calls.next().unwrap();
    let canvas = calls.find(|call| call.json["id"] == expect.json["texture"]).unwrap();
    let mut picture = RgbaImage::from_vec(width, height, expect.data.unwrap()).unwrap();
    if canvas.json["d"]["format"] == "bgra8unorm" {
        picture.pixels_mut().for_each(|pixel| pixel.0.swap(0, 2));
    }
    picture
}

#[test]
#[ignore = "needs the recordings that ci/engines makes"]
fn each_recording_is_drawn_as_in_chromium() {
    let folder = PathBuf::from(std::env::var_os("STENCILBLIT_RECORDINGS").expect("a folder"));
    let (mut sheet, mut shown, mut failures) = (RgbaImage::new(768, 512), 0, Vec::new());
    for (name, trace) in replay::traces_in(&folder).unwrap() {
        each_device(|device, portable| {
            let what = format!("{name}, {}", if portable { "portable" } else { "default" });
            let ours = match unsafe { replay::replay(device, trace.as_bytes()) } {
                Ok(ours) => ours,
                // Core ES 3.0 cannot draw to float textures, and the three 3D engines all do.
                Err(error)
                    if portable && format!("{error:#}").ends_with("GL_EXT_color_buffer_float") =>
                {
                    return println!("{what}: {error:#}");
                }
                Err(error) => return failures.push(format!("{what}: {error:#}")),
            };
            let difference =
                Difference::between(&ours, &chromiums_picture(&trace, ours.dimensions()));
            println!("{what}: {difference}");
            if !difference.is_match(MOST_STRAYS) {
                failures.push(format!("{what}: {difference}"));
            }
            ours.save(folder.join(format!("{name}.png"))).unwrap();
            if let Some((index, _)) = (0..).zip(SHOWN).find(|(_, each)| *each == name && !portable)
            {
                sheet
                    .copy_from(&ours, index % 2 * ours.width(), index / 2 * ours.height())
                    .unwrap();
                shown += 1;
            }
        });
    }
    assert!(failures.is_empty(), "{failures:#?}");
    assert_eq!(shown, SHOWN.len());
    image::DynamicImage::from(sheet).into_rgb8().save(folder.join("engines.png")).unwrap();
}
