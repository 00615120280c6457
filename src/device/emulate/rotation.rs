//! WebGPU takes a `flat` value from a primitive's first vertex, and GL from its last. Where the
//! context cannot be told otherwise, each primitive is drawn from indices that end with its first
//! vertex. A triangle keeps its winding.

use std::collections::HashMap;
use std::ops::Range;

use glow::HasContext;

use super::helper::HelperSource;
use super::scratch::Scratch;
use crate::device::context::Context;
use crate::device::{DrawError, gl_int};
use crate::gl::{IS_WEBGL, Limit, int};
use crate::webgpu::PrimitiveTopology::{
    self, LineList, LineStrip, PointList, TriangleList, TriangleStrip,
};
use crate::webgpu::{BufferRange, IndexFormat};

/// Keeps the rotated indices of one draw within 256 MiB.
const MOST: Limit =
    Limit { name: "the limit on indices that are rotated for flat", value: 1 << 26 };

/// The indices of one draw, from a byte offset. Rotated ones have 32 bits, and form a list.
#[derive(Clone, Copy, Debug)]
pub struct Indices {
    pub buffer: glow::Buffer,
    pub offset: i32,
    pub count: i32,
}

/// How a topology's vertices form primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Assembly(pub PrimitiveTopology);

impl Assembly {
    /// The vertices of a primitive.
    fn corners(self) -> u32 {
        match self.0 {
            PointList => 1,
            LineList | LineStrip => 2,
            TriangleList | TriangleStrip => 3,
        }
    }

    /// The vertices from one primitive to the next.
    fn step(self) -> u32 {
        if self.0.is_strip() { 1 } else { self.corners() }
    }

    /// The vertices after which the order of corners repeats.
    fn period(self) -> u32 {
        if self.0 == TriangleStrip { 2 } else { self.step() }
    }

    pub fn list(self) -> PrimitiveTopology {
        if self.0.is_triangles() { TriangleList } else { LineList }
    }

    /// How many indices it takes to list the whole primitives of a draw of `vertices`.
    pub fn indices(self, vertices: u32) -> u64 {
        let primitives =
            vertices.checked_sub(self.corners()).map_or(0, |rest| rest / self.step() + 1);
        u64::from(primitives) * u64::from(self.corners())
    }

    /// The vertices of each whole primitive, with its first one last.
    fn rotate(self, vertices: Range<u32>) -> impl Iterator<Item = u32> {
        let firsts = vertices.start..(vertices.end + 1).saturating_sub(self.corners());
        firsts.step_by(self.step() as usize).enumerate().flat_map(move |(number, first)| {
            let order: &[u32] = match self.0 {
                LineList | LineStrip => &[1, 0],
                TriangleStrip if number % 2 == 1 => &[2, 1, 0],
                _ => &[1, 2, 0],
            };
            order.iter().map(move |corner| first + corner)
        })
    }
}

/// A buffer with the rotated primitives of a range of vertices or of indices.
#[derive(Debug)]
struct Window {
    buffer: glow::Buffer,
    range: Range<u32>,
}

impl Window {
    fn find(&self, assembly: Assembly, wanted: &Range<u32>) -> Option<Indices> {
        let skipped = wanted.start.checked_sub(self.range.start)?;
        (wanted.end <= self.range.end && skipped.is_multiple_of(assembly.period()))
            .then(|| self.part(assembly, wanted))
    }

    /// `wanted` lies within the window, and starts where its order of corners does.
    fn part(&self, assembly: Assembly, wanted: &Range<u32>) -> Indices {
        let skipped = (wanted.start - self.range.start) / assembly.step() * assembly.corners();
        let count = assembly.indices(wanted.end - wanted.start);
        Indices { buffer: self.buffer, offset: int(4 * skipped), count: int(count) }
    }
}

#[derive(Debug, Default)]
pub struct Rotation {
    /// For draws without indices, by the remainder of the first vertex. These never go stale.
    patterns: HashMap<(Assembly, u32), Window>,
    /// The indices that this encoder rotated last.
    last: Option<((BufferRange, IndexFormat, Assembly), Window)>,
    feedback: Option<glow::TransformFeedback>,
}

