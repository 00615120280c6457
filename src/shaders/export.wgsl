
// The layer's width and height, and its first row in `staged`.
var<immediate> args: vec4u;

// WGSL cannot set the stencil reference. translate.rs hands this variable to the GLSL that can.
var<private> stencil_reference: i32;

// One triangle that covers the layer.
@vertex
fn vs_export(@builtin(vertex_index) index: u32) -> Vertex {
    return vertex_at(vec2u(index & 1u, index >> 1u) * 2u * args.xy, args.xy, args.z, 0u);
}

@fragment
fn fs_export(@location(0) source: vec3f) {
    stencil_reference = i32(staged_texel(vec2i(source.xy)).r);
}
