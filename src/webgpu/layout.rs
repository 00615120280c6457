//! Bind group layouts, and the GL slots that their bindings get.

use super::{ColorFormat, TextureViewDimension};

/// A shader stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// `vertex`
    Vertex,
    /// `fragment`
    Fragment,
    /// `compute`
    Compute,
}

impl std::fmt::Display for Stage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        })
    }
}

bitflags::bitflags! {
    /// `GPUShaderStageFlags`
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ShaderStages: u32 {
        /// The vertex stage.
        const VERTEX = 1;
        /// The fragment stage.
        const FRAGMENT = 2;
        /// The compute stage.
        const COMPUTE = 4;
    }
}

impl From<Stage> for ShaderStages {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Vertex => Self::VERTEX,
            Stage::Fragment => Self::FRAGMENT,
            Stage::Compute => Self::COMPUTE,
        }
    }
}

/// Where a shader finds a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding {
    /// `@group`
    pub group: u32,
    /// `@binding`
    pub binding: u32,
}

impl std::fmt::Display for Binding {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "@group({}) @binding({})", self.group, self.binding)
    }
}

/// `GPUBindGroupLayoutEntry`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BindGroupLayoutEntry {
    /// `@binding`
    pub binding: u32,
    /// The stages that may use it.
    pub visibility: ShaderStages,
    /// What is bound.
    pub resource: BindingType,
}

/// The one layout member that a `GPUBindGroupLayoutEntry` sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BindingType {
    /// `GPUBufferBindingLayout`
    Buffer {
        /// The address space and access.
        ty: BufferBindingType,
        /// Whether `setBindGroup` gives an offset.
        has_dynamic_offset: bool,
        /// The fewest bytes that may be bound, or 0 to leave the check to each draw.
        min_binding_size: u64,
    },
    /// `GPUSamplerBindingLayout`
    Sampler(SamplerBindingType),
    /// `GPUTextureBindingLayout`
    Texture {
        /// What sampling returns.
        sample_type: TextureSampleType,
        /// The dimension of the view.
        view_dimension: TextureViewDimension,
        /// Whether the texture has several samples.
        multisampled: bool,
    },
    /// `GPUStorageTextureBindingLayout`
    StorageTexture {
        /// What the shader may do.
        access: StorageTextureAccess,
        /// The format of the view.
        format: ColorFormat,
        /// The dimension of the view.
        view_dimension: TextureViewDimension,
    },
    /// `GPUExternalTextureBindingLayout`
    ExternalTexture,
}

impl BindingType {
    /// WebGPU's `buffer: {}`.
    pub const UNIFORM_BUFFER: Self = Self::Buffer {
        ty: BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: 0,
    };
    /// WebGPU's `sampler: {}`.
    pub const SAMPLER: Self = Self::Sampler(SamplerBindingType::Filtering);
    /// WebGPU's `texture: {}`.
    pub const TEXTURE: Self = Self::Texture {
        sample_type: TextureSampleType::Float,
        view_dimension: TextureViewDimension::D2,
        multisampled: false,
    };
}

/// `GPUBufferBindingType`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferBindingType {
    /// `uniform`
    Uniform,
    /// `storage`
    Storage,
    /// `read-only-storage`
    ReadOnlyStorage,
}

/// `GPUSamplerBindingType`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SamplerBindingType {
    /// `filtering`
    Filtering,
    /// `non-filtering`
    NonFiltering,
    /// `comparison`
    Comparison,
}

/// `GPUTextureSampleType`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureSampleType {
    /// `float`
    Float,
    /// `unfilterable-float`
    UnfilterableFloat,
    /// `depth`
    Depth,
    /// `sint`
    Sint,
    /// `uint`
    Uint,
}

/// `GPUStorageTextureAccess`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StorageTextureAccess {
    /// `write-only`
    WriteOnly,
    /// `read-only`
    ReadOnly,
    /// `read-write`
    ReadWrite,
}

/// A GL binding point that a pipeline reads, and the resource that the host puts there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// The buffer or texture.
    pub binding: Binding,
    /// The family of GL binding points.
    pub kind: SlotKind,
    /// The index in that family, counted from 0.
    pub index: u32,
}

/// A family of GL binding points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKind {
    /// `glBindBufferRange(GL_UNIFORM_BUFFER, index, …)`. GL rounds a block's size up to 16 bytes,
    /// so round the range up too.
    UniformBuffer,
    /// `glBindBufferRange(GL_SHADER_STORAGE_BUFFER, index, …)`
    StorageBuffer,
    /// A texture unit. A texture has one for each sampler that it is used with.
    Texture {
        /// The sampler for the same unit. With `None` the shader only loads or measures, and the
        /// unit needs nearest filters and no comparison, so that GL finds the texture complete. The
        /// minifying filter is `GL_NEAREST_MIPMAP_NEAREST`, or loads reach only the base level.
        sampler: Option<Binding>,
    },
    /// `glBindImageTexture(index, …)`
    StorageTexture,
}
