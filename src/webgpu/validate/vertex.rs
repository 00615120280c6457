//! The vertex stage's buffers and outputs.

use super::Error;
use crate::shader::wgsl::interface::{EntryPoint, Ports};
use crate::webgpu::descriptor::present;
use crate::webgpu::{
    Limits, PrimitiveTopology, Stage, VertexAttribute, VertexBufferLayout, require,
};

pub fn check_buffers(
    buffers: &[Option<VertexBufferLayout<'_>>],
    entry: &EntryPoint,
    limits: &Limits,
) -> Result<(), Error> {
    let (count, limit) = (buffers.len(), limits.max_vertex_buffers);
    require!(count <= limit as usize, Error::TooManyVertexBuffers { count, limit });

    // Distinct locations below the limit also bound the number of attributes.
    let mut locations = Vec::new();
    for (buffer, layout) in present(buffers) {
        let (stride, limit) = (layout.array_stride, limits.max_vertex_buffer_array_stride);
        require!(stride <= limit.into(), Error::StrideTooLarge { buffer, stride, limit });
        require!(stride.is_multiple_of(4), Error::StrideUnaligned { buffer, stride });
        let room = if stride == 0 { limit.into() } else { stride };

        for (attribute, each) in layout.attributes.iter().enumerate() {
            let VertexAttribute { format, offset, shader_location: location } = *each;
            require!(
                offset.checked_add(format.size().into()).is_some_and(|end| end <= room),
                Error::AttributeOutOfBounds { buffer, attribute, format, offset, room }
            );
            let alignment = format.size().min(4);
            require!(
                offset.is_multiple_of(alignment.into()),
                Error::AttributeUnaligned { buffer, attribute, offset, alignment }
            );
            let limit = limits.max_vertex_attributes;
            require!(
                location < limit,
                Error::AttributeLocationTooLarge { buffer, attribute, location, limit }
            );
            require!(
                !locations.contains(&location),
                Error::DuplicateAttributeLocation { buffer, attribute, location }
            );
            locations.push(location);
            if let Some(shader) = entry.inputs.at(location).map(|input| input.kind()) {
                require!(
                    shader == format.kind(),
                    Error::AttributeTypeMismatch { buffer, attribute, format, shader }
                );
            }
        }
    }
    for location in entry.inputs.varyings.iter().map(|input| input.location) {
        require!(locations.contains(&location), Error::MissingAttribute { location });
    }
    Ok(())
}

pub fn check_outputs(
    entry: &EntryPoint,
    topology: PrimitiveTopology,
    limits: &Limits,
) -> Result<(), Error> {
    let clip_distances = entry.outputs.clip_distances.div_ceil(4);
    let limit = limits.max_inter_stage_shader_variables.saturating_sub(clip_distances);
    let point_size = u32::from(topology == PrimitiveTopology::PointList);
    check_inter_stage(Stage::Vertex, &entry.outputs, limit, point_size)
}

/// `reserved` of the `limit` variables go to built-ins.
pub fn check_inter_stage(
    stage: Stage,
    ports: &Ports,
    limit: u32,
    reserved: u32,
) -> Result<(), Error> {
    let (count, room) = (ports.varyings.len(), limit.saturating_sub(reserved));
    require!(count <= room as usize, Error::TooManyInterStageVariables { stage, count, room });
    for location in ports.varyings.iter().map(|varying| varying.location) {
        require!(location < limit, Error::InterStageLocationTooLarge { stage, location, limit });
    }
    Ok(())
}
