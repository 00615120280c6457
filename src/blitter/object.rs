//! The one object that a host holds for each context.

use super::batch::Router;
use super::choice::Scale;
use super::job::Job;
use super::select::Selector;
use super::{Batch, Capabilities, Error, ErrorKind, Options, Route, Survey, Trial};
use crate::gl::record::{Context, LEAST_BYTES, Recorder, Sink, Source};
use crate::gl::{Driver, Platform, State, Texture};
use crate::{ReadCopy, Storage, TextureCopy, WriteCopy};

/// Runs depth/stencil copies on one GL context.
///
/// Dropping it makes no GL call: end it with [`destroy`](Self::destroy) or
/// [`abandon`](Self::abandon).
///
/// # Safety
/// Each unsafe method requires that `gl` is the context that the blitter was made for, and is
/// current on this thread. The [crate documentation](crate) has the whole contract.
#[derive(Debug)]
pub struct Blitter {
    pub(crate) context: Context,
    pub(crate) router: Router,
    /// Why every copy fails, if they do.
    refusal: Option<ErrorKind>,
}

impl Blitter {
    /// Chooses a route for each kind of copy, and checks each by its bytes on small images. On a
    /// driver that nobody has measured it first times the rivals.
    ///
    /// # Safety
    /// `gl` is current on this thread, and `platform` was made for it.
    pub unsafe fn new(
        gl: &glow::Context,
        platform: &Platform,
        options: Options,
    ) -> Result<Self, Error> {
        let mut blitter = unsafe { Self::lazy(gl, platform, options) }?;
        let settle = |Batch { recorder, router }: &mut Batch| {
            router.selector.settle_common(recorder, &mut router.capabilities).map_err(Error::from)
        };
        unsafe {
            blitter.batch(gl, settle).inspect_err(|_| blitter.destroy(gl))?;
            blitter.trim(gl);
        }
        Ok(blitter)
    }

    /// A blitter that checks each kind of copy only when it comes. It links no program, and has no GL
    /// object yet. The first copy of each kind waits for the check of its own route. The first of
    /// 512x512 texels or more also waits for the timing of its rivals.
    ///
    /// # Safety
    /// As for [`new`](Self::new).
    pub unsafe fn lazy(
        gl: &glow::Context,
        platform: &Platform,
        options: Options,
    ) -> Result<Self, Error> {
        let driver = unsafe { Driver::probe(gl, platform) }.map_err(ErrorKind::from)?;
        unsafe { Self::on(gl, platform, driver, &options) }
    }

    /// # Safety
    /// As for [`new`](Self::new). `driver` is that of the context.
    pub(crate) unsafe fn on(
        gl: &glow::Context,
        platform: &Platform,
        driver: Driver,
        options: &Options,
    ) -> Result<Self, Error> {
        let (budget, least) = (options.scratch_budget, LEAST_BYTES);
        let mut context = Context::new(driver, platform, options.restore_state, budget);
        let made = unsafe { context.record(gl, |recorder| Selector::new(recorder, options)) };
        unsafe { context.free(gl) };
        let (selector, capabilities) = made?;
        log::info!("ready on {}", capabilities.driver());
        let refusal = (budget < least).then_some(ErrorKind::BudgetTooSmall { budget, least });
        Ok(Self { context, router: Router { capabilities, selector }, refusal })
    }

    pub(crate) fn check_usable(&self) -> Result<(), Error> {
        self.refusal.clone().map_or(Ok(()), |kind| Err(kind.into()))
    }

    /// What this blitter can do. Clone it for the threads that encode.
    pub fn capabilities(&self) -> &Capabilities {
        &self.router.capabilities
    }

    /// `writeTexture` or `copyBufferToTexture`. The other aspect, and everything outside the copy,
    /// keeps every bit.
    ///
    /// # Safety
    /// `gl` is this blitter's context and is current. `texture` is at least as large as `copy`
    /// describes it: ES 3.0 cannot ask.
    pub unsafe fn write(
        &mut self,
        gl: &glow::Context,
        copy: &WriteCopy,
        texture: Texture,
        source: Source<'_>,
    ) -> Result<(), Error> {
        unsafe { self.batch(gl, |batch| batch.write(copy, texture, source)) }
    }

    /// `copyTextureToBuffer`, or a read to host memory. Padding between rows keeps its bytes.
    ///
    /// # Safety
    /// As for [`write`](Self::write).
    pub unsafe fn read(
        &mut self,
        gl: &glow::Context,
        copy: &ReadCopy,
        texture: Texture,
        sink: Sink<'_>,
    ) -> Result<(), Error> {
        unsafe { self.batch(gl, |batch| batch.read(copy, texture, sink)) }
    }

    /// `copyTextureToTexture`.
    ///
    /// # Safety
    /// As for [`write`](Self::write), for both textures.
    pub unsafe fn copy(
        &mut self,
        gl: &glow::Context,
        copy: &TextureCopy,
        source: Texture,
        destination: Texture,
    ) -> Result<(), Error> {
        unsafe { self.batch(gl, |batch| batch.copy(copy, source, destination)) }
    }

