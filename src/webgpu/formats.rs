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
    } $(compressed {
        $($packed:ident $packed_name:literal $width:literal x $height:literal in $bytes:literal,)*
    })?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
            $($(#[doc = concat!("`", $packed_name, "`")] $packed,)*)?
        }

        impl $type {
            /// Every uncompressed format.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// WebGPU's spelling.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* $($(Self::$packed => $packed_name,)*)? }
            }

            /// The type of a component in a shader.
            pub const fn kind(self) -> ScalarKind {
                self.shape().encoding.kind()
            }

            /// The bytes in one texel, block or attribute.
            pub const fn size(self) -> u32 {
                match (self, self.shape()) {
                    $($((Self::$packed, _) => $bytes,)*)?
                    (_, Shape { bits: 9..=11, .. }) => 4,
                    (_, Shape { components, bits, .. }) => components as u32 * bits as u32 / 8,
                }
            }

            pub(crate) const fn shape(self) -> Shape {
                let (components, bits, encoding) = match self {
                    $(Self::$variant => ($components, $bits, Encoding::$encoding),)*
                    // To a shader, each is like `rgba8unorm`.
                    $($(Self::$packed)|* => (4, 8, Encoding::Unorm),)?
                };
                Shape { components, bits, encoding }
            }

            $(
                /// Every compressed format.
                pub const COMPRESSED: &[Self] = &[$(Self::$packed,)*];

                /// The width and height of a block, in texels. It is 1x1 unless the format is compressed.
                pub const fn block(self) -> [u32; 2] {
                    match self { $(Self::$packed => [$width, $height],)* _ => [1, 1] }
                }
            )?
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }
    };
}

