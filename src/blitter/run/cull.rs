//! The shape of a write whose draws the GPU culls, for bytes that the CPU cannot look at.
//!
//! A draw's write mask must be fixed before the data is known. So the stencil is cleared to 0, and
//! nine draws *invert* bits: one draw for each bit, and one for all eight. Two small passes first
//! make a *tile map*, which tells each draw where to invert in each tile: nowhere, everywhere, or
//! where a test of the source byte says so. A mask of 0 and 255 then takes one draw where it is
//! 255, and none elsewhere. The shaders are `cull.wgsl` and `planes.wgsl`.

use crate::gl::record::STRIP;

/// The side of a tile, in texels. `tile_map.wgsl` has the same.
pub const TILE: u32 = 64;

/// Below this many texels, the two extra passes cost about as much as they can save.
const LEAST_TEXELS: u64 = 256 * 256;

/// The stencil write mask of each draw.
pub const WRITE_MASKS: [u8; 9] = [1, 2, 4, 8, 16, 32, 64, 128, 0xFF];
/// The map has a block for each draw, and one that marks groups of like tiles.
const MAP_BLOCKS: u32 = 10;

/// Whether a layer of this size is worth culling.
pub fn pays([width, height]: [u32; 2]) -> bool {
    width.min(height) >= STRIP && u64::from(width) * u64::from(height) >= LEAST_TEXELS
}

/// The size of the first pass's output: a texel for each strip, [`STRIP`] wide and a tile high.
pub fn summaries_size([width, height]: [u32; 2]) -> [u32; 2] {
    [width.div_ceil(STRIP), height.div_ceil(TILE)]
}

/// The size of the tile map.
pub fn map_size([width, height]: [u32; 2]) -> [u32; 2] {
    [width.div_ceil(TILE) * MAP_BLOCKS, height.div_ceil(TILE)]
}

pub fn tile_count([width, height]: [u32; 2]) -> u32 {
    width.div_ceil(TILE) * height.div_ceil(TILE)
}

/// The rows that a layer takes in the staging image. Its map lies below its bytes, so that the
/// draws need only one texture unit.
pub fn staged_rows(height: u32) -> u32 {
    height + height.div_ceil(TILE)
}

/// The most rows of a layer that fit in `rows` of the staging image: whole tiles, if any fit.
pub fn height_within(rows: u32) -> u32 {
    match rows / (TILE + 1) {
        0 => rows.saturating_sub(1),
        tiles => tiles * TILE,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_and_its_map_fit_the_rows_that_they_were_cut_for() {
        for rows in 2..300 {
            let height = height_within(rows);
            assert!(
                height > 0 && staged_rows(height) <= rows && height + 2 * TILE > rows,
                "{rows}"
            );
        }
    }

    #[test]
    fn the_map_is_no_wider_than_a_layer_that_is_culled() {
        for width in (1..300).filter(|&width| pays([width, 1 << 16])) {
            assert!(map_size([width, 1])[0] <= width, "{width}");
        }
    }
}
