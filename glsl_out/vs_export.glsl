#version 330 core
struct Vertex {
    vec4 position;
    vec3 source;
};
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

void main() {
    uint index = uint(gl_VertexID);
    uvec2 _e1 = covering_corner(index);
    Vertex _e3 = vertex_at(_e1, 0u);
    gl_Position = _e3.position;
    _vs2fs_location0 = _e3.source;
    return;
}

