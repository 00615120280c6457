//! How GL names each texture format.

use glow::*;

use super::extensions;
use crate::webgpu::Features;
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

            Bc1RgbaUnorm => COMPRESSED_RGBA_S3TC_DXT1_EXT, Bc1RgbaUnormSrgb => COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT,
            Bc2RgbaUnorm => COMPRESSED_RGBA_S3TC_DXT3_EXT, Bc2RgbaUnormSrgb => COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT,
            Bc3RgbaUnorm => COMPRESSED_RGBA_S3TC_DXT5_EXT, Bc3RgbaUnormSrgb => COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT,
            Bc4RUnorm => COMPRESSED_RED_RGTC1, Bc4RSnorm => COMPRESSED_SIGNED_RED_RGTC1,
            Bc5RgUnorm => COMPRESSED_RG_RGTC2, Bc5RgSnorm => COMPRESSED_SIGNED_RG_RGTC2,
            Bc6hRgbUfloat => COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, Bc6hRgbFloat => COMPRESSED_RGB_BPTC_SIGNED_FLOAT,
            Bc7RgbaUnorm => COMPRESSED_RGBA_BPTC_UNORM, Bc7RgbaUnormSrgb => COMPRESSED_SRGB_ALPHA_BPTC_UNORM,
            Etc2Rgb8Unorm => COMPRESSED_RGB8_ETC2, Etc2Rgb8UnormSrgb => COMPRESSED_SRGB8_ETC2,
            Etc2Rgb8a1Unorm => COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2,
            Etc2Rgb8a1UnormSrgb => COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2,
            Etc2Rgba8Unorm => COMPRESSED_RGBA8_ETC2_EAC, Etc2Rgba8UnormSrgb => COMPRESSED_SRGB8_ALPHA8_ETC2_EAC,
            EacR11Unorm => COMPRESSED_R11_EAC, EacR11Snorm => COMPRESSED_SIGNED_R11_EAC,
            EacRg11Unorm => COMPRESSED_RG11_EAC, EacRg11Snorm => COMPRESSED_SIGNED_RG11_EAC,
            // GL numbers the sizes of block in WebGPU's order, where each has an sRGB twin after it.
            astc => {
                let first = if astc.is_srgb() { COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR } else { COMPRESSED_RGBA_ASTC_4x4_KHR };
                first + (astc as u32 - Astc4x4Unorm as u32) / 2
            }
        }
    }
}

impl ColorFormat {
    /// Whether red and blue change places between WebGPU's bytes and GL's texture. Copies see to it.
    pub const fn is_bgra(self) -> bool {
        matches!(self, Self::Bgra8Unorm | Self::Bgra8UnormSrgb)
    }

    /// The format whose bytes GL holds.
    pub(crate) fn stored(self) -> Self {
        match self {
            Self::Bgra8Unorm => Self::Rgba8Unorm,
            Self::Bgra8UnormSrgb => Self::Rgba8UnormSrgb,
            _ => self,
        }
    }

    /// The extensions that a context needs to have textures of this format.
    pub(crate) fn extensions(self) -> &'static [&'static str] {
        use extensions::{ASTC, BPTC, ETC2, NORM16, RGTC, S3TC, S3TC_SRGB};
        match (self.feature(), &self.name()[..3]) {
            (_, "bc1" | "bc2" | "bc3") if self.is_srgb() => &[S3TC, S3TC_SRGB],
            (_, "bc1" | "bc2" | "bc3") => &[S3TC],
            (_, "bc4" | "bc5") => &[RGTC],
            (Features::TEXTURE_COMPRESSION_BC, _) => &[BPTC],
            (Features::TEXTURE_COMPRESSION_ETC2, _) => &[ETC2],
            (Features::TEXTURE_COMPRESSION_ASTC, _) => &[ASTC],
            _ if self.is_norm16() => &[NORM16],
            _ => &[],
        }
    }

    /// The `format` and `type` that `glTexSubImage2D` takes for WebGPU's bytes. A compressed format has
    /// no use for them.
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
