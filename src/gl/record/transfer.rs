//! Moves rows between linear memory and an image, whatever their offset and pitch.

use glow::{CompressedPixelUnpackData, HasContext, PixelPackData, PixelUnpackData};

use super::buffers::copy_rows;
use super::{Recorder, Result, Sink, Slot, Source, allocate, attach, reuse};
use crate::gl::{Driver, IS_WEBGL, State, Texture, int};
use crate::webgpu::copy::{LinearCopy, Region, Rows};
use crate::{ColorFormat, Storage};

/// A pixel transfer's format and type.
#[derive(Clone, Copy, Debug)]
pub struct Pixel {
    pub format: u32,
    pub kind: u32,
    pub bytes: usize,
    alignment: usize,
}

impl Pixel {
    pub const BYTE: Self = Self::new(glow::RED_INTEGER, glow::UNSIGNED_BYTE, 1, 1);
    pub const STENCIL: Self = Self::new(glow::STENCIL_INDEX, glow::UNSIGNED_BYTE, 1, 1);
    pub const WORD: Self = Self::new(glow::RGBA, glow::UNSIGNED_BYTE, 4, 1);
    pub const RED: Self = Self::new(glow::RED, glow::UNSIGNED_BYTE, 1, 1);
    pub const FOUR_BYTES: Self = Self::new(glow::RGBA_INTEGER, glow::UNSIGNED_BYTE, 4, 4);
    /// GL needs only a word's alignment, but ANGLE and Mesa then wait and copy on the CPU.
    pub const FOUR_WORDS: Self = Self::new(glow::RGBA_INTEGER, glow::UNSIGNED_INT, 16, 16);

    pub const fn new(format: u32, kind: u32, bytes: usize, alignment: usize) -> Self {
        Self { format, kind, bytes, alignment }
    }

    /// The bytes of an uncompressed colour format, with red first.
    pub fn color(format: ColorFormat) -> Self {
        let ([layout, kind], bytes) = (format.gl_transfer(), format.size() as usize);
        Self::new(layout, kind, bytes, bytes)
    }

    /// WebGPU's own bytes. For BGRA, that takes `Features::BGRA_TRANSFERS`.
    pub fn swapping(format: ColorFormat) -> Self {
        let plain = Self::color(format);
        if format.is_bgra() { Self { format: glow::BGRA, ..plain } } else { plain }
    }

    /// The depth aspect alone.
    pub const fn depth(storage: Storage) -> Self {
        match storage {
            Storage::Depth16 => Self::new(glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT, 2, 2),
            _ if storage.is_float() => Self::new(glow::DEPTH_COMPONENT, glow::FLOAT, 4, 4),
            _ => Self::new(glow::DEPTH_COMPONENT, glow::UNSIGNED_INT, 4, 4),
        }
    }

    /// Every aspect. In both packed formats the stencil is the low byte of the last word.
    pub const fn whole(storage: Storage) -> Self {
        match storage {
            Storage::Stencil8 => Self::STENCIL,
            Storage::Depth24Stencil8 => {
                Self::new(glow::DEPTH_STENCIL, glow::UNSIGNED_INT_24_8, 4, 4)
            }
            Storage::Depth32FStencil8 => {
                Self::new(glow::DEPTH_STENCIL, glow::FLOAT_32_UNSIGNED_INT_24_8_REV, 8, 8)
            }
            _ => Self::depth(storage),
        }
    }

    /// Whether [`download`] can read these to a buffer. Its remedy for `races_pack_writes` starts a
    /// component into a pixel.
    pub fn can_pack(self, driver: &Driver) -> bool {
        let has_four = matches!(self.format, glow::RGBA | glow::RGBA_INTEGER)
            && self.kind != glow::UNSIGNED_INT_2_10_10_10_REV;
        has_four || !driver.faults.races_pack_writes
    }

    /// Whether one of GL's transfers can take `rows` of `data` as they lie.
    fn can_address(self, data: Source, rows: Rows) -> bool {
        match data {
            // No type of component is larger than a word.
            Source::Bytes(bytes) => {
                rows.is_addressable(self.bytes, self.alignment.min(4), bytes.as_ptr().addr())
            }
            Source::Buffer(_) => rows.is_addressable(self.bytes, self.alignment, 0),
        }
    }
}

/// Where in a texture an upload goes.
#[derive(Clone, Copy, Debug)]
pub struct Destination {
    pub texture: Texture,
    pub target: u32,
    pub mip: u32,
    pub origin: [u32; 3],
}

