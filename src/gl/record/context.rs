//! Everything that the crate keeps for one GL context.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::attach::Override;
use super::fixtures::Fixtures;
use super::programs::Programs;
use super::scratch::Scratch;
use super::{Budget, Recorder};
use crate::HostTexture;
use crate::gl::saved_state::SavedState;
use crate::gl::{Driver, Platform, Texture};

#[derive(Debug)]
pub struct Context {
    pub driver: Arc<Driver>,
    pub platform: Platform,
    pub state: SavedState,
    pub programs: Programs,
    pub scratch: Scratch,
    pub fixtures: Fixtures,
    /// Parameters of the host's textures to put back when the copy ends.
    pub(super) overrides: Vec<Override>,
    /// The attachment points that are in use on our read and draw framebuffers, as blit masks.
    pub(super) attached: [u32; 2],
    /// The mips of the host's textures that were found to be as described, each up to a layer. The
    /// newest come first.
    pub inspected: VecDeque<(HostTexture, u32, u32)>,
    /// What a browser has said of the storage of the host's objects.
    pub(super) answers: HashMap<Texture, i32>,
    /// GL errors that were pending when a call began, oldest first.
    pub host_errors: Vec<u32>,
    /// What `glReadPixels` offers for R8, once that has been asked.
    pub reads_r8_as_bytes: Option<bool>,
    /// How many patterns the checks of colour have made.
    pub patterns: u32,
    pub(super) lost: bool,
}

impl Context {
    /// Makes no GL call. `driver` and `platform` are of one context.
    pub fn new(driver: Driver, platform: &Platform, restores: bool, scratch_bytes: u64) -> Self {
        Self {
            platform: platform.suiting(&driver),
            state: SavedState::new(&driver, restores),
            programs: Programs::default(),
            scratch: Scratch::new(Budget::new(scratch_bytes, driver.limits.attachment_size())),
            fixtures: Fixtures::default(),
            overrides: Vec::with_capacity(16),
            attached: [0; 2],
            inspected: VecDeque::new(),
            answers: HashMap::new(),
            host_errors: Vec::with_capacity(Recorder::ERROR_FLAGS),
            reads_r8_as_bytes: None,
            patterns: 0,
            lost: false,
            driver: Arc::new(driver),
        }
    }

    /// A recorder that leaves GL's errors to the host, and so never waits for a browser's GPU process.
    ///
    /// # Safety
    /// `gl` is the context that this was made for, and is current whenever the recorder is used.
    pub unsafe fn recorder<'a>(&'a mut self, gl: &'a glow::Context) -> Recorder<'a> {
        Recorder::new(gl, self)
    }

    /// Runs `work` between one save and one restore of the host's state, and lets it read GL's errors.
    ///
    /// # Safety
    /// `gl` is the context that this was made for, and stays current throughout.
    pub unsafe fn record<T>(
        &mut self,
        gl: &glow::Context,
        work: impl FnOnce(&mut Recorder) -> T,
    ) -> T {
        let mut recorder = Recorder::new(gl, self);
        recorder.watch_errors();
        let outcome = recorder.group("stencilblit", |recorder| {
            // The work may be the host's closure, and the host may catch its panic.
            let outcome = catch_unwind(AssertUnwindSafe(|| work(recorder)));
            recorder.release();
            outcome
        });
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Whether there is any GL object to delete.
    pub fn has_objects(&self) -> bool {
        self.fixtures.sampler.is_some()
    }

    /// Deletes every GL object. Each is made again if it is needed.
    ///
    /// # Safety
    /// `gl` is the context that this was made for, and is current.
    pub unsafe fn free(&mut self, gl: &glow::Context) {
        unsafe {
            self.scratch.free(gl);
            self.programs.delete(gl);
            self.fixtures.delete(gl);
        }
        self.forget();
    }

    /// The same with no GL call, for when the context is lost or gone.
    pub fn forget(&mut self) {
        self.scratch = Scratch::new(self.scratch.budget);
        (self.programs, self.fixtures, self.lost) = Default::default();
    }
}
