
@group(0) @binding(0) var source: texture_2d<u32>;

fn load(at: vec2i) -> vec4u {
    return textureLoad(source, at, 0i);
}
