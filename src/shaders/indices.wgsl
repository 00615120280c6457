// Captures what an indexed draw needs and GL lacks. Each number of the input is an attribute of its own.

// What `vs_capture_arguments` adds to a first index, and how many indices are bound from there.
var<immediate> args: vec4u;

// Behind the eye, so that a point is clipped even where it is not discarded.
const NOWHERE = vec4f(0, 0, 0, -1);

struct Triangle {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) corners: vec3u,
}

struct Line {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) ends: vec2u,
}

struct Arguments {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) first_four: vec4u,
}

// These two put a primitive's first vertex last.
@vertex
fn vs_capture_triangle(@location(0) a: u32, @location(1) b: u32, @location(2) c: u32) -> Triangle {
    return Triangle(NOWHERE, vec3(b, c, a));
}

@vertex
fn vs_capture_line(@location(0) a: u32, @location(1) b: u32) -> Line {
    return Line(NOWHERE, vec2(b, a));
}

// The numbers of an indirect draw, counted from the start of the index buffer. WebGPU draws nothing if
// the indices are not all bound. The fifth number, the first instance, is always 0.
@vertex
fn vs_capture_arguments(
    @location(0) count: u32,
    @location(1) instances: u32,
    @location(2) first: u32,
    @location(3) base_vertex: u32,
) -> Arguments {
    let fits = first <= args.y && count <= args.y - first;
    return Arguments(NOWHERE, vec4(count * u32(fits), instances, min(first, args.y) + args.x, base_vertex));
}
