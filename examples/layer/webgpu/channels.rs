//! Converts between WebGPU's texels and those that GL ES takes and gives. There is no GL call here.

use half::f16;
use stencilblit::glow::*;
use stencilblit::pipeline::{ColorFormat, ScalarKind};

/// GL keeps BGRA as RGBA.
pub fn swap_bgra(format: ColorFormat, texels: &mut [u8]) {
    if format.is_bgra() {
        texels.chunks_mut(4).for_each(|texel| texel.swap(0, 2));
    }
}

/// The `format` and `type` that every driver reads a texture as, and the bytes of such a texel.
pub fn widen(format: ColorFormat) -> ([u32; 2], usize) {
    match (format.kind(), format.gl_transfer()[1]) {
        (ScalarKind::Uint, _) => ([RGBA_INTEGER, UNSIGNED_INT], 16),
        (ScalarKind::Sint, _) => ([RGBA_INTEGER, INT], 16),
        (_, ty @ (BYTE | UNSIGNED_BYTE | UNSIGNED_INT_2_10_10_10_REV)) => ([RGBA, ty], 4),
        (_, ty @ (SHORT | UNSIGNED_SHORT)) => ([RGBA, ty], 8),
        _ => ([RGBA, FLOAT], 16),
    }
}

/// Appends a texel that was read as [`widen`] says to `packed`, in `format`.
pub fn narrow(format: ColorFormat, wide: &[u8], packed: &mut Vec<u8>) {
    let end = packed.len() + format.size() as usize;
    let words = bytemuck::try_pod_read_unaligned::<[u32; 4]>(wide);
    let half = |word| f16::from_f32(f32::from_bits(word)).to_bits();
    match (words, format.gl_transfer()[1]) {
        (Ok(words), BYTE | UNSIGNED_BYTE) => packed.extend(words.map(|word| word.to_le_bytes()[0])),
        (Ok(words), SHORT | UNSIGNED_SHORT) => {
            words.iter().for_each(|word| packed.extend(&word.to_le_bytes()[..2]))
        }
        (Ok(words), HALF_FLOAT) => {
            packed.extend(words.map(half).map(u16::to_le_bytes).as_flattened())
        }
        // These small floats are the leading bits of a half float, after its sign.
        (Ok(words), UNSIGNED_INT_10F_11F_11F_REV) => {
            let [r, g, b, _] = words.map(|word| u32::from(half(word) & 0x7FFF));
            packed.extend((r >> 4 | g >> 4 << 11 | b >> 5 << 22).to_le_bytes())
        }
        (Ok([r, g, b, a]), UNSIGNED_INT_2_10_10_10_REV) => {
            packed.extend((r | g << 10 | b << 20 | a << 30).to_le_bytes())
        }
        _ => packed.extend(wide),
    }
    packed.truncate(end);
}
