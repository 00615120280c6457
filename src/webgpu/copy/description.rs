//! A texture, without its GL name.

use super::{InvalidCopy, Storage};
use crate::webgpu::require;
use crate::{
    DepthStencilFormat, HostTexture, TextureDescriptor, TextureFormat, TextureUsages,
    TextureViewDimension,
};

/// The largest width, height and layer count that a description may have.
pub const MAX_SIZE: u32 = 1 << 16;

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

/// What a host's depth/stencil texture is.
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
    fn descriptor(&self) -> TextureDescriptor {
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
        self.subject().validate()
    }
}

/// What the constructor of a copy takes for a texture: a [`HostTexture`], a [`TextureDescriptor`] or a
/// [`TextureDescription`]. A descriptor alone stands for a GL texture, and never for a renderbuffer.
pub trait DescribesTexture {
    #[doc(hidden)]
    fn subject(&self) -> Subject;
}

impl DescribesTexture for TextureDescriptor {
    fn subject(&self) -> Subject {
        Subject { texture: *self, is_renderbuffer: false }
    }
}

impl DescribesTexture for HostTexture {
    fn subject(&self) -> Subject {
        Subject { texture: self.descriptor, is_renderbuffer: self.is_renderbuffer() }
    }
}

impl DescribesTexture for TextureDescription {
    fn subject(&self) -> Subject {
        Subject { texture: self.descriptor(), is_renderbuffer: self.target == Target::Renderbuffer }
    }
}

impl<T: std::ops::Deref<Target: DescribesTexture>> DescribesTexture for T {
    fn subject(&self) -> Subject {
        (**self).subject()
    }
}

/// All that a copy knows of a texture.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    pub(super) texture: TextureDescriptor,
    pub(super) is_renderbuffer: bool,
}

impl Subject {
    /// The kind of GL object. The slices of a 3D texture count as layers.
    pub(super) fn target(&self) -> Target {
        let own = self.texture.dimension.target().unwrap_or(Target::D2Array);
        if self.is_renderbuffer { Target::Renderbuffer } else { own }
    }

    pub(super) fn validate(&self) -> Result<(), InvalidCopy> {
        let TextureDescriptor { format, size, mips, samples, dimension, .. } = self.texture;
        let target = self.target();
        if let TextureFormat::DepthStencil(format, storage) = format {
            require!(
                Storage::choices(format).contains(&storage),
                InvalidCopy::Storage { format, storage }
            );
        }
        require!(is_valid_size(size), InvalidCopy::TextureSize { size });
        require!(
            target.fits(size) && dimension.fits(size),
            InvalidCopy::TargetShape { target, size }
        );
        let is_compressed = format.block() != [1; 3];
        require!(
            self.texture.has_dimension() && !(is_compressed && self.is_renderbuffer),
            InvalidCopy::TargetFormat { format, dimension }
        );
        let can_have_samples =
            matches!(target, Target::D2 | Target::Renderbuffer) && !is_compressed;
        require!(
            samples == 1 || (samples > 1 && can_have_samples),
            InvalidCopy::SampleCount { target, samples }
        );
        let most = if self.is_renderbuffer { 1 } else { self.texture.most_mips() };
        require!((1..=most).contains(&mips), InvalidCopy::MipCount { mips, most });
        Ok(())
    }
}
