//! Validates and records commands. There is no GL here.

use std::sync::Arc;

use anyhow::Result;
use stencilblit::pipeline::{BufferUsages, TextureUsages};
use stencilblit::{Capabilities, DataSize, Layout, Place, ReadCopy, TextureCopy, WriteCopy};

use super::pass::Pass;
use super::resources::DeviceId;
use super::{Buffer, Texture};

pub(super) enum Command {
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
    pub(super) commands: Vec<Command>,
}

impl CommandEncoder {
    pub(super) fn new(device: DeviceId, capabilities: Arc<Capabilities>) -> Self {
        Self { device, capabilities, commands: Vec::new() }
    }

    /// `copyBufferToTexture`, for depth and stencil.
    pub fn copy_buffer_to_texture(
        &mut self,
        (buffer, layout): (&Buffer, Layout),
        (texture, place): (&Texture, Place),
        extent: [u32; 3],
    ) -> Result<()> {
        buffer.check(self.device, BufferUsages::COPY_SRC)?;
        texture.check(self.device, TextureUsages::COPY_DST)?;
        let copy = WriteCopy::new(&texture.description()?, place, layout, extent)?;
        copy.check_webgpu(DataSize::Buffer(buffer.host.size))?;
        self.capabilities.supports(&copy)?;
        self.commands.push(Command::Write(copy, buffer.clone(), texture.clone()));
        Ok(())
    }

    /// `copyTextureToBuffer`, for depth and stencil.
    pub fn copy_texture_to_buffer(
        &mut self,
        (texture, place): (&Texture, Place),
        (buffer, layout): (&Buffer, Layout),
        extent: [u32; 3],
    ) -> Result<()> {
        texture.check(self.device, TextureUsages::COPY_SRC)?;
        buffer.check(self.device, BufferUsages::COPY_DST)?;
        let copy = ReadCopy::new(&texture.description()?, place, layout, extent)?;
        copy.check_webgpu(DataSize::Buffer(buffer.host.size))?;
        self.capabilities.supports(&copy)?;
        self.commands.push(Command::Read(copy, texture.clone(), buffer.clone()));
        Ok(())
    }

    /// `copyTextureToTexture`, for depth and stencil.
    pub fn copy_texture_to_texture(
        &mut self,
        (source, from): (&Texture, Place),
        (destination, to): (&Texture, Place),
        extent: [u32; 3],
    ) -> Result<()> {
        source.check(self.device, TextureUsages::COPY_SRC)?;
        destination.check(self.device, TextureUsages::COPY_DST)?;
        let (reads, writes) = (source.description()?, destination.description()?);
        let copy = match source.host.raw == destination.host.raw {
            true => TextureCopy::within(&reads, from, to, extent),
            false => TextureCopy::new((&reads, from), (&writes, to), extent),
        }?;
        copy.check_webgpu()?;
        self.capabilities.supports(&copy)?;
        self.commands.push(Command::Copy(copy, source.clone(), destination.clone()));
        Ok(())
    }

    /// `finish`
    pub fn finish(self) -> CommandBuffer {
        CommandBuffer(self.device, self.commands)
    }
}
