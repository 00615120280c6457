override z = 0.0;
override start = 0.0;

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;
@group(0) @binding(2) var depths: texture_depth_2d;
@group(0) @binding(3) var less: sampler_comparison;
@group(0) @binding(4) var other_depths: texture_depth_2d;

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
    return textureSampleLevel(picture, nearest, corner.uv, 0);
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

@fragment
fn sample_until_return(corner: Corner) -> @location(0) vec4f {
    let width = textureDimensions(picture).x;
    var sum = vec4f();
    for (var round = 1u; round < 2 * width; round++) {
        sum += textureSample(picture, nearest, corner.uv);
        if round == width {
            return sum;
        }
    }
    return vec4f();
}

@fragment
fn ramp(corner: Corner) -> @builtin(frag_depth) f32 {
    let place = floor(corner.position.xy);
    return (start + 1 + place.x + 128 * place.y) / 65536;
}

// Zeros do not count, since a texture that cannot be read gives those.
@fragment
fn count_equal_depths() -> @location(0) vec4f {
    var count = 0.0;
    for (var index = 0; index < 64; index++) {
        let place = vec2(index % 8, index / 8);
        let depth = textureLoad(depths, place, 0);
        count += f32(depth > 0 && depth == textureLoad(other_depths, place, 0));
    }
    return vec4f(count / 255);
}

@fragment
fn compare_level(corner: Corner) -> @location(0) vec4f {
    return vec4f(textureSampleCompareLevel(depths, less, corner.uv, 0.5));
}

@fragment
fn gather_compare(corner: Corner) -> @location(0) vec4f {
    return vec4f(dot(textureGatherCompare(depths, less, corner.uv, 0.5), vec4f(0.25)));
}

@vertex
fn compare_at_corners(@builtin(vertex_index) index: u32) -> Corner {
    let plain = corner(index);
    return Corner(plain.position, vec2f(textureSampleCompareLevel(depths, less, plain.uv, 0.5)));
}

@fragment
fn show_uv(corner: Corner) -> @location(0) vec4f {
    return corner.uv.xxxx;
}

struct Holder {
    numbers: array<u32, 4>,
}

// In these three the target is one pixel, so its column is a 0 that no compiler knows.
@fragment
fn store_in_member(corner: Corner) -> @location(0) vec4f {
    let column = u32(corner.position.x);
    var holder: Holder;
    holder.numbers[column + 2] = column + 77;
    return vec4f(f32(holder.numbers[2] + holder.numbers[0]) / 255);
}

@fragment
fn insert_bits(corner: Corner) -> @location(0) vec4f {
    return right_bytes(insertBits(0xFFFFFFFFu, 0x5Au, u32(corner.position.x) + 8, 8), 0xFFFF5AFF);
}

@fragment
fn extract_bits(corner: Corner) -> @location(0) vec4f {
    return right_bytes(extractBits(0x89ABCDEFu, u32(corner.position.x) + 4, 28), 0x089ABCDE);
}

fn right_bytes(word: u32, expected: u32) -> vec4f {
    let differences = (vec4(word ^ expected) >> vec4u(0, 8, 16, 24)) & vec4(0xFF);
    return vec4f(dot(vec4f(differences == vec4u()), vec4f(1)) / 255);
}

@vertex
fn centre() -> Corner {
    return Corner(vec4f(0, 0, 0.5, 1), vec2f());
}

@fragment
fn show_facing(@builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return vec4f(select(0.5, 1.0, is_front));
}
