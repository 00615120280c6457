//! The layer's cache of GL state, in the crate's own groups.

use stencilblit::State;
use stencilblit::glow::{self, HasContext};

/// The layer wants each group one way only, so it is enough to know which are that way now.
pub struct StateCache {
    /// Holds a colour image, for the time of one read.
    framebuffer: glow::Framebuffer,
    known: State,
}

impl StateCache {
    /// # Safety
    /// `gl` is current.
    pub unsafe fn new(gl: &glow::Context) -> Result<Self, String> {
        Ok(Self { framebuffer: unsafe { gl.create_framebuffer() }?, known: State::empty() })
    }

    /// Notes that someone else has changed `groups`.
    pub fn forget(&mut self, groups: State) {
        self.known -= groups;
    }

    /// Sets those of `groups` that may not be as the layer wants them.
    ///
    /// # Safety
    /// `gl` is current.
    pub unsafe fn require(&mut self, gl: &glow::Context, groups: State) {
        let stale = groups - self.known;
        self.known |= stale;
        unsafe {
            if stale.contains(State::FRAMEBUFFERS) {
                gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            }
            if stale.contains(State::UNPACK) {
                gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
                gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
                gl.pixel_store_i32(glow::UNPACK_ROW_LENGTH, 0);
            }
            if stale.contains(State::PACK) {
                gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
                gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
                gl.pixel_store_i32(glow::PACK_ROW_LENGTH, 0);
            }
        }
    }
}
