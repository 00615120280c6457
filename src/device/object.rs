//! The device, which owns the blitter, the programs and what encoders share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::emulate::Emulation;
use super::lower::programs::Programs;
use super::lower::translator::Abilities;
use super::{DeviceDescriptor, DrawError, Translator};
use crate::gl::record::Recorder;
use crate::gl::{Driver, Platform, State};
use crate::webgpu::{ColorCopy, UniqueId, Unsupported};
use crate::{Batch, Blitter, ErrorKind, Options};

/// Creates the pipelines of one context, starts its passes, and has its [`blitter`](Self::blitter).
///
/// Dropping it makes no GL call, which suits a lost context. Otherwise call
/// [`destroy`](Self::destroy).
///
/// # Safety
/// Each unsafe method requires that `gl` is the context that the device was made for, and is current on
/// this thread.
#[derive(Debug)]
pub struct Device {
    pub(super) translator: Translator,
    /// Only the two methods that share the device lock it.
    pub(super) blitter: Mutex<Blitter>,
    pub(super) emulation: Emulation,
    pub(super) programs: Programs,
}

impl Device {
    /// Reads the context's version, extensions and limits. It links no program, and leaves no GL object.
    ///
    /// # Safety
    /// `gl` is current, and `platform` belongs to it.
    pub unsafe fn new(
        gl: &glow::Context,
        platform: &Platform,
        descriptor: DeviceDescriptor,
    ) -> Result<Self, Unsupported> {
        unsafe { Self::with_options(gl, platform, descriptor, Options::default()) }
    }

    /// As [`new`](Self::new), with options for its blitter, which is [lazy](Blitter::lazy). Their
    /// scratch budget and their `restore_state` hold for passes too. A portable device adds
    /// [`Options::portable`] to them.
    ///
    /// # Safety
    /// As for [`new`](Self::new).
    pub unsafe fn with_options(
        gl: &glow::Context,
        platform: &Platform,
        descriptor: DeviceDescriptor,
        mut options: Options,
    ) -> Result<Self, Unsupported> {
        let mut driver = unsafe { Driver::probe(gl, platform) }?;
        if descriptor.portable {
            let Options { restore_state, scratch_budget, forced_routes, .. } = options;
            options =
                Options { restore_state, scratch_budget, forced_routes, ..Options::portable() };
            driver = driver.portable();
        }
        let blitter = unsafe { Blitter::on(gl, platform, driver, &options) };
        let blitter = blitter.map_err(|error| match error.kind {
            ErrorKind::ContextLost => Unsupported::ContextLost,
            other => Unsupported::Internal(other.to_string()),
        })?;
        let (device, driver) = (UniqueId::unique(), blitter.context.driver.clone());
        Ok(Self {
            translator: Translator(Arc::new(Abilities { device, descriptor, driver })),
            blitter: Mutex::new(blitter),
            emulation: Emulation::default(),
            programs: Programs::default(),
        })
    }

    /// Runs the device's copies. It shares its scratch and its knowledge of GL's state with passes.
    pub fn blitter(&mut self) -> &mut Blitter {
        own(&mut self.blitter)
    }

    /// The state that encoders and copies have left changed since this was last asked. A host with a
    /// cache of GL state forgets those groups.
    pub fn take_changed_state(&mut self) -> State {
        self.blitter().take_changed_state()
    }

    /// What any thread needs to make shader modules, layouts and passes for this device, and for the
    /// first step of `createRenderPipelineAsync`.
    pub fn translator(&self) -> Translator {
        self.translator.clone()
    }

    /// `copyTextureToTexture` for colour. It stays on the GPU, is right whatever GL state the host
    /// left, and puts that state back. Both textures are left showing every mip.
    ///
    /// # Safety
    /// `gl` is this device's context and is current. Both textures are alive in it, and are as they were
    /// described.
    pub unsafe fn copy_color(
        &mut self,
        gl: &glow::Context,
        copy: &ColorCopy,
    ) -> Result<(), DrawError> {
        let Blitter { context, router, .. } = self.blitter();
        let recorder = &mut unsafe { context.recorder(gl) };
        let outcome = recorder
            .make_fixtures()
            .map_err(ErrorKind::from)
            .and_then(|()| Batch { recorder, router }.copy_trusted(copy.ends, copy.size));
        recorder.release();
        Ok(outcome?)
    }

    /// Frees scratch, the device's own small objects, and the programs that no pipeline uses. Those
    /// programs are also freed unasked as they pile up.
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn trim(&mut self, gl: &glow::Context) {
        unsafe { self.free(gl, Programs::trim) }
    }

    /// Frees every GL object. No pipeline of this device may be drawn with afterwards.
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn destroy(mut self, gl: &glow::Context) {
        unsafe { self.free(gl, |programs, recorder| std::mem::take(programs).delete(recorder)) }
    }

    /// # Safety
    /// `gl` is this device's context and is current.
    unsafe fn free(&mut self, gl: &glow::Context, delete: fn(&mut Programs, &Recorder)) {
        let recorder = &mut unsafe { own(&mut self.blitter).context.recorder(gl) };
        let was_encoding = recorder.context.state.is_encoding;
        self.emulation.recover(recorder);
        delete(&mut self.programs, recorder);
        // GL keeps a deleted program for as long as it is in use. The release brings back any other.
        if was_encoding {
            recorder.claim(State::PROGRAM);
            unsafe { glow::HasContext::use_program(gl, None) };
            recorder.release();
        }
        unsafe { recorder.context.free(gl) };
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Blitter> {
        self.blitter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.blitter().abandon();
    }
}

pub(super) fn own(blitter: &mut Mutex<Blitter>) -> &mut Blitter {
    blitter.get_mut().unwrap_or_else(PoisonError::into_inner)
}
