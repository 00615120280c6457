//! The descriptors of pipelines, and the members that borrow. Each `new` has WebGPU's defaults.

use super::{
    BindGroupLayoutEntry, ColorTargetState, MultisampleState, PrimitiveState, VertexFormat,
};
use crate::DepthStencilState;
use crate::shader::ShaderModule;

/// `GPURenderPipelineDescriptor`
#[derive(Clone, Copy, Debug)]
pub struct RenderPipelineDescriptor<'a> {
    /// Names the pipeline in errors and logs.
    pub label: &'a str,
    /// The resources that the shaders may use.
    pub layout: Layout<'a>,
    /// The vertex shader and its buffers.
    pub vertex: VertexState<'a>,
    /// The fragment shader and its targets. Without one, only depth and stencil are written.
    pub fragment: Option<FragmentState<'a>>,
    /// How vertices become primitives.
    pub primitive: PrimitiveState,
    /// The depth/stencil attachment and its tests.
    pub depth_stencil: Option<DepthStencilState>,
    /// How samples are covered.
    pub multisample: MultisampleState,
}

impl<'a> RenderPipelineDescriptor<'a> {
    /// An automatic layout, triangle lists, one sample, and no attachment yet.
    pub fn new(vertex: VertexState<'a>) -> Self {
        Self {
            label: "",
            layout: Layout::Auto,
            vertex,
            fragment: None,
            primitive: PrimitiveState::default(),
            depth_stencil: None,
            multisample: MultisampleState::default(),
        }
    }

    /// The targets that are not holes, with their indices.
    pub(crate) fn targets(&self) -> impl Iterator<Item = (u32, &'a ColorTargetState)> + Clone {
        present(self.fragment.map_or(&[], |fragment| fragment.targets))
    }
}

/// `GPUComputePipelineDescriptor`
#[derive(Clone, Copy, Debug)]
pub struct ComputePipelineDescriptor<'a> {
    /// Names the pipeline in errors and logs.
    pub label: &'a str,
    /// The resources that the shader may use.
    pub layout: Layout<'a>,
    /// The shader.
    pub compute: ProgrammableStage<'a>,
}

impl<'a> ComputePipelineDescriptor<'a> {
    /// A stage, or a module's only compute entry point, with an automatic layout.
    pub fn new(compute: impl Into<ProgrammableStage<'a>>) -> Self {
        Self { label: "", layout: Layout::Auto, compute: compute.into() }
    }
}

/// The members of a sparse WebGPU sequence, with their indices.
pub(crate) fn present<T>(sparse: &[Option<T>]) -> impl Iterator<Item = (u32, &T)> + Clone {
    (0..).zip(sparse).filter_map(|(index, member)| Some((index, member.as_ref()?)))
}

/// `GPUPipelineLayout`, or `"auto"`.
#[derive(Clone, Copy, Debug, Default)]
pub enum Layout<'a> {
    /// Derived from the resources that the entry points use.
    #[default]
    Auto,
    /// The entries of each bind group. A null group is an empty one.
    Explicit(&'a [&'a [BindGroupLayoutEntry]]),
}

/// `GPUProgrammableStage`
#[derive(Clone, Copy, Debug)]
pub struct ProgrammableStage<'a> {
    /// The WGSL.
    pub module: &'a ShaderModule,
    /// May be left out when the module has one entry point for the stage.
    pub entry_point: Option<&'a str>,
    /// Values for `override`s. The key is the decimal `@id` where there is one, else the name.
    pub constants: &'a [(&'a str, f64)],
}

impl<'a> From<&'a ShaderModule> for ProgrammableStage<'a> {
    fn from(module: &'a ShaderModule) -> Self {
        Self { module, entry_point: None, constants: &[] }
    }
}

/// `GPUVertexState`
#[derive(Clone, Copy, Debug)]
pub struct VertexState<'a> {
    /// The vertex shader.
    pub stage: ProgrammableStage<'a>,
    /// The layout of each vertex buffer slot.
    pub buffers: &'a [Option<VertexBufferLayout<'a>>],
}

impl<'a> VertexState<'a> {
    /// A stage, or a module's only vertex entry point, with its buffers.
    pub fn new(
        stage: impl Into<ProgrammableStage<'a>>,
        buffers: &'a [Option<VertexBufferLayout<'a>>],
    ) -> Self {
        Self { stage: stage.into(), buffers }
    }

    /// Every attribute, with the layout that holds it.
    pub(crate) fn attributes(
        &self,
    ) -> impl Iterator<Item = (&'a VertexBufferLayout<'a>, &'a VertexAttribute)> {
        let layouts = self.buffers.iter().flatten();
        layouts.flat_map(|layout| layout.attributes.iter().map(move |each| (layout, each)))
    }
}

/// `GPUFragmentState`
#[derive(Clone, Copy, Debug)]
pub struct FragmentState<'a> {
    /// The fragment shader.
    pub stage: ProgrammableStage<'a>,
    /// The colour attachment at each `@location`.
    pub targets: &'a [Option<ColorTargetState>],
}

impl<'a> FragmentState<'a> {
    /// A stage, or a module's only fragment entry point, with its targets.
    pub fn new(
        stage: impl Into<ProgrammableStage<'a>>,
        targets: &'a [Option<ColorTargetState>],
    ) -> Self {
        Self { stage: stage.into(), targets }
    }
}

/// `GPUVertexBufferLayout`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VertexBufferLayout<'a> {
    /// The bytes between elements. With 0, every vertex reads the same element.
    pub array_stride: u64,
    /// What advances to the next element.
    pub step_mode: VertexStepMode,
    /// The members of an element.
    pub attributes: &'a [VertexAttribute],
}

/// `GPUVertexStepMode`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum VertexStepMode {
    /// An element for each vertex.
    #[default]
    Vertex,
    /// An element for each instance.
    Instance,
}

/// `GPUVertexAttribute`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexAttribute {
    /// How it is stored.
    pub format: VertexFormat,
    /// The bytes from the start of the element.
    pub offset: u64,
    /// The `@location` that receives it.
    pub shader_location: u32,
}
