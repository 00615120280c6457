//! Images with known contents, for checking and timing routes.

use glow::HasContext;

use super::parts::{Part, SMALL};
use super::pattern;
use crate::blitter::choice::Choice;
use crate::blitter::error::Result;
use crate::blitter::job::Surface;
use crate::blitter::routes;
use crate::blitter::run::{self, CopyFn, WriteFn};
use crate::gl::record::transfer::{self, Destination, Pixel};
use crate::gl::record::{Budget, Image, Recorder, Sink, Source, allocate, attach, clear};
use crate::gl::{State, Texture};
use crate::webgpu::copy::{LinearCopy, Region, Rows};
use crate::{Aspect, Layout, Place, Storage, Target, TextureCopy, TextureDescription};

/// What lies between the rows of linear memory.
const PADDING: u8 = 0xA5;

/// The outer error is a lost context or a lack of memory, which says nothing about a route. The
/// inner result is the check's verdict.
pub fn verdict<T>(outcome: Result<T>) -> Result<Result<T>> {
    match outcome {
        Err(why) if why.is_environmental() => Err(why),
        outcome => Ok(outcome),
    }
}

/// `twin` tells apart images that are otherwise alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Mip 0 of a 2D texture.
    Flat {
        size: [u32; 2],
        twin: u8,
    },
    /// The last two of three layers of mip 1 of an array.
    Layered {
        twin: u8,
    },
    Renderbuffer {
        size: [u32; 2],
        samples: u32,
        twin: u8,
    },
    /// A multisampled texture.
    Multisampled {
        samples: u32,
        twin: u8,
    },
}

impl Shape {
    /// A single-sampled image with one mip and layer.
    pub fn plain(surface: Surface, size: [u32; 2], twin: u8) -> Self {
        match surface {
            Surface::Texture => Self::Flat { size, twin },
            Surface::Renderbuffer => Self::Renderbuffer { size, samples: 1, twin },
        }
    }
}

/// Which kind of linear memory a copy goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    Bytes,
    Buffer,
}

impl Via {
    pub const BOTH: [Self; 2] = [Self::Bytes, Self::Buffer];
}

/// The part of an image that copies use.
#[derive(Clone, Copy)]
pub struct TestImage {
    pub texture: Texture,
    pub region: Region,
}

/// The test images of one storage format, each made on first use.
pub struct TestImages<'a, 'gl> {
    pub recorder: &'a mut Recorder<'gl>,
    pub storage: Storage,
    images: Vec<(Shape, Image, Region)>,
    buffer: Option<(glow::Buffer, usize)>,
    /// The seed of the last pattern. Each trial has a new one, so a route that does nothing fails.
    pub seed: u32,
}

