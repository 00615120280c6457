#version 300 es

precision highp float;
precision highp int;

struct Arguments {
    vec4 position;
    uvec4 first_four;
};
const vec4 NOWHERE = vec4(0.0, 0.0, 0.0, -1.0);

uniform uvec4 _immediates_binding_vs;

layout(location = 0) in uint _p2vs_location0;
layout(location = 1) in uint _p2vs_location1;
layout(location = 2) in uint _p2vs_location2;
layout(location = 3) in uint _p2vs_location3;
flat out uvec4 _vs2fs_location0;

void main() {
    uint count = _p2vs_location0;
    uint instances = _p2vs_location1;
    uint first = _p2vs_location2;
    uint base_vertex = _p2vs_location3;
    bool local = false;
    uint _e6 = _immediates_binding_vs.y;
    if ((first <= _e6)) {
        uint _e12 = _immediates_binding_vs.y;
        local = (count <= (_e12 - first));
    } else {
        local = false;
    }
    bool fits = local;
    uint _e22 = _immediates_binding_vs.y;
    uint _e26 = _immediates_binding_vs.x;
    Arguments _tmp_return = Arguments(NOWHERE, uvec4((count * uint(fits)), instances, (min(first, _e22) + _e26), base_vertex));
    gl_Position = _tmp_return.position;
    _vs2fs_location0 = _tmp_return.first_four;
    gl_PointSize = 1.0;
    return;
}

