//! Vertex buffers to attribute pointers.
//!
//! ES 3.0 has no base instance or base vertex, so a draw's first element is added to the pointers.

use glow::HasContext;

use crate::device::{DrawError, gl_int};
use crate::gl::extensions::BASE_VERTEX;
use crate::gl::formats::component_type;
use crate::gl::record::{Recorder, capture};
use crate::gl::{Driver, Limit};
use crate::shader::wgsl::interface::Ports;
use crate::webgpu::descriptor::present;
use crate::webgpu::formats::Encoding;
use crate::webgpu::{
    BufferRange, ScalarKind, Unsupported, VertexAttribute, VertexBufferLayout, VertexFormat,
    VertexStepMode, require,
};

/// A vertex buffer slot that has attributes.
#[derive(Clone, Debug)]
pub struct Stream {
    slot: u32,
    stride: u64,
    step_mode: VertexStepMode,
    /// Where the last attribute of an element ends.
    element_size: u64,
    /// Only those that the shader reads.
    attributes: Vec<VertexAttribute>,
}

pub fn streams(buffers: &[Option<VertexBufferLayout<'_>>], inputs: &Ports) -> Vec<Stream> {
    let stream = |(slot, layout): (u32, &VertexBufferLayout<'_>)| {
        let attributes = layout.attributes.iter().copied();
        let ends = attributes.clone().map(|each| each.offset + u64::from(each.format.size()));
        Some(Stream {
            slot,
            stride: layout.array_stride,
            step_mode: layout.step_mode,
            element_size: ends.max()?,
            attributes: attributes
                .filter(|each| inputs.at(each.shader_location).is_some())
                .collect(),
        })
    };
    present(buffers).filter_map(stream).collect()
}

/// The elements that a draw reads from the streams of one step mode.
#[derive(Clone, Copy, Debug, Default)]
pub struct Elements {
    /// How many the pointers skip.
    pub skip: i64,
    /// How many the buffer must hold, where that is known.
    pub end: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    location: u32,
    buffer: glow::Buffer,
    format: VertexFormat,
    offset: i32,
    stride: i32,
    divisor: u32,
}

/// Fills `pointers`, after WebGPU's checks that each buffer is set and large enough.
pub fn plan(
    streams: &[Stream],
    buffers: &[Option<BufferRange>],
    [vertices, instances]: [Elements; 2],
    driver: &Driver,
    pointers: &mut Vec<Pointer>,
) -> Result<(), DrawError> {
    pointers.clear();
    for &Stream { slot, stride, step_mode, element_size, ref attributes } in streams {
        let range = buffers.get(slot as usize).copied().flatten();
        let BufferRange { buffer, offset, size } =
            range.ok_or(DrawError::MissingVertexBuffer { slot })?;
        let (elements, divisor) = match step_mode {
            VertexStepMode::Vertex => (vertices, 0),
            VertexStepMode::Instance => (instances, 1),
        };
        let divisor = if stride == 0 { still_divisor(driver, instances)? } else { divisor };
        let last = elements.end.checked_sub(1);
        let needed =
            last.map_or(0, |last| last.saturating_mul(stride).saturating_add(element_size));
        require!(needed <= size, DrawError::VertexBufferTooSmall { slot, needed, size });

        let start = i128::from(offset) + i128::from(elements.skip) * i128::from(stride);
        for attribute in attributes {
            let offset = start + i128::from(attribute.offset);
            require!(
                offset >= 0,
                DrawError::Unsupported(Unsupported::Missing {
                    what: "a baseVertex that points before its buffer".into(),
                    needs: BASE_VERTEX,
                })
            );
            pointers.push(Pointer {
                location: attribute.shader_location,
                buffer,
                format: attribute.format,
                offset: gl_int(u64::try_from(offset).unwrap_or(u64::MAX))?,
                stride: gl_int(stride)?,
                divisor,
            });
        }
    }
    Ok(())
}

/// The divisor for a stride of 0, which `glVertexAttribPointer` takes to mean tightly packed.
///
/// ES 3.1 has a call that takes it literally, and needs no divisor. On ES 3.0 the attribute stands
/// still by a divisor that no draw reaches.
fn still_divisor(driver: &Driver, instances: Elements) -> Result<u32, Unsupported> {
    if driver.glsl >= 310 {
        return Ok(0);
    }
    let value = driver.faults.max_divisor;
    let count = instances.end.saturating_add_signed(-instances.skip);
    Limit { name: "the driver's limit on instances with an arrayStride of 0", value }
        .admit(count)?;
    Ok(value)
}

/// Changes the bound vertex array from `previous` to `pointers`.
pub fn apply(recorder: &Recorder, pointers: &[Pointer], previous: &[Pointer]) {
    let gl = recorder.gl;
    let find = |among: &[Pointer], location| among.iter().copied().find(|p| p.location == location);
    let mut bound = None;
    let unused = previous.iter().map(|old| old.location).filter(|at| find(pointers, *at).is_none());
    capture::release_attributes(recorder, unused);
    unsafe {
        for &pointer @ Pointer { location, buffer, format, offset, stride, divisor } in pointers {
            let old = find(previous, location);
            if old == Some(pointer) {
                continue;
            }
            if old.is_none() {
                gl.enable_vertex_attrib_array(location);
            }
            if old.is_none_or(|old| old.divisor != divisor) {
                gl.vertex_attrib_divisor(location, divisor);
            }
            if bound.replace(buffer) != Some(buffer) {
                gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
            }
            let shape = format.shape();
            let (size, ty) = (shape.components.into(), component_type(shape));
            if format.kind() == ScalarKind::Float {
                let normalised = shape.encoding != Encoding::Float;
                gl.vertex_attrib_pointer_f32(location, size, ty, normalised, stride, offset);
            } else {
                gl.vertex_attrib_pointer_i32(location, size, ty, stride, offset);
            }
            if (stride, divisor) == (0, 0) {
                gl.bind_vertex_buffer(location, Some(buffer), offset, 0);
            }
        }
    }
}
