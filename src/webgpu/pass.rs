//! `beginRenderPass`, and the rules that tie pipelines and bind groups to a pass.

use super::{
    BindGroup, ColorFormat, CullMode, Limits, PassError as Error, RenderPipelineDescriptor,
    TextureUsages, TextureView, TextureViewDimension, require,
};
use crate::webgpu::descriptor::present;
use crate::{Aspect, DepthStencilFormat, StencilFaceState, StencilOperation};

/// `GPULoadOp`, with its clear value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoadOp<T> {
    /// The pass starts with what the attachment holds.
    Load,
    /// The pass starts with this value everywhere.
    Clear(T),
}

/// `GPUStoreOp`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreOp {
    /// The attachment keeps what was drawn.
    Store,
    /// Its contents become undefined. WebGPU reads them as zeros, which is the host's to arrange.
    Discard,
}

/// What happens to one aspect of an attachment before and after the draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operations<T> {
    /// Before.
    pub load: LoadOp<T>,
    /// After.
    pub store: StoreOp,
}

impl<T> Operations<T> {
    /// Loads and stores.
    pub const LOAD: Self = Self { load: LoadOp::Load, store: StoreOp::Store };

    /// Clears to `value`, and stores.
    pub const fn clear(value: T) -> Self {
        Self { load: LoadOp::Clear(value), store: StoreOp::Store }
    }

    pub(crate) fn clear_value(self) -> Option<T> {
        match self.load {
            LoadOp::Load => None,
            LoadOp::Clear(value) => Some(value),
        }
    }
}

/// `GPURenderPassColorAttachment`
#[derive(Clone, Debug, PartialEq)]
pub struct ColorAttachment {
    /// One layer of one mip, or one mip of a 3D texture.
    pub view: TextureView,
    /// The slice of a 3D view.
    pub depth_slice: Option<u32>,
    /// Where the samples are averaged when the pass ends.
    pub resolve_target: Option<TextureView>,
    /// The clear value is converted to the format's kind of number.
    pub operations: Operations<[f64; 4]>,
}

impl ColorAttachment {
    /// A 2D view that is not resolved.
    pub fn new(view: TextureView, operations: Operations<[f64; 4]>) -> Self {
        Self { view, depth_slice: None, resolve_target: None, operations }
    }
}

/// `GPURenderPassDepthStencilAttachment`
#[derive(Clone, Debug, PartialEq)]
pub struct DepthStencilAttachment {
    /// Every aspect of one layer of one mip.
    pub view: TextureView,
    /// `None` is `depthReadOnly`, and is the only choice for a format without depth.
    pub depth: Option<Operations<f32>>,
    /// The same for the stencil. Only the low eight bits of a clear value count.
    pub stencil: Option<Operations<u32>>,
}

/// `GPURenderPassDescriptor`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RenderPassDescriptor {
    /// The attachment at each `@location`.
    pub color_attachments: Vec<Option<ColorAttachment>>,
    /// The attachment for the depth and stencil tests.
    pub depth_stencil_attachment: Option<DepthStencilAttachment>,
}

/// A valid render pass, for [`Device::begin_render_pass`](crate::pipeline::Device::begin_render_pass).
/// It can be run any number of times. It holds the names of GL objects, which the host keeps alive.
#[derive(Clone, Debug)]
pub struct RenderPass {
    descriptor: RenderPassDescriptor,
    size: [u32; 2],
    layout: PassLayout,
}

/// What a pipeline and a pass must agree on.
#[derive(Clone, Debug)]
pub struct PassLayout {
    colors: Vec<Option<ColorFormat>>,
    depth_stencil: Option<DepthStencilFormat>,
    samples: u32,
    writes_depth: bool,
    writes_stencil: bool,
}

