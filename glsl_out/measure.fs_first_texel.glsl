#version 300 es

precision highp float;
precision highp int;

uniform highp sampler2D _group_0_binding_0_fs;

layout(location = 0) out vec4 _fs2p_location0;

vec4 tell(vec2 bytes) {
    return vec4((bytes / vec2(255.0)), 0.0, 1.0);
}

void main() {
    vec4 _e3 = texelFetch(_group_0_binding_0_fs, ivec2(0), 0);
    vec4 _e7 = tell((255.0 * _e3.xx));
    _fs2p_location0 = _e7;
    return;
}

