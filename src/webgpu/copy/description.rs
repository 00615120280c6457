//! A texture, without its GL name.

use super::{InvalidCopy, Storage};
use crate::{
    DepthStencilFormat, TextureDescriptor, TextureFormat, TextureUsages, TextureViewDimension,
};

/// The largest width, height and layer count that a description may have.
pub const MAX_SIZE: u32 = 1 << 16;

/// How many mips a texture can have, given the sides that shrink from mip to mip.
pub(crate) fn most_mips(sides: &[u32], samples: u32) -> u32 {
    let longest = sides.iter().copied().fold(1, u32::max);
    if samples > 1 { 1 } else { longest.ilog2() + 1 }
}

pub(crate) fn is_valid_size(size: [u32; 3]) -> bool {
    size.iter().all(|side| (1..=MAX_SIZE).contains(side))
}

/// The kind of GL object behind a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// `TEXTURE_2D`, or `TEXTURE_2D_MULTISAMPLE` with more than one sample.
    D2,
    /// `TEXTURE_2D_ARRAY`
    D2Array,
    /// `TEXTURE_CUBE_MAP`. Its six faces are its layers.
    Cube,
    /// `TEXTURE_CUBE_MAP_ARRAY`. Each face is a layer.
    CubeArray,
    /// `RENDERBUFFER`
    Renderbuffer,
}

impl Target {
    /// The kind of object that is bound to this GL target, if it can hold depth or stencil.
    pub const fn from_gl(target: u32) -> Option<Self> {
        match target {
            glow::TEXTURE_2D | glow::TEXTURE_2D_MULTISAMPLE => Some(Self::D2),
            glow::TEXTURE_2D_ARRAY => Some(Self::D2Array),
            glow::TEXTURE_CUBE_MAP => Some(Self::Cube),
            glow::TEXTURE_CUBE_MAP_ARRAY => Some(Self::CubeArray),
            glow::RENDERBUFFER => Some(Self::Renderbuffer),
            _ => None,
        }
    }

    pub(crate) const fn to_gl(self, samples: u32) -> u32 {
        match self {
            Self::D2 if samples > 1 => glow::TEXTURE_2D_MULTISAMPLE,
            Self::D2 => glow::TEXTURE_2D,
            Self::D2Array => glow::TEXTURE_2D_ARRAY,
            Self::Cube => glow::TEXTURE_CUBE_MAP,
            Self::CubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
            Self::Renderbuffer => glow::RENDERBUFFER,
        }
    }

    /// Whether an object of this kind can have this width, height and number of layers.
    pub(crate) fn fits(self, [width, height, layers]: [u32; 3]) -> bool {
        match self {
            Self::D2 | Self::Renderbuffer => layers == 1,
            Self::D2Array => true,
            Self::Cube => width == height && layers == 6,
            Self::CubeArray => width == height && layers % 6 == 0,
        }
    }
}

/// What a host's texture is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureDescription {
    /// The kind of GL object.
    pub target: Target,
    /// The format that WebGPU sees.
    pub format: DepthStencilFormat,
    /// The format that GL holds: one of [`Storage::choices`].
    pub storage: Storage,
    /// Width, height and layers of mip 0.
    pub size: [u32; 3],
    /// How many mips there are. In a mutable texture, each of them has been given storage.
    pub mips: u32,
    /// Samples per texel.
    pub samples: u32,
}

impl TextureDescription {
    /// One mip and one sample, in the format's own storage.
    pub const fn new(target: Target, format: DepthStencilFormat, size: [u32; 3]) -> Self {
        Self { target, format, storage: Storage::choices(format)[0], size, mips: 1, samples: 1 }
    }

    /// Width, height and layers of `mip`.
    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        self.descriptor().mip_size(mip)
    }

    /// The GL target that the object is bound to.
    pub const fn gl_target(&self) -> u32 {
        self.target.to_gl(self.samples)
    }

    /// The same in the crate's one form. It has every usage, since copies leave that to the host.
    pub(crate) fn descriptor(&self) -> TextureDescriptor {
        let Self { target, format, storage, size, mips, samples } = *self;
        let dimension = match target {
            Target::D2 | Target::Renderbuffer => TextureViewDimension::D2,
            Target::D2Array => TextureViewDimension::D2Array,
            Target::Cube => TextureViewDimension::Cube,
            Target::CubeArray => TextureViewDimension::CubeArray,
        };
        let format = TextureFormat::DepthStencil(format, storage);
        let plain = TextureDescriptor::new(format, size, TextureUsages::all());
        TextureDescriptor { mips, samples, dimension, ..plain }
    }

    /// Whether GL could hold such a texture. Every copy checks this, and so can `createTexture`.
    pub fn validate(&self) -> Result<(), InvalidCopy> {
        let Self { target, format, storage, size, mips, samples } = *self;
        if !Storage::choices(format).contains(&storage) {
            return Err(InvalidCopy::Storage { format, storage });
        }
        if !is_valid_size(size) {
            return Err(InvalidCopy::TextureSize { size });
        }
        if !target.fits(size) {
            return Err(InvalidCopy::TargetShape { target, size });
        }
        if samples == 0 || (samples > 1 && !matches!(target, Target::D2 | Target::Renderbuffer)) {
            return Err(InvalidCopy::SampleCount { target, samples });
        }
        let most = if target == Target::Renderbuffer { 1 } else { most_mips(&size[..2], samples) };
        if !(1..=most).contains(&mips) {
            return Err(InvalidCopy::MipCount { mips, most });
        }
        Ok(())
    }
}
