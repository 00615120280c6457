//! Textures as commands name them, and the formats that the model knows.

use std::fmt;
use std::ops::Range;

use stencilblit::pipeline::{ColorFormat, TextureDescriptor, TextureFormat, TextureViewDimension};
use stencilblit::{Aspect, DepthStencilFormat};

use super::bounds::Bounds;

/// Red, green, blue and alpha, or else [`DEPTH`] and [`STENCIL`].
pub type Texel = [Bounds; 4];
pub const DEPTH: usize = 0;
pub const STENCIL: usize = 1;

/// The world makes a texture when a command first names it, so any part of a sequence is valid too.
#[derive(Clone, Copy, PartialEq)]
pub struct Texture {
    pub id: u32,
    pub descriptor: TextureDescriptor,
    /// Whether it comes from `glTexImage*`, with GL's default maximum level.
    pub is_mutable: bool,
}

/// One layer or slice of one mip.
#[derive(Clone, Copy, PartialEq)]
pub struct Image {
    pub texture: Texture,
    pub mip: u32,
    pub layer: u32,
}

impl Texture {
    pub fn color(self) -> Option<ColorFormat> {
        let TextureFormat::Color(format) = self.descriptor.format else { return None };
        Some(format)
    }

    pub fn depth_stencil(self) -> Option<DepthStencilFormat> {
        let TextureFormat::DepthStencil(format, _) = self.descriptor.format else { return None };
        Some(format)
    }

    /// The formats in which a view can show a colour texture.
    pub fn view_formats(self) -> Vec<ColorFormat> {
        self.color().into_iter().chain(self.descriptor.view_format).collect()
    }

    /// The aspects that a depth/stencil texture has, each by itself.
    pub fn aspects(self) -> Vec<Aspect> {
        let Some(format) = self.depth_stencil() else { return Vec::new() };
        let aspects =
            [(Aspect::Depth, format.has_depth()), (Aspect::Stencil, format.has_stencil())];
        aspects.into_iter().filter_map(|(aspect, has)| has.then_some(aspect)).collect()
    }

    /// Where `aspect` is in a [`Texel`].
    pub fn channels(self, aspect: Aspect) -> Range<usize> {
        let Some(format) = self.depth_stencil() else {
            return if self.color() == Some(ColorFormat::R8Unorm) { 0..1 } else { 0..4 };
        };
        let has_depth = format.has_depth() && aspect != Aspect::Stencil;
        let has_stencil = format.has_stencil() && aspect != Aspect::Depth;
        usize::from(!has_depth)..1 + usize::from(has_stencil)
    }

    pub fn is_multisampled(self) -> bool {
        self.descriptor.samples > 1
    }

    pub fn is_3d(self) -> bool {
        self.descriptor.dimension == TextureViewDimension::D3
    }

    pub fn mip_size(self, mip: u32) -> [u32; 3] {
        let [width, height, layers] = self.descriptor.size;
        let side = |side: u32| (side >> mip).max(1);
        [side(width), side(height), if self.is_3d() { side(layers) } else { layers }]
    }

    pub fn image(self, mip: u32, layer: u32) -> Image {
        Image { texture: self, mip, layer }
    }

    pub fn images(self) -> impl Iterator<Item = Image> {
        let layers = move |mip| (0..self.mip_size(mip)[2]).map(move |layer| self.image(mip, layer));
        (0..self.descriptor.mips).flat_map(layers)
    }

    pub fn describe(self) -> String {
        let TextureDescriptor { format, size, mips, samples, dimension, view_format, .. } =
            self.descriptor;
        let storage = if self.is_mutable { "mutable" } else { "immutable" };
        format!(
            "{self:?}: {storage} {dimension:?} {size:?} of {format:?}, {mips} mips, \
            {samples} samples, view format {view_format:?}"
        )
    }
}

impl Image {
    pub fn area(self) -> [u32; 2] {
        let [width, height, _] = self.texture.mip_size(self.mip);
        [width, height]
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(to, "t{}", self.id)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(to, "{:?} mip {} layer {}", self.texture, self.mip, self.layer)
    }
}

/// The format that differs from `format` only in `-srgb`.
pub fn twin(format: ColorFormat) -> Option<ColorFormat> {
    let plain = |format: ColorFormat| format.name().trim_end_matches("-srgb");
    ColorFormat::ALL.iter().copied().find(|&other| other != format && plain(other) == plain(format))
}

fn is_encoded(format: ColorFormat, channel: usize) -> bool {
    channel < 3 && format.name().ends_with("-srgb")
}

/// What a shader or a blend gets from a stored value.
pub fn load(format: ColorFormat, channel: usize, stored: Bounds) -> Bounds {
    if is_encoded(format, channel) { stored.widen(1.0).decoded() } else { stored }
}

/// What a draw, a clear or a resolve stores.
pub fn store(format: ColorFormat, channel: usize, value: Bounds) -> Bounds {
    match format {
        ColorFormat::Rgba16Float => value.map(|value| value * 0.998).hull(value.widen(1.0)),
        _ if is_encoded(format, channel) => value.widen(0.05).encoded().widen(1.0),
        _ => value.map(|value| value.clamp(0.0, 255.0)).widen(1.0),
    }
}
