#version 330 core
#extension GL_ARB_shader_stencil_export : require
#define main naga_main
uniform usampler2D _group_0_binding_0_fs;

int stencil_reference = 0;

smooth in vec3 _vs2fs_location0;

uint staged_byte(ivec2 texel) {
    uvec4 _e3 = texelFetch(_group_0_binding_0_fs, texel, 0);
    return _e3.x;
}

void main() {
    vec3 source = _vs2fs_location0;
    uint _e4 = staged_byte(ivec2(source.xy));
    stencil_reference = int(_e4);
    return;
}

#undef main
void main() { naga_main(); gl_FragStencilRefARB = stencil_reference; }
