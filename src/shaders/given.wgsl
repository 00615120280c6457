
// What a shader that may reach a storage buffer is told.
struct Given {
    // Each module says what these are.
    args: vec4u,
    // Where the rows lie in the bound range: their offset, pitch and length in bytes. Then the
    // index of the range's last word.
    rows: vec4u,
}

var<immediate> given: Given;
