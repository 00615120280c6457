//! The contents of test images, in tight rows.

use crate::{Aspect, Storage};

fn count(size: [u32; 3]) -> usize {
    size.iter().map(|&side| side as usize).product()
}

/// A prime period keeps rows from repeating at any usual width.
const PERIOD: u32 = 281;

/// One aspect, in its transfer type. Two seeds differ in every bit somewhere.
pub fn aspect(storage: Storage, aspect: Aspect, size: [u32; 3], seed: u32) -> Vec<u8> {
    let bytes = storage.aspect_bytes(aspect) as usize;
    let texel = |index: u32| {
        let noise = (index + 1).wrapping_mul(0x9E37_79B9);
        match storage {
            // Any 256 in a row hold every value. A driver can garble some and keep 0 and 255.
            _ if aspect == Aspect::Stencil => index * 167,
            // Floats from 2^-15 up to 1/2.
            _ if storage.is_float() => 0x3800_0000 + noise % 0x0700_0000,
            Storage::Depth16 => noise >> 16,
            _ => noise & !0xFF,
        }
    };
    let mut period = Vec::with_capacity(PERIOD as usize * bytes);
    for index in 0..PERIOD {
        period.extend_from_slice(&texel(index).to_le_bytes()[..bytes]);
    }
    reseeded(&period, bytes, size, seed)
}

/// The pattern of `seed`, from a period or more of that of seed 0. A texel has `bytes`.
pub fn reseeded(first: &[u8], bytes: usize, size: [u32; 3], seed: u32) -> Vec<u8> {
    let mut period = first[..PERIOD as usize * bytes].to_vec();
    period.rotate_left((37 * (seed % PERIOD) % PERIOD) as usize * bytes);
    let mut pattern = period.repeat(count(size).div_ceil(PERIOD as usize));
    pattern.truncate(count(size) * bytes);
    pattern
}

/// Every aspect, as an upload takes them. Each aspect is what [`aspect`] gives.
pub fn whole(storage: Storage, size: [u32; 3], seed: u32) -> Vec<u8> {
    if !storage.is_packed() {
        let only = if storage == Storage::Stencil8 { Aspect::Stencil } else { Aspect::Depth };
        return aspect(storage, only, size, seed);
    }
    let [depth, stencil] =
        [Aspect::Depth, Aspect::Stencil].map(|each| aspect(storage, each, [PERIOD, 1, 1], 0));
    let mut period = Vec::new();
    for (d, &s) in depth.chunks(4).zip(&stencil) {
        match storage {
            Storage::Depth24Stencil8 => period.extend_from_slice(&[s, d[1], d[2], d[3]]),
            _ => period.extend_from_slice(&[d[0], d[1], d[2], d[3], s, 0, 0, 0]),
        }
    }
    reseeded(&period, period.len() / PERIOD as usize, size, seed)
}

/// Stencil with areas of one value, of a mask, of a few ids and of noise, side by side. The bit
/// planes skip different draws in each.
pub fn mixed(size @ [width, ..]: [u32; 3], seed: u32) -> Vec<u8> {
    let mut bytes = aspect(Storage::Stencil8, Aspect::Stencil, size, seed);
    for (y, row) in bytes.chunks_mut(width as usize).enumerate() {
        for (column, area) in row.chunks_mut(64).enumerate() {
            let values: &[u8] = match (column + 3 * (y / 64)) % 7 {
                0 => &[0],
                1 => &[0, 0xFF],
                2 => &[0x05],
                3 => &[0, 1, 2, 3, 4, 5],
                4 => &[0xFB],
                5 => &[0xFE, 0xFF],
                _ => continue,
            };
            area.iter_mut().for_each(|byte| *byte = values[usize::from(*byte) % values.len()]);
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::super::parts::{PARTS, SMALL};

    #[test]
    fn no_part_holds_what_the_corner_of_its_image_does() {
        for part in PARTS.into_iter().flat_map(|part| [part, part.source()]) {
            let [x, y] = part.corner;
            assert!(!(y * SMALL[0] + x).is_multiple_of(super::PERIOD), "{part:?}");
        }
    }
}