impl PassLayout {
    pub fn of_pipeline(pipeline: &RenderPipelineDescriptor<'_>) -> Self {
        let targets = pipeline.fragment.map_or(&[][..], |fragment| fragment.targets);
        let (state, cull_mode) = (pipeline.depth_stencil, pipeline.primitive.cull_mode);
        let writes = |face: StencilFaceState, culled_by| {
            cull_mode != culled_by
                && [face.fail_op, face.depth_fail_op, face.pass_op] != [StencilOperation::Keep; 3]
        };
        Self {
            colors: targets.iter().map(|target| target.map(|target| target.format)).collect(),
            depth_stencil: state.map(|state| state.format),
            samples: pipeline.multisample.count,
            writes_depth: state.is_some_and(|state| state.depth_write_enabled == Some(true)),
            writes_stencil: state.map(|state| state.stencil).is_some_and(|stencil| {
                stencil.write_mask != 0
                    && (writes(stencil.front, CullMode::Front)
                        || writes(stencil.back, CullMode::Back))
            }),
        }
    }

    /// Whether a pipeline with this layout can draw in `pass`.
    pub fn check(&self, RenderPass { layout: pass, .. }: &RenderPass) -> Result<(), Error> {
        let count = self.colors.len().max(pass.colors.len());
        for (index, at) in (0..).zip(0..count) {
            let [own, other] = [self, pass].map(|each| each.colors.get(at).copied().flatten());
            require!(own == other, Error::PipelineFormat { index: Some(index) });
        }
        require!(self.depth_stencil == pass.depth_stencil, Error::PipelineFormat { index: None });
        require!(
            self.samples == pass.samples,
            Error::PipelineSamples { pipeline: self.samples, pass: pass.samples }
        );
        require!(
            !self.writes_depth || pass.writes_depth,
            Error::ReadOnly { aspect: Aspect::Depth }
        );
        require!(
            !self.writes_stencil || pass.writes_stencil,
            Error::ReadOnly { aspect: Aspect::Stencil }
        );
        Ok(())
    }
}

impl RenderPass {
    /// Applies the rules of `beginRenderPass` on a device with these limits. It needs no context.
    pub fn new(descriptor: RenderPassDescriptor, limits: &Limits) -> Result<Self, Error> {
        let RenderPassDescriptor { color_attachments: colors, depth_stencil_attachment } =
            &descriptor;
        let (count, limit) = (colors.len(), limits.max_color_attachments);
        require!(count <= limit as usize, Error::TooManyAttachments { count, limit });
        let depth_stencil = depth_stencil_attachment.as_ref();
        let first = colors.iter().flatten().map(|each| &each.view).next();
        let first = first.or(depth_stencil.map(|each| &each.view)).ok_or(Error::NoAttachment)?;
        let (size, samples) = (area(first), first.texture.descriptor.samples);

        let layout = PassLayout {
            colors: colors.iter().map(|each| each.as_ref()?.view.format.color()).collect(),
            depth_stencil: depth_stencil.and_then(|each| each.view.format.depth_stencil()),
            samples,
            writes_depth: depth_stencil.is_some_and(|each| each.depth.is_some()),
            writes_stencil: depth_stencil.is_some_and(|each| each.stencil.is_some()),
        };
        let pass = Self { descriptor, size, layout };
        pass.colors().try_for_each(|(index, each)| pass.check_color(index, each))?;
        pass.depth_stencil().map_or(Ok(()), |each| pass.check_depth_stencil(each))?;
        let bytes = ColorFormat::bytes_per_sample(pass.layout.colors.iter().flatten().copied());
        let limit = limits.max_color_attachment_bytes_per_sample;
        require!(bytes <= limit.into(), Error::TooManyBytesPerSample { bytes, limit });
        Ok(pass)
    }

    /// What it was made from.
    pub fn descriptor(&self) -> &RenderPassDescriptor {
        &self.descriptor
    }

    /// The width and height of the attachments.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The rule that `setBindGroup` has in a pass: a shader cannot see what the pass writes. It can
    /// see another mip or layer, and an aspect that is read-only.
    pub fn check_bind_group(&self, group: &BindGroup) -> Result<(), Error> {
        for (entry, resource) in group.layout().entries().iter().zip(group.resources()) {
            let Some(view) = resource.view() else { continue };
            let is_written = self.color_images().any(|(_, image, _)| image.overlaps(view))
                || self.depth_stencil().is_some_and(|each| each.view.overlaps(view))
                    && match view.aspect {
                        Aspect::Stencil => self.layout.writes_stencil,
                        _ => self.layout.writes_depth,
                    };
            require!(!is_written, Error::BoundAndAttached { binding: entry.binding });
        }
        Ok(())
    }

