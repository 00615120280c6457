//! Creates pipelines, and owns the programs that they share.

use std::collections::HashMap;
use std::sync::Arc;

use glow::HasContext;

use super::program::Program;
use super::state::FixedState;
use super::vertices::{self, Stream};
use super::{DrawError, Encoder, capabilities};
use crate::gl::{Driver, PipelineState, Platform};
use crate::pipeline::support::Capabilities;
use crate::pipeline::translate::{ProgramKey, translate};
use crate::pipeline::{
    BindGroupLayoutEntry, Error, Features, Limits, RenderPipelineDescriptor, Slot, Unsupported,
    validate,
};

/// How many programs that no pipeline uses may wait to be used again, at the least.
const SPARE_PROGRAMS: usize = 64;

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
    pub(super) descriptor: DeviceDescriptor,
    pub(super) driver: Driver,
    pub(super) capabilities: Capabilities,
    pub(super) state: PipelineState,
    /// The encoder's, kept here so that it is freed even if the encoder is never finished.
    pub(super) vertex_array: Option<glow::VertexArray>,
    programs: HashMap<ProgramKey, Arc<Program>>,
    trim_at: usize,
}

/// `GPURenderPipeline`. It is cheap to clone. Dropping it makes no GL call: its [`Device`] frees the
/// program.
#[derive(Clone, Debug)]
pub struct RenderPipeline(pub(super) Arc<Lowered>);

#[derive(Debug)]
pub(super) struct Lowered {
    label: String,
    bind_groups: Vec<Vec<BindGroupLayoutEntry>>,
    pub program: Arc<Program>,
    pub state: FixedState,
    pub streams: Vec<Stream>,
    pub reads_vertex_index: bool,
}

impl RenderPipeline {
    /// The descriptor's label.
    pub fn label(&self) -> &str {
        &self.0.label
    }

    /// The entries of each bind group, in order of binding, whether given or derived.
    pub fn bind_group_layouts(&self) -> &[Vec<BindGroupLayoutEntry>] {
        &self.0.bind_groups
    }

    /// The GL binding points to fill before a draw. A binding that no shader reads has none.
    pub fn slots(&self) -> &[Slot] {
        &self.0.program.slots
    }

    /// The GL program, for labels and debuggers. Pipelines with equal programs have equal slots.
    pub fn program(&self) -> glow::Program {
        self.0.program.raw
    }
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
        let driver = unsafe { Driver::probe(gl, platform) }?;
        Ok(Self {
            descriptor,
            capabilities: capabilities::of(gl, &driver, descriptor.portable)?,
            state: PipelineState::new(&driver),
            driver,
            vertex_array: None,
            programs: HashMap::new(),
            trim_at: SPARE_PROGRAMS,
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
        let DeviceDescriptor { features, limits, .. } = self.descriptor;
        let checked = validate::check(descriptor, features, &limits)?;
        if let Err(unsupported) = self.capabilities.check(descriptor, &checked) {
            // The rules that `check` puts off still come first.
            validate(descriptor, features, &limits)?;
            return Err(unsupported.into());
        }
        let key = ProgramKey::new(descriptor, &checked, self.capabilities.faults);
        let program = match self.programs.get(&key) {
            Some(program) => program.clone(),
            None => unsafe { self.add_program(gl, descriptor.label, key) }?,
        };
        let entry = checked.vertex.entry();
        Ok(RenderPipeline(Arc::new(Lowered {
            label: descriptor.label.to_owned(),
            program,
            state: FixedState::new(descriptor, entry.outputs.clip_distances),
            streams: vertices::streams(descriptor.vertex.buffers, &entry.inputs),
            reads_vertex_index: entry.inputs.has(naga::BuiltIn::VertexIndex),
            bind_groups: checked.bind_groups,
        })))
    }

    /// # Safety
    /// As for [`create_render_pipeline`](Self::create_render_pipeline).
    unsafe fn add_program(
        &mut self,
        gl: &glow::Context,
        label: &str,
        key: ProgramKey,
    ) -> Result<Arc<Program>, Error> {
        let translation = translate(&key, &self.capabilities)?;
        let program = Arc::new(unsafe { Program::link(gl, label, translation) }?);
        if self.programs.len() >= self.trim_at {
            unsafe { self.trim(gl) };
        }
        self.programs.insert(key, program.clone());
        Ok(program)
    }

    /// Starts a run of draws into the framebuffer that the host binds.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn begin<'a>(&'a mut self, gl: &'a glow::Context) -> Result<Encoder<'a>, DrawError> {
        unsafe { Encoder::new(self, gl) }
    }

    /// Frees the programs that no pipeline uses. This also happens unasked as they pile up.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn trim(&mut self, gl: &glow::Context) {
        for (_, program) in self.programs.extract_if(|_, program| Arc::strong_count(program) == 1) {
            unsafe { gl.delete_program(program.raw) };
        }
        self.trim_at = 2 * self.programs.len() + SPARE_PROGRAMS;
    }

    /// Frees every GL object. No pipeline of this device may be drawn with afterwards.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn destroy(mut self, gl: &glow::Context) {
        unsafe {
            self.delete_vertex_array(gl);
            self.programs.into_values().for_each(|program| gl.delete_program(program.raw));
        }
    }

    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub(super) unsafe fn delete_vertex_array(&mut self, gl: &glow::Context) {
        if let Some(vertex_array) = self.vertex_array.take() {
            unsafe { gl.delete_vertex_array(vertex_array) };
        }
    }
}
