//! The handle through which routes issue GL commands.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use glow::HasContext;

use super::Budget;
use super::programs::Programs;
use super::scratch::Scratch;
use crate::TextureDescription;
use crate::blitter::error::{ErrorKind, Result};
use crate::blitter::options::Options;
use crate::gl::{BindPoint, Object, Platform, Probed, SavedState, State, Texture};

/// Everything that a blitter keeps for its context.
#[derive(Debug)]
pub struct Device {
    pub driver: Probed,
    pub state: SavedState,
    pub programs: Programs,
    pub scratch: Scratch,
    pub fixtures: Fixtures,
    /// Parameters of the host's textures to put back when the copy ends.
    pub overrides: Vec<Override>,
    /// What need not be inspected again, newest first.
    pub inspected: VecDeque<Inspected>,
    /// GL errors that were pending when a batch began, oldest first.
    pub host_errors: Vec<u32>,
    /// What `glReadPixels` offers for R8, once that has been asked.
    pub reads_r8_as_bytes: Option<bool>,
    lost: bool,
}

/// A parameter of a host's texture, with the value that the host gave it.
#[derive(Clone, Copy, Debug)]
pub struct Override {
    pub texture: Texture,
    pub target: u32,
    pub parameter: u32,
    pub value: i32,
}

/// A mip of a host's texture that was found to be as described, up to this layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inspected {
    pub texture: Texture,
    pub description: TextureDescription,
    pub mip: u32,
    pub layer: u32,
}

/// Small objects that last as long as the blitter.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fixtures {
    /// The framebuffers that the host's textures are attached to, one mip and layer at a time.
    pub read: Option<glow::Framebuffer>,
    pub draw: Option<glow::Framebuffer>,
    /// Empty: the vertex shader needs only `gl_VertexID`.
    pub vertex_array: Option<glow::VertexArray>,
    /// Nearest filters and no comparison, which makes any depth or integer texture complete.
    pub sampler: Option<glow::Sampler>,
    /// A framebuffer with eight stencil bits, under which `STENCIL_REF` reads back whole.
    pub stencil_probe: Option<glow::Framebuffer>,
    stencil_probe_image: Option<glow::Renderbuffer>,
}

impl Device {
    /// Makes no GL object.
    ///
    /// # Safety
    /// `gl` is current, and `platform` belongs to it.
    pub unsafe fn new(gl: &glow::Context, platform: &Platform, options: &Options) -> Result<Self> {
        let driver = unsafe { Probed::probe(gl, platform) }?;
        Ok(Self {
            state: SavedState::new(&driver, options.restore_state),
            programs: Programs::new(platform),
            scratch: Scratch::new(Budget::new(
                options.scratch_budget,
                driver.limits.attachment_size(),
            )?),
            fixtures: Fixtures::default(),
            overrides: Vec::with_capacity(16),
            inspected: VecDeque::new(),
            host_errors: Vec::with_capacity(ERROR_FLAGS),
            reads_r8_as_bytes: None,
            lost: false,
            driver,
        })
    }

    /// Runs `work` between one save and one restore of the host's state.
    ///
    /// # Safety
    /// `gl` is the context that this device was made for, and stays current throughout.
    pub unsafe fn record<T>(
        &mut self,
        gl: &glow::Context,
        work: impl FnOnce(&mut Recorder) -> T,
    ) -> T {
        let mut recorder = Recorder { gl, device: self, touched: false, tile: None };
        recorder.set_aside_host_errors();
        let outcome = recorder.group("stencilblit", |recorder| {
            // The work may be the host's closure, and the host may catch its panic.
            let outcome = catch_unwind(AssertUnwindSafe(|| work(recorder)));
            unsafe { recorder.device.state.release(gl, &recorder.device.driver.platform) };
            outcome
        });
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// # Safety
    /// `gl` is the context that this device was made for, and is current.
    pub unsafe fn destroy(&mut self, gl: &glow::Context) {
        let Fixtures { read, draw, vertex_array, sampler, stencil_probe, stencil_probe_image } =
            std::mem::take(&mut self.fixtures);
        unsafe {
            self.scratch.free(gl);
            self.programs.destroy(gl);
            [read, draw, stencil_probe]
                .into_iter()
                .flatten()
                .for_each(|object| gl.delete_framebuffer(object));
            vertex_array.into_iter().for_each(|object| gl.delete_vertex_array(object));
            sampler.into_iter().for_each(|object| gl.delete_sampler(object));
            stencil_probe_image.into_iter().for_each(|object| gl.delete_renderbuffer(object));
        }
    }
}

/// GL keeps one flag for each kind of error, and there are this many kinds.
const ERROR_FLAGS: usize = 8;

/// Proof that the device's context is current: only [`Device::record`] makes one. That is the
/// whole safety condition of the GL calls in the functions that take one, unless they state more.
pub struct Recorder<'a> {
    pub gl: &'a glow::Context,
    pub device: &'a mut Device,
    /// Whether the copy under way may have changed its destination.
    pub touched: bool,
    /// The size of its scratch, once its route has cut it into pieces.
    pub tile: Option<[u32; 2]>,
}

