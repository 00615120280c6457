// A dispatch works on a range of the data buffer, and perhaps on one more resource.

@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<uniform> salt: u32;
@group(0) @binding(1) var<storage, read_write> kept: u32;
@group(0) @binding(1) var to: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var image: texture_2d<f32>;

var<workgroup> row: array<u32, 8>;

// Reverses each eight words, and adds the salt to their bits.
@compute @workgroup_size(8)
fn reverse(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) own: u32) {
    row[7 - own] += words[id.x];
    workgroupBarrier();
    words[id.x] = row[own] ^ salt;
}

@compute @workgroup_size(1)
fn keep() {
    kept = words[arrayLength(&words) - 1];
}

@compute @workgroup_size(1)
fn store(@builtin(global_invocation_id) id: vec3u) {
    textureStore(to, id.xy, unpack4x8unorm(words[id.y * textureDimensions(to).x + id.x]));
}

@compute @workgroup_size(1)
fn load(@builtin(global_invocation_id) id: vec3u) {
    words[id.y * textureDimensions(image).x + id.x] = pack4x8unorm(textureLoad(image, id.xy, 0));
}
