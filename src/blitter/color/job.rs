//! The kinds of colour copy that each get a plan, and a check, of their own.

use crate::TextureViewDimension::{self, D1, D2};
use crate::blitter::DescribedCopy;
use crate::gl::record::Source;
use crate::webgpu::copy::Region;
use crate::{ColorFormat, ReadCopy, TextureCopy, WriteCopy};

/// The linear side of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    Bytes,
    Buffer,
    /// Our own buffer, between two textures. Nothing draws then, since a pass may be counting samples.
    Scratch,
    /// The same, from a compressed texture that is described as what it decodes to.
    Decoder,
}

impl From<Source<'_>> for Via {
    fn from(data: Source) -> Self {
        if matches!(data, Source::Bytes(_)) { Self::Bytes } else { Self::Buffer }
    }
}

/// All that a route, or a driver, may treat differently about a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct End {
    pub format: ColorFormat,
    pub dimension: TextureViewDimension,
    /// Whether it is mip 0 of a 2D image, as our scratch is.
    pub is_flat: bool,
    pub is_renderbuffer: bool,
    pub is_ragged: bool,
    pub samples: u32,
}

impl End {
    pub fn flat(format: ColorFormat) -> Self {
        Self {
            format,
            dimension: D2,
            is_flat: true,
            is_renderbuffer: false,
            is_ragged: false,
            samples: 1,
        }
    }

    fn of(region @ &Region { texture, is_renderbuffer, .. }: &Region) -> Option<Self> {
        let dimension = if texture.dimension == D1 { D2 } else { texture.dimension };
        Some(Self {
            format: texture.format.color()?,
            dimension,
            is_flat: dimension == D2 && region.mip == 0,
            is_renderbuffer,
            is_ragged: region.is_ragged(),
            samples: texture.samples,
        })
    }

    /// The same as GL holds it, with RGBA for BGRA.
    pub fn stored(self) -> Self {
        Self { format: self.format.stored(), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    Write(End, Via),
    Read(End, Via),
    Copy {
        ends: [End; 2],
        /// Whether both boxes have as many texels. The edge of a mip can cut one's last blocks short.
        is_even: bool,
    },
    /// From a compressed texture to one that holds what it decodes to.
    Decode([End; 2]),
}

impl Job {
    /// `None` for depth and stencil. A texture copy has no use for `via`.
    pub fn of(copy: DescribedCopy, via: Via) -> Option<Self> {
        Some(match copy {
            DescribedCopy::Write(WriteCopy(copy)) => Self::Write(End::of(&copy.region)?, via),
            DescribedCopy::Read(ReadCopy(copy)) => Self::Read(End::of(&copy.region)?, via),
            DescribedCopy::Texture(TextureCopy { source, destination }) => {
                let ends = [End::of(source)?.stored(), End::of(destination)?.stored()];
                match via {
                    Via::Decoder => Self::Decode(ends),
                    _ => Self::Copy {
                        ends,
                        is_even: source.in_texels()[1] == destination.in_texels()[1],
                    },
                }
            }
        })
    }

    /// A copy between a texture and our scratch.
    pub fn copy(from: End, to: End) -> Self {
        Self::Copy { ends: [from, to].map(End::stored), is_even: true }
    }

    /// Its one texture, or the source.
    pub fn end(self) -> End {
        match self {
            Self::Write(end, _) | Self::Read(end, _) => end,
            Self::Copy { ends, .. } | Self::Decode(ends) => ends[0],
        }
    }
}
