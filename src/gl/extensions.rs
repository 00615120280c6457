//! Everything beyond core ES 3.0 that the crate asks a context about.
//!
//! Each ability goes by the name of its first extension, even where the context has it in its core
//! or under another name.

use glow::HasContext;

use super::IS_WEBGL;

pub type Version = (u32, u32);
const NEVER: Version = (u32::MAX, 0);

pub struct Extension {
    /// The ES and desktop versions from which it is core.
    pub core: [Version; 2],
    pub names: &'static [&'static str],
}

macro_rules! extensions {
    ($($ability:ident: $es:expr, $desktop:expr, $name:literal $($alias:literal)*;)+) => {
        $(pub const $ability: &str = $name;)+
        pub const ALL: &[Extension] = &[$(Extension { core: [$es, $desktop], names: &[$name $(, $alias)*] }),+];
    };
}

extensions! {
    ADVANCED_BLENDING: (3, 2), NEVER, "GL_KHR_blend_equation_advanced";
    ANISOTROPY: NEVER, (4, 6), "GL_EXT_texture_filter_anisotropic" "GL_ARB_texture_filter_anisotropic";
    ALPHA_TEST: NEVER, NEVER, "GL_QCOM_alpha_test";
    ASTC: (3, 2), NEVER, "GL_KHR_texture_compression_astc_ldr" "WEBGL_compressed_texture_astc";
    BASE_VERTEX: (3, 2), (3, 2), "GL_OES_draw_elements_base_vertex" "GL_EXT_draw_elements_base_vertex";
    BGRA_TRANSFERS: NEVER, (1, 2), "GL_MESA_bgra";
    BLACKHOLE_RENDER: NEVER, NEVER, "GL_INTEL_blackhole_render";
    BLEND_FUNC_EXTENDED: NEVER, (3, 3), "GL_EXT_blend_func_extended" "WEBGL_blend_func_extended";
    BOUNDING_BOX: (3, 2), NEVER, "GL_OES_primitive_bounding_box" "GL_EXT_primitive_bounding_box";
    BPTC: NEVER, (4, 2), "GL_EXT_texture_compression_bptc" "GL_ARB_texture_compression_bptc";
    CLIP_CONTROL: NEVER, (4, 5), "GL_EXT_clip_control" "GL_ARB_clip_control";
    CLIP_PLANES: NEVER, (3, 0), "GL_APPLE_clip_distance" "GL_EXT_clip_cull_distance" "GL_ANGLE_clip_cull_distance" "WEBGL_clip_cull_distance";
    CLIP_W_SCALING: NEVER, NEVER, "GL_NV_clip_space_w_scaling";
    COLOR_BUFFER_FLOAT: (3, 2), (3, 0), "GL_EXT_color_buffer_float";
    COLOR_BUFFER_HALF_FLOAT: NEVER, (3, 0), "GL_EXT_color_buffer_half_float";
    CONSERVATIVE_RASTER_INTEL: NEVER, NEVER, "GL_INTEL_conservative_rasterization";
    CONSERVATIVE_RASTER_NV: NEVER, NEVER, "GL_NV_conservative_raster";
    COPY_IMAGE: (3, 2), (4, 3), "GL_OES_copy_image" "GL_EXT_copy_image" "GL_ARB_copy_image";
    COVERAGE_TO_COLOR: NEVER, NEVER, "GL_NV_fragment_coverage_to_color";
    CUBE_ARRAY: (3, 2), (4, 0), "GL_EXT_texture_cube_map_array" "GL_OES_texture_cube_map_array" "GL_ARB_texture_cube_map_array";
    DEBUG: (3, 2), (4, 3), "GL_KHR_debug";
    DEPTH_BOUNDS: NEVER, NEVER, "GL_EXT_depth_bounds_test";
    DEPTH_CLAMP: NEVER, (3, 2), "GL_EXT_depth_clamp";
    DRAW_BUFFERS_INDEXED: (3, 2), (4, 0), "GL_OES_draw_buffers_indexed" "GL_EXT_draw_buffers_indexed" "GL_ARB_draw_buffers_blend";
    ES_SHADERS: (3, 0), (4, 3), "GL_ARB_ES3_compatibility";
    ETC2: if IS_WEBGL { NEVER } else { (3, 0) }, (3, 3), "WEBGL_compressed_texture_etc";
    EXCLUSIVE_SCISSOR: NEVER, NEVER, "GL_NV_scissor_exclusive";
    FEEDBACK_OBJECTS: (3, 0), (4, 0), "GL_ARB_transform_feedback2";
    FLOAT_BLEND: NEVER, (3, 0), "GL_EXT_float_blend";
    FLOAT_LINEAR: NEVER, (3, 0), "GL_OES_texture_float_linear";
    FORMAT_QUERY: (3, 0), (4, 2), "GL_ARB_internalformat_query";
    IMAGING: NEVER, NEVER, "GL_ARB_imaging";
    INDEXED_MASKS: (3, 2), (3, 0), "GL_EXT_draw_buffers_indexed" "GL_OES_draw_buffers_indexed";
    INVALIDATE: (3, 0), (4, 3), "GL_ARB_invalidate_subdata";
    LOGIC_OP: NEVER, (1, 1), "GL_ANGLE_logic_op";
    MAP_BUFFER: if IS_WEBGL { NEVER } else { (3, 0) }, (3, 0), "GL_EXT_map_buffer_range";
    MEMORY_BARRIER: (3, 1), (4, 2), "GL_ARB_shader_image_load_store";
    MULTISAMPLE_SWITCHES: NEVER, (1, 3), "GL_EXT_multisample_compatibility";
    MULTISAMPLE_TEXTURE: (3, 1), (3, 2), "GL_ARB_texture_multisample";
    NORM16: NEVER, (3, 0), "GL_EXT_texture_norm16";
    PACK_INVERT: NEVER, NEVER, "GL_MESA_pack_invert";
    PACK_REVERSE_ROWS: NEVER, NEVER, "GL_ANGLE_pack_reverse_row_order";
    PARALLEL_COMPILE: NEVER, NEVER, "GL_KHR_parallel_shader_compile" "GL_ARB_parallel_shader_compile";
    POLYGON_MODE: NEVER, (1, 0), "GL_NV_polygon_mode" "GL_ANGLE_polygon_mode" "WEBGL_polygon_mode";
    POLYGON_OFFSET_CLAMP: NEVER, (4, 6), "GL_EXT_polygon_offset_clamp" "GL_ARB_polygon_offset_clamp";
    PROVOKING_VERTEX: NEVER, (3, 2), "GL_ANGLE_provoking_vertex" "WEBGL_provoking_vertex";
    RASTER_MULTISAMPLE: NEVER, NEVER, "GL_EXT_raster_multisample";
    READ_DEPTH: NEVER, (1, 0), "GL_NV_read_depth";
    READ_STENCIL: NEVER, (1, 0), "GL_NV_read_stencil";
    RENDER_SNORM: NEVER, (3, 1), "GL_EXT_render_snorm";
    REPRESENTATIVE_FRAGMENT: NEVER, NEVER, "GL_NV_representative_fragment_test";
    RGTC: NEVER, (3, 0), "GL_EXT_texture_compression_rgtc";
    ROBUSTNESS: (3, 2), (4, 5), "GL_KHR_robustness" "GL_EXT_robustness" "GL_ARB_robustness";
    S3TC: NEVER, NEVER, "GL_EXT_texture_compression_s3tc" "GL_ANGLE_texture_compression_dxt5" "WEBGL_compressed_texture_s3tc";
    S3TC_SRGB: NEVER, NEVER, "GL_EXT_texture_compression_s3tc_srgb" "GL_EXT_texture_sRGB" "GL_NV_sRGB_formats" "WEBGL_compressed_texture_s3tc_srgb";
    SAMPLE_SHADING: (3, 2), (4, 0), "GL_OES_sample_shading" "GL_ARB_sample_shading";
    SHADING_RATE: NEVER, NEVER, "GL_EXT_fragment_shading_rate";
    SHADING_RATE_IMAGE: NEVER, NEVER, "GL_NV_shading_rate_image";
    SHADING_RATE_QCOM: NEVER, NEVER, "GL_QCOM_shading_rate";
    SRGB_WRITE_CONTROL: NEVER, (3, 0), "GL_EXT_sRGB_write_control";
    STENCIL_EXPORT: NEVER, NEVER, "GL_ARB_shader_stencil_export";
    STENCIL_TEXTURING: (3, 1), (4, 3), "GL_ANGLE_stencil_texturing" "GL_ARB_stencil_texturing" "WEBGL_stencil_texturing";
    TEXTURE_BUFFER: (3, 2), (4, 3), "GL_OES_texture_buffer" "GL_ARB_texture_buffer_range";
    TEXTURE_STENCIL8: (3, 2), (4, 4), "GL_OES_texture_stencil8" "GL_ARB_texture_stencil8";
    TEXTURE_STORAGE: (3, 0), (4, 2), "GL_ARB_texture_storage";
    TEXTURE_VIEW: NEVER, (4, 3), "GL_OES_texture_view" "GL_EXT_texture_view" "GL_ARB_texture_view";
    TWO_SIDED_STENCIL: NEVER, NEVER, "GL_EXT_stencil_two_side";
    VIEWPORT_ARRAY: NEVER, (4, 1), "GL_OES_viewport_array" "GL_NV_viewport_array" "GL_ARB_viewport_array";
}

