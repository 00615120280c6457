//! How GL holds a WebGPU format.

use crate::DepthStencilFormat;

/// `GPUTextureAspect`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// Every aspect that the format has.
    #[default]
    All,
    /// `depth-only`
    Depth,
    /// `stencil-only`
    Stencil,
}

impl Aspect {
    /// The narrowest name for what `self` selects in `format`, if it selects anything.
    pub(crate) fn resolve(self, format: DepthStencilFormat) -> Option<Self> {
        let depth = format.has_depth() && self != Self::Stencil;
        let stencil = format.has_stencil() && self != Self::Depth;
        match (depth, stencil) {
            (true, true) => Some(Self::All),
            (true, false) => Some(Self::Depth),
            (false, true) => Some(Self::Stencil),
            (false, false) => None,
        }
    }
}

/// The internal format of a GL texture or renderbuffer. The discriminants are the GL constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Storage {
    /// `STENCIL_INDEX8`
    Stencil8 = glow::STENCIL_INDEX8,
    /// `DEPTH_COMPONENT16`
    Depth16 = glow::DEPTH_COMPONENT16,
    /// `DEPTH_COMPONENT24`
    Depth24 = glow::DEPTH_COMPONENT24,
    /// `DEPTH24_STENCIL8`
    Depth24Stencil8 = glow::DEPTH24_STENCIL8,
    /// `DEPTH_COMPONENT32F`
    Depth32F = glow::DEPTH_COMPONENT32F,
    /// `DEPTH32F_STENCIL8`
    Depth32FStencil8 = glow::DEPTH32F_STENCIL8,
}

impl Storage {
    /// Every storage format.
    pub const ALL: [Self; 6] = [
        Self::Stencil8,
        Self::Depth16,
        Self::Depth24,
        Self::Depth24Stencil8,
        Self::Depth32F,
        Self::Depth32FStencil8,
    ];

    /// The storage with this sized internal format, if it is one of the six.
    pub fn from_gl(internal_format: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|storage| *storage as u32 == internal_format)
    }

    /// The storage formats that can hold `format`, its own first.
    pub const fn choices(format: DepthStencilFormat) -> &'static [Self] {
        match format {
            DepthStencilFormat::Stencil8 => {
                &[Self::Stencil8, Self::Depth24Stencil8, Self::Depth32FStencil8]
            }
            DepthStencilFormat::Depth16Unorm => &[Self::Depth16],
            DepthStencilFormat::Depth24Plus => &[Self::Depth24, Self::Depth32F],
            DepthStencilFormat::Depth24PlusStencil8 => {
                &[Self::Depth24Stencil8, Self::Depth32FStencil8]
            }
            DepthStencilFormat::Depth32Float => &[Self::Depth32F],
            DepthStencilFormat::Depth32FloatStencil8 => &[Self::Depth32FStencil8],
        }
    }

    /// The WebGPU format that this is the own storage of.
    pub const fn format(self) -> DepthStencilFormat {
        match self {
            Self::Stencil8 => DepthStencilFormat::Stencil8,
            Self::Depth16 => DepthStencilFormat::Depth16Unorm,
            Self::Depth24 => DepthStencilFormat::Depth24Plus,
            Self::Depth24Stencil8 => DepthStencilFormat::Depth24PlusStencil8,
            Self::Depth32F => DepthStencilFormat::Depth32Float,
            Self::Depth32FStencil8 => DepthStencilFormat::Depth32FloatStencil8,
        }
    }

    /// The framebuffer attachment point that takes every aspect of this storage.
    pub fn attachment(self) -> u32 {
        match self {
            Self::Stencil8 => glow::STENCIL_ATTACHMENT,
            _ if self.is_packed() => glow::DEPTH_STENCIL_ATTACHMENT,
            _ => glow::DEPTH_ATTACHMENT,
        }
    }

    /// The blit mask for every aspect.
    pub(crate) fn buffer_bits(self) -> u32 {
        let depth = if self.format().has_depth() { glow::DEPTH_BUFFER_BIT } else { 0 };
        depth | if self.format().has_stencil() { glow::STENCIL_BUFFER_BIT } else { 0 }
    }

    /// The size of a texel of one aspect in linear memory.
    pub(crate) fn aspect_bytes(self, aspect: Aspect) -> u32 {
        match (aspect, self) {
            (Aspect::Stencil, _) => 1,
            (_, Self::Depth16) => 2,
            _ => 4,
        }
    }

    /// The size of a whole texel, as a driver is likely to keep it.
    pub(crate) const fn texel_bytes(self) -> u32 {
        match self {
            Self::Stencil8 => 1,
            Self::Depth16 => 2,
            Self::Depth24 | Self::Depth24Stencil8 | Self::Depth32F => 4,
            Self::Depth32FStencil8 => 8,
        }
    }

    pub(crate) const fn is_packed(self) -> bool {
        matches!(self, Self::Depth24Stencil8 | Self::Depth32FStencil8)
    }

    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::Depth32F | Self::Depth32FStencil8)
    }
}
