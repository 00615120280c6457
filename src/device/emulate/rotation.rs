//! WebGPU takes a `flat` value from a primitive's first vertex, and GL from its last. Where the
//! context cannot be told otherwise, each primitive is drawn from indices that end with its first
//! vertex. A triangle keeps its winding.

use std::ops::Range;

use glow::HasContext;

use crate::device::{DrawError, gl_int};
use crate::gl::record::capture::{self, Input};
use crate::gl::record::{Recorder, reuse};
use crate::gl::{IS_WEBGL, Limit, int};
use crate::shaders;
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
    fn rotate(self, vertices: u32) -> impl Iterator<Item = u32> {
        let firsts = 0..(vertices + 1).saturating_sub(self.corners());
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

/// The indices for a draw of `vertices` that has none. They count from 0, so the draw adds its first
/// vertex as a base. It may change the index buffer binding.
pub fn pattern(
    recorder: &mut Recorder,
    assembly: Assembly,
    vertices: u32,
) -> Result<Indices, DrawError> {
    let count = assembly.indices(vertices);
    MOST.admit(count)?;
    // The first three numbers are those of `Rotation`.
    let held @ (target, number) = (glow::ELEMENT_ARRAY_BUFFER, 3 + assembly.0 as u32);
    let buffer = match reuse::held_buffer(recorder, target, number) {
        Some((buffer, bytes)) if u64::from(bytes) >= 4 * count => buffer,
        _ => {
            // With room to spare, a few patterns serve every draw of an ordinary size.
            let room = vertices.next_power_of_two().min(vertices + (1 << 20));
            upload(recorder, held, &assembly.rotate(room).collect::<Vec<_>>())?
        }
    };
    Ok(Indices { buffer, offset: 0, count: int(count) })
}

/// The host's buffer, and what its indices are.
type List = (glow::Buffer, IndexFormat, Assembly);

/// The rotated primitives of a range of indices, which count from the start of the host's buffer.
#[derive(Debug)]
struct Rotated {
    list: List,
    range: Range<u32>,
    buffer: glow::Buffer,
    /// How many indices have been drawn from it.
    drawn: u32,
}

/// The lists that one encoder has rotated last, by the remainder of their first index.
#[derive(Debug, Default)]
pub struct Rotation([Option<Rotated>; 3]);

/// `count` indices from `first` have a whole primitive, lie in the bound range, and end below 2^31.
impl Rotation {
    /// The rotated indices of a list, if they are at hand.
    pub fn find(
        &mut self,
        (bound, format, assembly): (BufferRange, IndexFormat, Assembly),
        [first, count]: [u32; 2],
    ) -> Option<Indices> {
        let start = in_indices(bound.offset, format) + first;
        let known = self.0[(start % assembly.corners()) as usize].as_mut()?;
        let is_there = known.list == (bound.buffer, format, assembly)
            && known.range.start <= start
            && start + count <= known.range.end;
        is_there.then(|| {
            known.drawn = known.drawn.saturating_add(count);
            let (offset, count) = (4 * (start - known.range.start), assembly.indices(count));
            Indices { buffer: known.buffer, offset: int(offset), count: int(count) }
        })
    }

    /// Rotates them, so that [`find`](Self::find) has them. It may change the program, the vertex
    /// array, and the array and index buffer bindings.
    pub fn rotate(
        &mut self,
        recorder: &mut Recorder,
        (bound, format, assembly): (BufferRange, IndexFormat, Assembly),
        [first, count]: [u32; 2],
    ) -> Result<(), DrawError> {
        MOST.admit(count)?;
        let (list, corners) = ((bound.buffer, format, assembly), assembly.corners());
        let [least, available] = [bound.offset, bound.size].map(|bytes| in_indices(bytes, format));
        let mut range = least + first..least + first + count;
        let phase = range.start % corners;
        // Batches walk through a buffer, up or down. Looking ahead by a multiple of what was drawn
        // from the last rotation makes them few, and keeps their cost in step with the draws.
        if let Some(last) = self.0[phase as usize].take().filter(|last| last.list == list) {
            let ahead = last.drawn.saturating_mul(8).min(1 << 20);
            if (last.range.start..last.range.end + ahead).contains(&range.start) {
                range.end = (range.end + ahead).min(least.saturating_add(available));
            } else if range.start < last.range.start && last.range.start <= range.end + ahead {
                range.start -= ahead.min(first) / corners * corners;
            }
        }
        let offset = gl_int(u64::from(range.start) * u64::from(format.size()))?;
        let rotate = if IS_WEBGL { on_cpu } else { on_gpu };
        let buffer = rotate(recorder, list, offset, range.end - range.start, phase)?;
        self.0[phase as usize] = Some(Rotated { list, range, buffer, drawn: 0 });
        Ok(())
    }
}

fn in_indices(bytes: u64, format: IndexFormat) -> u32 {
    u32::try_from(bytes / u64::from(format.size())).unwrap_or(u32::MAX)
}

/// Reads each primitive as the attributes of a point, and captures it rotated.
fn on_gpu(
    recorder: &mut Recorder,
    (buffer, format, assembly): List,
    offset: i32,
    count: u32,
    number: u32,
) -> Result<glow::Buffer, DrawError> {
    let corners = assembly.corners();
    let program = recorder.program(match corners {
        3 => &shaders::INDICES_VS_CAPTURE_TRIANGLE,
        _ => &shaders::INDICES_VS_CAPTURE_LINE,
    })?;
    let rotated =
        reuse::renew_held(recorder, (glow::ELEMENT_ARRAY_BUFFER, number), 4 * count, &[])?;
    let input = Input { buffer, offset, kind: (format as u32, format.size()), count: corners };
    capture::run(
        recorder,
        (&program, [[0; 4]; 2]),
        Some(input),
        (rotated, [0, 4 * count]),
        count / corners,
    )?;
    Ok(rotated)
}

/// WebGL2 lets nothing but the CPU move indices, or read them as anything else. This waits for the
/// browser's GPU process.
fn on_cpu(
    recorder: &mut Recorder,
    (buffer, format, assembly): List,
    offset: i32,
    count: u32,
    number: u32,
) -> Result<glow::Buffer, DrawError> {
    let (size, target) = (format.size() as usize, glow::ELEMENT_ARRAY_BUFFER);
    let mut bytes = vec![0; count as usize * size];
    unsafe {
        recorder.gl.bind_buffer(target, Some(buffer));
        recorder.gl.get_buffer_sub_data(target, offset, &mut bytes);
    }
    let index = |at: u32| {
        let little_endian = bytes[at as usize * size..][..size].iter();
        little_endian.rfold(0, |index, byte| index << 8 | u32::from(*byte))
    };
    upload(recorder, (target, number), &assembly.rotate(count).map(index).collect::<Vec<_>>())
}

fn upload(
    recorder: &mut Recorder,
    held: (u32, u32),
    indices: &[u32],
) -> Result<glow::Buffer, DrawError> {
    let bytes = bytemuck::cast_slice(indices);
    Ok(reuse::renew_held(recorder, held, gl_int(bytes.len() as u64)?.cast_unsigned(), bytes)?)
}
