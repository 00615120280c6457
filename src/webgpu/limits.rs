//! The features and limits of the WebGPU device that the host presents.

bitflags::bitflags! {
    /// The `GPUFeatureName`s that bear on textures and pipelines.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u32 {
        /// `depth-clip-control`
        const DEPTH_CLIP_CONTROL = 1 << 0;
        /// `depth32float-stencil8`
        const DEPTH32FLOAT_STENCIL8 = 1 << 1;
        /// `dual-source-blending`
        const DUAL_SOURCE_BLENDING = 1 << 2;
        /// `float32-blendable`
        const FLOAT32_BLENDABLE = 1 << 3;
        /// `rg11b10ufloat-renderable`
        const RG11B10UFLOAT_RENDERABLE = 1 << 4;
        /// `bgra8unorm-storage`
        const BGRA8UNORM_STORAGE = 1 << 5;
        /// `texture-formats-tier1`
        const TEXTURE_FORMATS_TIER1 = 1 << 6;
        /// `texture-formats-tier2`, which implies the first tier.
        const TEXTURE_FORMATS_TIER2 = 1 << 7;
        /// `clip-distances`
        const CLIP_DISTANCES = 1 << 8;
        /// `primitive-index`
        const PRIMITIVE_INDEX = 1 << 9;
        /// `shader-f16`. Such shaders validate, but GLSL ES cannot run them.
        const SHADER_F16 = 1 << 10;
        /// `float32-filterable`
        const FLOAT32_FILTERABLE = 1 << 11;
        /// `texture-compression-bc`
        const TEXTURE_COMPRESSION_BC = 1 << 12;
        /// `texture-compression-etc2`, which has the EAC formats too.
        const TEXTURE_COMPRESSION_ETC2 = 1 << 13;
        /// `texture-compression-astc`
        const TEXTURE_COMPRESSION_ASTC = 1 << 14;
    }
}

impl Features {
    pub(crate) fn has_tier1(self) -> bool {
        self.intersects(Self::TEXTURE_FORMATS_TIER1 | Self::TEXTURE_FORMATS_TIER2)
    }
}

macro_rules! limits {
    ($($field:ident $name:literal $default:literal,)*) => {
        /// The `GPUSupportedLimits` that bear on pipelines. The default is core WebGPU's,
        /// where the four limits for one stage add nothing to those for every stage.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Limits {
            $(#[doc = concat!("`", $name, "`, by default ", $default, ".")] pub $field: u32,)*
        }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

limits! {
    max_bind_groups "maxBindGroups" 4,
    max_bind_groups_plus_vertex_buffers "maxBindGroupsPlusVertexBuffers" 24,
    max_bindings_per_bind_group "maxBindingsPerBindGroup" 1000,
    max_dynamic_uniform_buffers_per_pipeline_layout "maxDynamicUniformBuffersPerPipelineLayout" 8,
    max_dynamic_storage_buffers_per_pipeline_layout "maxDynamicStorageBuffersPerPipelineLayout" 4,
    max_sampled_textures_per_shader_stage "maxSampledTexturesPerShaderStage" 16,
    max_samplers_per_shader_stage "maxSamplersPerShaderStage" 16,
    max_storage_buffers_per_shader_stage "maxStorageBuffersPerShaderStage" 8,
    max_storage_textures_per_shader_stage "maxStorageTexturesPerShaderStage" 4,
    max_storage_buffers_in_vertex_stage "maxStorageBuffersInVertexStage" 4294967295,
    max_storage_buffers_in_fragment_stage "maxStorageBuffersInFragmentStage" 4294967295,
    max_storage_textures_in_vertex_stage "maxStorageTexturesInVertexStage" 4294967295,
    max_storage_textures_in_fragment_stage "maxStorageTexturesInFragmentStage" 4294967295,
    max_uniform_buffers_per_shader_stage "maxUniformBuffersPerShaderStage" 12,
    max_uniform_buffer_binding_size "maxUniformBufferBindingSize" 65536,
    max_storage_buffer_binding_size "maxStorageBufferBindingSize" 134217728,
    min_uniform_buffer_offset_alignment "minUniformBufferOffsetAlignment" 256,
    min_storage_buffer_offset_alignment "minStorageBufferOffsetAlignment" 256,
    max_vertex_buffers "maxVertexBuffers" 8,
    max_vertex_attributes "maxVertexAttributes" 16,
    max_vertex_buffer_array_stride "maxVertexBufferArrayStride" 2048,
    max_inter_stage_shader_variables "maxInterStageShaderVariables" 16,
    max_color_attachments "maxColorAttachments" 8,
    max_color_attachment_bytes_per_sample "maxColorAttachmentBytesPerSample" 32,
    max_compute_workgroup_storage_size "maxComputeWorkgroupStorageSize" 16384,
    max_compute_invocations_per_workgroup "maxComputeInvocationsPerWorkgroup" 256,
    max_compute_workgroup_size_x "maxComputeWorkgroupSizeX" 256,
    max_compute_workgroup_size_y "maxComputeWorkgroupSizeY" 256,
    max_compute_workgroup_size_z "maxComputeWorkgroupSizeZ" 64,
    max_compute_workgroups_per_dimension "maxComputeWorkgroupsPerDimension" 65535,
}
