// Entry points that take their colour from a storage buffer, in one stage or the other.

@group(0) @binding(4) var<storage> words: array<u32>;

struct Given {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) word: u32,
}

@vertex
fn place_stored(@location(0) position: vec2f) -> Given {
    return Given(vec4(position, parameters.z, 1), words[parameters.views[0].x]);
}

@fragment
fn paint_given(given: Given) -> Targets {
    let color = unpack4x8unorm(given.word);
    return Targets(color, color.abgr);
}

@fragment
fn paint_stored(@builtin(position) position: vec4f) -> Targets {
    let index = parameters.views[0].x + u32(position.x) + 19 * u32(position.y);
    let color = unpack4x8unorm(words[index % arrayLength(&words)]);
    return Targets(color, color.abgr);
}
