//! Moves bytes between buffers and host memory, and orders that with the work of shaders.

use glow::HasContext;

use super::{Failure, Recorder, Result, Slot, reuse};
use crate::gl::{State, extensions, int};
use crate::webgpu::copy::{LinearCopy, Rows};

/// Makes what shaders have written visible to the kinds of access in `bits`. The host has issued
/// the barrier for a pixel transfer, and no other.
pub fn barrier(recorder: &Recorder, bits: u32) {
    if recorder.context.driver.has(extensions::MEMORY_BARRIER) {
        unsafe { recorder.gl.memory_barrier(bits) };
    }
}

/// As [`barrier`], before an encoder reads an object in another way than the host expects. Nothing
/// writes such an object while the encoder runs, so once is enough.
pub fn barrier_once(recorder: &mut Recorder, bits: u32) {
    if bits & !recorder.barriers != 0 {
        barrier(recorder, bits);
        recorder.barriers |= bits;
    }
}

/// Copies `size` bytes from `offset` of `source`, on the GPU, to the start of an encoder's buffer of
/// `capacity` bytes. That is left bound to its target, and `source` as the array buffer.
pub fn copy_to_held(
    recorder: &mut Recorder,
    held @ (target, _): (u32, u32),
    source: glow::Buffer,
    [offset, size, capacity]: [i32; 3],
) -> Result<glow::Buffer> {
    barrier_once(recorder, glow::BUFFER_UPDATE_BARRIER_BIT);
    let buffer = reuse::renew_held(recorder, held, capacity.cast_unsigned(), &[])?;
    unsafe {
        recorder.gl.bind_buffer(glow::ARRAY_BUFFER, Some(source));
        recorder.gl.copy_buffer_sub_data(glow::ARRAY_BUFFER, target, offset, 0, size);
    }
    Ok(buffer)
}

/// Empties both pixel buffer bindings. WebGL lets transform feedback write no buffer that is bound
/// elsewhere.
pub fn unbind(recorder: &mut Recorder) {
    recorder.claim(State::UNPACK | State::PACK);
    for target in [glow::PIXEL_UNPACK_BUFFER, glow::PIXEL_PACK_BUFFER] {
        unsafe { recorder.gl.bind_buffer(target, None) };
    }
}

pub fn copy_rows(
    recorder: &mut Recorder,
    (from, from_rows): (glow::Buffer, Rows),
    (to, to_rows): (glow::Buffer, Rows),
) {
    // Any two targets will do for a buffer copy, and the state of these two is saved anyway.
    recorder.claim(State::UNPACK | State::PACK);
    barrier(recorder, glow::BUFFER_UPDATE_BARRIER_BIT);
    let (gl, read, write) = (recorder.gl, glow::PIXEL_UNPACK_BUFFER, glow::PIXEL_PACK_BUFFER);
    let (calls, bytes) = match from_rows.pitch == from_rows.bytes && to_rows.pitch == to_rows.bytes
    {
        true => (1, from_rows.span().len()),
        false => (from_rows.count, from_rows.bytes),
    };
    unsafe {
        gl.bind_buffer(read, Some(from));
        gl.bind_buffer(write, Some(to));
        for index in 0..calls {
            let [from, to] = [from_rows, to_rows].map(|rows| int(rows.row(index).start));
            gl.copy_buffer_sub_data(read, write, from, to, int(bytes));
        }
    }
}

/// Copies the host bytes of `copy` to the start of the scratch buffer, in tight rows.
pub fn stream(recorder: &mut Recorder, bytes: &[u8], copy: &LinearCopy) -> Result<glow::Buffer> {
    let (tight, size) = (copy.tightened(), tight_size(copy));
    let slot = Slot::Buffer(copy.texel_bytes());
    // The GPU may still be reading the last copy's bytes. Mali waits for that even in a mapping that
    // invalidates them, so the buffer gets new storage instead.
    let (buffer, access) = match recorder.context.driver.faults.races_buffer_swaps {
        true => (reuse::buffer(recorder, slot, size)?, glow::MAP_INVALIDATE_RANGE_BIT),
        false => (reuse::renewed_buffer(recorder, slot, size)?, glow::MAP_UNSYNCHRONIZED_BIT),
    };
    mapped(recorder, buffer, size, glow::MAP_WRITE_BIT | access, |mapping| {
        for (from, to) in copy.layers().zip(tight.layers()) {
            let (from, to) = (from.rows(), to.rows());
            for index in 0..from.count {
                let (row, start) = (&bytes[from.row(index)], to.row(index).start);
                // SAFETY: the tight rows end at `size`. The mapping is write-only, so it is no slice.
                unsafe { mapping.add(start).copy_from_nonoverlapping(row.as_ptr(), row.len()) };
            }
        }
    })?;
    Ok(buffer)
}

/// Copies `bytes` to the start of the scratch buffer in `slot`, where the context cannot map.
pub fn fill(recorder: &mut Recorder, slot: Slot, bytes: &[u8]) -> Result<glow::Buffer> {
    let (buffer, target) = (reuse::buffer(recorder, slot, bytes.len())?, glow::PIXEL_UNPACK_BUFFER);
    recorder.claim(State::UNPACK);
    unsafe {
        recorder.gl.bind_buffer(target, Some(buffer));
        recorder.gl.buffer_sub_data_u8_slice(target, 0, bytes);
    }
    Ok(buffer)
}

/// Waits for the GPU, and copies tight rows from the start of `buffer` to `rows` of `bytes`.
pub fn read_back(
    recorder: &mut Recorder,
    buffer: glow::Buffer,
    rows: Rows,
    bytes: &mut [u8],
) -> Result {
    let tight = Rows::tight(rows.bytes, rows.count);
    let size = tight.span().end;
    mapped(recorder, buffer, size, glow::MAP_READ_BIT, |mapping| {
        // SAFETY: the mapping has `size` bytes, and can be read.
        tight.copy(unsafe { std::slice::from_raw_parts(mapping, size) }, rows, bytes)
    })
}

/// Waits for the GPU, and reads the start of a buffer of any usage. It is for checks, and works in WebGL too.
pub fn read_start(recorder: &mut Recorder, buffer: glow::Buffer, bytes: &mut [u8]) {
    recorder.claim(State::UNPACK);
    let (gl, target) = (recorder.gl, glow::PIXEL_UNPACK_BUFFER);
    unsafe {
        gl.bind_buffer(target, Some(buffer));
        recorder.context.platform.read_buffer(gl, target, bytes);
    }
}

/// The bytes of a piece's texels, which its scratch has room for.
pub fn tight_size(piece: &LinearCopy) -> usize {
    piece.tightened().end.try_into().unwrap_or(usize::MAX)
}

/// Lends `work` the first `size` bytes of one of our buffers. The context must be able to map.
fn mapped(
    recorder: &mut Recorder,
    buffer: glow::Buffer,
    size: usize,
    access: u32,
    work: impl FnOnce(*mut u8),
) -> Result {
    recorder.claim(State::UNPACK);
    let (gl, target) = (recorder.gl, glow::PIXEL_UNPACK_BUFFER);
    unsafe { gl.bind_buffer(target, Some(buffer)) };
    let mapping = unsafe { gl.map_buffer_range(target, 0, int(size), access) };
    if mapping.is_null() {
        return Err(recorder.check_errors().err().unwrap_or(Failure::OutOfMemory));
    }
    work(mapping);
    unsafe { gl.unmap_buffer(target) };
    Ok(())
}
