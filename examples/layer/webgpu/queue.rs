//! Runs commands on the context.

use anyhow::{Result, bail};
use stencilblit::glow::HasContext;
use stencilblit::pipeline::{self, BufferUsages, TextureUsages};
use stencilblit::{DataSize, Layout, Place, ReadCopy, Sink, Source, TextureFormat, WriteCopy};

use super::encoder::Command;
use super::pass::Step;
use super::{Buffer, CommandBuffer, Device, Texture, TextureView};

/// `GPUQueue`
pub struct Queue<'a>(pub(super) &'a mut Device);

impl Queue<'_> {
    /// `submit`. It stops at the first command that fails.
    pub fn submit(&mut self, buffers: impl IntoIterator<Item = CommandBuffer>) -> Result<()> {
        // The iterator is the caller's code, and may use another device.
        let buffers: Vec<_> = buffers.into_iter().collect();
        buffers.iter().try_for_each(|CommandBuffer(device, _)| device.check(self.0.id))?;
        self.0.current()?;
        let mut commands = buffers.into_iter().flat_map(|CommandBuffer(_, commands)| commands);
        commands.try_for_each(|command| self.0.run(&command))?;
        self.0.collect_garbage();
        self.0.check_errors()
    }

    /// `writeBuffer`
    pub fn write_buffer(&mut self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        buffer.check(self.0.id, BufferUsages::COPY_DST)?;
        self.write_mapped(buffer, offset, bytes)
    }

    /// Stands in for filling a mapped range and `unmap`, so it needs no usage.
    pub fn write_mapped(&mut self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        buffer.check(self.0.id, BufferUsages::empty())?;
        let [offset, _] = buffer.check_range(offset, bytes.len() as u64)?;
        self.0.current()?;
        self.0.write_buffer(buffer, offset, bytes);
        Ok(())
    }

    /// `writeTexture`
    pub fn write_texture(
        &mut self,
        (texture, place): (&Texture, Place),
        (bytes, layout): (&[u8], Layout),
        extent: [u32; 3],
    ) -> Result<()> {
        texture.check(self.0.id, TextureUsages::COPY_DST)?;
        self.0.current()?;
        let copy = WriteCopy::new(&texture.host, place, layout, extent)?;
        copy.check_webgpu(DataSize::Bytes(bytes.len() as u64))?;
        self.0.overwrite(texture, copy.overwrites(), |device| {
            device.write(&copy, texture, Source::Bytes(bytes))
        })
    }

    /// `onSubmittedWorkDone`, waited for.
    pub fn wait(&mut self) -> Result<()> {
        self.0.current().map(|gl| unsafe { gl.finish() })
    }

    /// `mapAsync`, waited for: lends the buffer's contents to `look`.
    pub fn map<T>(&mut self, buffer: &Buffer, look: impl FnOnce(&[u8]) -> T) -> Result<T> {
        buffer.check(self.0.id, BufferUsages::MAP_READ)?;
        self.0.map(buffer, look)
    }

    /// Stands in for showing a canvas: the RGBA pixels of an 8-bit image, top row first. It needs no
    /// usage, since a canvas may be drawn to or only copied to.
    pub fn present(&mut self, view: &TextureView) -> Result<Vec<u8>> {
        use stencilblit::ColorFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb};
        let (texture, mip) = (&view.texture, view.inner.mips().start);
        texture.check(self.0.id, TextureUsages::empty())?;
        self.0.current()?;
        let TextureFormat::Color(
            format @ (Rgba8Unorm | Rgba8UnormSrgb | Bgra8Unorm | Bgra8UnormSrgb),
        ) = texture.descriptor().format
        else {
            bail!("a canvas has four 8-bit channels");
        };
        let place = Place { mip, origin: [0, 0, view.inner.layers().start], ..Place::default() };
        let [width, height, _] = texture.descriptor().mip_size(mip);
        let copy = ReadCopy::new(
            &texture.host,
            place,
            Layout::new(4 * width, height),
            [width, height, 1],
        )?;
        let mut pixels = vec![0; copy.required_size().try_into()?];
        self.0.read(&copy, texture, Sink::Bytes(&mut pixels))?;
        if format.is_bgra() {
            pixels.chunks_mut(4).for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(pixels)
    }
}

impl Device {
    fn run(&mut self, command: &Command) -> Result<()> {
        if !matches!(command, Command::CopyBuffer(..) | Command::ClearBuffer(..)) {
            self.upload_shadows();
        }
        match command {
            Command::CopyBuffer(source, destination, range) => {
                self.copy_buffer(source, destination, *range);
                Ok(())
            }
            Command::ClearBuffer(buffer, [offset, size]) => {
                self.write_buffer(buffer, *offset, &vec![0; usize::try_from(*size)?]);
                Ok(())
            }
            Command::Write(copy, buffer, texture) => {
                self.overwrite(texture, copy.overwrites(), |device| {
                    device.write(copy, texture, Source::Buffer(buffer.host.raw))
                })
            }
            Command::Read(copy, texture, buffer) => {
                self.shadows.forget(buffer.host.raw);
                self.read(copy, texture, Sink::Buffer(buffer.host.raw))
            }
            Command::Copy(copy, source, destination) => {
                self.initialise(source, source.each(copy.reads()))?;
                self.overwrite(
                    destination,
                    copy.overwrites(),
                    |Self { inner, context, .. }| unsafe {
                        Ok(inner.blitter().copy(
                            context.gl(),
                            copy,
                            source.host.raw,
                            destination.host.raw,
                        )?)
                    },
                )
            }
            Command::Pass(pass) => {
                self.with_zeros(pass, |device, zeroed| device.run_pass(zeroed, &pass.steps))
            }
            Command::Compute(pass) => {
                self.initialise_bound(pass.groups())?;
                unsafe {
                    let mut encoder = self.inner.begin_compute_pass(self.context.gl())?;
                    let outcome = pass.run(&mut encoder);
                    Ok(outcome.and(encoder.end())?)
                }
            }
        }
    }

    pub(super) fn run_pass(&mut self, pass: &pipeline::RenderPass, steps: &[Step]) -> Result<()> {
        unsafe {
            let mut encoder = self.inner.begin_render_pass(self.context.gl(), pass)?;
            let outcome = steps.iter().try_for_each(|step| step(&mut encoder));
            Ok(outcome.and(encoder.end())?)
        }
    }

    pub(super) fn write(
        &mut self,
        copy: &WriteCopy,
        texture: &Texture,
        source: Source<'_>,
    ) -> Result<()> {
        Ok(unsafe {
            self.inner.blitter().write(self.context.gl(), copy, texture.host.raw, source)
        }?)
    }

    fn read(&mut self, copy: &ReadCopy, texture: &Texture, sink: Sink<'_>) -> Result<()> {
        self.initialise(texture, texture.each(copy.reads()))?;
        Ok(unsafe { self.inner.blitter().read(self.context.gl(), copy, texture.host.raw, sink) }?)
    }
}
