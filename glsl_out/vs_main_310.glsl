#version 310 es

precision highp float;
precision highp int;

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


void main() {
    uint index = uint(gl_VertexID);
    uvec2 corner = uvec2((index & 1u), (index >> 1u));
    gl_Position = vec4(((vec2(corner) * 4.0) - vec2(1.0)), 0.5, 1.0);
    return;
}

