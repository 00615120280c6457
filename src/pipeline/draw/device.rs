//! Creates pipelines, and owns the GL objects that they and their draws share.

use std::sync::Arc;

use glow::HasContext;

use super::binder::Binder;
use super::programs::Programs;
use super::scratch::Scratch;
use super::translator::Abilities;
use super::{DrawError, Encoder, RenderPipeline, TranslatedPipeline, Translator, capabilities};
use crate::gl::extensions::{CLIP_CONTROL, PARALLEL_COMPILE};
use crate::gl::{Driver, PipelineState, Platform};
use crate::pipeline::support::Capabilities;
use crate::pipeline::{Error, Features, Limits, RenderPipelineDescriptor, Unsupported};

/// The WebGPU device that the host presents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeviceDescriptor {
    /// The features that were requested.
    pub features: Features,
    /// The limits that were requested.
    pub limits: Limits,
    /// Uses only core ES 3.0, so that tests on any driver run what the oldest one will.
    pub portable: bool,
}

/// Creates the render pipelines of one context.
///
/// Dropping it makes no GL call, which suits a lost context. Otherwise call
/// [`destroy`](Self::destroy).
#[derive(Debug)]
pub struct Device {
    pub(super) translator: Translator,
    pub(super) driver: Driver,
    pub(super) state: PipelineState,
    /// The encoder's, kept here so that it is freed even if the encoder is never finished.
    pub(super) vertex_array: Option<glow::VertexArray>,
    pub(super) binder: Binder,
    pub(super) scratch: Scratch,
    programs: Programs,
}

/// A pipeline whose program the driver may still be linking. Dropping it makes no GL call: its
/// [`Device`] frees the program.
#[derive(Debug)]
#[must_use = "pass it to `Device::finish_render_pipeline`"]
pub struct PendingPipeline(TranslatedPipeline);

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
        let driver = unsafe { Driver::probe(gl, platform) }?;
        let capabilities = capabilities::of(gl, &driver, descriptor.portable)?;
        Ok(Self {
            state: PipelineState::new(&driver, capabilities.has(CLIP_CONTROL)),
            translator: Translator(Arc::new(Abilities { descriptor, capabilities })),
            driver,
            vertex_array: None,
            binder: Binder::default(),
            scratch: Scratch::default(),
            programs: Programs::default(),
        })
    }

    /// `createRenderPipeline`. It changes no GL state.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn create_render_pipeline(
        &mut self,
        gl: &glow::Context,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<RenderPipeline, Error> {
        let (description, key) = self.translator.describe(descriptor)?;
        if let Some(program) = self.programs.linked(&key) {
            return Ok(RenderPipeline::new(description, program));
        }
        let translation = self.translator.write_glsl(&key)?;
        let pending = PendingPipeline(TranslatedPipeline { description, key, translation });
        unsafe { self.finish_render_pipeline(gl, pending) }
    }

    /// What any thread needs for the first step of `createRenderPipelineAsync`.
    pub fn translator(&self) -> Translator {
        self.translator.clone()
    }

    /// The second step of `createRenderPipelineAsync`: it gives the driver the GLSL, and does not
    /// wait. It changes no GL state.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new). `pipeline` is from this device's
    /// [`translator`](Self::translator).
    pub unsafe fn start_render_pipeline(
        &mut self,
        gl: &glow::Context,
        pipeline: TranslatedPipeline,
    ) -> Result<PendingPipeline, Error> {
        let TranslatedPipeline { description, key, translation } = pipeline;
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

    /// Starts a run of draws into the framebuffer that the host binds.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn begin<'a>(&'a mut self, gl: &'a glow::Context) -> Result<Encoder<'a>, DrawError> {
        unsafe { Encoder::new(self, gl) }
    }

    /// Frees scratch objects, and the programs that no pipeline uses. Those are also freed unasked as
    /// they pile up.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn trim(&mut self, gl: &glow::Context) {
        unsafe {
            self.programs.trim(gl);
            self.scratch.delete(gl);
        }
    }

    /// Frees every GL object. No pipeline of this device may be drawn with afterwards.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn destroy(mut self, gl: &glow::Context) {
        unsafe {
            self.delete_vertex_array(gl);
            self.scratch.delete(gl);
            self.programs.delete(gl);
        }
    }

    pub(super) fn descriptor(&self) -> &DeviceDescriptor {
        &self.translator.0.descriptor
    }

    pub(super) fn capabilities(&self) -> &Capabilities {
        &self.translator.0.capabilities
    }

    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub(super) unsafe fn delete_vertex_array(&mut self, gl: &glow::Context) {
        if let Some(vertex_array) = self.vertex_array.take() {
            unsafe { gl.delete_vertex_array(vertex_array) };
        }
    }
}
