//! Saves the host's GL state as a batch claims it, and puts it back at the end.

use super::state_item::{Item, Value};
use super::state_list::{Use, list};
use super::{Driver, Platform, State};

/// Tracks the state that one batch has taken over.
#[derive(Debug)]
pub struct SavedState {
    rows: Vec<(Use, Item)>,
    restores: bool,
    claimed: State,
    saved: Vec<(Item, Value)>,
    /// What has been left changed since the host last asked.
    pub changed: State,
}

impl SavedState {
    pub fn new(driver: &Driver, restores: bool) -> Self {
        let rows = list(driver);
        // An item of two groups can be saved twice.
        let saved = Vec::with_capacity(2 * rows.len());
        Self { rows, restores, claimed: State::empty(), saved, changed: State::empty() }
    }

    /// Whether claiming `groups` would read any of them.
    pub fn would_save(&self, groups: State) -> bool {
        self.restores && !self.claimed.contains(groups)
    }

    /// Saves and resets those of `groups` that this batch has not claimed yet.
    ///
    /// # Safety
    /// `gl` is current. `STENCIL_REF` reads back clamped to the draw framebuffer's stencil bits, so
    /// that framebuffer has eight of them if this would save the tests.
    pub unsafe fn claim(&mut self, gl: &glow::Context, platform: &Platform, groups: State) {
        let fresh = groups.with_parts() - self.claimed;
        if fresh.is_empty() {
            return;
        }
        self.claimed |= fresh;
        for &(users, item) in self.rows.iter().filter(|(users, _)| fresh.intersects(users.groups)) {
            let value = (self.restores || users.is_rare).then(|| unsafe { item.get(gl, platform) });
            let neutral = item.neutral();
            if value != neutral {
                neutral.inspect(|neutral| unsafe { item.set(gl, platform, neutral) });
            } else if users.is_rare {
                continue;
            }
            self.saved.extend(value.map(|value| (item, value)));
        }
    }

    /// Ends the batch: puts everything back, last saved first, or notes what it leaves changed.
    ///
    /// # Safety
    /// `gl` is current.
    pub unsafe fn release(&mut self, gl: &glow::Context, platform: &Platform) {
        if !self.restores {
            self.changed |= self.claimed.public();
        }
        self.claimed = State::empty();
        while let Some((item, value)) = self.saved.pop() {
            unsafe { item.set(gl, platform, &value) };
        }
    }
}
