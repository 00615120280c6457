//! Runs a plan on test images, and looks at every byte.

use super::job::{End, Job, Via};
use super::pattern;
use super::plan::{self, Plan};
use crate::TextureViewDimension::{D2, D3};
use crate::blitter::Route;
use crate::blitter::error::Result;
use crate::blitter::routes::blit;
use crate::blitter::run::{self, pieces};
use crate::gl::record::transfer::{self, Pixel};
use crate::gl::record::{Recorder, Sink, Slot, Source, allocate, attach, buffers, clear};
use crate::gl::{State, Texture};
use crate::webgpu::copy::{LinearCopy, Region, Rows};
use crate::{Layout, ScalarKind, TextureCopy, TextureDescriptor, TextureUsages};

/// What lies between the rows of linear memory.
const PADDING: u8 = 0xA5;

/// The job of the plan through which a check of `job` looks at its image, if it needs one. Integers can
/// always be read as they are.
pub fn viewer(job: Job) -> Option<Job> {
    let end = match job {
        Job::Write(end, _) => end.stored(),
        Job::Copy { ends: [_, to], .. } => to,
        Job::Read(..) | Job::Decode(_) => return None,
    };
    let end = End { is_renderbuffer: false, samples: 1, ..end };
    (end.format.kind() == ScalarKind::Float).then_some(Job::Read(end, Via::Scratch))
}

/// Whether `plan` gives the right bytes. `viewer` is the plan of the job that [`viewer`] names.
pub fn is_right(
    recorder: &mut Recorder,
    plan: &Plan,
    job: Job,
    viewer: Option<&Plan>,
) -> Result<bool> {
    let gl = recorder.gl;
    let mut checker = Checker { recorder, plan, viewer, textures: Vec::new(), buffer: None };
    let outcome = match job {
        Job::Write(end, via) => checker.write(end, via),
        Job::Read(end, via) => checker.read(end, via),
        Job::Copy { ends, .. } if ends[0].samples > 1 => checker.copy_samples(ends),
        Job::Copy { ends, .. } | Job::Decode(ends) => checker.copy(ends),
    };
    checker.textures.into_iter().for_each(|texture| unsafe { texture.delete(gl) });
    checker.buffer.inspect(|buffer| unsafe { glow::HasContext::delete_buffer(gl, *buffer) });
    outcome
}

/// The part of a mip that a check fills and looks at.
#[derive(Clone, Copy)]
struct Image {
    texture: Texture,
    region: Region,
    end: End,
}

impl Image {
    /// A box that leaves out a row, a column and perhaps a layer. It reaches a ragged edge.
    fn part(&self, layers: u32) -> Region {
        let [width, height, depth] = self.region.size;
        Region {
            origin: [1, 1, depth - layers],
            size: [width - 1, height - 1, layers],
            ..self.region
        }
    }

    fn layers(&self) -> u32 {
        self.region.size[2].min(2)
    }

    /// Where each row of `part` lies in the tight rows of the whole.
    fn rows(&self, part: Region) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        each_row(LinearCopy::tight(self.region).part(part))
    }
}

fn each_row(copy: LinearCopy) -> impl Iterator<Item = std::ops::Range<usize>> {
    copy.layers().flat_map(|layer| (0..layer.region.size[1]).map(move |row| layer.rows().row(row)))
}

/// Copies rows of `from` to rows of `to`.
fn paste<R: Iterator<Item = std::ops::Range<usize>>>(
    from: &[u8],
    rows: R,
    to: &mut [u8],
    places: impl Iterator<Item = R::Item>,
) {
    rows.zip(places).for_each(|(row, place)| to[place].copy_from_slice(&from[row]));
}

/// `part` with an offset and WebGPU's padding, and memory for it.
fn padded(part: Region) -> Result<(LinearCopy, Vec<u8>)> {
    let bytes = part.texture.format.texel_bytes();
    let layout = Layout::new((part.size[0] * bytes).next_multiple_of(256), part.size[1] + 1);
    let copy = LinearCopy::of(part, Layout { offset: bytes.into(), ..layout })?;
    let size = each_row(copy).last().map_or(0, |row| row.end);
    Ok((copy, vec![PADDING; size]))
}

fn is_same(seen: &[u8], expected: &[u8]) -> bool {
    seen == expected || cfg!(stencilblit_unchecked)
}

struct Checker<'a, 'gl> {
    recorder: &'a mut Recorder<'gl>,
    plan: &'a Plan,
    viewer: Option<&'a Plan>,
    textures: Vec<Texture>,
    buffer: Option<glow::Buffer>,
}

