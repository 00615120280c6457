//! The host's textures.

use TextureViewDimension::{Cube, CubeArray, D1, D2, D2Array, D3};

use super::copy::{Region, is_valid_size};
use super::{Aspect, ColorFormat, DepthStencilFormat, Features, Storage, Unsupported, require};
use crate::{Target, Texture, TextureDescription};

/// Why there is no texture, view or sampler.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum ResourceError {
    #[error("size: no {dimension:?} texture or view has the size {size:?}")]
    Shape { dimension: TextureViewDimension, size: [u32; 3] },
    #[error("mipLevelCount: {mips} is not from 1 to {most}")]
    MipCount { mips: u32, most: u32 },
    #[error(
        "sampleCount: {samples} is neither 1, nor 4 on a 2d attachment whose format and usage allow it"
    )]
    SampleCount { samples: u32 },
    #[error("format: a {dimension:?} texture cannot be {format:?}")]
    Format { format: TextureFormat, dimension: TextureViewDimension },
    #[error("format: {format} needs a feature that the device lacks")]
    FormatFeature { format: ColorFormat },
    #[error("size: {size:?} is not a whole number of blocks of {block:?}")]
    Blocks { size: [u32; 3], block: [u32; 2] },
    #[error("usage: this texture cannot have the usage {usage:?}")]
    Usage { usage: TextureUsages },

    #[error("format: a view of this {texture:?} texture cannot be {view:?}")]
    ViewFormat { view: TextureFormat, texture: TextureFormat },
    #[error("aspect: {format:?} has no {aspect:?} aspect")]
    ViewAspect { aspect: Aspect, format: TextureFormat },
    #[error("dimension: a {texture:?} texture has no {view:?} view")]
    ViewDimension { view: TextureViewDimension, texture: TextureViewDimension },
    #[error("mipLevelCount: {count} mips from {base} are not among the texture's {mips}")]
    ViewMips { base: u32, count: u32, mips: u32 },
    #[error("arrayLayerCount: {count} layers from {base} are not among the texture's {layers}")]
    ViewLayers { base: u32, count: u32, layers: u32 },

    #[error("lodMinClamp: {min} is not from 0 to lodMaxClamp, {max}")]
    LodClamp { min: f32, max: f32 },
    #[error("maxAnisotropy: {0} is 0, or is above 1 with a filter that is not linear")]
    Anisotropy(u16),

    #[error("GL made no object: {0}")]
    NoObject(String),
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
}

bitflags::bitflags! {
    /// `GPUTextureUsageFlags`
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct TextureUsages: u32 {
        /// `COPY_SRC`
        const COPY_SRC = 1 << 0;
        /// `COPY_DST`
        const COPY_DST = 1 << 1;
        /// `TEXTURE_BINDING`
        const TEXTURE_BINDING = 1 << 2;
        /// `STORAGE_BINDING`
        const STORAGE_BINDING = 1 << 3;
        /// `RENDER_ATTACHMENT`
        const RENDER_ATTACHMENT = 1 << 4;
    }
}

/// `GPUTextureFormat`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureFormat {
    /// A colour format.
    Color(ColorFormat),
    /// A depth/stencil format, and the storage that GL holds it in.
    DepthStencil(DepthStencilFormat, Storage),
}

impl std::fmt::Display for TextureFormat {
    /// WebGPU's name of the format.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Color(format) => format.fmt(out),
            Self::DepthStencil(format, _) => format.fmt(out),
        }
    }
}

impl From<ColorFormat> for TextureFormat {
    fn from(format: ColorFormat) -> Self {
        Self::Color(format)
    }
}

impl From<DepthStencilFormat> for TextureFormat {
    /// The format in its own storage.
    fn from(format: DepthStencilFormat) -> Self {
        Self::DepthStencil(format, Storage::choices(format)[0])
    }
}

impl TextureFormat {
    /// The depth/stencil format whose own storage this is.
    pub(crate) const fn of(storage: Storage) -> Self {
        Self::DepthStencil(storage.format(), storage)
    }

    pub(crate) fn storage(self) -> Option<Storage> {
        match self {
            Self::Color(_) => None,
            Self::DepthStencil(_, storage) => Some(storage),
        }
    }

    /// The narrowest name for what `aspect` selects, if it selects anything.
    pub(crate) fn resolve(self, aspect: Aspect) -> Option<Aspect> {
        match self {
            Self::Color(_) => Some(aspect).filter(|aspect| *aspect == Aspect::All),
            Self::DepthStencil(format, _) => aspect.resolve(format),
        }
    }

    /// The width, height and depth of a block.
    pub(crate) fn block(self) -> [u32; 3] {
        let [width, height] = self.color().map_or([1, 1], ColorFormat::block);
        [width, height, 1]
    }

