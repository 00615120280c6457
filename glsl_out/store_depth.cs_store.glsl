#version 310 es

precision highp float;
precision highp int;

layout(local_size_x = 16, local_size_y = 8, local_size_z = 1) in;

struct Given {
    uvec4 args;
    uvec4 rows;
};
uniform Given _immediates_binding_cs;

uniform highp sampler2D _group_0_binding_0_cs;

layout(std430, binding = 0) buffer type_7_block_0Compute { uint _group_0_binding_1_cs[]; };


ivec2 texel_at(int x, int y) {
    uvec4 _e4 = _immediates_binding_cs.args;
    uint _e10 = _immediates_binding_cs.args.z;
    return (ivec2(_e4.xy) + ivec2(min(max(x, 0), (int(_e10) - 1)), y));
}

float depth(int x_1, int y_1) {
    ivec2 _e3 = texel_at(x_1, y_1);
    vec4 _e5 = texelFetch(_group_0_binding_0_cs, _e3, 0);
    return _e5.x;
}

uint row_word(int index, int y_2) {
    uint _e5 = _immediates_binding_cs.rows.z;
    uint _e10 = _immediates_binding_cs.args.z;
    if ((_e5 == (4u * _e10))) {
        float _e13 = depth(index, y_2);
        return floatBitsToUint(_e13);
    }
    float _e17 = depth((index * 2), y_2);
    float _e22 = depth(((index * 2) + 1), y_2);
    uvec2 pair = uvec2(ivec2(((vec2(_e17, _e22) * 65535.0) + vec2(0.5))));
    return (pair.x | (pair.y << 16u));
}

uint bytes_from(int first) {
    uint half_ = (uint(min(max(first, 0), 4)) * 4u);
    return ((4294967295u << half_) << half_);
}

void main() {
    uvec3 id = gl_GlobalInvocationID;
    bool local = false;
    uint value = 0u;
    uint _e4 = _immediates_binding_cs.rows.x;
    uint _e9 = _immediates_binding_cs.rows.y;
    uint start = (_e4 + (id.y * _e9));
    uint lead = (start & 3u);
    int first_1 = (int((id.x * 4u)) - int(lead));
    uint _e21 = bytes_from(-(first_1));
    uint _e25 = _immediates_binding_cs.rows.z;
    uint _e28 = bytes_from((int(_e25) - first_1));
    uint mask = (_e21 & ~(_e28));
    uint _e35 = _immediates_binding_cs.args.w;
    if (!((id.y >= _e35))) {
        local = (mask == 0u);
    } else {
        local = true;
    }
    bool _e43 = local;
    if (_e43) {
        return;
    }
    ivec2 at = ivec2(id.xy);
    uint _e48 = row_word(at.x, at.y);
    value = _e48;
    if ((lead != 0u)) {
        uint _e52 = value;
        uint _e60 = row_word((at.x - 1), at.y);
        value = ((_e52 << (lead * 8u)) | (_e60 >> (32u - (lead * 8u))));
    }
    uint index_1 = ((start >> 2u) + id.x);
    if ((mask == 4294967295u)) {
        uint _e75 = value;
        _group_0_binding_1_cs[index_1] = _e75;
        return;
    } else {
        uint _e79 = atomicAnd(_group_0_binding_1_cs[index_1], ~(mask));
        uint _e82 = value;
        uint _e84 = atomicOr(_group_0_binding_1_cs[index_1], (_e82 & mask));
        return;
    }
}

