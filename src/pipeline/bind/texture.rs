//! The host's textures, and views of them.

use std::ops::Range;

use super::ResourceError;
use crate::pipeline::TextureViewDimension::{self, Cube, CubeArray, D1, D2, D2Array, D3};
use crate::pipeline::validate::require;
use crate::pipeline::{ColorFormat, Features};
use crate::{Aspect, DepthStencilFormat, MAX_SIZE, Storage, Target, Texture, TextureDescription};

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

/// `GPUTextureFormat`. A compressed texture binds as `rgba8unorm` does, so describe it as that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureFormat {
    /// A colour format.
    Color(ColorFormat),
    /// A depth/stencil format, and the storage that GL holds it in.
    DepthStencil(DepthStencilFormat, Storage),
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
    /// `textureBindingViewDimension`: the one way in which shaders see it. It decides the GL target.
    pub dimension: TextureViewDimension,
    /// What it may be used for.
    pub usage: TextureUsages,
}

impl TextureDescriptor {
    /// One mip and one sample. It is `2d` with one layer, and `2d-array` with more.
    pub fn new(format: impl Into<TextureFormat>, size: [u32; 3], usage: TextureUsages) -> Self {
        let dimension = if size[2] == 1 { D2 } else { D2Array };
        Self { format: format.into(), size, mips: 1, samples: 1, dimension, usage }
    }

    /// The width, the height, and the layers or depth of `mip`.
    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        let [width, height, depth] =
            self.size.map(|side| side.checked_shr(mip).unwrap_or(0).max(1));
        [width, height, if self.dimension == D3 { depth } else { self.size[2] }]
    }

    /// The GL target of a texture like this. A `1d` texture is a `TEXTURE_2D` of one row.
    pub fn gl_target(&self) -> u32 {
        match self.dimension {
            D2 if self.samples > 1 => glow::TEXTURE_2D_MULTISAMPLE,
            D1 | D2 => glow::TEXTURE_2D,
            D2Array => glow::TEXTURE_2D_ARRAY,
            Cube => glow::TEXTURE_CUBE_MAP,
            CubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
            D3 => glow::TEXTURE_3D,
        }
    }

    /// Applies the rules of `createTexture` on a device with `features`. The largest size is the
    /// context's to say.
    pub fn validate(&self, features: Features) -> Result<(), ResourceError> {
        let Self { format, size, mips, samples, dimension, usage } = *self;
        require!(
            size.iter().all(|side| (1..=MAX_SIZE).contains(side)) && fits(dimension, size),
            ResourceError::Shape { dimension, size }
        );
        let most = match dimension {
            _ if samples > 1 => 1,
            D1 => 1,
            D3 => size[0].max(size[1]).max(size[2]).ilog2() + 1,
            _ => size[0].max(size[1]).ilog2() + 1,
        };
        require!((1..=most).contains(&mips), ResourceError::MipCount { mips, most });

        let (is_renderable, is_storable) = match format {
            TextureFormat::Color(colour) => {
                (dimension != D1 && colour.is_renderable(features), colour.is_storable(features))
            }
            TextureFormat::DepthStencil(depth_stencil, storage) => {
                let is_enabled = depth_stencil != DepthStencilFormat::Depth32FloatStencil8
                    || features.contains(Features::DEPTH32FLOAT_STENCIL8);
                require!(
                    is_enabled
                        && !matches!(dimension, D1 | D3)
                        && Storage::choices(depth_stencil).contains(&storage),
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
        require!(
            samples == 1 || (samples == 4 && dimension == D2 && is_attachment && !is_storage),
            ResourceError::SampleCount { samples }
        );
        Ok(())
    }

    pub(in crate::pipeline) fn layers(&self) -> u32 {
        if self.dimension == D3 { 1 } else { self.size[2] }
    }
}

/// Whether a texture or a view of this dimension can have this size.
fn fits(dimension: TextureViewDimension, [width, height, layers]: [u32; 3]) -> bool {
    match dimension {
        D1 => height == 1 && layers == 1,
        D2 => layers == 1,
        Cube => width == height && layers == 6,
        CubeArray => width == height && layers % 6 == 0,
        D2Array | D3 => true,
    }
}

/// A `GPUTexture`, and the GL object behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostTexture {
    /// The GL object. A renderbuffer can only be attached.
    pub raw: Texture,
    /// What it is.
    pub descriptor: TextureDescriptor,
}

impl HostTexture {
    /// What a copy needs to know of a depth/stencil texture, or `None` for a colour texture.
    pub fn description(&self) -> Option<TextureDescription> {
        let TextureDescriptor { format, size, mips, samples, dimension, .. } = self.descriptor;
        let TextureFormat::DepthStencil(format, storage) = format else { return None };
        let target = match (self.raw, dimension) {
            (Texture::Renderbuffer(_), _) => Target::Renderbuffer,
            (_, D2Array) => Target::D2Array,
            (_, Cube) => Target::Cube,
            (_, CubeArray) => Target::CubeArray,
            (_, D1 | D2 | D3) => Target::D2,
        };
        Some(TextureDescription { target, format, storage, size, mips, samples })
    }

    /// `createView`
    pub fn view(&self, view: &TextureViewDescriptor) -> Result<TextureView, ResourceError> {
        let TextureDescriptor { format, size: [width, height, _], mips, .. } = self.descriptor;
        let aspect = match format {
            TextureFormat::Color(_) => Some(view.aspect).filter(|aspect| *aspect == Aspect::All),
            TextureFormat::DepthStencil(format, _) => view.aspect.resolve(format),
        };
        let aspect = aspect.ok_or(ResourceError::ViewAspect { aspect: view.aspect, format })?;

        let own = self.descriptor.dimension;
        let dimension = view.dimension.unwrap_or(own);
        let is_layered = |dimension| !matches!(dimension, D1 | D3);
        require!(
            dimension == own
                || (is_layered(dimension) && is_layered(own) && self.descriptor.samples == 1),
            ResourceError::ViewDimension { view: dimension, texture: own }
        );

        let base = view.base_mip;
        let count = view.mip_count.unwrap_or(mips.saturating_sub(base));
        let mips = part(base, count, mips).ok_or(ResourceError::ViewMips { base, count, mips })?;

        let (base, layers) = (view.base_layer, self.descriptor.layers());
        let count = view.layer_count.unwrap_or(match dimension {
            D1 | D2 | D3 => 1,
            Cube => 6,
            D2Array | CubeArray => layers.saturating_sub(base),
        });
        let layers =
            part(base, count, layers).ok_or(ResourceError::ViewLayers { base, count, layers })?;
        let size = [width, height, count];
        require!(fits(dimension, size), ResourceError::Shape { dimension, size });
        Ok(TextureView { texture: *self, dimension, aspect, mips, layers })
    }
}

/// `count` members from `base`, if they are some of `total`.
fn part(base: u32, count: u32, total: u32) -> Option<Range<u32>> {
    let end = base.checked_add(count)?;
    (count > 0 && end <= total).then_some(base..end)
}

/// `GPUTextureViewDescriptor`. The default is the whole texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TextureViewDescriptor {
    /// By default, the texture's own.
    pub dimension: Option<TextureViewDimension>,
    /// The depth, the stencil, or all that the format has.
    pub aspect: Aspect,
    /// The first mip.
    pub base_mip: u32,
    /// By default, all the rest.
    pub mip_count: Option<u32>,
    /// The first layer.
    pub base_layer: u32,
    /// By default, as many as the dimension takes.
    pub layer_count: Option<u32>,
}

