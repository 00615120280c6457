//! Records a render pass, and checks the rules that only the layer can know. There is no GL here.

use std::ops::Range;

use anyhow::{Context as _, Result, bail, ensure};
use stencilblit::pipeline::{BufferUsages, IndexFormat, TextureFormat, TextureUsages};

use super::encoder::Command;
use super::resources::{DeviceId, PassLayout};
use super::{BindGroup, Buffer, CommandEncoder, RenderPipeline, TextureView};

/// `GPURenderPassColorAttachment`. It is always stored.
#[derive(Clone)]
pub struct ColorAttachment {
    /// One layer of one mip.
    pub view: TextureView,
    /// Where the samples are averaged when the pass ends.
    pub resolve_target: Option<TextureView>,
    /// `None` loads.
    pub clear: Option<[f64; 4]>,
}

impl ColorAttachment {
    /// Clears `view` to `colour`, and resolves nothing.
    pub fn cleared(view: TextureView, colour: [f64; 4]) -> Self {
        Self { view, resolve_target: None, clear: Some(colour) }
    }
}

/// `GPURenderPassDepthStencilAttachment`. Both aspects are always stored.
#[derive(Clone)]
pub struct DepthStencilAttachment {
    /// One layer of one mip.
    pub view: TextureView,
    /// `None` loads.
    pub clear_depth: Option<f32>,
    /// `None` loads.
    pub clear_stencil: Option<u8>,
}

impl From<TextureView> for DepthStencilAttachment {
    /// Loads both aspects.
    fn from(view: TextureView) -> Self {
        Self { view, clear_depth: None, clear_stencil: None }
    }
}

pub(super) enum Step {
    Pipeline(RenderPipeline),
    BindGroup(u32, BindGroup, Vec<u32>),
    VertexBuffer(u32, Buffer),
    IndexBuffer(Buffer, IndexFormat),
    Viewport([u32; 4], [f32; 2]),
    Scissor([u32; 4]),
    StencilReference(u32),
    BlendConstant([f32; 4]),
    /// The vertices and the instances.
    Draw(Range<u32>, Range<u32>),
    /// The indices, the base vertex and the instances.
    DrawIndexed(Range<u32>, i32, Range<u32>),
}

pub(super) struct Pass {
    pub colours: Vec<ColorAttachment>,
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
        colours: &[ColorAttachment],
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
    pub fn set_bind_group(&mut self, index: u32, group: &BindGroup, dynamic_offsets: &[u32]) {
        self.1.steps.push(Step::BindGroup(index, group.clone(), dynamic_offsets.to_vec()));
    }

    /// `setVertexBuffer`
    pub fn set_vertex_buffer(&mut self, slot: u32, buffer: &Buffer) {
        self.1.steps.push(Step::VertexBuffer(slot, buffer.clone()));
    }

    /// `setIndexBuffer`
    pub fn set_index_buffer(&mut self, buffer: &Buffer, format: IndexFormat) {
        self.1.steps.push(Step::IndexBuffer(buffer.clone(), format));
    }

    /// `setViewport`, with x, y, width and height in whole pixels inside the attachments.
    pub fn set_viewport(&mut self, rectangle: [u32; 4], depth_range: [f32; 2]) {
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
    /// Each index names a vertex that the vertex buffers hold. The layer's context does not promise
    /// robust buffer access.
    pub unsafe fn draw_indexed(&mut self, indices: Range<u32>, base: i32, instances: Range<u32>) {
        self.1.steps.push(Step::DrawIndexed(indices, base, instances));
    }

    /// `end`
    pub fn end(self) -> Result<()> {
        let Self(encoder, pass) = self;
        let layout = pass.check_attachments(encoder.device)?;
        pass.steps.iter().try_for_each(|step| pass.check_step(step, encoder.device, &layout))?;
        encoder.commands.push(Command::Pass(pass));
        Ok(())
    }
}

impl TextureView {
    /// The width and height of its first mip.
    pub(super) fn area(&self) -> [u32; 2] {
        let [width, height, _] = self.texture.descriptor().mip_size(self.inner.mips().start);
        [width, height]
    }
}

impl Pass {
    pub fn area(&self) -> [u32; 2] {
        self.attached().next().map_or([0; 2], TextureView::area)
    }

