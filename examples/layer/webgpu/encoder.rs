//! Validates and records commands. There is no GL here.

use std::sync::Arc;

use anyhow::{Result, ensure};
use stencilblit::pipeline::{BufferUsages, TextureUsages, Translator};
use stencilblit::{Capabilities, DataSize, Layout, Place, ReadCopy, TextureCopy, WriteCopy};

use super::compute_pass::Dispatches;
use super::pass::Pass;
use super::resources::DeviceId;

use super::{Buffer, Texture};

pub(super) enum Command {
    /// The source, the destination, and their offsets and the size.
    CopyBuffer(Buffer, Buffer, [i32; 3]),
    /// The offset and the size.
    ClearBuffer(Buffer, [i32; 2]),
    Write(WriteCopy, Buffer, Texture),
    Read(ReadCopy, Texture, Buffer),
    Copy(TextureCopy, Texture, Texture),
    Pass(Pass),
    Compute(Dispatches),
}

/// `GPUCommandBuffer`. It keeps its resources alive.
pub struct CommandBuffer(pub(super) DeviceId, pub(super) Vec<Command>);

/// `GPUCommandEncoder`. A command that fails validation is not recorded.
pub struct CommandEncoder {
    pub(super) device: DeviceId,
    capabilities: Arc<Capabilities>,
    pub(super) translator: Translator,
    commands: Vec<Command>,
}

impl CommandEncoder {
    pub(super) fn new(
        device: DeviceId,
        capabilities: Arc<Capabilities>,
        translator: Translator,
    ) -> Self {
        Self { device, capabilities, translator, commands: Vec::new() }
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
        let ([from, _], [to, size]) =
            (source.check_range(from, size)?, destination.check_range(to, size)?);
        self.record(Command::CopyBuffer(source.clone(), destination.clone(), [from, to, size]))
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
        let copy = WriteCopy::new(&texture.host, place, layout, extent)?;
        copy.check_webgpu(DataSize::Buffer(buffer.host.size))?;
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
        let copy = ReadCopy::new(&texture.host, place, layout, extent)?;
        copy.check_webgpu(DataSize::Buffer(buffer.host.size))?;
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
        let (reads, writes) = (&source.host, &destination.host);
        let copy = match reads.raw == writes.raw {
            true => TextureCopy::within(reads, from, to, extent),
            false => TextureCopy::new((reads, from), (writes, to), extent),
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
