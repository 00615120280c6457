//! Frames of real engines, against the pictures that Chromium drew while it recorded them.

use std::path::PathBuf;

use image::{GenericImage, RgbaImage};

use crate::difference::{Difference, recorded_picture};
use crate::each_device;

/// These scenes have more edges, and finer ones, than the layer's own.
const MOST_STRAYS: f64 = 0.002;
/// The four of `engines.png`, row by row.
const SHOWN: [&str; 4] =
    ["three-core-knot", "babylon-core-balls", "playcanvas-core-cones", "pixi-core-badge"];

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
                Err(error)
                    if device.adapter().limits.max_compute_invocations_per_workgroup == 0
                        && format!("{error:#}")
                            .ends_with("a compute pipeline needs OpenGL ES 3.1") =>
                {
                    return println!("{what}: {error:#}");
                }
                Err(error) => return failures.push(format!("{what}: {error:#}")),
            };
            let difference = Difference::between(&ours, &recorded_picture(&trace).0);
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