impl Destination {
    /// The corner of a 2D texture.
    pub fn corner(texture: Texture) -> Self {
        Self { texture, target: glow::TEXTURE_2D, mip: 0, origin: [0; 3] }
    }

    /// The first layer of a region.
    pub fn of(texture: Texture, region: &Region) -> Self {
        Self { texture, target: region.gl_target(), mip: region.mip, origin: region.origin }
    }

    pub fn lowered(mut self, rows: u32) -> Self {
        self.origin[1] += rows;
        self
    }
}

/// Uploads `rows` of `source`, by way of scratch if GL cannot address them. A buffer's row may end
/// inside a pixel, whose other bytes are then arbitrary.
pub fn upload(
    recorder: &mut Recorder,
    source: Source,
    rows: Rows,
    pixel: Pixel,
    destination: Destination,
) -> Result {
    match source {
        _ if pixel.can_address(source, rows) => unpack(recorder, source, rows, pixel, destination),
        Source::Bytes(bytes) => {
            for (first, rows) in repackable(recorder, rows, rows.bytes) {
                let (tight, to) = (Rows::tight(rows.bytes, rows.count), destination.lowered(first));
                let repack = |recorder: &mut Recorder, memory: &mut [u8]| {
                    rows.copy(bytes, tight, memory);
                    unpack(recorder, Source::Bytes(memory), tight, pixel, to);
                    Ok(())
                };
                reuse::with_memory(recorder, Slot::RepackingMemory, tight.span().end, repack)?;
            }
        }
        Source::Buffer(buffer) => upload_repacked(recorder, buffer, rows, pixel, destination)?,
    }
    Ok(())
}

/// Uploads one layer of a compressed texture. ES has no row length for those, so rows of blocks with
/// padding between them go one by one.
pub fn upload_blocks(
    recorder: &mut Recorder,
    source: Source,
    layer: &LinearCopy,
    texture: Texture,
) {
    recorder.claim(State::UNPACK);
    let (gl, region @ Region { origin: [left, top, z], size: [across, ..], .. }) =
        (recorder.gl, layer.region);
    let (target, mip, format) =
        (region.gl_target(), int(region.mip), region.texture.format.gl_internal_format());
    attach::bind_texture(recorder, target, texture);
    unsafe {
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, source.buffer());
        gl.pixel_store_i32(glow::UNPACK_ROW_LENGTH, 0);
    }
    for (first, run) in layer.rows().runs(0, u64::MAX) {
        let part =
            Region { origin: [left, top + first, z], size: [across, run.count, 1], ..region };
        let [[x, y, _], [w, h, _]] = part.in_texels().map(|each| each.map(int));
        let [start, end] = [run.span().start, run.span().end].map(|at| int(at).cast_unsigned());
        let data = match source {
            Source::Bytes(bytes) => CompressedPixelUnpackData::Slice(&bytes[run.span()]),
            Source::Buffer(_) => CompressedPixelUnpackData::BufferRange(start..end),
        };
        // SAFETY: GL is told the length of the data.
        unsafe {
            match attach::flat_target(target, z) {
                Some(flat) => gl.compressed_tex_sub_image_2d(flat, mip, x, y, w, h, format, data),
                None => {
                    gl.compressed_tex_sub_image_3d(target, mip, x, y, int(z), w, h, 1, format, data)
                }
            }
        }
    }
}

/// As [`upload_blocks`], in one call. It cannot go in bands to fit the budget, so the memory in which
/// it closes up the rows is freed at once.
pub fn upload_blocks_at_once(
    recorder: &mut Recorder,
    source: Source,
    layer: &LinearCopy,
    texture: Texture,
) -> Result {
    let (rows, tight) = (layer.rows(), layer.tightened());
    let size = tight.rows().span().end;
    match source {
        _ if rows.span().len() == size => upload_blocks(recorder, source, layer, texture),
        Source::Bytes(bytes) => {
            let mut memory = vec![0; size];
            rows.copy(bytes, tight.rows(), &mut memory);
            upload_blocks(recorder, Source::Bytes(&memory), &tight, texture);
        }
        Source::Buffer(buffer) => {
            let closed = allocate::buffer(recorder, size, glow::STREAM_DRAW)?;
            copy_rows(recorder, (buffer, rows), (closed, tight.rows()));
            upload_blocks(recorder, Source::Buffer(closed), &tight, texture);
            unsafe { recorder.gl.delete_buffer(closed) };
        }
    }
    Ok(())
}

