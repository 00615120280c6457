
// Turns texels into bytes in an RGBA8 target, the one thing that every ES 3.0 can read back.

@group(0) @binding(0) var integers: texture_2d<u32>;
@group(0) @binding(1) var floats: texture_2d<f32>;
@group(0) @binding(2) var layers: texture_2d_array<u32>;

// The source's origin x and y, its width, and one value that each entry point names.
var<immediate> args: vec4u;

// Conversions to and from float go through i32, which CPUs do much sooner than u32.
fn bytes(word: u32) -> vec4f {
    return vec4f(vec4i((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u))) * (1.0 / 255.0);
}

// Where four source texels are: the columns, then the row.
struct Texels {
    x: vec4i,
    y: i32,
}

// The `count` source texels that go into this target texel. A row's last target texel slides back
// to end with the row, so that reading it back never spills past the row.
fn texels(at: vec4f, count: i32) -> Texels {
    let given = vec4i(args);
    let first = min(i32(at.x) * count, max(given.z - count, 0));
    return Texels(given.x + min(first + vec4i(0, 1, 2, 3), vec4i(given.z - 1)), given.y + i32(at.y));
}

fn integer(x: i32, y: i32) -> u32 {
    return textureLoad(integers, vec2i(x, y), 0i).r;
}

fn real(x: i32, y: i32) -> f32 {
    return textureLoad(floats, vec2i(x, y), 0i).r;
}

@fragment
fn fs_pack_uint8(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let t = texels(at, 4);
    let four = vec4u(integer(t.x[0], t.y), integer(t.x[1], t.y), integer(t.x[2], t.y), integer(t.x[3], t.y));
    return vec4f(vec4i(four)) * (1.0 / 255.0);
}

@fragment
fn fs_pack_unorm8(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let t = texels(at, 4);
    return vec4f(real(t.x[0], t.y), real(t.x[1], t.y), real(t.x[2], t.y), real(t.x[3], t.y));
}

@fragment
fn fs_pack_unorm16(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let t = texels(at, 2);
    let pair = vec2u(vec2i(vec2f(real(t.x[0], t.y), real(t.x[1], t.y)) * 65535.0 + 0.5));
    return bytes(pair.x | (pair.y << 16u));
}

@fragment
fn fs_pack_float(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let t = texels(at, 1);
    return bytes(bitcast<u32>(real(t.x[0], t.y)));
}

// Widens bytes that come four to a texel, as a packed depth/stencil upload wants them: to one word
// each, or if `args.w` is 1, to the second of two.
@fragment
fn fs_widen(@builtin(position) at: vec4f) -> @location(0) vec4u {
    let texel = vec2i(at.xy);
    let quad = textureLoad(integers, vec2i(texel.x >> args.w, texel.y), 0i);
    if args.w == 0u { return quad; }
    if (texel.x & 1) == 0 { return vec4u(0u, quad.x, 0u, quad.y); }
    return vec4u(0u, quad.z, 0u, quad.w);
}

// Paints the byte `args.w`.
@fragment
fn fs_constant() -> @location(0) vec4f {
    return vec4f(f32(i32(args.w)) * (1.0 / 255.0));
}

// Makes a driver look at the bound array. It is for a draw that covers nothing.
@fragment
fn fs_use_array() {
    if textureLoad(layers, vec2i(), 0i, 0i).r == 0u { discard; }
}
