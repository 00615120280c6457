//! Runs commands on the context.

use anyhow::{Result, ensure};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::{BufferUsages, TextureFormat, TextureUsages};
use stencilblit::{Blitter, DataSize, Error, Layout, Place, Sink, Source, WriteCopy};

use super::encoder::Command;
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
        let size = bytes.len() as u64;
        ensure!((offset | size).is_multiple_of(4), "{offset} or {size} is not a multiple of 4");
        ensure!(offset.saturating_add(size) <= buffer.host.size, "the write ends past the buffer");
        let gl = self.0.current()?;
        unsafe {
            gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer.host.raw));
            gl.buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, offset.try_into()?, bytes);
        }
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
        if let TextureFormat::Color(format) = texture.descriptor().format {
            return self.0.write_colour((texture, format, place), (bytes, layout), extent);
        }
        let copy = WriteCopy::new(&texture.description()?, place, layout, extent)?;
        copy.check_webgpu(DataSize::Bytes(bytes.len() as u64))?;
        self.0.write(&copy, texture, Source::Bytes(bytes))
    }

    /// `onSubmittedWorkDone`, waited for.
    pub fn wait(&mut self) -> Result<()> {
        self.0.current().map(|gl| unsafe { gl.finish() })
    }

    /// `mapAsync`, waited for: lends the buffer's contents to `look`.
    pub fn map<T>(&mut self, buffer: &Buffer, look: impl FnOnce(&[u8]) -> T) -> Result<T> {
        buffer.check(self.0.id, BufferUsages::MAP_READ)?;
        if buffer.host.size == 0 {
            return Ok(look(&[]));
        }
        let (gl, target) = (self.0.current()?, glow::COPY_READ_BUFFER);
        let (size, length) = (buffer.host.size.try_into()?, buffer.host.size.try_into()?);
        unsafe {
            gl.bind_buffer(target, Some(buffer.host.raw));
            let mapping = gl.map_buffer_range(target, 0, size, glow::MAP_READ_BIT);
            ensure!(!mapping.is_null(), "GL could not map the buffer");
            let outcome = look(std::slice::from_raw_parts(mapping, length));
            // `look` may have used another device.
            self.0.current()?.unmap_buffer(target);
            Ok(outcome)
        }
    }

    /// Stands in for showing a canvas: the RGBA pixels of an 8-bit attachment, top row first.
    pub fn present(&mut self, view: &TextureView) -> Result<Vec<u8>> {
        view.texture.check(self.0.id, TextureUsages::RENDER_ATTACHMENT)?;
        self.0.current()?;
        self.0.read_colour(view)
    }
}

impl Device {
    fn run(&mut self, command: &Command) -> Result<()> {
        match command {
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
            Command::Pass(pass) => self.run_pass(pass),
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
