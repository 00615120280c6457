#version 300 es

precision highp float;
precision highp int;

uniform highp usampler2DArray _group_0_binding_2_fs;


void main() {
    uvec4 _e4 = texelFetch(_group_0_binding_2_fs, ivec3(ivec2(0), 0), 0);
    if ((_e4.x == 0u)) {
        discard;
    } else {
        return;
    }
}