/// # Safety
/// For every method that takes a context: it is current, is the same each time, and owns `scratch`.
/// The encoder's vertex array is bound. `wanted` has a whole primitive, and ends below 2^31.
impl Rotation {
    /// The host may have written its index buffers since.
    pub fn forget_indices(&mut self) {
        self.last = None;
    }

    /// The indices for a draw without any, if they are at hand.
    pub fn find_pattern(&self, assembly: Assembly, wanted: &Range<u32>) -> Option<Indices> {
        self.patterns.get(&(assembly, wanted.start % assembly.period()))?.find(assembly, wanted)
    }

    /// Makes them. It changes the index buffer binding.
    pub unsafe fn make_pattern(
        &mut self,
        gl: &glow::Context,
        scratch: &mut Scratch,
        assembly: Assembly,
        wanted: Range<u32>,
    ) -> Result<Indices, DrawError> {
        MOST.admit(assembly.indices(wanted.end - wanted.start))?;
        let key @ (_, phase) = (assembly, wanted.start % assembly.period());
        // One pattern from the start serves every draw of an ordinary size.
        let range = match wanted.end {
            ..0x10_0000 => phase..wanted.end.next_power_of_two(),
            _ => wanted.clone(),
        };
        let indices: Vec<_> = assembly.rotate(range.clone()).collect();
        let slot = 4 * (assembly.0 as u32 + 1) + phase;
        let buffer = unsafe { upload(gl, scratch, slot, &indices) }?;
        let window = self.patterns.entry(key).insert_entry(Window { buffer, range });
        Ok(window.get().part(assembly, &wanted))
    }

    /// The rotated indices of a list, if they are at hand.
    pub fn find(
        &self,
        source: (BufferRange, IndexFormat, Assembly),
        wanted: &Range<u32>,
    ) -> Option<Indices> {
        self.last.as_ref().filter(|(known, _)| *known == source)?.1.find(source.2, wanted)
    }

    /// Rotates the indices of a list. It may change the program, the vertex array, and the array and
    /// index buffer bindings.
    pub unsafe fn rotate(
        &mut self,
        context: Context<'_>,
        scratch: &mut Scratch,
        source @ (BufferRange { buffer, offset, size }, format, assembly): (
            BufferRange,
            IndexFormat,
            Assembly,
        ),
        wanted: Range<u32>,
    ) -> Result<Indices, DrawError> {
        let length = |range: &Range<u32>| range.end - range.start;
        MOST.admit(length(&wanted))?;
        // Batches walk through one buffer, so each further rotation of it looks further ahead.
        let earlier = self.last.take().filter(|(known, _)| *known == source);
        let is_ahead = |window: &Window| wanted.start >= window.range.start;
        let ahead = earlier.filter(|(_, window)| is_ahead(window));
        let ahead = ahead.map_or(0, |(_, window)| (8 * length(&window.range)).min(1 << 20));
        let available = u32::try_from(size / u64::from(format.size())).unwrap_or(u32::MAX);
        let count = length(&wanted).max(ahead).min(available - wanted.start);
        let start =
            gl_int(offset.saturating_add(u64::from(wanted.start) * u64::from(format.size())))?;
        let rotated = match IS_WEBGL {
            true => unsafe {
                on_cpu(context.gl, scratch, (buffer, start, format), assembly, count)
            },
            false => unsafe {
                self.on_gpu(context, scratch, (buffer, start, format), assembly, count)
            },
        }?;
        let window = Window { buffer: rotated, range: wanted.start..wanted.start + count };
        Ok(self.last.insert((source, window)).1.part(assembly, &wanted))
    }