impl<'gl> TestImages<'_, 'gl> {
    /// Lends an empty set to `work`, and deletes all that it made afterwards.
    pub fn with<T>(
        recorder: &mut Recorder<'gl>,
        storage: Storage,
        work: impl FnOnce(&mut TestImages<'_, 'gl>) -> Result<T>,
    ) -> Result<T> {
        let gl = recorder.gl;
        let mut set = TestImages { recorder, storage, images: Vec::new(), buffer: None, seed: 0 };
        let outcome = work(&mut set);
        set.images.into_iter().for_each(|(_, image, _)| unsafe { image.delete(gl) });
        set.buffer.inspect(|(buffer, _)| unsafe { gl.delete_buffer(*buffer) });
        outcome
    }

    /// A new image has undefined contents.
    pub fn get(&mut self, shape: Shape) -> Result<TestImage> {
        if let Some(&(_, image, region)) = self.images.iter().find(|each| each.0 == shape) {
            return Ok(TestImage { texture: image.texture, region });
        }
        let (target, [width, height], samples) = match shape {
            Shape::Flat { size, .. } => (Target::D2, size, 1),
            Shape::Layered { .. } => (Target::D2Array, SMALL, 1),
            Shape::Renderbuffer { size, samples, .. } => (Target::Renderbuffer, size, samples),
            Shape::Multisampled { samples, .. } => (Target::D2, SMALL, samples),
        };
        let mip = u32::from(matches!(shape, Shape::Layered { .. }));
        let size = [width << mip, height << mip, 1 + 2 * mip];
        let description = TextureDescription {
            mips: 1 + mip,
            samples,
            ..TextureDescription::new(target, self.storage.format(), size)
        };
        let place = Place { mip, origin: [0, 0, mip], aspect: Aspect::All };
        let region = Region::new(&description, place, [width, height, 1 + mip])?;
        let image = allocate::image(self.recorder, &region.texture, region.is_renderbuffer)?;
        self.images.push((shape, image, region));
        Ok(TestImage { texture: image.texture, region })
    }

    /// Sets every aspect of a texture to the pattern of `seed`, by a plain upload.
    pub fn upload(&mut self, TestImage { texture, region }: TestImage, seed: u32) -> Result {
        let (pixel, [width, height]) = (Pixel::whole(self.storage), region.area());
        let texels = pattern::whole(self.storage, region.size, seed);
        // WebGL2 takes some of these texels only from a buffer.
        let source = Source::Buffer(self.stage(&texels)?);
        let rows = Rows::tight(width as usize * pixel.bytes, height);
        for (index, layer) in region.layers().enumerate() {
            let (target, mip) = (region.gl_target(), region.mip);
            let destination = Destination { texture, target, mip, origin: [0, 0, layer] };
            let rows = Rows { offset: index * rows.span().len(), ..rows };
            transfer::upload(self.recorder, source, rows, pixel, destination)?;
        }
        Ok(self.recorder.check_errors()?)
    }

    /// Sets every sample of every aspect.
    pub fn clear(&mut self, image: TestImage, depth: f32, stencil: u8) -> Result {
        run::with_cleanup(self.recorder, |recorder| {
            recorder.claim(State::SCISSOR | State::RASTERIZER | State::DEPTH_STENCIL_MASKS);
            attach::region(recorder, glow::DRAW_FRAMEBUFFER, image.texture, &image.region);
            let gl = recorder.gl;
            unsafe {
                recorder.context.platform.set_scissor_test(gl, false);
                gl.stencil_mask(0xFF);
            }
            clear::depth_stencil(recorder, Some(depth), Some(stencil));
            Ok(())
        })
        .map_err(|error| error.kind)
    }

    /// The test buffer, starting with `bytes` and bound for unpacking.
    pub fn stage(&mut self, bytes: &[u8]) -> Result<glow::Buffer> {
        let gl = self.recorder.gl;
        if let Some((outgrown, _)) = self.buffer.take_if(|(_, size)| *size < bytes.len()) {
            unsafe { gl.delete_buffer(outgrown) };
        }
        let (buffer, _) = match self.buffer {
            Some(kept) => kept,
            None => {
                let buffer = allocate::buffer(self.recorder, bytes.len(), glow::STREAM_DRAW)?;
                *self.buffer.insert((buffer, bytes.len()))
            }
        };
        unsafe {
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer));
            gl.buffer_sub_data_u8_slice(glow::PIXEL_UNPACK_BUFFER, 0, bytes);
        }
        Ok(buffer)
    }

    /// Writes one aspect from the first of two sets of tight rows, and then `parts` from the second.
    pub fn write(
        &mut self,
        route: WriteFn,
        image: TestImage,
        (aspect, via): (Aspect, Via),
        tight: [&[u8]; 2],
        parts: &[Part],
    ) -> Result {
        // With parts, host bytes have padding too. Both sets are staged at once, and the first lies last,
        // where its last row has no padding and so is transferred alone.
        let (second, rows) =
            image.linear(aspect, if parts.is_empty() { via } else { Via::Buffer })?;
        let skipped = if parts.is_empty() { 0 } else { rows.pitch * rows.count as usize };
        let later = Rows { offset: rows.offset + skipped, ..rows };
        let layout = Layout { offset: later.offset as u64, ..second.layout };
        let whole = LinearCopy::of(second.region, layout)?;
        let (mut bytes, tight_rows) =
            (vec![PADDING; later.span().end], Rows::tight(rows.bytes, rows.count));
        tight_rows.copy(tight[0], later, &mut bytes);
        if !parts.is_empty() {
            tight_rows.copy(tight[1], rows, &mut bytes);
        }
        let source = match via {
            Via::Bytes => Source::Bytes(&bytes),
            Via::Buffer => Source::Buffer(self.stage(&bytes)?),
        };
        self.in_a_row(parts, |recorder, part| {
            let copy = part.map_or(whole, |part| second.part(image.part(aspect, part).region));
            route(recorder, &copy, image.texture, source)
        })
    }

    /// Reads one aspect of the first of two images of one shape, and then `parts` of the second over
    /// it. Returns tight rows. Any padding that a read changed follows.
    pub fn read(
        &mut self,
        choice: Choice,
        [first, second]: [TestImage; 2],
        (aspect, via): (Aspect, Via),
        parts: &[Part],
    ) -> Result<Vec<u8>> {
        let (whole, rows) = first.linear(aspect, via)?;
        let mut bytes = vec![PADDING; rows.span().end];
        let buffer = (via == Via::Buffer).then(|| self.stage(&bytes)).transpose()?;
        let mut sink = buffer.map_or(Sink::Bytes(&mut bytes), Sink::Buffer);
        let (route, snapshot) = (routes::read(choice.route), routes::copy(choice.snapshot));
        let is_exact = choice.route.storages().contains(&self.storage);
        self.in_a_row(parts, |recorder, part| {
            // With scratch of the image's own size a snapshot is a whole copy, which more drivers do
            // without rounding 24-bit depth.
            if !is_exact && first.region.area() == SMALL {
                recorder.tile = Some(SMALL);
            }
            let (copy, image) = match part {
                None => (whole, first),
                Some(part) => (whole.part(second.part(aspect, part).region), second),
            };
            route(recorder, &copy, image.texture, &mut sink, snapshot)
        })?;
        if buffer.is_some() {
            let (gl, target) = (self.recorder.gl, glow::PIXEL_UNPACK_BUFFER);
            unsafe { gl.bind_buffer(target, buffer) };
            unsafe { self.recorder.context.platform.read_buffer(gl, target, &mut bytes) };
        }
        let mut seen = Vec::new();
        for row in (0..rows.count).map(|index| rows.row(index)) {
            seen.extend(&bytes[row.clone()]);
            bytes[row].fill(PADDING);
        }
        seen.extend(bytes.into_iter().filter(|&byte| byte != PADDING));
        Ok(seen)
    }

    /// Copies the first layer of one image, and then `parts` of a second, to the first layer of `to`.
    pub fn copy(
        &mut self,
        route: CopyFn,
        ([first, second], to): ([TestImage; 2], TestImage),
        aspect: Aspect,
        parts: &[Part],
    ) -> Result {
        let whole = Part { size: to.region.area(), ..Part::WHOLE };
        self.in_a_row(parts, |recorder, part| {
            let (from, part) = part.map_or((first, whole), |part| (second, part));
            let [source, destination] =
                [from.part(aspect, part.source()), to.part(aspect, part)].map(|end| end.region);
            route(recorder, &TextureCopy { source, destination }, from.texture, to.texture)
        })
    }

    /// Runs `copy` for the whole and then for each part, with as little between them as a batch has.
    fn in_a_row(
        &mut self,
        parts: &[Part],
        mut copy: impl FnMut(&mut Recorder, Option<Part>) -> Result,
    ) -> Result {
        self.run(|recorder| {
            copy(recorder, None)?;
            parts.iter().try_for_each(|&part| {
                attach::release_textures(recorder);
                recorder.tile = None;
                let budget = recorder.context.scratch.budget;
                let narrow = part.scratch_side.map(|side| Budget::new(budget.bytes, side));
                recorder.context.scratch.budget = narrow.unwrap_or(budget);
                let outcome = copy(recorder, Some(part));
                recorder.context.scratch.budget = budget;
                outcome
            })
        })
    }

    /// Our own images need no inspection, which in a browser would be most of the time.
    pub fn run(&mut self, route: impl FnOnce(&mut Recorder) -> Result) -> Result {
        run::with_cleanup(self.recorder, route).map_err(|error| error.kind)
    }
}

impl TestImage {
    /// The whole of one aspect, and the rows of all its layers. Unlike a `ReadCopy`, this can be
    /// 24-bit depth. Host bytes are tight, and a buffer has an offset and WebGPU's padding.
    pub fn linear(&self, aspect: Aspect, via: Via) -> Result<(LinearCopy, Rows)> {
        let (region, [width, height, layers]) =
            (Region { aspect, ..self.region }, self.region.size);
        let bytes = width * region.texture.format.aspect_bytes(aspect);
        let layout = match via {
            Via::Bytes => Layout::new(bytes, height),
            Via::Buffer => {
                Layout { offset: 256, ..Layout::new(bytes.next_multiple_of(256), height) }
            }
        };
        let copy = LinearCopy::of(region, layout)?;
        Ok((copy, Rows { count: height * layers, ..copy.rows() }))
    }

    /// A part of the first layer.
    fn part(
        self,
        aspect: Aspect,
        Part { corner: [x, y], size: [width, height], .. }: Part,
    ) -> Self {
        let origin = [x, y, self.region.origin[2]];
        Self { region: Region { aspect, origin, size: [width, height, 1], ..self.region }, ..self }
    }
}
