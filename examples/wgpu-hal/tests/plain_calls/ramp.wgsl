// A triangle over the whole target. Its instance index is a seed for the depth of each pixel.
struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) seed: u32,
}

@vertex
fn vs(@builtin(vertex_index) index: u32, @builtin(instance_index) seed: u32) -> Fragment {
    let corner = vec2f(vec2(index & 1, index >> 1)) * 4 - 1;
    return Fragment(vec4f(corner, 0, 1), seed);
}

struct Output {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

// `ramp` in draws.rs is the same function. Seed 0 is a depth of 0 everywhere.
@fragment
fn fs(fragment: Fragment) -> Output {
    let at = vec2u(fragment.position.xy);
    let step = fragment.seed * (1 + at.x * 7 + at.y * 13) % 509;
    return Output(vec4f(1), f32(step) / 1024);
}

@fragment
fn fs_without_depth(fragment: Fragment) -> @location(0) vec4f {
    return vec4f(1);
}
