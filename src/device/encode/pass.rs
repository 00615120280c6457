//! `GPURenderPassEncoder`: an [`Encoder`] with a framebuffer of its own.

use super::Encoder;
use super::attachments::{self, Target};
use crate::device::{Device, DrawError, RenderPipeline};
use crate::webgpu::{
    BindGroup, BufferRange, BufferUsages, HostBuffer, IndexFormat, PassError, RenderPass, require,
};

/// Runs a [`RenderPass`]. The setters only take note, and each draw sends GL what has changed.
///
/// From [`Device::begin_render_pass`] to [`end`](Self::end) it owns all that an [`Encoder`] with
/// bind groups does, and also the framebuffer bindings, the viewport, the depth range and the
/// scissor. A command that fails has drawn nothing, and the pass can go on.
#[derive(Debug)]
#[must_use = "call `end` to clear, resolve and release the attachments"]
pub struct RenderPassEncoder<'a> {
    encoder: Encoder<'a>,
    pass: &'a RenderPass,
}

impl Device {
    /// `beginRenderPass`
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new). The attachments are as they were
    /// described, and stay alive until the pass ends.
    pub unsafe fn begin_render_pass<'a>(
        &'a mut self,
        gl: &'a glow::Context,
        pass: &'a RenderPass,
    ) -> Result<RenderPassEncoder<'a>, DrawError> {
        attachments::admit(&self.translator.0.driver, pass)?;
        let mut encoder = unsafe { self.begin(gl) }?;
        if let Err(error) = encoder.attach(pass) {
            unsafe { encoder.finish() };
            return Err(error);
        }
        Ok(RenderPassEncoder { encoder, pass })
    }
}

