
// Stores a rectangle of a texture in rows of a storage buffer, a word for each invocation.
// `given.args` is the rectangle's origin and size.

@group(0) @binding(1) var<storage, read_write> words: array<atomic<u32>>;

// Where a texel of a row is. One past either end stands for the texel at that end.
fn texel_at(x: i32, y: i32) -> vec2i {
    return vec2i(given.args.xy) + vec2i(clamp(x, 0, i32(given.args.z) - 1), y);
}

// All ones in the bytes of a word from `first` on. The shift is in halves, since one by 32 is undefined.
fn bytes_from(first: i32) -> u32 {
    let half = u32(clamp(first, 0, 4)) * 4u;
    return (0xFFFFFFFFu << half) << half;
}

// src/blitter/routes/compute.rs has the same size.
@compute @workgroup_size(16, 8)
fn cs_store(@builtin(global_invocation_id) id: vec3u) {
    let start = given.rows.x + id.y * given.rows.y;
    // How far the row starts into a word, and which of its bytes this word would start with.
    let lead = start & 3u;
    let first = i32(id.x * 4u) - i32(lead);
    let mask = bytes_from(-first) & ~bytes_from(i32(given.rows.z) - first);
    if id.y >= given.args.w || mask == 0u {
        return;
    }
    let at = vec2i(id.xy);
    var value = row_word(at.x, at.y);
    if lead != 0u {
        value = (value << (lead * 8u)) | (row_word(at.x - 1, at.y) >> (32u - lead * 8u));
    }
    let index = (start >> 2u) + id.x;
    if mask == 0xFFFFFFFFu {
        atomicStore(&words[index], value);
    } else {
        // The other bytes are padding, which stays, or belong to another row's invocation.
        atomicAnd(&words[index], ~mask);
        atomicOr(&words[index], value & mask);
    }
}
