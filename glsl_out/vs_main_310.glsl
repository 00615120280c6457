#version 310 es

precision highp float;
precision highp int;

const uint UNORM = 1u;
const uint SNORM = 2u;
const uint SRGB = 4u;
const uint BGRA = 8u;
const bool IS_STAGED = false;


void main() {
    uint index = uint(gl_VertexID);
    uvec2 corner = uvec2((index & 1u), (index >> 1u));
    gl_Position = vec4(((vec2(corner) * 4.0) - vec2(1.0)), 0.5, 1.0);
    return;
}

