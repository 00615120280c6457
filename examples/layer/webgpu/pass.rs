//! Records a render pass. Its rules are the crate's, but for whose device an object is.

use std::ops::Range;

use anyhow::Result;
use stencilblit::pipeline::{
    self, DrawError, IndexFormat, Operations, RenderPassDescriptor, RenderPassEncoder,
};

use super::encoder::Command;
use super::{BindGroup, Buffer, CommandEncoder, RenderPipeline, TextureView};

/// `GPURenderPassColorAttachment`
#[derive(Clone)]
pub struct ColorAttachment {
    /// One layer of one mip.
    pub view: TextureView,
    /// The slice of a 3D view.
    pub depth_slice: Option<u32>,
    /// Where the samples are averaged when the pass ends.
    pub resolve_target: Option<TextureView>,
    /// What happens before and after the draws.
    pub operations: Operations<[f64; 4]>,
}

impl ColorAttachment {
    /// Clears `view` to `colour`, and stores it.
    pub fn cleared(view: TextureView, colour: [f64; 4]) -> Self {
        Self { operations: Operations::clear(colour), ..view.into() }
    }
}

impl From<TextureView> for ColorAttachment {
    /// Loads and stores.
    fn from(view: TextureView) -> Self {
        Self { view, depth_slice: None, resolve_target: None, operations: Operations::LOAD }
    }
}

/// `GPURenderPassDepthStencilAttachment`
#[derive(Clone)]
pub struct DepthStencilAttachment {
    /// One layer of one mip.
    pub view: TextureView,
    /// `None` if it is read-only, or the format has none.
    pub depth: Option<Operations<f32>>,
    /// `None` if it is read-only, or the format has none.
    pub stencil: Option<Operations<u32>>,
}

pub(super) enum Step {
    Pipeline(RenderPipeline),
    BindGroup(u32, Option<BindGroup>, Vec<u32>),
    /// The slot, the buffer, the offset and the size.
    VertexBuffer(u32, Option<Buffer>, u64, Option<u64>),
    IndexBuffer(Buffer, IndexFormat, u64, Option<u64>),
    Viewport([f32; 4], [f32; 2]),
    Scissor([u32; 4]),
    StencilReference(u32),
    BlendConstant([f32; 4]),
    /// The vertices and the instances.
    Draw(Range<u32>, Range<u32>),
    /// The indices, the base vertex and the instances.
    DrawIndexed(Range<u32>, i32, Range<u32>),
    DrawIndirect(Buffer, u64),
    DrawIndexedIndirect(Buffer, u64),
}

pub(super) struct Pass {
    pub colours: Vec<Option<ColorAttachment>>,
    pub depth_stencil: Option<DepthStencilAttachment>,
    pub steps: Vec<Step>,
}

/// `GPURenderPassEncoder`. As in WebGPU, its commands report their errors later: at
/// [`end`](Self::end), or at submit for the rules of a draw.
#[must_use = "a pass is recorded only when it ends"]
pub struct RenderPass<'a>(&'a mut CommandEncoder, Pass);

impl CommandEncoder {
    /// `beginRenderPass`
    pub fn begin_render_pass(
        &mut self,
        colours: &[Option<ColorAttachment>],
        depth_stencil: Option<DepthStencilAttachment>,
    ) -> RenderPass<'_> {
        RenderPass(self, Pass { colours: colours.to_vec(), depth_stencil, steps: Vec::new() })
    }
}

