
// Writes a word to an RGBA8 target. A row's last word slides back to end with the row, so that reading
// it back never spills past the row.
@fragment
fn fs_pack(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let last = max(i32(given.args.z << given.format.y) - 4, 0);
    let word = word_at(min(i32(at.x) * 4, last), i32(at.y));
    return vec4f(vec4i((vec4(word) >> vec4u(0, 8, 16, 24)) & vec4(255u))) * (1.0 / 255.0);
}
