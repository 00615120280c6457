#version 310 es

precision highp float;
precision highp int;

layout(local_size_x = 16, local_size_y = 4, local_size_z = 1) in;

struct Given {
    uvec4 args;
    uvec4 rows;
};
uniform Given _immediates_binding_cs;

uniform highp sampler2D _group_0_binding_0_cs;

layout(std430, binding = 0) buffer type_9_block_0Compute { uint _group_0_binding_1_cs[]; };


vec2 between(ivec2 first) {
    uvec4 _e3 = _immediates_binding_cs.args;
    return (vec2(((ivec2(_e3.xy) + first) + ivec2(1))) / vec2(uvec2(textureSize(_group_0_binding_0_cs, 0).xy)));
}

uvec4 bits(int x, int y) {
    vec2 _e5 = between(ivec2(x, y));
    vec4 _e6 = textureGather(_group_0_binding_0_cs, vec2(_e5), 0);
    return floatBitsToUint(_e6);
}

uvec2[5] block_at(ivec2 at) {
    uvec4 _e5 = bits((at.x - 2), at.y);
    uvec4 _e8 = bits(at.x, at.y);
    uvec4 _e13 = bits((at.x + 2), at.y);
    return uvec2[5](_e5.zy, _e8.wx, _e8.zy, _e13.wx, _e13.zy);
}

uint bytes_from(int first_1) {
    uint half_ = (uint(min(max(first_1, 0), 4)) * 4u);
    return ((4294967295u << half_) << half_);
}

void store_run(uint first_2, uint row, uint before, uvec4 run) {
    bool local = false;
    int word_1 = 0;
    uint _e7 = _immediates_binding_cs.rows.x;
    uint _e11 = _immediates_binding_cs.rows.y;
    uint address = (_e7 + (row * _e11));
    uint index = ((address >> 2u) + first_2);
    uint lead = (address & 3u);
    uvec4 values = ((run << uvec4((lead * 8u))) | ((uvec4(before, run.xyz) >> uvec4((31u - (lead * 8u)))) >> uvec4(1u)));
    int start = (int(lead) - int((first_2 * 4u)));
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
        _group_0_binding_1_cs[index] = values.x;
        _group_0_binding_1_cs[(index + 1u)] = values.y;
        _group_0_binding_1_cs[(index + 2u)] = values.z;
        _group_0_binding_1_cs[(index + 3u)] = values.w;
        return;
    }
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            int _e116 = word_1;
            word_1 = (_e116 + 1);
        }
        loop_init = false;
        int _e81 = word_1;
        if (((_e81 * 4) < min(end, 16))) {
        } else {
            break;
        }
        {
            int _e87 = word_1;
            uint _e91 = bytes_from((start - (_e87 * 4)));
            int _e92 = word_1;
            uint _e96 = bytes_from((end - (_e92 * 4)));
            uint mask = (_e91 & ~(_e96));
            int _e100 = word_1;
            uint _e105 = atomicAnd(_group_0_binding_1_cs[(index + uint(_e100))], ~(mask));
            int _e107 = word_1;
            int _e111 = word_1;
            uint _e114 = atomicOr(_group_0_binding_1_cs[(index + uint(_e107))], (values[_e111] & mask));
        }
    }
    return;
}

void main() {
    uvec3 id = gl_GlobalInvocationID;
    uvec2 first_3 = (id.xy * uvec2(4u, 2u));
    uvec2 _e7[5] = block_at(ivec2(first_3));
    store_run(first_3.x, first_3.y, _e7[0].x, uvec4(_e7[1].x, _e7[2].x, _e7[3].x, _e7[4].x));
    store_run(first_3.x, (first_3.y + 1u), _e7[0].y, uvec4(_e7[1].y, _e7[2].y, _e7[3].y, _e7[4].y));
    return;
}

