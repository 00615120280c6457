
// Writes and tests 16-bit depth, for drivers that cannot blit it.

@group(0) @binding(0) var values: texture_2d<f32>;

// The destination's origin x and y, nothing, and the bit to try.
var<immediate> args: vec4u;

fn value_at(position: vec4f) -> vec4f {
    return textureLoad(values, vec2i(position.xy) - vec2i(args.xy), 0i);
}

@fragment
fn fs_copy(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
    return value_at(at).r;
}

// From the two bytes in red and green.
@fragment
fn fs_join(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
    return dot(round(value_at(at).rg * 255.0), vec2f(1.0, 256.0)) / 65535.0;
}

struct Guess {
    @location(0) bytes: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Adds a bit to the depth found so far. The tested depth is a little under the sum: it rounds to
// the sum in 16 bits, and is not above it in 24.
@fragment
fn fs_guess(@builtin(position) at: vec4f) -> Guess {
    let guess = i32(value_at(at).r * 65535.0 + 0.5) | i32(args.w);
    let bytes = vec4f(f32(guess & 255), f32(guess >> 8u), 0.0, 0.0) * (1.0 / 255.0);
    return Guess(bytes, (f32(guess) - 0.25) / 65535.0);
}