    /// Runs several copies, and saves and restores the host's state once for them all.
    ///
    /// # Safety
    /// `gl` is this blitter's context and is current. `copies` makes no GL call of its own.
    pub unsafe fn batch<T, E: From<Error>>(
        &mut self,
        gl: &glow::Context,
        copies: impl FnOnce(&mut Batch<'_, '_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.check_usable()?;
        let Self { context, router, .. } = self;
        let work = |recorder: &mut Recorder| {
            recorder.make_fixtures().map_err(|failure| Error::from(ErrorKind::from(failure)))?;
            copies(&mut Batch { recorder, router })
        };
        unsafe { context.record(gl, work) }
    }

    /// Checks now every route of `storage` that would otherwise wait for its first copy. After
    /// [`new`](Self::new), those are the routes of multisampled copies and of texture copies of one
    /// aspect. It fails if an operation on plain textures of `storage` has no right route.
    ///
    /// # Safety
    /// `gl` is this blitter's context and is current.
    pub unsafe fn prepare(&mut self, gl: &glow::Context, storage: Storage) -> Result<(), Error> {
        let jobs = Job::all(storage);
        let settle = |Batch { recorder, router: Router { capabilities, selector } }: &mut Batch| {
            selector.settle(recorder, capabilities, &jobs, Scale::Any).map_err(Error::from)
        };
        unsafe { self.batch(gl, settle) }?;
        match jobs
            .iter()
            .find(|job| self.router.capabilities.route(job.operation, storage).is_none())
        {
            Some(job) => Err(ErrorKind::from(job.no_route()).into()),
            None => Ok(()),
        }
    }

    /// Checks every route on this device, and times each on an image of `size`. It takes seconds.
    ///
    /// # Safety
    /// `gl` is this blitter's context and is current.
    pub unsafe fn survey(&mut self, gl: &glow::Context, size: [u32; 2]) -> Result<Survey, Error> {
        let trial = |(route, storage)| unsafe { self.trial(gl, route, storage, size) };
        let trials = Survey::steps().map(trial).collect::<Result<_, _>>()?;
        Ok(Survey { capabilities: self.router.capabilities.clone(), size, trials })
    }

    /// One of the [`steps`](Survey::steps) of a survey, for a host that must not block for the whole.
    ///
    /// # Safety
    /// `gl` is this blitter's context and is current.
    pub unsafe fn trial(
        &mut self,
        gl: &glow::Context,
        route: Route,
        storage: Storage,
        size: [u32; 2],
    ) -> Result<Trial, Error> {
        unsafe { self.run_trial(gl, (route, storage), size, None) }
    }

    /// The same, but a write is timed on `texels` and not on noise. They fill the image in tight rows.
    /// The bit planes write a mask several times as fast as noise.
    ///
    /// # Safety
    /// `gl` is this blitter's context and is current.
    pub unsafe fn trial_with(
        &mut self,
        gl: &glow::Context,
        route: Route,
        storage: Storage,
        size: [u32; 2],
        texels: &[u8],
    ) -> Result<Trial, Error> {
        unsafe { self.run_trial(gl, (route, storage), size, Some(texels)) }
    }

    /// # Safety
    /// As for [`trial`](Self::trial).
    unsafe fn run_trial(
        &mut self,
        gl: &glow::Context,
        step: (Route, Storage),
        size: [u32; 2],
        texels: Option<&[u8]>,
    ) -> Result<Trial, Error> {
        let trial = |Batch { recorder, router: Router { capabilities, selector } }: &mut Batch| {
            selector.trial(recorder, capabilities, step, size, texels).map_err(Error::from)
        };
        unsafe { self.batch(gl, trial) }
    }

    /// The state that calls have left changed since this was last asked. Always empty unless
    /// [`Options::restore_state`] is off.
    pub fn take_changed_state(&mut self) -> State {
        std::mem::take(&mut self.context.state.changed)
    }

    /// The oldest GL error that was pending when a call began. GL cannot raise it again, so a host
    /// that polls `glGetError` polls this as well.
    pub fn take_host_error(&mut self) -> Option<u32> {
        let errors = &mut self.context.host_errors;
        (!errors.is_empty()).then(|| errors.remove(0))
    }

    /// Frees all scratch. The next copy makes what it needs.
    ///
    /// # Safety
    /// `gl` is this blitter's context and is current.
    pub unsafe fn trim(&mut self, gl: &glow::Context) {
        unsafe { self.context.scratch.free(gl) }
    }

    /// Deletes every GL object. Later copies fail with [`ErrorKind::Destroyed`], and a second call
    /// does nothing.
    ///
    /// # Safety
    /// `gl` is this blitter's context and is current.
    pub unsafe fn destroy(&mut self, gl: &glow::Context) {
        unsafe { self.context.free(gl) };
        self.abandon();
    }

    /// Ends the blitter with no GL call, for when its context is lost or gone.
    pub fn abandon(&mut self) {
        self.context.forget();
        self.refusal = Some(ErrorKind::Destroyed);
    }
}

impl Drop for Blitter {
    fn drop(&mut self) {
        if self.context.has_objects() {
            log::warn!(
                "a Blitter was dropped without destroy or abandon, so its GL objects remain"
            );
        }
    }
}
