//! Validates and records commands. There is no GL here.

use std::sync::Arc;

use anyhow::{Result, ensure};
use stencilblit::pipeline::{BufferUsages, ColorCopy, Limits, TextureUsages};
use stencilblit::{Capabilities, DataSize, Layout, Place, ReadCopy, TextureCopy, WriteCopy};

use super::pass::Pass;
use super::resources::DeviceId;
use super::texels::{Rows, Texels};
use super::{Buffer, Texture};

pub(super) enum Command {
    /// The source and its offset, the destination and its offset, and the size.
    CopyBuffer(Buffer, i32, Buffer, [i32; 2]),
    /// The offset and the size.
    ClearBuffer(Buffer, [i32; 2]),
    WriteColour(Buffer, Rows),
    ReadColour(Rows, Buffer),
    CopyColour(ColorCopy, Texels, Texels),
    Write(WriteCopy, Buffer, Texture),
    Read(ReadCopy, Texture, Buffer),
    Copy(TextureCopy, Texture, Texture),
    Pass(Pass),
}

/// `GPUCommandBuffer`. It keeps its resources alive.
pub struct CommandBuffer(pub(super) DeviceId, pub(super) Vec<Command>);

/// `GPUCommandEncoder`. A command that fails validation is not recorded.
pub struct CommandEncoder {
    pub(super) device: DeviceId,
    capabilities: Arc<Capabilities>,
    pub(super) limits: Limits,
    commands: Vec<Command>,
}

impl CommandEncoder {
    pub(super) fn new(device: DeviceId, capabilities: Arc<Capabilities>, limits: Limits) -> Self {
        Self { device, capabilities, limits, commands: Vec::new() }
    }

    /// `copyBufferToBuffer`, between two buffers and their offsets.
    pub fn copy_buffer_to_buffer(
        &mut self,
        (source, from): (&Buffer, u64),
        (destination, to): (&Buffer, u64),
        size: u64,
    ) -> Result<()> {
        source.check(self.device, BufferUsages::COPY_SRC)?;
        destination.check(self.device, BufferUsages::COPY_DST)?;
        ensure!(source.host != destination.host, "a buffer cannot be copied to itself");
        let ([from, _], to) = (source.check_range(from, size)?, destination.check_range(to, size)?);
        self.record(Command::CopyBuffer(source.clone(), from, destination.clone(), to))
    }

    /// `clearBuffer`
    pub fn clear_buffer(&mut self, buffer: &Buffer, offset: u64, size: u64) -> Result<()> {
        buffer.check(self.device, BufferUsages::COPY_DST)?;
        self.record(Command::ClearBuffer(buffer.clone(), buffer.check_range(offset, size)?))
    }

    /// `copyBufferToTexture`
    pub fn copy_buffer_to_texture(
        &mut self,
        (buffer, layout): (&Buffer, Layout),
        (texture, place): (&Texture, Place),
        extent: [u32; 3],
    ) -> Result<()> {
        buffer.check(self.device, BufferUsages::COPY_SRC)?;
        texture.check(self.device, TextureUsages::COPY_DST)?;
        let size = DataSize::Buffer(buffer.host.size);
        if let Some(texels) = Texels::new(texture, place, extent)? {
            return self.record(Command::WriteColour(buffer.clone(), texels.rows(layout, size)?));
        }
        let copy = WriteCopy::new(&texture.description()?, place, layout, extent)?;
        copy.check_webgpu(size)?;
        self.capabilities.supports(&copy)?;
        self.record(Command::Write(copy, buffer.clone(), texture.clone()))
    }

    /// `copyTextureToBuffer`
    pub fn copy_texture_to_buffer(
        &mut self,
        (texture, place): (&Texture, Place),
        (buffer, layout): (&Buffer, Layout),
        extent: [u32; 3],
    ) -> Result<()> {
        texture.check(self.device, TextureUsages::COPY_SRC)?;
        buffer.check(self.device, BufferUsages::COPY_DST)?;
        let size = DataSize::Buffer(buffer.host.size);
        if let Some(texels) = Texels::new(texture, place, extent)? {
            return self.record(Command::ReadColour(texels.rows(layout, size)?, buffer.clone()));
        }
        let copy = ReadCopy::new(&texture.description()?, place, layout, extent)?;
        copy.check_webgpu(size)?;
        self.capabilities.supports(&copy)?;
        self.record(Command::Read(copy, texture.clone(), buffer.clone()))
    }

    /// `copyTextureToTexture`
    pub fn copy_texture_to_texture(
        &mut self,
        (source, from): (&Texture, Place),
        (destination, to): (&Texture, Place),
        extent: [u32; 3],
    ) -> Result<()> {
        source.check(self.device, TextureUsages::COPY_SRC)?;
        destination.check(self.device, TextureUsages::COPY_DST)?;
        let colours = (Texels::new(source, from, extent)?, Texels::new(destination, to, extent)?);
        if let (Some(from), Some(to)) = colours {
            let copy = ColorCopy::new(from.start(), to.start(), extent)?;
            return self.record(Command::CopyColour(copy, from, to));
        }
        let (reads, writes) = (source.description()?, destination.description()?);
        let copy = match source.host.raw == destination.host.raw {
            true => TextureCopy::within(&reads, from, to, extent),
            false => TextureCopy::new((&reads, from), (&writes, to), extent),
        }?;
        copy.check_webgpu()?;
        self.capabilities.supports(&copy)?;
        self.record(Command::Copy(copy, source.clone(), destination.clone()))
    }

    pub(super) fn record(&mut self, command: Command) -> Result<()> {
        self.commands.push(command);
        Ok(())
    }

    /// `finish`
    pub fn finish(self) -> CommandBuffer {
        CommandBuffer(self.device, self.commands)
    }
}
