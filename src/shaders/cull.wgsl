
// The two passes that make the tile map. `given.args` is the layer's width and height, its first row
// in `staged`, and its first row in the target.

// The bytes that `source_strip` gives.
const STRIP = 16u;
// The fetches that a GPU may have in flight before the loop looks at what they gave.
const ROWS_AT_ONCE = 16u;

fn target_texel(at: vec4f) -> vec2u {
    return vec2u(vec2i(at.xy)) - vec2u(0u, given.args.w);
}

// The OR of sixteen bytes.
fn any_byte(sixteen: vec4u) -> u32 {
    let four = sixteen.x | sixteen.y | sixteen.z | sixteen.w;
    let pair = four | (four >> 16u);
    return (pair | (pair >> 8u)) & 0xFFu;
}

// The summary of a strip that is sixteen texels wide and a tile high: the bits that are ever set,
// ever clear, ever unlike the top bit and ever like it.
@fragment
fn fs_summarise(@builtin(position) at: vec4f) -> @location(0) vec4u {
    let strip = target_texel(at);
    var ones = vec4u();
    var zeros = vec4u();
    var unlike = vec4u();
    var like = vec4u();
    let end = min((strip.y + 1u) * TILE, given.args.y);
    for (var first = strip.y * TILE; first < end; first += ROWS_AT_ONCE) {
        for (var row = first; row < min(first + ROWS_AT_ONCE, end); row++) {
            let sixteen = source_strip(strip.x, row);
            let tops = (sixteen >> vec4u(7u)) & vec4u(0x01010101u);
            let difference = sixteen ^ ((tops << vec4u(8u)) - tops);
            ones |= sixteen;
            zeros |= ~sixteen;
            unlike |= difference;
            like |= ~difference;
        }
        // Noise soon shows all that there is to see. The top bit is never unlike itself.
        if all((ones & zeros & like & (unlike | vec4u(0x80808080u))) == vec4u(0xFFFFFFFFu)) {
            break;
        }
    }
    // A row's last strip runs on into padding. The shift is in halves, since one by 32 is undefined.
    let bytes = clamp(i32(given.args.x - strip.x * STRIP) - vec4i(0, 4, 8, 12), vec4i(0), vec4i(4));
    let half = vec4u(bytes) * 4u;
    let image = ~((vec4u(0xFFFFFFFFu) << half) << half);
    return vec4u(any_byte(ones & image), any_byte(zeros & image), any_byte(unlike & image), any_byte(like & image));
}

// A strip past the layer's edge stands for the last one.
fn summary(strip: vec2u) -> vec4u {
    let at = min(strip, (given.args.xy - 1u) / vec2u(STRIP, TILE));
    return staged_texel(vec2i(at + vec2u(0u, given.args.z)));
}

fn group_is_alike(tile: vec2u) -> bool {
    let first = tile * vec2u(TILE / STRIP, 1u);
    let expected = summary(first);
    var alike = all(tile % GROUP == vec2u());
    for (var y = 0u; alike && y < GROUP; y++) {
        var changes = vec4u();
        for (var x = 0u; x < GROUP * TILE / STRIP; x++) {
            changes |= summary(first + vec2u(x, y)) ^ expected;
        }
        alike = all(changes == vec4u());
    }
    return alike;
}

// GLSL ES 3.00 has no bitCount.
fn count_bits(bytes: vec3u) -> vec3u {
    let twos = bytes - ((bytes >> vec3u(1u)) & vec3u(0x55u));
    let fours = (twos & vec3u(0x33u)) + ((twos >> vec3u(2u)) & vec3u(0x33u));
    return (fours + (fours >> vec3u(4u))) & vec3u(0x0Fu);
}

fn order_for(tile: vec2u, draw: u32) -> u32 {
    let first = tile * vec2u(TILE / STRIP, 1u);
    let seen = summary(first) | summary(first + vec2u(1u, 0u)) | summary(first + vec2u(2u, 0u)) | summary(first + vec2u(3u, 0u));

    // `FLIP` can invert nowhere, everywhere, or where the top bit is set. After each of those, these
    // bits are wrong somewhere, and these are right somewhere.
    let wrong = seen.xyz;
    let right = seen.yxw;
    // A draw that tests its texels costs about twice one that keeps them all.
    let cost = vec3u(0u, 1u, 2u) + count_bits(wrong) + count_bits(wrong & right);
    // The cheapest way: its two sets of bits, the order for `FLIP`, and that for a bit that varies.
    var way = vec4u(wrong.x, right.x, NOWHERE, WHERE_SET);
    if cost.y < cost.x { way = vec4u(wrong.y, right.y, EVERYWHERE, WHERE_CLEAR); }
    if cost.z < min(cost.x, cost.y) { way = vec4u(wrong.z, right.z, WHERE_SET, WHERE_UNLIKE_TOP); }

    if draw == FLIP { return way.z; }
    if (way.x & (1u << draw)) == 0u { return NOWHERE; }
    if (way.y & (1u << draw)) == 0u { return EVERYWHERE; }
    return way.w;
}

// One byte of the tile map, from the summaries.
@fragment
fn fs_map(@builtin(position) at: vec4f) -> @location(0) vec4u {
    let texel = target_texel(at);
    let columns = tile_count(given.args.xy).x;
    let block = texel.x / columns;
    let tile = vec2u(texel.x % columns, texel.y);
    if block == ALIKE {
        return vec4u(u32(group_is_alike(tile)));
    }
    return vec4u(order_for(tile, block));
}
