//! The contents of test images, in tight rows.

use crate::ColorFormat;
use crate::webgpu::formats::Encoding;

/// `count` texels or blocks that every right route keeps bit for bit. In a format of 8 bits, any 256 in a
/// row have every such value in every channel.
pub fn texels(format: ColorFormat, count: u32, seed: u32) -> Vec<u8> {
    let texel = |index: u32| {
        let byte =
            |at: usize| (index * 167 + (index >> 8) + seed % 256 * 37).to_le_bytes()[0] ^ SALT[at];
        let bits = u128::from_le_bytes(std::array::from_fn(byte));
        let numbers =
            fields(format).map(|(start, width)| tamed(format, bits >> start, width) << start);
        let tame = if format.is_compressed() { bits } else { numbers.sum() };
        tame.to_le_bytes().into_iter().take(format.size() as usize)
    };
    (0..count).flat_map(texel).collect()
}

/// Makes the bytes of a texel differ from each other.
const SALT: [u8; 16] = 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C834_u128.to_le_bytes();

/// The first bit and the width of each of a texel's numbers.
pub fn fields(format: ColorFormat) -> impl Iterator<Item = (u8, u8)> {
    let widths = format.widths().into_iter().filter(|&width| width > 0);
    widths.scan(0, |next, width| Some((std::mem::replace(next, *next + width), width)))
}

/// The low bits of `number`, unless WebGPU lets a copy change those.
fn tamed(format: ColorFormat, number: u128, width: u8) -> u128 {
    let (number, top) = (number % (1 << width), 1 << (width - 1));
    match (format.shape().encoding, width) {
        (Encoding::Snorm, _) if number == top => top + 1,
        // With a shared exponent, there is one spelling that has the top bit of a mantissa set.
        (Encoding::Float, 9) => number | top,
        // An exponent that starts with 01 is neither the lowest nor the highest.
        (Encoding::Float, 10 | 11) => number & !top | top >> 1,
        (Encoding::Float, 16 | 32) => number & !(top >> 1) | top >> 2,
        _ => number,
    }
}
