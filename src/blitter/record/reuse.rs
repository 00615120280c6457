//! Cuts copies into pieces whose scratch fits the budget, and hands that out, making it on first use.

use super::{Image, Recorder, Slot, Slots, allocate, attach};
use crate::blit::{cull, tiles};
use crate::blitter::error::{ErrorKind, Result};
use crate::gl;
use crate::webgpu::copy::LinearCopy;

/// The largest piece of a copy of `size` whose route uses `slots`. It sizes all the copy's scratch,
/// so a route that runs inside another gets the outer one's answer.
pub fn piece_size(recorder: &mut Recorder, slots: Slots, size: [u32; 2]) -> [u32; 3] {
    let budget = recorder.device.scratch.budget;
    let [width, height] = *recorder.tile.get_or_insert_with(|| budget.tile(slots, size));
    [width, height, 1]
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

/// The image in `slot`. Making it moves the draw framebuffer and texture bindings.
pub fn image(recorder: &mut Recorder, slot: Slot) -> Result<Image> {
    let (gl, tile) = (recorder.gl, tile_of(recorder, slot, 0));
    if let Some(image) = unsafe { recorder.device.scratch.entry(gl, slot, tile) }.image {
        return Ok(image);
    }
    let shape = slot.shape(tile).ok_or(ErrorKind::OutOfMemory)?;
    let image = allocate::image(recorder, &shape)?;
    Ok(*unsafe { recorder.device.scratch.entry(gl, slot, tile) }.image.insert(image))
}

/// The image in `slot`, bound for drawing, for a route that is about to overwrite it. Its old
/// contents are given up, so that a tiled GPU does not load them.
pub fn blank(recorder: &mut Recorder, slot: Slot) -> Result<Image> {
    let image = image(recorder, slot)?;
    attach::bind_image(recorder, glow::DRAW_FRAMEBUFFER, image);
    // A browser would fill an invalidated image with zeros before its next upload.
    let attachment = slot.shape([1, 1]).filter(|_| !gl::IS_WEBGL).map(|shape| shape.attachment);
    unsafe {
        gl::invalidate(recorder.gl, &recorder.device.driver, glow::DRAW_FRAMEBUFFER, attachment)
    };
    Ok(image)
}

/// The buffer in `slot`, for `size` bytes. Making it moves the unpack buffer binding.
pub fn buffer(recorder: &mut Recorder, slot: Slot, size: usize) -> Result<glow::Buffer> {
    let (gl, tile) = (recorder.gl, tile_of(recorder, slot, size));
    if let Some(buffer) = unsafe { recorder.device.scratch.entry(gl, slot, tile) }.buffer {
        return Ok(buffer);
    }
    let usage = if let Slot::Readback(_) = slot { glow::STREAM_READ } else { glow::STREAM_DRAW };
    let buffer = allocate::buffer(recorder, capacity(slot, tile)?, usage)?;
    Ok(*unsafe { recorder.device.scratch.entry(gl, slot, tile) }.buffer.insert(buffer))
}

/// As [`buffer`], with storage that no earlier draw is reading.
pub fn renewed_buffer(recorder: &mut Recorder, slot: Slot, size: usize) -> Result<glow::Buffer> {
    let (buffer, tile) = (buffer(recorder, slot, size)?, tile_of(recorder, slot, size));
    allocate::renew(recorder, buffer, capacity(slot, tile)?, glow::STREAM_DRAW).map(|()| buffer)
}

/// Lends `size` bytes of the host memory in `slot`, aligned for any pixel type.
pub fn with_memory(
    recorder: &mut Recorder,
    slot: Slot,
    size: usize,
    work: impl FnOnce(&mut Recorder, &mut [u8]) -> Result,
) -> Result {
    let (gl, tile) = (recorder.gl, tile_of(recorder, slot, size));
    let kept = unsafe { recorder.device.scratch.entry(gl, slot, tile) };
    let (mut memory, words) = (std::mem::take(&mut kept.memory), capacity(slot, tile)?.div_ceil(8));
    memory.try_reserve_exact(words - memory.len()).map_err(|_| ErrorKind::OutOfMemory)?;
    memory.resize(words, 0);
    let outcome = work(recorder, &mut bytemuck::cast_slice_mut(&mut memory)[..size]);
    unsafe { recorder.device.scratch.entry(gl, slot, tile) }.memory = memory;
    outcome
}

/// The copy's tile, or for repacking, one that holds `bytes`.
fn tile_of(recorder: &mut Recorder, slot: Slot, bytes: usize) -> [u32; 2] {
    match slot {
        Slot::RepackingBuffer | Slot::RepackingMemory => unsafe {
            recorder.device.scratch.repacking_tile(recorder.gl, slot, bytes)
        },
        _ => recorder.tile.unwrap_or([1, 1]),
    }
}

fn capacity(slot: Slot, tile: [u32; 2]) -> Result<usize> {
    slot.bytes(tile).try_into().map_err(|_| ErrorKind::OutOfMemory)
}
