//! Copies a span of a buffer to a 2D texture, row after row.

use std::ops::Range;

use glow::HasContext;

use crate::device::DrawError;
use crate::gl::fetched_buffers::TEXEL;
use crate::gl::record::transfer::{self, Destination, Pixel};
use crate::gl::record::{Recorder, Source, buffers, reuse};
use crate::gl::{Features, State, int};
use crate::webgpu::HostTexture;
use crate::{
    Batch, ColorFormat, ErrorKind, Layout, Place, TextureDescriptor, TextureUsages, WriteCopy,
};

/// The most bytes of one pixel transfer. The Raspberry Pi's driver does a longer one on the CPU, after
/// waiting for the GPU.
const BAND: u32 = 1 << 20;

/// Bytes that start at a multiple of [`TEXEL`], and end below 2 GiB.
pub struct Span {
    pub buffer: glow::Buffer,
    pub bytes: Range<u64>,
    /// Where the buffer's last whole texel ends.
    pub whole_texels_end: u64,
    /// Whether GL gives its bytes to the CPU and to nothing else.
    pub is_only_readable: bool,
}

/// A texture of ours with the bytes of `span`. The copies that are `live` take that much of the budget.
pub fn make(batch: &mut Batch, span: &Span, live: u64) -> Result<HostTexture, DrawError> {
    let texels = |end: u64| {
        let texels = end.saturating_sub(span.bytes.start).div_ceil(TEXEL.into());
        texels.try_into().unwrap_or(u32::MAX)
    };
    let (count, row) = (texels(span.bytes.end), batch.recorder.context.driver.buffer_copy_row());
    let descriptor = descriptor(count, row);
    let copy =
        HostTexture { raw: reuse::spare(batch.recorder, descriptor, false, live)?, descriptor };
    let filled = match span.is_only_readable {
        true => through_memory(batch.recorder, span, &copy, count),
        false => on_gpu(batch, span, &copy, [texels(span.whole_texels_end).min(count), count]),
    };
    filled.inspect_err(|_| unsafe { copy.raw.delete(batch.recorder.gl) }).map(|()| copy)
}

/// Has room for `texels`, and a little more, so that spans of about one size share their texture.
fn descriptor(texels: u32, row: u32) -> TextureDescriptor {
    let rows = texels.div_ceil(row);
    let height = rows.next_multiple_of((rows.next_power_of_two() / 16).max(1));
    let size = [texels.next_power_of_two().min(row), height, 1];
    TextureDescriptor::new(ColorFormat::Rgba32Uint, size, TextureUsages::COPY_DST)
}

/// Fills `texels`, which start a row or lie within one, from `offset`: whole rows, and then part of one.
fn writes(
    copy: &HostTexture,
    offset: u64,
    texels: Range<u32>,
) -> impl Iterator<Item = Result<WriteCopy, ErrorKind>> {
    let (row, count) = (copy.descriptor.size[0], texels.end - texels.start);
    let parts = [(0, [row, count / row, 1]), (count - count % row, [count % row, 1, 1])];
    parts.into_iter().filter(|(_, size)| !size.contains(&0)).map(move |(before, size)| {
        let (first, offset) = (texels.start + before, offset + u64::from(before * TEXEL));
        let place = Place { origin: [first % row, first / row, 0], ..Place::default() };
        let layout = Layout { offset, ..Layout::new(size[0] * TEXEL, size[1]) };
        Ok(WriteCopy::new(copy, place, layout, size)?)
    })
}

fn upload(
    recorder: &mut Recorder,
    write: &WriteCopy,
    copy: &HostTexture,
    source: Source,
) -> Result<(), DrawError> {
    let (to, rows) = (Destination::of(copy.raw, &write.0.region), write.0.rows());
    for (first, band) in rows.chunks(band_rows(copy)) {
        transfer::upload(recorder, source, band, Pixel::FOUR_WORDS, to.lowered(first))?;
    }
    Ok(())
}

fn band_rows(copy: &HostTexture) -> u32 {
    (BAND / TEXEL / copy.descriptor.size[0]).max(1)
}

/// The span has `count` texels, of which the buffer has the first `whole` in full.
fn on_gpu(
    batch: &mut Batch,
    span: &Span,
    copy: &HostTexture,
    [whole, count]: [u32; 2],
) -> Result<(), DrawError> {
    // Phones' drivers do a pixel transfer on the CPU, after waiting, and the blitter draws there
    // instead. But a draw would add to the host's occlusion query.
    let may_draw =
        batch.router.capabilities.features().contains(Features::FRAGMENT_STORAGE_BUFFERS)
            && !batch.recorder.is_counting_samples();
    buffers::barrier_once(batch.recorder, glow::PIXEL_BUFFER_BARRIER_BIT);
    let fill = |batch: &mut Batch, (buffer, offset), texels| {
        writes(copy, offset, texels).try_for_each(|write| match may_draw {
            // SAFETY: the texture was allocated as it is described.
            true => unsafe { batch.write(&write?, copy.raw, Source::Buffer(buffer)) }
                .map_err(|error| error.kind.into()),
            false => upload(batch.recorder, &write?, copy, Source::Buffer(buffer)),
        })
    };
    fill(batch, (span.buffer, span.bytes.start), 0..whole)?;
    if whole < count {
        let (start, held) = (span.whole_texels_end, (glow::UNIFORM_BUFFER, u32::MAX));
        let numbers = [int(start), int(span.bytes.end - start), int(TEXEL)];
        let padded = buffers::copy_to_held(batch.recorder, held, span.buffer, numbers)?;
        fill(batch, (padded, 0), whole..count)?;
    }
    Ok(())
}

/// Waits for the GPU, and takes the span's `count` texels through host memory, a band at a time.
fn through_memory(
    recorder: &mut Recorder,
    span: &Span,
    copy: &HostTexture,
    count: u32,
) -> Result<(), DrawError> {
    let (gl, target) = (recorder.gl, glow::ELEMENT_ARRAY_BUFFER);
    let step = copy.descriptor.size[0] * band_rows(copy);
    let mut memory = vec![0_u32; (count.min(step) * TEXEL / 4) as usize];
    for first in (0..count).step_by(step as usize) {
        let (start, bytes) =
            (span.bytes.start + u64::from(first * TEXEL), bytemuck::cast_slice_mut(&mut memory));
        let length = bytes.len().min((span.bytes.end - start).try_into().unwrap_or(usize::MAX));
        // The binding is the vertex array's, so one of ours takes it, and not the encoder's.
        recorder.claim(State::PROGRAM);
        unsafe {
            gl.bind_vertex_array(recorder.context.fixtures.vertex_array);
            gl.bind_buffer(target, Some(span.buffer));
            gl.get_buffer_sub_data(target, int(start), &mut bytes[..length]);
            gl.bind_buffer(target, None);
        }
        for write in writes(copy, 0, first..count.min(first + step)) {
            upload(recorder, &write?, copy, Source::Bytes(bytes))?;
        }
    }
    Ok(())
}