impl Recorder<'_> {
    pub fn make_fixtures(&mut self) -> Result {
        // The host may have bound an object that a shared context has deleted. GL can give that name
        // to one of ours, so the host's bindings are saved first.
        self.claim(State::FRAMEBUFFERS | State::RENDERBUFFER | State::TEXTURES | State::PROGRAM);
        let gl = self.gl;
        unsafe {
            let fixtures = Fixtures {
                read: gl.create_framebuffer().ok(),
                draw: gl.create_framebuffer().ok(),
                vertex_array: gl.create_vertex_array().ok(),
                sampler: gl.create_sampler().ok(),
                stencil_probe: gl.create_framebuffer().ok(),
                stencil_probe_image: gl.create_renderbuffer().ok(),
            };
            self.device.fixtures = fixtures;
            let Fixtures {
                read: Some(read),
                draw: Some(draw),
                vertex_array: Some(vertex_array),
                sampler: Some(sampler),
                stencil_probe: Some(probe),
                stencil_probe_image: Some(probe_image),
            } = fixtures
            else {
                return Err(self.creation_failure());
            };
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.sampler_parameter_i32(sampler, filter, glow::NEAREST.cast_signed());
            }
            gl.bind_renderbuffer(glow::RENDERBUFFER, fixtures.stencil_probe_image);
            gl.renderbuffer_storage(glow::RENDERBUFFER, glow::DEPTH24_STENCIL8, 1, 1);
            // An object exists, and can take a label, only once it has been bound.
            let (side, point) = (glow::DRAW_FRAMEBUFFER, glow::DEPTH_STENCIL_ATTACHMENT);
            for (framebuffer, role) in [(read, "read"), (draw, "draw"), (probe, "stencil probe")] {
                gl.bind_framebuffer(side, Some(framebuffer));
                self.label(Object::Framebuffer(framebuffer), role);
            }
            gl.framebuffer_renderbuffer(side, point, glow::RENDERBUFFER, Some(probe_image));
            gl.bind_vertex_array(Some(vertex_array));
            self.label(Object::VertexArray(vertex_array), "no attributes");
            self.label(Object::Sampler(sampler), "nearest");
            self.label(Object::Image(Texture::Renderbuffer(probe_image)), "stencil probe");
        }
        self.check_errors()?;
        // Mesa learns a framebuffer's stencil bits only when it looks at its completeness.
        self.check_complete()
    }

    /// Takes `groups` of state over from the host. Nothing may change state that it has not claimed.
    pub fn claim(&mut self, groups: State) {
        let (gl, Device { state, driver: Probed { platform, .. }, fixtures, .. }) =
            (self.gl, &mut *self.device);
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

    /// Names an object of ours for frame captures.
    pub fn label(&self, object: Object, role: impl std::fmt::Display) {
        unsafe { self.device.driver.platform.label(object, &format!("stencilblit {role}")) };
    }

    /// Puts the commands of `work` in a debug group, so that a frame capture explains itself.
    pub fn group<T>(&mut self, name: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let is_open = unsafe { self.device.driver.platform.push_group(self.gl, name) };
        let outcome = work(self);
        if is_open {
            unsafe { self.device.driver.platform.pop_group() };
        }
        outcome
    }

    /// Consumes GL's error flags, and reports the gravest.
    pub fn check_errors(&mut self) -> Result {
        let gravest = self
            .pending_errors()
            .map(ErrorKind::from_gl)
            .max_by_key(|kind| (*kind == ErrorKind::ContextLost, kind.is_environmental()));
        self.device.lost |= gravest == Some(ErrorKind::ContextLost);
        self.check_alive()?;
        gravest.map_or(Ok(()), Err)
    }

    pub fn check_alive(&mut self) -> Result {
        let Device { driver, fixtures, lost, .. } = &mut *self.device;
        *lost = *lost || unsafe { driver.platform.is_lost(fixtures.sampler) };
        if *lost { Err(ErrorKind::ContextLost) } else { Ok(()) }
    }

    /// Whether the draw framebuffer, which holds only scratch, can be used.
    pub fn check_complete(&self) -> Result {
        match unsafe { self.gl.check_framebuffer_status(glow::DRAW_FRAMEBUFFER) } {
            glow::FRAMEBUFFER_COMPLETE => Ok(()),
            status => Err(ErrorKind::ScratchIncomplete { status }),
        }
    }

    /// Why GL gave no name for a new object.
    pub fn creation_failure(&mut self) -> ErrorKind {
        self.check_errors().err().unwrap_or(ErrorKind::OutOfMemory)
    }

    fn set_aside_host_errors(&mut self) {
        for code in self.pending_errors() {
            self.device.lost |= ErrorKind::from_gl(code) == ErrorKind::ContextLost;
            if !self.device.host_errors.contains(&code) {
                self.device.host_errors.push(code);
            }
        }
    }
}

impl<'a> Recorder<'a> {
    /// Bounded, because a lost context can report its loss for ever.
    fn pending_errors(&self) -> impl Iterator<Item = u32> + use<'a> {
        let gl = self.gl;
        (0..ERROR_FLAGS)
            .map(|_| unsafe { gl.get_error() })
            .take_while(|&code| code != glow::NO_ERROR)
    }
}
