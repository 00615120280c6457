//! The host's buffers and samplers.

use super::{ResourceError, SamplerBindingType, require};
use crate::CompareFunction;

bitflags::bitflags! {
    /// `GPUBufferUsageFlags`
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct BufferUsages: u32 {
        /// `MAP_READ`
        const MAP_READ = 1 << 0;
        /// `MAP_WRITE`
        const MAP_WRITE = 1 << 1;
        /// `COPY_SRC`
        const COPY_SRC = 1 << 2;
        /// `COPY_DST`
        const COPY_DST = 1 << 3;
        /// `INDEX`
        const INDEX = 1 << 4;
        /// `VERTEX`
        const VERTEX = 1 << 5;
        /// `UNIFORM`
        const UNIFORM = 1 << 6;
        /// `STORAGE`
        const STORAGE = 1 << 7;
        /// `INDIRECT`
        const INDIRECT = 1 << 8;
        /// `QUERY_RESOLVE`
        const QUERY_RESOLVE = 1 << 9;
    }
}

/// A `GPUBuffer`, and the GL buffer behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostBuffer {
    /// The GL buffer.
    pub raw: glow::Buffer,
    /// The bytes that WebGPU sees.
    pub size: u64,
    /// The bytes that GL holds. GL reads a uniform block in units of 16 bytes, so a block that ends
    /// in a buffer's last, partial unit is first copied. Padding to 16 bytes saves that copy.
    pub allocated: u64,
    /// What it may be used for.
    pub usage: BufferUsages,
}

impl HostBuffer {
    /// A buffer with no padding.
    pub fn new(raw: glow::Buffer, size: u64, usage: BufferUsages) -> Self {
        Self { raw, size, allocated: size, usage }
    }

    /// All of it, for vertices, indices or an indirect draw.
    pub fn range(&self) -> BufferRange {
        BufferRange { buffer: self.raw, offset: 0, size: self.size }
    }
}

/// Part of one of the host's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferRange {
    /// The GL buffer.
    pub buffer: glow::Buffer,
    /// Its first byte.
    pub offset: u64,
    /// Its length in bytes.
    pub size: u64,
}

/// A `GPUSampler`, and the GL sampler behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostSampler {
    /// The GL sampler.
    pub raw: glow::Sampler,
    /// `Comparison` if it compares, else `Filtering` if any of its three filters is linear.
    pub ty: SamplerBindingType,
}

/// `GPUAddressMode`. The discriminants are the GL constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum AddressMode {
    /// `clamp-to-edge`
    #[default]
    ClampToEdge = glow::CLAMP_TO_EDGE,
    /// `repeat`
    Repeat = glow::REPEAT,
    /// `mirror-repeat`
    MirrorRepeat = glow::MIRRORED_REPEAT,
}

/// `GPUFilterMode` and `GPUMipmapFilterMode`. The discriminants are the GL constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum FilterMode {
    /// `nearest`
    #[default]
    Nearest = glow::NEAREST,
    /// `linear`
    Linear = glow::LINEAR,
}

/// `GPUSamplerDescriptor`. The default is WebGPU's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SamplerDescriptor {
    /// What lies beyond the edges, along u, v and w.
    pub address_modes: [AddressMode; 3],
    /// For a texel that is larger than a pixel.
    pub mag_filter: FilterMode,
    /// For a texel that is smaller than a pixel.
    pub min_filter: FilterMode,
    /// Between two mips.
    pub mipmap_filter: FilterMode,
    /// The lowest and the highest level of detail.
    pub lod_clamp: [f32; 2],
    /// Makes it a comparison sampler.
    pub compare: Option<CompareFunction>,
    /// It is clamped to what the context has, which may be 1.
    pub max_anisotropy: u16,
}

impl Default for SamplerDescriptor {
    fn default() -> Self {
        Self::with_filter(FilterMode::Nearest)
    }
}

impl SamplerDescriptor {
    /// WebGPU's defaults, but with `filter` for all three filters.
    pub fn with_filter(filter: FilterMode) -> Self {
        Self {
            address_modes: Default::default(),
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter: filter,
            lod_clamp: [0.0, 32.0],
            compare: None,
            max_anisotropy: 1,
        }
    }

    /// Applies the rules of `createSampler`, and says which type of sampler this describes.
    pub fn validate(&self) -> Result<SamplerBindingType, ResourceError> {
        let [min, max] = self.lod_clamp;
        require!((0.0..=max).contains(&min), ResourceError::LodClamp { min, max });
        let filters = [self.mag_filter, self.min_filter, self.mipmap_filter];
        let most = if filters.contains(&FilterMode::Nearest) { 1 } else { u16::MAX };
        require!(
            (1..=most).contains(&self.max_anisotropy),
            ResourceError::Anisotropy(self.max_anisotropy)
        );
        Ok(match self.compare {
            Some(_) => SamplerBindingType::Comparison,
            None if filters.contains(&FilterMode::Linear) => SamplerBindingType::Filtering,
            None => SamplerBindingType::NonFiltering,
        })
    }
}