impl RenderPassEncoder<'_> {
    /// `setPipeline`
    pub fn set_pipeline(&mut self, pipeline: &RenderPipeline) -> Result<(), DrawError> {
        self.encoder.check_device(&pipeline.0)?;
        pipeline.check_pass(self.pass)?;
        self.encoder.set_pipeline(pipeline);
        Ok(())
    }

    /// `setBindGroup`, with one offset for each dynamic buffer, in order of binding. `None` empties
    /// the index.
    pub fn set_bind_group<'g>(
        &mut self,
        index: u32,
        group: impl Into<Option<&'g BindGroup>>,
        dynamic_offsets: &[u32],
    ) -> Result<(), DrawError> {
        let group = group.into();
        group.map_or(Ok(()), |group| self.pass.check_bind_group(group))?;
        self.encoder.set_bind_group(index, group, dynamic_offsets)
    }

    /// `setVertexBuffer`. No buffer empties the slot, and no size takes the rest of the buffer.
    pub fn set_vertex_buffer<'b>(
        &mut self,
        slot: u32,
        buffer: impl Into<Option<&'b HostBuffer>>,
        offset: u64,
        size: Option<u64>,
    ) -> Result<(), DrawError> {
        let range = buffer.into().map(|each| range(each, BufferUsages::VERTEX, offset, size));
        self.encoder.set_vertex_buffer(slot, range.transpose()?)
    }

    /// `setIndexBuffer`. No size takes the rest of the buffer.
    pub fn set_index_buffer(
        &mut self,
        buffer: &HostBuffer,
        format: IndexFormat,
        offset: u64,
        size: Option<u64>,
    ) -> Result<(), DrawError> {
        self.encoder.set_index_buffer(range(buffer, BufferUsages::INDEX, offset, size)?, format)
    }

    /// `setViewport`, with x, y, width and height, and the depths of the near and the far plane.
    pub fn set_viewport(&mut self, rectangle: [f32; 4], depths: [f32; 2]) -> Result<(), DrawError> {
        let driver = &self.encoder.abilities.driver;
        let ([x, y, width, height], [near, far]) = (rectangle, depths);
        let side = driver.limits.attachment_size() as f32;
        let fits = |start: f32, length: f32| {
            (0.0..=side).contains(&length) && start >= -2.0 * side && start + length < 2.0 * side
        };
        require!(
            fits(x, width) && fits(y, height) && 0.0 <= near && near <= far && far <= 1.0,
            PassError::Viewport.into()
        );
        if let Some(Target { bounds, .. }) = &mut self.encoder.target {
            (bounds.viewport, bounds.depths) = (rectangle, depths);
        }
        Ok(())
    }

    /// `setScissorRect`, with x, y, width and height.
    pub fn set_scissor_rect(&mut self, rectangle: [u32; 4]) -> Result<(), DrawError> {
        let ([x, y, width, height], size) = (rectangle, self.pass.size());
        require!(
            x.saturating_add(width) <= size[0] && y.saturating_add(height) <= size[1],
            PassError::Scissor { rectangle, size }.into()
        );
        if let Some(Target { bounds, .. }) = &mut self.encoder.target {
            bounds.scissor = Some(rectangle);
        }
        Ok(())
    }

    /// `setStencilReference`. Only the low eight bits count, and they start as 0.
    pub fn set_stencil_reference(&mut self, reference: u32) {
        self.encoder.set_stencil_reference(reference);
    }

    /// `setBlendConstant`. It starts as zeros.
    pub fn set_blend_constant(&mut self, colour: [f32; 4]) {
        self.encoder.set_blend_constant(colour);
    }

    /// `draw`
    ///
    /// # Safety
    /// - The context is current, and the state that the encoder owns is as it left it.
    /// - Each buffer, texture and sampler is as it was described, and stays alive and unwritten by
    ///   the host until the pass ends.
    pub unsafe fn draw(
        &mut self,
        vertex_count: u32,
        instance_count: u32,
        first_vertex: u32,
        first_instance: u32,
    ) -> Result<(), DrawError> {
        unsafe { self.encoder.draw(vertex_count, instance_count, first_vertex, first_instance) }
    }

    /// `drawIndexed`
    ///
    /// # Safety
    /// As for [`draw`](Self::draw). Each index names a vertex that its buffers hold, or the context
    /// has robust buffer access.
    pub unsafe fn draw_indexed(
        &mut self,
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        base_vertex: i32,
        first_instance: u32,
    ) -> Result<(), DrawError> {
        let (count, instances) = (index_count, instance_count);
        unsafe {
            self.encoder.draw_indexed(count, instances, first_index, base_vertex, first_instance)
        }
    }

    /// `drawIndirect`. It needs ES 3.1.
    ///
    /// # Safety
    /// As for [`draw`](Self::draw), and the host vouches for the numbers as it does in
    /// [`Encoder::draw_indirect`].
    pub unsafe fn draw_indirect(
        &mut self,
        buffer: &HostBuffer,
        offset: u64,
    ) -> Result<(), DrawError> {
        let arguments = range(buffer, BufferUsages::INDIRECT, offset, None)?;
        unsafe { self.encoder.draw_indirect(arguments) }
    }

    /// `drawIndexedIndirect`
    ///
    /// # Safety
    /// As for [`draw_indirect`](Self::draw_indirect), and the same goes for the index buffer.
    pub unsafe fn draw_indexed_indirect(
        &mut self,
        buffer: &HostBuffer,
        offset: u64,
    ) -> Result<(), DrawError> {
        let arguments = range(buffer, BufferUsages::INDIRECT, offset, None)?;
        unsafe { self.encoder.draw_indexed_indirect(arguments) }
    }

    /// `end`. It resolves and discards, and then does what [`Encoder::finish`] does. No framebuffer
    /// is left bound, and the scissor test is off.
    ///
    /// # Safety
    /// The context is current, and the attachments and the textures that draws have read are alive.
    pub unsafe fn end(mut self) -> Result<(), DrawError> {
        let outcome = self.encoder.store(self.pass);
        unsafe { self.encoder.finish() };
        outcome
    }
}

/// `size` bytes from `offset`, or the rest, of a buffer that has the usage `needed`.
pub(super) fn range(
    buffer: &HostBuffer,
    needed: BufferUsages,
    offset: u64,
    size: Option<u64>,
) -> Result<BufferRange, DrawError> {
    require!(buffer.usage.contains(needed), DrawError::BufferUsage { needed });
    let (size, buffer_size) = (size.unwrap_or(buffer.size.saturating_sub(offset)), buffer.size);
    require!(
        offset.checked_add(size).is_some_and(|end| end <= buffer_size),
        DrawError::BufferBounds { offset, size, buffer_size }
    );
    Ok(BufferRange { buffer: buffer.raw, offset, size })
}
