
@group(0) @binding(0) var source: texture_2d<f32>;

fn gather(x: i32, y: i32) -> vec4f {
    return textureGather(0, source, nearest, between(vec2i(x, y)));
}

// One word of a row of 16-bit depth, and the same of the next.
fn column(word: i32, row: i32) -> vec2u {
    let depths = vec4u(vec4i(gather(word * 2, row) * 65535.0 + 0.5));
    return depths.wx | (depths.zy << vec2u(16u));
}

// The words of two rows, from the one before `at` on. Four bytes for each texel are a float's bits.
fn block_at(at: vec2i) -> array<vec2u, 5> {
    if given.rows.z == 4u * given.args.z {
        let before = bitcast<vec4u>(gather(at.x - 2, at.y));
        let left = bitcast<vec4u>(gather(at.x, at.y));
        let right = bitcast<vec4u>(gather(at.x + 2, at.y));
        return array(before.zy, left.wx, left.zy, right.wx, right.zy);
    }
    return array(column(at.x - 1, at.y), column(at.x, at.y), column(at.x + 1, at.y), column(at.x + 2, at.y), column(at.x + 3, at.y));
}
