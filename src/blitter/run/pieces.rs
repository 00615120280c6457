//! Cuts copies into pieces whose scratch fits the budget.

use super::{cull, tiles};
use crate::blitter::error::Result;
use crate::gl::record::{Recorder, Slots};
use crate::webgpu::copy::LinearCopy;

/// The largest piece of a copy of `size` whose route uses `slots`. It sizes all the copy's scratch,
/// so a route that runs inside another gets the outer one's answer.
pub fn piece_size(recorder: &mut Recorder, slots: Slots, size: [u32; 2]) -> [u32; 3] {
    let budget = recorder.context.scratch.budget;
    let [width, height] = *recorder.tile.get_or_insert_with(|| budget.tile(slots, size));
    [width, height, 1]
}

/// Makes the pieces of `copy` bands of about `texels`, though the budget would allow more.
pub fn prefer_bands(recorder: &mut Recorder, slots: Slots, copy: &LinearCopy, texels: u32) {
    let [width, height] = copy.region.area();
    piece_size(recorder, slots, [width, height.min(texels.div_ceil(width.max(1)))]);
}

/// Runs `step` on each piece of each layer of `copy`. A step fails, if at all, before it changes
/// the destination.
pub fn each_piece(
    recorder: &mut Recorder,
    slots: Slots,
    copy: &LinearCopy,
    step: impl FnMut(&mut Recorder, &LinearCopy) -> Result,
) -> Result {
    let size = piece_size(recorder, slots, copy.region.area());
    each_part(recorder, copy.split(size), step)
}

/// As [`each_piece`], with as many layers in a piece as fit one below another with their tile maps.
pub fn each_stack(
    recorder: &mut Recorder,
    slots: Slots,
    copy: &LinearCopy,
    step: impl FnMut(&mut Recorder, &LinearCopy) -> Result,
) -> Result {
    let [width, height, layers] = copy.region.size;
    let height = height.min(tiles::MAX_TILES / width.div_ceil(cull::TILE) * cull::TILE);
    let layer_rows = cull::staged_rows(height);
    let [width, rows, _] = piece_size(recorder, slots, [width, layer_rows.saturating_mul(layers)]);
    let size = match rows / layer_rows {
        0 => [width, cull::height_within(rows), 1],
        layers => [width, height, layers],
    };
    each_part(recorder, copy.split(size), step)
}

pub fn each_part(
    recorder: &mut Recorder,
    parts: impl Iterator<Item = LinearCopy>,
    mut step: impl FnMut(&mut Recorder, &LinearCopy) -> Result,
) -> Result {
    for part in parts {
        step(recorder, &part)?;
        recorder.touched = true;
    }
    Ok(())
}
