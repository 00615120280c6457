
// Captures a rectangle in rows of whole points, four words to each. `given.rows` starts with the layer
// and the points in a row.

struct Captured {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) words: vec4u,
}

@vertex
fn vs_capture(@builtin(vertex_index) point: u32) -> Captured {
    let x = i32(point % given.rows.y) * 4;
    let y = i32(point / given.rows.y);
    let words = vec4(row_word(x, y), row_word(x + 1, y), row_word(x + 2, y), row_word(x + 3, y));
    // Behind the eye, so that the point is clipped even where it is not discarded.
    return Captured(vec4(0, 0, 0, -1), words);
}
