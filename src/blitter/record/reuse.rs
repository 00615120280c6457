//! Hands out scratch, making it on first use, and cuts copies into pieces that fit it.

use glow::HasContext;

use super::scratch::Shape;
use super::{BufferRole, Image, Recorder, Slot, allocate};
use crate::blitter::error::{ErrorKind, Result};
use crate::copy::LinearCopy;

/// Runs `step` on each single-layer piece of `copy` that fits the tile.
pub fn each_piece(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    step: impl FnMut(&mut Recorder, &LinearCopy) -> Result,
) -> Result {
    each_layered_piece(recorder, copy, 1, step)
}

/// As [`each_piece`], with up to `layers` layers in a piece. A step fails, if
/// at all, before it changes the destination.
pub fn each_layered_piece(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    layers: u32,
    mut step: impl FnMut(&mut Recorder, &LinearCopy) -> Result,
) -> Result {
    let scratch = &mut recorder.device.scratch;
    let layered = layers > 1;
    let kept = scratch.tiles[usize::from(layered)];
    let tile = scratch.grown(kept, [copy.region.size[0], copy.region.size[1], layers]);
    if tile != kept {
        let outgrown = scratch.images.extract_if(|&slot, _| (slot == Slot::ByteLayers) == layered);
        outgrown.for_each(|(_, image)| unsafe { image.delete(recorder.gl) });
        scratch.tiles[usize::from(layered)] = tile;
    }
    for piece in copy.split(tile) {
        step(recorder, &piece)?;
        recorder.touched = true;
    }
    Ok(())
}

/// The image in `slot`. Making it moves the draw framebuffer and texture bindings.
pub fn image(recorder: &mut Recorder, slot: Slot) -> Result<Image> {
    if let Some(image) = recorder.device.scratch.images.get(&slot) {
        return Ok(*image);
    }
    let [tile, layered_tile] = recorder.device.scratch.tiles;
    let [width, height, layers] = if slot == Slot::ByteLayers { layered_tile } else { tile };
    let Shape { target, format, attachment, widths, .. } = slot.shape();
    let image =
        allocate::image(recorder, target, format, attachment, [width * widths, height, layers])?;
    recorder.device.scratch.images.insert(slot, image);
    Ok(image)
}

/// A scratch buffer with room for `size` bytes. Growing it moves the unpack buffer binding.
pub fn buffer(recorder: &mut Recorder, role: BufferRole, size: usize) -> Result<glow::Buffer> {
    let kept = &mut recorder.device.scratch.buffers[role as usize];
    if let Some((outgrown, _)) = kept.take_if(|(_, capacity)| *capacity < size) {
        unsafe { recorder.gl.delete_buffer(outgrown) };
    }
    if let Some((buffer, _)) = *kept {
        return Ok(buffer);
    }
    let buffer = allocate::buffer(recorder, size)?;
    recorder.device.scratch.buffers[role as usize] = Some((buffer, size));
    Ok(buffer)
}

/// Lends `size` bytes of host memory, aligned for any pixel type.
pub fn with_memory(
    recorder: &mut Recorder,
    size: usize,
    work: impl FnOnce(&mut Recorder, &mut [u8]) -> Result,
) -> Result {
    let mut memory = std::mem::take(&mut recorder.device.scratch.memory);
    let words = size.div_ceil(size_of::<u64>());
    if memory.len() < words {
        memory = Vec::new();
        memory.try_reserve_exact(words).map_err(|_| ErrorKind::OutOfMemory)?;
        memory.resize(words, 0);
    }
    let outcome = work(recorder, &mut bytemuck::cast_slice_mut(&mut memory)[..size]);
    recorder.device.scratch.memory = memory;
    outcome
}