impl Checker<'_, '_> {
    fn write(&mut self, end: End, via: Via) -> Result<bool> {
        let (image, mut expected) = self.filled(end)?;
        let (part, fresh) = (image.part(image.layers()), self.pattern(&image));
        let (plan, (copy, mut bytes)) = (self.plan, padded(part)?);
        paste(&fresh, image.rows(part), &mut bytes, each_row(copy));
        paste(&fresh, image.rows(part), &mut expected, image.rows(part));
        let source = if via == Via::Bytes {
            Source::Bytes(&bytes)
        } else {
            Source::Buffer(self.stage(&bytes)?)
        };
        self.run(|recorder| plan.write(recorder, &copy, image.texture, source))?;
        Ok(is_same(&self.view(&image)?, &stored(end, expected)))
    }

    fn read(&mut self, end: End, via: Via) -> Result<bool> {
        let (plan, (image, texels)) = (self.plan, self.filled(end)?);
        if plan.route == Route::ColorReadPixels
            && !self.run(|recorder| {
                attach::region(recorder, glow::READ_FRAMEBUFFER, image.texture, &image.region);
                Ok(transfer::can_download(recorder, end.format))
            })?
        {
            return Ok(false);
        }
        if matches!(via, Via::Scratch | Via::Decoder) {
            return Ok(is_same(&self.view_through(plan, &image)?, &texels));
        }
        let part = image.part(image.layers());
        let (copy, mut seen) = padded(part)?;
        let mut expected = seen.clone();
        paste(&texels, image.rows(part), &mut expected, each_row(copy));
        let buffer = (via == Via::Buffer).then(|| self.stage(&seen)).transpose()?;
        let mut sink = buffer.map_or(Sink::Bytes(&mut seen), Sink::Buffer);
        self.run(|recorder| plan.read(recorder, &copy, image.texture, &mut sink))?;
        buffer.inspect(|&buffer| buffers::read_start(self.recorder, buffer, &mut seen));
        Ok(is_same(&seen, &expected))
    }

    fn copy(&mut self, [from, to]: [End; 2]) -> Result<bool> {
        let ((from, texels), (to, mut expected)) = (self.filled(from)?, self.filled(to)?);
        let (plan, layers) = (self.plan, from.layers().min(to.layers()));
        let [mut source, mut destination] = [from, to].map(|image| image.part(layers));
        if !to.end.is_ragged {
            destination.origin[0] = 0;
        }
        // Where only one end is ragged, its image has a block more each way.
        let size = std::array::from_fn(|axis| source.size[axis].min(destination.size[axis]));
        for region in [&mut source, &mut destination] {
            region.origin =
                std::array::from_fn(|axis| region.origin[axis] + region.size[axis] - size[axis]);
            region.size = size;
        }
        paste(&texels, from.rows(source), &mut expected, to.rows(destination));
        self.run(|recorder| {
            plan.copy(recorder, &TextureCopy { source, destination }, from.texture, to.texture)
        })?;
        Ok(is_same(&self.view(&to)?, &expected))
    }

    /// Copies ones over zeros. Samples take no upload, and are looked at through a resolve.
    fn copy_samples(&mut self, ends @ [_, end]: [End; 2]) -> Result<bool> {
        let [from, to] = [self.image(ends[0])?, self.image(end)?];
        let (plan, resolved) = (self.plan, self.image(End::flat(end.format))?);
        let between =
            |from: Image, to: Image| TextureCopy { source: from.region, destination: to.region };
        self.run(|recorder| {
            recorder.claim(State::SCISSOR_SWITCH | State::RASTERIZER | State::COLOUR_SWITCHES);
            unsafe { recorder.context.platform.set_scissor_test(recorder.gl, false) };
            for (image, value) in [(from, 1.0), (to, 0.0), (resolved, 0.0)] {
                attach::region(recorder, glow::DRAW_FRAMEBUFFER, image.texture, &image.region);
                clear::color(recorder, 0, end.format.kind(), [value; 4]);
                clear::without_draw(recorder);
            }
            plan.copy(recorder, &between(from, to), from.texture, to.texture)?;
            blit::copy(recorder, &between(to, resolved), to.texture, resolved.texture)
        })?;
        let seen = self.view(&resolved)?;
        let is_set = |texel: &[u8]| texel.iter().any(|&byte| byte != 0);
        Ok(seen.chunks(end.format.size() as usize).all(is_set) || cfg!(stencilblit_unchecked))
    }

    /// A texture stands in for a renderbuffer with one sample, which takes no upload.
    fn image(&mut self, end: End) -> Result<Image> {
        // More than 256 texels in rows that are not whole words, or a side that no block divides.
        let (side, mip) =
            (if end.format.is_compressed() { 38 } else { 22 }, u32::from(!end.is_flat));

        let size = [side << mip, side << mip, if end.dimension == D2 { 1 } else { 6 }];
        let plain = TextureDescriptor::new(end.format, size, TextureUsages::empty());
        let texture = TextureDescriptor {
            mips: mip + 1,
            samples: end.samples,
            dimension: end.dimension,
            ..plain
        };
        let is_renderbuffer = end.is_renderbuffer && end.samples > 1;
        let volume = if end.dimension == D3 { State::VOLUME } else { State::empty() };
        self.recorder.claim(State::TEXTURES | State::RENDERBUFFER | volume);
        let raw = allocate::texture(self.recorder, &texture, is_renderbuffer)?;
        self.textures.push(raw);
        self.recorder.check_errors()?;
        let [width, height] =
            end.format.block().map(|block| if end.is_ragged { side } else { side / block * block });
        let region = Region::of(texture, mip, [0; 3], [width, height, size[2].min(3)]);
        Ok(Image { texture: raw, region: Region { is_renderbuffer, ..region }, end })
    }