formats! {
    /// A colour `GPUTextureFormat`.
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
    compressed {
        Bc1RgbaUnorm "bc1-rgba-unorm" 4 x 4 in 8,
        Bc1RgbaUnormSrgb "bc1-rgba-unorm-srgb" 4 x 4 in 8,
        Bc2RgbaUnorm "bc2-rgba-unorm" 4 x 4 in 16,
        Bc2RgbaUnormSrgb "bc2-rgba-unorm-srgb" 4 x 4 in 16,
        Bc3RgbaUnorm "bc3-rgba-unorm" 4 x 4 in 16,
        Bc3RgbaUnormSrgb "bc3-rgba-unorm-srgb" 4 x 4 in 16,
        Bc4RUnorm "bc4-r-unorm" 4 x 4 in 8,
        Bc4RSnorm "bc4-r-snorm" 4 x 4 in 8,
        Bc5RgUnorm "bc5-rg-unorm" 4 x 4 in 16,
        Bc5RgSnorm "bc5-rg-snorm" 4 x 4 in 16,
        Bc6hRgbUfloat "bc6h-rgb-ufloat" 4 x 4 in 16,
        Bc6hRgbFloat "bc6h-rgb-float" 4 x 4 in 16,
        Bc7RgbaUnorm "bc7-rgba-unorm" 4 x 4 in 16,
        Bc7RgbaUnormSrgb "bc7-rgba-unorm-srgb" 4 x 4 in 16,
        Etc2Rgb8Unorm "etc2-rgb8unorm" 4 x 4 in 8,
        Etc2Rgb8UnormSrgb "etc2-rgb8unorm-srgb" 4 x 4 in 8,
        Etc2Rgb8a1Unorm "etc2-rgb8a1unorm" 4 x 4 in 8,
        Etc2Rgb8a1UnormSrgb "etc2-rgb8a1unorm-srgb" 4 x 4 in 8,
        Etc2Rgba8Unorm "etc2-rgba8unorm" 4 x 4 in 16,
        Etc2Rgba8UnormSrgb "etc2-rgba8unorm-srgb" 4 x 4 in 16,
        EacR11Unorm "eac-r11unorm" 4 x 4 in 8,
        EacR11Snorm "eac-r11snorm" 4 x 4 in 8,
        EacRg11Unorm "eac-rg11unorm" 4 x 4 in 16,
        EacRg11Snorm "eac-rg11snorm" 4 x 4 in 16,
        Astc4x4Unorm "astc-4x4-unorm" 4 x 4 in 16,
        Astc4x4UnormSrgb "astc-4x4-unorm-srgb" 4 x 4 in 16,
        Astc5x4Unorm "astc-5x4-unorm" 5 x 4 in 16,
        Astc5x4UnormSrgb "astc-5x4-unorm-srgb" 5 x 4 in 16,
        Astc5x5Unorm "astc-5x5-unorm" 5 x 5 in 16,
        Astc5x5UnormSrgb "astc-5x5-unorm-srgb" 5 x 5 in 16,
        Astc6x5Unorm "astc-6x5-unorm" 6 x 5 in 16,
        Astc6x5UnormSrgb "astc-6x5-unorm-srgb" 6 x 5 in 16,
        Astc6x6Unorm "astc-6x6-unorm" 6 x 6 in 16,
        Astc6x6UnormSrgb "astc-6x6-unorm-srgb" 6 x 6 in 16,
        Astc8x5Unorm "astc-8x5-unorm" 8 x 5 in 16,
        Astc8x5UnormSrgb "astc-8x5-unorm-srgb" 8 x 5 in 16,
        Astc8x6Unorm "astc-8x6-unorm" 8 x 6 in 16,
        Astc8x6UnormSrgb "astc-8x6-unorm-srgb" 8 x 6 in 16,
        Astc8x8Unorm "astc-8x8-unorm" 8 x 8 in 16,
        Astc8x8UnormSrgb "astc-8x8-unorm-srgb" 8 x 8 in 16,
        Astc10x5Unorm "astc-10x5-unorm" 10 x 5 in 16,
        Astc10x5UnormSrgb "astc-10x5-unorm-srgb" 10 x 5 in 16,
        Astc10x6Unorm "astc-10x6-unorm" 10 x 6 in 16,
        Astc10x6UnormSrgb "astc-10x6-unorm-srgb" 10 x 6 in 16,
        Astc10x8Unorm "astc-10x8-unorm" 10 x 8 in 16,
        Astc10x8UnormSrgb "astc-10x8-unorm-srgb" 10 x 8 in 16,
        Astc10x10Unorm "astc-10x10-unorm" 10 x 10 in 16,
        Astc10x10UnormSrgb "astc-10x10-unorm-srgb" 10 x 10 in 16,
        Astc12x10Unorm "astc-12x10-unorm" 12 x 10 in 16,
        Astc12x10UnormSrgb "astc-12x10-unorm-srgb" 12 x 10 in 16,
        Astc12x12Unorm "astc-12x12-unorm" 12 x 12 in 16,
        Astc12x12UnormSrgb "astc-12x12-unorm-srgb" 12 x 12 in 16,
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
    /// Whether it is BC, ETC2, EAC or ASTC.
    pub const fn is_compressed(self) -> bool {
        self.block()[0] > 1
    }

    /// The bits of each component, in the order of the bytes. A shared exponent counts as the fourth.
    pub(crate) fn widths(self) -> [u8; 4] {
        match self.shape() {
            Shape { bits: 9, .. } => [9, 9, 9, 5],
            Shape { bits: 10, .. } => [10, 10, 10, 2],
            Shape { bits: 11, .. } => [11, 11, 10, 0],
            Shape { components, bits, .. } => {
                [0, 1, 2, 3].map(|index| bits * u8::from(index < components))
            }
        }
    }

    /// The feature that a device needs to have the format, if any.
    pub(crate) fn feature(self) -> Features {
        match self.name().as_bytes() {
            [b'b', b'c', ..] => Features::TEXTURE_COMPRESSION_BC,
            [b'e', ..] => Features::TEXTURE_COMPRESSION_ETC2,
            [b'a', ..] => Features::TEXTURE_COMPRESSION_ASTC,
            _ => Features::empty(),
        }
    }

    /// An uncompressed format that holds what a compressed one decodes to.
    pub(crate) fn decoded(self) -> Self {
        let is_fine = ["bc4", "bc5", "bc6", "eac"].iter().any(|it| self.name().starts_with(it));
        match self {
            _ if is_fine => Self::Rgba16Float,
            _ if self.is_srgb() => Self::Rgba8UnormSrgb,
            _ => Self::Rgba8Unorm,
        }
    }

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
            _ if self.is_compressed() => false,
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

    pub(crate) fn is_srgb(self) -> bool {
        self.name().ends_with("-srgb")
    }

    pub(crate) fn without_srgb(self) -> Self {
        // In the table, each sRGB format follows its twin.
        let twin = || Self::ALL.iter().chain(Self::COMPRESSED).nth(self as usize - 1).copied();
        self.is_srgb().then(twin).flatten().unwrap_or(self)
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
            _ if self.is_compressed() => false,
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
