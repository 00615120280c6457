//! A box of texels inside one mip.

use std::ops::Range;

use super::{Aspect, InvalidCopy, Target, TextureDescription, WebGpuViolation};
use crate::TextureDescriptor;

/// Where in a texture a copy starts: `GPUTexelCopyTextureInfo` without the texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The mip level.
    pub mip: u32,
    /// x, y and the first layer. Row 0 is GL's row 0.
    pub origin: [u32; 3],
    /// The aspect.
    pub aspect: Aspect,
}

impl From<Aspect> for Place {
    /// The first texel of mip 0.
    fn from(aspect: Aspect) -> Self {
        Self { aspect, ..Self::default() }
    }
}

/// The part of a texture that a copy reads or overwrites, for a layer's lazy zero-initialisation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subresources {
    /// [`Aspect::All`] only where the format has both aspects and the copy takes both.
    pub aspect: Aspect,
    /// The mip level.
    pub mip: u32,
    /// The layers. Empty when the copy has no texels.
    pub layers: Range<u32>,
    /// Whether the copy covers every texel of those layers.
    pub whole: bool,
}

/// A box that is known to lie inside its texture, so no coordinate exceeds `MAX_SIZE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub texture: TextureDescriptor,
    pub is_renderbuffer: bool,
    pub aspect: Aspect,
    pub mip: u32,
    pub origin: [u32; 3],
    pub size: [u32; 3],
}

impl Region {
    pub fn new(
        texture: &TextureDescription,
        place: Place,
        size: [u32; 3],
    ) -> Result<Self, InvalidCopy> {
        texture.validate()?;
        let Place { mip, origin, aspect } = place;
        if mip >= texture.mips {
            return Err(InvalidCopy::NoSuchMip { mip, mips: texture.mips });
        }
        let format = texture.format;
        let aspect = aspect.resolve(format).ok_or(InvalidCopy::NoSuchAspect { aspect, format })?;
        let mip_size = texture.mip_size(mip);
        let fits = |axis: usize| {
            origin[axis].checked_add(size[axis]).is_some_and(|end| end <= mip_size[axis])
        };
        if !(0..3).all(fits) {
            return Err(InvalidCopy::OutOfBounds { origin, extent: size, mip_size });
        }
        let is_renderbuffer = texture.target == Target::Renderbuffer;
        Ok(Self { texture: texture.descriptor(), is_renderbuffer, aspect, mip, origin, size })
    }

    /// The kind of GL object. The slices of a 3D texture count as layers.
    pub fn target(&self) -> Target {
        let own = self.texture.dimension.target().unwrap_or(Target::D2Array);
        if self.is_renderbuffer { Target::Renderbuffer } else { own }
    }

    pub fn gl_target(&self) -> u32 {
        if self.is_renderbuffer { glow::RENDERBUFFER } else { self.texture.gl_target() }
    }

    pub fn is_empty(&self) -> bool {
        self.size.contains(&0)
    }

    pub fn texels(&self) -> u64 {
        self.size.into_iter().map(u64::from).product()
    }

    pub fn corner(&self) -> [u32; 2] {
        [self.origin[0], self.origin[1]]
    }

    pub fn area(&self) -> [u32; 2] {
        [self.size[0], self.size[1]]
    }

    pub fn layers(&self) -> Range<u32> {
        self.origin[2]..self.origin[2] + self.size[2]
    }

    pub fn is_whole(&self) -> bool {
        self.size[..2] == self.texture.mip_size(self.mip)[..2]
    }

    pub fn subresources(&self) -> Subresources {
        let layers = if self.is_empty() { 0..0 } else { self.layers() };
        Subresources { aspect: self.aspect, mip: self.mip, layers, whole: self.is_whole() }
    }

    pub fn check_whole(&self) -> Result<(), WebGpuViolation> {
        let mip_size = self.texture.mip_size(self.mip);
        let partial =
            WebGpuViolation::PartialMip { origin: self.origin, extent: self.size, mip_size };
        if self.is_whole() { Ok(()) } else { Err(partial) }
    }

    /// Cuts the box into parts no larger than `tile`, each with its offset from this box's origin.
    pub fn split(self, tile: [u32; 3]) -> impl Iterator<Item = ([u32; 3], Self)> {
        let steps = move |axis: usize| (0..self.size[axis]).step_by(tile[axis].max(1) as usize);
        let offsets = steps(2)
            .flat_map(move |z| steps(1).flat_map(move |y| steps(0).map(move |x| [x, y, z])));
        offsets.map(move |offset| {
            let origin = std::array::from_fn(|axis| self.origin[axis] + offset[axis]);
            let size = std::array::from_fn(|axis| tile[axis].min(self.size[axis] - offset[axis]));
            (offset, Self { origin, size, ..self })
        })
    }
}
