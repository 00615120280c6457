#version 300 es

precision highp float;
precision highp int;

uniform highp sampler2D _group_0_binding_0_fs;

layout(location = 0) out vec4 _fs2p_location0;

vec4 tell(vec2 bytes) {
    return vec4((bytes / vec2(255.0)), 0.0, 1.0);
}

void main() {
    vec4 at = gl_FragCoord;
    vec4 by_gradients = textureGrad(_group_0_binding_0_fs, vec2(vec2(0.5)), vec2(1.0, 0.0), vec2(0.0, 4.0));
    vec4 _e16 = textureLod(_group_0_binding_0_fs, vec2(at.xy), 0.5);
    vec4 _e22 = tell((255.0 * vec2(_e16.x, by_gradients.x)));
    _fs2p_location0 = _e22;
    return;
}

