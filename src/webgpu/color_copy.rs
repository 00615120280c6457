//! `copyTextureToTexture` for colour formats.

use super::copy::Region;
use super::{ColorCopyError as Error, HostTexture, TextureUsages, require};
use crate::{InvalidCopy, Place, TextureCopy};

/// `GPUTexelCopyTextureInfo`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelCopyTexture {
    /// The texture.
    pub texture: HostTexture,
    /// `mipLevel`
    pub mip: u32,
    /// The first texel, and its layer or slice.
    pub origin: [u32; 3],
}

/// A valid copy between colour textures, for [`Device::copy_color`](crate::pipeline::Device::copy_color).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColorCopy {
    pub(crate) ends: [TexelCopyTexture; 2],
    pub(crate) size: [u32; 3],
}

impl ColorCopy {
    /// Applies the rules of `copyTextureToTexture`: those of a [`TextureCopy`], and the usages. It needs
    /// no context.
    pub fn new(
        source: TexelCopyTexture,
        destination: TexelCopyTexture,
        size: [u32; 3],
    ) -> Result<Self, Error> {
        let textures = [&source.texture.descriptor, &destination.texture.descriptor];
        let formats = textures.map(|texture| texture.format);
        require!(formats[0].color().is_some(), Error::Formats(formats));
        TextureCopy::check_alike(textures).map_err(|why| match why {
            InvalidCopy::SampleMismatch { from, to } => Error::SampleCounts([from, to]),
            _ => Error::Formats(formats),
        })?;
        let copy = TextureCopy {
            source: source.region("source", TextureUsages::COPY_SRC, size)?,
            destination: destination.region("destination", TextureUsages::COPY_DST, size)?,
        };
        let is_apart =
            source.texture.raw != destination.texture.raw || copy.check_disjoint().is_ok();
        require!(is_apart, Error::Overlap);
        Ok(Self { ends: [source, destination], size })
    }
}

impl TexelCopyTexture {
    fn region(
        &self,
        end: &'static str,
        needed: TextureUsages,
        size: [u32; 3],
    ) -> Result<Region, Error> {
        let Self { texture, mip, origin } = *self;
        require!(texture.descriptor.usage.contains(needed), Error::Usage { end, needed });
        let region = Region::inside(&texture, Place { mip, origin, ..Place::default() }, size);
        let region = region.map_err(|why| match why {
            InvalidCopy::NoSuchMip { mip, mips } => Error::Mip { end, mip, mips },
            InvalidCopy::OutOfBounds { mip_size, .. } => {
                Error::Bounds { end, origin, size, mip_size }
            }
            why => Error::Invalid { end, why },
        })?;
        region.check_whole().map(|()| region).map_err(|_| Error::PartOfMultisampled { end })
    }
}
