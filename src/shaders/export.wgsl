
// WGSL cannot set the stencil reference. translate.rs hands this variable to the GLSL that can.
var<private> stencil_reference: i32;

@vertex
fn vs_export(@builtin(vertex_index) index: u32) -> Vertex {
    return vertex_at(covering_corner(index), 0u);
}

@fragment
fn fs_export(@location(0) source: vec3f) {
    stencil_reference = i32(staged_byte(vec2i(source.xy)));
}
