//! Hands out scratch, making it on first use.

use glow::HasContext;

use super::{Failure, Image, Recorder, Result, Slot, allocate, attach, clear};
use crate::TextureDescriptor;
use crate::gl::{IS_WEBGL, State, Texture, int};

/// The image in `slot`. Making it moves the draw framebuffer and texture bindings.
pub fn image(recorder: &mut Recorder, slot: Slot) -> Result<Image> {
    let (gl, tile) = (recorder.gl, tile_of(recorder, slot, 0));
    if let Some(image) = unsafe { recorder.context.scratch.entry(gl, slot, tile) }.image {
        return Ok(image);
    }
    let (descriptor, as_renderbuffer) = slot.image(tile).ok_or(Failure::OutOfMemory)?;
    let image = allocate::image(recorder, &descriptor, as_renderbuffer)?;
    Ok(*unsafe { recorder.context.scratch.entry(gl, slot, tile) }.image.insert(image))
}

/// The image in `slot`, bound for drawing, for a route that is about to overwrite it. Its old
/// contents are given up, so that a tiled GPU does not load them.
pub fn blank(recorder: &mut Recorder, slot: Slot) -> Result<Image> {
    let image = image(recorder, slot)?;
    attach::bind_image(recorder, glow::DRAW_FRAMEBUFFER, image);
    // A browser would fill an invalidated image with zeros before its next upload.
    let scratch = slot.image([1, 1]).filter(|_| !IS_WEBGL);
    let attachment = scratch.map(|(descriptor, _)| (descriptor.format.attachment(0), true));
    clear::invalidate(recorder, glow::DRAW_FRAMEBUFFER, attachment);
    Ok(image)
}

/// A spare image or a new one, which is the caller's until it gives it back to the scratch. Those that it
/// has already are `live`, and take that many bytes of the budget.
pub fn spare(
    recorder: &mut Recorder,
    descriptor: TextureDescriptor,
    as_renderbuffer: bool,
    live: u64,
) -> Result<Texture> {
    if let Some(spare) =
        recorder.context.scratch.take_spare(Slot::Spare(descriptor, as_renderbuffer))
    {
        return Ok(spare);
    }
    unsafe { recorder.context.scratch.make_room(recorder.gl, live + descriptor.bytes()) };
    recorder.claim(if as_renderbuffer { State::RENDERBUFFER } else { State::TEXTURES });
    allocate::texture(recorder, &descriptor, as_renderbuffer)
}

/// Waits for the GPU if many `bytes` of images have just been given back, since a driver frees nothing
/// that its queued work still reads.
pub fn await_freed(recorder: &Recorder, bytes: u64) {
    if bytes > recorder.context.scratch.budget.bytes / 4 {
        unsafe { recorder.gl.finish() };
    }
}

/// The buffer in `slot`, for `size` bytes. Making it moves the unpack buffer binding.
pub fn buffer(recorder: &mut Recorder, slot: Slot, size: usize) -> Result<glow::Buffer> {
    let (gl, tile) = (recorder.gl, tile_of(recorder, slot, size));
    if let Some(buffer) = unsafe { recorder.context.scratch.entry(gl, slot, tile) }.buffer {
        return Ok(buffer);
    }
    let usage = if let Slot::Readback(_) = slot { glow::STREAM_READ } else { glow::STREAM_DRAW };
    let buffer = allocate::buffer(recorder, capacity(slot, tile)?, usage)?;
    Ok(*unsafe { recorder.context.scratch.entry(gl, slot, tile) }.buffer.insert(buffer))
}

/// As [`buffer`], with storage that no earlier draw is reading.
pub fn renewed_buffer(recorder: &mut Recorder, slot: Slot, size: usize) -> Result<glow::Buffer> {
    let (buffer, tile) = (buffer(recorder, slot, size)?, tile_of(recorder, slot, size));
    allocate::renew(recorder, buffer, capacity(slot, tile)?, glow::STREAM_DRAW).map(|()| buffer)
}

/// An encoder's buffer number `number` for `target`, and the bytes that it has.
pub fn held_buffer(
    recorder: &mut Recorder,
    target: u32,
    number: u32,
) -> Option<(glow::Buffer, u32)> {
    let kept = recorder.context.scratch.hold(Slot::Held(target, number));
    Some((kept.buffer?, kept.tile[0]))
}

/// Binds that buffer, with new storage of `size` bytes, so that filling it waits for no earlier draw.
/// `bytes` are its contents, or are empty.
pub fn renew_held(
    recorder: &mut Recorder,
    (target, number): (u32, u32),
    size: u32,
    bytes: &[u8],
) -> Result<glow::Buffer> {
    let gl = recorder.gl;
    let buffer = match held_buffer(recorder, target, number) {
        Some((buffer, _)) => buffer,
        None => unsafe { gl.create_buffer() }.map_err(|_| recorder.creation_failure())?,
    };
    let kept = recorder.context.scratch.hold(Slot::Held(target, number));
    (kept.buffer, kept.tile) = (Some(buffer), [size, 1]);
    unsafe {
        gl.bind_buffer(target, Some(buffer));
        match bytes {
            [] => gl.buffer_data_size(target, int(size), glow::STREAM_COPY),
            _ => gl.buffer_data_u8_slice(target, bytes, glow::STATIC_DRAW),
        }
    }
    Ok(buffer)
}

/// Lends `size` bytes of the host memory in `slot`, aligned for any pixel type.
pub fn with_memory(
    recorder: &mut Recorder,
    slot: Slot,
    size: usize,
    work: impl FnOnce(&mut Recorder, &mut [u8]) -> Result,
) -> Result {
    let (gl, tile) = (recorder.gl, tile_of(recorder, slot, size));
    let kept = unsafe { recorder.context.scratch.entry(gl, slot, tile) };
    let (mut memory, words) = (std::mem::take(&mut kept.memory), capacity(slot, tile)?.div_ceil(8));
    memory.try_reserve_exact(words - memory.len()).map_err(|_| Failure::OutOfMemory)?;
    memory.resize(words, 0);
    let outcome = work(recorder, &mut bytemuck::cast_slice_mut(&mut memory)[..size]);
    unsafe { recorder.context.scratch.entry(gl, slot, tile) }.memory = memory;
    outcome
}

/// The copy's tile, or for repacking, one that holds `bytes`.
fn tile_of(recorder: &mut Recorder, slot: Slot, bytes: usize) -> [u32; 2] {
    match slot {
        Slot::RepackingBuffer | Slot::RepackingMemory => unsafe {
            recorder.context.scratch.repacking_tile(recorder.gl, slot, bytes)
        },
        _ => recorder.tile.unwrap_or([1, 1]),
    }
}

fn capacity(slot: Slot, tile: [u32; 2]) -> Result<usize> {
    slot.bytes(tile).try_into().map_err(|_| Failure::OutOfMemory)
}
