//! The context's limits.

use glow::HasContext;

use super::IS_WEBGL;
use super::extensions::{ANISOTROPY, TEXTURE_BUFFER, VIEWPORT_ARRAY};

/// A GL limit, with its name for errors.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub name: &'static str,
    pub value: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct StageLimits {
    pub uniform_buffers: Limit,
    pub storage_buffers: Limit,
    pub textures: Limit,
    pub storage_textures: Limit,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub texture_size: Limit,
    pub cube_size: Limit,
    pub texture_3d_size: Limit,
    pub renderbuffer_size: Limit,
    pub layers: Limit,
    pub attributes: Limit,
    pub stride: Limit,
    pub varyings: Limit,
    pub draw_buffers: Limit,
    pub samples: Limit,
    pub integer_samples: Limit,
    pub uniform_block_size: Limit,
    pub uniform_alignment: Limit,
    pub storage_alignment: Limit,
    pub storage_block_size: Limit,
    /// The most texels of a buffer texture, and the alignment of its first. Both are 0 where there is none.
    pub buffer_texels: Limit,
    pub buffer_texture_alignment: Limit,
    pub vertex: StageLimits,
    pub fragment: StageLimits,
    pub compute: StageLimits,
    /// The binding points that the stages share.
    pub combined: StageLimits,
    /// The storage buffers and storage textures that the stages of one program can have between them.
    pub program_storage: [Limit; 2],
    /// Those and the colour outputs together.
    pub output_resources: Limit,
    /// The largest anisotropy, which is 1 without the extension.
    pub anisotropy: Limit,
    /// The bits after the point in a viewport's edges.
    pub viewport_bits: Limit,
    /// Along each axis, the invocations of a workgroup and the workgroups of a dispatch.
    pub workgroup_size: [Limit; 3],
    pub workgroup_count: [Limit; 3],
    pub workgroup_invocations: Limit,
    pub workgroup_memory: Limit,
}

