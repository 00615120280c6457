//! `copyTextureToTexture` for colour formats.

use super::{
    ColorCopyError as Error, ColorFormat, HostTexture, TextureUsages, TextureViewDimension, require,
};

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
    /// Applies the rules of `copyTextureToTexture`. It needs no context.
    pub fn new(
        source: TexelCopyTexture,
        destination: TexelCopyTexture,
        size: [u32; 3],
    ) -> Result<Self, Error> {
        let ends = [source, destination];
        let formats = ends.map(|end| end.texture.descriptor.format);
        let [from, to] = formats.map(|format| format.color().map(ColorFormat::without_srgb));
        require!(from.is_some() && from == to, Error::Formats(formats));
        let samples = ends.map(|end| end.texture.descriptor.samples);
        require!(samples[0] == samples[1], Error::SampleCounts(samples));
        source.check("source", TextureUsages::COPY_SRC, size)?;
        destination.check("destination", TextureUsages::COPY_DST, size)?;

        // The slices of a 3D mip are one subresource.
        let shares_layer = source.texture.descriptor.dimension == TextureViewDimension::D3
            || source.origin[2].abs_diff(destination.origin[2]) < size[2];
        let shares_mip =
            (source.texture.raw, source.mip) == (destination.texture.raw, destination.mip);
        require!(!(shares_mip && shares_layer), Error::Overlap);
        Ok(Self { ends, size })
    }
}

impl TexelCopyTexture {
    fn check(&self, end: &'static str, needed: TextureUsages, size: [u32; 3]) -> Result<(), Error> {
        let Self { texture: HostTexture { descriptor, .. }, mip, origin } = *self;
        require!(descriptor.usage.contains(needed), Error::Usage { end, needed });
        require!(mip < descriptor.mips, Error::Mip { end, mip, mips: descriptor.mips });
        let mip_size = descriptor.mip_size(mip);
        let fits = |axis: usize| origin[axis].saturating_add(size[axis]) <= mip_size[axis];
        require!((0..3).all(fits), Error::Bounds { end, origin, size, mip_size });
        require!(
            descriptor.samples == 1 || size[..2] == mip_size[..2],
            Error::PartOfMultisampled { end }
        );
        Ok(())
    }
}
