struct Corner { @builtin(position) position: vec4f, @location(0) colour: vec4f }

@vertex
fn vertex_main(@location(0) position: vec4f, @location(1) colour: vec4f) -> Corner {
    return Corner(position, colour);
}

@fragment
fn fragment_main(corner: Corner) -> @location(0) vec4f {
    return corner.colour;
}
