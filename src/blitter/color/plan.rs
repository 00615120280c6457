//! Runs a route of colour, and through it the plans that it leans on.

use std::sync::Arc;

use super::job::{End, Job, Via};
use super::shaded;
use crate::blitter::error::{ErrorKind, Result, Unsupported};
use crate::blitter::route::Route::{self, *};
use crate::blitter::routes::{blit, copy_image};
use crate::blitter::run::pieces;
use crate::gl::record::transfer::{self, Destination, Pixel};
use crate::gl::record::{Recorder, Sink, Slot, Source, attach, reuse};
use crate::gl::{Family, State, Texture};
use crate::webgpu::copy::{LinearCopy, Region, Rows};
use crate::{ColorFormat, Layout, TextureCopy, TextureFormat};

/// Where the CPU does every step, a band of this size stays in its cache from one to the next.
const CACHED_TEXELS: u32 = 1 << 15;

#[derive(Debug, PartialEq, Eq)]
pub struct Plan {
    pub route: Route,
    format: ColorFormat,
    /// One for each job of [`needs`].
    helpers: Vec<Arc<Plan>>,
    /// Its own scratch, and that of its helpers.
    pub slots: Vec<Option<Slot>>,
}

/// The smaller jobs that `route` leans on to do `job`, and the scratch that it uses itself.
pub fn needs(route: Route, job: Job) -> (Vec<Job>, Vec<Option<Slot>>) {
    let end @ End { format, .. } = job.end();
    let (flat, bytes) = (End::flat(format), format.size());
    let own_image = Some(Slot::Texture(format.into()));
    match (route, job) {
        (ColorBlit, Job::Write(_, via)) => {
            (vec![Job::Write(flat, via), Job::copy(flat, end)], vec![own_image])
        }
        (ColorBlit, Job::Read(_, via)) => {
            (vec![Job::copy(end, flat), Job::Read(flat, via)], vec![own_image])
        }
        (ColorSwap, Job::Write(_, Via::Bytes)) => (vec![], vec![Some(Slot::Memory(bytes))]),
        (ColorSwap, _) => (
            vec![Job::Read(End::flat(ColorFormat::Bgra8Unorm), Via::Buffer)],
            vec![Some(Slot::Texture(ColorFormat::Bgra8Unorm.into())), Some(Slot::Buffer(bytes))],
        ),
        (ColorCompute | ColorPack, Job::Read(_, via)) => {
            let output = match route {
                ColorPack => Some(Slot::Words(bytes)),
                _ => (via == Via::Bytes).then_some(Slot::Readback(bytes)),
            };
            match end.is_flat {
                true => (vec![], vec![output]),
                false => (vec![Job::copy(end, flat)], vec![output, own_image]),
            }
        }
        (ColorReinterpret, Job::Read(_, via)) => {
            let ([width, height], alias) = (format.block(), alias(format));
            // This stands for the image of `alias_slot` that has a texel for each of the source's.
            let ragged = end.is_ragged.then_some(Slot::Memory(bytes * width * height));
            (
                vec![Job::Read(End::flat(alias), via)],
                vec![Some(Slot::Texture(alias.into())), ragged],
            )
        }
        (ColorRelay, Job::Copy { ends: [from, to], .. } | Job::Decode([from, to])) => {
            let via = if matches!(job, Job::Decode(_)) { Via::Decoder } else { Via::Scratch };
            (
                vec![Job::Read(from, via), Job::Write(to, Via::Scratch)],
                vec![Some(Slot::Buffer(bytes))],
            )
        }
        _ => (vec![], vec![]),
    }
}

/// A format whose texel is as large as a texel or block of `format`, and that keeps every bit.
pub fn alias(format: ColorFormat) -> ColorFormat {
    match format.size() {
        1 => ColorFormat::R8Uint,
        2 => ColorFormat::Rg8Uint,
        4 => ColorFormat::Rgba8Unorm,
        8 => ColorFormat::Rg32Uint,
        _ => ColorFormat::Rgba32Uint,
    }
}

impl Plan {
    pub fn new(route: Route, job: Job, helpers: Vec<Arc<Self>>) -> Self {
        let mut slots = needs(route, job).1;
        slots.extend(helpers.iter().flat_map(|helper| &helper.slots));
        Self { route, format: job.end().format, helpers, slots }
    }

