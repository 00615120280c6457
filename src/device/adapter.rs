//! What a layer can advertise on a context.

use crate::gl::extensions::*;
use crate::gl::{Driver, Limit, Platform, StageLimits};
use crate::webgpu::{Features, Limits, Unsupported};

/// The features and limits that this crate can keep on one context, as `GPUAdapter` lists them.
///
/// On an old context some limits are below core WebGPU's, and even below compatibility mode's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adapter {
    /// `features`
    pub features: Features,
    /// `limits`, with those that compatibility mode has for each stage.
    pub limits: Limits,
    /// `maxTextureDimension1D` and `maxTextureDimension2D`
    pub max_texture_dimension_2d: u32,
    /// `maxTextureDimension3D`
    pub max_texture_dimension_3d: u32,
    /// `maxTextureArrayLayers`
    pub max_texture_array_layers: u32,
    /// `wgslLanguageFeatures`: what a shader may name after `requires`.
    pub wgsl_language_features: Vec<&'static str>,
    /// Whether the context has robust buffer access, as WebGL2 always does. Without it, an index or an
    /// indirect draw that reaches past a vertex buffer can read any memory, or crash.
    pub is_robust: bool,
}

impl Adapter {
    /// Asks the context, with `portable` as in [`DeviceDescriptor`](super::DeviceDescriptor). It
    /// makes no GL object.
    ///
    /// # Safety
    /// `gl` is current, and `platform` belongs to it.
    pub unsafe fn new(
        gl: &glow::Context,
        platform: &Platform,
        portable: bool,
    ) -> Result<Self, Unsupported> {
        let driver = unsafe { Driver::probe(gl, platform) }?;
        let driver = if portable { driver.portable() } else { driver };
        let (own, limits) = (&driver.limits, limits(&driver));
        let mut language = vec![
            "packed_4x8_integer_dot_product",
            "pointer_composite_access",
            "unrestricted_pointer_parameters",
        ];
        if limits.max_storage_textures_per_shader_stage > 0 {
            language.push("readonly_and_readwrite_storage_textures");
        }
        let side = own.attachment_size().min(own.cube_size.value);
        Ok(Self {
            features: features(&driver),
            limits,
            max_texture_dimension_2d: side.min(crate::MAX_SIZE),
            max_texture_dimension_3d: own.texture_3d_size.value.min(crate::MAX_SIZE),
            max_texture_array_layers: own.layers.value.min(crate::MAX_SIZE),
            wgsl_language_features: language,
            is_robust: driver.is_robust,
        })
    }
}

fn features(driver: &Driver) -> Features {
    let (has, is_desktop) = (|name| driver.has(name), driver.desktop_glsl.is_some());
    let has_geometry = driver.glsl >= 320
        || (driver.glsl >= 310 && driver.shader_extensions.contains(&GEOMETRY_SHADER));
    let features = [
        (Features::DEPTH32FLOAT_STENCIL8, true),
        (Features::DEPTH_CLIP_CONTROL, has(DEPTH_CLAMP)),
        (Features::DUAL_SOURCE_BLENDING, has(BLEND_FUNC_EXTENDED)),
        (Features::FLOAT32_BLENDABLE, has(COLOR_BUFFER_FLOAT) && has(FLOAT_BLEND)),
        (Features::FLOAT32_FILTERABLE, has(FLOAT_LINEAR)),
        (Features::RG11B10UFLOAT_RENDERABLE, has(COLOR_BUFFER_FLOAT)),
        (Features::CLIP_DISTANCES, is_desktop || driver.shader_extensions.contains(&CLIP_DISTANCE)),
        (Features::PRIMITIVE_INDEX, is_desktop || has_geometry),
        (Features::TEXTURE_COMPRESSION_BC, [S3TC, S3TC_SRGB, RGTC, BPTC].into_iter().all(has)),
        (Features::TEXTURE_COMPRESSION_ETC2, has(ETC2)),
        (Features::TEXTURE_COMPRESSION_ASTC, has(ASTC)),
    ];
    features.into_iter().filter_map(|(feature, has)| has.then_some(feature)).collect()
}

