//! One variant for each of WebGPU's rules.

use super::{
    BindingType, BufferUsages, ColorFormat, SamplerBindingType, TextureFormat, TextureSampleType,
    TextureUsages, TextureViewDimension, Unsupported, ValidationError,
};
use crate::{Aspect, DepthStencilFormat, InvalidCopy, ShaderError};

/// A rule of `createBindGroup` that an entry breaks.
///
/// Report [`Unsupported`](Self::Unsupported) as a `GPUInternalError`, and every other variant as a
/// `GPUValidationError`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum BindGroupError {
    #[error("entries: there are {count}, but the layout has {expected}")]
    EntryCount { count: usize, expected: usize },
    #[error("binding {binding}: the layout has no such entry")]
    UnknownBinding { binding: u32 },
    #[error("binding {binding}: it is given twice")]
    DuplicateBinding { binding: u32 },
    #[error("binding {binding}: the resource is not of the kind that {expected:?} takes")]
    ResourceKind { binding: u32, expected: BindingType },

    #[error("binding {binding}: the buffer lacks the usage {needed:?}")]
    BufferUsage { binding: u32, needed: BufferUsages },
    #[error("binding {binding}: {size} bytes at {offset} are not within a buffer of {buffer_size}")]
    BufferBounds { binding: u32, offset: u64, size: u64, buffer_size: u64 },
    #[error("binding {binding}: the range is empty")]
    EmptyRange { binding: u32 },
    #[error("binding {binding}: {size} bytes are fewer than the minBindingSize, {needed}")]
    RangeTooSmall { binding: u32, size: u64, needed: u64 },
    #[error("binding {binding}: {size} bytes are above the limit of {limit}")]
    RangeTooLarge { binding: u32, size: u64, limit: u32 },
    #[error("binding {binding}: the offset {offset} is not a multiple of {alignment}")]
    UnalignedOffset { binding: u32, offset: u64, alignment: u32 },
    #[error("binding {binding}: the size of a storage range, {size}, is not a multiple of 4")]
    UnalignedSize { binding: u32, size: u64 },

    #[error("binding {binding}: the sampler is {sampler:?}, but the layout is {layout:?}")]
    SamplerType { binding: u32, sampler: SamplerBindingType, layout: SamplerBindingType },

    #[error("binding {binding}: the texture lacks the usage {needed:?}")]
    TextureUsage { binding: u32, needed: TextureUsages },
    #[error("binding {binding}: the view is {view:?}, but the layout is {layout:?}")]
    ViewDimension { binding: u32, view: TextureViewDimension, layout: TextureViewDimension },
    #[error("binding {binding}: the view has both depth and stencil, and must choose one aspect")]
    TwoAspects { binding: u32 },
    #[error("binding {binding}: this view of {format:?} cannot be read as {layout:?}")]
    SampleType { binding: u32, format: TextureFormat, layout: TextureSampleType },
    #[error("binding {binding}: a sample count of {samples} contradicts the layout's multisampled")]
    SampleCount { binding: u32, samples: u32 },
    #[error("binding {binding}: the view is {format:?}, but the layout is {layout}")]
    StorageFormat { binding: u32, format: TextureFormat, layout: ColorFormat },
    #[error("binding {binding}: a storage texture's view has one mip, not {mips}")]
    StorageMips { binding: u32, mips: u32 },

    /// WebGPU allows it, but no shader can read such a GL object.
    #[error("binding {binding}: OpenGL ES cannot bind {what}")]
    Unsupported { binding: u32, what: &'static str },
}

