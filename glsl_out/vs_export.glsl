#version 330 core
struct Vertex {
    vec4 position;
    vec3 source;
};
uniform uvec4 _immediates_binding_vs;

smooth out vec3 _vs2fs_location0;

Vertex vertex_at(uvec2 corner, uvec2 size, uint first_row, uint number) {
    vec2 at = vec2(corner);
    vec4 position = vec4((((at / vec2(size)) * 2.0) - vec2(1.0)), 0.5, 1.0);
    return Vertex(position, vec3(at.x, (at.y + float(first_row)), (float(number) + 0.5)));
}

void main() {
    uint index = uint(gl_VertexID);
    uvec4 _e9 = _immediates_binding_vs;
    uvec4 _e13 = _immediates_binding_vs;
    uint _e17 = _immediates_binding_vs.z;
    Vertex _e19 = vertex_at(((uvec2((index & 1u), (index >> 1u)) * 2u) * _e9.xy), _e13.xy, _e17, 0u);
    gl_Position = _e19.position;
    _vs2fs_location0 = _e19.source;
    return;
}

