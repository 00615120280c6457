
@group(0) @binding(0) var source: texture_2d<i32>;

fn load(at: vec2i) -> vec4u {
    return vec4u(textureLoad(source, at, 0i));
}