fn limits(driver: &Driver) -> Limits {
    let (own, default) = (&driver.limits, Limits::default());
    // The two stages share the binding points. Storage goes to the fragment stage first, since only
    // it can write, and since many phones have none in the vertex stage.
    let stages = |of: fn(&StageLimits) -> Limit| {
        [&own.vertex, &own.fragment, &own.combined].map(|stage| of(stage).value)
    };
    let has_compute = driver.glsl >= 310;
    let shared = |of: fn(&StageLimits) -> Limit| {
        let [vertex, fragment, both] = stages(of);
        let compute = if has_compute { of(&own.compute).value } else { u32::MAX };
        vertex.min(fragment).min(both / 2).min(compute)
    };
    let colors = own.draw_buffers.value.min(default.max_color_attachments);
    // The outputs of a program have a limit together, which its colours come out of first.
    let mut outputs =
        if driver.glsl >= 310 { own.output_resources.value.saturating_sub(colors) } else { 0 };
    let wanted = |[vertex, fragment, bindings]: [u32; 3], in_program: Limit, most: u32| {
        let both = bindings.min(in_program.value);
        let fragment = fragment.min(both).min(most);
        [vertex.min(both - fragment).min(fragment), fragment]
    };
    let [in_blocks, in_images] = own.program_storage;
    let wanted = [
        wanted(
            stages(|each| each.storage_buffers),
            in_blocks,
            default.max_storage_buffers_per_shader_stage,
        ),
        wanted(
            stages(|each| each.storage_textures),
            in_images,
            default.max_storage_textures_per_shader_stage,
        ),
    ];
    // They are dealt out in turn, so that a small limit leaves some of each kind.
    let mut dealt = [[0; 2]; 2];
    for stage in [1, 0] {
        for round in 0..wanted[0][stage].max(wanted[1][stage]) {
            for kind in [0, 1].into_iter().filter(|&kind| round < wanted[kind][stage]) {
                dealt[kind][stage] += u32::from(outputs > 0);
                outputs = outputs.saturating_sub(1);
            }
        }
    }
    let [buffers, images] = dealt;
    let (textures, uniforms) = (shared(|each| each.textures), shared(|each| each.uniform_buffers));
    // WebGPU has no alignment below 32.
    let alignment = |limit: Limit| limit.value.clamp(32, 1 << 31).next_power_of_two();
    let for_draws = Limits {
        max_sampled_textures_per_shader_stage: textures,
        max_samplers_per_shader_stage: textures,
        max_uniform_buffers_per_shader_stage: uniforms,
        max_storage_buffers_per_shader_stage: buffers[1],
        max_storage_buffers_in_vertex_stage: buffers[0],
        max_storage_buffers_in_fragment_stage: buffers[1],
        max_storage_textures_per_shader_stage: images[1],
        max_storage_textures_in_vertex_stage: images[0],
        max_storage_textures_in_fragment_stage: images[1],
        max_dynamic_storage_buffers_per_pipeline_layout: buffers[1]
            .min(default.max_dynamic_storage_buffers_per_pipeline_layout),
        max_uniform_buffer_binding_size: (own.uniform_block_size.value / 16 * 16)
            .min(default.max_uniform_buffer_binding_size),
        max_storage_buffer_binding_size: (own.storage_block_size.value / 4 * 4)
            .min(default.max_storage_buffer_binding_size),
        min_uniform_buffer_offset_alignment: alignment(own.uniform_alignment),
        min_storage_buffer_offset_alignment: alignment(own.storage_alignment),
        max_vertex_attributes: own.attributes.value.min(default.max_vertex_attributes),
        max_vertex_buffer_array_stride: (own.stride.value / 4 * 4)
            .min(default.max_vertex_buffer_array_stride),
        // In GL the fragment's position takes a vector too.
        max_inter_stage_shader_variables: own
            .varyings
            .value
            .saturating_sub(1)
            .min(default.max_inter_stage_shader_variables),
        max_color_attachments: colors,
        max_compute_workgroup_storage_size: 0,
        max_compute_invocations_per_workgroup: 0,
        max_compute_workgroup_size_x: 0,
        max_compute_workgroup_size_y: 0,
        max_compute_workgroup_size_z: 0,
        max_compute_workgroups_per_dimension: 0,
        ..default
    };
    let all = if has_compute { with_compute(driver, for_draws) } else { for_draws };
    if driver.fetches_storage(&own.vertex) { with_fetched_buffers(driver, all) } else { all }
}

