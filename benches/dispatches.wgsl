// Each invocation adds a step to a word of its own. The two entry points are two programs.

@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<uniform> step: vec4u;

@compute @workgroup_size(64)
fn first(@builtin(global_invocation_id) id: vec3u) {
    words[id.x] += step.x;
}

@compute @workgroup_size(64)
fn second(@builtin(global_invocation_id) id: vec3u) {
    words[id.x] += step.y;
}