pub const SAMPLE_VARIABLES: &str = "GL_OES_sample_variables";
pub const CLIP_DISTANCE: &str = "GL_EXT_clip_cull_distance";
pub const GEOMETRY_SHADER: &str = "GL_OES_geometry_shader";

const NO_GLSL: u16 = u16::MAX;

/// The extensions that naga's GLSL may ask for, each with the versions of GLSL ES and of desktop GLSL
/// that need it no more.
pub const SHADER_EXTENSIONS: [(&str, u16, u16); 12] = [
    ("GL_ARB_arrays_of_arrays", 310, 430),
    ("GL_ARB_compute_shader", 310, 430),
    ("GL_ARB_shader_storage_buffer_object", 310, 430),
    ("GL_ARB_texture_cube_map_array", 320, 400),
    (BLEND_FUNC_EXTENDED, NO_GLSL, 330),
    (CLIP_DISTANCE, NO_GLSL, 330),
    (CUBE_ARRAY, 320, 400),
    ("GL_EXT_texture_shadow_lod", NO_GLSL, NO_GLSL),
    ("GL_NV_image_formats", NO_GLSL, 420),
    (GEOMETRY_SHADER, 320, 330),
    (SAMPLE_VARIABLES, 320, 400),
    (TEXTURE_BUFFER, 320, 330),
];

/// The version as ES counts it, or desktop GL's own. glow reads WebGL 2.0 as 3.0.
pub fn version(gl: &glow::Context) -> Version {
    (gl.version().major, gl.version().minor)
}

/// The name under which a context lists `name`. Browsers leave out the prefix.
pub fn listed_as(name: &str) -> &str {
    if cfg!(web) { name.trim_start_matches("GL_") } else { name }
}

impl Extension {
    /// If the context has this, the suffix of its entry points: empty, or a vendor such as `OES`.
    pub fn suffix(&self, gl: &glow::Context) -> Option<&'static str> {
        if version(gl) >= self.core[usize::from(!gl.version().is_embedded)] {
            return Some("");
        }
        let listed = gl.supported_extensions();
        let name = self.names.iter().find(|name| listed.contains(listed_as(name)))?;
        let vendor = name.split('_').nth(1).unwrap_or_default();
        // On desktop GL, an extension that mirrors core uses core's names, unless it is older than core.
        let is_older = ["GL_ARB_draw_buffers_blend", "GL_ARB_robustness"].contains(name);
        let mirrors_core = !gl.version().is_embedded && ["ARB", "KHR"].contains(&vendor);
        Some(if mirrors_core && !is_older { "" } else { vendor })
    }
}
