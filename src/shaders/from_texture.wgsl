
// The source of a write is `staged`, where the layers lie one below another.
const IS_STAGED = true;

fn source_byte(at: vec2i) -> u32 {
    return staged_texel(at).r;
}

// Sixteen bytes of a row, where they were staged as words.
fn source_strip(strip: u32, row: u32) -> vec4u {
    return staged_texel(vec2i(vec2u(strip, given.args.z + row)));
}