impl RenderPass<'_> {
    /// `setPipeline`
    pub fn set_pipeline(&mut self, pipeline: &RenderPipeline) {
        self.1.steps.push(Step::Pipeline(pipeline.clone()));
    }

    /// `setBindGroup`
    pub fn set_bind_group<'a>(
        &mut self,
        index: u32,
        group: impl Into<Option<&'a BindGroup>>,
        dynamic_offsets: &[u32],
    ) {
        self.1.steps.push(Step::BindGroup(index, group.into().cloned(), dynamic_offsets.to_vec()));
    }

    /// `setVertexBuffer`. With no `size`, it takes the rest of the buffer.
    pub fn set_vertex_buffer<'a>(
        &mut self,
        slot: u32,
        buffer: impl Into<Option<&'a Buffer>>,
        offset: u64,
        size: Option<u64>,
    ) {
        self.1.steps.push(Step::VertexBuffer(slot, buffer.into().cloned(), offset, size));
    }

    /// `setIndexBuffer`. With no `size`, it takes the rest of the buffer.
    pub fn set_index_buffer(
        &mut self,
        buffer: &Buffer,
        format: IndexFormat,
        offset: u64,
        size: Option<u64>,
    ) {
        self.1.steps.push(Step::IndexBuffer(buffer.clone(), format, offset, size));
    }

    /// `setViewport`, with x, y, width and height.
    pub fn set_viewport(&mut self, rectangle: [f32; 4], depth_range: [f32; 2]) {
        self.1.steps.push(Step::Viewport(rectangle, depth_range));
    }

    /// `setScissorRect`
    pub fn set_scissor_rect(&mut self, rectangle: [u32; 4]) {
        self.1.steps.push(Step::Scissor(rectangle));
    }

    /// `setStencilReference`
    pub fn set_stencil_reference(&mut self, reference: u32) {
        self.1.steps.push(Step::StencilReference(reference));
    }

    /// `setBlendConstant`
    pub fn set_blend_constant(&mut self, colour: [f32; 4]) {
        self.1.steps.push(Step::BlendConstant(colour));
    }

    /// `draw`
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        self.1.steps.push(Step::Draw(vertices, instances));
    }

    /// `drawIndexed`
    ///
    /// # Safety
    /// Each index names a vertex that the vertex buffers hold, or the driver has robust buffer access.
    pub unsafe fn draw_indexed(&mut self, indices: Range<u32>, base: i32, instances: Range<u32>) {
        self.1.steps.push(Step::DrawIndexed(indices, base, instances));
    }

    /// `drawIndirect`
    ///
    /// # Safety
    /// The first instance is 0. The draw stays in its buffers, or the driver has robust buffer access.
    pub unsafe fn draw_indirect(&mut self, arguments: &Buffer, offset: u64) {
        self.1.steps.push(Step::DrawIndirect(arguments.clone(), offset));
    }

    /// `drawIndexedIndirect`
    ///
    /// # Safety
    /// As for [`draw_indirect`](Self::draw_indirect).
    pub unsafe fn draw_indexed_indirect(&mut self, arguments: &Buffer, offset: u64) {
        self.1.steps.push(Step::DrawIndexedIndirect(arguments.clone(), offset));
    }

    /// `end`
    pub fn end(self) -> Result<()> {
        let Self(encoder, pass) = self;
        let colours = pass.colours.iter().flatten();
        let views = colours.flat_map(|each| each.resolve_target.iter().chain([&each.view]));
        for view in views.chain(pass.depth_stencil.iter().map(|each| &each.view)) {
            view.texture.owner.device.check(encoder.device)?;
        }
        pipeline::RenderPass::new(pass.descriptor(), &encoder.limits)?;
        for step in &pass.steps {
            match step {
                Step::Pipeline(pipeline) => pipeline.device.check(encoder.device)?,
                Step::BindGroup(_, Some(BindGroup(group)), _) => {
                    group.device.check(encoder.device)?
                }
                Step::VertexBuffer(_, Some(buffer), ..)
                | Step::IndexBuffer(buffer, ..)
                | Step::DrawIndirect(buffer, _)
                | Step::DrawIndexedIndirect(buffer, _) => {
                    buffer.owner.device.check(encoder.device)?
                }
                _ => {}
            }
        }
        encoder.record(Command::Pass(pass))
    }
}

impl Pass {
    /// The attachments, as the crate takes them.
    pub fn descriptor(&self) -> RenderPassDescriptor {
        let colour = |own: &ColorAttachment| pipeline::ColorAttachment {
            depth_slice: own.depth_slice,
            resolve_target: own.resolve_target.as_ref().map(|view| view.inner.clone()),
            ..pipeline::ColorAttachment::new(own.view.inner.clone(), own.operations)
        };
        let depth_stencil = |&DepthStencilAttachment { ref view, depth, stencil }| {
            pipeline::DepthStencilAttachment { view: view.inner.clone(), depth, stencil }
        };
        RenderPassDescriptor {
            color_attachments: self.colours.iter().map(|each| each.as_ref().map(colour)).collect(),
            depth_stencil_attachment: self.depth_stencil.as_ref().map(depth_stencil),
        }
    }
}

impl Step {
    /// # Safety
    /// The encoder's context is current, and the step's objects are its device's.
    pub unsafe fn run(&self, encoder: &mut RenderPassEncoder<'_>) -> Result<(), DrawError> {
        let count = |range: &Range<u32>| range.end.saturating_sub(range.start);
        match self {
            Self::Pipeline(pipeline) => encoder.set_pipeline(&pipeline.inner)?,
            Self::BindGroup(index, group, offsets) => encoder.set_bind_group(
                *index,
                group.as_ref().map(|group| &group.0.inner),
                offsets,
            )?,
            Self::VertexBuffer(slot, buffer, offset, size) => encoder.set_vertex_buffer(
                *slot,
                buffer.as_ref().map(|buffer| &buffer.host),
                *offset,
                *size,
            )?,
            Self::IndexBuffer(buffer, format, offset, size) => {
                encoder.set_index_buffer(&buffer.host, *format, *offset, *size)?
            }
            Self::Viewport(rectangle, depths) => encoder.set_viewport(*rectangle, *depths)?,
            Self::Scissor(rectangle) => encoder.set_scissor_rect(*rectangle)?,
            Self::StencilReference(reference) => encoder.set_stencil_reference(*reference),
            Self::BlendConstant(colour) => encoder.set_blend_constant(*colour),
            Self::Draw(vertices, instances) => unsafe {
                encoder.draw(count(vertices), count(instances), vertices.start, instances.start)?
            },
            Self::DrawIndexed(indices, base, instances) => unsafe {
                let (first, first_instance) = (indices.start, instances.start);
                encoder.draw_indexed(
                    count(indices),
                    count(instances),
                    first,
                    *base,
                    first_instance,
                )?
            },
            Self::DrawIndirect(buffer, offset) => unsafe {
                encoder.draw_indirect(&buffer.host, *offset)?
            },
            Self::DrawIndexedIndirect(buffer, offset) => unsafe {
                encoder.draw_indexed_indirect(&buffer.host, *offset)?
            },
        }
        Ok(())
    }
}
