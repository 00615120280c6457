
// The words of two rows, from the one before `at` on. A row past the last stands for the last.
fn block_at(at: vec2i) -> array<vec2u, 5> {
    let rows = min(vec2(at.y, at.y + 1), vec2(i32(given.args.w) - 1));
    var block: array<vec2u, 5>;
    for (var word = 0; word < 5; word++) {
        block[word] = vec2(row_word(at.x + word - 1, rows.x), row_word(at.x + word - 1, rows.y));
    }
    return block;
}
