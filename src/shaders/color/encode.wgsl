
// Turns texels into WebGPU's bytes. Each module has a source, whose `load` gives a texel's numbers.

// Exact for a colour that the format can hold.
fn with_shared_exponent(colour: vec3f) -> vec4u {
    let exponent = max(bitcast<u32>(max(colour.r, max(colour.g, colour.b))) >> 23, 111) - 111;
    return vec4(vec3u(colour * bitcast<f32>((151 - exponent) << 23)), exponent);
}

fn quantised(texel: vec4f) -> vec4u {
    var colour = select(texel, texel.bgra, has(BGRA));
    if has(SRGB) {
        let curve = 1.055 * pow(max(colour.rgb, vec3(0.003)), vec3(1 / 2.4)) - 0.055;
        colour = vec4(select(curve, colour.rgb * 12.92, colour.rgb < vec3(0.0031308)), colour.a);
    }
    if has(UNORM | SNORM) {
        let largest = vec4f(vec4i(masks() >> vec4(u32(has(SNORM)))));
        return vec4u(vec4i(round(colour * largest)));
    }
    if widths().x == 32u {
        return bitcast<vec4u>(colour);
    }
    if widths().x == 9u {
        return with_shared_exponent(colour.rgb);
    }
    let pairs = vec2(pack2x16float(colour.rg), pack2x16float(colour.ba));
    return pairs.xxyy >> (vec4u(0, 16, 0, 16) + dropped_bits());
}

// Four bytes of a row, from the start of a texel or of one of its words. A texel past either end of the
// row stands for the one at that end.
fn word_at(byte: i32, y: i32) -> u32 {
    // This adds nothing. It keeps zink from compiling a variant for each value of a uniform that a branch
    // tests, since it then dispatches the wrong one.
    format = given.format + u32(y >> 30u);
    let bytes = 1i << format.y;
    // With `byte & (bytes - 1)` here, Direct3D gives 0 for every word but the first.
    let in_texel = byte - ((byte >> format.y) << format.y);
    let is_in_word = vec4u(starts() >> vec4(5u) == vec4(u32(in_texel) >> 2u));
    var word = 0u;
    for (var done = 0i; done < 4; done += bytes) {
        let x = clamp((byte + done) >> format.y, 0, i32(given.args.z) - 1);
        let numbers = load(vec2i(given.args.xy) + vec2(x, y)) & masks();
        let parts = (numbers << (starts() & vec4(31u))) * is_in_word;
        word |= (parts.x | parts.y | parts.z | parts.w) << u32(done * 8);
    }
    return word;
}

fn row_word(index: i32, y: i32) -> u32 {
    return word_at(index * 4, y);
}
