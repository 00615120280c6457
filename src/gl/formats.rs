//! How GL names each texture format.

use glow::*;

use crate::webgpu::formats::{Encoding, Shape};
use crate::{ColorFormat, ScalarKind, TextureFormat};

impl TextureFormat {
    /// The attachment point for colour number `index`, or for every aspect of the storage.
    pub(crate) fn attachment(self, index: u32) -> u32 {
        match self {
            Self::Color(_) => COLOR_ATTACHMENT0.saturating_add(index),
            Self::DepthStencil(_, storage) => storage.attachment(),
        }
    }

    /// The blit mask for every aspect.
    pub(crate) fn buffer_bits(self) -> u32 {
        self.storage().map_or(COLOR_BUFFER_BIT, |storage| storage.buffer_bits())
    }

    /// The sized internal format to allocate. GL ES has no BGRA, so those formats are kept as RGBA.
    #[rustfmt::skip]
    pub fn gl_internal_format(self) -> u32 {
        use ColorFormat::*;
        let colour = match self {
            Self::Color(colour) => colour,
            Self::DepthStencil(_, storage) => return storage as u32,
        };
        match colour {
            R8Unorm => R8, Rg8Unorm => RG8, Rgba8Unorm | Bgra8Unorm => RGBA8,
            R8Snorm => R8_SNORM, Rg8Snorm => RG8_SNORM, Rgba8Snorm => RGBA8_SNORM,
            R8Uint => R8UI, Rg8Uint => RG8UI, Rgba8Uint => RGBA8UI,
            R8Sint => R8I, Rg8Sint => RG8I, Rgba8Sint => RGBA8I,
            R16Unorm => R16, Rg16Unorm => RG16, Rgba16Unorm => RGBA16,
            R16Snorm => R16_SNORM, Rg16Snorm => RG16_SNORM, Rgba16Snorm => RGBA16_SNORM,
            R16Uint => R16UI, Rg16Uint => RG16UI, Rgba16Uint => RGBA16UI,
            R16Sint => R16I, Rg16Sint => RG16I, Rgba16Sint => RGBA16I,
            R16Float => R16F, Rg16Float => RG16F, Rgba16Float => RGBA16F,
            R32Uint => R32UI, Rg32Uint => RG32UI, Rgba32Uint => RGBA32UI,
            R32Sint => R32I, Rg32Sint => RG32I, Rgba32Sint => RGBA32I,
            R32Float => R32F, Rg32Float => RG32F, Rgba32Float => RGBA32F,
            Rgba8UnormSrgb | Bgra8UnormSrgb => SRGB8_ALPHA8,
            Rgb10a2Unorm => RGB10_A2, Rgb10a2Uint => RGB10_A2UI,
            Rgb9e5Ufloat => RGB9_E5, Rg11b10Ufloat => R11F_G11F_B10F,
        }
    }
}

impl ColorFormat {
    /// Whether the host must swap red and blue in the bytes that it uploads and reads back.
    pub const fn is_bgra(self) -> bool {
        matches!(self, Self::Bgra8Unorm | Self::Bgra8UnormSrgb)
    }

    /// The `format` and `type` that `glTexSubImage2D` takes for WebGPU's bytes.
    pub fn gl_transfer(self) -> [u32; 2] {
        let format = match (self.shape().components, self.kind() == ScalarKind::Float) {
            (1, true) => RED,
            (2, true) => RG,
            (3, _) => RGB,
            (_, true) => RGBA,
            (1, false) => RED_INTEGER,
            (2, false) => RG_INTEGER,
            (_, false) => RGBA_INTEGER,
        };
        [format, component_type(self.shape())]
    }
}

/// The GL type of a texel's or a vertex attribute's components.
pub fn component_type(Shape { bits, encoding, .. }: Shape) -> u32 {
    use Encoding::*;
    match (encoding, bits) {
        (Float, 9) => UNSIGNED_INT_5_9_9_9_REV,
        (Float, 11) => UNSIGNED_INT_10F_11F_11F_REV,
        (Float, 16) => HALF_FLOAT,
        (Float, _) => FLOAT,
        (Unorm | Uint, 8) => UNSIGNED_BYTE,
        (Unorm | Uint, 10) => UNSIGNED_INT_2_10_10_10_REV,
        (Unorm | Uint, 16) => UNSIGNED_SHORT,
        (Unorm | Uint, _) => UNSIGNED_INT,
        (Snorm | Sint, 8) => BYTE,
        (Snorm | Sint, 10) => INT_2_10_10_10_REV,
        (Snorm | Sint, 16) => SHORT,
        (Snorm | Sint, _) => INT,
    }
}
