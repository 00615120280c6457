//! Computes words into a buffer with transform feedback. That works from ES 3.0, needs no render
//! target, and unlike a draw adds nothing to a host's occlusion query.

use glow::HasContext;

use super::{Program, Recorder, Result, buffers};
use crate::gl::{BindPoint, int};

/// Integers in a buffer, which each point of a capture gets as its attributes.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub buffer: glow::Buffer,
    pub offset: i32,
    /// The GL type of a number, and its size.
    pub kind: (u32, u32),
    /// How many numbers a point has. Each is an attribute of its own, since a driver that lacks a
    /// vector's format would convert the whole buffer.
    pub count: u32,
}

/// Runs `program` on `points`, and writes what it captures to `output`, from a byte offset and for a
/// length. The caller owns the program, the vertex array and the array buffer binding, and has left no
/// dual-source blend factor. The program puts its points where they are clipped.
pub fn run(
    recorder: &mut Recorder,
    (program, uniforms): (&Program, [[u32; 4]; 2]),
    input: Option<Input>,
    (output, range): (glow::Buffer, [u32; 2]),
    points: u32,
) -> Result {
    let (gl, target, feedback) =
        (recorder.gl, glow::TRANSFORM_FEEDBACK_BUFFER, recorder.feedback()?);
    unsafe {
        gl.use_program(Some(program.raw));
        for (location, value) in [&program.args, &program.rows].into_iter().zip(uniforms) {
            location.as_ref().inspect(|at| gl.uniform_4_u32_slice(Some(at), &value));
        }
        gl.bind_vertex_array(recorder.context.fixtures.vertex_array);
        if let Some(Input { buffer, offset, kind: (kind, size), count }) = input {
            buffers::barrier_once(recorder, glow::VERTEX_ATTRIB_ARRAY_BARRIER_BIT);
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
            for index in 0..count {
                let offset = offset.saturating_add(int(index * size));
                gl.enable_vertex_attrib_array(index);
                gl.vertex_attrib_pointer_i32(index, 1, kind, int(count * size), offset);
            }
        }
        // No group of state names these two, so they come back at once.
        let platform = &recorder.context.platform;
        let before = [
            (glow::TRANSFORM_FEEDBACK_BINDING, BindPoint::Feedback),
            (glow::TRANSFORM_FEEDBACK_BUFFER_BINDING, BindPoint::Buffer(target)),
        ]
        .map(|(query, point)| (point, platform.bound(gl, query, point)));
        gl.bind_transform_feedback(glow::TRANSFORM_FEEDBACK, Some(feedback));
        // Some drivers need the generic binding first.
        gl.bind_buffer(target, Some(output));
        gl.bind_buffer_range(target, 0, Some(output), int(range[0]), int(range[1]));
        if !(recorder.context.driver.faults.hangs_counting_discards
            && recorder.is_counting_samples())
        {
            gl.enable(glow::RASTERIZER_DISCARD);
        }
        gl.begin_transform_feedback(glow::POINTS);
        gl.draw_arrays(glow::POINTS, 0, int(points));
        gl.end_transform_feedback();
        gl.disable(glow::RASTERIZER_DISCARD);
        gl.bind_buffer_base(target, 0, None);
        before.iter().for_each(|(point, name)| platform.bind(gl, *point, name));
    }
    release_attributes(recorder, 0..input.map_or(0, |input| input.count));
    Ok(())
}

/// Disables attributes of the bound vertex array, and lets go of their buffers, which it would keep
/// alive.
pub fn release_attributes(recorder: &Recorder, locations: impl IntoIterator<Item = u32>) {
    for (index, location) in locations.into_iter().enumerate() {
        unsafe {
            if index == 0 {
                recorder.gl.bind_buffer(glow::ARRAY_BUFFER, None);
            }
            recorder.gl.disable_vertex_attrib_array(location);
            recorder.gl.vertex_attrib_pointer_f32(location, 4, glow::FLOAT, false, 0, 0);
        }
    }
}
