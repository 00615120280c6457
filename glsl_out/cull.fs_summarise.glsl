#version 300 es

precision highp float;
precision highp int;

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

uniform highp usampler2D _group_0_binding_0_fs;

uniform uvec4 _immediates_binding_fs;

layout(location = 0) out uvec4 _fs2p_location0;

uvec4 load(uint column, uint row_1) {
    uint _e5 = _immediates_binding_fs.z;
    uvec4 _e10 = texelFetch(_group_0_binding_0_fs, ivec2(uvec2(column, (_e5 + row_1))), 0);
    return _e10;
}

uvec2 target_texel(vec4 at_1) {
    uint _e7 = _immediates_binding_fs.w;
    return (uvec2(ivec2(at_1.xy)) - uvec2(0u, _e7));
}

uint any_byte(uvec4 words) {
    uint word = (((words.x | words.y) | words.z) | words.w);
    uint pair = (word | (word >> 16u));
    return ((pair | (pair >> 8u)) & 255u);
}

void main() {
    vec4 at = gl_FragCoord;
    uvec4 ones = uvec4(0u);
    uvec4 zeros = uvec4(0u);
    uvec4 unlike = uvec4(0u);
    uvec4 like = uvec4(0u);
    uint row = 0u;
    uvec2 _e1 = target_texel(at);
    uint _e17 = _immediates_binding_fs.y;
    uint end = min(((_e1.y + 1u) * TILE), _e17);
    row = (_e1.y * TILE);
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            uint _e50 = row;
            row = (_e50 + 1u);
        }
        loop_init = false;
        uint _e23 = row;
        if ((_e23 < end)) {
        } else {
            break;
        }
        {
            uint _e26 = row;
            uvec4 _e27 = load(_e1.x, _e26);
            uvec4 tops = ((_e27 >> uvec4(7u)) & uvec4(16843009u));
            uvec4 difference = (_e27 ^ ((tops << uvec4(8u)) - tops));
            uvec4 _e39 = ones;
            ones = (_e39 | _e27);
            uvec4 _e41 = zeros;
            zeros = (_e41 | ~(_e27));
            uvec4 _e44 = unlike;
            unlike = (_e44 | difference);
            uvec4 _e46 = like;
            like = (_e46 | ~(difference));
        }
    }
    uint _e54 = _immediates_binding_fs.x;
    ivec4 bytes = min(max((ivec4(int((_e54 - (_e1.x * STRIP)))) - ivec4(0, 4, 8, 12)), ivec4(0)), ivec4(4));
    uvec4 half_ = (uvec4(bytes) * 4u);
    uvec4 image = ~(((uvec4(4294967295u) << half_) << half_));
    uvec4 _e80 = ones;
    uint _e82 = any_byte((_e80 & image));
    uvec4 _e83 = zeros;
    uint _e85 = any_byte((_e83 & image));
    uvec4 _e86 = unlike;
    uint _e88 = any_byte((_e86 & image));
    uvec4 _e89 = like;
    uint _e91 = any_byte((_e89 & image));
    _fs2p_location0 = uvec4(_e82, _e85, _e88, _e91);
    return;
}

