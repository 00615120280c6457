#version 310 es

precision highp float;
precision highp int;

layout(local_size_x = 16, local_size_y = 8, local_size_z = 1) in;

struct Given {
    uvec4 args;
    uvec4 rows;
    uvec4 format;
};
const uint UNORM = 1u;
const uint SNORM = 2u;
const uint SRGB = 4u;
const uint BGRA = 8u;

uniform Given _immediates_binding_cs;

uvec4 format = uvec4(0u);

uniform highp isampler2D _group_0_binding_0_cs;

layout(std430, binding = 0) buffer type_7_block_0Compute { uint _group_0_binding_1_cs[]; };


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
    uvec4 _e2 = spare();
    uvec4 _e4 = widths();
    return ((uvec4(4294967295u) >> _e2) * min(_e4, uvec4(1u)));
}

uvec4 load(ivec2 at) {
    ivec4 _e3 = texelFetch(_group_0_binding_0_cs, at, 0);
    return uvec4(_e3);
}

uint word_at(int byte, int y) {
    uint word_1 = 0u;
    int done = 0;
    uvec4 _e5 = _immediates_binding_cs.format;
    format = (_e5 + uvec4(uint((y >> 30u))));
    uint _e14 = format.y;
    int bytes = (1 << _e14);
    uvec4 _e16 = starts();
    uvec4 is_in_word = uvec4(equal((_e16 >> uvec4(5u)), uvec4((uint((byte & (bytes - 1))) >> 2u))));
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            int _e81 = done;
            done = (_e81 + bytes);
        }
        loop_init = false;
        int _e33 = done;
        if ((_e33 < 4)) {
        } else {
            break;
        }
        {
            int _e36 = done;
            uint _e40 = format.y;
            uint _e45 = _immediates_binding_cs.args.z;
            int x = min(max(((byte + _e36) >> _e40), 0), (int(_e45) - 1));
            uvec4 _e53 = _immediates_binding_cs.args;
            uvec4 _e58 = load((ivec2(_e53.xy) + ivec2(x, y)));
            uvec4 _e59 = masks();
            uvec4 numbers = (_e58 & _e59);
            uvec4 _e61 = starts();
            uvec4 parts = ((numbers << (_e61 & uvec4(31u))) * is_in_word);
            uint _e67 = word_1;
            int _e75 = done;
            word_1 = (_e67 | ((((parts.x | parts.y) | parts.z) | parts.w) << uint((_e75 * 8))));
        }
    }
    uint _e83 = word_1;
    return _e83;
}

uint row_word(int index, int y_1) {
    uint _e4 = word_at((index * 4), y_1);
    return _e4;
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
    ivec2 at_1 = ivec2(id.xy);
    uint _e48 = row_word(at_1.x, at_1.y);
    value = _e48;
    if ((lead != 0u)) {
        uint _e52 = value;
        uint _e60 = row_word((at_1.x - 1), at_1.y);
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

