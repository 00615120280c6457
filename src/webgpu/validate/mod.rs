//! Core WebGPU's rules for a pipeline. Nothing here knows what GL can do.

mod compute;
mod error;
mod fragment;
mod layout;
mod stage;
mod vertex;

pub(crate) use compute::check as check_compute;
pub use compute::validate_compute;
pub use error::ValidationError;
pub(crate) use layout::resolve as resolve_layout;
pub(crate) use stage::Shader;

use super::{BindGroupLayoutEntry, Features, Limits, RenderPipelineDescriptor, Stage, require};
use crate::{
    CompareFunction, DepthStencilFormat, DepthStencilState, StencilFaceState, StencilOperation,
};
use ValidationError as Error;

/// Checks `descriptor` as a WebGPU device with these features and limits would, on any thread and
/// with no GL. It returns the entries of each bind group, which an automatic layout derives.
pub fn validate(
    descriptor: &RenderPipelineDescriptor<'_>,
    features: Features,
    limits: &Limits,
) -> Result<Vec<Vec<BindGroupLayoutEntry>>, ValidationError> {
    check(descriptor, features, limits)?.complete(limits)
}

/// A descriptor that has passed every rule but the costly one, [`Shader::specialise`]. A cached
/// program has passed that already.
pub(crate) struct Checked {
    /// The vertex shader, or the compute shader.
    pub first: Shader,
    pub fragment: Option<Shader>,
    pub bind_groups: Vec<Vec<BindGroupLayoutEntry>>,
}

impl Checked {
    pub fn shaders(&self) -> impl Iterator<Item = &Shader> {
        std::iter::once(&self.first).chain(&self.fragment)
    }

    /// Applies the costly rule too, and gives the entries of each bind group.
    pub fn complete(self, limits: &Limits) -> Result<Vec<Vec<BindGroupLayoutEntry>>, Error> {
        for shader in self.shaders() {
            // An internal fault says nothing about validity. Creating the pipeline reports it.
            if let Err(super::PipelineError::Invalid(error)) = shader.specialise(limits) {
                return Err(error);
            }
        }
        Ok(self.bind_groups)
    }
}

pub(crate) fn check(
    descriptor: &RenderPipelineDescriptor<'_>,
    features: Features,
    limits: &Limits,
) -> Result<Checked, Error> {
    let vertex = Shader::new(Stage::Vertex, &descriptor.vertex.stage)?;
    let fragment = descriptor.fragment.map(|state| Shader::new(Stage::Fragment, &state.stage));
    let fragment = fragment.transpose()?;
    let fragment_entry = fragment.as_ref().map(Shader::entry);

    vertex::check_buffers(descriptor.vertex.buffers, vertex.entry(), limits)?;
    vertex::check_outputs(vertex.entry(), descriptor.primitive.topology, limits)?;
    if let Some(entry) = fragment_entry {
        fragment::check_inputs(vertex.entry(), entry, limits)?;
        fragment::check_outputs(descriptor, entry, features, limits)?;
    }
    check_primitive(descriptor, features)?;
    check_multisample(descriptor, features)?;
    match &descriptor.depth_stencil {
        Some(state) => check_depth_stencil(state, features)?,
        None if descriptor.targets().next().is_none() => return Err(Error::NoAttachment),
        None => {}
    }

    let entries = std::iter::once(vertex.entry()).chain(fragment_entry);
    let bind_groups = layout::resolve(descriptor.layout, entries, features, limits)?;
    let count = bind_groups.len() + descriptor.vertex.buffers.len();
    let limit = limits.max_bind_groups_plus_vertex_buffers;
    require!(count <= limit as usize, Error::TooManyBindGroupsPlusVertexBuffers { count, limit });
    Ok(Checked { first: vertex, fragment, bind_groups })
}

fn check_primitive(
    descriptor: &RenderPipelineDescriptor<'_>,
    features: Features,
) -> Result<(), Error> {
    let primitive = descriptor.primitive;
    let topology = primitive.topology;
    require!(
        topology.is_strip() || primitive.strip_index_format.is_none(),
        Error::StripIndexFormatOnList { topology }
    );
    require!(
        !primitive.unclipped_depth || features.contains(Features::DEPTH_CLIP_CONTROL),
        Error::UnclippedDepthFeature
    );
    let Some(state) = descriptor.depth_stencil else { return Ok(()) };
    for (member, value) in [
        ("depthBias", f64::from(state.depth_bias)),
        ("depthBiasSlopeScale", state.depth_bias_slope_scale.into()),
        ("depthBiasClamp", state.depth_bias_clamp.into()),
    ] {
        require!(value.is_finite(), Error::DepthBiasNotFinite { member, value });
        require!(
            value == 0.0 || topology.is_triangles(),
            Error::DepthBiasWithoutTriangles { member, topology }
        );
    }
    Ok(())
}

fn check_multisample(
    descriptor: &RenderPipelineDescriptor<'_>,
    features: Features,
) -> Result<(), Error> {
    let count = descriptor.multisample.count;
    require!(count == 1 || count == 4, Error::InvalidSampleCount { count });
    if descriptor.multisample.alpha_to_coverage_enabled {
        require!(count > 1, Error::AlphaToCoverageSingleSampled);
        let first = descriptor
            .targets()
            .next()
            .filter(|(index, _)| *index == 0)
            .map(|(_, target)| target.format);
        require!(
            first.is_some_and(
                |format| format.shape().components == 4 && format.is_blendable(features)
            ),
            Error::AlphaToCoverageWithoutAlpha
        );
    }
    Ok(())
}

fn check_depth_stencil(state: &DepthStencilState, features: Features) -> Result<(), Error> {
    let format = state.format;
    require!(
        format != DepthStencilFormat::Depth32FloatStencil8
            || features.contains(Features::DEPTH32FLOAT_STENCIL8),
        Error::DepthFormatFeature
    );
    let faces = [("stencilFront", state.stencil.front), ("stencilBack", state.stencil.back)];
    let writes_depth = state.depth_write_enabled == Some(true);
    if format.has_depth() {
        require!(state.depth_write_enabled.is_some(), Error::MissingDepthWriteEnabled { format });
        let acts = faces.iter().any(|(_, face)| face.depth_fail_op != StencilOperation::Keep);
        require!(
            state.depth_compare.is_some() || !(writes_depth || acts),
            Error::MissingDepthCompare
        );
    } else {
        require!(!writes_depth, Error::DepthWriteWithoutDepth { format });
        require!(
            state.depth_compare.unwrap_or_default() == CompareFunction::Always,
            Error::DepthCompareWithoutDepth { format }
        );
    }
    for (face, state) in faces {
        require!(
            format.has_stencil() || state == StencilFaceState::default(),
            Error::StencilWithoutStencil { face, format }
        );
    }
    Ok(())
}
