// Writes a rectangle of a texture as the tight stream of bytes that an upload takes, four words to a
// pixel. It follows a declaration of `source`, and of `fetch`, which samples it. A cube
// has no `textureLoad`, so every kind of texture is sampled.

struct Region {
    // x, y, the layer and the mip.
    origin: vec4u,
    // The width of the rectangle and so of the target, the components of a texel, their bits, and
    // whether the one component is a whole `rgb9e5ufloat`.
    shape: vec4u,
    // The width, the height and the layers of the mip.
    mip_size: vec4u,
}
var<immediate> region: Region;
@group(0) @binding(1) var nearest: sampler;

// The direction from the middle of a cube to a point on one of its faces.
fn direction(at: vec2f, face: u32) -> vec3f {
    let s = at.x * 2 - 1;
    let t = at.y * 2 - 1;
    var faces = array(
        vec3(1, -t, -s), vec3(-1, -t, s), vec3(s, 1, t), vec3(s, -1, -t), vec3(s, -t, 1), vec3(-s, -t, -1),
    );
    return faces[face];
}

// Exact for a colour that the format can hold.
fn pack_shared_exponent(colour: vec3f) -> u32 {
    let exponent = max(bitcast<u32>(max(colour.r, max(colour.g, colour.b))) >> 23, 111) - 111;
    let mantissas = vec3u(colour * bitcast<f32>((151 - exponent) << 23));
    return mantissas.r | (mantissas.g << 9) | (mantissas.b << 18) | (exponent << 27);
}

// A float in 32 bits, or a signed normalised number in fewer.
fn component(index: u32) -> u32 {
    let texel = index / region.shape.y;
    let at = region.origin.xyz + vec3(texel % region.shape.x, texel / region.shape.x, 0);
    let centre = (vec3f(at) + 0.5) / vec3f(region.mip_size.xyz);
    let colour = fetch(centre, at.z, f32(region.origin.w));
    if region.shape.w != 0 {
        return pack_shared_exponent(colour.rgb);
    }
    let value = colour[index % region.shape.y];
    let bits = region.shape.z;
    if bits == 32 {
        return bitcast<u32>(value);
    }
    let largest = (1u << (bits - 1)) - 1;
    return u32(i32(round(value * f32(largest)))) & (2 * largest + 1);
}

fn word(index: u32) -> u32 {
    let count = 32 / region.shape.z;
    var packed = 0u;
    for (var part = 0u; part < count; part++) {
        packed |= component(index * count + part) << (part * region.shape.z);
    }
    return packed;
}

@vertex
fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(vec2f(vec2(index & 1, index >> 1)) * 4 - 1, 0.5, 1);
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4u {
    let first = 4 * (u32(position.y) * region.shape.x + u32(position.x));
    return vec4(word(first), word(first + 1), word(first + 2), word(first + 3));
}