/// A rule of `beginRenderPass`, or of a command in the pass, that is broken. `index` counts the
/// colour attachments, and is `None` for the depth/stencil attachment.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum PassError {
    #[error("the pass has no attachment")]
    NoAttachment,
    #[error("colorAttachments: there are {count}, but the limit is {limit}")]
    TooManyAttachments { count: usize, limit: u32 },
    #[error("colorAttachments: they take {bytes} bytes a sample, but the limit is {limit}")]
    TooManyBytesPerSample { bytes: u64, limit: u32 },
    #[error("{}: a view lacks the usage RENDER_ATTACHMENT", attachment(*.index))]
    Usage { index: Option<u32> },
    #[error("{}: a view is not all the aspects of one layer of one mip", attachment(*.index))]
    NotOneImage { index: Option<u32> },
    #[error("{}: the view cannot be {format:?}", attachment(*.index))]
    Format { index: Option<u32>, format: TextureFormat },
    #[error("{}: a view is {size:?}, but the pass is {expected:?}", attachment(*.index))]
    Size { index: Option<u32>, size: [u32; 2], expected: [u32; 2] },
    #[error("{}: a view has {samples} samples, and not {expected}", attachment(*.index))]
    SampleCount { index: Option<u32>, samples: u32, expected: u32 },
    #[error("{}: the clear value is out of range", attachment(*.index))]
    ClearValue { index: Option<u32> },
    #[error("colorAttachments[{index}]: only a 3d view has a depthSlice, which is below its depth")]
    DepthSlice { index: u32 },
    #[error("colorAttachments[{index}]: only four samples of a filterable format can be resolved")]
    NotResolvable { index: u32 },
    #[error("colorAttachments[{index}]: the resolveTarget is 3d, or has another format")]
    ResolveTarget { index: u32 },
    #[error("colorAttachments[{index}]: an image is attached twice")]
    AttachedTwice { index: u32 },
    #[error("depthStencilAttachment: {format} has no {aspect:?} aspect to load and store")]
    MissingAspect { aspect: Aspect, format: DepthStencilFormat },

    #[error("{}: the pipeline has another format than the pass", attachment(*.index))]
    PipelineFormat { index: Option<u32> },
    #[error("the pipeline has {pipeline} samples, but the pass has {pass}")]
    PipelineSamples { pipeline: u32, pass: u32 },
    #[error("the pipeline writes the {aspect:?} aspect, which is read-only in this pass")]
    ReadOnly { aspect: Aspect },
    #[error("binding {binding}: the pass writes the texels of this view")]
    BoundAndAttached { binding: u32 },
    #[error("the viewport is negative or too large, or its depths do not rise within 0 to 1")]
    Viewport,
    #[error("the scissor rectangle {rectangle:?} is not within the attachments, of {size:?}")]
    Scissor { rectangle: [u32; 4], size: [u32; 2] },
}

fn attachment(index: Option<u32>) -> String {
    index.map_or("depthStencilAttachment".into(), |index| format!("colorAttachments[{index}]"))
}

/// A rule of `copyTextureToTexture` that is broken. `end` is `"source"` or `"destination"`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum ColorCopyError {
    #[error("the formats {0:?} are not one colour format, with or without -srgb")]
    Formats([TextureFormat; 2]),
    #[error("the sample counts {0:?} differ")]
    SampleCounts([u32; 2]),
    #[error("{end}: the texture lacks the usage {needed:?}")]
    Usage { end: &'static str, needed: TextureUsages },
    #[error("{end}: the mip {mip} is not below {mips}")]
    Mip { end: &'static str, mip: u32, mips: u32 },
    #[error("{end}: {size:?} texels from {origin:?} are not within a mip of {mip_size:?}")]
    Bounds { end: &'static str, origin: [u32; 3], size: [u32; 3], mip_size: [u32; 3] },
    #[error("{end}: a multisampled texture is copied whole")]
    PartOfMultisampled { end: &'static str },
    #[error("{end}: {why}")]
    Invalid { end: &'static str, why: InvalidCopy },
    #[error("the source and the destination share a layer of a mip")]
    Overlap,
}

/// Why [`Device::create_render_pipeline`](crate::pipeline::Device::create_render_pipeline)
/// made no pipeline. No GL state has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PipelineError {
    /// WebGPU forbids it: report a `GPUValidationError`.
    #[error(transparent)]
    Invalid(#[from] ValidationError),
    /// WebGPU allows it, but this context cannot draw it: report a `GPUInternalError`.
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    /// Another device translated or started the pipeline: report a `GPUValidationError`.
    #[error("the pipeline belongs to another device")]
    ForeignPipeline,
    /// The driver rejected the GLSL, or the context is lost.
    #[error(transparent)]
    Driver(#[from] ShaderError),
}
