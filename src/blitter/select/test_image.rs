//! A texture with known contents, for checking and timing routes.

use glow::HasContext;

use crate::blitter::error::{Error, ErrorKind, Result};
use crate::blitter::handles::{Sink, Source};
use crate::blitter::record::run::{self, CopyFn, ReadFn, WriteFn};
use crate::blitter::record::transfer::{self, Destination, Pixel};
use crate::blitter::record::{Image, Recorder, allocate};
use crate::blitter::routes;
use crate::copy::{LinearCopy, Rows};
use crate::gl::{Features, State};
use crate::{Aspect, Layout, Storage, Target, TextureCopy, TextureDescription};

pub struct TestImage {
    pub description: TextureDescription,
    image: Image,
    /// Holds one aspect, in tight rows.
    buffer: glow::Buffer,
}

/// Which kind of linear memory a trial goes through.
#[derive(Clone, Copy)]
pub enum Via {
    Bytes,
    Buffer,
}

impl TestImage {
    /// Lends a new image, with undefined contents, to `work`.
    pub fn with<T>(
        recorder: &mut Recorder,
        features: Features,
        storage: Storage,
        [width, height]: [u32; 2],
        work: impl FnOnce(&mut Recorder, &Self) -> Result<T>,
    ) -> Result<T> {
        let as_texture =
            storage != Storage::Stencil8 || features.contains(Features::TEXTURE_STENCIL8);
        let target = if as_texture { Target::D2 } else { Target::Renderbuffer };
        let description = TextureDescription::new(target, storage.format(), [width, height, 1]);
        description.validate()?;
        let image =
            allocate::depth_stencil(recorder, description.gl_target(), storage, description.size)?;
        let outcome =
            allocate::buffer(recorder, (width as usize * 4).saturating_mul(height as usize))
                .and_then(|buffer| {
                    let outcome = work(recorder, &Self { description, image, buffer });
                    unsafe { recorder.gl.delete_buffer(buffer) };
                    outcome
                });
        unsafe { image.delete(recorder.gl) };
        outcome
    }

    fn texels(&self) -> impl Iterator<Item = u32> + use<> {
        0..self.description.size[0].saturating_mul(self.description.size[1])
    }

    pub fn pattern(&self, aspect: Aspect, salt: u8) -> Vec<u8> {
        if aspect == Aspect::Stencil { self.stencil(salt) } else { self.depth(salt) }
    }

    /// Stencil bytes in which any 256 in a row hold every value. `salt` changes each of them.
    fn stencil(&self, salt: u8) -> Vec<u8> {
        self.texels().map(|index| index.to_le_bytes()[0].wrapping_mul(167) ^ salt).collect()
    }

    /// Depth in its transfer type, differing from texel to texel in high and low bits alike.
    fn depth(&self, salt: u8) -> Vec<u8> {
        let storage = self.description.storage;
        let texel = |index: u32| {
            let noise = (index + u32::from(salt)).wrapping_mul(0x9E37_79B9);
            match storage {
                // Floats from 2^-15 up to 1/2.
                _ if storage.is_float() => 0x3800_0000 + noise % 0x0700_0000,
                Storage::Depth16 => noise >> 16,
                _ => noise & !0xFF,
            }
        };
        let size = Pixel::depth(storage).bytes;
        self.texels().flat_map(|index| texel(index).to_le_bytes().into_iter().take(size)).collect()
    }

    /// Sets every aspect to the pattern of `salt`, by an upload wherever GL has one.
    pub fn fill(&self, recorder: &mut Recorder, salt: u8) -> Result {
        let TextureDescription { storage, target, size: [width, height, _], .. } = self.description;
        let (depth, stencil) = (self.depth(salt), self.stencil(salt));
        let both = depth.chunks(4).zip(&stencil);
        let texels: Vec<u8> = match storage {
            _ if target == Target::Renderbuffer => {
                return self.write(
                    recorder,
                    routes::BIT_PLANES.run,
                    Aspect::Stencil,
                    Via::Bytes,
                    &stencil,
                );
            }
            Storage::Stencil8 => stencil,
            Storage::Depth24Stencil8 => both.flat_map(|(d, &s)| [s, d[1], d[2], d[3]]).collect(),
            Storage::Depth32FStencil8 => {
                both.flat_map(|(d, &s)| [d[0], d[1], d[2], d[3], s, 0, 0, 0]).collect()
            }
            _ => depth,
        };
        // Not from host bytes: on WebGL2 `upload` would stage them in scratch, and a survey's
        // image is larger than the budget allows for.
        let (pixel, staging) = (Pixel::whole(storage), allocate::buffer(recorder, texels.len())?);
        unsafe { recorder.gl.buffer_sub_data_u8_slice(glow::PIXEL_UNPACK_BUFFER, 0, &texels) };
        let rows = Rows::tight(width as usize * pixel.bytes, height);
        let outcome = transfer::upload(
            recorder,
            Source::Buffer(staging),
            rows,
            pixel,
            Destination::corner(self.image.texture),
        );
        unsafe { recorder.gl.delete_buffer(staging) };
        outcome.and(recorder.check_errors())
    }

    /// The whole of one aspect. Unlike a `ReadCopy`, this can be 24-bit depth.
    fn linear(&self, aspect: Aspect) -> Result<LinearCopy> {
        let TextureDescription { storage, size, .. } = self.description;
        let layout = Layout::new(size[0] * storage.aspect_bytes(aspect), size[1]);
        Ok(LinearCopy::new(&self.description, aspect.into(), layout, size)?)
    }

    pub fn write(
        &self,
        recorder: &mut Recorder,
        route: WriteFn,
        aspect: Aspect,
        via: Via,
        bytes: &[u8],
    ) -> Result {
        let source = match via {
            Via::Bytes => Source::Bytes(bytes),
            Via::Buffer => {
                self.bind_buffer(recorder);
                unsafe {
                    recorder.gl.buffer_sub_data_u8_slice(glow::PIXEL_UNPACK_BUFFER, 0, bytes)
                };
                Source::Buffer(self.buffer)
            }
        };
        run::write(recorder, route, &self.linear(aspect)?, self.image.texture, source).map_err(kind)
    }

    pub fn read(
        &self,
        recorder: &mut Recorder,
        route: (ReadFn, CopyFn),
        aspect: Aspect,
        via: Via,
    ) -> Result<Vec<u8>> {
        let copy = self.linear(aspect)?;
        let mut bytes = vec![0; copy.rows().span().end];
        let sink = match via {
            Via::Bytes => Sink::Bytes(&mut bytes),
            Via::Buffer => Sink::Buffer(self.buffer),
        };
        run::read(recorder, route, &copy, self.image.texture, sink).map_err(kind)?;
        if let Via::Buffer = via {
            self.bind_buffer(recorder);
            unsafe {
                recorder.device.driver.platform.read_buffer(
                    recorder.gl,
                    glow::PIXEL_UNPACK_BUFFER,
                    &mut bytes,
                )
            };
            recorder.check_errors()?;
        }
        Ok(bytes)
    }

    pub fn copy_to(&self, recorder: &mut Recorder, route: CopyFn, other: &Self) -> Result {
        let whole = (&self.description, Aspect::All.into());
        let copy = TextureCopy::new(whole, whole, self.description.size)?;
        run::copy(recorder, route, &copy, [self.image.texture, other.image.texture]).map_err(kind)
    }

    fn bind_buffer(&self, recorder: &mut Recorder) {
        recorder.claim(State::UNPACK);
        unsafe { recorder.gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(self.buffer)) };
    }
}

fn kind(error: Error) -> ErrorKind {
    error.kind
}