    /// The size of a texel of one aspect, or of a block, in linear memory.
    pub(crate) fn aspect_bytes(self, aspect: Aspect) -> u32 {
        match self {
            Self::Color(format) => format.size(),
            Self::DepthStencil(_, storage) => storage.aspect_bytes(aspect),
        }
    }

    /// The size of a whole texel or block, as a driver is likely to keep it.
    pub(crate) fn texel_bytes(self) -> u32 {
        match self {
            Self::Color(format) => format.size(),
            Self::DepthStencil(_, storage) => storage.texel_bytes(),
        }
    }

    pub(crate) fn color(self) -> Option<ColorFormat> {
        match self {
            Self::Color(format) => Some(format),
            Self::DepthStencil(..) => None,
        }
    }

    pub(crate) fn depth_stencil(self) -> Option<DepthStencilFormat> {
        match self {
            Self::Color(_) => None,
            Self::DepthStencil(format, _) => Some(format),
        }
    }
}

/// `GPUTextureViewDimension`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureViewDimension {
    /// `1d`
    D1,
    /// `2d`
    D2,
    /// `2d-array`
    D2Array,
    /// `cube`
    Cube,
    /// `cube-array`
    CubeArray,
    /// `3d`
    D3,
}

impl TextureViewDimension {
    /// The kind of GL object that holds such a texture, unless it is `3d`.
    pub(crate) fn target(self) -> Option<Target> {
        match self {
            D1 | D2 => Some(Target::D2),
            D2Array => Some(Target::D2Array),
            Cube => Some(Target::Cube),
            CubeArray => Some(Target::CubeArray),
            D3 => None,
        }
    }

    pub(crate) fn gl_target(self, samples: u32) -> u32 {
        self.target().map_or(glow::TEXTURE_3D, |target| target.to_gl(samples))
    }

    /// Whether a texture or a view of this dimension can have this size.
    pub(super) fn fits(self, size: [u32; 3]) -> bool {
        (self != D1 || size[1] == 1) && self.target().is_none_or(|target| target.fits(size))
    }
}

/// `GPUTextureDescriptor`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureDescriptor {
    /// What a texel holds.
    pub format: TextureFormat,
    /// The width, the height, and the layers or depth of mip 0.
    pub size: [u32; 3],
    /// `mipLevelCount`
    pub mips: u32,
    /// `sampleCount`
    pub samples: u32,
    /// `textureBindingViewDimension`: the view that costs nothing. It decides the GL target.
    pub dimension: TextureViewDimension,
    /// What it may be used for.
    pub usage: TextureUsages,
    /// The member of `viewFormats` that is not `format`: the same with or without `-srgb`.
    pub view_format: Option<ColorFormat>,
}

impl TextureDescriptor {
    /// One mip and one sample. It is `2d` with one layer, and `2d-array` with more.
    pub fn new(format: impl Into<TextureFormat>, size: [u32; 3], usage: TextureUsages) -> Self {
        let dimension = if size[2] == 1 { D2 } else { D2Array };
        Self {
            format: format.into(),
            size,
            mips: 1,
            samples: 1,
            dimension,
            usage,
            view_format: None,
        }
    }

    /// A good [`dimension`](Self::dimension) for a `2d` texture that has no
    /// `textureBindingViewDimension`. Six square layers that shaders sample are usually a cube.
    pub fn likely_dimension(&self) -> TextureViewDimension {
        let is_sampled = self.usage.contains(TextureUsages::TEXTURE_BINDING)
            && !self.usage.contains(TextureUsages::STORAGE_BINDING);
        if is_sampled && Cube.fits(self.size) { Cube } else { self.default_view_dimension() }
    }

    /// The dimension that WebGPU gives a view whose descriptor names none.
    pub fn default_view_dimension(&self) -> TextureViewDimension {
        match self.dimension {
            D1 | D3 => self.dimension,
            _ if self.size[2] == 1 => D2,
            _ => D2Array,
        }
    }