/// Whether the read framebuffer, which holds `format`, offers its own bytes. Each kind of format has one
/// pixel that ES always reads, and the driver names another. Reading that one can end Chromium's GPU
/// process.
pub fn can_download(Recorder { gl, context, .. }: &Recorder, format: ColorFormat) -> bool {
    let pair @ [layout, kind] = format.gl_transfer();
    let is_certain = match layout {
        glow::RGBA => kind != glow::HALF_FLOAT,
        _ => layout == glow::RGBA_INTEGER && format.size() == 16,
    };
    let queries = [glow::IMPLEMENTATION_COLOR_READ_FORMAT, glow::IMPLEMENTATION_COLOR_READ_TYPE];
    let named = || queries.map(|query| unsafe { gl.get_parameter_i32(query) }.cast_unsigned());
    is_certain || context.driver.is_desktop || (!IS_WEBGL && named() == pair)
}

/// Cuts `rows` into runs that the repacking scratch can hold at `pitch`, with their first row.
fn repackable(
    recorder: &Recorder,
    rows: Rows,
    pitch: usize,
) -> impl Iterator<Item = (u32, Rows)> + use<> {
    // One pixel of room stays free, for a run that starts inside a pixel.
    let room = recorder.context.scratch.budget.repacking_bytes() - 16;
    rows.chunks(room / int(pitch).cast_unsigned())
}

/// Moves as few of a buffer's rows through scratch as it can, in as few calls.
fn upload_repacked(
    recorder: &mut Recorder,
    buffer: glow::Buffer,
    rows: Rows,
    pixel: Pixel,
    destination: Destination,
) -> Result {
    let (source, bytes) = (Source::Buffer(buffer), rows.bytes.next_multiple_of(pixel.bytes));
    // These rows can run on into their padding, where the last one might run off the buffer.
    let in_place = Some(Rows { bytes, count: rows.count - 1, ..rows })
        .filter(|rows| rows.count > 0 && pixel.can_address(source, *rows));
    let skipped = in_place.map_or(0, |rows| rows.count);
    let others = Rows { offset: rows.row(skipped).start, count: rows.count - skipped, ..rows };
    let keeps_pitch = rows.pitch.is_multiple_of(pixel.bytes) && rows.pitch <= bytes + bytes / 2;
    let pitch = if keeps_pitch { rows.pitch } else { bytes };
    for (first, rows) in repackable(recorder, others, pitch) {
        let repacked = Rows { offset: 0, pitch, bytes, ..rows };
        let scratch = reuse::buffer(recorder, Slot::RepackingBuffer, repacked.span().end)?;
        if keeps_pitch {
            let all = Rows::tight(rows.span().len(), 1);
            copy_rows(recorder, (buffer, Rows { offset: rows.offset, ..all }), (scratch, all));
        } else {
            copy_rows(recorder, (buffer, rows), (scratch, repacked.columns(0..rows.bytes)));
        }
        let destination = destination.lowered(skipped + first);
        unpack(recorder, Source::Buffer(scratch), repacked, pixel, destination);
    }
    in_place.into_iter().for_each(|rows| unpack(recorder, source, rows, pixel, destination));
    Ok(())
}

/// Reads the read framebuffer from `corner` into `rows` of `sink`, and changes no other byte.
/// A row may end inside a pixel.
pub fn download(
    recorder: &mut Recorder,
    corner @ [x, y]: [u32; 2],
    pixel: Pixel,
    sink: &mut Sink,
    rows: Rows,
) -> Result {
    // From an offset inside a pixel Mesa reads on the CPU, where the driver cannot race with it.
    let racy = recorder.context.driver.faults.races_pack_writes
        && matches!(pixel.format, glow::RGBA | glow::RGBA_INTEGER)
        && matches!(sink, Sink::Buffer(_));
    if !racy && pixel.can_address(sink.as_source(), rows) {
        pack(recorder, corner, pixel, sink, rows);
        return Ok(());
    }
    let (offset, pitch) =
        (usize::from(racy) * pixel.bytes / 4, rows.bytes.next_multiple_of(pixel.bytes));
    for (first, rows) in repackable(recorder, rows, pitch) {
        let (padded, corner) = (Rows { offset, ..Rows::tight(pitch, rows.count) }, [x, y + first]);
        let (wanted, size) = (padded.columns(0..rows.bytes), padded.span().end);
        match sink {
            Sink::Bytes(bytes) => {
                reuse::with_memory(recorder, Slot::RepackingMemory, size, |recorder, memory| {
                    pack(recorder, corner, pixel, &mut Sink::Bytes(memory), padded);
                    wanted.copy(memory, rows, bytes);
                    Ok(())
                })?
            }
            Sink::Buffer(buffer) => {
                let scratch = reuse::buffer(recorder, Slot::RepackingBuffer, size)?;
                pack(recorder, corner, pixel, &mut Sink::Buffer(scratch), padded);
                copy_rows(recorder, (scratch, wanted), (*buffer, rows));
            }
        }
    }
    Ok(())
}

