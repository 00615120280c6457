//! Names, in WGSL's words, the part of a shader that a context lacks something for.

use naga::back::glsl::Features;

/// What naga says that a version lacks, the end of the extension that it asks for, and the WGSL that
/// causes either. The passes leave no use of naga's other features.
#[rustfmt::skip]
const CAUSES: [(Features, &str, &str); 13] = [
    (Features::BUFFER_STORAGE.union(Features::DYNAMIC_ARRAY_SIZE), "storage_buffer_object", "a read_write storage buffer"),
    (Features::IMAGE_LOAD_STORE.union(Features::IMAGE_SIZE), "image_load_store", "a storage texture"),
    (Features::FULL_IMAGE_FORMATS, "image_formats", "a storage texture of this format"),
    (Features::ARRAY_OF_ARRAYS, "arrays_of_arrays", "an array of arrays"),
    (Features::MULTISAMPLED_TEXTURES, "texture_multisample", "a multisampled texture"),
    (Features::CUBE_TEXTURES_ARRAY, "cube_map_array", "a cube-array texture"),
    (Features::TEXTURE_SHADOW_LOD, "shadow_lod", "textureSampleCompareLevel on a cube-array texture"),
    (Features::COMPUTE_SHADER, "compute_shader", "a compute stage"),
    (Features::SAMPLE_QUALIFIER, "multisample_interpolation", "@interpolate with sample"),
    (Features::SAMPLE_VARIABLES, "sample_variables", "sample_index or sample_mask"),
    (Features::CLIP_DISTANCE, "clip_cull_distance", "clip_distances"),
    (Features::DUAL_SOURCE_BLENDING, "blend_func_extended", "@blend_src"),
    (Features::PRIMITIVE_INDEX, "geometry_shader", "primitive_index"),
];

fn name(is_cause: impl Fn(Features, &str) -> bool) -> String {
    let cause = CAUSES.iter().find(|(features, extension, _)| is_cause(*features, extension));
    cause.map_or("the shader", |(.., name)| name).to_owned()
}

pub fn of_features(missing: Features) -> String {
    name(|features, _| missing.intersects(features))
}

pub fn of_extension(extension: &str) -> String {
    name(|_, end| extension.ends_with(end))
}
