struct Quad {
    // The left, the top and the side as shares of the target, and the depth.
    place: vec4f,
    tint: vec4f,
}

@group(0) @binding(0) var<uniform> quad: Quad;
@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var nearest: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn place(@location(0) uv: vec2f) -> Corner {
    let at = quad.place.xy + uv * quad.place.z;
    return Corner(vec4f(2 * at.x - 1, 1 - 2 * at.y, quad.place.w, 1), uv);
}

@fragment
fn copied(corner: Corner) -> @location(0) vec4f {
    return textureSample(picture, nearest, corner.uv);
}

@fragment
fn tinted(corner: Corner) -> @location(0) vec4f {
    return (textureSample(picture, nearest, corner.uv) + quad.tint) / 2;
}

@fragment
fn shaded(corner: Corner) -> @location(0) vec4f {
    return mix(textureSample(picture, nearest, corner.uv), quad.tint, corner.uv.y);
}
