//! `GPUComputePassEncoder`: an [`Encoder`] that dispatches.

use std::sync::Arc;

use super::Encoder;
use super::pass::range;
use crate::device::emulate::stand_ins::Request;
use crate::device::{ComputePipeline, Device, DrawError};
use crate::webgpu::{BindGroup, BufferUsages, HostBuffer};

/// Runs a compute pass. The setters only take note, and each dispatch sends GL what has changed.
///
/// Each dispatch sees what the earlier ones have written, and after [`end`](Self::end) so does every GL
/// command. Until then it owns the program, the vertex array and the bindings that
/// [`Encoder::use_bind_groups`] lists, and none of the state that draws depend on. A command that fails has
/// run nothing, and the pass can go on.
#[derive(Debug)]
#[must_use = "call `end` to make the results visible"]
pub struct ComputePassEncoder<'a> {
    encoder: Encoder<'a>,
    pipeline: Option<ComputePipeline>,
}

impl Device {
    /// `beginComputePass`. A context that has no compute pipelines can still run an empty pass.
    ///
    /// # Safety
    /// `gl` is this device's context, and is current.
    pub unsafe fn begin_compute_pass<'a>(
        &'a mut self,
        gl: &'a glow::Context,
    ) -> Result<ComputePassEncoder<'a>, DrawError> {
        let mut encoder = unsafe { self.encoder(gl) }?;
        encoder.use_bind_groups();
        Ok(ComputePassEncoder { encoder, pipeline: None })
    }
}

impl ComputePassEncoder<'_> {
    /// `setPipeline`
    pub fn set_pipeline(&mut self, pipeline: &ComputePipeline) -> Result<(), DrawError> {
        self.encoder.check_device(&pipeline.0)?;
        if !self.pipeline.as_ref().is_some_and(|old| Arc::ptr_eq(&old.0, &pipeline.0)) {
            self.pipeline = Some(pipeline.clone());
            self.encoder.sent.has_groups = false;
        }
        Ok(())
    }

    /// `setBindGroup`, with one offset for each dynamic buffer, in order of binding. `None` empties
    /// the index.
    pub fn set_bind_group<'g>(
        &mut self,
        index: u32,
        group: impl Into<Option<&'g BindGroup>>,
        dynamic_offsets: &[u32],
    ) -> Result<(), DrawError> {
        self.encoder.set_bind_group(index, group, dynamic_offsets)
    }

    /// `dispatchWorkgroups`, with the count along x, y and z.
    ///
    /// # Safety
    /// - The context is current, and the state that the encoder owns is as it left it.
    /// - Each buffer, texture and sampler is as it was described, and stays alive and unwritten by
    ///   the host until the pass ends.
    pub unsafe fn dispatch_workgroups(&mut self, counts: [u32; 3]) -> Result<(), DrawError> {
        let pipeline = self.pipeline.as_ref().ok_or(DrawError::MissingPipeline)?;
        self.encoder.dispatch(&pipeline.0, counts)
    }

    /// `dispatchWorkgroupsIndirect`. If any of the three counts at `offset` is past the device's limit,
    /// nothing runs. One invocation of ours checks that on the GPU. It leaves the dispatch indirect
    /// buffer binding empty.
    ///
    /// # Safety
    /// As for [`dispatch_workgroups`](Self::dispatch_workgroups).
    pub unsafe fn dispatch_workgroups_indirect(
        &mut self,
        buffer: &HostBuffer,
        offset: u64,
    ) -> Result<(), DrawError> {
        let counts = range(buffer, BufferUsages::INDIRECT, offset, None)?;
        let pipeline = self.pipeline.as_ref().ok_or(DrawError::MissingPipeline)?;
        self.encoder.dispatch_indirect(&pipeline.0, counts)
    }

    /// `end`. It lets go of the program and the bind groups as [`Encoder::finish`] does, and issues the
    /// last barrier.
    ///
    /// # Safety
    /// The context is current, and the textures that dispatches have used are alive.
    pub unsafe fn end(mut self) -> Result<(), DrawError> {
        let outcome = self.encoder.write_back(Request::is_storage);
        unsafe { self.encoder.finish() };
        outcome
    }
}
