//! Records a render pass. Its rules are the crate's, but for whose device an object is.

use std::ops::Range;

use anyhow::Result;
use stencilblit::pipeline::{
    self, DrawError, IndexFormat, Operations, RenderPassDescriptor, RenderPassEncoder,
};

use super::encoder::Command;
use super::resources::DeviceId;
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

/// A command, with the objects that it keeps alive. It runs only at submit, when the context is
/// current and those objects are known to be its own.
pub(super) type Step = Box<dyn Fn(&mut RenderPassEncoder<'_>) -> Result<(), DrawError> + Send>;

#[derive(Default)]
pub(super) struct Pass {
    pub colours: Vec<Option<ColorAttachment>>,
    pub depth_stencil: Option<DepthStencilAttachment>,
    pub groups: Vec<BindGroup>,
    pub steps: Vec<Step>,
    /// The device of each buffer in the steps.
    devices: Vec<DeviceId>,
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
        RenderPass(self, Pass { colours: colours.to_vec(), depth_stencil, ..Pass::default() })
    }
}

fn count(range: &Range<u32>) -> u32 {
    range.end.saturating_sub(range.start)
}

impl RenderPass<'_> {
    fn push(
        &mut self,
        step: impl Fn(&mut RenderPassEncoder<'_>) -> Result<(), DrawError> + Send + 'static,
    ) {
        self.1.steps.push(Box::new(step));
    }

    fn keep(&mut self, buffer: &Buffer) -> Buffer {
        self.1.devices.push(buffer.owner.device);
        buffer.clone()
    }

    /// `setPipeline`
    pub fn set_pipeline(&mut self, pipeline: &RenderPipeline) {
        let pipeline = pipeline.0.clone();
        self.push(move |pass| pass.set_pipeline(&pipeline));
    }

    /// `setBindGroup`
    pub fn set_bind_group<'a>(
        &mut self,
        index: u32,
        group: impl Into<Option<&'a BindGroup>>,
        offsets: &[u32],
    ) {
        let (group, offsets) = (group.into().cloned(), offsets.to_vec());
        self.1.groups.extend(group.clone());
        self.push(move |pass| {
            pass.set_bind_group(index, group.as_ref().map(|it| &it.0.inner), &offsets)
        });
    }

    /// `setVertexBuffer`. With no `size`, it takes the rest of the buffer.
    pub fn set_vertex_buffer<'a>(
        &mut self,
        slot: u32,
        buffer: impl Into<Option<&'a Buffer>>,
        offset: u64,
        size: Option<u64>,
    ) {
        let buffer = buffer.into().map(|buffer| self.keep(buffer));
        self.push(move |pass| {
            pass.set_vertex_buffer(slot, buffer.as_ref().map(Buffer::host), offset, size)
        });
    }

    /// `setIndexBuffer`. With no `size`, it takes the rest of the buffer.
    pub fn set_index_buffer(
        &mut self,
        buffer: &Buffer,
        format: IndexFormat,
        offset: u64,
        size: Option<u64>,
    ) {
        let buffer = self.keep(buffer);
        self.push(move |pass| pass.set_index_buffer(buffer.host(), format, offset, size));
    }

    /// `setViewport`, with x, y, width and height.
    pub fn set_viewport(&mut self, rectangle: [f32; 4], depth_range: [f32; 2]) {
        self.push(move |pass| pass.set_viewport(rectangle, depth_range));
    }

    /// `setScissorRect`
    pub fn set_scissor_rect(&mut self, rectangle: [u32; 4]) {
        self.push(move |pass| pass.set_scissor_rect(rectangle));
    }

    /// `setStencilReference`
    pub fn set_stencil_reference(&mut self, reference: u32) {
        self.push(move |pass| {
            pass.set_stencil_reference(reference);
            Ok(())
        });
    }

    /// `setBlendConstant`
    pub fn set_blend_constant(&mut self, colour: [f32; 4]) {
        self.push(move |pass| {
            pass.set_blend_constant(colour);
            Ok(())
        });
    }

    /// `draw`
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        self.push(move |pass| unsafe {
            pass.draw(count(&vertices), count(&instances), vertices.start, instances.start)
        });
    }

    /// `drawIndexed`
    ///
    /// # Safety
    /// Each index names a vertex that the vertex buffers hold, or the driver has robust buffer access.
    pub unsafe fn draw_indexed(&mut self, indices: Range<u32>, base: i32, instances: Range<u32>) {
        self.push(move |pass| unsafe {
            pass.draw_indexed(
                count(&indices),
                count(&instances),
                indices.start,
                base,
                instances.start,
            )
        });
    }

    /// `drawIndirect`
    ///
    /// # Safety
    /// The first instance is 0. The draw stays in its buffers, or the driver has robust buffer access.
    pub unsafe fn draw_indirect(&mut self, arguments: &Buffer, offset: u64) {
        let arguments = self.keep(arguments);
        self.push(move |pass| unsafe { pass.draw_indirect(arguments.host(), offset) });
    }

    /// `drawIndexedIndirect`
    ///
    /// # Safety
    /// As for [`draw_indirect`](Self::draw_indirect).
    pub unsafe fn draw_indexed_indirect(&mut self, arguments: &Buffer, offset: u64) {
        let arguments = self.keep(arguments);
        self.push(move |pass| unsafe { pass.draw_indexed_indirect(arguments.host(), offset) });
    }

    /// `end`
    pub fn end(self) -> Result<()> {
        let Self(encoder, pass) = self;
        let colours = pass.colours.iter().flatten();
        let views = colours.flat_map(|each| each.resolve_target.iter().chain([&each.view]));
        for view in views.chain(pass.depth_stencil.iter().map(|each| &each.view)) {
            view.texture.owner.device.check(encoder.device)?;
        }
        pass.groups.iter().try_for_each(|group| group.0.device.check(encoder.device))?;
        pass.devices.iter().try_for_each(|device| device.check(encoder.device))?;
        encoder.translator.describe_render_pass(pass.descriptor())?;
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
