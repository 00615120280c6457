
// The tile map tells each draw of a culled write what to do in each tile. src/blitter/run/cull.rs explains
// the method, and has the same sizes.
//
// The GPU's map is one block of bytes for each draw, side by side, with one byte for each tile. One more
// block follows, where the first tile of a group holds 1 if all the group's tiles are alike.

// The side of a tile in texels, and of a group in tiles.
const TILE = 64u;
const GROUP = 4u;

// Draws 0 to 7 invert one bit each, and this one inverts all eight.
const FLIP = 8u;
const ALIKE = 9u;

// The orders: where in a tile a draw inverts. They test one bit of the source byte. In the GPU's
// map that is the draw's own bit, or the top bit for `FLIP`.
const NOWHERE = 0u;
const EVERYWHERE = 1u;
const WHERE_SET = 2u;
const WHERE_CLEAR = 3u;
const WHERE_UNLIKE_TOP = 4u;

fn tile_count(size: vec2u) -> vec2u {
    return (size + TILE - 1u) / TILE;
}
