// A triangle over the target, whose clip z starts at `z.x` and rises by `z.y` across it. It follows a
// declaration of `paint`.

// The bits of two floats.
var<immediate> z: vec4u;

@vertex
fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corner = vec2f(vec2(index & 1, index >> 1)) * 2;
    return vec4(corner * 2 - 1, bitcast<f32>(z.x) + corner.x * bitcast<f32>(z.y), 1);
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4(paint(position.xy) / 255, 0, 1);
}
