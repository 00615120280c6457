#version 310 es

precision highp float;
precision highp int;

struct Given {
    uvec4 args;
    uvec4 rows;
};
const bool IS_STAGED = false;
const uint TILE = 64u;
const uint GROUP = 4u;
const uint FLIP = 8u;
const uint ALIKE = 9u;
const uint NOWHERE = 0u;
const uint EVERYWHERE = 1u;
const uint WHERE_SET = 2u;
const uint WHERE_CLEAR = 3u;
const uint WHERE_UNLIKE_TOP = 4u;
const uint STRIP = 16u;
const uint ROWS_AT_ONCE = 16u;

uniform Given _immediates_binding_fs;

layout(std430, binding = 0) readonly buffer type_6_block_0Fragment { uint _group_0_binding_1_fs[]; };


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

uint source_byte(ivec2 at_1) {
    uint _e2 = address_of(uvec2(at_1));
    uint _e5 = word((_e2 >> 2u));
    return ((_e5 >> ((_e2 & 3u) << 3u)) & 255u);
}

void main() {
    vec4 position = gl_FragCoord;
    uvec4 _e5 = _immediates_binding_fs.args;
    ivec2 at_2 = ((ivec2(position.xy) - ivec2(_e5.xy)) * ivec2(2, 1));
    uint _e13 = source_byte(at_2);
    uint _e18 = source_byte((at_2 + ivec2(1, 0)));
    gl_FragDepth = (float(int((_e13 | (_e18 << 8u)))) / 65535.0);
    return;
}

