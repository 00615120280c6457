//! Scratch images and memory, kept between copies and held under the budget.
//!
//! Each is kept for one size of tile, so the attachments of a pass match, as WebGL2 requires. To
//! make room, the least recently used go. All the scratch of one copy fits the budget at once, so
//! none of it goes while it is in use.

use std::any::Any;
use std::collections::VecDeque;

use glow::HasContext;

use super::{Budget, Slot};
use crate::gl::Texture;

/// Enough for every mip of a texture, on a route that uses several slots, and for the views of a frame.
const MAX_KEPT: usize = 96;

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
            self.texture.delete(gl);
        }
    }
}

/// A slot's scratch for one size of tile. It has one of the four kinds of storage.
#[derive(Debug)]
pub struct Kept {
    pub slot: Slot,
    pub tile: [u32; 2],
    pub image: Option<Image>,
    pub spare: Option<Texture>,
    pub buffer: Option<glow::Buffer>,
    /// In words, so that any pixel type is aligned.
    pub memory: Vec<u64>,
    /// Whether an encoder has it bound, so that it must stay.
    pub is_held: bool,
}

impl Kept {
    fn empty(slot: Slot, tile: [u32; 2]) -> Self {
        Self {
            slot,
            tile,
            image: None,
            spare: None,
            buffer: None,
            memory: Vec::new(),
            is_held: false,
        }
    }

    fn bytes(&self) -> u64 {
        self.slot.bytes(self.tile) + size_of::<u32>() as u64
    }

    /// # Safety
    /// `gl` is current, and made the scratch.
    unsafe fn delete(self, gl: &glow::Context) {
        self.image.inspect(|image| unsafe { image.delete(gl) });
        self.spare.inspect(|texture| unsafe { texture.delete(gl) });
        self.buffer.inspect(|buffer| unsafe { gl.delete_buffer(*buffer) });
    }
}

#[derive(Debug)]
pub struct Scratch {
    pub budget: Budget,
    /// The most recently used comes first.
    kept: VecDeque<Kept>,
    /// A route's own lists, so that it need not allocate them for each copy.
    pub lists: Option<Box<dyn Any + Send + Sync>>,
}

impl Scratch {
    pub fn new(budget: Budget) -> Self {
        Self { budget, kept: VecDeque::new(), lists: None }
    }

    /// The entry for `slot` and `tile`. A new one has no storage yet, but there is room for it.
    ///
    /// # Safety
    /// `gl` is current, and made the scratch.
    pub unsafe fn entry(&mut self, gl: &glow::Context, slot: Slot, tile: [u32; 2]) -> &mut Kept {
        let index = self.kept.iter().position(|kept| (kept.slot, kept.tile) == (slot, tile));
        let found = index.and_then(|index| self.kept.remove(index));
        let entry = found.unwrap_or_else(|| {
            let new = Kept::empty(slot, tile);
            unsafe { self.make_room(gl, new.bytes()) };
            new
        });
        self.kept.push_front(entry);
        &mut self.kept[0]
    }

    /// The entry for a [`Slot::Held`], whatever its size. It stays until [`let_go`](Self::let_go).
    pub fn hold(&mut self, slot: Slot) -> &mut Kept {
        let index = self.kept.iter().position(|kept| kept.slot == slot);
        let found = index.and_then(|index| self.kept.remove(index));
        self.kept.push_front(Kept { is_held: true, ..found.unwrap_or(Kept::empty(slot, [0, 1])) });
        &mut self.kept[0]
    }

    /// # Safety
    /// As for [`entry`](Self::entry).
    pub unsafe fn let_go(&mut self, gl: &glow::Context) {
        self.kept.iter_mut().for_each(|kept| kept.is_held = false);
        unsafe { self.make_room(gl, 0) };
    }

    /// Hands over the texture of a [`Slot::Spare`], if one is kept.
    pub fn take_spare(&mut self, slot: Slot) -> Option<Texture> {
        self.kept.remove(self.kept.iter().position(|kept| kept.slot == slot)?)?.spare
    }

    /// # Safety
    /// As for [`entry`](Self::entry). `texture` is as `slot` says, and the caller's to give.
    pub unsafe fn keep_spare(&mut self, gl: &glow::Context, slot: Slot, texture: Texture) {
        self.kept.push_front(Kept { spare: Some(texture), ..Kept::empty(slot, [0; 2]) });
        unsafe { self.make_room(gl, 0) };
    }

    /// Frees what is kept until `bytes` more would fit the budget.
    ///
    /// # Safety
    /// As for [`entry`](Self::entry).
    pub unsafe fn make_room(&mut self, gl: &glow::Context, bytes: u64) {
        // What is held does not count, or it could push out the scratch of the copy under way.
        let counted = self.kept.iter().filter(|kept| !kept.is_held);
        let mut total = bytes + counted.map(Kept::bytes).sum::<u64>();
        while self.kept.len() >= MAX_KEPT || total > self.budget.bytes {
            let oldest = self.kept.iter().rposition(|kept| !kept.is_held);
            let Some(oldest) = oldest.and_then(|index| self.kept.remove(index)) else { break };
            total -= oldest.bytes();
            unsafe { oldest.delete(gl) };
        }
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
        self.lists = None;
    }
}
