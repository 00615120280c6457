
// `args.w` is the number of a culled draw. Or it is `UNCULLED` plus a mask, for one triangle that
// keeps the texels with that bit, or every texel if the mask is 0.
const UNCULLED = 256u;

fn map_byte(block: u32, tile: vec2u) -> u32 {
    return staged_byte(vec2i(tile + vec2u(block * tile_count(args.xy).x, args.z + args.y)));
}

// What `fs_plane` tests: the bits to look at in the low byte, and those to invert first in the next.
fn test_for(order: u32, draw: u32) -> u32 {
    let bit = 1u << min(draw, 7u);
    if order == EVERYWHERE { return 0u; }
    if order == WHERE_CLEAR { return bit | 0xFF00u; }
    if order == WHERE_UNLIKE_TOP { return bit | 0x80u; }
    return bit;
}

// A culled draw has two triangles for each tile. Those of a tile with nothing to do have no area.
@vertex
fn vs_planes(@builtin(vertex_index) index: u32) -> Vertex {
    if args.w >= UNCULLED {
        return vertex_at(covering_corner(index), args.w - UNCULLED);
    }
    let columns = tile_count(args.xy).x;
    let tile = vec2u(index / 6u % columns, index / 6u / columns);
    let order = map_byte(args.w, tile);
    var side = u32(order != NOWHERE);
    // Rasterisers shade the texels along an edge twice, so a group's first tile stands for it all.
    let first = tile / GROUP * GROUP;
    if map_byte(ALIKE, first) != 0u {
        side *= GROUP * u32(all(tile == first));
    }
    // The six corners' x and y, one bit each: 00 10 01, 01 10 11.
    let corner = (vec2u(0x32u, 0x2Cu) >> vec2u(index % 6u)) & vec2u(1u);
    return vertex_at(min((tile + corner * side) * TILE, args.xy), test_for(order, args.w));
}

@fragment
fn fs_plane(@location(0) source: vec3f) {
    let given = vec3i(source);
    let test = u32(given.z);
    if test != 0u {
        // The texel stays if just one of the tested bits is set. Of two, one is the top bit.
        let bits = (staged_byte(given.xy) ^ (test >> 8u)) & test;
        if bits - 1u >= 0x80u {
            discard;
        }
    }
}
