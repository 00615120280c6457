// The bits of two floats: the clip z at the left of the target, and how much it rises across it.
var<immediate> args: vec4u;

// One triangle that covers the viewport.
@vertex
fn vs_ramp(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corner = vec2f(vec2(index & 1, index >> 1)) * 2;
    return vec4(corner * 2 - 1, bitcast<f32>(args.x) + corner.x * bitcast<f32>(args.y), 1);
}

// A pixel that has been drawn, with two bytes to tell.
fn tell(bytes: vec2f) -> vec4f {
    return vec4(bytes / 255, 0, 1);
}