    /// Reads each primitive as one attribute of a point, and captures it rotated.
    unsafe fn on_gpu(
        &mut self,
        context: Context<'_>,
        scratch: &mut Scratch,
        (source, offset, format): (glow::Buffer, i32, IndexFormat),
        assembly: Assembly,
        count: u32,
    ) -> Result<glow::Buffer, DrawError> {
        let (gl, corners, target) =
            (context.gl, assembly.corners(), glow::TRANSFORM_FEEDBACK_BUFFER);
        let turn = match corners {
            3 => {
                "alias Corners = vec3u; fn rotate(corners: Corners) -> Corners { return corners.yzx; }"
            }
            _ => {
                "alias Corners = vec2u; fn rotate(corners: Corners) -> Corners { return corners.yx; }"
            }
        };
        let wgsl = [turn, include_str!("rotation.wgsl")];
        unsafe {
            let feedback = match self.feedback {
                Some(feedback) => feedback,
                None => *self
                    .feedback
                    .insert(gl.create_transform_feedback().map_err(DrawError::NoObject)?),
            };
            let rotated = scratch.bind_buffer(gl, (glow::ARRAY_BUFFER, 0), int(4 * count))?;
            let helper = HelperSource { name: "index rotation", wgsl, is_captured: true };
            scratch.helper(context, helper)?.bind(gl, &[]);
            scratch.bind_temporary_vertex_array(gl)?;
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(source));
            gl.enable_vertex_attrib_array(0);
            gl.vertex_attrib_pointer_i32(0, int(corners), format as u32, 0, offset);
            gl.bind_transform_feedback(glow::TRANSFORM_FEEDBACK, Some(feedback));
            // Some drivers need the generic binding first.
            gl.bind_buffer(target, Some(rotated));
            gl.bind_buffer_base(target, 0, Some(rotated));
            gl.enable(glow::RASTERIZER_DISCARD);
            gl.begin_transform_feedback(glow::POINTS);
            gl.draw_arrays(glow::POINTS, 0, int(count / corners));
            gl.end_transform_feedback();
            gl.disable(glow::RASTERIZER_DISCARD);
            gl.bind_buffer_base(target, 0, None);
            gl.bind_transform_feedback(glow::TRANSFORM_FEEDBACK, None);
            scratch.delete_temporaries(gl);
            Ok(rotated)
        }
    }

    /// Call it along with [`Scratch::delete`], which owns the buffers.
    pub unsafe fn delete(&mut self, gl: &glow::Context) {
        std::mem::take(self)
            .feedback
            .inspect(|each| unsafe { gl.delete_transform_feedback(*each) });
    }
}

/// WebGL2 lets nothing but the CPU move indices, or read them as anything else. This waits for the
/// browser's GPU process.
///
/// # Safety
/// As for the methods of [`Rotation`]. `source` has `count` indices from `offset`.
unsafe fn on_cpu(
    gl: &glow::Context,
    scratch: &mut Scratch,
    (source, offset, format): (glow::Buffer, i32, IndexFormat),
    assembly: Assembly,
    count: u32,
) -> Result<glow::Buffer, DrawError> {
    let size = format.size() as usize;
    let mut bytes = vec![0; count as usize * size];
    unsafe {
        gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(source));
        gl.get_buffer_sub_data(glow::ELEMENT_ARRAY_BUFFER, offset, &mut bytes);
    }
    let index = |at: u32| {
        let little_endian = bytes[at as usize * size..][..size].iter();
        little_endian.rfold(0, |index, byte| index << 8 | u32::from(*byte))
    };
    let indices: Vec<_> = assembly.rotate(0..count).map(index).collect();
    unsafe { upload(gl, scratch, 1, &indices) }
}

/// Fills the scratch index buffer number `slot`.
///
/// # Safety
/// As for the methods of [`Rotation`].
unsafe fn upload(
    gl: &glow::Context,
    scratch: &mut Scratch,
    slot: u32,
    indices: &[u32],
) -> Result<glow::Buffer, DrawError> {
    let target = glow::ELEMENT_ARRAY_BUFFER;
    unsafe {
        let buffer = scratch.bind_buffer(gl, (target, slot), 0)?;
        gl.buffer_data_u8_slice(target, bytemuck::cast_slice(indices), glow::STATIC_DRAW);
        Ok(buffer)
    }
}
