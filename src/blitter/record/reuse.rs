//! Hands out scratch, making it on first use, and cuts copies into pieces that fit it.

use glow::HasContext;

use super::scratch::{MipSums, Pool, Shape, area};
use super::{BufferRole, Image, Recorder, Slot, allocate, attach};
use crate::blit::cull;
use crate::blitter::error::{ErrorKind, Result};
use crate::copy::LinearCopy;

/// Enough for every mip of two textures.
const MAX_MIP_SUMS: usize = 32;

/// Runs `step` on each single-layer piece of `copy` that fits the general tile. A step fails, if at
/// all, before it changes the destination.
pub fn each_piece(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    step: impl FnMut(&mut Recorder, &LinearCopy) -> Result,
) -> Result {
    let size = piece_size(recorder, copy.region.area());
    each_part(recorder, copy, size, step)
}

/// Grows the general tile toward `size`, and returns the largest piece that fits it.
pub fn piece_size(recorder: &mut Recorder, size: [u32; 2]) -> [u32; 3] {
    let [width, height] = grow(recorder, Pool::General, size);
    [width, height, 1]
}

/// As [`each_piece`] for the staging tile, with as many layers in a piece as fit one below another.
pub fn each_stack(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    step: impl FnMut(&mut Recorder, &LinearCopy) -> Result,
) -> Result {
    let [width, height, layers] = copy.region.size;
    let layer_rows = cull::staged_rows(height);
    let [width, rows] = grow(recorder, Pool::Staging, [width, layer_rows.saturating_mul(layers)]);
    let size = match rows / layer_rows {
        0 => [width, cull::height_within(rows), 1],
        layers => [width, height, layers],
    };
    each_part(recorder, copy, size, step)
}

fn each_part(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    size: [u32; 3],
    mut step: impl FnMut(&mut Recorder, &LinearCopy) -> Result,
) -> Result {
    for piece in copy.split(size) {
        step(recorder, &piece)?;
        recorder.touched = true;
    }
    Ok(())
}

/// Grows the pool's tile toward `size`, and drops the images that it has outgrown.
fn grow(recorder: &mut Recorder, pool: Pool, size: [u32; 2]) -> [u32; 2] {
    let scratch = &mut recorder.device.scratch;
    let tile = scratch.grown(pool, size);
    if std::mem::replace(&mut scratch.tiles[pool as usize], tile) != tile {
        let outgrown = scratch.images.extract_if(|slot, _| slot.shape().pool == pool);
        outgrown.for_each(|(_, image)| unsafe { image.delete(recorder.gl) });
    }
    tile
}

/// The image in `slot`. Making it moves the draw framebuffer and texture bindings.
pub fn image(recorder: &mut Recorder, slot: Slot) -> Result<Image> {
    if let Some(image) = recorder.device.scratch.images.get(&slot) {
        return Ok(*image);
    }
    let Shape { pool, target, format, attachment, divisors, .. } = slot.shape();
    let tile = recorder.device.scratch.tiles[pool as usize];
    let [width, height] = [0, 1].map(|axis| tile[axis].div_ceil(divisors[axis]));
    let image = allocate::image(recorder, target, format, attachment, [width, height, 1])?;
    recorder.device.scratch.images.insert(slot, image);
    Ok(image)
}

/// The sums for a mip of `size`, which the scratch must be able to hold. Making them moves the
/// framebuffer and texture bindings.
pub fn mip_sums(recorder: &mut Recorder, size: [u32; 2]) -> Result<MipSums> {
    let (gl, scratch) = (recorder.gl, &mut recorder.device.scratch);
    let kept = &mut scratch.mip_sums;
    if let Some(sums) = kept.iter().find(|sums| sums.size == size) {
        return Ok(*sums);
    }
    let room = scratch.max_mip_sums.saturating_sub(area(size));
    while kept.len() >= MAX_MIP_SUMS || kept.iter().map(|sums| area(sums.size)).sum::<u64>() > room
    {
        kept.pop_front().into_iter().for_each(|oldest| unsafe { oldest.image.delete(gl) });
    }
    let Shape { target, format, attachment, .. } = Slot::Sums.shape();
    let image = allocate::image(recorder, target, format, attachment, [size[0], size[1], 1])?;
    attach::bind_image(recorder, glow::READ_FRAMEBUFFER, image);
    let offered = [
        (glow::IMPLEMENTATION_COLOR_READ_FORMAT, glow::RED),
        (glow::IMPLEMENTATION_COLOR_READ_TYPE, glow::UNSIGNED_BYTE),
    ];
    let reads_as_bytes = recorder.device.driver.is_desktop
        || offered
            .into_iter()
            .all(|(query, value)| unsafe { gl.get_parameter_i32(query) } == value.cast_signed());
    let sums = MipSums { image, size, reads_as_bytes };
    recorder.device.scratch.mip_sums.push_back(sums);
    Ok(sums)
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
