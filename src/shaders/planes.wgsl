
struct Draw {
    // The layer's width and height, and its first row in `staged`. Then the draw's block of the
    // tile map, or `LISTED`.
    args: vec4u,
    // A map that the CPU filled comes as rectangles, which src/blitter/run/tiles.rs packs a word each.
    rectangles: array<vec4u, 128>,
}

// An immediate cannot hold an array, so translate.rs makes this one after validation.
@group(1) @binding(0) var<uniform> draw: Draw;

const LISTED = 256u;

// The tiles that two triangles cover, and what they do there.
struct Rectangle {
    first: vec2u,
    end: vec2u,
    order: u32,
    bit: u32,
}

fn tile_at(index: u32) -> vec2u {
    let columns = tile_count(draw.args.xy).x;
    return vec2u(index % columns, index / columns);
}

fn listed(index: u32) -> Rectangle {
    let word = draw.rectangles[index / 4u][index % 4u];
    return Rectangle(tile_at(word & 0x1FFFu), tile_at((word >> 13u) & 0x1FFFu) + 1u, (word >> 26u) & 3u, word >> 28u);
}

// A staged layer's map lies below its bytes.
fn map_byte(block: u32, tile: vec2u) -> u32 {
    let corner = vec2u(block * tile_count(draw.args.xy).x, draw.args.z + u32(IS_STAGED) * draw.args.y);
    return staged_texel(vec2i(corner + tile)).r;
}

// Each tile has a rectangle. That of a tile with nothing to do has no area.
fn mapped(index: u32) -> Rectangle {
    let tile = tile_at(index);
    let order = map_byte(draw.args.w, tile);
    var side = u32(order != NOWHERE);
    // Rasterisers shade the texels along an edge twice, so a group's first tile stands for it all.
    let first = tile / GROUP * GROUP;
    if map_byte(ALIKE, first) != 0u {
        side *= GROUP * u32(all(tile == first));
    }
    return Rectangle(tile, tile + side, order, min(draw.args.w, 7u));
}

// What `fs_plane` tests: the bits to look at in the low byte, and those to invert first in the next.
fn test_for(order: u32, bit: u32) -> u32 {
    if order == EVERYWHERE { return 0u; }
    if order == WHERE_CLEAR { return (1u << bit) | 0xFF00u; }
    if order == WHERE_UNLIKE_TOP { return (1u << bit) | 0x80u; }
    return 1u << bit;
}

@vertex
fn vs_planes(@builtin(vertex_index) index: u32) -> Vertex {
    var tiles: Rectangle;
    if draw.args.w == LISTED {
        tiles = listed(index / 6u);
    } else {
        tiles = mapped(index / 6u);
    }
    // The six corners' x and y, one bit each: 00 10 01, 01 10 11.
    let corner = (vec2u(0x32u, 0x2Cu) >> vec2u(index % 6u)) & vec2u(1u);
    let at = min((tiles.first + corner * (tiles.end - tiles.first)) * TILE, draw.args.xy);
    return vertex_at(at, draw.args.xy, u32(IS_STAGED) * draw.args.z, test_for(tiles.order, tiles.bit));
}

@fragment
fn fs_plane(@location(0) source: vec3f) {
    let numbers = vec3i(source);
    let test = u32(numbers.z);
    if test != 0u {
        // The texel stays if just one of the tested bits is set. Of two, one is the top bit.
        let bits = (source_byte(numbers.xy) ^ (test >> 8u)) & test;
        if bits - 1u >= 0x80u {
            discard;
        }
    }
}
