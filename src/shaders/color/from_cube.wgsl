
@group(0) @binding(0) var source: texture_cube<f32>;
@group(0) @binding(2) var nearest: sampler;

// A cube has no `textureLoad`, so this samples towards the middle of the texel.
fn load(at: vec2i) -> vec4u {
    let side = max(textureDimensions(source).x >> given.format.w, 1u);
    let s = (f32(at.x) + 0.5) / f32(side) * 2 - 1;
    let t = (f32(at.y) + 0.5) / f32(side) * 2 - 1;
    var faces = array(
        vec3(1, -t, -s), vec3(-1, -t, s), vec3(s, 1, t), vec3(s, -1, -t), vec3(s, -t, 1), vec3(-s, -t, -1),
    );
    return quantised(textureSampleLevel(source, nearest, faces[given.rows.x], f32(given.format.w)));
}
