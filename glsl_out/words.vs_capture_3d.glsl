#version 300 es

precision highp float;
precision highp int;

struct Given {
    uvec4 args;
    uvec4 rows;
};
struct Captured {
    vec4 position;
    uvec4 words;
};
uniform Given _immediates_binding_vs;

uniform highp sampler3D _group_0_binding_3_vs;

flat out uvec4 _vs2fs_location0;

uint pack_shared_exponent(vec3 colour) {
    uint exponent = (max((floatBitsToUint(max(colour.x, max(colour.y, colour.z))) >> 23u), 111u) - 111u);
    uvec3 mantissas = uvec3((colour * uintBitsToFloat(((151u - exponent) << 23u))));
    return (((mantissas.x | (mantissas.y << 9u)) | (mantissas.z << 18u)) | (exponent << 27u));
}

ivec3 texel_of(uint component_1) {
    uint _e4 = _immediates_binding_vs.rows.y;
    uint texel = (component_1 / _e4);
    uvec4 _e8 = _immediates_binding_vs.args;
    uint _e13 = _immediates_binding_vs.rows.x;
    uint _e18 = _immediates_binding_vs.rows.x;
    return ivec3((_e8.xyz + uvec3((texel - _e13 * (texel / _e13)), (texel / _e18), 0u)));
}

uvec2 span(uint point_1) {
    uint _e7 = _immediates_binding_vs.rows.z;
    return (uvec2(point_1, (point_1 + 1u)) * (128u / _e7));
}

uvec4 placed(uint component_2, vec4 colour_1) {
    uint number = 0u;
    uint bits = _immediates_binding_vs.rows.z;
    uint _e9 = _immediates_binding_vs.rows.y;
    float value = colour_1[(component_2 - _e9 * (component_2 / _e9))];
    number = floatBitsToUint(value);
    uint _e17 = _immediates_binding_vs.rows.w;
    if ((_e17 != 0u)) {
        uint _e21 = pack_shared_exponent(colour_1.xyz);
        number = _e21;
    } else {
        if ((bits < 32u)) {
            uint largest = ((1u << (bits - 1u)) - 1u);
            number = (uint(int(roundEven((value * float(largest))))) & ((2u * largest) + 1u));
        }
    }
    uint _e40 = (component_2 * bits);
    uint at = (_e40 - 128u * (_e40 / 128u));
    uint _e53 = number;
    return (uvec4(equal(uvec4((at / 32u)), uvec4(0u, 1u, 2u, 3u))) * (_e53 << (at - 32u * (at / 32u))));
}

void main() {
    uint point = uint(gl_VertexID);
    uvec4 words = uvec4(0u);
    uint component = 0u;
    uvec2 _e3 = span(point);
    component = _e3.x;
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            uint _e24 = component;
            component = (_e24 + 1u);
        }
        loop_init = false;
        uint _e6 = component;
        uvec2 _e7 = span(point);
        if ((_e6 < _e7.y)) {
        } else {
            break;
        }
        {
            uint _e10 = component;
            ivec3 _e11 = texel_of(_e10);
            uvec4 _e12 = words;
            uint _e13 = component;
            uint _e18 = _immediates_binding_vs.args.w;
            vec4 _e20 = texelFetch(_group_0_binding_3_vs, _e11, int(_e18));
            uvec4 _e21 = placed(_e13, _e20);
            words = (_e12 | _e21);
        }
    }
    uvec4 _e26 = words;
    Captured _tmp_return = Captured(vec4(0.0, 0.0, 0.0, 1.0), _e26);
    gl_Position = _tmp_return.position;
    _vs2fs_location0 = _tmp_return.words;
    gl_PointSize = 1.0;
    return;
}

