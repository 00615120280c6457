//! Scratch images and memory, kept between copies and held under a budget.
//!
//! The budget is divided once, between two pools and the mip sums. The images of a pool take their
//! size from its *tile*, and copies are cut into pieces that fit that. A tile's area is capped so
//! that every image of its pool at once still fits the pool's share. So no such image is ever
//! evicted, and attachments match in size, as WebGL2 requires.

use std::collections::{HashMap, VecDeque};

use glow::HasContext;

use crate::Storage;
use crate::blit::cull::STRIP;
use crate::blit::tiles::Patch;
use crate::blitter::error::{ErrorKind, Result};
use crate::gl::{Limits, Texture};

/// One of our own images, with a framebuffer that holds its first layer and nothing else.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub texture: Texture,
    pub framebuffer: glow::Framebuffer,
}

impl Image {
    /// # Safety
    /// `gl` is current, and made the image.
    pub unsafe fn delete(self, gl: &glow::Context) {
        unsafe {
            gl.delete_framebuffer(self.framebuffer);
            match self.texture {
                Texture::Texture(texture) => gl.delete_texture(texture),
                Texture::Renderbuffer(renderbuffer) => gl.delete_renderbuffer(renderbuffer),
            }
        }
    }
}

/// The kinds of scratch image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// R8UI: stencil bytes on their way to a draw, each layer above its tile map.
    Staged,
    /// RGBA32UI: the same bytes, sixteen to a texel.
    StagedWords,
    /// RGBA8UI: what the staged bytes hold, strip by strip.
    Summaries,
    /// RGBA8UI: stencil bytes on their way to be widened, four to a texel.
    ByteQuads,
    /// RGBA32UI: packed depth/stencil texels, as words.
    Widened,
    /// R8: stencil bits being added up.
    Sums,
    /// RGBA8: bytes on their way out.
    Words,
    /// A texture in the host's own storage format, to blit from or to.
    DepthStencil(Storage),
    /// STENCIL_INDEX8 as core ES 3.0 has it.
    StencilRenderbuffer,
    /// DEPTH_COMPONENT16 in a renderbuffer, where a driver may give it 24 bits.
    DepthRenderbuffer,
}

/// The groups of slots that share a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    General,
    /// Its texels are so small that a whole screen fits, and no band has to wait for another.
    Staging,
}

/// The scratch buffers.
#[derive(Clone, Copy, Debug)]
pub enum BufferRole {
    /// A route's own bytes on their way to an upload.
    Staging,
    /// Rows that a pixel transfer cannot take where they lie.
    Repacking,
}

/// What GL allocates for a slot.
pub struct Shape {
    pub pool: Pool,
    pub target: u32,
    pub format: u32,
    pub attachment: u32,
    texel_bytes: u32,
    /// How many of the tile's texels go to one of its own, across and down.
    pub divisors: [u32; 2],
}

impl Slot {
    fn all() -> impl Iterator<Item = Self> {
        let others = [
            Self::Staged,
            Self::StagedWords,
            Self::Summaries,
            Self::ByteQuads,
            Self::Widened,
            Self::Sums,
            Self::Words,
            Self::StencilRenderbuffer,
            Self::DepthRenderbuffer,
        ];
        others.into_iter().chain(Storage::ALL.map(Self::DepthStencil))
    }

    pub fn shape(self) -> Shape {
        let colour = |pool, format, texel_bytes, divisors| Shape {
            pool,
            target: glow::TEXTURE_2D,
            format,
            attachment: glow::COLOR_ATTACHMENT0,
            texel_bytes,
            divisors,
        };
        match self {
            Self::Staged => colour(Pool::Staging, glow::R8UI, 1, [1, 1]),
            Self::StagedWords => colour(Pool::Staging, glow::RGBA32UI, 16, [STRIP, 1]),
            // No culled layer is lower than a strip is wide.
            Self::Summaries => colour(Pool::Staging, glow::RGBA8UI, 4, [STRIP, STRIP]),
            Self::ByteQuads => colour(Pool::General, glow::RGBA8UI, 4, [4, 1]),
            Self::Widened => colour(Pool::General, glow::RGBA32UI, 16, [2, 1]),
            Self::Sums => colour(Pool::General, glow::R8, 1, [1, 1]),
            Self::Words => colour(Pool::General, glow::RGBA8, 4, [1, 1]),
            Self::DepthStencil(storage) => Shape {
                attachment: storage.attachment(),
                ..colour(Pool::General, storage as u32, storage.texel_bytes(), [1, 1])
            },
            Self::DepthRenderbuffer => Shape {
                target: glow::RENDERBUFFER,
                texel_bytes: 4,
                ..Self::DepthStencil(Storage::Depth16).shape()
            },
            Self::StencilRenderbuffer => Shape {
                target: glow::RENDERBUFFER,
                ..Self::DepthStencil(Storage::Stencil8).shape()
            },
        }
    }
}

