#version 300 es

precision highp float;
precision highp int;

uniform highp sampler2D _group_0_binding_0_fs;

uniform uvec4 _immediates_binding_fs;


vec4 value_at(vec4 position) {
    uvec4 _e5 = _immediates_binding_fs;
    vec4 _e10 = texelFetch(_group_0_binding_0_fs, (ivec2(position.xy) - ivec2(_e5.xy)), 0);
    return _e10;
}

void main() {
    vec4 at = gl_FragCoord;
    vec4 _e1 = value_at(at);
    gl_FragDepth = _e1.x;
    return;
}

