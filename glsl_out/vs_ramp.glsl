#version 300 es

precision highp float;
precision highp int;

uniform uvec4 _immediates_binding_vs;


void main() {
    uint index = uint(gl_VertexID);
    vec2 corner = (vec2(uvec2((index & 1u), (index >> 1u))) * 2.0);
    uint _e16 = _immediates_binding_vs.x;
    uint _e21 = _immediates_binding_vs.y;
    gl_Position = vec4(((corner * 2.0) - vec2(1.0)), (uintBitsToFloat(_e16) + (corner.x * uintBitsToFloat(_e21))), 1.0);
    return;
}

