//! Creates pipelines, and owns the blitter and what encoders share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::emulate::Emulation;
use super::emulate::measure::Measured;
use super::lower::pipeline::Description;
use super::lower::programs::Programs;
use super::lower::translator::Abilities;
use super::{DeviceDescriptor, DrawError, RenderPipeline, TranslatedPipeline, Translator};
use crate::gl::extensions::CLIP_CONTROL;
use crate::gl::record::Recorder;
use crate::gl::{Driver, Platform, State};
use crate::shader::translate::Translation;
use crate::webgpu::{
    ColorCopy, PipelineError as Error, RenderPipelineDescriptor, SlotKind, UniqueId, Unsupported,
    require,
};
use crate::{Batch, Blitter, ErrorKind, Options};

/// Creates the render pipelines of one context, starts its passes, and has its [`blitter`](Self::blitter).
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
    programs: Programs,
}

/// A pipeline whose program the driver may still be linking. Dropping it makes no GL call: its
/// [`Device`] frees the program.
#[derive(Debug)]
#[must_use = "pass it to `Device::finish_render_pipeline`"]
pub struct PendingPipeline(TranslatedPipeline);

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

    /// `createRenderPipeline`. It changes no GL state. The first pipeline that depends on a fault
    /// which drivers are known to have waits for a small draw that measures it.
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn create_render_pipeline(
        &mut self,
        gl: &glow::Context,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<RenderPipeline, Error> {
        let (mut description, key) = self.translator.describe(descriptor)?;
        let recorder = &mut unsafe { own(&mut self.blitter).context.recorder(gl) };
        let measured = &mut self.emulation.measured;
        fit_state(recorder, measured, &mut self.translator, &mut description);
        let program = match self.programs.linked(&key) {
            Some(program) => program,
            None => {
                let translation = self.translator.write_glsl(&key)?;
                admit(recorder, measured, &translation)?;
                self.programs.finish(recorder, &description.label, key, translation)?
            }
        };
        Ok(RenderPipeline::new(description, program))
    }

    /// What any thread needs to make shader modules, layouts and passes for this device, and for the
    /// first step of `createRenderPipelineAsync`.
    pub fn translator(&self) -> Translator {
        self.translator.clone()
    }

    /// The second step of `createRenderPipelineAsync`: it gives the driver the GLSL, and waits
    /// only for a measurement that is still to be made. It changes no GL state.
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn start_render_pipeline(
        &mut self,
        gl: &glow::Context,
        pipeline: TranslatedPipeline,
    ) -> Result<PendingPipeline, Error> {
        let TranslatedPipeline { mut description, key, mut translation } = pipeline;
        require!(description.device.device == self.translator.0.device, Error::ForeignPipeline);
        let recorder = &mut unsafe { own(&mut self.blitter).context.recorder(gl) };
        let measured = &mut self.emulation.measured;
        fit_state(recorder, measured, &mut self.translator, &mut description);
        if !Arc::ptr_eq(&description.device, &self.translator.0) {
            translation = self.translator.write_glsl(&key)?;
        }
        admit(recorder, measured, &translation)?;
        let translation = self.programs.start(recorder, &description.label, &key, translation)?;
        Ok(PendingPipeline(TranslatedPipeline { description, key, translation }))
    }

    /// Whether the link has ended, in success or not. Ask again in a later frame until it has.
    ///
    /// A native context without `KHR_parallel_shader_compile` cannot tell, and always says yes.
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn is_ready(&mut self, gl: &glow::Context, pipeline: &PendingPipeline) -> bool {
        let recorder = &unsafe { own(&mut self.blitter).context.recorder(gl) };
        self.programs.is_done(recorder, &pipeline.0.key)
    }

    /// The last step of `createRenderPipelineAsync`. It waits for the driver unless the pipeline
    /// [is ready](Self::is_ready), and changes no GL state.
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn finish_render_pipeline(
        &mut self,
        gl: &glow::Context,
        pipeline: PendingPipeline,
    ) -> Result<RenderPipeline, Error> {
        let TranslatedPipeline { description, key, translation } = pipeline.0;
        require!(description.device.device == self.translator.0.device, Error::ForeignPipeline);
        let recorder = &mut unsafe { own(&mut self.blitter).context.recorder(gl) };
        let program = self.programs.finish(recorder, &description.label, key, translation)?;
        Ok(RenderPipeline::new(description, program))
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
        let was_drawing = recorder.context.state.is_drawing;
        self.emulation.recover(recorder);
        delete(&mut self.programs, recorder);
        // GL keeps a deleted program for as long as it is in use. The release brings back any other.
        if was_drawing {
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

/// Measures what a pipeline's fixed-function state depends on. If clip control fails, the device goes
/// on with a translator that does without.
fn fit_state(
    recorder: &mut Recorder,
    measured: &mut Measured,
    translator: &mut Translator,
    description: &mut Description,
) {
    if measured.finds_clip_control_broken(recorder) {
        log::info!("clip control has no effect on this driver");
        let driver =
            Arc::new(Driver::clone(&translator.0.driver).without(|name| name == CLIP_CONTROL));
        recorder.context.driver = driver.clone();
        *translator = Translator(Arc::new(Abilities { driver, ..*translator.0 }));
    }
    description.state.scale_bias(|storage| measured.bias_unit(recorder, storage));
    if description.is_multisampled {
        measured.measure_scissor(recorder);
    }
}

/// The same for its shaders.
fn admit(
    recorder: &mut Recorder,
    measured: &mut Measured,
    translation: &Translation,
) -> Result<(), Unsupported> {
    if translation.slots.all.iter().any(|slot| matches!(slot.kind, SlotKind::Texture { .. })) {
        measured.measure_base_level(recorder);
    }
    measured.admit(recorder, translation)
}
