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

uniform highp usampler2D _group_0_binding_0_fs;

uniform Given _immediates_binding_fs;

layout(location = 0) out uvec4 _fs2p_location0;

uvec4 staged_texel(ivec2 at_1) {
    uvec4 _e3 = texelFetch(_group_0_binding_0_fs, at_1, 0);
    return _e3;
}

uvec2 tile_count(uvec2 size) {
    return (((size + uvec2(64u)) - uvec2(1u)) / uvec2(64u));
}

uvec2 target_texel(vec4 at_2) {
    uint _e8 = _immediates_binding_fs.args.w;
    return (uvec2(ivec2(at_2.xy)) - uvec2(0u, _e8));
}

uvec4 summary(uvec2 strip) {
    uvec4 _e3 = _immediates_binding_fs.args;
    uvec2 at_3 = min(strip, ((_e3.xy - uvec2(1u)) / uvec2(16u, 64u)));
    uint _e17 = _immediates_binding_fs.args.z;
    uvec4 _e21 = staged_texel(ivec2((at_3 + uvec2(0u, _e17))));
    return _e21;
}

bool group_is_alike(uvec2 tile) {
    bool alike = false;
    uint y = 0u;
    bool local = false;
    uvec4 changes = uvec4(0u);
    uint x = 0u;
    uvec2 first = (tile * uvec2(4u, 1u));
    uvec4 _e5 = summary(first);
    uvec2 _e7 = uvec2(4u);
    alike = all(equal((tile - _e7 * (tile / _e7)), uvec2(0u)));
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            uint _e46 = y;
            y = (_e46 + 1u);
        }
        loop_init = false;
        bool _e15 = alike;
        if (_e15) {
            uint _e18 = y;
            local = (_e18 < GROUP);
        } else {
            local = false;
        }
        bool _e22 = local;
        if (_e22) {
        } else {
            break;
        }
        {
            changes = uvec4(0u);
            x = 0u;
            bool loop_init_1 = true;
            while(true) {
                if (!loop_init_1) {
                    uint _e39 = x;
                    x = (_e39 + 1u);
                }
                loop_init_1 = false;
                uint _e27 = x;
                if ((_e27 < 16u)) {
                } else {
                    break;
                }
                {
                    uvec4 _e30 = changes;
                    uint _e31 = x;
                    uint _e32 = y;
                    uvec4 _e35 = summary((first + uvec2(_e31, _e32)));
                    changes = (_e30 | (_e35 ^ _e5));
                }
            }
            uvec4 _e41 = changes;
            alike = all(equal(_e41, uvec4(0u)));
        }
    }
    bool _e48 = alike;
    return _e48;
}

uvec3 count_bits(uvec3 bytes) {
    uvec3 twos = (bytes - ((bytes >> uvec3(1u)) & uvec3(85u)));
    uvec3 fours = ((twos & uvec3(51u)) + ((twos >> uvec3(2u)) & uvec3(51u)));
    return ((fours + (fours >> uvec3(4u))) & uvec3(15u));
}

uint order_for(uvec2 tile_1, uint draw) {
    uvec4 way = uvec4(0u);
    uvec2 first_1 = (tile_1 * uvec2(4u, 1u));
    uvec4 _e6 = summary(first_1);
    uvec4 _e11 = summary((first_1 + uvec2(1u, 0u)));
    uvec4 _e17 = summary((first_1 + uvec2(2u, 0u)));
    uvec4 _e23 = summary((first_1 + uvec2(3u, 0u)));
    uvec4 seen = (((_e6 | _e11) | _e17) | _e23);
    uvec3 wrong = seen.xyz;
    uvec3 right = seen.yxw;
    uvec3 _e31 = count_bits(wrong);
    uvec3 _e34 = count_bits((wrong & right));
    uvec3 cost = ((uvec3(0u, 1u, 2u) + _e31) + _e34);
    way = uvec4(wrong.x, right.x, NOWHERE, WHERE_SET);
    if ((cost.y < cost.x)) {
        way = uvec4(wrong.y, right.y, EVERYWHERE, WHERE_CLEAR);
    }
    if ((cost.z < min(cost.x, cost.y))) {
        way = uvec4(wrong.z, right.z, WHERE_SET, WHERE_UNLIKE_TOP);
    }
    if ((draw == FLIP)) {
        uint _e63 = way.z;
        return _e63;
    }
    uint _e65 = way.x;
    if (((_e65 & (1u << draw)) == 0u)) {
        return NOWHERE;
    }
    uint _e73 = way.y;
    if (((_e73 & (1u << draw)) == 0u)) {
        return EVERYWHERE;
    }
    uint _e81 = way.w;
    return _e81;
}

void main() {
    vec4 at = gl_FragCoord;
    uvec2 _e1 = target_texel(at);
    uvec4 _e4 = _immediates_binding_fs.args;
    uvec2 _e6 = tile_count(_e4.xy);
    uint columns = _e6.x;
    uint block = (_e1.x / columns);
    uint _e10 = _e1.x;
    uvec2 tile_2 = uvec2((_e10 - columns * (_e10 / columns)), _e1.y);
    if ((block == ALIKE)) {
        bool _e16 = group_is_alike(tile_2);
        _fs2p_location0 = uvec4(uint(_e16));
        return;
    }
    uint _e19 = order_for(tile_2, block);
    _fs2p_location0 = uvec4(_e19);
    return;
}

