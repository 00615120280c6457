//! Gives GL a draw's indices, the host's or rotated ones, and an indirect draw its numbers.

use glow::HasContext;

use super::encoder::Encoder;
use crate::device::emulate::rotation::{self, Assembly, Indices};
use crate::device::{DrawError, gl_int};
use crate::gl::record::capture::{self, Input};
use crate::gl::record::reuse;
use crate::gl::{State, int};
use crate::shaders;
use crate::webgpu::{BufferRange, IndexFormat};

/// The room for the five numbers of an indexed indirect draw, and how many of those a buffer has.
const ARGUMENT_BYTES: u32 = 32;
const ARGUMENTS: u32 = 256;

impl Encoder<'_> {
    pub(super) fn send_indices(&mut self, buffer: glow::Buffer, is_indirect: bool) {
        let (gl, target) = (self.recorder.gl, glow::ELEMENT_ARRAY_BUFFER);
        // After an indirect draw, ANGLE starts a direct draw at index 0 if its offset is that of the
        // last direct draw. Binding the buffer again prevents that.
        if std::mem::replace(&mut self.sent.was_indirect, is_indirect) && !is_indirect {
            unsafe { gl.bind_buffer(target, None) };
            self.sent.index_buffer = None;
        }
        if self.sent.index_buffer.replace(buffer) != Some(buffer) {
            unsafe { gl.bind_buffer(target, Some(buffer)) };
        }
    }

    /// The rotated primitives of this many vertices, counted from 0.
    pub(super) fn pattern(
        &mut self,
        assembly: Assembly,
        vertices: u32,
    ) -> Result<Indices, DrawError> {
        let indices = rotation::pattern(&mut self.recorder, assembly, vertices)?;
        // A new pattern has taken the binding.
        self.sent.index_buffer.take_if(|bound| *bound != indices.buffer);
        Ok(indices)
    }

    /// The rotated primitives of a list, from its first index and for a count.
    pub(super) fn rotated(
        &mut self,
        list: (BufferRange, IndexFormat, Assembly),
        wanted: [u32; 2],
    ) -> Result<Indices, DrawError> {
        loop {
            if let Some(known) = self.rotation.find(list, wanted) {
                return Ok(known);
            }
            self.captured(|encoder| encoder.rotation.rotate(&mut encoder.recorder, list, wanted))?;
        }
    }

    /// GL counts an indirect draw's first index from the start of the buffer. This gives the buffer and
    /// the offset of numbers that do so, for a draw whose `indices` start later.
    pub(super) fn move_arguments(
        &mut self,
        (buffer, offset): (glow::Buffer, i32),
        indices: BufferRange,
        format: IndexFormat,
    ) -> Result<(glow::Buffer, i32), DrawError> {
        let [skipped, bound] =
            [indices.offset, indices.size].map(|bytes| bytes / u64::from(format.size()));
        let args = [gl_int(skipped)?.cast_unsigned(), bound.try_into().unwrap_or(u32::MAX), 0, 0];
        let start = self.moved_arguments % ARGUMENTS * ARGUMENT_BYTES;
        self.moved_arguments = self.moved_arguments.wrapping_add(1);
        self.captured(|Encoder { recorder, .. }| {
            let program = recorder.program(&shaders::INDICES_VS_CAPTURE_ARGUMENTS)?;
            let held @ (target, number) = (glow::DRAW_INDIRECT_BUFFER, 0);
            // The fifth number, which is not captured, stays 0.
            let zeros = &[0; (ARGUMENTS * ARGUMENT_BYTES) as usize];
            let moved = match reuse::held_buffer(recorder, target, number) {
                Some((moved, _)) if start > 0 => moved,
                _ => reuse::renew_held(recorder, held, ARGUMENTS * ARGUMENT_BYTES, zeros)?,
            };
            let input = Input { buffer, offset, kind: (glow::UNSIGNED_INT, 4), count: 4 };
            capture::run(
                recorder,
                (&program, [args, [0; 4]]),
                Some(input),
                (moved, [start, 16]),
                1,
            )?;
            Ok((moved, int(start)))
        })
    }

    /// Lets `work` use the program, the vertex array and the index buffer binding.
    fn captured<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        // Drivers refuse a draw under a dual-source factor that its shader does not feed.
        if self
            .sent
            .pipeline
            .as_ref()
            .is_some_and(|(old, _)| old.description.draw.state.is_dual_source())
        {
            self.recorder.begin_draws(State::empty());
            self.sent.forget_state();
        }
        let outcome = work(self);
        let Self { recorder, sent, .. } = self;
        unsafe {
            recorder.gl.bind_vertex_array(recorder.context.fixtures.attributes);
            recorder.gl.use_program(sent.pipeline.as_ref().map(|(old, _)| old.program.raw));
        }
        sent.index_buffer = None;
        outcome
    }
}