impl TextureViewDescriptor {
    /// One layer of one mip, as an attachment needs.
    pub fn image(mip: u32, layer: u32) -> Self {
        let flat = Self { dimension: Some(D2), mip_count: Some(1), ..Self::default() };
        Self { base_mip: mip, base_layer: layer, ..flat }
    }
}

impl From<Aspect> for TextureViewDescriptor {
    /// One aspect of the whole texture.
    fn from(aspect: Aspect) -> Self {
        Self { aspect, ..Self::default() }
    }
}

/// `GPUTextureView`, from [`HostTexture::view`]. There is no GL object behind it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextureView {
    pub(in crate::pipeline) texture: HostTexture,
    pub(in crate::pipeline) dimension: TextureViewDimension,
    pub(in crate::pipeline) aspect: Aspect,
    pub(in crate::pipeline) mips: Range<u32>,
    pub(in crate::pipeline) layers: Range<u32>,
}

impl TextureView {
    /// The texture.
    pub fn texture(&self) -> &HostTexture {
        &self.texture
    }

    /// [`Aspect::All`] only for colour, or for depth and stencil together.
    pub fn aspect(&self) -> Aspect {
        self.aspect
    }

    /// The mips that it shows.
    pub fn mips(&self) -> Range<u32> {
        self.mips.clone()
    }

    /// The layers that it shows.
    pub fn layers(&self) -> Range<u32> {
        self.layers.clone()
    }

    /// Whether the two views have a texel in common.
    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;
        self.texture.raw == other.texture.raw
            && (self.aspect == other.aspect || [self.aspect, other.aspect].contains(&Aspect::All))
            && meet(&self.mips, &other.mips)
            && meet(&self.layers, &other.layers)
    }
}