impl Limits {
    /// # Safety
    /// `gl` is current, and has `extensions`, and the queries of ES 3.1 if `has_es31` says so.
    pub unsafe fn query(gl: &glow::Context, has_es31: bool, extensions: &[&str]) -> Self {
        macro_rules! limit {
            ($name:ident) => {
                limit!($name, true, 0)
            };
            // ES 3.0 has no such query.
            ($name:ident or $in_es30:expr) => {
                limit!($name, has_es31, $in_es30)
            };
            ($name:ident, $can_ask:expr, $otherwise:expr) => {{
                let ask = || unsafe { gl.get_parameter_i32(glow::$name) }.try_into().unwrap_or(0);
                let value = if $can_ask { ask() } else { $otherwise };
                Limit { name: concat!("GL_", stringify!($name)), value }
            }};
        }
        // Desktop GL got this one a version after the others.
        let has_stride = has_es31 && super::extensions::version(gl) != (4, 3);
        let least_stride = if IS_WEBGL { 255 } else { 2048 };
        let stride = limit!(MAX_VERTEX_ATTRIB_STRIDE, has_stride, 0);
        // A size of 2 GiB or more can come back negative.
        let block = limit!(MAX_SHADER_STORAGE_BLOCK_SIZE or 0);
        let block_size = if has_es31 && block.value == 0 { 1 << 27 } else { block.value };
        let has_buffer_textures = extensions.contains(&TEXTURE_BUFFER);
        let each_axis = |name, query| {
            let ask = |axis| unsafe { gl.get_parameter_indexed_i32(query, axis) }.cast_unsigned();
            [0, 1, 2].map(|axis| Limit { name, value: if has_es31 { ask(axis) } else { 0 } })
        };
        Self {
            texture_size: limit!(MAX_TEXTURE_SIZE),
            cube_size: limit!(MAX_CUBE_MAP_TEXTURE_SIZE),
            texture_3d_size: limit!(MAX_3D_TEXTURE_SIZE),
            renderbuffer_size: limit!(MAX_RENDERBUFFER_SIZE),
            layers: limit!(MAX_ARRAY_TEXTURE_LAYERS),
            attributes: limit!(MAX_VERTEX_ATTRIBS),
            // AMD's driver can answer 0.
            stride: Limit { value: stride.value.max(least_stride), ..stride },
            varyings: limit!(MAX_VARYING_VECTORS),
            draw_buffers: limit!(MAX_DRAW_BUFFERS),
            samples: limit!(MAX_SAMPLES),
            integer_samples: limit!(MAX_INTEGER_SAMPLES or 0),
            uniform_block_size: limit!(MAX_UNIFORM_BLOCK_SIZE),
            uniform_alignment: limit!(UNIFORM_BUFFER_OFFSET_ALIGNMENT),
            storage_alignment: limit!(SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT or 256),
            storage_block_size: Limit { value: block_size, ..block },
            buffer_texels: limit!(MAX_TEXTURE_BUFFER_SIZE, has_buffer_textures, 0),
            buffer_texture_alignment: limit!(
                TEXTURE_BUFFER_OFFSET_ALIGNMENT,
                has_buffer_textures,
                0
            ),
            program_storage: [
                limit!(MAX_COMBINED_SHADER_STORAGE_BLOCKS or 0),
                limit!(MAX_COMBINED_IMAGE_UNIFORMS or 0),
            ],
            output_resources: limit!(MAX_COMBINED_SHADER_OUTPUT_RESOURCES or u32::MAX),
            anisotropy: limit!(MAX_TEXTURE_MAX_ANISOTROPY, extensions.contains(&ANISOTROPY), 1),
            viewport_bits: limit!(VIEWPORT_SUBPIXEL_BITS, extensions.contains(&VIEWPORT_ARRAY), 0),
            vertex: StageLimits {
                uniform_buffers: limit!(MAX_VERTEX_UNIFORM_BLOCKS),
                storage_buffers: limit!(MAX_VERTEX_SHADER_STORAGE_BLOCKS or 0),
                textures: limit!(MAX_VERTEX_TEXTURE_IMAGE_UNITS),
                storage_textures: limit!(MAX_VERTEX_IMAGE_UNIFORMS or 0),
            },
            fragment: StageLimits {
                uniform_buffers: limit!(MAX_FRAGMENT_UNIFORM_BLOCKS),
                storage_buffers: limit!(MAX_FRAGMENT_SHADER_STORAGE_BLOCKS or 0),
                textures: limit!(MAX_TEXTURE_IMAGE_UNITS),
                storage_textures: limit!(MAX_FRAGMENT_IMAGE_UNIFORMS or 0),
            },
            compute: StageLimits {
                uniform_buffers: limit!(MAX_COMPUTE_UNIFORM_BLOCKS or 0),
                storage_buffers: limit!(MAX_COMPUTE_SHADER_STORAGE_BLOCKS or 0),
                textures: limit!(MAX_COMPUTE_TEXTURE_IMAGE_UNITS or 0),
                storage_textures: limit!(MAX_COMPUTE_IMAGE_UNIFORMS or 0),
            },
            workgroup_size: each_axis(
                "GL_MAX_COMPUTE_WORK_GROUP_SIZE",
                glow::MAX_COMPUTE_WORK_GROUP_SIZE,
            ),
            workgroup_count: each_axis(
                "GL_MAX_COMPUTE_WORK_GROUP_COUNT",
                glow::MAX_COMPUTE_WORK_GROUP_COUNT,
            ),
            workgroup_invocations: limit!(MAX_COMPUTE_WORK_GROUP_INVOCATIONS or 0),
            workgroup_memory: limit!(MAX_COMPUTE_SHARED_MEMORY_SIZE or 0),
            combined: StageLimits {
                uniform_buffers: limit!(MAX_UNIFORM_BUFFER_BINDINGS),
                storage_buffers: limit!(MAX_SHADER_STORAGE_BUFFER_BINDINGS or 0),
                textures: limit!(MAX_COMBINED_TEXTURE_IMAGE_UNITS),
                storage_textures: limit!(MAX_IMAGE_UNITS or 0),
            },
        }
    }

    #[cfg(feature = "pipeline")]
    pub fn of_stage(&self, stage: naga::ShaderStage) -> &StageLimits {
        match stage {
            naga::ShaderStage::Vertex => &self.vertex,
            naga::ShaderStage::Compute => &self.compute,
            _ => &self.fragment,
        }
    }

    /// The largest side that both a 2D texture and a renderbuffer can have.
    pub fn attachment_size(&self) -> u32 {
        self.texture_size.value.min(self.renderbuffer_size.value)
    }
}
