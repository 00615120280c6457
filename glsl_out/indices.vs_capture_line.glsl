#version 300 es

precision highp float;
precision highp int;

struct Line {
    vec4 position;
    uvec2 ends;
};
const vec4 NOWHERE = vec4(0.0, 0.0, 0.0, -1.0);

layout(location = 0) in uint _p2vs_location0;
layout(location = 1) in uint _p2vs_location1;
flat out uvec2 _vs2fs_location0;

void main() {
    uint a = _p2vs_location0;
    uint b = _p2vs_location1;
    Line _tmp_return = Line(NOWHERE, uvec2(b, a));
    gl_Position = _tmp_return.position;
    _vs2fs_location0 = _tmp_return.ends;
    gl_PointSize = 1.0;
    return;
}

