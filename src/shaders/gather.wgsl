
@group(0) @binding(2) var nearest: sampler;

// Where to gather the 2x2 texels from `first` on. Those past an edge of the rectangle are never stored.
fn between(first: vec2i) -> vec2f {
    return vec2f(vec2i(given.args.xy) + first + 1) / vec2f(textureDimensions(source));
}
