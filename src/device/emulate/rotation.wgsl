// One point for each primitive of a list. It follows declarations of `Corners` and `rotate`.

struct Captured {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) corners: Corners,
}

@vertex
fn vs(@location(0) corners: Corners) -> Captured {
    return Captured(vec4(0, 0, 0, 1), rotate(corners));
}

@fragment
fn fs() {}