    /// The views that draws write.
    fn attached(&self) -> impl Iterator<Item = &TextureView> + Clone {
        let colours = self.colours.iter().map(|each| &each.view);
        colours.chain(self.depth_stencil.iter().map(|each| &each.view))
    }

    /// Those, and the resolve targets.
    fn written(&self) -> impl Iterator<Item = &TextureView> + Clone {
        self.attached().chain(self.colours.iter().flat_map(|each| &each.resolve_target))
    }

    fn check_attachments(&self, device: DeviceId) -> Result<PassLayout> {
        let first = self.attached().next().context("the pass has no attachment")?;
        let samples = first.texture.descriptor().samples;
        let has_samples = |view: &TextureView, count| view.texture.descriptor().samples == count;
        ensure!(self.attached().all(|view| has_samples(view, samples)), "sample counts differ");
        for (index, view) in self.written().enumerate() {
            view.texture.check(device, TextureUsages::RENDER_ATTACHMENT)?;
            let is_image = view.inner.mips().len() == 1 && view.inner.layers().len() == 1;
            ensure!(is_image, "an attachment is one layer of one mip");
            ensure!(view.inner.aspect() == view.texture.view().inner.aspect(), "missing aspect");
            ensure!(view.area() == first.area(), "the attachments differ in size");
            let mut earlier = self.written().take(index);
            ensure!(!earlier.any(|other| other.inner.overlaps(&view.inner)), "attached twice");
        }

        let mut layout = PassLayout { colours: Vec::new(), depth_stencil: None, samples };
        for ColorAttachment { view, resolve_target, .. } in &self.colours {
            let format = view.texture.descriptor().format;
            let TextureFormat::Color(colour) = format else { bail!("{format:?} is no colour") };
            layout.colours.push(Some(colour));
            if let Some(target) = resolve_target {
                ensure!(samples > 1 && has_samples(target, 1), "a resolve is from 4 samples to 1");
                ensure!(target.texture.descriptor().format == format, "a resolve keeps the format");
            }
        }
        if let Some(DepthStencilAttachment { view, .. }) = &self.depth_stencil {
            layout.depth_stencil = Some(view.texture.description()?.format);
        }
        Ok(layout)
    }

    fn check_step(&self, step: &Step, device: DeviceId, layout: &PassLayout) -> Result<()> {
        match step {
            Step::Pipeline(RenderPipeline { layout: own, device: owner, .. }) => {
                ensure!(**own == *layout, "the pipeline is for {own:?}, not {layout:?}");
                owner.check(device)
            }
            Step::BindGroup(_, BindGroup(group), _) => {
                for view in &group.views {
                    let is_written = self.written().any(|each| each.inner.overlaps(&view.inner));
                    ensure!(!is_written, "a texture is both bound and attached");
                }
                group.device.check(device)
            }
            Step::VertexBuffer(_, buffer) => buffer.check(device, BufferUsages::VERTEX),
            Step::IndexBuffer(buffer, _) => buffer.check(device, BufferUsages::INDEX),
            Step::Viewport(_, [min, max]) if !(0.0 <= *min && min <= max && *max <= 1.0) => {
                bail!("{min} to {max} is no range of depths")
            }
            Step::Viewport([x, y, width, height], _) | Step::Scissor([x, y, width, height]) => {
                let [right, bottom] = self.area();
                let fits = x.saturating_add(*width) <= right && y.saturating_add(*height) <= bottom;
                ensure!(fits, "the rectangle ends outside the attachments");
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
