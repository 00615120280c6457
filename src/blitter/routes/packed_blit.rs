//! Writes stencil by a blit that the specification allows: between images of one format.
//!
//! ES uploads a packed format only whole, so the bytes are widened to packed texels and uploaded
//! to a scratch image of that format, whose depth nobody needs. A blit then takes the stencil alone.

use crate::TextureFormat;
use crate::blitter::error::Result;
use crate::blitter::job::storage_of;
use crate::blitter::run::pieces;
use crate::gl::record::transfer::{self, Destination, Pixel};
use crate::gl::record::{Recorder, Sink, Slot, Source, buffers, draw, reuse};
use crate::gl::{IS_WEBGL, Texture};
use crate::shaders;
use crate::webgpu::copy::{LinearCopy, Rows};

/// A browser uploads in another process, which takes one band while we widen the next.
const BAND_TEXELS: u32 = 1 << 19;

pub fn write(
    recorder: &mut Recorder,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    let storage = storage_of(&copy.region)?;
    let pixel = Pixel::whole(storage);
    let (packed, size) = (Slot::Texture(TextureFormat::of(storage)), storage.texel_bytes());
    // WebGL2 takes these texels only from a buffer. It holds a whole piece, since ANGLE on Direct3D
    // gets an upload of depth right only from row 0.
    let streamed = (IS_WEBGL && storage.is_float()).then_some(Slot::Buffer(size));
    let slots: &[_] = match source {
        Source::Bytes(_) => &[Some(packed), Some(Slot::Memory(size)), streamed],
        Source::Buffer(_) => {
            &[packed, Slot::ByteQuads, Slot::Widened(size), Slot::Buffer(size)].map(Some)
        }
    };
    if IS_WEBGL && source.buffer().is_none() {
        pieces::prefer_bands(recorder, slots, copy, BAND_TEXELS);
    }
    pieces::each_piece(recorder, slots, copy, |recorder, piece| {
        let scratch = reuse::blank(recorder, packed)?;
        let (rows, destination) = (piece.rows(), Destination::corner(scratch.texture));
        let wide = Rows::tight(rows.bytes * pixel.bytes, rows.count);
        match source {
            Source::Bytes(bytes) => reuse::with_memory(
                recorder,
                Slot::Memory(size),
                wide.span().end,
                |recorder, memory| {
                    for y in 0..rows.count {
                        widen(&bytes[rows.row(y)], &mut memory[wide.row(y)]);
                    }
                    let buffer =
                        streamed.map(|slot| buffers::fill(recorder, slot, memory)).transpose()?;
                    let source = buffer.map_or(Source::Bytes(memory), Source::Buffer);
                    transfer::upload(recorder, source, wide, pixel, destination)
                },
            )?,
            Source::Buffer(_) => {
                let (widened, wide) = widen_by_drawing(recorder, piece, source, wide)?;
                transfer::upload(recorder, Source::Buffer(widened), wide, pixel, destination)?;
            }
        }
        draw::blit_in(recorder, scratch, texture, &piece.region, glow::STENCIL_BUFFER_BIT);
        Ok(())
    })
}

/// `texels` is aligned scratch, with four or eight bytes for each of `bytes`.
fn widen(bytes: &[u8], texels: &mut [u8]) {
    let words: &mut [u32] = bytemuck::cast_slice_mut(texels);
    if words.len() == bytes.len() {
        words.iter_mut().zip(bytes).for_each(|(word, &byte)| *word = byte.into());
    } else {
        let pairs = words.as_chunks_mut().0.iter_mut();
        pairs.zip(bytes).for_each(|(pair, &byte)| *pair = [0, byte.into()]);
    }
}

/// Leaves the `wide` rows in the scratch buffer, without the bytes leaving the GPU, and says where.
/// Each fragment makes four words, since the fragments are what costs.
fn widen_by_drawing(
    recorder: &mut Recorder,
    piece: &LinearCopy,
    source: Source,
    wide: Rows,
) -> Result<(glow::Buffer, Rows)> {
    let ([width, height], storage) = (piece.region.area(), storage_of(&piece.region)?);
    let quads = reuse::blank(recorder, Slot::ByteQuads)?.texture;
    transfer::upload(
        recorder,
        source,
        piece.rows(),
        Pixel::FOUR_BYTES,
        Destination::corner(quads),
    )?;
    let (bytes, args) = (storage.texel_bytes(), [0, 0, width, storage.is_float().into()]);
    let size = [width.div_ceil(16 / bytes), height];
    draw::shade(recorder, &shaders::BYTES_FS_WIDEN, quads, args, Slot::Widened(bytes), size)?;
    let rows = Rows::tight(wide.bytes.next_multiple_of(Pixel::FOUR_WORDS.bytes), height);
    let buffer = reuse::buffer(recorder, Slot::Buffer(bytes), rows.span().end)?;
    transfer::download(recorder, [0, 0], Pixel::FOUR_WORDS, &mut Sink::Buffer(buffer), rows)?;
    Ok((buffer, rows.columns(0..wide.bytes)))
}
