#version 300 es

precision highp float;
precision highp int;

layout(location = 0) out vec4 _fs2p_location0;

vec4 tell(vec2 bytes) {
    return vec4((bytes / vec2(255.0)), 0.0, 1.0);
}

void main() {
    vec4 _e2 = tell(vec2(255.0));
    _fs2p_location0 = _e2;
    return;
}

