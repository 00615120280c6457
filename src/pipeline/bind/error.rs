//! One variant for each of WebGPU's rules.

use super::{BufferUsages, TextureFormat, TextureUsages};
use crate::Aspect;
use crate::pipeline::{
    BindingType, ColorFormat, SamplerBindingType, TextureSampleType, TextureViewDimension,
    Unsupported,
};

/// Why there is no texture, view or sampler.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum ResourceError {
    #[error("size: no {dimension:?} texture or view has the size {size:?}")]
    Shape { dimension: TextureViewDimension, size: [u32; 3] },
    #[error("mipLevelCount: {mips} is not from 1 to {most}")]
    MipCount { mips: u32, most: u32 },
    #[error("sampleCount: {samples} is neither 1, nor 4 on a 2d attachment that is not storage")]
    SampleCount { samples: u32 },
    #[error("format: a {dimension:?} texture cannot be {format:?}")]
    Format { format: TextureFormat, dimension: TextureViewDimension },
    #[error("usage: this texture cannot have the usage {usage:?}")]
    Usage { usage: TextureUsages },

    #[error("aspect: {format:?} has no {aspect:?} aspect")]
    ViewAspect { aspect: Aspect, format: TextureFormat },
    #[error("dimension: a {texture:?} texture has no {view:?} view")]
    ViewDimension { view: TextureViewDimension, texture: TextureViewDimension },
    #[error("mipLevelCount: {count} mips from {base} are not among the texture's {mips}")]
    ViewMips { base: u32, count: u32, mips: u32 },
    #[error("arrayLayerCount: {count} layers from {base} are not among the texture's {layers}")]
    ViewLayers { base: u32, count: u32, layers: u32 },

    #[error("lodMinClamp: {min} is not from 0 to lodMaxClamp, {max}")]
    LodClamp { min: f32, max: f32 },
    #[error("maxAnisotropy: {0} is 0, or is above 1 with a filter that is not linear")]
    Anisotropy(u16),

    #[error("GL made no object: {0}")]
    NoObject(String),
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
}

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

    /// Core WebGPU allows it, but neither its compatibility mode nor OpenGL ES does.
    #[error("binding {binding}: OpenGL ES cannot bind {what}")]
    Unsupported { binding: u32, what: &'static str },
}
