
// A scratch image: staged bytes, summaries of them, or tile maps.
@group(0) @binding(0) var staged: texture_2d<u32>;

// Coordinates are signed because CPUs convert a float to an i32 much sooner than to a u32.
fn staged_texel(at: vec2i) -> vec4u {
    return textureLoad(staged, at, 0i);
}
