#version 310 es

precision highp float;
precision highp int;

layout(local_size_x = 1, local_size_y = 1, local_size_z = 1) in;

uniform uvec4 _immediates_binding_cs;

layout(std430, binding = 0) readonly buffer type_2_block_0Compute { uint _group_0_binding_1_cs[]; };

layout(std430, binding = 1) buffer type_3_block_1Compute { uvec3 _group_0_binding_2_cs; };


void main() {
    uint _e3 = _immediates_binding_cs.x;
    uint _e5 = _group_0_binding_1_cs[_e3];
    uint _e9 = _immediates_binding_cs.x;
    uint _e13 = _group_0_binding_1_cs[(_e9 + 1u)];
    uint _e17 = _immediates_binding_cs.x;
    uint _e21 = _group_0_binding_1_cs[(_e17 + 2u)];
    uvec3 counts = uvec3(_e5, _e13, _e21);
    uvec4 _e25 = _immediates_binding_cs;
    _group_0_binding_2_cs = (counts * uint(all(lessThanEqual(counts, _e25.yyy))));
    return;
}