/// A vertex stage with no storage buffers reads each through a texture unit, which it has from the
/// textures that are beyond WebGPU's least. A fragment stage can too, but its limit would promise writes.
fn with_fetched_buffers(driver: &Driver, limits: Limits) -> Limits {
    let (own, default, has_compute) = (&driver.limits, Limits::default(), driver.glsl >= 310);
    let offered = limits.max_sampled_textures_per_shader_stage;
    let textures_beside = |buffers| {
        let [vertex, both] =
            [&own.vertex, &own.combined].map(|stage| stage.textures.value.saturating_sub(buffers));
        offered.min(vertex).min(both / 2)
    };
    let for_every_stage = if has_compute { limits } else { default };
    let least = offered.min(default.max_sampled_textures_per_shader_stage);
    let buffers = (0..=for_every_stage.max_storage_buffers_per_shader_stage)
        .rfind(|&count| textures_beside(count) >= least)
        .unwrap_or(0);
    let per_stage = buffers.max(limits.max_storage_buffers_per_shader_stage);
    Limits {
        max_sampled_textures_per_shader_stage: textures_beside(buffers),
        max_samplers_per_shader_stage: textures_beside(buffers),
        max_storage_buffers_in_vertex_stage: buffers,
        max_storage_buffers_per_shader_stage: per_stage,
        max_dynamic_storage_buffers_per_pipeline_layout: per_stage
            .min(default.max_dynamic_storage_buffers_per_pipeline_layout),
        max_storage_buffer_binding_size: for_every_stage
            .max_storage_buffer_binding_size
            .min(driver.buffer_copy_bytes()),
        ..limits
    }
}

/// A compute shader has a program to itself, so it can have more storage than the stages of a draw. The
/// limits for every stage are therefore its own.
fn with_compute(Driver { limits: own, .. }: &Driver, for_draws: Limits) -> Limits {
    let (default, outputs) = (Limits::default(), own.output_resources.value);
    let most = |of: fn(&StageLimits) -> Limit, in_program: Limit| {
        of(&own.compute).value.min(of(&own.combined).value).min(in_program.value)
    };
    let images = most(|each| each.storage_textures, own.program_storage[1])
        .min(default.max_storage_textures_per_shader_stage)
        .min(outputs / 2);
    let buffers = most(|each| each.storage_buffers, own.program_storage[0])
        .min(default.max_storage_buffers_per_shader_stage)
        .min(outputs - images);
    let [x, y, z] = own.workgroup_size.map(|limit| limit.value);
    let invocations = own.workgroup_invocations.value;
    Limits {
        max_storage_buffers_per_shader_stage: buffers,
        max_storage_buffers_in_vertex_stage: for_draws
            .max_storage_buffers_in_vertex_stage
            .min(buffers),
        max_storage_buffers_in_fragment_stage: for_draws
            .max_storage_buffers_in_fragment_stage
            .min(buffers),
        max_storage_textures_per_shader_stage: images,
        max_storage_textures_in_vertex_stage: for_draws
            .max_storage_textures_in_vertex_stage
            .min(images),
        max_storage_textures_in_fragment_stage: for_draws
            .max_storage_textures_in_fragment_stage
            .min(images),
        max_dynamic_storage_buffers_per_pipeline_layout: buffers
            .min(default.max_dynamic_storage_buffers_per_pipeline_layout),
        max_compute_workgroup_storage_size: own.workgroup_memory.value,
        max_compute_invocations_per_workgroup: invocations,
        max_compute_workgroup_size_x: x.min(invocations),
        max_compute_workgroup_size_y: y.min(invocations),
        max_compute_workgroup_size_z: z.min(invocations),
        // GL promises as many as WebGPU.
        max_compute_workgroups_per_dimension: default.max_compute_workgroups_per_dimension,
        ..for_draws
    }
}
