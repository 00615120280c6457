//! What tells one program from another.

use naga::BuiltIn;

use crate::gl::Faults;
use crate::webgpu::formats::Encoding;
use crate::webgpu::validate::{Checked, Shader};
use crate::webgpu::{RenderPipelineDescriptor, VertexFormat};

/// Everything that the GLSL depends on, for one context. Fixed-function state is part of it only
/// where GL would give the shader a wrong input under that state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProgramKey {
    /// The vertex shader, or the compute shader.
    pub(super) first: Shader,
    pub(super) fragment: Option<Shader>,
    /// The locations that `unorm8x4-bgra` feeds.
    pub(super) bgra: Vec<u32>,
    /// The locations that the shader must keep from going below -1.
    pub(super) snorm: Vec<u32>,
    pub(super) is_multisampled: bool,
    /// Points and lines face the front, whatever a driver says.
    pub(super) always_faces_front: bool,
}

impl ProgramKey {
    /// For a pipeline with no fixed-function state.
    pub fn of_shaders(checked: &Checked) -> Self {
        Self {
            first: checked.first.clone(),
            fragment: checked.fragment.clone(),
            bgra: Vec::new(),
            snorm: Vec::new(),
            is_multisampled: false,
            always_faces_front: false,
        }
    }

    pub(super) fn shaders(&self) -> impl Iterator<Item = &Shader> {
        std::iter::once(&self.first).chain(&self.fragment)
    }

    pub fn new(
        descriptor: &RenderPipelineDescriptor<'_>,
        checked: &Checked,
        faults: Faults,
    ) -> Self {
        let locations = |of: &dyn Fn(VertexFormat) -> bool| {
            let attributes = descriptor.vertex.attributes().filter(|(_, each)| of(each.format));
            attributes.map(|(_, each)| each.shader_location).collect()
        };
        let fragment = checked.fragment.as_ref().map(Shader::entry);
        let uses = |built_in| {
            fragment.is_some_and(|entry| entry.inputs.has(built_in) || entry.outputs.has(built_in))
        };
        Self {
            bgra: locations(&|format| format == VertexFormat::Unorm8x4Bgra),
            snorm: locations(&|format| {
                faults.unclamped_snorm && format.shape().encoding == Encoding::Snorm
            }),
            is_multisampled: descriptor.multisample.count > 1
                && (uses(BuiltIn::SampleIndex) || uses(BuiltIn::SampleMask)),
            always_faces_front: !descriptor.primitive.topology.is_triangles()
                && uses(BuiltIn::FrontFacing),
            ..Self::of_shaders(checked)
        }
    }
}
