//! The kinds of scratch, and what each takes for a *tile*: the largest piece of a copy.

use crate::ColorFormat::{R8Uint, R8Unorm, Rgba8Uint, Rgba8Unorm, Rgba32Uint};
use crate::DepthStencilFormat::{Depth16Unorm, Stencil8};
use crate::{TextureDescriptor, TextureFormat, TextureUsages};

/// The bytes that one fetch can give.
pub const STRIP: u32 = 16;

/// The number in a variant is its bytes for each texel of the tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// R8UI: stencil bytes on their way to a draw, each layer above its tile map.
    Staged,
    /// RGBA32UI: the same bytes, sixteen to a texel.
    StagedWords,
    /// RGBA8UI: what the bytes hold, strip by strip.
    Summaries,
    /// R8UI: the tile maps of bytes that are not staged.
    TileMaps,
    /// RGBA8UI: stencil bytes on their way to be widened, four to a texel.
    ByteQuads,
    /// RGBA32UI: packed depth/stencil texels, as words.
    Widened(u32),
    /// R8: stencil bits being added up.
    Sums,
    /// RGBA8: bytes on their way out.
    Words(u32),
    /// A texture in the host's own format, to blit from or to.
    Texture(TextureFormat),
    /// The same at a size of its own, whatever the tile.
    Exact(TextureFormat, [u32; 2]),
    /// STENCIL_INDEX8 as core ES 3.0 has it.
    StencilRenderbuffer,
    /// DEPTH_COMPONENT16 in a renderbuffer, where a driver may give it 24 bits.
    DepthRenderbuffer,
    /// A buffer that the GPU reads.
    Buffer(u32),
    /// A buffer that the CPU reads.
    Readback(u32),
    /// Host memory.
    Memory(u32),
    /// For rows that GL cannot take where they lie. The tile of these two is one row of bytes.
    RepackingBuffer,
    RepackingMemory,
    /// A buffer that an encoder binds, by its target and a number. Its tile is one row of bytes too.
    Held(u32, u32),
    /// A texture or a renderbuffer that has stood in for a view, and can again. It has no tile.
    Spare(TextureDescriptor, bool),
}

impl Slot {
    /// What GL allocates for a slot that is an image, and whether it is a renderbuffer.
    pub fn image(self, tile: [u32; 2]) -> Option<(TextureDescriptor, bool)> {
        // The divisors say how many of the tile's texels go to one of the image's, across and down.
        let (format, [across, down]): (TextureFormat, _) = match self {
            Self::Staged => (R8Uint.into(), [1, 1]),
            Self::StagedWords => (Rgba32Uint.into(), [STRIP, 1]),
            // A layer that is culled is at least `STRIP` rows high, so these have a row for it.
            Self::Summaries => (Rgba8Uint.into(), [STRIP, STRIP]),
            Self::TileMaps => (R8Uint.into(), [1, STRIP]),
            Self::ByteQuads => (Rgba8Uint.into(), [4, 1]),
            Self::Widened(bytes) => (Rgba32Uint.into(), [16 / bytes, 1]),
            Self::Sums => (R8Unorm.into(), [1, 1]),
            Self::Words(bytes) => {
                return Self::Texture(Rgba8Unorm.into())
                    .image([(tile[0] * bytes).div_ceil(4), tile[1]]);
            }
            Self::Exact(format, size) => return Self::Texture(format).image(size),
            Self::Texture(format) => (format, [1, 1]),
            Self::StencilRenderbuffer => (Stencil8.into(), [1, 1]),
            Self::DepthRenderbuffer => (Depth16Unorm.into(), [1, 1]),
            Self::Spare(descriptor, is_renderbuffer) => return Some((descriptor, is_renderbuffer)),
            _ => return None,
        };
        let size = [tile[0].div_ceil(across), tile[1].div_ceil(down), 1];
        let is_renderbuffer = matches!(self, Self::StencilRenderbuffer | Self::DepthRenderbuffer);
        Some((TextureDescriptor::new(format, size, TextureUsages::all()), is_renderbuffer))
    }

    pub fn bytes(self, tile @ [width, height]: [u32; 2]) -> u64 {
        match (self, self.image(tile)) {
            (Self::DepthRenderbuffer, Some((descriptor, _))) => 2 * descriptor.bytes(),
            (_, Some((descriptor, _))) => descriptor.bytes(),
            // Rows of whole RGBA32UI texels.
            (Self::Buffer(bytes) | Self::Readback(bytes) | Self::Memory(bytes), _) => {
                u64::from((width * bytes).next_multiple_of(16)) * u64::from(height)
            }
            _ => width.into(),
        }
    }
}
