#version 300 es

precision highp float;
precision highp int;

uniform highp usampler2D _group_0_binding_0_fs;

uniform uvec4 _immediates_binding_fs;

layout(location = 0) out uvec4 _fs2p_location0;

void main() {
    vec4 at = gl_FragCoord;
    ivec2 texel = ivec2(at.xy);
    uint _e7 = _immediates_binding_fs.w;
    uvec4 quad = texelFetch(_group_0_binding_0_fs, ivec2((texel.x >> _e7), texel.y), 0);
    uint _e15 = _immediates_binding_fs.w;
    if ((_e15 == 0u)) {
        _fs2p_location0 = quad;
        return;
    }
    if (((texel.x & 1) == 0)) {
        _fs2p_location0 = uvec4(0u, quad.x, 0u, quad.y);
        return;
    }
    _fs2p_location0 = uvec4(0u, quad.z, 0u, quad.w);
    return;
}

