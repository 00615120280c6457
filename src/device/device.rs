//! Creates pipelines, and owns the GL objects that they and their draws share.

use std::sync::Arc;

use glow::HasContext;

use super::context::{self, Abilities, Context, DeviceDescriptor};
use super::emulate::binder::Binder;
use super::emulate::measure::Measured;
use super::emulate::rotation::Rotation;
use super::emulate::scratch::Scratch;
use super::emulate::stand_ins::StandIns;
use super::emulate::texel_copy;
use super::lower::pipeline::Description;
use super::lower::programs::Programs;
use super::lower::sources::Need;
use super::{DrawError, RenderPipeline, TranslatedPipeline, Translator};
use crate::gl::extensions::{CLIP_CONTROL, PARALLEL_COMPILE, PROVOKING_VERTEX};
use crate::gl::{Driver, PipelineState, Platform};
use crate::shader::translate::Translation;
use crate::webgpu::{
    ColorCopy, PipelineError as Error, RenderPipelineDescriptor, TextureView, Unsupported,
};

/// Creates the render pipelines of one context, and starts its passes.
///
/// Dropping it makes no GL call, which suits a lost context. Otherwise call
/// [`destroy`](Self::destroy).
#[derive(Debug)]
pub struct Device {
    pub(super) translator: Translator,
    pub(super) driver: crate::gl::Probed,
    pub(super) state: PipelineState,
    /// The encoder's objects are kept here, in case it is never finished.
    pub(super) vertex_array: Option<glow::VertexArray>,
    pub(super) framebuffer: Option<glow::Framebuffer>,
    /// Whether the encoder has drawn with a pipeline that can write storage.
    pub(super) has_written: bool,
    pub(super) binder: Binder,
    pub(super) scratch: Scratch,
    pub(super) stand_ins: StandIns,
    pub(super) rotation: Rotation,
    pub(super) measured: Measured,
    programs: Programs,
}

/// A pipeline whose program the driver may still be linking. Dropping it makes no GL call: its
/// [`Device`] frees the program.
#[derive(Debug)]
#[must_use = "pass it to `Device::finish_render_pipeline`"]
pub struct PendingPipeline(TranslatedPipeline);

fn pipeline_state(driver: &Driver, capabilities: &Driver) -> PipelineState {
    PipelineState::new(driver, capabilities.has(CLIP_CONTROL), capabilities.has(PROVOKING_VERTEX))
}

impl Device {
    /// Reads the context's version, extensions and limits. It makes no GL object.
    ///
    /// # Safety
    /// `gl` is current, and `platform` belongs to it.
    pub unsafe fn new(
        gl: &glow::Context,
        platform: &Platform,
        descriptor: DeviceDescriptor,
    ) -> Result<Self, Unsupported> {
        let driver = unsafe { crate::gl::Probed::probe(gl, platform) }?;
        let capabilities = context::capabilities(gl, &driver, descriptor.portable);
        Ok(Self {
            state: pipeline_state(&driver, &capabilities),
            translator: Translator(Arc::new(Abilities { descriptor, capabilities })),
            scratch: Scratch::new(&driver),
            driver,
            vertex_array: None,
            framebuffer: None,
            has_written: false,
            binder: Binder::default(),
            stand_ins: StandIns::default(),
            rotation: Rotation::default(),
            measured: Measured::default(),
            programs: Programs::default(),
        })
    }

    /// `createRenderPipeline`. It changes no GL state. The first pipeline that depends on a fault
    /// which drivers are known to have waits for a small draw that measures it.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn create_render_pipeline(
        &mut self,
        gl: &glow::Context,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<RenderPipeline, Error> {
        let (mut description, key) = self.translator.describe(descriptor)?;
        unsafe { self.fit_depth(gl, &mut description) };
        if let Some(program) = self.programs.linked(&key) {
            return Ok(RenderPipeline::new(description, program));
        }
        let translation = self.translator.write_glsl(&key)?;
        unsafe { self.admit_shaders(gl, &translation) }?;
        let pending = PendingPipeline(TranslatedPipeline { description, key, translation });
        unsafe { self.finish_render_pipeline(gl, pending) }
    }

    /// What any thread needs for the first step of `createRenderPipelineAsync`.
    pub fn translator(&self) -> Translator {
        self.translator.clone()
    }

    /// The second step of `createRenderPipelineAsync`: it gives the driver the GLSL, and waits
    /// only for a measurement that is still to be made. It changes no GL state.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new). `pipeline` is from this device's
    /// [`translator`](Self::translator).
    pub unsafe fn start_render_pipeline(
        &mut self,
        gl: &glow::Context,
        pipeline: TranslatedPipeline,
    ) -> Result<PendingPipeline, Error> {
        let TranslatedPipeline { mut description, key, mut translation } = pipeline;
        unsafe { self.fit_depth(gl, &mut description) };
        if !Arc::ptr_eq(&description.device, &self.translator.0) {
            translation = self.translator.write_glsl(&key)?;
        }
        unsafe { self.admit_shaders(gl, &translation) }?;
        let (context, label) = ((gl, &self.driver.platform), &description.label);
        let translation = unsafe { self.programs.start(context, label, &key, translation) }?;
        Ok(PendingPipeline(TranslatedPipeline { description, key, translation }))
    }

