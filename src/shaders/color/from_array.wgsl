
@group(0) @binding(0) var source: texture_2d_array<f32>;

fn load(at: vec2i) -> vec4u {
    return quantised(textureLoad(source, at, i32(given.rows.x), i32(given.format.w)));
}
