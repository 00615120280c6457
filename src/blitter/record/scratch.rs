//! Scratch images and memory, kept between copies and held under the budget.
//!
//! Each is kept for one size of tile, so the attachments of a pass match, as WebGL2 requires. To
//! make room, the least recently used go. All the scratch of one copy fits the budget at once, so
//! none of it goes while it is in use.

use std::collections::VecDeque;

use glow::HasContext;

use super::{Budget, Slot};
use crate::blit::tiles::TileMap;
use crate::gl::{self, Texture};

/// Enough for every mip of a texture, on a route that uses several slots.
const MAX_KEPT: usize = 48;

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
            gl::delete(gl, self.texture);
        }
    }
}

/// A slot's scratch for one size of tile. It has one of the three kinds of storage.
#[derive(Debug)]
pub struct Kept {
    pub slot: Slot,
    pub tile: [u32; 2],
    pub image: Option<Image>,
    pub buffer: Option<glow::Buffer>,
    /// In words, so that any pixel type is aligned.
    pub memory: Vec<u64>,
}

impl Kept {
    /// # Safety
    /// `gl` is current, and made the scratch.
    unsafe fn delete(self, gl: &glow::Context) {
        self.image.inspect(|image| unsafe { image.delete(gl) });
        self.buffer.inspect(|buffer| unsafe { gl.delete_buffer(*buffer) });
    }
}

#[derive(Debug)]
pub struct Scratch {
    pub budget: Budget,
    /// The most recently used comes first.
    kept: VecDeque<Kept>,
    pub tile_map: TileMap,
}

impl Scratch {
    pub fn new(budget: Budget) -> Self {
        Self { budget, kept: VecDeque::new(), tile_map: TileMap::default() }
    }

    /// The entry for `slot` and `tile`. A new one has no storage yet, but there is room for it.
    ///
    /// # Safety
    /// `gl` is current, and made the scratch.
    pub unsafe fn entry(&mut self, gl: &glow::Context, slot: Slot, tile: [u32; 2]) -> &mut Kept {
        let index = self.kept.iter().position(|kept| (kept.slot, kept.tile) == (slot, tile));
        let found = index.and_then(|index| self.kept.remove(index));
        let bytes = |kept: &Kept| kept.slot.bytes(kept.tile) + size_of::<u32>() as u64;
        let entry = found.unwrap_or_else(|| {
            let new = Kept { slot, tile, image: None, buffer: None, memory: Vec::new() };
            while self.kept.len() >= MAX_KEPT
                || self.kept.iter().chain([&new]).map(bytes).sum::<u64>() > self.budget.bytes
            {
                let Some(oldest) = self.kept.pop_back() else { break };
                unsafe { oldest.delete(gl) };
            }
            new
        });
        self.kept.push_front(entry);
        &mut self.kept[0]
    }

    /// The tile at which a repacking slot has room for `bytes`. Scratch that it has outgrown goes.
    ///
    /// # Safety
    /// As for [`entry`](Self::entry).
    pub unsafe fn repacking_tile(
        &mut self,
        gl: &glow::Context,
        slot: Slot,
        bytes: usize,
    ) -> [u32; 2] {
        let most = self.budget.repacking_bytes();
        let wanted = u32::try_from(bytes.next_power_of_two()).map_or(most, |size| size.min(most));
        match self.kept.iter().position(|kept| kept.slot == slot) {
            Some(index) if self.kept[index].tile[0] >= wanted => return self.kept[index].tile,
            Some(index) => {
                self.kept.remove(index).into_iter().for_each(|old| unsafe { old.delete(gl) })
            }
            None => {}
        }
        [wanted, 1]
    }

    /// # Safety
    /// As for [`entry`](Self::entry).
    pub unsafe fn free(&mut self, gl: &glow::Context) {
        self.kept.drain(..).for_each(|kept| unsafe { kept.delete(gl) });
        self.tile_map = TileMap::default();
    }
}
