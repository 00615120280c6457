#version 310 es

precision highp float;
precision highp int;

struct Given {
    uvec4 args;
    uvec4 rows;
    uvec4 format;
};
const uint UNORM = 1u;
const uint SNORM = 2u;
const uint SRGB = 4u;
const uint BGRA = 8u;
const bool IS_STAGED = false;

uniform Given _immediates_binding_fs;

uvec4 format = uvec4(0u);

layout(std430, binding = 0) readonly buffer type_5_block_0Fragment { uint _group_0_binding_1_fs[]; };

layout(location = 0) out ivec4 _fs2p_location0;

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

uint address_of(uvec2 at) {
    uint _e4 = _immediates_binding_fs.rows.x;
    uint _e9 = _immediates_binding_fs.rows.y;
    return ((_e4 + (at.y * _e9)) + at.x);
}

uint word(uint index) {
    uint _e5 = _immediates_binding_fs.rows.w;
    uint _e8 = _group_0_binding_1_fs[min(index, _e5)];
    return _e8;
}

uvec4 four_words(uvec4 index_1) {
    uint _e2 = word(index_1.x);
    uint _e4 = word(index_1.y);
    uint _e6 = word(index_1.z);
    uint _e8 = word(index_1.w);
    return uvec4(_e2, _e4, _e6, _e8);
}

uvec4 numbers(vec4 position_1) {
    uvec4 bits = uvec4(0u);
    uvec4 _e4 = _immediates_binding_fs.format;
    format = _e4;
    uvec4 _e10 = _immediates_binding_fs.args;
    uvec2 at_1 = (uvec2(ivec2(position_1.xy)) - _e10.xy);
    uint _e16 = format.y;
    uint _e20 = address_of(uvec2((at_1.x << _e16), at_1.y));
    uvec4 _e25 = starts();
    uvec4 bit = (uvec4(((_e20 & 3u) * 8u)) + _e25);
    uvec4 index_2 = (uvec4((_e20 >> 2u)) + (bit >> uvec4(5u)));
    uvec4 shift = (bit & uvec4(31u));
    uvec4 _e38 = four_words(index_2);
    bits = (_e38 >> shift);
    uvec4 _e41 = widths();
    if (any(greaterThan((shift + _e41), uvec4(32u)))) {
        uvec4 _e47 = bits;
        uvec4 _e51 = four_words((index_2 + uvec4(1u)));
        bits = (_e47 | ((_e51 << uvec4(1u)) << (uvec4(31u) - shift)));
    }
    uvec4 _e60 = bits;
    uvec4 _e61 = masks();
    return (_e60 & _e61);
}

ivec4 signed(uvec4 bits_1) {
    uvec4 _e1 = spare();
    uvec4 _e4 = spare();
    return (ivec4((bits_1 << _e1)) >> _e4);
}

void main() {
    vec4 position = gl_FragCoord;
    uvec4 _e1 = numbers(position);
    ivec4 _e2 = signed(_e1);
    _fs2p_location0 = _e2;
    return;
}

