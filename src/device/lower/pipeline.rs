//! A finished pipeline: its program, and all else that a draw needs of its descriptor.

use std::sync::Arc;

use super::groups::PipelineLayout;
use super::program::Program;
use super::sources::{self, Source};
use super::state::FixedState;
use super::translator::Abilities;
use super::vertices::{self, Stream};
use crate::device::DeviceDescriptor;
use crate::gl::Driver;
use crate::webgpu::validate::Checked;
use crate::webgpu::{
    BindGroupLayout, BindGroupLayoutEntry, PassError, PassLayout, RenderPass,
    RenderPipelineDescriptor, Slot, Stage,
};

/// The part of a pipeline that is known before its program is. A compute pipeline has `()` for `draw`.
#[derive(Debug)]
pub struct Description<D = DrawState> {
    pub label: String,
    pub layout: PipelineLayout,
    pub device: Arc<Abilities>,
    pub draw: D,
}

/// What only a render pipeline has.
#[derive(Debug)]
pub struct DrawState {
    pub state: FixedState,
    pub streams: Vec<Stream>,
    pub is_multisampled: bool,
    /// Whether its primitives must be rotated, to take `flat` values from their first vertex.
    pub rotates: bool,
    pass: PassLayout,
}

impl DrawState {
    pub fn new(
        descriptor: &RenderPipelineDescriptor<'_>,
        checked: &Checked,
        rotates: bool,
        driver: &Driver,
    ) -> Self {
        let entry = checked.first.entry();
        Self {
            state: FixedState::new(descriptor, entry.outputs.clip_distances, driver),
            streams: vertices::streams(descriptor.vertex.buffers, &entry.inputs),
            is_multisampled: descriptor.multisample.count > 1,
            rotates,
            pass: PassLayout::of_pipeline(descriptor),
        }
    }
}

impl<D> Description<D> {
    fn bind_group_layout(&self, index: u32) -> Option<BindGroupLayout> {
        let DeviceDescriptor { features, limits, .. } = &self.device.descriptor;
        let entries = self.layout.groups.get(index as usize)?.clone();
        Some(BindGroupLayout::checked(entries, self.layout.exclusive, *features, limits))
    }
}

#[derive(Debug)]
pub struct Lowered<D = DrawState> {
    pub description: Description<D>,
    pub program: Arc<Program>,
    pub sources: Vec<Source>,
}

impl<D> Lowered<D> {
    pub fn new(description: Description<D>, program: Arc<Program>) -> Arc<Self> {
        let sources = sources::sources(&description.layout, &program.translation.slots.all);
        Arc::new(Self { description, program, sources })
    }
}

/// `GPURenderPipeline`. It is cheap to clone. Dropping it makes no GL call: its
/// [`Device`](crate::pipeline::Device) frees the program.
#[derive(Clone, Debug)]
pub struct RenderPipeline(pub(crate) Arc<Lowered>);

impl RenderPipeline {
    /// The descriptor's label.
    pub fn label(&self) -> &str {
        &self.0.description.label
    }

    /// The entries of each bind group, in order of binding, whether given or derived.
    pub fn bind_group_layouts(&self) -> &[Vec<BindGroupLayoutEntry>] {
        &self.0.description.layout.groups
    }

    /// `getBindGroupLayout`, or `None` past the last group. As in WebGPU, the groups of an automatic
    /// layout fit this pipeline alone.
    pub fn bind_group_layout(&self, index: u32) -> Option<BindGroupLayout> {
        self.0.description.bind_group_layout(index)
    }

    /// The rule of `setPipeline`: the pipeline has the formats and the sample count of the pass, and
    /// writes no aspect that is read-only there.
    pub fn check_pass(&self, pass: &RenderPass) -> Result<(), PassError> {
        self.0.description.draw.pass.check(pass)
    }

    /// The GL binding points that a host fills if it uses no bind groups. A binding that no shader
    /// reads has none.
    pub fn slots(&self) -> &[Slot] {
        &self.0.program.translation.slots.all
    }

    /// The GL program, for labels and debuggers. Pipelines with equal programs have equal slots.
    pub fn program(&self) -> glow::Program {
        self.0.program.raw
    }

    /// The GLSL that the driver was given, for debugging. Its form may change in any release.
    pub fn glsl(&self, stage: Stage) -> &str {
        self.0.program.translation.glsl(stage)
    }
}

/// `GPUComputePipeline`. It is cheap to clone. Dropping it makes no GL call: its
/// [`Device`](crate::pipeline::Device) frees the program.
#[derive(Clone, Debug)]
pub struct ComputePipeline(pub(crate) Arc<Lowered<()>>);

impl ComputePipeline {
    /// The descriptor's label.
    pub fn label(&self) -> &str {
        &self.0.description.label
    }

    /// The entries of each bind group, in order of binding, whether given or derived.
    pub fn bind_group_layouts(&self) -> &[Vec<BindGroupLayoutEntry>] {
        &self.0.description.layout.groups
    }

    /// As [`RenderPipeline::bind_group_layout`].
    pub fn bind_group_layout(&self, index: u32) -> Option<BindGroupLayout> {
        self.0.description.bind_group_layout(index)
    }

    /// The GL program, for labels and debuggers.
    pub fn program(&self) -> glow::Program {
        self.0.program.raw
    }

    /// The GLSL that the driver was given, for debugging. Its form may change in any release.
    pub fn glsl(&self) -> &str {
        self.0.program.translation.glsl(Stage::Compute)
    }
}
