// `shade`, and the textures that it reads, are added for each kind of draw.

struct Parameters {
    color: vec4f,
    views: array<vec4u, 2>,
    z: f32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(3) var nearest: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

struct Targets {
    @location(0) first: vec4f,
    @location(1) second: vec4f,
}

@vertex
fn place(@location(0) position: vec2f, @location(1) color: vec4f) -> Corner {
    return Corner(vec4(position, parameters.z, 1), color);
}

@fragment
fn paint_flat(corner: Corner) -> Targets {
    return Targets(corner.color, corner.color.abgr);
}

@fragment
fn paint(@builtin(position) position: vec4f) -> Targets {
    let color = shade(vec2u(position.xy));
    return Targets(color, color.abgr);
}

// The texel that a pixel reads of a view of this size. Neighbours read other layers.
fn texel(pixel: vec2u, size: vec3u) -> vec3u {
    return vec3(pixel, pixel.x / 2 + pixel.y) % size;
}

// Toward a point of a cube's face.
fn direction(centre: vec2f, face: u32) -> vec3f {
    let at = centre * 2 - 1;
    let side = 1 - 2 * f32(face % 2);
    let x = vec3(side, -at.y, -side * at.x);
    let y = vec3(at.x, side, side * at.y);
    let z = vec3(side * at.x, -at.y, side);
    return select(select(z, y, face < 4), x, face < 2);
}
