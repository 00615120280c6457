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
const uint ROWS_AT_ONCE = 16u;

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
    uint first = 0u;
    uint row = 0u;
    uvec2 _e1 = target_texel(at);
    uint _e17 = _immediates_binding_fs.y;
    uint end = min(((_e1.y + 1u) * TILE), _e17);
    first = (_e1.y * TILE);
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            uint _e74 = first;
            first = (_e74 + ROWS_AT_ONCE);
        }
        loop_init = false;
        uint _e23 = first;
        if ((_e23 < end)) {
        } else {
            break;
        }
        {
            uint _e25 = first;
            row = _e25;
            bool loop_init_1 = true;
            while(true) {
                if (!loop_init_1) {
                    uint _e58 = row;
                    row = (_e58 + 1u);
                }
                loop_init_1 = false;
                uint _e27 = row;
                uint _e28 = first;
                if ((_e27 < min((_e28 + ROWS_AT_ONCE), end))) {
                } else {
                    break;
                }
                {
                    uint _e34 = row;
                    uvec4 _e35 = load(_e1.x, _e34);
                    uvec4 tops = ((_e35 >> uvec4(7u)) & uvec4(16843009u));
                    uvec4 difference = (_e35 ^ ((tops << uvec4(8u)) - tops));
                    uvec4 _e47 = ones;
                    ones = (_e47 | _e35);
                    uvec4 _e49 = zeros;
                    zeros = (_e49 | ~(_e35));
                    uvec4 _e52 = unlike;
                    unlike = (_e52 | difference);
                    uvec4 _e54 = like;
                    like = (_e54 | ~(difference));
                }
            }
            uvec4 _e60 = ones;
            uvec4 _e61 = zeros;
            uvec4 _e63 = like;
            uvec4 _e65 = unlike;
            if (all(equal((((_e60 & _e61) & _e63) & (_e65 | uvec4(2155905152u))), uvec4(4294967295u)))) {
                break;
            }
        }
    }
    uint _e79 = _immediates_binding_fs.x;
    ivec4 bytes = min(max((ivec4(int((_e79 - (_e1.x * STRIP)))) - ivec4(0, 4, 8, 12)), ivec4(0)), ivec4(4));
    uvec4 half_ = (uvec4(bytes) * 4u);
    uvec4 image = ~(((uvec4(4294967295u) << half_) << half_));
    uvec4 _e105 = ones;
    uint _e107 = any_byte((_e105 & image));
    uvec4 _e108 = zeros;
    uint _e110 = any_byte((_e108 & image));
    uvec4 _e111 = unlike;
    uint _e113 = any_byte((_e111 & image));
    uvec4 _e114 = like;
    uint _e116 = any_byte((_e114 & image));
    _fs2p_location0 = uvec4(_e107, _e110, _e113, _e116);
    return;
}

