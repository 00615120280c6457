
@group(0) @binding(0) var depths: texture_2d<f32>;

fn depth(x: i32, y: i32) -> f32 {
    return textureLoad(depths, texel_at(x, y), 0i).r;
}

// Four bytes for each texel are a float's bits, and two are 16-bit depth.
fn row_word(index: i32, y: i32) -> u32 {
    if given.rows.z == 4u * given.args.z {
        return bitcast<u32>(depth(index, y));
    }
    let pair = vec2u(vec2i(vec2f(depth(index * 2, y), depth(index * 2 + 1, y)) * 65535.0 + 0.5));
    return pair.x | (pair.y << 16u);
}