    /// Whether a shader may fetch from the texture itself.
    pub fn fetches(&self) -> bool {
        matches!(self.route, ColorCompute | ColorPack | ColorCapture)
            || self.helpers.iter().any(|helper| helper.fetches())
    }

    pub fn write(
        &self,
        recorder: &mut Recorder,
        copy: &LinearCopy,
        texture: Texture,
        source: Source,
    ) -> Result {
        if self.route == ColorSwap && recorder.context.driver.family == Family::MesaSoftware {
            pieces::prefer_bands(recorder, &self.slots, copy, CACHED_TEXELS);
        }
        pieces::each_piece(recorder, &self.slots, copy, |recorder, piece| {
            let region = &piece.region;
            match (self.route, &self.helpers[..], source) {
                (ColorUpload, ..) => upload(recorder, self.format, piece, texture, source),
                (ColorDraw, ..) => shaded::draw(recorder, self.format, piece, texture, source),
                (ColorSwap, _, Source::Bytes(bytes)) => {
                    swap_on_cpu(recorder, self.format, piece, texture, bytes)
                }
                (ColorSwap, [read], _) => {
                    let (image, staged) =
                        scratch(recorder, Slot::Texture(read.format.into()), piece)?;
                    upload(recorder, read.format.stored(), &staged, image, source)?;
                    let (buffer, swapped) =
                        read.read_to_scratch(recorder, &staged.region, image)?;
                    let piece = LinearCopy { region: *region, ..swapped };
                    upload(recorder, self.format.stored(), &piece, texture, Source::Buffer(buffer))
                }
                (ColorBlit, [write, copy], _) => {
                    let (image, staged) =
                        scratch(recorder, Slot::Texture(self.format.into()), piece)?;
                    write.write(recorder, &staged, image, source)?;
                    copy.copy(
                        recorder,
                        &TextureCopy { source: staged.region, destination: *region },
                        image,
                        texture,
                    )
                }
                _ => Err(self.misused()),
            }
        })
    }

    pub fn read(
        &self,
        recorder: &mut Recorder,
        copy: &LinearCopy,
        texture: Texture,
        sink: &mut Sink,
    ) -> Result {
        pieces::each_piece(recorder, &self.slots, copy, |recorder, piece| {
            let region = &piece.region;
            let snapshot = |recorder: &mut Recorder, copy: &Self| -> Result<_> {
                let (image, staged) = scratch(recorder, Slot::Texture(self.format.into()), piece)?;
                let there = TextureCopy { source: *region, destination: staged.region };
                copy.copy(recorder, &there, texture, image).map(|()| (image, staged))
            };
            match (self.route, &self.helpers[..], &mut *sink) {
                (ColorReadPixels, ..) => {
                    recorder.claim(State::SRGB);
                    attach::region(recorder, glow::READ_FRAMEBUFFER, texture, region);
                    Ok(transfer::download(
                        recorder,
                        region.corner(),
                        Pixel::swapping(self.format),
                        sink,
                        piece.rows(),
                    )?)
                }
                (ColorCompute | ColorPack, helpers, _) => {
                    let source = match helpers {
                        [copy] => (snapshot(recorder, copy)?.0, [0, 0]),
                        _ => (texture, region.corner()),
                    };
                    let shade =
                        if self.route == ColorPack { shaded::pack } else { shaded::compute };
                    shade(recorder, self.format, piece, source, sink)
                }
                (ColorCapture, _, Sink::Buffer(buffer)) => {
                    shaded::capture(recorder, self.format, piece, texture, *buffer)
                }
                (ColorReinterpret, [read], _) => {
                    let (image, staged) =
                        scratch(recorder, alias_slot(read.format.into(), region), piece)?;
                    let there = TextureCopy { source: *region, destination: staged.region };
                    copy_image::copy(recorder, &there, texture, image)?;
                    read.read(recorder, &staged, image, sink)
                }
                (ColorBlit, [copy, read], _) => {
                    let (image, staged) = snapshot(recorder, copy)?;
                    read.read(recorder, &staged, image, sink)
                }
                _ => Err(self.misused()),
            }
        })
    }

