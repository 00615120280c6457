//! Scratch images and memory, kept between copies and held under a budget.
//!
//! All images share one size, the tile, and copies are cut into pieces that fit it. The tile's
//! area is capped so that every kind of scratch at once still fits the budget. So nothing is ever
//! evicted, and attachments always match in size, as WebGL2 requires.

use std::collections::HashMap;

use glow::HasContext;

use crate::Storage;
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
    /// R8UI: stencil bytes on their way in.
    Bytes,
    /// An R8UI array, for several layers at once. It has a tile of its own.
    ByteLayers,
    /// R8: stencil bits being added up.
    Sums,
    /// RGBA8: bytes on their way out.
    Words,
    /// RGBA8, twice as wide: the texels of DEPTH32F_STENCIL8.
    WordPairs,
    /// A texture in the host's own storage format, to blit from or to.
    DepthStencil(Storage),
    /// STENCIL_INDEX8 as core ES 3.0 has it.
    StencilRenderbuffer,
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
    pub target: u32,
    pub format: u32,
    pub attachment: u32,
    pub texel_bytes: u32,
    /// Its width, in widths of the tile.
    pub widths: u32,
}

impl Slot {
    fn all() -> impl Iterator<Item = Self> {
        let others = [
            Self::Bytes,
            Self::ByteLayers,
            Self::Sums,
            Self::Words,
            Self::WordPairs,
            Self::StencilRenderbuffer,
        ];
        others.into_iter().chain(Storage::ALL.map(Self::DepthStencil))
    }

    pub fn shape(self) -> Shape {
        let colour = |format, texel_bytes| Shape {
            target: glow::TEXTURE_2D,
            format,
            attachment: glow::COLOR_ATTACHMENT0,
            texel_bytes,
            widths: 1,
        };
        match self {
            Self::Bytes => colour(glow::R8UI, 1),
            Self::ByteLayers => Shape { target: glow::TEXTURE_2D_ARRAY, ..Self::Bytes.shape() },
            Self::Sums => colour(glow::R8, 1),
            Self::Words => colour(glow::RGBA8, 4),
            Self::WordPairs => Shape { widths: 2, ..Self::Words.shape() },
            Self::DepthStencil(storage) => Shape {
                attachment: storage.attachment(),
                ..colour(storage as u32, storage.texel_bytes())
            },
            Self::StencilRenderbuffer => Shape {
                target: glow::RENDERBUFFER,
                ..Self::DepthStencil(Storage::Stencil8).shape()
            },
        }
    }
}

/// What one texel of the tile costs when every kind of scratch exists at once.
fn bytes_per_texel() -> u64 {
    let images: u32 =
        Slot::all().map(Slot::shape).map(|shape| shape.texel_bytes * shape.widths).sum();
    // Each buffer, and the host memory, can hold a tile of the widest texels.
    let linear = (BUFFERS as u64 + 1) * u64::from(Storage::Depth32FStencil8.texel_bytes());
    let row_padding_and_patches = 1;
    u64::from(images) + linear + row_padding_and_patches
}

const BUFFERS: usize = BufferRole::Repacking as usize + 1;
/// Enough for a few texels each way; a tiny budget is slow but right.
const LEAST_TEXELS: u64 = 256;

#[derive(Debug)]
pub struct Scratch {
    max_texels: u32,
    max_size: [u32; 3],
    /// The tile of the 2D images, and that of [`Slot::ByteLayers`].
    pub tiles: [[u32; 3]; 2],
    pub images: HashMap<Slot, Image>,
    /// By role, with their sizes.
    pub buffers: [Option<(glow::Buffer, usize)>; BUFFERS],
    /// Host memory, in words so that any pixel type is aligned.
    pub memory: Vec<u64>,
    pub patches: Vec<Patch>,
}

impl Scratch {
    pub fn new(budget: u64, limits: &Limits) -> Result<Self> {
        let least = LEAST_TEXELS * bytes_per_texel();
        if budget < least {
            return Err(ErrorKind::BudgetTooSmall { budget, least });
        }
        let side = limits.attachment_size();
        Ok(Self {
            // The cap keeps every scratch offset within a GLint.
            max_texels: u32::try_from(budget / bytes_per_texel()).unwrap_or(u32::MAX).min(1 << 26),
            max_size: [side / 2, side, limits.layers.value],
            tiles: Default::default(),
            images: HashMap::new(),
            buffers: [None; BUFFERS],
            memory: Vec::new(),
            patches: Vec::new(),
        })
    }

    /// `tile` grown toward `size`, width first. The width never shrinks, so alternating between two
    /// shapes of copy settles on one tile instead of reallocating for ever.
    pub fn grown(&self, tile: [u32; 3], size: [u32; 3]) -> [u32; 3] {
        let mut room = self.max_texels;
        std::array::from_fn(|axis| {
            let wanted = if axis < 2 { size[axis].next_multiple_of(64) } else { size[axis] };
            let side = wanted.max(tile[axis]).min(self.max_size[axis]).min(room).max(1);
            room /= side;
            side
        })
    }

    /// # Safety
    /// `gl` is current, and made the scratch.
    pub unsafe fn free(&mut self, gl: &glow::Context) {
        unsafe {
            self.images.drain().for_each(|(_, image)| image.delete(gl));
            std::mem::take(&mut self.buffers)
                .into_iter()
                .flatten()
                .for_each(|(buffer, _)| gl.delete_buffer(buffer));
        }
        (self.tiles, self.memory, self.patches) = Default::default();
    }
}
