//! The three copy commands of wgpu-hal, on its own kinds of buffer and texture.

use glow::HasContext;

use super::join_aspects;
use crate::gl::{IS_WEBGL, int};
use crate::webgpu::copy::LinearCopy;
use crate::{
    Blitter, Error, ErrorKind, Layout, Place, ReadCopy, Sink, Texture, TextureCopy,
    TextureDescription, WriteCopy,
};

/// A texture or renderbuffer, with what [`describe`](super::describe) says of it.
pub type Image = (Texture, TextureDescription);

/// The memory behind a buffer of wgpu-hal's GL backend.
#[derive(Debug)]
pub struct Buffer<'a> {
    /// The GL buffer, if there is one.
    pub raw: Option<glow::Buffer>,
    /// The target that `raw` was made with. WebGL allows no pixel transfer with an
    /// `ELEMENT_ARRAY_BUFFER`, so there such a copy goes through host memory, waits for the GPU,
    /// and leaves `COPY_READ_BUFFER` unbound.
    pub target: u32,
    /// The contents, if there is no GL buffer.
    pub data: &'a mut [u8],
}

/// `copy_buffer_to_texture`. Each region is a place, a layout and an extent.
///
/// # Safety
/// As for [`Blitter::write`].
pub unsafe fn write(
    blitter: &mut Blitter,
    gl: &glow::Context,
    mut source: Buffer<'_>,
    (texture, description): &Image,
    regions: impl IntoIterator<Item = (Place, Layout, [u32; 3])>,
) -> Result<(), Error> {
    let copies = regions.into_iter().map(|(place, layout, size)| {
        WriteCopy::new(description, place, layout, size).map(|copy| copy.0)
    });
    let run = |copies: &[LinearCopy], memory: Sink<'_>| unsafe {
        blitter.batch(gl, |batch| {
            let write = |&copy| batch.write(&WriteCopy(copy), *texture, memory.as_source());
            copies.iter().try_for_each(write)
        })
    };
    unsafe { source.lend(gl, copies.collect::<Result<_, _>>()?, Access::Read, run) }
}

/// `copy_texture_to_buffer`. Each region is a place, a layout and an extent.
///
/// # Safety
/// As for [`Blitter::read`].
pub unsafe fn read(
    blitter: &mut Blitter,
    gl: &glow::Context,
    (texture, description): &Image,
    mut sink: Buffer<'_>,
    regions: impl IntoIterator<Item = (Place, Layout, [u32; 3])>,
) -> Result<(), Error> {
    let copies = regions.into_iter().map(|(place, layout, size)| {
        ReadCopy::new(description, place, layout, size).map(|copy| copy.0)
    });
    let run = |copies: &[LinearCopy], mut memory: Sink<'_>| unsafe {
        blitter.batch(gl, |batch| {
            copies.iter().try_for_each(|&copy| {
                let sink = match &mut memory {
                    Sink::Bytes(bytes) => Sink::Bytes(bytes),
                    Sink::Buffer(buffer) => Sink::Buffer(*buffer),
                };
                batch.read(&ReadCopy(copy), *texture, sink)
            })
        })
    };
    unsafe { sink.lend(gl, copies.collect::<Result<_, _>>()?, Access::Write, run) }
}

/// `copy_texture_to_texture`. Each region is the source's place, the destination's and an extent.
///
/// wgpu-hal keeps no sample count, so a renderbuffer's is asked of GL, which leaves `RENDERBUFFER`
/// unbound.
///
/// # Safety
/// As for [`Blitter::copy`].
pub unsafe fn copy(
    blitter: &mut Blitter,
    gl: &glow::Context,
    source: &Image,
    destination: &Image,
    regions: impl IntoIterator<Item = (Place, Place, [u32; 3])>,
) -> Result<(), Error> {
    let [from, to] = [source, destination].map(|image| unsafe { with_samples(gl, image) });
    let describe = |(start, end, size)| TextureCopy::new((&from, start), (&to, end), size);
    let mut copies = regions.into_iter().map(describe).collect::<Result<_, _>>()?;
    join_aspects(&mut copies);
    unsafe {
        blitter.batch(gl, |batch| {
            copies.iter().try_for_each(|copy| batch.copy(copy, source.0, destination.0))
        })
    }
}

/// # Safety
/// `gl` is current.
unsafe fn with_samples(gl: &glow::Context, &(texture, description): &Image) -> TextureDescription {
    match texture {
        Texture::Renderbuffer(raw) if unsafe { gl.is_renderbuffer(raw) } => unsafe {
            let target = glow::RENDERBUFFER;
            gl.bind_renderbuffer(target, Some(raw));
            let samples = gl.get_renderbuffer_parameter_i32(target, glow::RENDERBUFFER_SAMPLES);
            gl.bind_renderbuffer(target, None);
            TextureDescription { samples: samples.max(1).cast_unsigned(), ..description }
        },
        _ => description,
    }
}

/// What a command does to its buffer.
#[derive(PartialEq)]
enum Access {
    Read,
    Write,
}

impl Buffer<'_> {
    /// Calls `run` with memory that the blitter can use, and with `copies` as they lie in it.
    ///
    /// # Safety
    /// `gl` is current.
    unsafe fn lend(
        &mut self,
        gl: &glow::Context,
        mut copies: Vec<LinearCopy>,
        access: Access,
        run: impl FnOnce(&[LinearCopy], Sink<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let raw = match self.raw {
            None => return run(&copies, Sink::Bytes(self.data)),
            Some(raw) if IS_WEBGL && self.target == glow::ELEMENT_ARRAY_BUFFER => raw,
            Some(raw) => return run(&copies, Sink::Buffer(raw)),
        };
        if !unsafe { gl.is_buffer(raw) } {
            return Err(ErrorKind::NoSuchBuffer.into());
        }
        let start = copies.iter().map(|copy| copy.layout.offset).min().unwrap_or(0);
        let end = copies.iter().map(|copy| copy.end).max().unwrap_or(0);
        for copy in &mut copies {
            copy.layout.offset -= start;
            copy.end -= start;
        }
        // This target takes any kind of buffer, and is no part of the vertex array's state.
        let target = glow::COPY_READ_BUFFER;
        unsafe { gl.bind_buffer(target, Some(raw)) };
        let size = unsafe { gl.get_buffer_parameter_i32(target, glow::BUFFER_SIZE) };
        let size = size.try_into().unwrap_or(0);
        let outcome = match usize::try_from(end - start) {
            Ok(length) if end <= size => unsafe {
                // A read needs the old contents too, since it keeps the padding between rows.
                let mut bytes = vec![0; length];
                gl.get_buffer_sub_data(target, int(start), &mut bytes);
                run(&copies, Sink::Bytes(&mut bytes)).inspect(|()| {
                    if access == Access::Write {
                        gl.bind_buffer(target, Some(raw));
                        gl.buffer_sub_data_u8_slice(target, int(start), &bytes);
                    }
                })
            },
            _ => Err(ErrorKind::DataTooShort { needed: end, size }.into()),
        };
        unsafe { gl.bind_buffer(target, None) };
        outcome
    }
}
