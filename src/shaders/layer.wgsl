// The vertices of the draws that write bytes to the stencil. The viewport is the copy's rectangle.

struct Vertex {
    @builtin(position) position: vec4f,
    // The column and row of the source byte, then a whole number for the fragment stage. That number
    // is the same at every vertex, and is not `flat` because ANGLE emulates that at a price on Metal
    // and Direct3D. It is no uniform, since a CPU rasteriser loads those again every few fragments.
    @location(0) source: vec3f,
}

// The vertex at a texel corner of a layer whose source bytes start at `first_row`.
fn vertex_at(corner: vec2u, size: vec2u, first_row: u32, number: u32) -> Vertex {
    let at = vec2f(corner);
    let position = vec4f(at / vec2f(size) * 2.0 - 1.0, 0.5, 1.0);
    return Vertex(position, vec3f(at.x, at.y + f32(first_row), f32(number) + 0.5));
}
