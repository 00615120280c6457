// What the draws that write staged bytes to the stencil share. The viewport is the copy's rectangle.

@group(0) @binding(0) var staged: texture_2d<u32>;

// The layer's width and height, its first row in `staged`, and one value that each module names.
// Only the vertex stage reads it: a CPU rasteriser would load it again for every few fragments.
var<immediate> args: vec4u;

struct Vertex {
    @builtin(position) position: vec4f,
    // The column and row in `staged`, then a whole number for the fragment stage. That number is
    // the same at every vertex, and is not `flat` because ANGLE emulates that at a price on Metal
    // and Direct3D.
    @location(0) source: vec3f,
}

// The vertex at a texel corner of the layer.
fn vertex_at(corner: vec2u, number: u32) -> Vertex {
    let at = vec2f(corner);
    let position = vec4f(at / vec2f(args.xy) * 2.0 - 1.0, 0.5, 1.0);
    return Vertex(position, vec3f(at.x, at.y + f32(args.z), f32(number) + 0.5));
}

// A corner of one triangle that covers the layer.
fn covering_corner(index: u32) -> vec2u {
    return vec2u(index & 1u, index >> 1u) * 2u * args.xy;
}

// Coordinates are signed because CPUs convert a float to an i32 much sooner than to a u32.
fn staged_byte(texel: vec2i) -> u32 {
    return textureLoad(staged, texel, 0i).r;
}
