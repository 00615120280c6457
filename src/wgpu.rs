//! Conversions from the types of wgpu 31, for a host inside wgpu-hal or on top of wgpu.
//!
//! | From `wgpu_types` | To | By |
//! |---|---|---|
//! | `TextureFormat` | [`DepthStencilFormat`] | `TryFrom` |
//! | `TextureAspect` | [`Aspect`] | `TryFrom` |
//! | `TexelCopyTextureInfo` | [`Place`] | `TryFrom` |
//! | `TexelCopyBufferLayout` | [`Layout`] | `From` |
//! | `Extent3d` | `[u32; 3]` | [`extent`] |
//! | A texture's properties | [`TextureDescription`] | [`describe`] |
//!
//! Inside wgpu-hal, [`write()`], [`read`] and [`copy`] each run one of its commands.

mod transfer;

pub use transfer::{Buffer, Image, copy, read, write};
use wgpu_types::{
    Extent3d, Origin3d, TexelCopyBufferLayout, TexelCopyTextureInfo, TextureAspect, TextureFormat,
};

use crate::{
    Aspect, DepthStencilFormat, Layout, LazyBlitter, Place, Storage, Target, TextureCopy,
    TextureDescription,
};

/// A value that no depth/stencil texture has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and field mean")]
pub enum NotDepthStencil {
    #[error("the format {0:?} has neither depth nor stencil")]
    Format(TextureFormat),
    #[error("a depth/stencil texture has no aspect {0:?}")]
    Aspect(TextureAspect),
    #[error("a depth/stencil texture cannot have the GL target {0:#x}")]
    Target(u32),
    #[error("the GL internal format {0:#x} has neither depth nor stencil")]
    InternalFormat(u32),
}

/// Describes a texture of wgpu's GL backend. `target` and `internal_format` are the GL constants
/// that it was allocated with; a renderbuffer's target is `RENDERBUFFER`.
///
/// The description has one sample, because wgpu-hal does not keep the count.
pub fn describe(
    format: TextureFormat,
    size: [u32; 3],
    mips: u32,
    target: u32,
    internal_format: u32,
) -> Result<TextureDescription, NotDepthStencil> {
    Ok(TextureDescription {
        format: format.try_into()?,
        target: Target::from_gl(target).ok_or(NotDepthStencil::Target(target))?,
        storage: Storage::from_gl(internal_format)
            .ok_or(NotDepthStencil::InternalFormat(internal_format))?,
        size,
        mips,
        samples: 1,
    })
}

/// Whether `Stencil8` textures must be allocated as `Depth24PlusStencil8` on the blitter's context.
pub fn packs_stencil8(blitter: &LazyBlitter) -> bool {
    blitter.support().storage(DepthStencilFormat::Stencil8) != Storage::Stencil8
}

/// Width, height and layers.
pub fn extent(size: impl Into<Extent3d>) -> [u32; 3] {
    let Extent3d { width, height, depth_or_array_layers } = size.into();
    [width, height, depth_or_array_layers]
}

/// wgpu-core splits each copy of a packed format into one of depth and then one of stencil. This
/// makes each such pair one copy again, which GL does in half the time.
pub fn join_aspects(copies: &mut Vec<TextureCopy>) {
    let with_aspect = |mut copy: TextureCopy, aspect| {
        (copy.source.aspect, copy.destination.aspect) = (aspect, aspect);
        copy
    };
    copies.dedup_by(|second, first| {
        let is_pair =
            first.source.aspect == Aspect::Depth && *second == with_aspect(*first, Aspect::Stencil);
        if is_pair {
            *first = with_aspect(*first, Aspect::All);
        }
        is_pair
    });
}

impl TryFrom<TextureFormat> for DepthStencilFormat {
    type Error = NotDepthStencil;

    fn try_from(format: TextureFormat) -> Result<Self, Self::Error> {
        match format {
            TextureFormat::Stencil8 => Ok(Self::Stencil8),
            TextureFormat::Depth16Unorm => Ok(Self::Depth16Unorm),
            TextureFormat::Depth24Plus => Ok(Self::Depth24Plus),
            TextureFormat::Depth24PlusStencil8 => Ok(Self::Depth24PlusStencil8),
            TextureFormat::Depth32Float => Ok(Self::Depth32Float),
            TextureFormat::Depth32FloatStencil8 => Ok(Self::Depth32FloatStencil8),
            other => Err(NotDepthStencil::Format(other)),
        }
    }
}

impl TryFrom<TextureAspect> for Aspect {
    type Error = NotDepthStencil;

    fn try_from(aspect: TextureAspect) -> Result<Self, Self::Error> {
        match aspect {
            TextureAspect::All => Ok(Self::All),
            TextureAspect::DepthOnly => Ok(Self::Depth),
            TextureAspect::StencilOnly => Ok(Self::Stencil),
            other => Err(NotDepthStencil::Aspect(other)),
        }
    }
}

impl<T> TryFrom<TexelCopyTextureInfo<T>> for Place {
    type Error = NotDepthStencil;

    fn try_from(info: TexelCopyTextureInfo<T>) -> Result<Self, Self::Error> {
        let Origin3d { x, y, z } = info.origin;
        Ok(Self { mip: info.mip_level, origin: [x, y, z], aspect: info.aspect.try_into()? })
    }
}

impl From<TexelCopyBufferLayout> for Layout {
    fn from(layout: TexelCopyBufferLayout) -> Self {
        let TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image } = layout;
        Self { offset, bytes_per_row, rows_per_image }
    }
}
