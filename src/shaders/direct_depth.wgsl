
// Writes 16-bit depth. `given.args` starts with the destination's origin.
@fragment
fn fs_depth(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    let at = (vec2i(position.xy) - vec2i(given.args.xy)) * vec2i(2, 1);
    return f32(i32(source_byte(at) | (source_byte(at + vec2i(1, 0)) << 8u))) / 65535.0;
}
