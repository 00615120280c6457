// Copies the workgroup counts of an indirect dispatch. WebGPU runs nothing if any is past the limit.

// The index of the first count, and the limit.
var<immediate> args: vec4u;

@group(0) @binding(1) var<storage> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> checked: vec3u;

@compute @workgroup_size(1)
fn cs_check() {
    let counts = vec3(words[args.x], words[args.x + 1], words[args.x + 2]);
    checked = counts * u32(all(counts <= args.yyy));
}
