
@group(0) @binding(0) var stencil: texture_2d<u32>;

fn byte(x: i32, y: i32) -> u32 {
    return textureLoad(stencil, texel_at(x, y), 0i).r;
}

fn row_word(index: i32, y: i32) -> u32 {
    let x = index * 4;
    return byte(x, y) | (byte(x + 1, y) << 8u) | (byte(x + 2, y) << 16u) | (byte(x + 3, y) << 24u);
}
