
// The source of a write is one layer's rows in a storage buffer.
const IS_STAGED = false;

@group(0) @binding(1) var<storage> words: array<u32>;

fn address_of(at: vec2u) -> u32 {
    return given.rows.x + at.y * given.rows.y + at.x;
}

// A row's last strip runs past its end, and so may a fragment that only fills up a quad.
fn word(index: u32) -> u32 {
    return words[min(index, given.rows.w)];
}

fn source_byte(at: vec2i) -> u32 {
    let address = address_of(vec2u(at));
    return (word(address >> 2u) >> ((address & 3u) << 3u)) & 0xFFu;
}

// Sixteen bytes of a row.
fn source_strip(strip: u32, row: u32) -> vec4u {
    let address = address_of(vec2u(strip * 16u, row));
    let first = address >> 2u;
    let shift = (address & 3u) << 3u;
    let low = vec4u(word(first), word(first + 1u), word(first + 2u), word(first + 3u));
    if shift == 0u {
        return low;
    }
    return (low >> vec4u(shift)) | (vec4u(low.yzw, word(first + 4u)) << vec4u(32u - shift));
}
