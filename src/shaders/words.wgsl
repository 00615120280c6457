// Captures a rectangle of a texture as the tight stream of bytes that an upload takes, four words to a
// point. `given.args` is its x and y, the layer and the mip. `given.rows` is its width, the components
// of a texel, their bits, and whether the one component is a whole `rgb9e5ufloat`.

@group(0) @binding(0) var flat_source: texture_2d<f32>;
@group(0) @binding(2) var array_source: texture_2d_array<f32>;
@group(0) @binding(3) var volume_source: texture_3d<f32>;
@group(0) @binding(4) var cube_source: texture_cube<f32>;
@group(0) @binding(5) var nearest: sampler;

struct Captured {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) words: vec4u,
}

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

// Where the texel is that has a component of the stream.
fn texel_of(component: u32) -> vec3i {
    let texel = component / given.rows.y;
    return vec3i(given.args.xyz + vec3(texel % given.rows.x, texel / given.rows.x, 0));
}

// The first component of a point, and the first of the next.
fn span(point: u32) -> vec2u {
    return vec2(point, point + 1) * (128 / given.rows.z);
}

// A point's words with one component in its place: a float in 32 bits, or a signed normalised number in
// fewer.
fn placed(component: u32, colour: vec4f) -> vec4u {
    let bits = given.rows.z;
    let value = colour[component % given.rows.y];
    var number = bitcast<u32>(value);
    if given.rows.w != 0 {
        number = pack_shared_exponent(colour.rgb);
    } else if bits < 32 {
        let largest = (1u << (bits - 1)) - 1;
        number = u32(i32(round(value * f32(largest)))) & (2 * largest + 1);
    }
    let at = component * bits % 128;
    return vec4u(vec4(at / 32) == vec4u(0, 1, 2, 3)) * (number << (at % 32));
}

// A cube has no `textureLoad`.
fn cube_texel(at: vec3i) -> vec4f {
    let side = max(textureDimensions(cube_source).x >> given.args.w, 1u);
    let towards = direction((vec2f(at.xy) + 0.5) / f32(side), u32(at.z));
    return textureSampleLevel(cube_source, nearest, towards, f32(given.args.w));
}

@vertex
fn vs_capture_2d(@builtin(vertex_index) point: u32) -> Captured {
    var words = vec4u();
    for (var component = span(point).x; component < span(point).y; component++) {
        let at = texel_of(component);
        words |= placed(component, textureLoad(flat_source, at.xy, i32(given.args.w)));
    }
    return Captured(vec4(0, 0, 0, 1), words);
}

@vertex
fn vs_capture_array(@builtin(vertex_index) point: u32) -> Captured {
    var words = vec4u();
    for (var component = span(point).x; component < span(point).y; component++) {
        let at = texel_of(component);
        words |= placed(component, textureLoad(array_source, at.xy, at.z, i32(given.args.w)));
    }
    return Captured(vec4(0, 0, 0, 1), words);
}

@vertex
fn vs_capture_3d(@builtin(vertex_index) point: u32) -> Captured {
    var words = vec4u();
    for (var component = span(point).x; component < span(point).y; component++) {
        let at = texel_of(component);
        words |= placed(component, textureLoad(volume_source, at, i32(given.args.w)));
    }
    return Captured(vec4(0, 0, 0, 1), words);
}

@vertex
fn vs_capture_cube(@builtin(vertex_index) point: u32) -> Captured {
    var words = vec4u();
    for (var component = span(point).x; component < span(point).y; component++) {
        let at = texel_of(component);
        words |= placed(component, cube_texel(at));
    }
    return Captured(vec4(0, 0, 0, 1), words);
}
