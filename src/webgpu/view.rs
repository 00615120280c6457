//! `createView`

use std::ops::Range;

use super::{HostTexture, ResourceError, TextureDescriptor, TextureFormat, TextureUsages, require};
use crate::webgpu::TextureViewDimension::{self, Cube, CubeArray, D1, D2, D2Array, D3};
use crate::{Aspect, DepthStencilFormat};

/// `GPUTextureViewDescriptor`. The default is the whole texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TextureViewDescriptor {
    /// By default, the texture's own. It can also be the texture's `view_format`, or for one aspect
    /// of a depth/stencil texture, the format of that aspect.
    pub format: Option<TextureFormat>,
    /// By default, the texture's own. [`TextureDescriptor::default_view_dimension`] is WebGPU's.
    pub dimension: Option<TextureViewDimension>,
    /// By default, all of the texture's.
    pub usage: Option<TextureUsages>,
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

impl HostTexture {
    /// `createView`
    pub fn view(&self, view: &TextureViewDescriptor) -> Result<TextureView, ResourceError> {
        let TextureDescriptor { format, size: [width, height, _], mips, .. } = self.descriptor;
        let aspect = format
            .resolve(view.aspect)
            .ok_or(ResourceError::ViewAspect { aspect: view.aspect, format })?;
        let format = view.format.map_or(Ok(format), |wanted| self.view_format(wanted, aspect))?;

        let usage = view.usage.unwrap_or(self.descriptor.usage);
        // Of two formats that differ in sRGB, only the one without it can be a storage texture.
        let is_storable = format == self.descriptor.format;
        require!(
            self.descriptor.usage.contains(usage)
                && (is_storable || !usage.contains(TextureUsages::STORAGE_BINDING)),
            ResourceError::Usage { usage }
        );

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
        require!(dimension.fits(size), ResourceError::Shape { dimension, size });
        Ok(TextureView { texture: *self, format, dimension, usage, aspect, mips, layers })
    }

    /// The format that GL shows for a view of `aspect` that asks for `view`.
    fn view_format(
        &self,
        view: TextureFormat,
        aspect: Aspect,
    ) -> Result<TextureFormat, ResourceError> {
        use DepthStencilFormat::*;
        let texture = self.descriptor.format;
        let is_allowed = match (texture.depth_stencil(), aspect) {
            (None, _) => {
                view == texture || self.descriptor.view_format.map(Into::into) == Some(view)
            }
            (Some(Depth24PlusStencil8), Aspect::Depth) => view.depth_stencil() == Some(Depth24Plus),
            (Some(Depth32FloatStencil8), Aspect::Depth) => {
                view.depth_stencil() == Some(Depth32Float)
            }
            (_, Aspect::Stencil) => view.depth_stencil() == Some(Stencil8),
            (own, _) => view.depth_stencil() == own,
        };
        require!(is_allowed, ResourceError::ViewFormat { view, texture });
        Ok(view.color().map_or(texture, Into::into))
    }
}

/// `count` members from `base`, if they are some of `total`.
fn part(base: u32, count: u32, total: u32) -> Option<Range<u32>> {
    let end = base.checked_add(count)?;
    (count > 0 && end <= total).then_some(base..end)
}

/// `GPUTextureView`, from [`HostTexture::view`]. There is no GL object behind it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextureView {
    pub(crate) texture: HostTexture,
    /// A view of one aspect keeps the format of the whole.
    pub(crate) format: TextureFormat,
    pub(crate) dimension: TextureViewDimension,
    pub(crate) usage: TextureUsages,
    pub(crate) aspect: Aspect,
    pub(crate) mips: Range<u32>,
    pub(crate) layers: Range<u32>,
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
        self.shares_image(other)
            && (self.aspect == other.aspect || [self.aspect, other.aspect].contains(&Aspect::All))
    }

    /// The same, whatever their aspects.
    pub(crate) fn shares_image(&self, other: &Self) -> bool {
        let meet = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;
        self.texture.raw == other.texture.raw
            && meet(&self.mips, &other.mips)
            && meet(&self.layers, &other.layers)
    }

    pub(crate) fn changes_format(&self) -> bool {
        self.format != self.texture.descriptor.format
    }

    /// A texture that has just what the view shows, and shows it in the same way.
    pub(crate) fn as_texture(&self) -> TextureDescriptor {
        let Self { texture, format, dimension, usage, .. } = *self;
        let [width, height, depth] = texture.descriptor.mip_size(self.mips.start);
        let layers = if dimension == D3 { depth } else { self.layers.end - self.layers.start };
        let (size, mips) = ([width, height, layers], self.mips.end - self.mips.start);
        let samples = texture.descriptor.samples;
        TextureDescriptor { format, size, mips, samples, dimension, usage, view_format: None }
    }
}
