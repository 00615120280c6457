#version 310 es

precision highp float;
precision highp int;

struct Given {
    uvec4 args;
    uvec4 rows;
};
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

uniform Given _immediates_binding_fs;

layout(std430, binding = 0) readonly buffer type_5_block_0Fragment { uint _group_0_binding_1_fs[]; };

layout(location = 0) out uvec4 _fs2p_location0;

uint address_of(uvec2 at_1) {
    uint _e4 = _immediates_binding_fs.rows.x;
    uint _e9 = _immediates_binding_fs.rows.y;
    return ((_e4 + (at_1.y * _e9)) + at_1.x);
}

uint word(uint index) {
    uint _e5 = _immediates_binding_fs.rows.w;
    uint _e8 = _group_0_binding_1_fs[min(index, _e5)];
    return _e8;
}

uvec4 source_strip(uint strip, uint row_1) {
    uint _e5 = address_of(uvec2((strip * 16u), row_1));
    uint first_1 = (_e5 >> 2u);
    uint shift = ((_e5 & 3u) << 3u);
    uint _e12 = word(first_1);
    uint _e15 = word((first_1 + 1u));
    uint _e18 = word((first_1 + 2u));
    uint _e21 = word((first_1 + 3u));
    uvec4 low = uvec4(_e12, _e15, _e18, _e21);
    if ((shift == 0u)) {
        return low;
    }
    uint _e30 = word((first_1 + 4u));
    return ((low >> uvec4(shift)) | (uvec4(low.yzw, _e30) << uvec4((32u - shift))));
}

uvec2 target_texel(vec4 at_2) {
    uint _e8 = _immediates_binding_fs.args.w;
    return (uvec2(ivec2(at_2.xy)) - uvec2(0u, _e8));
}

uint any_byte(uvec4 sixteen) {
    uint four = (((sixteen.x | sixteen.y) | sixteen.z) | sixteen.w);
    uint pair = (four | (four >> 16u));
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
    uint _e18 = _immediates_binding_fs.args.y;
    uint end = min(((_e1.y + 1u) * TILE), _e18);
    first = (_e1.y * TILE);
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            uint _e75 = first;
            first = (_e75 + ROWS_AT_ONCE);
        }
        loop_init = false;
        uint _e24 = first;
        if ((_e24 < end)) {
        } else {
            break;
        }
        {
            uint _e26 = first;
            row = _e26;
            bool loop_init_1 = true;
            while(true) {
                if (!loop_init_1) {
                    uint _e59 = row;
                    row = (_e59 + 1u);
                }
                loop_init_1 = false;
                uint _e28 = row;
                uint _e29 = first;
                if ((_e28 < min((_e29 + ROWS_AT_ONCE), end))) {
                } else {
                    break;
                }
                {
                    uint _e35 = row;
                    uvec4 _e36 = source_strip(_e1.x, _e35);
                    uvec4 tops = ((_e36 >> uvec4(7u)) & uvec4(16843009u));
                    uvec4 difference = (_e36 ^ ((tops << uvec4(8u)) - tops));
                    uvec4 _e48 = ones;
                    ones = (_e48 | _e36);
                    uvec4 _e50 = zeros;
                    zeros = (_e50 | ~(_e36));
                    uvec4 _e53 = unlike;
                    unlike = (_e53 | difference);
                    uvec4 _e55 = like;
                    like = (_e55 | ~(difference));
                }
            }
            uvec4 _e61 = ones;
            uvec4 _e62 = zeros;
            uvec4 _e64 = like;
            uvec4 _e66 = unlike;
            if (all(equal((((_e61 & _e62) & _e64) & (_e66 | uvec4(2155905152u))), uvec4(4294967295u)))) {
                break;
            }
        }
    }
    uint _e81 = _immediates_binding_fs.args.x;
    ivec4 bytes = min(max((ivec4(int((_e81 - (_e1.x * STRIP)))) - ivec4(0, 4, 8, 12)), ivec4(0)), ivec4(4));
    uvec4 half_ = (uvec4(bytes) * 4u);
    uvec4 image = ~(((uvec4(4294967295u) << half_) << half_));
    uvec4 _e107 = ones;
    uint _e109 = any_byte((_e107 & image));
    uvec4 _e110 = zeros;
    uint _e112 = any_byte((_e110 & image));
    uvec4 _e113 = unlike;
    uint _e115 = any_byte((_e113 & image));
    uvec4 _e116 = like;
    uint _e118 = any_byte((_e116 & image));
    _fs2p_location0 = uvec4(_e109, _e112, _e115, _e118);
    return;
}