impl Pool {
    /// The most texels that the tile can have under `budget`. The eighth that neither pool takes is
    /// for the mip sums.
    fn max_texels(self, budget: u64) -> u32 {
        // Costs are in bytes for this many texels, which makes them whole numbers.
        const TEXELS: u32 = STRIP * STRIP;
        let shapes = Slot::all().map(Slot::shape).filter(|shape| shape.pool == self);
        let images: u32 = shapes
            .map(|shape| shape.texel_bytes * TEXELS / shape.divisors.iter().product::<u32>())
            .sum();
        // Each buffer, and the host memory, can hold a general tile of the widest texels. That is
        // room for one and a half staging tiles too.
        let linear = (BUFFERS + 1) * Storage::Depth32FStencil8.texel_bytes();
        let padding_and_patches = 1;
        let (eighths, others) = match self {
            Self::General => (6, linear + padding_and_patches),
            Self::Staging => (1, 0),
        };
        let cost = u128::from(images + others * TEXELS);
        let texels = u128::from(budget / 8) * eighths * u128::from(TEXELS) / cost;
        // The cap keeps every scratch offset within a GLint.
        u32::try_from(texels).unwrap_or(u32::MAX).min(1 << 26)
    }
}

const BUFFERS: u32 = BufferRole::Repacking as u32 + 1;
/// Enough for a few texels each way; a tiny budget is slow but right.
const LEAST_BUDGET: u64 = 16 << 10;

/// An R8 image of exactly the size of a host's mip, so that the two can share a framebuffer.
#[derive(Clone, Copy, Debug)]
pub struct MipSums {
    pub image: Image,
    pub size: [u32; 2],
    /// Whether `glReadPixels` can give it as single bytes, which ES leaves to the driver.
    pub reads_as_bytes: bool,
}

#[derive(Debug)]
pub struct Scratch {
    max_side: u32,
    /// By pool.
    max_texels: [u32; 2],
    /// By pool.
    pub tiles: [[u32; 2]; 2],
    pub images: HashMap<Slot, Image>,
    /// Oldest first. They cannot share a size, so these alone are evicted.
    pub mip_sums: VecDeque<MipSums>,
    /// The most texels that the mip sums may have between them.
    pub max_mip_sums: u64,
    /// By role, with their sizes.
    pub buffers: [Option<(glow::Buffer, usize)>; BUFFERS as usize],
    /// Host memory, in words so that any pixel type is aligned.
    pub memory: Vec<u64>,
    pub patches: Vec<Patch>,
}

impl Scratch {
    pub fn new(budget: u64, limits: &Limits) -> Result<Self> {
        if budget < LEAST_BUDGET {
            return Err(ErrorKind::BudgetTooSmall { budget, least: LEAST_BUDGET });
        }
        Ok(Self {
            max_side: limits.attachment_size(),
            max_texels: [Pool::General, Pool::Staging].map(|pool| pool.max_texels(budget)),
            tiles: Default::default(),
            images: HashMap::new(),
            mip_sums: VecDeque::new(),
            max_mip_sums: budget / 8,
            buffers: Default::default(),
            memory: Vec::new(),
            patches: Vec::new(),
        })
    }

    /// The pool's tile grown toward `size`, width first. The width never shrinks, so alternating
    /// between two shapes of copy settles on one tile instead of reallocating for ever.
    pub fn grown(&self, pool: Pool, size: [u32; 2]) -> [u32; 2] {
        let (tile, texels) = (self.tiles[pool as usize], self.max_texels[pool as usize]);
        let side = |axis: usize, room: u32| {
            let wanted = size[axis].min(self.max_side).next_multiple_of(64);
            wanted.max(tile[axis]).min(self.max_side).min(room).max(1)
        };
        // A staged row needs a second for its map.
        let width = side(0, if pool == Pool::Staging { texels / 2 } else { texels });
        [width, side(1, texels / width)]
    }

    /// Whether a mip of this size can have [`MipSums`].
    pub fn can_sum_mip(&self, size: [u32; 2]) -> bool {
        size.iter().all(|&side| side <= self.max_side) && area(size) <= self.max_mip_sums
    }

    /// # Safety
    /// `gl` is current, and made the scratch.
    pub unsafe fn free(&mut self, gl: &glow::Context) {
        unsafe {
            self.images.drain().for_each(|(_, image)| image.delete(gl));
            self.mip_sums.drain(..).for_each(|sums| sums.image.delete(gl));
            std::mem::take(&mut self.buffers)
                .into_iter()
                .flatten()
                .for_each(|(buffer, _)| gl.delete_buffer(buffer));
        }
        (self.tiles, self.memory, self.patches) = Default::default();
    }
}

pub fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}
