//! Copies from texture to texture.

use super::{Aspect, DescribesTexture, InvalidCopy, Place, Region, Subresources, WebGpuViolation};
use crate::webgpu::require;
use crate::{ColorFormat, TextureDescriptor, TextureFormat, TextureViewDimension};

/// A valid copy between textures of one format, with or without `-srgb`, as in `copyTextureToTexture`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureCopy {
    pub(crate) source: Region,
    pub(crate) destination: Region,
}

impl TextureCopy {
    /// A copy between two textures. Checks bounds, formats, aspects and sample counts. Rectangles,
    /// and one aspect of a format with two, are fine here and are left for
    /// [`check_webgpu`](Self::check_webgpu). The other aspect keeps every bit.
    pub fn new(
        (source, from): (&impl DescribesTexture, Place),
        (destination, to): (&impl DescribesTexture, Place),
        extent: [u32; 3],
    ) -> Result<Self, InvalidCopy> {
        let copy = Self {
            source: Region::new(source, from, extent)?,
            destination: Region::new(destination, to, extent)?,
        };
        Self::check_alike([&copy.source.texture, &copy.destination.texture])?;
        let (from, to) = (copy.source.aspect, copy.destination.aspect);
        require!(from == to, InvalidCopy::AspectMismatch { from, to });
        Ok(copy)
    }

    pub(crate) fn check_alike(textures: [&TextureDescriptor; 2]) -> Result<(), InvalidCopy> {
        let formats @ [from, to] = textures.map(|texture| texture.format);
        if let [Some(from), Some(to)] = formats.map(TextureFormat::depth_stencil) {
            require!(from == to, InvalidCopy::FormatMismatch { from, to });
        }
        let plain = formats.map(|format| format.color().map(ColorFormat::without_srgb));
        require!(plain[0] == plain[1], InvalidCopy::ColorMismatch { from, to });
        let [from, to] = textures.map(|texture| texture.samples);
        require!(from == to, InvalidCopy::SampleMismatch { from, to });
        Ok(())
    }

    /// A copy between mips or layers of one texture, which must not share any.
    pub fn within(
        texture: &impl DescribesTexture,
        from: Place,
        to: Place,
        extent: [u32; 3],
    ) -> Result<Self, InvalidCopy> {
        let copy = Self::new((texture, from), (texture, to), extent)?;
        copy.check_disjoint()?;
        Ok(copy)
    }

    pub(crate) fn check_disjoint(&self) -> Result<(), InvalidCopy> {
        let (from, to) = (self.source.layers(), self.destination.layers());
        let layer = from.start.max(to.start);
        // The slices of a 3D mip are one subresource.
        let is_shared = layer < from.end.min(to.end)
            || self.source.texture.dimension == TextureViewDimension::D3;
        if self.source.mip == self.destination.mip && is_shared {
            return Err(InvalidCopy::SharedSubresource { mip: self.source.mip, layer });
        }
        Ok(())
    }

    /// Whether the destination has another aspect, which the copy must leave alone.
    pub(crate) fn is_one_of_two_aspects(&self) -> bool {
        Some(self.source.aspect) != self.source.texture.format.resolve(Aspect::All)
    }

    /// The rest of WebGPU's rules: with the constructor, its whole verdict on the copy's shape.
    pub fn check_webgpu(&self) -> Result<(), WebGpuViolation> {
        if let Some(format) = self.source.texture.format.depth_stencil()
            && self.is_one_of_two_aspects()
        {
            let aspect = self.source.aspect;
            return Err(WebGpuViolation::NotAllAspects { aspect, format });
        }
        self.source.check_whole()?;
        self.destination.check_whole()
    }

    /// What the copy reads.
    pub fn reads(&self) -> Subresources {
        self.source.subresources()
    }

    /// What the copy overwrites.
    pub fn overwrites(&self) -> Subresources {
        self.destination.subresources()
    }
}