    pub fn copy(
        &self,
        recorder: &mut Recorder,
        copy: &TextureCopy,
        from: Texture,
        to: Texture,
    ) -> Result {
        match (self.route, &self.helpers[..]) {
            (ColorBlit, _) => blit::copy(recorder, copy, from, to),
            (ColorCopyImage, _) => copy_image::copy(recorder, copy, from, to),
            (ColorRelay, [read, write]) => {
                let tile = pieces::piece_size(recorder, &self.slots, copy.source.area());
                let mut pieces = copy.source.split(tile).zip(copy.destination.split(tile));
                pieces.try_for_each(|((_, source), (_, region))| {
                    let (buffer, rows) = read.read_to_scratch(recorder, &source, from)?;
                    write.write(
                        recorder,
                        &LinearCopy { region, ..rows },
                        to,
                        Source::Buffer(buffer),
                    )
                })
            }
            _ => Err(self.misused()),
        }
    }

    /// Reads one piece into the scratch buffer, and says where it lies there.
    pub fn read_to_scratch(
        &self,
        recorder: &mut Recorder,
        piece: &Region,
        texture: Texture,
    ) -> Result<(glow::Buffer, LinearCopy)> {
        let ([width, height], bytes) = (piece.area(), self.format.size());
        let rows =
            LinearCopy::of(*piece, Layout::new((width * bytes).next_multiple_of(16), height))?;
        let (buffer, touched) =
            (reuse::buffer(recorder, Slot::Buffer(bytes), 0)?, recorder.touched);
        self.read(recorder, &rows, texture, &mut Sink::Buffer(buffer))?;
        recorder.touched = touched;
        Ok((buffer, rows))
    }

    fn misused(&self) -> ErrorKind {
        Unsupported::NoColorRoute(self.format).into()
    }
}

/// The image in `slot`, and the copy of `piece` to or from its corner.
fn scratch(
    recorder: &mut Recorder,
    slot: Slot,
    piece: &LinearCopy,
) -> Result<(Texture, LinearCopy)> {
    let image = reuse::blank(recorder, slot)?.texture;
    let (texture, _) =
        slot.image(recorder.tile.unwrap_or_default()).ok_or(ErrorKind::OutOfMemory)?;
    Ok((image, LinearCopy { region: Region::of(texture, 0, [0; 3], piece.region.size), ..*piece }))
}

/// ANGLE copies part of a block only if the source's size in texels is that of the whole destination,
/// even where each block becomes one texel.
fn alias_slot(alias: TextureFormat, source: &Region) -> Slot {
    let [width, height, _] = source.in_texels()[1];
    if source.is_ragged() { Slot::Exact(alias, [width, height]) } else { Slot::Texture(alias) }
}

/// The bytes are in `format`, which may differ from the texture's in the order of its channels.
pub fn upload(
    recorder: &mut Recorder,
    format: ColorFormat,
    piece: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    if recorder.context.driver.faults.needs_whole_uploads(format) {
        return Ok(transfer::upload_blocks_at_once(recorder, source, piece, texture)?);
    }
    if format.is_compressed() {
        transfer::upload_blocks(recorder, source, piece, texture);
        return Ok(());
    }
    let destination = Destination::of(texture, &piece.region);
    Ok(transfer::upload(recorder, source, piece.rows(), Pixel::swapping(format), destination)?)
}

fn swap_on_cpu(
    recorder: &mut Recorder,
    format: ColorFormat,
    piece: &LinearCopy,
    texture: Texture,
    bytes: &[u8],
) -> Result {
    let (rows, to) = (piece.rows(), Destination::of(texture, &piece.region));
    let tight = Rows::tight(rows.bytes, rows.count);
    let swap = |recorder: &mut Recorder, memory: &mut [u8]| {
        for (index, row) in (0..).zip(memory.chunks_exact_mut(rows.bytes)) {
            let (from, to) = (bytes[rows.row(index)].as_chunks().0, row.as_chunks_mut().0);
            for (from, to) in from.iter().zip(to) {
                // Masks and shifts vectorise on every CPU, and a byte swap does not.
                let word = u32::from_le_bytes(*from);
                *to = (word & 0xFF00_FF00 | (word & 0x00FF_00FF).rotate_left(16)).to_le_bytes();
            }
        }
        transfer::upload(recorder, Source::Bytes(memory), tight, Pixel::color(format), to)
    };
    Ok(reuse::with_memory(recorder, Slot::Memory(4), tight.span().end, swap)?)
}
