//! Copies in host memory of the buffers that engines change a little in every frame.
//!
//! A phone's driver waits for the draws that read a buffer, unless a write replaces all of it. So small
//! writes go to the copy, and the whole is uploaded before the next command that could read it.

use std::collections::{HashMap, HashSet};

use stencilblit::glow;
use stencilblit::pipeline::{BufferUsages, HostBuffer};

/// A larger buffer would take too long to upload for each small change.
const LARGEST: u64 = 256 << 10;

#[derive(Default)]
pub struct Shadows {
    bytes: HashMap<glow::Buffer, Vec<u8>>,
    changed: HashSet<glow::Buffer>,
}

impl Shadows {
    /// Keeps a copy of a new buffer of uniforms, or of one that stages them, if no shader can write it.
    pub fn add(&mut self, buffer: &HostBuffer, contents: &[u8]) {
        if buffer.usage.intersects(BufferUsages::UNIFORM | BufferUsages::MAP_WRITE)
            && !buffer.usage.contains(BufferUsages::STORAGE)
            && buffer.allocated <= LARGEST
        {
            let mut bytes = contents.to_vec();
            bytes.resize(contents.len().next_multiple_of(16), 0);
            self.bytes.insert(buffer.raw, bytes);
        }
    }

    /// For a buffer that is deleted, or that the GPU is about to write.
    pub fn forget(&mut self, buffer: glow::Buffer) {
        self.bytes.remove(&buffer);
        self.changed.remove(&buffer);
    }

    pub fn get(&self, buffer: glow::Buffer) -> Option<&[u8]> {
        self.bytes.get(&buffer).map(Vec::as_slice)
    }

    /// Whether the buffer has a copy, which has then taken the write.
    pub fn write(&mut self, buffer: glow::Buffer, offset: usize, bytes: &[u8]) -> bool {
        let Some(own) = self.bytes.get_mut(&buffer) else { return false };
        own[offset..][..bytes.len()].copy_from_slice(bytes);
        self.changed.insert(buffer);
        true
    }

    /// The buffers that have been written since the last call, with all their bytes.
    pub fn take_changed(&mut self) -> impl Iterator<Item = (glow::Buffer, &[u8])> {
        self.changed.drain().map(|buffer| (buffer, self.bytes[&buffer].as_slice()))
    }
}
