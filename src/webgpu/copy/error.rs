//! One error for each rule that a copy can break.

use super::{Aspect, Layout, MAX_SIZE, Storage, Target};
use crate::{DepthStencilFormat as Format, TextureFormat, TextureViewDimension};

/// A copy that nobody can do. WebGPU refuses each of these too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum InvalidCopy {
    #[error("{storage:?} storage cannot hold {format}")]
    Storage { format: Format, storage: Storage },
    #[error("each side of the texture size {size:?} must be from 1 to {MAX_SIZE}")]
    TextureSize { size: [u32; 3] },
    #[error("a {target:?} texture cannot have the size {size:?}")]
    TargetShape { target: Target, size: [u32; 3] },
    #[error("GL cannot hold {format:?} in this {dimension:?} texture")]
    TargetFormat { format: TextureFormat, dimension: TextureViewDimension },
    #[error("a {target:?} texture cannot have {samples} samples")]
    SampleCount { target: Target, samples: u32 },
    #[error("the texture is described with {mips} mips, but can have 1 to {most}")]
    MipCount { mips: u32, most: u32 },
    #[error("there is no mip {mip} in a texture with {mips}")]
    NoSuchMip { mip: u32, mips: u32 },
    #[error("{format} has no {aspect:?} aspect")]
    NoSuchAspect { aspect: Aspect, format: Format },
    #[error("a colour format has no {aspect:?} aspect")]
    ColorAspect { aspect: Aspect },
    #[error("{extent:?} texels from {origin:?} are not whole blocks of {block:?}")]
    PartialBlock { origin: [u32; 3], extent: [u32; 3], block: [u32; 2] },
    #[error("{extent:?} texels from {origin:?} do not fit in a mip of {mip_size:?}")]
    OutOfBounds { origin: [u32; 3], extent: [u32; 3], mip_size: [u32; 3] },
    #[error("a copy between {format} and linear memory must pick depth or stencil")]
    TwoAspects { format: Format },
    #[error("a texture with {samples} samples can be copied only to another texture")]
    Multisampled { samples: u32 },
    #[error("the depth of {format} cannot be written from linear memory")]
    DepthNotWritable { format: Format },
    #[error("the depth of {format} cannot be read to linear memory")]
    DepthNotReadable { format: Format },
    #[error("a copy of more than one row or layer needs bytes_per_row")]
    BytesPerRowMissing,
    #[error("bytes_per_row is {bytes_per_row}, but a row has {row_bytes} bytes")]
    BytesPerRowTooSmall { bytes_per_row: u32, row_bytes: u32 },
    #[error("a copy of more than one layer needs rows_per_image")]
    RowsPerImageMissing,
    #[error("rows_per_image is {rows_per_image}, but a layer has {height} rows")]
    RowsPerImageTooSmall { rows_per_image: u32, height: u32 },
    #[error("the end of the data overflows 64 bits with {layout:?}")]
    Overflow { layout: Layout },
    #[error("{from} cannot be copied to {to}")]
    FormatMismatch { from: Format, to: Format },
    #[error("{from:?} and {to:?} are not one colour format, with or without -srgb")]
    ColorMismatch { from: TextureFormat, to: TextureFormat },
    #[error("a texture with {from} samples cannot be copied to one with {to}")]
    SampleMismatch { from: u32, to: u32 },
    #[error("the source's aspect is {from:?}, but the destination's is {to:?}")]
    AspectMismatch { from: Aspect, to: Aspect },
    #[error("layer {layer} of mip {mip} is both source and destination")]
    SharedSubresource { mip: u32, layer: u32 },
}

/// A rule of WebGPU that describing a copy does not check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum WebGpuViolation {
    #[error("{extent:?} texels from {origin:?} do not cover the width and height of {mip_size:?}")]
    PartialMip { origin: [u32; 3], extent: [u32; 3], mip_size: [u32; 3] },
    #[error("a copy between {format} textures takes all aspects, not only {aspect:?}")]
    NotAllAspects { aspect: Aspect, format: Format },
    #[error("the buffer offset {offset} is not a multiple of 4")]
    OffsetAlignment { offset: u64 },
    #[error(
        "the buffer offset {offset} is not a multiple of the {bytes} bytes of a texel or block"
    )]
    TexelAlignment { offset: u64, bytes: u32 },
    #[error("bytes_per_row is {bytes_per_row}, not a multiple of 256")]
    BytesPerRowAlignment { bytes_per_row: u32 },
    #[error("the copy needs {needed} bytes, but the data has {size}")]
    DataTooShort { needed: u64, size: u64 },
}
