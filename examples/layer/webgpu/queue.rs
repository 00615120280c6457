//! Runs commands on the context.

use anyhow::{Context as _, Result};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::{self, BufferUsages, TextureUsages};
use stencilblit::{Blitter, DataSize, Error, Layout, Place, Sink, Source, State, WriteCopy};

use super::encoder::Command;
use super::pass::Step;
use super::texels::Texels;
use super::transfer::RGBA8;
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
        let size = DataSize::Bytes(bytes.len() as u64);
        if let Some(texels) = Texels::new(texture, place, extent)? {
            let rows = texels.rows(layout, size)?;
            return self.0.overwrite(&rows.texels, |device| device.upload_bytes(&rows, bytes));
        }
        let copy = WriteCopy::new(&texture.description()?, place, layout, extent)?;
        copy.check_webgpu(size)?;
        self.0.write(&copy, texture, Source::Bytes(bytes))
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

    /// Stands in for showing a canvas: the RGBA pixels of an 8-bit attachment, top row first.
    pub fn present(&mut self, view: &TextureView) -> Result<Vec<u8>> {
        view.texture.check(self.0.id, TextureUsages::RENDER_ATTACHMENT)?;
        self.0.current()?;
        let (descriptor, mip) = (view.texture.descriptor(), view.inner.mips().start);
        let place = Place { mip, origin: [0, 0, view.inner.layers().start], ..Place::default() };
        let [width, height, _] = descriptor.mip_size(mip);
        let image = Texels::new(&view.texture, place, [width, height, 1])?;
        let image =
            image.filter(|image| image.format.gl_transfer() == RGBA8 && descriptor.samples == 1);
        self.0.read_texels(&image.context("a canvas has one sample of four 8-bit channels")?)
    }
}

impl Device {
    fn run(&mut self, command: &Command) -> Result<()> {
        match command {
            Command::CopyBuffer(source, from, destination, [to, size]) => unsafe {
                let (gl, read, write) =
                    (self.context.gl(), glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER);
                gl.bind_buffer(read, Some(source.host.raw));
                gl.bind_buffer(write, Some(destination.host.raw));
                gl.copy_buffer_sub_data(read, write, *from, *to, *size);
                Ok(())
            },
            Command::ClearBuffer(buffer, [offset, size]) => {
                self.write_buffer(buffer, *offset, &vec![0; usize::try_from(*size)?]);
                Ok(())
            }
            Command::WriteColour(buffer, rows) => {
                self.overwrite(&rows.texels, |device| device.upload_buffer(rows, buffer))
            }
            Command::ReadColour(rows, buffer) => self.read_to_buffer(rows, buffer),
            Command::CopyColour(copy, source, destination) => {
                self.initialise(&source.texture, source.subresources())?;
                self.overwrite(destination, |device| unsafe {
                    Ok(device.pipelines.copy_color(device.context.gl(), copy)?)
                })
            }
            Command::Write(copy, buffer, texture) => {
                self.write(copy, texture, Source::Buffer(buffer.host.raw))
            }
            Command::Read(copy, texture, buffer) => {
                self.initialise(texture, texture.each(copy.reads()))?;
                self.blit(|blitter, gl| unsafe {
                    blitter.read(gl, copy, texture.host.raw, Sink::Buffer(buffer.host.raw))
                })
            }
            Command::Copy(copy, source, destination) => {
                self.initialise(source, source.each(copy.reads()))?;
                self.blit(|blitter, gl| unsafe {
                    blitter.copy(gl, copy, source.host.raw, destination.host.raw)
                })?;
                destination.mark_written(destination.each(copy.overwrites()));
                Ok(())
            }
            Command::Pass(pass) => {
                self.with_zeros(pass, |device, zeroed| device.run_pass(zeroed, &pass.steps))
            }
        }
    }

    pub(super) fn run_pass(&mut self, pass: &pipeline::RenderPass, steps: &[Step]) -> Result<()> {
        self.state.forget(State::FRAMEBUFFERS);
        unsafe {
            let mut encoder = self.pipelines.begin_render_pass(self.context.gl(), pass)?;
            let outcome = steps.iter().try_for_each(|step| step(&mut encoder));
            Ok(outcome.and(encoder.end())?)
        }
    }

    /// WebGPU copies whole mips, so what a copy overwrites never needs its clear. The other aspect
    /// still waits for its own.
    fn write(&mut self, copy: &WriteCopy, texture: &Texture, source: Source<'_>) -> Result<()> {
        self.blit(|blitter, gl| unsafe { blitter.write(gl, copy, texture.host.raw, source) })?;
        texture.mark_written(texture.each(copy.overwrites()));
        Ok(())
    }

    /// Runs a copy, and tells the cache what it changed, even if it failed.
    fn blit(
        &mut self,
        copy: impl FnOnce(&mut Blitter, &glow::Context) -> Result<(), Error>,
    ) -> Result<()> {
        let outcome = copy(&mut self.blitter, self.context.gl());
        self.state.forget(self.blitter.take_changed_state());
        Ok(outcome?)
    }
}
