
@group(0) @binding(0) var source: texture_2d<f32>;

// One word of a row, and the same of the next.
fn column(word: i32, row: i32) -> vec2u {
    let depths = vec4u(vec4i(textureGather(0, source, nearest, between(vec2i(word * 2, row))) * 65535.0 + 0.5));
    return depths.wx | (depths.zy << vec2u(16u));
}

// The words of two rows, from the one before `at` on.
fn block_at(at: vec2i) -> array<vec2u, 5> {
    return array(column(at.x - 1, at.y), column(at.x, at.y), column(at.x + 1, at.y), column(at.x + 2, at.y), column(at.x + 3, at.y));
}
