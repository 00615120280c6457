// The camera's or the sun's. `lens` is the focal length along x and y.
struct View { eye: vec3f, lens: vec2f }
@group(0) @binding(0) var<uniform> view: View;

@group(1) @binding(0) var<uniform> sun: View;
@group(1) @binding(1) var shadow_map: texture_depth_2d;
@group(1) @binding(2) var shadow_test: sampler_comparison;
@group(1) @binding(3) var materials: texture_2d_array<f32>;
@group(1) @binding(4) var sky_box: texture_cube<f32>;
@group(1) @binding(5) var tiling: sampler;

@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var clamping: sampler;
@group(0) @binding(3) var glow: texture_2d<f32>;
@group(0) @binding(4) var<uniform> bloom: f32;

const LAMP = 3;

// Right, up and forward, for an eye that looks at the middle of the garden.
fn axes(eye: vec3f) -> mat3x3f {
    let forward = normalize(vec3f(0, 1.3, 0) - eye);
    let right = normalize(cross(forward, vec3f(0, 1, 0)));
    return mat3x3f(right, cross(right, forward), forward);
}

// Reversed Z: the depth is 1 at the near plane, and 0 at infinity.
fn project(seer: View, world: vec3f) -> vec4f {
    let seen = (world - seer.eye) * axes(seer.eye);
    return vec4f(seen.xy * seer.lens, 0.5, seen.z);
}

struct Surface {
    @builtin(position) position: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) @interpolate(flat, either) material: i32,
}

// `place` is a box's centre and its turn about y. `shape` is its half size and its material.
@vertex
fn block(
    @location(0) corner: vec4f, @location(1) normal: vec4f,
    @location(2) place: vec4f, @location(3) shape: vec4f,
) -> Surface {
    let turn = mat3x3f(cos(place.w), 0, sin(place.w), 0, 1, 0, -sin(place.w), 0, cos(place.w));
    let local = corner.xyz * shape.xyz;
    let world = place.xyz + turn * local;
    let uv = select(vec2(local.x + local.z, world.y), local.xz, normal.y != 0) / 2;
    return Surface(project(view, world), world, turn * normal.xyz, uv, i32(shape.w));
}

fn sunlight(world: vec3f) -> f32 {
    let clip = project(sun, world);
    let uv = clip.xy / clip.w * vec2(0.5, -0.5) + 0.5;
    var sum = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let offset = (vec2f(vec2(tap & 1, tap >> 1)) - 0.5) / vec2f(textureDimensions(shadow_map));
        sum += textureSampleCompareLevel(shadow_map, shadow_test, uv + offset, clip.z / clip.w);
    }
    return sum / 4;
}

struct Targets { @location(0) colour: vec4f, @location(1) glow: vec4f }

@fragment
fn lit(surface: Surface) -> Targets {
    let albedo = textureSample(materials, tiling, surface.uv, surface.material).rgb;
    let facing = max(dot(surface.normal, normalize(sun.eye)), 0);
    let direct = vec3f(1.9, 1.35, 0.8) * facing * sunlight(surface.world + surface.normal * 0.04);
    let ambient = vec3f(0.26, 0.3, 0.48) * (0.8 + 0.2 * surface.normal.y);
    let ray = surface.world - view.eye;
    let haze = textureSampleLevel(sky_box, tiling, vec3(ray.x, 0, ray.z), 0).rgb;
    let colour = mix(albedo * (direct + ambient), haze, smoothstep(12, 55, length(ray)));
    let light = albedo * f32(surface.material == LAMP);
    return Targets(vec4(colour + light * 0.5, 1), vec4(light, 1));
}

struct Screen { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Screen {
    let uv = vec2f(vec2(index & 1, index >> 1)) * 2;
    return Screen(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}

@fragment
fn sky(screen: Screen) -> Targets {
    let ray = axes(view.eye) * vec3((screen.uv - 0.5) * vec2(2, -2) / view.lens, 1);
    return Targets(textureSampleLevel(sky_box, tiling, ray, 0), vec4f(0, 0, 0, 1));
}

// Makes the next mip of the glow, with a little blur.
@fragment
fn shrink(screen: Screen) -> @location(0) vec4f {
    var sum = vec4f();
    for (var tap = 0; tap < 4; tap++) {
        let offset = (vec2f(vec2(tap & 1, tap >> 1)) * 2 - 1) / vec2f(textureDimensions(source));
        sum += textureSample(source, clamping, screen.uv + offset);
    }
    return sum / 4;
}

@fragment
fn compose(screen: Screen) -> @location(0) vec4f {
    var colour = textureLoad(source, vec2i(screen.position.xy), 0).rgb;
    for (var mip = 0.0; mip < 3; mip += 1) {
        colour += bloom * textureSampleLevel(glow, clamping, screen.uv, mip).rgb;
    }
    return vec4f(colour, 1);
}
