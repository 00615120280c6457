//! Lets shaders reach the linear side of a copy as a storage buffer, with no pixel transfer. Most
//! phones' drivers do a pixel transfer on the CPU, after waiting for the GPU.
//!
//! The host's buffer is reached where it lies. Host bytes go through a scratch buffer. So does a row
//! in the last bytes of a buffer that ends inside a word, since a shader reaches only whole words.

use glow::HasContext;

use super::pieces;
use crate::blitter::error::Result;
use crate::gl::record::{Program, Recorder, Sink, Slot, Source, buffers, reuse};
use crate::gl::{State, int};
use crate::webgpu::copy::LinearCopy;

const WORD: usize = size_of::<u32>();

/// Runs `draw` on each part of a piece, with the buffer that holds it and its layout there.
pub fn each_source(
    recorder: &mut Recorder,
    piece: &LinearCopy,
    source: Source,
    mut draw: impl FnMut(&mut Recorder, glow::Buffer, &LinearCopy) -> Result,
) -> Result {
    let mut draw = |recorder: &mut Recorder, buffer, copy| {
        let parts = bindable_parts(recorder, copy);
        pieces::each_part(recorder, parts, |recorder, part| draw(recorder, buffer, part))
    };
    match source {
        Source::Bytes(bytes) => {
            let scratch = buffers::stream(recorder, bytes, piece)?;
            draw(recorder, scratch, piece.tightened())
        }
        Source::Buffer(buffer) => {
            let (last_rows, mut others) = piece.split_at(reachable_bytes(recorder, buffer, piece)?);
            for row in last_rows {
                let scratch = reuse::buffer(recorder, Slot::RepackingBuffer, row.rows().bytes)?;
                buffers::copy_rows(
                    recorder,
                    (buffer, row.rows()),
                    (scratch, row.tightened().rows()),
                );
                draw(recorder, scratch, row.tightened())?;
            }
            // The draws come after the host's shaders have written, and before they write again.
            buffers::barrier(recorder, glow::SHADER_STORAGE_BARRIER_BIT);
            let outcome = others.try_for_each(|part| draw(recorder, buffer, part));
            buffers::barrier(recorder, glow::SHADER_STORAGE_BARRIER_BIT);
            outcome
        }
    }
}

/// As [`each_source`], for a piece of one layer that `store` writes to the buffer.
pub fn each_sink(
    recorder: &mut Recorder,
    piece: &LinearCopy,
    sink: &mut Sink,
    mut store: impl FnMut(&mut Recorder, glow::Buffer, &LinearCopy),
) -> Result {
    let mut store = |recorder: &mut Recorder, buffer, copy| {
        for part in bindable_parts(recorder, copy) {
            buffers::barrier(recorder, glow::SHADER_STORAGE_BARRIER_BIT);
            store(recorder, buffer, &part);
        }
        // The host may use its buffer in any way next.
        buffers::barrier(recorder, glow::ALL_BARRIER_BITS);
    };
    match sink {
        Sink::Bytes(bytes) => {
            let slot = Slot::Readback(piece.texel_bytes());
            let scratch = reuse::buffer(recorder, slot, buffers::tight_size(piece))?;
            store(recorder, scratch, piece.tightened());
            Ok(buffers::read_back(recorder, scratch, piece.rows(), bytes)?)
        }
        Sink::Buffer(buffer) => {
            let (last_rows, others) = piece.split_at(reachable_bytes(recorder, *buffer, piece)?);
            for row in last_rows {
                let scratch = reuse::buffer(recorder, Slot::RepackingBuffer, row.rows().bytes)?;
                store(recorder, scratch, row.tightened());
                buffers::copy_rows(
                    recorder,
                    (scratch, row.tightened().rows()),
                    (*buffer, row.rows()),
                );
                recorder.touched = true;
            }
            others.for_each(|part| store(recorder, *buffer, part));
            Ok(())
        }
    }
}

/// Binds the words that hold one layer of a part, and tells `program`, which is in use, where its
/// rows are in them.
pub fn bind(recorder: &mut Recorder, program: &Program, buffer: glow::Buffer, layer: &LinearCopy) {
    recorder.claim(State::STORAGE_BUFFER);
    let (gl, rows) = (recorder.gl, layer.rows());
    let start = rows.offset - rows.offset % alignment(recorder);
    let size = rows.span().end.next_multiple_of(WORD) - start;
    let [x, y, z, w] = [rows.offset - start, rows.pitch, rows.bytes, size / WORD - 1]
        .map(|n| int(n).cast_unsigned());
    unsafe {
        gl.bind_buffer_range(glow::SHADER_STORAGE_BUFFER, 0, Some(buffer), int(start), int(size));
        gl.uniform_4_u32(program.rows.as_ref(), x, y, z, w);
    }
}

fn alignment(recorder: &Recorder) -> usize {
    (recorder.context.driver.limits.storage_alignment.value as usize).max(WORD)
}

/// Cuts `copy` into bands whose rows are within the largest range that the driver can bind.
fn bindable_parts(
    recorder: &Recorder,
    copy: LinearCopy,
) -> impl Iterator<Item = LinearCopy> + use<> {
    let (rows, [width, height, layers]) = (copy.rows(), copy.region.size);
    let largest = recorder.context.driver.limits.storage_block_size.value as usize;
    let room = largest.saturating_sub(alignment(recorder) + WORD + rows.bytes);
    copy.split([width, u32::try_from(room / rows.pitch + 1).unwrap_or(height), layers])
}

/// The size of the host's buffer, less any last bytes that make no word. If the copy has such bytes,
/// their scratch is made now, so that a lack of memory finds the destination untouched.
fn reachable_bytes(
    recorder: &mut Recorder,
    buffer: glow::Buffer,
    piece: &LinearCopy,
) -> Result<usize> {
    recorder.claim(State::UNPACK);
    let (gl, target) = (recorder.gl, glow::PIXEL_UNPACK_BUFFER);
    unsafe { gl.bind_buffer(target, Some(buffer)) };
    let size = unsafe { recorder.context.platform.buffer_status(gl, target) }.size;
    // glow passes a range's size as 32 bits.
    let reachable = i32::try_from(size).unwrap_or(i32::MAX).cast_unsigned() as usize / WORD * WORD;
    if piece.end > reachable as u64 {
        reuse::buffer(recorder, Slot::RepackingBuffer, piece.rows().bytes)?;
    }
    Ok(reachable)
}
