//! Copies from texture to texture.

use super::{
    Aspect, InvalidCopy, Place, Region, Subresources, TextureDescription, WebGpuViolation,
};

/// A valid copy between textures of one format, as in `copyTextureToTexture`.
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
        (source, from): (&TextureDescription, Place),
        (destination, to): (&TextureDescription, Place),
        extent: [u32; 3],
    ) -> Result<Self, InvalidCopy> {
        let copy = Self {
            source: Region::new(source, from, extent)?,
            destination: Region::new(destination, to, extent)?,
        };
        let format = source.format;
        if format != destination.format {
            return Err(InvalidCopy::FormatMismatch { from: format, to: destination.format });
        }
        if source.samples != destination.samples {
            return Err(InvalidCopy::SampleMismatch {
                from: source.samples,
                to: destination.samples,
            });
        }
        let (from, to) = (copy.source.aspect, copy.destination.aspect);
        if from != to {
            return Err(InvalidCopy::AspectMismatch { from, to });
        }
        Ok(copy)
    }

    /// A copy between mips or layers of one texture, which must not share any.
    pub fn within(
        texture: &TextureDescription,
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
        if self.source.mip == self.destination.mip && layer < from.end.min(to.end) {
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
