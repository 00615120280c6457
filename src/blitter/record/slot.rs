//! The kinds of scratch, and what each takes for a *tile*: the largest piece of a copy.

use crate::Storage;
use crate::blit::cull::STRIP;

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
    /// A texture in the host's own storage format, to blit from or to.
    DepthStencil(Storage),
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
}

/// What GL allocates for a slot that is an image.
pub struct Shape {
    pub target: u32,
    pub format: u32,
    pub attachment: u32,
    pub size: [u32; 2],
    texel_bytes: u32,
}

impl Slot {
    /// `None` for linear memory.
    pub fn shape(self, tile: [u32; 2]) -> Option<Shape> {
        // The divisors say how many of the tile's texels go to one of the image's, across and down.
        let colour = |format, texel_bytes, divisors: [u32; 2]| Shape {
            target: glow::TEXTURE_2D,
            format,
            attachment: glow::COLOR_ATTACHMENT0,
            size: [0, 1].map(|axis| tile[axis].div_ceil(divisors[axis])),
            texel_bytes,
        };
        let depth_stencil = |target, storage: Storage, texel_bytes| Shape {
            target,
            attachment: storage.attachment(),
            ..colour(storage as u32, texel_bytes, [1, 1])
        };
        Some(match self {
            Self::Staged => colour(glow::R8UI, 1, [1, 1]),
            Self::StagedWords => colour(glow::RGBA32UI, 16, [STRIP, 1]),
            // A layer that is culled is at least `STRIP` rows high, so these have a row for it.
            Self::Summaries => colour(glow::RGBA8UI, 4, [STRIP, STRIP]),
            Self::TileMaps => colour(glow::R8UI, 1, [1, STRIP]),
            Self::ByteQuads => colour(glow::RGBA8UI, 4, [4, 1]),
            Self::Widened(bytes) => colour(glow::RGBA32UI, 16, [16 / bytes, 1]),
            Self::Sums => colour(glow::R8, 1, [1, 1]),
            Self::Words(bytes) => colour(glow::RGBA8, 4, [4 / bytes, 1]),
            Self::DepthStencil(storage) => {
                depth_stencil(glow::TEXTURE_2D, storage, storage.texel_bytes())
            }
            Self::StencilRenderbuffer => depth_stencil(glow::RENDERBUFFER, Storage::Stencil8, 1),
            Self::DepthRenderbuffer => depth_stencil(glow::RENDERBUFFER, Storage::Depth16, 4),
            _ => return None,
        })
    }

    pub fn bytes(self, tile @ [width, height]: [u32; 2]) -> u64 {
        let product = |numbers: [u32; 3]| numbers.into_iter().map(u64::from).product();
        match (self, self.shape(tile)) {
            (_, Some(Shape { size: [width, height], texel_bytes, .. })) => {
                product([width, height, texel_bytes])
            }
            // Rows of whole RGBA32UI texels.
            (Self::Buffer(bytes) | Self::Readback(bytes) | Self::Memory(bytes), _) => {
                product([(width * bytes).next_multiple_of(16), height, 1])
            }
            _ => width.into(),
        }
    }
}
