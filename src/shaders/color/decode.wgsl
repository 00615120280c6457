
// Draws WebGPU's bytes as colour, from rows in a storage buffer.

fn four_words(index: vec4u) -> vec4u {
    return vec4(word(index.x), word(index.y), word(index.z), word(index.w));
}

fn numbers(position: vec4f) -> vec4u {
    format = given.format;
    let at = vec2u(vec2i(position.xy)) - given.args.xy;
    let address = address_of(vec2(at.x << format.y, at.y));
    let bit = (address & 3u) * 8u + starts();
    let index = (address >> 2u) + (bit >> vec4(5u));
    let shift = bit & vec4(31u);
    var bits = four_words(index) >> shift;
    // Only an offset that WebGPU does not allow puts a number across two words.
    if any(shift + widths() > vec4(32u)) {
        bits |= (four_words(index + 1u) << vec4(1u)) << (31u - shift);
    }
    return bits & masks();
}

fn signed(bits: vec4u) -> vec4i {
    return vec4i(bits << spare()) >> spare();
}

@fragment
fn fs_uint(@builtin(position) position: vec4f) -> @location(0) vec4u {
    return numbers(position);
}

@fragment
fn fs_sint(@builtin(position) position: vec4f) -> @location(0) vec4i {
    return signed(numbers(position));
}

@fragment
fn fs_float(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let bits = numbers(position);
    if has(SNORM) {
        return max(vec4f(signed(bits)) / max(vec4f(vec4i(masks() >> vec4(1u))), vec4(1)), vec4(-1));
    }
    if has(UNORM) {
        var colour = vec4f(vec4i(bits)) / max(vec4f(vec4i(masks())), vec4(1));
        if has(SRGB) {
            let curve = pow((colour.rgb + 0.055) / 1.055, vec3(2.4));
            colour = vec4(select(curve, colour.rgb / 12.92, colour.rgb < vec3(0.04045)), colour.a);
        }
        return select(colour, colour.bgra, has(BGRA));
    }
    if widths().x == 32u {
        return bitcast<vec4f>(bits);
    }
    let halves = bits << (vec4u(0, 16, 0, 16) + dropped_bits());
    return vec4(unpack2x16float(halves.x | halves.y), unpack2x16float(halves.z | halves.w));
}
