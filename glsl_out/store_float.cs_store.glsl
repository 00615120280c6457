#version 310 es

precision highp float;
precision highp int;

layout(local_size_x = 16, local_size_y = 4, local_size_z = 1) in;

struct Given {
    uvec4 args;
    uvec4 rows;
    uvec4 format;
};
const uint UNORM = 1u;
const uint SNORM = 2u;
const uint SRGB = 4u;
const uint BGRA = 8u;

uniform Given _immediates_binding_cs;

uvec4 format = uvec4(0u);

uniform highp sampler2D _group_0_binding_0_cs;

layout(std430, binding = 0) buffer type_12_block_0Compute { uint _group_0_binding_1_cs[]; };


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
    uint _e5 = _immediates_binding_cs.format.w;
    vec4 _e7 = texelFetch(_group_0_binding_0_cs, at, int(_e5));
    uvec4 _e8 = quantised(_e7);
    return _e8;
}

uint word_at(int byte, int y) {
    uint word_1 = 0u;
    int done = 0;
    uvec4 _e5 = _immediates_binding_cs.format;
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
            uint _e51 = _immediates_binding_cs.args.z;
            int x = min(max(((byte + _e42) >> _e46), 0), (int(_e51) - 1));
            uvec4 _e59 = _immediates_binding_cs.args;
            uvec4 _e64 = load((ivec2(_e59.xy) + ivec2(x, y)));
            uvec4 _e65 = masks();
            uvec4 numbers = (_e64 & _e65);
            uvec4 _e67 = starts();
            uvec4 parts = ((numbers << (_e67 & uvec4(31u))) * is_in_word);
            uint _e73 = word_1;
            int _e81 = done;
            word_1 = (_e73 | ((((parts.x | parts.y) | parts.z) | parts.w) << uint((_e81 * 8))));
        }
    }
    uint _e89 = word_1;
    return _e89;
}

uint row_word(int index, int y_1) {
    uint _e4 = word_at((index * 4), y_1);
    return _e4;
}

uvec2[5] block_at(ivec2 at_1) {
    uvec2 block[5] = uvec2[5](uvec2(0u), uvec2(0u), uvec2(0u), uvec2(0u), uvec2(0u));
    int word_2 = 0;
    uint _e9 = _immediates_binding_cs.args.w;
    ivec2 rows = min(ivec2(at_1.y, (at_1.y + 1)), ivec2((int(_e9) - 1)));
    bool loop_init_1 = true;
    while(true) {
        if (!loop_init_1) {
            int _e39 = word_2;
            word_2 = (_e39 + 1);
        }
        loop_init_1 = false;
        int _e18 = word_2;
        if ((_e18 < 5)) {
        } else {
            break;
        }
        {
            int _e21 = word_2;
            int _e24 = word_2;
            uint _e29 = row_word(((at_1.x + _e24) - 1), rows.x);
            int _e31 = word_2;
            uint _e36 = row_word(((at_1.x + _e31) - 1), rows.y);
            block[_e21] = uvec2(_e29, _e36);
        }
    }
    uvec2 _e41[5] = block;
    return _e41;
}

uint bytes_from(int first) {
    uint half_ = (uint(min(max(first, 0), 4)) * 4u);
    return ((4294967295u << half_) << half_);
}

void store_run(uint first_1, uint row, uint before, uvec4 run) {
    bool local = false;
    int word_3 = 0;
    uint _e7 = _immediates_binding_cs.rows.x;
    uint _e11 = _immediates_binding_cs.rows.y;
    uint address = (_e7 + (row * _e11));
    uint index_1 = ((address >> 2u) + first_1);
    uint lead = (address & 3u);
    uvec4 values = ((run << uvec4((lead * 8u))) | ((uvec4(before, run.xyz) >> uvec4((31u - (lead * 8u)))) >> uvec4(1u)));
    int start = (int(lead) - int((first_1 * 4u)));
    uint _e43 = _immediates_binding_cs.rows.z;
    uint _e49 = _immediates_binding_cs.args.w;
    int end = ((row < _e49) ? (start + int(_e43)) : 0);
    if ((start <= 0)) {
        local = (end >= 16);
    } else {
        local = false;
    }
    bool _e60 = local;
    if (_e60) {
        _group_0_binding_1_cs[index_1] = values.x;
        _group_0_binding_1_cs[(index_1 + 1u)] = values.y;
        _group_0_binding_1_cs[(index_1 + 2u)] = values.z;
        _group_0_binding_1_cs[(index_1 + 3u)] = values.w;
        return;
    }
    bool loop_init_2 = true;
    while(true) {
        if (!loop_init_2) {
            int _e116 = word_3;
            word_3 = (_e116 + 1);
        }
        loop_init_2 = false;
        int _e81 = word_3;
        if (((_e81 * 4) < min(end, 16))) {
        } else {
            break;
        }
        {
            int _e87 = word_3;
            uint _e91 = bytes_from((start - (_e87 * 4)));
            int _e92 = word_3;
            uint _e96 = bytes_from((end - (_e92 * 4)));
            uint mask = (_e91 & ~(_e96));
            int _e100 = word_3;
            uint _e105 = atomicAnd(_group_0_binding_1_cs[(index_1 + uint(_e100))], ~(mask));
            int _e107 = word_3;
            int _e111 = word_3;
            uint _e114 = atomicOr(_group_0_binding_1_cs[(index_1 + uint(_e107))], (values[_e111] & mask));
        }
    }
    return;
}

void main() {
    uvec3 id = gl_GlobalInvocationID;
    uvec2 first_2 = (id.xy * uvec2(4u, 2u));
    uvec2 _e7[5] = block_at(ivec2(first_2));
    store_run(first_2.x, first_2.y, _e7[0].x, uvec4(_e7[1].x, _e7[2].x, _e7[3].x, _e7[4].x));
    store_run(first_2.x, (first_2.y + 1u), _e7[0].y, uvec4(_e7[1].y, _e7[2].y, _e7[3].y, _e7[4].y));
    return;
}

