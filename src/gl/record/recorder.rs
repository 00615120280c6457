//! The handle through which everything issues GL commands.

use glow::HasContext;

use super::{Context, Failure, Result};
use crate::gl::extensions::DEBUG;
use crate::gl::{BindPoint, Object, State};

/// Proof that the context is current: only [`Context`] makes one, in an unsafe call. That is the whole
/// safety condition of the GL calls in the functions that take one, unless they state more.
#[derive(Debug)]
pub struct Recorder<'a> {
    pub gl: &'a glow::Context,
    pub context: &'a mut Context,
    /// Whether the copy under way may have changed its destination.
    pub touched: bool,
    /// The size of its scratch, once its route has cut it into pieces.
    pub tile: Option<[u32; 2]>,
    /// Whether the host's errors have been set aside, so that any new one is ours.
    watches_errors: bool,
    /// The bits that [`buffers::barrier_once`](super::buffers::barrier_once) has issued.
    pub(super) barriers: u32,
}

impl<'a> Recorder<'a> {
    /// GL keeps one flag for each kind of error, and there are this many kinds.
    pub(super) const ERROR_FLAGS: usize = 8;

    pub(super) fn new(gl: &'a glow::Context, context: &'a mut Context) -> Self {
        // An encoder holds a recorder, so any that began has ended or been dropped.
        context.state.owned = State::empty();
        Self { gl, context, touched: false, tile: None, watches_errors: false, barriers: 0 }
    }

    /// Takes `groups` of state over from the host. Nothing may change state that it has not claimed.
    pub fn claim(&mut self, groups: State) {
        let (gl, Context { state, platform, fixtures, .. }) = (self.gl, &mut *self.context);
        unsafe {
            if groups.contains(State::DEPTH_STENCIL_TESTS)
                && state.would_save(State::DEPTH_STENCIL_TESTS)
            {
                let point = BindPoint::Framebuffer(glow::DRAW_FRAMEBUFFER);
                let before = platform.bound(gl, glow::DRAW_FRAMEBUFFER_BINDING, point);
                gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, fixtures.stencil_probe);
                state.claim(gl, platform, State::DEPTH_STENCIL_TESTS);
                platform.bind(gl, point, &before);
            }
            state.claim(gl, platform, groups);
        }
    }

    /// Gives back what has been claimed. Returns those groups of an encoder that it has disturbed.
    pub fn release(&mut self) -> State {
        self.watches_errors = false;
        unsafe { self.context.state.release(self.gl, &self.context.platform) }
    }

    /// Hands `groups` to an encoder, and gives the state that pipelines depend on WebGPU's values.
    pub fn begin_draws(&mut self, groups: State) {
        let Context { state, platform, driver, .. } = &mut *self.context;
        unsafe { state.begin_draws(self.gl, platform, driver, groups) }
    }

    /// Ends what [`begin_draws`](Self::begin_draws) began, if anything.
    pub fn end_draws(&mut self) {
        unsafe { self.context.state.end_draws(self.gl, &self.context.platform) }
    }

    /// Names an object of ours for frame captures.
    pub fn label(&self, object: Object, role: impl std::fmt::Display) {
        unsafe { self.context.platform.label(object, &format!("stencilblit {role}")) };
    }

    /// Puts the commands of `work` in a debug group, so that a frame capture explains itself.
    pub fn group<T>(&mut self, name: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let is_open = unsafe { self.context.platform.push_group(self.gl, name) };
        let outcome = work(self);
        if is_open {
            unsafe { self.context.platform.pop_group() };
        }
        outcome
    }

    /// Sets the host's pending errors aside, so that until the release any error is ours.
    pub fn watch_errors(&mut self) {
        if std::mem::replace(&mut self.watches_errors, true) {
            return;
        }
        for code in self.pending_errors() {
            self.context.lost |= Failure::from_gl(code) == Failure::ContextLost;
            if !self.context.host_errors.contains(&code) {
                self.context.host_errors.push(code);
            }
        }
    }

    /// Consumes GL's error flags if they are being watched, and reports the gravest.
    pub fn check_errors(&mut self) -> Result {
        if !self.watches_errors {
            return Ok(());
        }
        let gravest = self
            .pending_errors()
            .map(Failure::from_gl)
            .max_by_key(|each| (*each == Failure::ContextLost, *each == Failure::OutOfMemory));
        self.context.lost |= gravest == Some(Failure::ContextLost);
        self.check_alive()?;
        gravest.map_or(Ok(()), Err)
    }

    /// Whether `work` raises no GL error. The host sees none either way, not even in its debug log.
    pub fn succeeds(&mut self, work: impl FnOnce(&mut Self)) -> bool {
        self.watch_errors();
        let (gl, log) = (self.gl, glow::DEBUG_OUTPUT);
        let logs = self.context.driver.has_state_of(DEBUG) && unsafe { gl.is_enabled(log) };
        if logs {
            unsafe { gl.disable(log) };
        }
        work(self);
        if logs {
            unsafe { gl.enable(log) };
        }
        self.check_errors().is_ok()
    }

    pub fn check_alive(&mut self) -> Result {
        let Context { platform, fixtures, lost, .. } = &mut *self.context;
        *lost = *lost || unsafe { platform.is_lost(fixtures.sampler) };
        if *lost { Err(Failure::ContextLost) } else { Ok(()) }
    }

    /// Whether the draw framebuffer can be used.
    pub fn check_complete(&self) -> Result {
        match unsafe { self.gl.check_framebuffer_status(glow::DRAW_FRAMEBUFFER) } {
            glow::FRAMEBUFFER_COMPLETE => Ok(()),
            status => Err(Failure::Incomplete(status)),
        }
    }

    /// Whether the host has an occlusion query active.
    pub fn is_counting_samples(&self) -> bool {
        let kinds =
            [glow::ANY_SAMPLES_PASSED, glow::ANY_SAMPLES_PASSED_CONSERVATIVE, glow::SAMPLES_PASSED];
        let known = if self.context.driver.is_desktop { &kinds[..] } else { &kinds[..2] };
        known.iter().any(|&kind| unsafe { self.context.platform.has_active_query(kind) })
    }

    /// Why GL gave no name for a new object.
    pub fn creation_failure(&mut self) -> Failure {
        self.check_errors().and_then(|()| self.check_alive()).err().unwrap_or(Failure::OutOfMemory)
    }

    /// Bounded, because a lost context can report its loss for ever.
    fn pending_errors(&self) -> impl Iterator<Item = u32> + use<'a> {
        let gl = self.gl;
        (0..Self::ERROR_FLAGS)
            .map(|_| unsafe { gl.get_error() })
            .take_while(|&code| code != glow::NO_ERROR)
    }
}
