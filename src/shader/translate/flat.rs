//! WebGPU takes a plain `flat` value from a primitive's first vertex, and GL from its last. Where the
//! context cannot be told otherwise, a pipeline is still right if nothing can tell the two apart.

use naga::{Binding, BuiltIn, Interpolation, Sampling};

use crate::shader::wgsl::dependence::{Dependents, dependents};
use crate::webgpu::validate::{Checked, Shader};
use crate::webgpu::{PrimitiveTopology, RenderPipelineDescriptor, Unsupported, VertexStepMode};

/// Whether what is drawn can depend on which vertex gives the flat values.
pub fn needs_first_vertex(
    descriptor: &RenderPipelineDescriptor<'_>,
    checked: &Checked,
) -> Result<bool, Unsupported> {
    let Some(fragment) = &checked.fragment else { return Ok(false) };
    let is_first = |location| {
        let input = fragment.entry().inputs.at(location);
        input.is_some_and(|input| input.interpolation == (Interpolation::Flat, Sampling::First))
    };
    if descriptor.primitive.topology == PrimitiveTopology::PointList
        || !fragment.entry().inputs.varyings.iter().any(|input| is_first(input.location))
    {
        return Ok(false);
    }
    let attributes = descriptor.vertex.attributes();
    let per_vertex = attributes.filter(|(layout, _)| {
        layout.step_mode == VertexStepMode::Vertex && layout.array_stride != 0
    });
    let per_vertex: Vec<_> = per_vertex.map(|(_, attribute)| attribute.shader_location).collect();
    let differing = follow(&checked.first, |input| {
        *input == Binding::BuiltIn(BuiltIn::VertexIndex)
            || location(input).is_some_and(|at| per_vertex.contains(&at))
    })?;
    let differing: Vec<_> =
        differing.outputs.into_iter().filter_map(location).filter(|at| is_first(*at)).collect();
    if differing.is_empty() {
        return Ok(false);
    }
    let seen = follow(fragment, |input| location(input).is_some_and(|at| differing.contains(&at)))?;
    Ok(seen.has_effects || !seen.outputs.is_empty())
}

fn location(binding: &Binding) -> Option<u32> {
    match *binding {
        Binding::Location { location, .. } => Some(location),
        Binding::BuiltIn(_) => None,
    }
}

fn follow(
    shader: &Shader,
    is_source: impl Fn(&Binding) -> bool + Send,
) -> Result<Dependents<'_>, Unsupported> {
    let (ir, index) = (&shader.module.0.ir, shader.entry().index);
    let work = || dependents(ir, &ir.entry_points[index].function, is_source);
    shader.module.isolate(work).map_err(Unsupported::Internal)
}