    pub(crate) fn colors(&self) -> impl Iterator<Item = (u32, &ColorAttachment)> {
        present(&self.descriptor.color_attachments)
    }

    pub(crate) fn depth_stencil(&self) -> Option<&DepthStencilAttachment> {
        self.descriptor.depth_stencil_attachment.as_ref()
    }

    /// The views that draws write or test against.
    pub(crate) fn attached(&self) -> impl Iterator<Item = &TextureView> {
        let colors = self.colors().map(|(_, each)| &each.view);
        colors.chain(self.depth_stencil().map(|each| &each.view))
    }

    /// Each colour attachment and resolve target, with its index and its slice.
    fn color_images(&self) -> impl Iterator<Item = (u32, &TextureView, Option<u32>)> {
        self.colors().flat_map(|(index, each)| {
            let target = each.resolve_target.iter().map(move |view| (index, view, None));
            std::iter::once((index, &each.view, each.depth_slice)).chain(target)
        })
    }

    fn check_view(
        &self,
        index: Option<u32>,
        view: &TextureView,
        expected: u32,
    ) -> Result<(), Error> {
        require!(view.usage.contains(TextureUsages::RENDER_ATTACHMENT), Error::Usage { index });
        let every_aspect = view.format.depth_stencil().and_then(|each| Aspect::All.resolve(each));
        require!(
            (view.mips.len(), view.layers.len()) == (1, 1)
                && every_aspect.is_none_or(|aspect| aspect == view.aspect),
            Error::NotOneImage { index }
        );
        let (size, samples) = (area(view), view.texture.descriptor.samples);
        require!(size == self.size, Error::Size { index, size, expected: self.size });
        require!(samples == expected, Error::SampleCount { index, samples, expected });
        Ok(())
    }

    fn check_color(&self, index: u32, attachment: &ColorAttachment) -> Result<(), Error> {
        let ColorAttachment { view, depth_slice, resolve_target, operations } = attachment;
        let (at, samples) = (Some(index), self.layout.samples);
        let format = view.format.color().ok_or(Error::Format { index: at, format: view.format })?;
        self.check_view(at, view, samples)?;
        let is_3d = |view: &TextureView| view.dimension == TextureViewDimension::D3;
        require!(
            depth_slice.is_some() == is_3d(view) && *depth_slice < Some(view.as_texture().size[2]),
            Error::DepthSlice { index }
        );
        let mut channels = operations.clear_value().into_iter().flatten();
        require!(channels.all(f64::is_finite), Error::ClearValue { index: at });
        if let Some(target) = resolve_target {
            require!(samples > 1 && format.is_resolvable(), Error::NotResolvable { index });
            require!(
                target.format == view.format && !is_3d(target),
                Error::ResolveTarget { index }
            );
            self.check_view(at, target, 1)?;
        }
        for (_, image, slice) in self.color_images().filter(|(each, ..)| *each == index) {
            let mut earlier = self.color_images().take_while(|(each, ..)| *each < index);
            require!(
                !earlier
                    .any(|(_, other, other_slice)| other.overlaps(image) && other_slice == slice),
                Error::AttachedTwice { index }
            );
        }
        Ok(())
    }

    fn check_depth_stencil(&self, attachment: &DepthStencilAttachment) -> Result<(), Error> {
        let DepthStencilAttachment { view, depth, stencil } = attachment;
        let format = view.format.depth_stencil();
        let format = format.ok_or(Error::Format { index: None, format: view.format })?;
        self.check_view(None, view, self.layout.samples)?;
        let missing = |aspect| Error::MissingAspect { aspect, format };
        require!(format.has_depth() || depth.is_none(), missing(Aspect::Depth));
        require!(format.has_stencil() || stencil.is_none(), missing(Aspect::Stencil));
        require!(
            depth.and_then(Operations::clear_value).is_none_or(|to| (0.0..=1.0).contains(&to)),
            Error::ClearValue { index: None }
        );
        Ok(())
    }
}

fn area(view: &TextureView) -> [u32; 2] {
    let [width, height, _] = view.texture.descriptor.mip_size(view.mips.start);
    [width, height]
}
