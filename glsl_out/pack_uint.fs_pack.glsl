#version 300 es

precision highp float;
precision highp int;

struct Given {
    uvec4 args;
    uvec4 rows;
    uvec4 format;
};
const uint UNORM = 1u;
const uint SNORM = 2u;
const uint SRGB = 4u;
const uint BGRA = 8u;

uniform Given _immediates_binding_fs;

uvec4 format = uvec4(0u);

uniform highp usampler2D _group_0_binding_0_fs;

layout(location = 0) out vec4 _fs2p_location0;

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
    uvec4 _e3 = spare();
    uvec4 _e10 = widths();
    return (((uvec4(2u) << (uvec4(31u) - _e3)) - uvec4(1u)) * min(_e10, uvec4(1u)));
}

uvec4 load(ivec2 at_1) {
    uvec4 _e3 = texelFetch(_group_0_binding_0_fs, at_1, 0);
    return _e3;
}

uint word_at(int byte, int y) {
    uint word = 0u;
    int done = 0;
    uvec4 _e5 = _immediates_binding_fs.format;
    format = (_e5 + uvec4(uint((y >> 30u))));
    uint _e14 = format.y;
    int bytes = (1 << _e14);
    uint _e18 = format.y;
    uint _e22 = format.y;
    int in_texel = (byte - ((byte >> _e18) << _e22));
    uvec4 _e25 = starts();
    uvec4 is_in_word = uvec4(equal((_e25 >> uvec4(5u)), uvec4((uint(in_texel) >> 2u))));
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            int _e87 = done;
            done = (_e87 + bytes);
        }
        loop_init = false;
        int _e39 = done;
        if ((_e39 < 4)) {
        } else {
            break;
        }
        {
            int _e42 = done;
            uint _e46 = format.y;
            uint _e51 = _immediates_binding_fs.args.z;
            int x = min(max(((byte + _e42) >> _e46), 0), (int(_e51) - 1));
            uvec4 _e59 = _immediates_binding_fs.args;
            uvec4 _e64 = load((ivec2(_e59.xy) + ivec2(x, y)));
            uvec4 _e65 = masks();
            uvec4 numbers = (_e64 & _e65);
            uvec4 _e67 = starts();
            uvec4 parts = ((numbers << (_e67 & uvec4(31u))) * is_in_word);
            uint _e73 = word;
            int _e81 = done;
            word = (_e73 | ((((parts.x | parts.y) | parts.z) | parts.w) << uint((_e81 * 8))));
        }
    }
    uint _e89 = word;
    return _e89;
}

void main() {
    vec4 at = gl_FragCoord;
    uint _e4 = _immediates_binding_fs.args.z;
    uint _e8 = _immediates_binding_fs.format.y;
    int last = max((int((_e4 << _e8)) - 4), 0);
    uint _e22 = word_at(min((int(at.x) * 4), last), int(at.y));
    _fs2p_location0 = (vec4(ivec4(((uvec4(_e22) >> uvec4(0u, 8u, 16u, 24u)) & uvec4(255u)))) * 0.003921569);
    return;
}

