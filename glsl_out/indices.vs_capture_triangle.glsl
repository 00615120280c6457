#version 300 es

precision highp float;
precision highp int;

struct Triangle {
    vec4 position;
    uvec3 corners;
};
const vec4 NOWHERE = vec4(0.0, 0.0, 0.0, -1.0);

layout(location = 0) in uint _p2vs_location0;
layout(location = 1) in uint _p2vs_location1;
layout(location = 2) in uint _p2vs_location2;
flat out uvec3 _vs2fs_location0;

void main() {
    uint a = _p2vs_location0;
    uint b = _p2vs_location1;
    uint c = _p2vs_location2;
    Triangle _tmp_return = Triangle(NOWHERE, uvec3(b, c, a));
    gl_Position = _tmp_return.position;
    _vs2fs_location0 = _tmp_return.corners;
    gl_PointSize = 1.0;
    return;
}

