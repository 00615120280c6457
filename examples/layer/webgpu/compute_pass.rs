//! Records a compute pass. Its rules are the crate's, but for whose device an object is.

use anyhow::Result;
use stencilblit::pipeline::{ComputePassEncoder, DrawError};

use super::encoder::Command;
use super::{BindGroup, Buffer, CommandEncoder, ComputePipeline};

/// A command, with the objects that it keeps alive.
enum Step {
    SetPipeline(ComputePipeline),
    SetBindGroup(u32, Option<BindGroup>, Vec<u32>),
    Dispatch([u32; 3]),
    DispatchIndirect(Buffer, u64),
}

#[derive(Default)]
pub(super) struct Dispatches(Vec<Step>);

/// `GPUComputePassEncoder`. As in WebGPU, its commands report their errors later: at
/// [`end`](Self::end), or at submit for the rules of a dispatch.
#[must_use = "a pass is recorded only when it ends"]
pub struct ComputePass<'a>(&'a mut CommandEncoder, Dispatches);

impl CommandEncoder {
    /// `beginComputePass`
    pub fn begin_compute_pass(&mut self) -> ComputePass<'_> {
        ComputePass(self, Dispatches::default())
    }
}

impl ComputePass<'_> {
    fn push(&mut self, step: Step) {
        self.1.0.push(step);
    }

    /// `setPipeline`
    pub fn set_pipeline(&mut self, pipeline: &ComputePipeline) {
        self.push(Step::SetPipeline(pipeline.clone()));
    }

    /// `setBindGroup`
    pub fn set_bind_group<'a>(
        &mut self,
        index: u32,
        group: impl Into<Option<&'a BindGroup>>,
        offsets: &[u32],
    ) {
        self.push(Step::SetBindGroup(index, group.into().cloned(), offsets.to_vec()));
    }

    /// `dispatchWorkgroups`, with the count along x, y and z.
    pub fn dispatch_workgroups(&mut self, counts: [u32; 3]) {
        self.push(Step::Dispatch(counts));
    }

    /// `dispatchWorkgroupsIndirect`
    pub fn dispatch_workgroups_indirect(&mut self, counts: &Buffer, offset: u64) {
        self.push(Step::DispatchIndirect(counts.clone(), offset));
    }

    /// `end`
    pub fn end(self) -> Result<()> {
        let Self(encoder, pass) = self;
        pass.0.iter().try_for_each(|step| match step {
            Step::SetBindGroup(_, Some(group), _) => group.0.device.check(encoder.device),
            Step::DispatchIndirect(counts, _) => counts.owner.device.check(encoder.device),
            _ => Ok(()),
        })?;
        encoder.record(Command::Compute(pass))
    }
}

impl Dispatches {
    pub fn groups(&self) -> impl Iterator<Item = &BindGroup> {
        self.0.iter().filter_map(|step| match step {
            Step::SetBindGroup(_, group, _) => group.as_ref(),
            _ => None,
        })
    }

    /// # Safety
    /// The context is current, and is that of the device which recorded these.
    pub unsafe fn run(&self, pass: &mut ComputePassEncoder<'_>) -> Result<(), DrawError> {
        self.0.iter().try_for_each(|step| match step {
            Step::SetPipeline(pipeline) => pass.set_pipeline(&pipeline.0),
            Step::SetBindGroup(index, group, offsets) => {
                pass.set_bind_group(*index, group.as_ref().map(|it| &it.0.inner), offsets)
            }
            Step::Dispatch(counts) => unsafe { pass.dispatch_workgroups(*counts) },
            Step::DispatchIndirect(counts, offset) => unsafe {
                pass.dispatch_workgroups_indirect(counts.host(), *offset)
            },
        })
    }
}
