#version 300 es

precision highp float;
precision highp int;

struct Guess {
    vec4 bytes;
    float depth;
};
uniform highp sampler2D _group_0_binding_0_fs;

uniform uvec4 _immediates_binding_fs;

layout(location = 0) out vec4 _fs2p_location0;

vec4 value_at(vec4 position) {
    uvec4 _e5 = _immediates_binding_fs;
    vec4 _e10 = texelFetch(_group_0_binding_0_fs, (ivec2(position.xy) - ivec2(_e5.xy)), 0);
    return _e10;
}

void main() {
    vec4 at = gl_FragCoord;
    vec4 _e1 = value_at(at);
    uint _e10 = _immediates_binding_fs.w;
    int guess = (int(((_e1.x * 65535.0) + 0.5)) | int(_e10));
    vec4 bytes = (vec4(float((guess & 255)), float((guess >> 8u)), 0.0, 0.0) * 0.003921569);
    Guess _tmp_return = Guess(bytes, ((float(guess) - 0.25) / 65535.0));
    _fs2p_location0 = _tmp_return.bytes;
    gl_FragDepth = _tmp_return.depth;
    return;
}

