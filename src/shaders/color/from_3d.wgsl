
@group(0) @binding(0) var source: texture_3d<f32>;

fn load(at: vec2i) -> vec4u {
    return quantised(textureLoad(source, vec3(at, i32(given.rows.x)), i32(given.format.w)));
}
