//! Creates render and compute pipelines, at once or in steps that do not wait.

use std::sync::Arc;

use super::emulate::measure::Measured;
use super::lower::pipeline::{DrawState, Lowered};
use super::lower::translator::{Abilities, Described, Translated};
use super::object::own;
use super::{
    ComputePipeline, Device, RenderPipeline, TranslatedComputePipeline, TranslatedPipeline,
    Translator,
};
use crate::gl::Driver;
use crate::gl::extensions::CLIP_CONTROL;
use crate::gl::record::Recorder;
use crate::shader::translate::{ProgramKey, Translation};
use crate::webgpu::{
    ComputePipelineDescriptor, PipelineError as Error, RenderPipelineDescriptor, SlotKind,
    Unsupported, require,
};

/// A pipeline whose program the driver may still be linking. Dropping it makes no GL call: its
/// [`Device`] frees the program.
#[derive(Debug)]
#[must_use = "pass it to `Device::finish_render_pipeline`"]
pub struct PendingPipeline(Translated<DrawState>);

/// The same for a compute pipeline.
#[derive(Debug)]
#[must_use = "pass it to `Device::finish_compute_pipeline`"]
pub struct PendingComputePipeline(Translated<()>);

impl Device {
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
        let described = self.translator.describe(descriptor)?;
        unsafe { self.create(gl, described) }.map(RenderPipeline)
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
        unsafe { self.start(gl, pipeline.0) }.map(PendingPipeline)
    }

    /// Whether the link has ended, in success or not. Ask again in a later frame until it has.
    ///
    /// A native context without `KHR_parallel_shader_compile` cannot tell, and always says yes.
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn is_ready(&mut self, gl: &glow::Context, pipeline: &PendingPipeline) -> bool {
        unsafe { self.is_linked(gl, &pipeline.0.key) }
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
        unsafe { self.finish(gl, pipeline.0) }.map(RenderPipeline)
    }

    /// `createComputePipeline`. It needs ES 3.1 or OpenGL 4.3, and changes no GL state.
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn create_compute_pipeline(
        &mut self,
        gl: &glow::Context,
        descriptor: &ComputePipelineDescriptor<'_>,
    ) -> Result<ComputePipeline, Error> {
        let described = self.translator.describe_compute(descriptor)?;
        unsafe { self.create(gl, described) }.map(ComputePipeline)
    }

    /// As [`start_render_pipeline`](Self::start_render_pipeline), for `createComputePipelineAsync`.
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn start_compute_pipeline(
        &mut self,
        gl: &glow::Context,
        pipeline: TranslatedComputePipeline,
    ) -> Result<PendingComputePipeline, Error> {
        unsafe { self.start(gl, pipeline.0) }.map(PendingComputePipeline)
    }

    /// As [`is_ready`](Self::is_ready).
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn is_compute_ready(
        &mut self,
        gl: &glow::Context,
        pipeline: &PendingComputePipeline,
    ) -> bool {
        unsafe { self.is_linked(gl, &pipeline.0.key) }
    }

    /// As [`finish_render_pipeline`](Self::finish_render_pipeline).
    ///
    /// # Safety
    /// `gl` is this device's context and is current.
    pub unsafe fn finish_compute_pipeline(
        &mut self,
        gl: &glow::Context,
        pipeline: PendingComputePipeline,
    ) -> Result<ComputePipeline, Error> {
        unsafe { self.finish(gl, pipeline.0) }.map(ComputePipeline)
    }
}

/// The steps that both kinds of pipeline share.
///
/// # Safety
/// For every method: `gl` is this device's context and is current.
impl Device {
    unsafe fn create<D: Fit>(
        &mut self,
        gl: &glow::Context,
        (mut description, key): Described<D>,
    ) -> Result<Arc<Lowered<D>>, Error> {
        let recorder = &mut unsafe { own(&mut self.blitter).context.recorder(gl) };
        let measured = &mut self.emulation.measured;
        description.draw.fit(recorder, measured, &mut self.translator);
        let program = match self.programs.linked(&key) {
            Some(program) => program,
            None => {
                let translation = self.translator.write_glsl(&key)?;
                admit(recorder, measured, &translation)?;
                self.programs.finish(recorder, &description.label, key, translation)?
            }
        };
        Ok(Lowered::new(description, program))
    }

    unsafe fn start<D: Fit>(
        &mut self,
        gl: &glow::Context,
        pipeline: Translated<D>,
    ) -> Result<Translated<D>, Error> {
        let Translated { mut description, key, mut translation } = pipeline;
        require!(description.device.device == self.translator.0.device, Error::ForeignPipeline);
        let recorder = &mut unsafe { own(&mut self.blitter).context.recorder(gl) };
        let measured = &mut self.emulation.measured;
        description.draw.fit(recorder, measured, &mut self.translator);
        if !Arc::ptr_eq(&description.device, &self.translator.0) {
            translation = self.translator.write_glsl(&key)?;
        }
        admit(recorder, measured, &translation)?;
        let translation = self.programs.start(recorder, &description.label, &key, translation)?;
        Ok(Translated { description, key, translation })
    }

    unsafe fn is_linked(&mut self, gl: &glow::Context, key: &ProgramKey) -> bool {
        self.programs.is_done(&unsafe { own(&mut self.blitter).context.recorder(gl) }, key)
    }

    unsafe fn finish<D>(
        &mut self,
        gl: &glow::Context,
        pipeline: Translated<D>,
    ) -> Result<Arc<Lowered<D>>, Error> {
        let Translated { description, key, translation } = pipeline;
        require!(description.device.device == self.translator.0.device, Error::ForeignPipeline);
        let recorder = &mut unsafe { own(&mut self.blitter).context.recorder(gl) };
        let program = self.programs.finish(recorder, &description.label, key, translation)?;
        Ok(Lowered::new(description, program))
    }
}

/// Measures what a pipeline's fixed-function state depends on.
trait Fit {
    fn fit(&mut self, _: &mut Recorder, _: &mut Measured, _: &mut Translator) {}
}

impl Fit for () {}

impl Fit for DrawState {
    /// If clip control fails, the device goes on with a translator that does without.
    fn fit(
        &mut self,
        recorder: &mut Recorder,
        measured: &mut Measured,
        translator: &mut Translator,
    ) {
        if measured.finds_clip_control_broken(recorder) {
            log::info!("clip control has no effect on this driver");
            let driver =
                Arc::new(Driver::clone(&translator.0.driver).without(|name| name == CLIP_CONTROL));
            recorder.context.driver = driver.clone();
            *translator = Translator(Arc::new(Abilities { driver, ..*translator.0 }));
        }
        self.state.scale_bias(|storage| measured.bias_unit(recorder, storage));
        if self.is_multisampled {
            measured.measure_scissor(recorder);
        }
    }
}

/// Measures what a pipeline's shaders depend on, and refuses those that would run wrongly.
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
