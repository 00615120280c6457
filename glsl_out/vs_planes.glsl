#version 300 es

precision highp float;
precision highp int;

struct Vertex {
    vec4 position;
    vec3 source;
};
const uint TILE = 64u;
const uint GROUP = 4u;
const uint FLIP = 8u;
const uint ALIKE = 9u;
const uint NOWHERE = 0u;
const uint EVERYWHERE = 1u;
const uint WHERE_SET = 2u;
const uint WHERE_CLEAR = 3u;
const uint WHERE_UNLIKE_TOP = 4u;
const uint UNCULLED = 256u;

uniform highp usampler2D _group_0_binding_0_vs;

uniform uvec4 _immediates_binding_vs;

smooth out vec3 _vs2fs_location0;

Vertex vertex_at(uvec2 corner, uint number) {
    vec2 at = vec2(corner);
    uvec4 _e4 = _immediates_binding_vs;
    vec4 position = vec4((((at / vec2(_e4.xy)) * 2.0) - vec2(1.0)), 0.5, 1.0);
    uint _e20 = _immediates_binding_vs.z;
    return Vertex(position, vec3(at.x, (at.y + float(_e20)), (float(number) + 0.5)));
}

uvec2 covering_corner(uint index_1) {
    uvec4 _e9 = _immediates_binding_vs;
    return ((uvec2((index_1 & 1u), (index_1 >> 1u)) * 2u) * _e9.xy);
}

uint staged_byte(ivec2 texel) {
    uvec4 _e3 = texelFetch(_group_0_binding_0_vs, texel, 0);
    return _e3.x;
}

uvec2 tile_count(uvec2 size) {
    return (((size + uvec2(64u)) - uvec2(1u)) / uvec2(64u));
}

uint map_byte(uint block, uvec2 tile) {
    uvec4 _e3 = _immediates_binding_vs;
    uvec2 _e5 = tile_count(_e3.xy);
    uint _e10 = _immediates_binding_vs.z;
    uint _e13 = _immediates_binding_vs.y;
    uint _e18 = staged_byte(ivec2((tile + uvec2((block * _e5.x), (_e10 + _e13)))));
    return _e18;
}

uint test_for(uint order, uint draw) {
    uint bit = (1u << min(draw, 7u));
    if ((order == EVERYWHERE)) {
        return 0u;
    }
    if ((order == WHERE_CLEAR)) {
        return (bit | 65280u);
    }
    if ((order == WHERE_UNLIKE_TOP)) {
        return (bit | 128u);
    }
    return bit;
}

void main() {
    uint index = uint(gl_VertexID);
    uint side = 0u;
    uint _e3 = _immediates_binding_vs.w;
    if ((_e3 >= UNCULLED)) {
        uvec2 _e6 = covering_corner(index);
        uint _e9 = _immediates_binding_vs.w;
        Vertex _e12 = vertex_at(_e6, (_e9 - UNCULLED));
        gl_Position = _e12.position;
        _vs2fs_location0 = _e12.source;
        return;
    }
    uvec4 _e14 = _immediates_binding_vs;
    uvec2 _e16 = tile_count(_e14.xy);
    uint columns = _e16.x;
    uint _e19 = (index / 6u);
    uvec2 tile_1 = uvec2((_e19 - columns * (_e19 / columns)), ((index / 6u) / columns));
    uint _e27 = _immediates_binding_vs.w;
    uint _e28 = map_byte(_e27, tile_1);
    side = uint((_e28 != NOWHERE));
    uvec2 first = ((tile_1 / uvec2(4u)) * GROUP);
    uint _e39 = map_byte(ALIKE, first);
    if ((_e39 != 0u)) {
        uint _e42 = side;
        side = (_e42 * (GROUP * uint(all(equal(tile_1, first)))));
    }
    uvec2 corner_1 = ((uvec2(50u, 44u) >> uvec2((index - 6u * (index / 6u)))) & uvec2(1u));
    uint _e59 = side;
    uvec4 _e65 = _immediates_binding_vs;
    uint _e70 = _immediates_binding_vs.w;
    uint _e71 = test_for(_e28, _e70);
    Vertex _e72 = vertex_at(min(((tile_1 + (corner_1 * _e59)) * TILE), _e65.xy), _e71);
    gl_Position = _e72.position;
    _vs2fs_location0 = _e72.source;
    return;
}

