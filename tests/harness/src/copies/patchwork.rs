//! Stencil bytes that are neither noise nor flat, for the routes that look at their data.

use crate::{Span, noise};

/// The `length` bytes of a stencil write: overlapping rectangles of few values, with a few stray
/// texels. The padding is noise.
pub fn patchwork(seed: u64, span: &Span, length: usize) -> Vec<u8> {
    let (mut bytes, random) = (noise(seed, length), &mut fastrand::Rng::with_seed(seed));
    let [width, height, layers] = span.extent.map(|side| side as usize);
    for layer in 0..layers {
        let mut paint = |random: &mut fastrand::Rng, [left, top, right, bottom]: [usize; 4]| {
            let values = any_values(random);
            for y in top..bottom {
                let row = &mut bytes[span.row_start(y, layer)..];
                row[left..right].fill_with(|| values[random.usize(..values.len())]);
            }
        };
        paint(random, [0, 0, width, height]);
        for _ in 0..random.usize(..6) {
            let [left, top] = [width, height].map(|side| any_line(random, side));
            let [right, bottom] = [width, height].map(|side| any_line(random, side));
            paint(
                random,
                [left.min(right), top.min(bottom), left.max(right) + 1, top.max(bottom) + 1],
            );
        }
        for _ in 0..random.usize(..4) {
            let [x, y] = [width, height].map(|side| any_line(random, side));
            paint(random, [x, y, x + 1, y + 1]);
        }
    }
    bytes
}

/// A row or column, often at an edge of the image or of a tile.
fn any_line(random: &mut fastrand::Rng, side: usize) -> usize {
    let line = random.usize(..side);
    random.choice([line, line, line & !63, line | 63, 0, side]).unwrap().min(side - 1)
}

fn any_values(random: &mut fastrand::Rng) -> Vec<u8> {
    let value = random.u8(..);
    match random.u32(..8) {
        0 => (0..=255).collect(),
        1 => vec![0, 255],
        2 => vec![value, !value ^ 1 << random.u32(..8)],
        3 => vec![value, value ^ 1 << random.u32(..8)],
        4 => vec![0],
        _ => vec![value],
    }
}
