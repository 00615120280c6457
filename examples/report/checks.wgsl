// Each check draws one triangle over the whole of its target.

override z = 0.0;

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

fn corner(index: u32) -> Corner {
    let uv = vec2f(vec2(index & 1, index >> 1)) * 2;
    return Corner(vec4f(uv * 2 - 1, z, 1), uv);
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    return corner(index);
}

struct Numbered {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) number: u32,
}

@vertex
fn number_corners(@builtin(vertex_index) index: u32) -> Numbered {
    return Numbered(corner(index).position, 10 * (index + 1));
}

@fragment
fn show_number(corner: Numbered) -> @location(0) vec4f {
    return vec4f(f32(corner.number) / 255);
}

@fragment
fn sample_once(corner: Corner) -> @location(0) vec4f {
    return textureSample(picture, nearest, corner.uv);
}

// The count is the picture's width, so that no compiler can unroll the loop.
@fragment
fn sample_in_loop(corner: Corner) -> @location(0) vec4f {
    var sum = vec4f();
    for (var round = 0u; round < textureDimensions(picture).x; round++) {
        sum += textureSample(picture, nearest, corner.uv);
    }
    return sum;
}
