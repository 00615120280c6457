//! Gives GL a draw's indices: the host's, a copy of part of them, or rotated ones.

use std::ops::Range;

use glow::HasContext;

use super::encoder::Encoder;
use crate::device::context::Context;
use crate::device::emulate::rotation::{Assembly, Indices};
use crate::device::{Device, DrawError};
use crate::webgpu::{BufferRange, IndexFormat};

/// # Safety
/// For every method: as for [`draw`](Self::draw).
impl Encoder<'_> {
    /// Binds `buffer` for indices, or else a copy of the `part` of it that has this offset and size.
    pub(super) unsafe fn send_indices(
        &mut self,
        buffer: glow::Buffer,
        part: Option<[i32; 2]>,
        is_indirect: bool,
    ) -> Result<(), DrawError> {
        let (gl, target) = (self.gl, glow::ELEMENT_ARRAY_BUFFER);
        // After an indirect draw, ANGLE starts a direct draw at index 0 if its offset is that of the
        // last direct draw. Binding the buffer again prevents that.
        if std::mem::replace(&mut self.sent.was_indirect, is_indirect) && !is_indirect {
            unsafe { gl.bind_buffer(target, None) };
            self.sent.index_buffer = None;
        }
        if self.sent.index_buffer != Some((buffer, part)) {
            match part {
                None => unsafe { gl.bind_buffer(target, Some(buffer)) },
                Some([offset, size]) => unsafe {
                    self.device.scratch.copy(gl, (target, 0), buffer, [offset, size, size])?;
                },
            }
            self.sent.index_buffer = Some((buffer, part));
        }
        Ok(())
    }

    /// The rotated primitives of these vertices, or of these indices of a list in `buffer`.
    pub(super) unsafe fn rotated(
        &mut self,
        assembly: Assembly,
        buffer: Option<(BufferRange, IndexFormat)>,
        wanted: Range<u32>,
    ) -> Result<Indices, DrawError> {
        let (gl, source) = (self.gl, buffer.map(|(range, format)| (range, format, assembly)));
        let known = match source {
            None => self.device.rotation.find_pattern(assembly, &wanted),
            Some(source) => self.device.rotation.find(source, &wanted),
        };
        if let Some(known) = known {
            return Ok(known);
        }
        let Device { translator, driver, state, scratch, rotation, vertex_array, .. } = self.device;
        let sent = &mut self.sent;
        unsafe {
            // Drivers refuse a draw under a dual-source factor that its shader does not feed.
            if sent.pipeline.take_if(|(old, _)| old.description.state.is_dual_source()).is_some() {
                state.reset(gl, &driver.platform);
            }
            let context = Context::new(gl, driver, &translator.0);
            let outcome = match source {
                None => rotation.make_pattern(gl, scratch, assembly, wanted),
                Some(source) => rotation.rotate(context, scratch, source, wanted),
            };
            gl.bind_vertex_array(*vertex_array);
            gl.use_program(sent.pipeline.as_ref().map(|(old, _)| old.program.raw));
            sent.index_buffer = None;
            outcome
        }
    }
}
