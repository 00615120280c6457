@group(0) @binding(0) var<uniform> wash: vec4f;
@group(0) @binding(1) var mask: texture_2d<u32>;

const WALL = 0x11u;

struct Varyings { @builtin(position) position: vec4f, @location(0) colour: vec3f }

@vertex
fn landscape(@location(0) position: vec4f, @location(1) colour: vec4f) -> Varyings {
    return Varyings(position, colour.rgb);
}

@fragment
fn washed(in: Varyings) -> @location(0) vec4f {
    return vec4f(mix(in.colour, wash.rgb, wash.a), 1);
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2(index & 1, index >> 1)) * 4 - 1, 0, 1);
}

// Lights the wall by how much of the window is near.
@fragment
fn halo(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let last = vec2i(textureDimensions(mask)) - 1;
    var near = 0.0;
    for (var tap = 0; tap < 25; tap++) {
        let texel = clamp(vec2i(at.xy) + (vec2(tap % 5, tap / 5) - 2) * 7, vec2(0), last);
        near += f32(textureLoad(mask, texel, 0).r != WALL) / 25;
    }
    let is_wall = textureLoad(mask, vec2i(at.xy), 0).r == WALL;
    return vec4f(1.2, 0.8, 0.3, 0) * near * f32(is_wall);
}
