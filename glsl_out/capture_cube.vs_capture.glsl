#version 300 es

precision highp float;
precision highp int;

struct Given {
    uvec4 args;
    uvec4 rows;
    uvec4 format;
};
struct Captured {
    vec4 position;
    uvec4 words;
};
const uint UNORM = 1u;
const uint SNORM = 2u;
const uint SRGB = 4u;
const uint BGRA = 8u;

uniform Given _immediates_binding_vs;

uvec4 format = uvec4(0u);

uniform highp samplerCube _group_0_binding_0_vs;

flat out uvec4 _vs2fs_location0;

bool has(uint flag) {
    uint _e3 = format.z;
    return ((_e3 & flag) != 0u);
}

uvec4 widths() {
    uint _e2 = format.x;
    return ((uvec4(_e2) >> uvec4(0u, 8u, 16u, 24u)) & uvec4(255u));
}

uvec4 starts() {
    uint _e2 = format.x;
    return ((uvec4((_e2 * 16843008u)) >> uvec4(0u, 8u, 16u, 24u)) & uvec4(255u));
}

uvec4 spare() {
    uvec4 _e1 = widths();
    return ((uvec4(32u) - _e1) & uvec4(31u));
}

uvec4 masks() {
    uvec4 _e3 = spare();
    uvec4 _e10 = widths();
    return (((uvec4(2u) << (uvec4(31u) - _e3)) - uvec4(1u)) * min(_e10, uvec4(1u)));
}

uvec4 dropped_bits() {
    uvec4 _e1 = widths();
    return (uvec4(15u) - min(_e1, uvec4(15u)));
}

uvec4 with_shared_exponent(vec3 colour) {
    uint exponent = (max((floatBitsToUint(max(colour.x, max(colour.y, colour.z))) >> 23u), 111u) - 111u);
    return uvec4(uvec3((colour * uintBitsToFloat(((151u - exponent) << 23u)))), exponent);
}

uvec4 quantised(vec4 texel) {
    vec4 colour_1 = vec4(0.0);
    bool _e3 = has(BGRA);
    colour_1 = (_e3 ? texel.zyxw : texel);
    bool _e7 = has(SRGB);
    if (_e7) {
        vec4 _e8 = colour_1;
        vec3 curve = ((1.055 * pow(max(_e8.xyz, vec3(0.003)), vec3(0.41666666))) - vec3(0.055));
        vec4 _e21 = colour_1;
        vec4 _e25 = colour_1;
        float _e32 = colour_1.w;
        colour_1 = vec4(mix(curve, (_e21.xyz * 12.92), lessThan(_e25.xyz, vec3(0.0031308))), _e32);
    }
    bool _e35 = has(3u);
    if (_e35) {
        uvec4 _e36 = masks();
        bool _e38 = has(SNORM);
        vec4 largest = vec4(ivec4((_e36 >> uvec4(uint(_e38)))));
        vec4 _e44 = colour_1;
        return uvec4(ivec4(roundEven((_e44 * largest))));
    }
    uvec4 _e49 = widths();
    if ((_e49.x == 32u)) {
        vec4 _e53 = colour_1;
        return floatBitsToUint(_e53);
    }
    uvec4 _e55 = widths();
    if ((_e55.x == 9u)) {
        vec4 _e59 = colour_1;
        uvec4 _e61 = with_shared_exponent(_e59.xyz);
        return _e61;
    }
    vec4 _e62 = colour_1;
    vec4 _e65 = colour_1;
    uvec2 pairs = uvec2(packHalf2x16(_e62.xy), packHalf2x16(_e65.zw));
    uvec4 _e75 = dropped_bits();
    return (pairs.xxyy >> (uvec4(0u, 16u, 0u, 16u) + _e75));
}

uvec4 load(ivec2 at) {
    vec3 faces[6] = vec3[6](vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0));
    uint _e7 = _immediates_binding_vs.format.w;
    uint side = max((uvec2(textureSize(_group_0_binding_0_vs, 0).xy).x >> _e7), 1u);
    float s = ((((float(at.x) + 0.5) / float(side)) * 2.0) - 1.0);
    float t = ((((float(at.y) + 0.5) / float(side)) * 2.0) - 1.0);
    faces = vec3[6](vec3(1.0, -(t), -(s)), vec3(-1.0, -(t), s), vec3(s, 1.0, t), vec3(s, -1.0, -(t)), vec3(s, -(t), 1.0), vec3(-(s), -(t), -1.0));
    uint _e57 = _immediates_binding_vs.rows.x;
    vec3 _e59 = faces[_e57];
    uint _e63 = _immediates_binding_vs.format.w;
    vec4 _e65 = textureLod(_group_0_binding_0_vs, vec3(_e59), float(_e63));
    uvec4 _e66 = quantised(_e65);
    return _e66;
}

uint word_at(int byte, int y) {
    uint word = 0u;
    int done = 0;
    uvec4 _e5 = _immediates_binding_vs.format;
    format = (_e5 + uvec4(uint((y >> 30u))));
    uint _e14 = format.y;
    int bytes = (1 << _e14);
    uint _e18 = format.y;
    uint _e22 = format.y;
    int in_texel = (byte - ((byte >> _e18) << _e22));
    uvec4 _e25 = starts();
    uvec4 is_in_word = uvec4(equal((_e25 >> uvec4(5u)), uvec4((uint(in_texel) >> 2u))));
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            int _e87 = done;
            done = (_e87 + bytes);
        }
        loop_init = false;
        int _e39 = done;
        if ((_e39 < 4)) {
        } else {
            break;
        }
        {
            int _e42 = done;
            uint _e46 = format.y;
            uint _e51 = _immediates_binding_vs.args.z;
            int x = min(max(((byte + _e42) >> _e46), 0), (int(_e51) - 1));
            uvec4 _e59 = _immediates_binding_vs.args;
            uvec4 _e64 = load((ivec2(_e59.xy) + ivec2(x, y)));
            uvec4 _e65 = masks();
            uvec4 numbers = (_e64 & _e65);
            uvec4 _e67 = starts();
            uvec4 parts = ((numbers << (_e67 & uvec4(31u))) * is_in_word);
            uint _e73 = word;
            int _e81 = done;
            word = (_e73 | ((((parts.x | parts.y) | parts.z) | parts.w) << uint((_e81 * 8))));
        }
    }
    uint _e89 = word;
    return _e89;
}

uint row_word(int index, int y_1) {
    uint _e4 = word_at((index * 4), y_1);
    return _e4;
}

void main() {
    uint point = uint(gl_VertexID);
    uint _e4 = _immediates_binding_vs.rows.y;
    int x_1 = (int((point - _e4 * (point / _e4))) * 4);
    uint _e12 = _immediates_binding_vs.rows.y;
    int y_2 = int((point / _e12));
    uint _e15 = row_word(x_1, y_2);
    uint _e18 = row_word((x_1 + 1), y_2);
    uint _e21 = row_word((x_1 + 2), y_2);
    uint _e24 = row_word((x_1 + 3), y_2);
    uvec4 words = uvec4(_e15, _e18, _e21, _e24);
    Captured _tmp_return = Captured(vec4(0.0, 0.0, 0.0, -1.0), words);
    gl_Position = _tmp_return.position;
    _vs2fs_location0 = _tmp_return.words;
    gl_PointSize = 1.0;
    return;
}