    /// Whether the link has ended, in success or not. Ask again in a later frame until it has.
    ///
    /// A native context without `KHR_parallel_shader_compile` cannot tell, and always says yes.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn is_ready(&mut self, gl: &glow::Context, pipeline: &PendingPipeline) -> bool {
        let is_parallel = self.capabilities().has(PARALLEL_COMPILE);
        unsafe { self.programs.is_done(gl, &pipeline.0.key, is_parallel) }
    }

    /// The last step of `createRenderPipelineAsync`. It waits for the driver unless the pipeline
    /// [is ready](Self::is_ready), and changes no GL state.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new). This device started `pipeline`.
    pub unsafe fn finish_render_pipeline(
        &mut self,
        gl: &glow::Context,
        pipeline: PendingPipeline,
    ) -> Result<RenderPipeline, Error> {
        let TranslatedPipeline { description, key, translation } = pipeline.0;
        let (context, label) = ((gl, &self.driver.platform), &description.label);
        let program = unsafe { self.programs.finish(context, label, key, translation) }?;
        Ok(RenderPipeline::new(description, program))
    }

    /// `copyTextureToTexture` for colour. It stays on the GPU, is right whatever GL state the host
    /// left, and puts that state back. Both textures are left showing every mip.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new). Both textures are alive in it, and
    /// are as they were described. No occlusion query is active.
    pub unsafe fn copy_color(
        &mut self,
        gl: &glow::Context,
        copy: &ColorCopy,
    ) -> Result<(), DrawError> {
        let context = Context::new(gl, &self.driver, &self.translator.0);
        unsafe { texel_copy::copy(context, &mut self.scratch, copy.ends, copy.size) }
    }

    /// Frees scratch objects, and the programs that no pipeline uses. Those are also freed unasked as
    /// they pile up.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn trim(&mut self, gl: &glow::Context) {
        unsafe {
            self.recover(gl);
            self.programs.trim(gl);
            self.stand_ins.delete(gl);
            self.rotation.delete(gl);
            self.scratch.delete(gl);
        }
    }

    /// Frees every GL object. No pipeline of this device may be drawn with afterwards.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn destroy(mut self, gl: &glow::Context) {
        unsafe {
            self.trim(gl);
            self.programs.delete(gl);
        }
    }

    /// Measures what a pipeline's depths depend on. If clip control fails, the device goes on with
    /// a translator that does without.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    unsafe fn fit_depth(&mut self, gl: &glow::Context, description: &mut Description) {
        let context = Context::new(gl, &self.driver, &self.translator.0);
        if unsafe { self.measured.finds_clip_control_broken(context, &mut self.scratch) } {
            log::info!("clip control has no effect on this driver");
            let (descriptor, mut capabilities) = (*self.descriptor(), self.capabilities().clone());
            capabilities.extensions.retain(|name| *name != CLIP_CONTROL);
            self.state = pipeline_state(&self.driver, &capabilities);
            self.translator = Translator(Arc::new(Abilities { descriptor, capabilities }));
        }
        let context = Context::new(gl, &self.driver, &self.translator.0);
        let unit =
            |storage| unsafe { self.measured.bias_unit(context, &mut self.scratch, storage) };
        description.state.scale_bias(unit);
    }

    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    unsafe fn admit_shaders(
        &mut self,
        gl: &glow::Context,
        translation: &Translation,
    ) -> Result<(), Unsupported> {
        let context = Context::new(gl, &self.driver, &self.translator.0);
        let is_portable = self.descriptor().portable;
        unsafe { self.measured.admit(context, &mut self.scratch, translation, is_portable) }
    }

    pub(super) fn descriptor(&self) -> &DeviceDescriptor {
        &self.translator.0.descriptor
    }

    pub(super) fn capabilities(&self) -> &Driver {
        &self.translator.0.capabilities
    }
}

/// # Safety
/// For every method: `gl` is current, and is the context of [`new`](Self::new). `stand_in` and
/// `write_back` are called only while an encoder is under way.
impl Device {
    /// The view that stands in for another until the encoder finishes. A new copy is filled if
    /// `is_read`.
    pub(super) unsafe fn stand_in(
        &mut self,
        gl: &glow::Context,
        (view, need): (&TextureView, Need),
        is_read: bool,
    ) -> Result<TextureView, DrawError> {
        if let Some(known) = self.stand_ins.find(view, need) {
            return Ok(known.clone());
        }
        let context = Context::new(gl, &self.driver, &self.translator.0);
        unsafe {
            self.binder.release(gl, &self.driver);
            self.stand_ins.make(context, &mut self.scratch, (view, need), is_read)
        }
    }

    /// Gives the host's textures what was written to the copies that `is_written` picks.
    pub(super) unsafe fn write_back(
        &mut self,
        gl: &glow::Context,
        is_written: impl Fn(&TextureView, Need) -> bool,
    ) -> Result<(), DrawError> {
        let context = Context::new(gl, &self.driver, &self.translator.0);
        unsafe {
            self.binder.release(gl, &self.driver);
            self.stand_ins.write_back(context, &mut self.scratch, is_written)
        }
    }

    /// Ends an encoder that was dropped, if there is one.
    pub(super) unsafe fn recover(&mut self, gl: &glow::Context) {
        let context = Context::new(gl, &self.driver, &self.translator.0);
        unsafe {
            self.binder.recover(context, &mut self.scratch);
            self.free_encoder(gl);
        }
    }

    /// Deletes the encoder's objects, and issues the barrier that its storage writes need.
    pub(super) unsafe fn free_encoder(&mut self, gl: &glow::Context) {
        unsafe {
            if std::mem::take(&mut self.has_written) {
                gl.memory_barrier(glow::ALL_BARRIER_BITS);
            }
            self.framebuffer.take().inspect(|each| gl.delete_framebuffer(*each));
            self.vertex_array.take().inspect(|each| gl.delete_vertex_array(*each));
            self.stand_ins.release(gl);
        }
        self.rotation.forget_indices();
    }
}
