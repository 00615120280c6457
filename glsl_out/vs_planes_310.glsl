#version 310 es

precision highp float;
precision highp int;

struct Vertex {
    vec4 position;
    vec3 source;
};
struct Draw {
    uvec4 args;
    uvec4 rectangles[128];
};
struct Rectangle {
    uvec2 first;
    uvec2 end;
    uint order;
    uint bit;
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
const uint LISTED = 256u;

uniform highp usampler2D _group_0_binding_0_vs;

uniform Draw _immediates_binding_vs;

layout(location = 0) smooth out vec3 _vs2fs_location0;

Vertex vertex_at(uvec2 corner, uvec2 size, uint first_row, uint number) {
    vec2 at_1 = vec2(corner);
    vec4 position = vec4((((at_1 / vec2(size)) * 2.0) - vec2(1.0)), 0.5, 1.0);
    return Vertex(position, vec3(at_1.x, (at_1.y + float(first_row)), (float(number) + 0.5)));
}

uvec4 staged_texel(ivec2 at) {
    uvec4 _e3 = texelFetch(_group_0_binding_0_vs, at, 0);
    return _e3;
}

uvec2 tile_count(uvec2 size_1) {
    return (((size_1 + uvec2(64u)) - uvec2(1u)) / uvec2(64u));
}

uvec2 tile_at(uint index_1) {
    uvec4 _e3 = _immediates_binding_vs.args;
    uvec2 _e5 = tile_count(_e3.xy);
    uint columns = _e5.x;
    return uvec2((index_1 - columns * (index_1 / columns)), (index_1 / columns));
}

Rectangle listed(uint index_2) {
    uint word = _immediates_binding_vs.rectangles[(index_2 / 4u)][(index_2 - 4u * (index_2 / 4u))];
    uvec2 _e12 = tile_at((word & 8191u));
    uvec2 _e17 = tile_at(((word >> 13u) & 8191u));
    return Rectangle(_e12, (_e17 + uvec2(1u)), ((word >> 26u) & 3u), (word >> 28u));
}

uint map_byte(uint block, uvec2 tile) {
    uvec4 _e4 = _immediates_binding_vs.args;
    uvec2 _e6 = tile_count(_e4.xy);
    uint _e12 = _immediates_binding_vs.args.z;
    uint _e17 = _immediates_binding_vs.args.y;
    uvec2 corner_1 = uvec2((block * _e6.x), (_e12 + (0u * _e17)));
    uvec4 _e23 = staged_texel(ivec2((corner_1 + tile)));
    return _e23.x;
}

Rectangle mapped(uint index_3) {
    uint side = 0u;
    uvec2 _e1 = tile_at(index_3);
    uint _e5 = _immediates_binding_vs.args.w;
    uint _e6 = map_byte(_e5, _e1);
    side = uint((_e6 != NOWHERE));
    uvec2 first = ((_e1 / uvec2(4u)) * GROUP);
    uint _e17 = map_byte(ALIKE, first);
    if ((_e17 != 0u)) {
        uint _e20 = side;
        side = (_e20 * (GROUP * uint(all(equal(_e1, first)))));
    }
    uint _e27 = side;
    uint _e33 = _immediates_binding_vs.args.w;
    return Rectangle(_e1, (_e1 + uvec2(_e27)), _e6, min(_e33, 7u));
}

uint test_for(uint order, uint bit) {
    if ((order == EVERYWHERE)) {
        return 0u;
    }
    if ((order == WHERE_CLEAR)) {
        return ((1u << bit) | 65280u);
    }
    if ((order == WHERE_UNLIKE_TOP)) {
        return ((1u << bit) | 128u);
    }
    return (1u << bit);
}

void main() {
    uint index = uint(gl_VertexID);
    Rectangle tiles = Rectangle(uvec2(0u), uvec2(0u), 0u, 0u);
    uint _e5 = _immediates_binding_vs.args.w;
    if ((_e5 == LISTED)) {
        Rectangle _e10 = listed((index / 6u));
        tiles = _e10;
    } else {
        Rectangle _e13 = mapped((index / 6u));
        tiles = _e13;
    }
    uvec2 corner_2 = ((uvec2(50u, 44u) >> uvec2((index - 6u * (index / 6u)))) & uvec2(1u));
    uvec2 _e25 = tiles.first;
    uvec2 _e27 = tiles.end;
    uvec2 _e29 = tiles.first;
    uvec4 _e37 = _immediates_binding_vs.args;
    uvec2 at_2 = min(((_e25 + (corner_2 * (_e27 - _e29))) * TILE), _e37.xy);
    uvec4 _e42 = _immediates_binding_vs.args;
    uint _e48 = _immediates_binding_vs.args.z;
    uint _e51 = tiles.order;
    uint _e53 = tiles.bit;
    uint _e54 = test_for(_e51, _e53);
    Vertex _e55 = vertex_at(at_2, _e42.xy, (0u * _e48), _e54);
    gl_Position = _e55.position;
    _vs2fs_location0 = _e55.source;
    return;
}