    /// The width, the height, and the layers or depth of `mip`.
    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        let [width, height, depth] =
            self.size.map(|side| side.checked_shr(mip).unwrap_or(0).max(1));
        [width, height, if self.dimension == D3 { depth } else { self.size[2] }]
    }

    /// The same in blocks. The last of a row or a column may be only partly inside the mip.
    pub(crate) fn mip_blocks(&self, mip: u32) -> [u32; 3] {
        let (size, block) = (self.mip_size(mip), self.format.block());
        std::array::from_fn(|axis| size[axis].div_ceil(block[axis]))
    }

    /// [`mip_size`](Self::mip_size) rounded up to whole blocks: the extent of a copy of all of `mip`.
    pub fn physical_mip_size(&self, mip: u32) -> [u32; 3] {
        let (blocks, block) = (self.mip_blocks(mip), self.format.block());
        std::array::from_fn(|axis| blocks[axis].saturating_mul(block[axis]))
    }

    /// The GL target of a texture like this. A `1d` texture is a `TEXTURE_2D` of one row.
    pub fn gl_target(&self) -> u32 {
        self.dimension.gl_target(self.samples)
    }

    /// Applies the rules of `createTexture` on a device with `features`. The largest size is the
    /// context's to say.
    pub fn validate(&self, features: Features) -> Result<(), ResourceError> {
        let Self { format, size, mips, samples, dimension, usage, view_format } = *self;
        require!(
            is_valid_size(size) && dimension.fits(size),
            ResourceError::Shape { dimension, size }
        );
        let most = self.most_mips();
        require!((1..=most).contains(&mips), ResourceError::MipCount { mips, most });
        require!(self.has_dimension(), ResourceError::Format { format, dimension });

        let (is_renderable, is_storable) = match format {
            TextureFormat::Color(colour) => {
                let block = colour.block();
                require!(
                    features.contains(colour.feature()),
                    ResourceError::FormatFeature { format: colour }
                );
                require!(
                    size[0] % block[0] == 0 && size[1] % block[1] == 0,
                    ResourceError::Blocks { size, block }
                );
                (dimension != D1 && colour.is_renderable(features), colour.is_storable(features))
            }
            TextureFormat::DepthStencil(depth_stencil, storage) => {
                let is_enabled = depth_stencil != DepthStencilFormat::Depth32FloatStencil8
                    || features.contains(Features::DEPTH32FLOAT_STENCIL8);
                require!(
                    is_enabled && Storage::choices(depth_stencil).contains(&storage),
                    ResourceError::Format { format, dimension }
                );
                (true, false)
            }
        };
        let is_attachment = usage.contains(TextureUsages::RENDER_ATTACHMENT);
        let is_storage = usage.contains(TextureUsages::STORAGE_BINDING);
        require!(
            !usage.is_empty() && (is_renderable || !is_attachment) && (is_storable || !is_storage),
            ResourceError::Usage { usage }
        );
        let can_have_four = (dimension == D2 && is_attachment && !is_storage)
            && format.color().is_none_or(ColorFormat::is_multisampled);
        require!(
            samples == 1 || (samples == 4 && can_have_four),
            ResourceError::SampleCount { samples }
        );
        if let Some(view) = view_format {
            require!(
                format.color().map(ColorFormat::without_srgb) == Some(view.without_srgb()),
                ResourceError::ViewFormat { view: view.into(), texture: format }
            );
        }
        Ok(())
    }

    pub(super) fn most_mips(&self) -> u32 {
        let sides = &self.size[..if self.dimension == D3 { 3 } else { 2 }];
        let longest = sides.iter().copied().fold(1, u32::max);
        if self.samples > 1 || self.dimension == D1 { 1 } else { longest.ilog2() + 1 }
    }

    /// Only uncompressed colour can be `1d` or `3d`.
    pub(super) fn has_dimension(&self) -> bool {
        !matches!(self.dimension, D1 | D3)
            || self.format.color().is_some_and(|it| !it.is_compressed())
    }

    /// About how much memory the texture takes.
    pub(crate) fn bytes(&self) -> u64 {
        let texels = |mip| self.mip_blocks(mip).map(u64::from).iter().product::<u64>();
        (0..self.mips).map(texels).sum::<u64>()
            * u64::from(self.format.texel_bytes() * self.samples)
    }

    pub(crate) fn layers(&self) -> u32 {
        if self.dimension == D3 { 1 } else { self.size[2] }
    }
}

/// A `GPUTexture`, and the GL object behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HostTexture {
    /// The GL object. A renderbuffer can only be attached.
    pub raw: Texture,
    /// What it is.
    pub descriptor: TextureDescriptor,
}

impl HostTexture {
    pub(crate) fn is_renderbuffer(&self) -> bool {
        matches!(self.raw, Texture::Renderbuffer(_))
    }

    /// Every aspect of a box of texels that lies inside a mip, and starts with a block.
    pub(crate) fn region(&self, mip: u32, origin: [u32; 3], size: [u32; 3]) -> Region {
        Region {
            is_renderbuffer: self.is_renderbuffer(),
            ..Region::of(self.descriptor, mip, origin, size)
        }
    }

    pub(crate) fn gl_target(&self) -> u32 {
        match self.raw {
            Texture::Texture(_) => self.descriptor.gl_target(),
            Texture::Renderbuffer(_) => glow::RENDERBUFFER,
        }
    }

    /// What a copy needs to know of a depth/stencil texture, or `None` for a colour texture.
    pub fn description(&self) -> Option<TextureDescription> {
        let TextureDescriptor { format, size, mips, samples, dimension, .. } = self.descriptor;
        let TextureFormat::DepthStencil(format, storage) = format else { return None };
        let target = match self.raw {
            Texture::Renderbuffer(_) => Target::Renderbuffer,
            Texture::Texture(_) => dimension.target().unwrap_or(Target::D2),
        };
        Some(TextureDescription { target, format, storage, size, mips, samples })
    }
}
