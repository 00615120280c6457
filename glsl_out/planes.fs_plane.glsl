#version 300 es

precision highp float;
precision highp int;

const bool IS_STAGED = true;
const uint TILE = 64u;
const uint GROUP = 4u;
const uint FLIP = 8u;
const uint ALIKE = 9u;
const uint NOWHERE = 0u;
const uint EVERYWHERE = 1u;
const uint WHERE_SET = 2u;
const uint WHERE_CLEAR = 3u;
const uint WHERE_UNLIKE_TOP = 4u;
const uint LISTED = 256u;

uniform highp usampler2D _group_0_binding_0_fs;

smooth in vec3 _vs2fs_location0;

uvec4 staged_texel(ivec2 at) {
    uvec4 _e3 = texelFetch(_group_0_binding_0_fs, at, 0);
    return _e3;
}

uint source_byte(ivec2 at_1) {
    uvec4 _e1 = staged_texel(at_1);
    return _e1.x;
}

void main() {
    vec3 source = _vs2fs_location0;
    ivec3 numbers = ivec3(source);
    uint test = uint(numbers.z);
    if ((test != 0u)) {
        uint _e7 = source_byte(numbers.xy);
        uint bits = ((_e7 ^ (test >> 8u)) & test);
        if (((bits - 1u) >= 128u)) {
            discard;
        } else {
            return;
        }
    } else {
        return;
    }
}

