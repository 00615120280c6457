
// Stores a rectangle of `source` in rows of a storage buffer. `given.args` is the rectangle's origin and
// size. An invocation stores four words in each of two rows, which the module's `block_at` gives.

@group(0) @binding(1) var<storage, read_write> words: array<atomic<u32>>;

// All ones in the bytes of a word from `first` on. The shift is in halves, since one by 32 is undefined.
fn bytes_from(first: i32) -> u32 {
    let half = u32(clamp(first, 0, 4)) * 4u;
    return (0xFFFFFFFFu << half) << half;
}

// `run` is four words of a row from `first` on, and `before` is the word before them.
fn store_run(first: u32, row: u32, before: u32, run: vec4u) {
    let address = given.rows.x + row * given.rows.y;
    let index = (address >> 2u) + first;
    // A row that starts inside a word of the buffer moves up by as many bytes.
    let lead = address & 3u;
    let values = (run << vec4u(lead * 8u)) | ((vec4u(before, run.xyz) >> vec4u(31u - lead * 8u)) >> vec4u(1u));
    // Where the row starts and ends, in bytes from `index`.
    let start = i32(lead) - i32(first * 4u);
    let end = select(0, start + i32(given.rows.z), row < given.args.w);
    if start <= 0 && end >= 16 {
        atomicStore(&words[index], values.x);
        atomicStore(&words[index + 1u], values.y);
        atomicStore(&words[index + 2u], values.z);
        atomicStore(&words[index + 3u], values.w);
        return;
    }
    // At a row's ends, a word's other bytes are padding, which stays, or belong to another row.
    for (var word = 0; word * 4 < min(end, 16); word++) {
        let mask = bytes_from(start - word * 4) & ~bytes_from(end - word * 4);
        atomicAnd(&words[index + u32(word)], ~mask);
        atomicOr(&words[index + u32(word)], values[word] & mask);
    }
}

// src/blitter/routes/compute.rs has the same size.
@compute @workgroup_size(16, 4)
fn cs_store(@builtin(global_invocation_id) id: vec3u) {
    let first = id.xy * vec2u(4u, 2u);
    let block = block_at(vec2i(first));
    store_run(first.x, first.y, block[0].x, vec4u(block[1].x, block[2].x, block[3].x, block[4].x));
    store_run(first.x, first.y + 1u, block[0].y, vec4u(block[1].y, block[2].y, block[3].y, block[4].y));
}
