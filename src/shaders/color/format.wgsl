
// One program serves every colour format of a kind. To it, a texel is up to four numbers, whose bits lie
// end to end.
struct Given {
    // The origin and the size of the rectangle.
    args: vec4u,
    // Each module says what these are.
    rows: vec4u,
    // The bits of each number, a byte for each; the log2 of a texel's bytes; the flags below; the mip.
    format: vec4u,
}

var<immediate> given: Given;

// `given.format`, once the entry point has set it.
var<private> format: vec4u;

const UNORM = 1u;
const SNORM = 2u;
const SRGB = 4u;
const BGRA = 8u;

fn has(flag: u32) -> bool {
    return (format.z & flag) != 0u;
}

fn widths() -> vec4u {
    return (vec4(format.x) >> vec4u(0, 8, 16, 24)) & vec4(255u);
}

// The first bit of each number.
fn starts() -> vec4u {
    return (vec4(format.x * 0x01010100u) >> vec4u(0, 8, 16, 24)) & vec4(255u);
}

// The bits of a word that lie above a number.
fn spare() -> vec4u {
    return (32u - widths()) & vec4(31u);
}

// ANGLE on Direct3D would shift a literal of all ones to the right as a signed number.
fn masks() -> vec4u {
    return ((vec4(2u) << (31u - spare())) - 1u) * min(widths(), vec4(1u));
}

// A float of 10 or 11 bits is a half float with no sign, and without this many of its last bits.
fn dropped_bits() -> vec4u {
    return 15u - min(widths(), vec4(15u));
}