fn unpack(
    recorder: &mut Recorder,
    source: Source,
    rows: Rows,
    pixel: Pixel,
    destination: Destination,
) {
    recorder.claim(State::UNPACK);
    let Destination { texture, target, mip, origin: [x, top, layer] } = destination;
    attach::bind_texture(recorder, target, texture);
    let (gl, Pixel { format, kind, .. }) = (recorder.gl, pixel);
    let may_be_drawn = recorder.context.driver.faults.may_be_angle && source.buffer().is_some();
    for (first, run) in bind_data(recorder, glow::PIXEL_UNPACK_BUFFER, source, rows) {
        let [w, h] = [int(run.bytes / pixel.bytes), int(run.count)];
        // ANGLE on Direct3D uploads from a buffer by drawing, unless an image height is set. Its draw
        // takes the row length for the width, and an occlusion query counts it.
        let must_not_draw =
            may_be_drawn && (run.pitch != run.bytes || recorder.is_counting_samples());
        let set_image_height = |rows| {
            if must_not_draw {
                unsafe { gl.pixel_store_i32(glow::UNPACK_IMAGE_HEIGHT, rows) };
            }
        };
        set_image_height(h);
        let data = match source {
            Source::Bytes(bytes) => PixelUnpackData::Slice(Some(&bytes[run.span()])),
            Source::Buffer(_) => PixelUnpackData::BufferOffset(int(run.offset).cast_unsigned()),
        };
        // SAFETY: the pixel store is neutral but for the run's own sizes, so GL reads just the run.
        unsafe {
            gl.pixel_store_i32(glow::UNPACK_ROW_LENGTH, row_length(run, pixel));
            let ([x, y, z], mip) = ([x, top + first, layer].map(int), int(mip));
            match attach::flat_target(target, layer) {
                Some(flat) => gl.tex_sub_image_2d(flat, mip, x, y, w, h, format, kind, data),
                None => gl.tex_sub_image_3d(target, mip, x, y, z, w, h, 1, format, kind, data),
            }
        }
        set_image_height(0);
    }
}

fn pack(recorder: &mut Recorder, [x, top]: [u32; 2], pixel: Pixel, sink: &mut Sink, rows: Rows) {
    recorder.claim(State::PACK);
    let Pixel { format, kind, .. } = pixel;
    for (first, run) in bind_data(recorder, glow::PIXEL_PACK_BUFFER, sink.as_source(), rows) {
        let data = match sink {
            Sink::Bytes(bytes) => PixelPackData::Slice(Some(&mut bytes[run.span()])),
            Sink::Buffer(_) => PixelPackData::BufferOffset(int(run.offset).cast_unsigned()),
        };
        let [width, height] = [int(run.bytes / pixel.bytes), int(run.count)];
        // SAFETY: the pixel store is neutral but for the row length, so GL writes just the run.
        unsafe {
            recorder.gl.pixel_store_i32(glow::PACK_ROW_LENGTH, row_length(run, pixel));
            recorder.gl.read_pixels(int(x), int(top + first), width, height, format, kind, data);
        }
    }
}

/// Binds the buffer of `data`, or none, and splits `rows` into single transfers.
fn bind_data(
    recorder: &Recorder,
    target: u32,
    data: Source,
    rows: Rows,
) -> impl Iterator<Item = (u32, Rows)> + use<> {
    let (gl, context) = (recorder.gl, &*recorder.context);
    unsafe { gl.bind_buffer(target, data.buffer()) };
    let size = match data {
        Source::Bytes(bytes) => bytes.len() as u64,
        // Tight rows do not depend on the answer. In a browser it takes longer than one more transfer.
        Source::Buffer(_) if rows.pitch == rows.bytes || cfg!(web) => 0,
        Source::Buffer(_) => unsafe { context.platform.buffer_status(gl, target).size },
    };
    rows.runs(context.driver.faults.max_pitch, size)
}

fn row_length(run: Rows, pixel: Pixel) -> i32 {
    if run.pitch == run.bytes { 0 } else { int(run.pitch / pixel.bytes) }
}
