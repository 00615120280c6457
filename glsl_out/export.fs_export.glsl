#version 330 core
#extension GL_ARB_shader_stencil_export : require
#define main naga_main
uniform usampler2D _group_0_binding_0_fs;

int stencil_reference = 0;

smooth in vec3 _vs2fs_location0;

uvec4 staged_texel(ivec2 at) {
    uvec4 _e3 = texelFetch(_group_0_binding_0_fs, at, 0);
    return _e3;
}

void main() {
    vec3 source = _vs2fs_location0;
    uvec4 _e4 = staged_texel(ivec2(source.xy));
    stencil_reference = int(_e4.x);
    return;
}

#undef main
void main() { naga_main(); gl_FragStencilRefARB = stencil_reference; }
