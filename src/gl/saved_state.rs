//! Takes GL state over from the host, and gives it back.
//!
//! A copy *claims* each group as it needs it, and the release puts the group back. An encoder *owns*
//! its groups from its beginning to its end, and restores none of them. A copy in the middle of an
//! encoder therefore saves only the other groups, and the encoder sets its own again.

use glow::HasContext;

use super::extensions::CLIP_CONTROL;
use super::state_item::{Item, Value};
use super::state_list::{Use, list};
use super::{Driver, IS_WEBGL, Platform, State};

#[derive(Debug)]
pub struct SavedState {
    rows: Vec<(Use, Item)>,
    restores: bool,
    is_portable: bool,
    claimed: State,
    saved: Vec<(Item, Value)>,
    /// The groups of the encoder under way.
    pub owned: State,
    /// Whether an encoder has begun and not ended. It may have been dropped.
    pub is_encoding: bool,
    /// Whether it has set the state that draws depend on, which a compute pass leaves alone.
    pub has_draw_state: bool,
    /// The host's clip origin and depth mode, once they have been read.
    hosts_clip: Option<[u32; 2]>,
    has_changed_clip: bool,
    /// What has been left changed since the host last asked.
    pub changed: State,
}

/// # Safety
/// For every method that takes `gl`: it is current, and is the context of the platform and the driver.
impl SavedState {
    pub fn new(driver: &Driver, restores: bool) -> Self {
        let rows = list(driver);
        Self {
            // An item of two groups can be saved twice.
            saved: Vec::with_capacity(2 * rows.len()),
            rows,
            restores,
            is_portable: driver.is_portable,
            claimed: State::empty(),
            owned: State::empty(),
            is_encoding: false,
            has_draw_state: false,
            hosts_clip: None,
            has_changed_clip: false,
            changed: State::empty(),
        }
    }

    /// The groups that a claim saves. An encoder that draws into the host's framebuffer needs that back.
    fn kept(&self) -> State {
        let target = State::FRAMEBUFFERS | State::VIEWPORT | State::SCISSOR;
        let wanted = match self.restores {
            true => State::from_bits_retain(u32::MAX),
            false if self.owned.is_empty() => State::empty(),
            false => target.with_parts(),
        };
        wanted.difference(self.owned)
    }

    /// Whether claiming `group` would read it.
    pub fn would_save(&self, group: State) -> bool {
        self.kept().contains(group) && !self.claimed.contains(group)
    }

    /// Saves and resets those of `groups` that have not been claimed yet.
    ///
    /// `STENCIL_REF` reads back clamped to the draw framebuffer's stencil bits, so that framebuffer
    /// must have eight of them if this would save the tests.
    pub unsafe fn claim(&mut self, gl: &glow::Context, platform: &Platform, groups: State) {
        let fresh = groups.with_parts() - self.claimed;
        if fresh.is_empty() {
            return;
        }
        self.claimed |= fresh;
        let kept = self.kept();
        for &(users, item) in self.rows.iter().filter(|(users, _)| fresh.intersects(users.groups)) {
            let is_rare = users.is_rare || (self.is_portable && item.needs_extension());
            // An encoder has dealt with these, and in a browser each question would wait.
            if (is_rare || matches!(item, Item::FeedbackPaused))
                && self.owned.contains(users.groups)
            {
                continue;
            }
            let value = (is_rare || kept.intersects(users.groups))
                .then(|| unsafe { item.get(gl, platform) });
            let neutral = item.neutral();
            if value != neutral {
                neutral.inspect(|neutral| unsafe { item.set(gl, platform, neutral) });
            } else if is_rare {
                continue;
            }
            self.saved.extend(value.map(|value| (item, value)));
        }
    }

    /// Puts back what was saved, the last first. Returns the claimed groups that an encoder owns.
    pub unsafe fn release(&mut self, gl: &glow::Context, platform: &Platform) -> State {
        let claimed = std::mem::take(&mut self.claimed);
        self.changed |= claimed.difference(self.kept()).public();
        while let Some((item, value)) = self.saved.pop() {
            unsafe { item.set(gl, platform, &value) };
        }
        (claimed & self.owned).public()
    }

    /// Adds `groups` to an encoder's. The first call begins it.
    pub fn own(&mut self, groups: State) {
        self.is_encoding = true;
        self.owned |= groups.with_parts();
        self.changed |= groups.public();
    }

    /// Gives each item that pipelines depend on the value that WebGPU has for it. A pipeline that needs
    /// another sets it.
    pub unsafe fn begin_draws(
        &mut self,
        gl: &glow::Context,
        platform: &Platform,
        driver: &Driver,
        groups: State,
    ) {
        self.own(groups);
        self.has_draw_state = true;
        for (_, item) in self.rows.iter().filter(|(users, _)| users.for_pipelines) {
            let Some(neutral) = item.neutral() else { continue };
            if !(self.is_portable
                && item.needs_extension()
                && unsafe { item.get(gl, platform) } == neutral)
            {
                unsafe { item.set(gl, platform, &neutral) };
            }
        }
        if driver.has_state_of(CLIP_CONTROL) {
            let queries = [glow::CLIP_ORIGIN, glow::CLIP_DEPTH_MODE];
            let read = || queries.map(|query| unsafe { platform.number(gl, query) });
            let hosts = *self.hosts_clip.get_or_insert_with(read);
            let depth = if driver.has(CLIP_CONTROL) {
                glow::ZERO_TO_ONE
            } else {
                glow::NEGATIVE_ONE_TO_ONE
            };
            self.has_changed_clip |= !self.is_portable || hosts != [glow::LOWER_LEFT, depth];
            if self.has_changed_clip {
                unsafe { platform.set_clip(gl, [glow::LOWER_LEFT, depth]) };
            }
        }
    }

    /// Turns off the capabilities that a pipeline may have turned on, and puts clip control back.
    pub unsafe fn end_draws(&mut self, gl: &glow::Context, platform: &Platform) {
        (self.owned, self.is_encoding) = (State::empty(), false);
        if !std::mem::take(&mut self.has_draw_state) {
            return;
        }
        for (users, item) in &self.rows {
            if let Item::Capability(capability, false) = *item
                && users.for_pipelines
                && !users.is_rare
            {
                unsafe { gl.disable(capability) };
            }
        }
        if let Some(hosts) = self.hosts_clip.filter(|_| std::mem::take(&mut self.has_changed_clip))
        {
            unsafe { platform.set_clip(gl, hosts) };
        }
        // A browser is asked only once, since the question waits for another process.
        self.hosts_clip.take_if(|_| !IS_WEBGL);
    }
}
