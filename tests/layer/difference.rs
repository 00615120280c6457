//! Compares a picture with Dawn's.
//!
//! Drivers round differently, and may differ over which pixels an edge covers. So a picture matches
//! when few of its pixels are off, and almost all of those lie between Dawn's pixels around them.

use image::RgbaImage;
use replay::Call;

/// A pixel is off when a channel differs from Dawn's by more than this, of 255.
const TOLERANCE: u8 = 6;
/// The share of pixels that may be off.
const MOST_OFF: f64 = 0.01;

/// The picture in a trace's last call, and that call's other members.
pub fn recorded_picture(trace: &str) -> (RgbaImage, serde_json::Value) {
    let mut calls = trace.lines().rev().map(|line| Call::parse(line.as_bytes()).unwrap());
    let expect = calls.next().unwrap();
    let canvas = &calls.find(|call| call.json["id"] == expect.json["texture"]).unwrap().json["d"];
    let [width, height, _] = harness::pipeline::json::get::<[u32; 3], _>(canvas, "size").unwrap();
    let mut picture = RgbaImage::from_vec(width, height, expect.data.unwrap()).unwrap();
    if canvas["format"].as_str().is_some_and(|format| format.starts_with("bgra")) {
        picture.pixels_mut().for_each(|pixel| pixel.0.swap(0, 2));
    }
    (picture, expect.json)
}

pub struct Difference {
    off: f64,
    /// The share that is off even from the range of Dawn's 3x3 pixels around them.
    strays: f64,
}

impl Difference {
    pub fn between(ours: &RgbaImage, dawn: &RgbaImage) -> Self {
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

    pub fn is_match(&self, most_strays: f64) -> bool {
        self.off <= MOST_OFF && self.strays <= most_strays
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:.3}% off, {:.3}% strays", self.off * 100.0, self.strays * 100.0)
    }
}
