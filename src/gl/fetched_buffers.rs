//! What a context offers to a stage that reads storage buffers through textures.

use super::extensions::TEXTURE_BUFFER;
use super::{Driver, StageLimits};

/// The bytes of an `RGBA32UI` texel, which both kinds of texture have.
pub const TEXEL: u32 = 16;

/// WebGPU's default for `maxStorageBufferBindingSize`, in texels.
const MOST_TEXELS: u32 = (1 << 27) / TEXEL;

impl Driver {
    /// Whether the vertex or the fragment stage has no storage buffers for us.
    pub fn fetches_storage(&self, stage: &StageLimits) -> bool {
        self.is_portable || stage.storage_buffers.value == 0
    }

    /// The most that a buffer texture shows of its buffer, which is 0 if there are none.
    pub fn buffer_texture_bytes(&self) -> u64 {
        let texels = if self.has(TEXTURE_BUFFER) { self.limits.buffer_texels.value } else { 0 };
        u64::from(texels) * u64::from(TEXEL)
    }

    /// The texels in a row of a buffer's copy: a power of two, and no more than the largest binding
    /// needs, since the last row is allocated whole.
    pub fn buffer_copy_row(&self) -> u32 {
        let side = self.buffer_copy_side();
        (MOST_TEXELS / side).clamp(1, side)
    }

    /// The most that such a copy holds.
    pub fn buffer_copy_bytes(&self) -> u32 {
        self.buffer_copy_row() * self.buffer_copy_side() * TEXEL
    }

    fn buffer_copy_side(&self) -> u32 {
        1 << self.limits.attachment_size().clamp(1, crate::MAX_SIZE).ilog2()
    }
}
