//! The usage scope of a dispatch. What it can write, it may use in no other way, in any part of a buffer
//! and whichever stages see the binding. There is no GL here.

use crate::device::DrawError;
use crate::device::lower::groups::{Groups, PipelineLayout, Position, is_writable};
use crate::webgpu::BindingResource::{Buffer, TextureView};

fn written(layout: &PipelineLayout) -> impl Iterator<Item = Position> {
    layout.positions().filter(|at| is_writable(layout.entry(*at)))
}

/// `groups` fit `layout`.
pub fn check(groups: &Groups, layout: &PipelineLayout) -> Result<(), DrawError> {
    for written in written(layout) {
        let is_same = |at: &Position| match (groups.resource(written), groups.resource(*at)) {
            (Some(TextureView(a)), Some(TextureView(b))) => a.overlaps(b),
            (Some(Buffer { buffer: a, .. }), Some(Buffer { buffer: b, .. })) => a.raw == b.raw,
            _ => false,
        };
        let mut read = layout.positions().filter(|at| !is_writable(layout.entry(*at)));
        if let Some(other) = read.find(is_same) {
            let [written, other] = [written, other].map(|at| layout.binding(at));
            return Err(DrawError::WrittenAndRead { written, other });
        }
    }
    Ok(())
}

/// The same for the buffer that holds the workgroup counts.
pub fn check_indirect(
    groups: &Groups,
    layout: &PipelineLayout,
    counts: glow::Buffer,
) -> Result<(), DrawError> {
    let is_it = |at: &Position| groups.range(*at).is_some_and(|range| range.buffer.raw == counts);
    match written(layout).find(is_it) {
        Some(at) => Err(DrawError::WrittenIndirectBuffer { written: layout.binding(at) }),
        None => Ok(()),
    }
}
