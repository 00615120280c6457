#version 300 es

precision highp float;
precision highp int;

layout(location = 0) out vec4 _fs2p_location0;

vec4 tell(vec2 bytes) {
    return vec4((bytes / vec2(255.0)), 0.0, 1.0);
}

void main() {
    vec4 at = gl_FragCoord;
    float _e4 = dFdx((at.x * at.y));
    float _e8 = dFdy((at.x * at.y));
    vec4 _e12 = tell((2.0 * vec2(_e4, _e8)));
    _fs2p_location0 = _e12;
    return;
}

