// The draws that measure what a driver does wrong.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(2) var filters: sampler;

@fragment
fn fs_plain() -> @location(0) vec4f {
    return tell(vec2(255));
}

@fragment
fn fs_derivatives(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return tell(2 * vec2(dpdx(at.x * at.y), dpdy(at.x * at.y)));
}

@fragment
fn fs_levels(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let by_gradients = textureSampleGrad(picture, filters, vec2(0.5), vec2(1, 0), vec2(0, 4));
    return tell(255 * vec2(textureSampleLevel(picture, filters, at.xy, 0.5).r, by_gradients.r));
}

@fragment
fn fs_first_texel() -> @location(0) vec4f {
    return tell(255 * textureLoad(picture, vec2i(), 0i).rr);
}
