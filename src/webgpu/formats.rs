//! Colour and vertex formats, as tables of what WebGPU says about each.

use super::Features;

/// What a shader sees when it reads or writes a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarKind {
    /// `f32` or `f16`.
    Float,
    /// `i32`
    Sint,
    /// `u32`
    Uint,
}

/// How a format stores one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Unorm,
    Snorm,
    Uint,
    Sint,
    Float,
}

impl Encoding {
    pub const fn kind(self) -> ScalarKind {
        match self {
            Self::Uint => ScalarKind::Uint,
            Self::Sint => ScalarKind::Sint,
            Self::Unorm | Self::Snorm | Self::Float => ScalarKind::Float,
        }
    }
}

/// One row of a format table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub components: u8,
    /// Of the first component. Any width but 8, 16 and 32 marks a format packed into four bytes.
    pub bits: u8,
    pub encoding: Encoding,
}

macro_rules! formats {
    ($(#[$doc:meta])* $type:ident {
        $($variant:ident $name:literal $components:literal x $bits:literal $encoding:ident,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl $type {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// WebGPU's spelling.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The type of a component in a shader.
            pub const fn kind(self) -> ScalarKind {
                self.shape().encoding.kind()
            }

            /// The bytes in one texel or attribute.
            pub const fn size(self) -> u32 {
                match self.shape() {
                    Shape { bits: 9..=11, .. } => 4,
                    Shape { components, bits, .. } => components as u32 * bits as u32 / 8,
                }
            }

            pub(crate) const fn shape(self) -> Shape {
                let (components, bits, encoding) = match self {
                    $(Self::$variant => ($components, $bits, Encoding::$encoding),)*
                };
                Shape { components, bits, encoding }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }
    };
}

formats! {
    /// An uncompressed colour `GPUTextureFormat`.
    ColorFormat {
        R8Unorm "r8unorm" 1 x 8 Unorm,
        R8Snorm "r8snorm" 1 x 8 Snorm,
        R8Uint "r8uint" 1 x 8 Uint,
        R8Sint "r8sint" 1 x 8 Sint,
        R16Unorm "r16unorm" 1 x 16 Unorm,
        R16Snorm "r16snorm" 1 x 16 Snorm,
        R16Uint "r16uint" 1 x 16 Uint,
        R16Sint "r16sint" 1 x 16 Sint,
        R16Float "r16float" 1 x 16 Float,
        Rg8Unorm "rg8unorm" 2 x 8 Unorm,
        Rg8Snorm "rg8snorm" 2 x 8 Snorm,
        Rg8Uint "rg8uint" 2 x 8 Uint,
        Rg8Sint "rg8sint" 2 x 8 Sint,
        R32Uint "r32uint" 1 x 32 Uint,
        R32Sint "r32sint" 1 x 32 Sint,
        R32Float "r32float" 1 x 32 Float,
        Rg16Unorm "rg16unorm" 2 x 16 Unorm,
        Rg16Snorm "rg16snorm" 2 x 16 Snorm,
        Rg16Uint "rg16uint" 2 x 16 Uint,
        Rg16Sint "rg16sint" 2 x 16 Sint,
        Rg16Float "rg16float" 2 x 16 Float,
        Rgba8Unorm "rgba8unorm" 4 x 8 Unorm,
        Rgba8UnormSrgb "rgba8unorm-srgb" 4 x 8 Unorm,
        Rgba8Snorm "rgba8snorm" 4 x 8 Snorm,
        Rgba8Uint "rgba8uint" 4 x 8 Uint,
        Rgba8Sint "rgba8sint" 4 x 8 Sint,
        Bgra8Unorm "bgra8unorm" 4 x 8 Unorm,
        Bgra8UnormSrgb "bgra8unorm-srgb" 4 x 8 Unorm,
        Rgb9e5Ufloat "rgb9e5ufloat" 3 x 9 Float,
        Rgb10a2Uint "rgb10a2uint" 4 x 10 Uint,
        Rgb10a2Unorm "rgb10a2unorm" 4 x 10 Unorm,
        Rg11b10Ufloat "rg11b10ufloat" 3 x 11 Float,
        Rg32Uint "rg32uint" 2 x 32 Uint,
        Rg32Sint "rg32sint" 2 x 32 Sint,
        Rg32Float "rg32float" 2 x 32 Float,
        Rgba16Unorm "rgba16unorm" 4 x 16 Unorm,
        Rgba16Snorm "rgba16snorm" 4 x 16 Snorm,
        Rgba16Uint "rgba16uint" 4 x 16 Uint,
        Rgba16Sint "rgba16sint" 4 x 16 Sint,
        Rgba16Float "rgba16float" 4 x 16 Float,
        Rgba32Uint "rgba32uint" 4 x 32 Uint,
        Rgba32Sint "rgba32sint" 4 x 32 Sint,
        Rgba32Float "rgba32float" 4 x 32 Float,
    }
}

formats! {
    /// `GPUVertexFormat`
    VertexFormat {
        Uint8 "uint8" 1 x 8 Uint,
        Uint8x2 "uint8x2" 2 x 8 Uint,
        Uint8x4 "uint8x4" 4 x 8 Uint,
        Sint8 "sint8" 1 x 8 Sint,
        Sint8x2 "sint8x2" 2 x 8 Sint,
        Sint8x4 "sint8x4" 4 x 8 Sint,
        Unorm8 "unorm8" 1 x 8 Unorm,
        Unorm8x2 "unorm8x2" 2 x 8 Unorm,
        Unorm8x4 "unorm8x4" 4 x 8 Unorm,
        Snorm8 "snorm8" 1 x 8 Snorm,
        Snorm8x2 "snorm8x2" 2 x 8 Snorm,
        Snorm8x4 "snorm8x4" 4 x 8 Snorm,
        Uint16 "uint16" 1 x 16 Uint,
        Uint16x2 "uint16x2" 2 x 16 Uint,
        Uint16x4 "uint16x4" 4 x 16 Uint,
        Sint16 "sint16" 1 x 16 Sint,
        Sint16x2 "sint16x2" 2 x 16 Sint,
        Sint16x4 "sint16x4" 4 x 16 Sint,
        Unorm16 "unorm16" 1 x 16 Unorm,
        Unorm16x2 "unorm16x2" 2 x 16 Unorm,
        Unorm16x4 "unorm16x4" 4 x 16 Unorm,
        Snorm16 "snorm16" 1 x 16 Snorm,
        Snorm16x2 "snorm16x2" 2 x 16 Snorm,
        Snorm16x4 "snorm16x4" 4 x 16 Snorm,
        Float16 "float16" 1 x 16 Float,
        Float16x2 "float16x2" 2 x 16 Float,
        Float16x4 "float16x4" 4 x 16 Float,
        Float32 "float32" 1 x 32 Float,
        Float32x2 "float32x2" 2 x 32 Float,
        Float32x3 "float32x3" 3 x 32 Float,
        Float32x4 "float32x4" 4 x 32 Float,
        Uint32 "uint32" 1 x 32 Uint,
        Uint32x2 "uint32x2" 2 x 32 Uint,
        Uint32x3 "uint32x3" 3 x 32 Uint,
        Uint32x4 "uint32x4" 4 x 32 Uint,
        Sint32 "sint32" 1 x 32 Sint,
        Sint32x2 "sint32x2" 2 x 32 Sint,
        Sint32x3 "sint32x3" 3 x 32 Sint,
        Sint32x4 "sint32x4" 4 x 32 Sint,
        Unorm1010102 "unorm10-10-10-2" 4 x 10 Unorm,
        Snorm1010102 "snorm10-10-10-2" 4 x 10 Snorm,
        Unorm8x4Bgra "unorm8x4-bgra" 4 x 8 Unorm,
    }
}

impl ColorFormat {
    /// Whether only `texture-formats-tier1` can render to the format.
    const fn is_tier1(self) -> bool {
        matches!(
            self.shape(),
            Shape { encoding: Encoding::Snorm, .. }
                | Shape { bits: 16, encoding: Encoding::Unorm, .. }
        )
    }

    pub(crate) fn is_renderable(self, features: Features) -> bool {
        let tier1 = features.has_tier1();
        match self {
            Self::Rgb9e5Ufloat => false,
            Self::Rg11b10Ufloat => tier1 || features.contains(Features::RG11B10UFLOAT_RENDERABLE),
            _ => tier1 || !self.is_tier1(),
        }
    }

    pub(crate) fn is_blendable(self, features: Features) -> bool {
        self.kind() == ScalarKind::Float
            && (self.shape().bits < 32 || features.contains(Features::FLOAT32_BLENDABLE))
    }

    /// Whether a renderable format can have four samples.
    pub(crate) fn is_multisampled(self) -> bool {
        self.shape().bits < 32 || self == Self::R32Float
    }

    /// Whether a pass can average the samples of a multisampled format.
    pub(crate) fn is_resolvable(self) -> bool {
        self.is_blendable(Features::empty()) && !self.is_norm16()
    }

    pub(crate) fn is_norm16(self) -> bool {
        matches!(self.shape(), Shape { bits: 16, encoding: Encoding::Unorm | Encoding::Snorm, .. })
    }

    pub(crate) fn without_srgb(self) -> Self {
        match self {
            Self::Rgba8UnormSrgb => Self::Rgba8Unorm,
            Self::Bgra8UnormSrgb => Self::Bgra8Unorm,
            _ => self,
        }
    }

    /// What `maxColorAttachmentBytesPerSample` limits.
    pub(crate) fn bytes_per_sample(formats: impl Iterator<Item = Self>) -> u64 {
        formats.map(Self::target_cost).fold(0, |bytes, (cost, alignment)| {
            bytes.next_multiple_of(alignment.into()) + u64::from(cost)
        })
    }

    /// The specification's render target pixel byte cost, and component alignment.
    fn target_cost(self) -> (u32, u32) {
        let Shape { components, bits, encoding } = self.shape();
        let bytes = u32::from(bits / 8);
        match (components, bits, encoding) {
            (_, 9..=11, _) => (8, 4),
            (4, 8, Encoding::Unorm | Encoding::Snorm) => (8, 1),
            _ => (u32::from(components) * bytes, bytes),
        }
    }

    /// Whether a storage texture can have this format, and only read or only write it.
    pub(crate) fn is_storable(self, features: Features) -> bool {
        match (self, self.shape()) {
            (Self::Rgba8UnormSrgb | Self::Bgra8UnormSrgb | Self::Rgb9e5Ufloat, _) => false,
            (Self::Bgra8Unorm, _) => features.contains(Features::BGRA8UNORM_STORAGE),
            (_, Shape { bits: 32, .. } | Shape { components: 4, bits: 8, .. }) => true,
            (Self::Rgba16Uint | Self::Rgba16Sint | Self::Rgba16Float, _) => true,
            _ => features.has_tier1(),
        }
    }

    /// Whether one binding can both read and write a storable format.
    pub(crate) fn is_read_write_storable(self, features: Features) -> bool {
        match self.shape() {
            Shape { components: 1, bits: 32, .. } => true,
            Shape { components: 1 | 4, bits: 8 | 16 | 32, .. } => {
                features.contains(Features::TEXTURE_FORMATS_TIER2)
                    && !self.is_tier1()
                    && self != Self::Bgra8Unorm
            }
            _ => false,
        }
    }
}
