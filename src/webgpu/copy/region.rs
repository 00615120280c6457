//! A box of texels inside one mip.

use std::ops::Range;

use super::description::Subject;
use super::{Aspect, InvalidCopy, Target, WebGpuViolation};
use crate::webgpu::require;
use crate::{DescribesTexture, TextureDescriptor};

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
    /// [`Aspect::All`] only for colour, or where the format has both aspects and the copy takes both.
    pub aspect: Aspect,
    /// The mip level.
    pub mip: u32,
    /// The layers. Empty when the copy has no texels.
    pub layers: Range<u32>,
    /// Whether the copy covers every texel of those layers.
    pub whole: bool,
}

/// A box that is known to lie inside its texture, so no coordinate exceeds `MAX_SIZE`.
///
/// It counts in blocks, so that only GL's own calls can tell a compressed format from any other.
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
        texture: &impl DescribesTexture,
        place: Place,
        extent: [u32; 3],
    ) -> Result<Self, InvalidCopy> {
        texture.subject().validate().and_then(|()| Self::inside(texture, place, extent))
    }

    /// As [`new`](Self::new), of a texture that is known to be valid.
    pub fn inside(
        texture: &impl DescribesTexture,
        Place { mip, origin, aspect }: Place,
        extent: [u32; 3],
    ) -> Result<Self, InvalidCopy> {
        let Subject { texture, is_renderbuffer } = texture.subject();
        require!(mip < texture.mips, InvalidCopy::NoSuchMip { mip, mips: texture.mips });
        let aspect =
            texture.format.resolve(aspect).ok_or(match texture.format.depth_stencil() {
                Some(format) => InvalidCopy::NoSuchAspect { aspect, format },
                None => InvalidCopy::ColorAspect { aspect },
            })?;
        let (mip_size, [width, height, _]) =
            (texture.physical_mip_size(mip), texture.format.block());
        let fits = |axis: usize| {
            origin[axis].checked_add(extent[axis]).is_some_and(|end| end <= mip_size[axis])
        };
        require!((0..3).all(fits), InvalidCopy::OutOfBounds { origin, extent, mip_size });
        require!(
            [origin, extent].iter().all(|[x, y, _]| x % width == 0 && y % height == 0),
            InvalidCopy::PartialBlock { origin, extent, block: [width, height] }
        );
        Ok(Self { is_renderbuffer, aspect, ..Self::of(texture, mip, origin, extent) })
    }

    /// Every aspect of a box of texels that lies inside a mip, and starts with a block.
    pub fn of(texture: TextureDescriptor, mip: u32, origin: [u32; 3], extent: [u32; 3]) -> Self {
        let (aspect, block) =
            (texture.format.resolve(Aspect::All).unwrap_or_default(), texture.format.block());
        let [origin, size] = [origin, extent]
            .map(|texels| std::array::from_fn(|axis| texels[axis].div_ceil(block[axis])));
        Self { texture, is_renderbuffer: false, aspect, mip, origin, size }
    }

    /// The origin and the size in texels, as GL takes them: without what lies past the mip's edge.
    pub fn in_texels(&self) -> [[u32; 3]; 2] {
        let (block, mip_size) = (self.texture.format.block(), self.texture.mip_size(self.mip));
        let origin: [u32; 3] = std::array::from_fn(|axis| self.origin[axis] * block[axis]);
        let room = |axis: usize| mip_size[axis].saturating_sub(origin[axis]);
        [origin, std::array::from_fn(|axis| room(axis).min(self.size[axis] * block[axis]))]
    }

    /// Whether the box has a block that is only partly inside the mip.
    pub fn is_ragged(&self) -> bool {
        self.in_texels()[1]
            .iter()
            .zip(self.texture.format.block())
            .any(|(side, block)| side % block != 0)
    }

    pub fn target(&self) -> Target {
        Subject { texture: self.texture, is_renderbuffer: self.is_renderbuffer }.target()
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
        self.size[..2] == self.texture.mip_blocks(self.mip)[..2]
    }

    pub fn subresources(&self) -> Subresources {
        let layers = if self.is_empty() { 0..0 } else { self.layers() };
        Subresources { aspect: self.aspect, mip: self.mip, layers, whole: self.is_whole() }
    }

    /// WebGPU copies depth, stencil and samples only a whole mip at a time.
    pub fn check_whole(&self) -> Result<(), WebGpuViolation> {
        let mip_size = self.texture.mip_size(self.mip);
        let takes_boxes = self.texture.format.color().is_some() && self.texture.samples == 1;
        let partial =
            WebGpuViolation::PartialMip { origin: self.origin, extent: self.size, mip_size };
        if takes_boxes || self.is_whole() { Ok(()) } else { Err(partial) }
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