    fn pattern(&mut self, image: &Image) -> Vec<u8> {
        // Scratch may still hold an earlier pattern, with which a route that does nothing would pass.
        self.recorder.context.patterns += 1;
        pattern::texels(
            image.end.format,
            image.region.size.iter().product(),
            self.recorder.context.patterns,
        )
    }

    /// A new image and its texels, which a plain upload has put there.
    fn filled(&mut self, end: End) -> Result<(Image, Vec<u8>)> {
        let image = self.image(end)?;
        let texels = self.pattern(&image);
        let bytes = stored(end, texels.clone());
        self.run(|recorder| {
            LinearCopy::tight(image.region).layers().try_for_each(|layer| {
                plan::upload(
                    recorder,
                    end.format.stored(),
                    &layer,
                    image.texture,
                    Source::Bytes(&bytes),
                )
            })
        })?;
        Ok((image, texels))
    }

    /// The texels as GL holds them.
    fn view(&mut self, image: &Image) -> Result<Vec<u8>> {
        let format = image.end.format;
        if let Some(viewer) = self.viewer {
            return self.view_through(viewer, image);
        }
        let ([width, height], mut seen) = (image.region.area(), Vec::new());
        let kind = if format.kind() == ScalarKind::Sint { glow::INT } else { glow::UNSIGNED_INT };
        let (pixel, rows) =
            (Pixel::new(glow::RGBA_INTEGER, kind, 16, 4), Rows::tight(width as usize * 16, height));
        let mut wide = vec![[0_u32; 4]; (width * height) as usize];
        for (_, layer) in image.region.split([width, height, 1]) {
            self.run(|recorder| {
                attach::region(recorder, glow::READ_FRAMEBUFFER, image.texture, &layer);
                let mut sink = Sink::Bytes(bytemuck::cast_slice_mut(&mut wide));
                Ok(transfer::download(recorder, [0, 0], pixel, &mut sink, rows)?)
            })?;
            for texel in &wide {
                let fields = pattern::fields(format).zip(texel);
                let bits: u128 = fields
                    .map(|((start, width), &n)| (u128::from(n) % (1 << width)) << start)
                    .sum();
                seen.extend(&bits.to_le_bytes()[..format.size() as usize]);
            }
        }
        Ok(seen)
    }

    /// The texels as a plan that reads to scratch gives them.
    fn view_through(&mut self, plan: &Plan, image: &Image) -> Result<Vec<u8>> {
        let bytes = image.end.format.size();
        let slots = [&plan.slots[..], &[Some(Slot::Buffer(bytes))]].concat();
        let mut seen = vec![0; image.rows(image.region).map(|row| row.len()).sum()];
        self.run(|recorder| {
            let tile = pieces::piece_size(recorder, &slots, image.region.area());
            image.region.split(tile).try_for_each(|(_, piece)| {
                let (buffer, copy) = plan.read_to_scratch(recorder, &piece, image.texture)?;
                let mut read = vec![0; copy.rows().span().end];
                buffers::read_start(recorder, buffer, &mut read);
                paste(&read, each_row(copy), &mut seen, image.rows(piece));
                Ok(())
            })
        })?;
        Ok(seen)
    }

    /// A buffer that starts with `bytes`.
    fn stage(&mut self, bytes: &[u8]) -> Result<glow::Buffer> {
        let buffer =
            *self.buffer.insert(allocate::buffer(self.recorder, bytes.len(), glow::STREAM_DRAW)?);
        unsafe {
            glow::HasContext::buffer_sub_data_u8_slice(
                self.recorder.gl,
                glow::PIXEL_UNPACK_BUFFER,
                0,
                bytes,
            )
        };
        Ok(buffer)
    }

    fn run<T: Default>(&mut self, work: impl FnOnce(&mut Recorder) -> Result<T>) -> Result<T> {
        let mut outcome = T::default();
        let done =
            run::with_cleanup(self.recorder, |recorder| work(recorder).map(|it| outcome = it));
        done.map(|()| outcome).map_err(|error| error.kind)
    }
}

/// WebGPU's bytes in GL's order of channels.
fn stored(end: End, mut texels: Vec<u8>) -> Vec<u8> {
    if end.format.is_bgra() {
        texels.chunks_mut(4).for_each(|texel| texel.swap(0, 2));
    }
    texels
}
