//! The two dispatch commands. Each checks all that it can before its first GL call.
//!
//! Unlike a draw, a dispatch may read what the one before it has written. So it starts with a barrier,
//! and no copy that stands in for a resource outlasts a write to that resource.

use glow::HasContext;

use super::encoder::{Encoder, check_arguments};
use super::scope;
use crate::device::lower::pipeline::Lowered;
use crate::device::lower::{sources, uniforms};
use crate::device::{DrawError, gl_int};
use crate::gl::record::{buffers, workgroup_counts};
use crate::webgpu::{BufferRange, BufferUsages, SlotKind, require};

impl Encoder<'_> {
    pub(super) fn dispatch(
        &mut self,
        pipeline: &Lowered<()>,
        counts: [u32; 3],
    ) -> Result<(), DrawError> {
        let limit = self.abilities.descriptor.limits.max_compute_workgroups_per_dimension;
        require!(
            counts.iter().all(|count| *count <= limit),
            DrawError::TooManyWorkgroups { counts, limit }
        );
        self.plan_dispatch(pipeline, counts)?;
        if !counts.contains(&0) {
            self.send_dispatch(pipeline)?;
            unsafe { self.recorder.gl.dispatch_compute(counts[0], counts[1], counts[2]) };
        }
        Ok(())
    }

    pub(super) fn dispatch_indirect(
        &mut self,
        pipeline: &Lowered<()>,
        counts: BufferRange,
    ) -> Result<(), DrawError> {
        check_arguments(counts, workgroup_counts::BYTES.into())?;
        let limit = self.abilities.descriptor.limits.max_compute_workgroups_per_dimension;
        self.plan_dispatch(pipeline, [limit; 3])?;
        let layout = &pipeline.description.layout;
        self.groups
            .iter()
            .try_for_each(|groups| scope::check_indirect(groups, layout, counts.buffer))?;
        gl_int(counts.offset.saturating_add(workgroup_counts::BYTES.into()))?;
        let offset = gl_int(counts.offset)?.cast_unsigned();

        // The check takes the program and two storage bindings.
        self.emulation.binder.release(&self.recorder);
        (self.sent.has_groups, self.sent.compute) = (false, None);
        let checked = workgroup_counts::within(&mut self.recorder, (counts.buffer, offset), limit)?;
        self.emulation.has_written = true;
        self.send_dispatch(pipeline)?;
        let (gl, target) = (self.recorder.gl, glow::DISPATCH_INDIRECT_BUFFER);
        unsafe {
            gl.bind_buffer(target, Some(checked));
            gl.dispatch_compute_indirect(0);
            gl.bind_buffer(target, None);
        }
        Ok(())
    }

    /// Checks the bind groups, and that the context can run as many workgroups as `counts`.
    fn plan_dispatch(&self, pipeline: &Lowered<()>, counts: [u32; 3]) -> Result<(), DrawError> {
        let (layout, driver) = (&pipeline.description.layout, &self.abilities.driver);
        if let Some(groups) = self.groups.as_ref().filter(|_| !self.sent.has_groups) {
            groups.check(layout)?;
            scope::check(groups, layout)?;
            sources::check(&pipeline.sources, groups, driver)?;
        }
        let mut limits = driver.limits.workgroup_count.iter().zip(counts);
        Ok(limits.try_for_each(|(limit, count)| limit.admit(count))?)
    }

    /// Sends all that a dispatch needs.
    fn send_dispatch(&mut self, pipeline: &Lowered<()>) -> Result<(), DrawError> {
        // `send_groups` issues the one before the pass's first write.
        if self.emulation.has_written {
            buffers::barrier(&self.recorder, glow::ALL_BARRIER_BITS);
        }
        if !self.sent.has_groups {
            self.end_stale_copies(pipeline);
            self.send_groups(pipeline)?;
        }
        let (Self { recorder, sent, groups, .. }, program) = (self, &pipeline.program);
        if sent.compute.replace(program.raw) != Some(program.raw) {
            program.bind(recorder);
        }
        program.uniforms.send(recorder, 0, |query| {
            uniforms::from_groups(recorder, query, &pipeline.sources, groups.as_ref()?)
        });
        Ok(())
    }

    /// Ends the copies of the texels that `pipeline` is about to write, and forgets those of the uniforms
    /// that an earlier dispatch may have written.
    fn end_stale_copies(&mut self, pipeline: &Lowered<()>) {
        let Self { recorder, emulation, groups: Some(groups), .. } = self else { return };
        for source in &pipeline.sources {
            let written = source.view(groups).filter(|_| source.is_written());
            if let Some(view) = written.filter(|view| emulation.stand_ins.has_copy_of(view)) {
                emulation.binder.release(recorder);
                emulation.stand_ins.end_copies_of(recorder, view);
            } else if source.slot.kind == SlotKind::UniformBuffer
                && groups
                    .range(source.at)
                    .is_some_and(|it| it.buffer.usage.contains(BufferUsages::STORAGE))
            {
                emulation.binder.release(recorder);
            }
        }
    }
}
