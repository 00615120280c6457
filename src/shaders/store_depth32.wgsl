
@group(0) @binding(0) var source: texture_2d<f32>;

fn bits(x: i32, y: i32) -> vec4u {
    return bitcast<vec4u>(textureGather(0, source, nearest, between(vec2i(x, y))));
}

// The words of two rows, from the one before `at` on.
fn block_at(at: vec2i) -> array<vec2u, 5> {
    let before = bits(at.x - 2, at.y);
    let left = bits(at.x, at.y);
    let right = bits(at.x + 2, at.y);
    return array(before.zy, left.wx, left.zy, right.wx, right.zy);
}
