//! Zeroes whatever could be seen uninitialised, and nothing else.

use anyhow::Result;
use stencilblit::pipeline::{
    self, LoadOp, Operations, RenderPassDescriptor, StoreOp, TextureFormat, TextureUsages,
    TextureViewDescriptor,
};
use stencilblit::{Aspect, Layout, Place, Source, Subresources, WriteCopy};

use super::pass::Pass;
use super::resources::Subresource;

use super::{BindGroup, Device, Texture, TextureView};

/// An image that a pass draws to, and whether it keeps what it drew.
type Drawn<'a> = (&'a Texture, Subresource, StoreOp);

impl TextureView {
    /// Turns a load of an image that was never written into a clear to zero.
    fn load<T: Default>(
        &self,
        aspect: Aspect,
        slice: Option<u32>,
        operations: &mut Operations<T>,
    ) -> Drawn<'_> {
        let image = (aspect, self.inner.mips().start, slice.unwrap_or(self.inner.layers().start));
        if matches!(operations.load, LoadOp::Load) && self.texture.uninitialised().contains(&image)
        {
            operations.load = LoadOp::Clear(T::default());
        }
        (&self.texture, image, operations.store)
    }
}

impl Device {
    /// Zeroes those of `parts` that have been neither cleared nor written.
    pub(super) fn initialise(
        &mut self,
        texture: &Texture,
        parts: impl Iterator<Item = Subresource>,
    ) -> Result<()> {
        if texture.uninitialised().is_empty() {
            return Ok(());
        }
        parts.filter(|part| texture.uninitialised().contains(part)).try_for_each(|part| {
            self.fill(texture, part, 0).map(|()| _ = texture.uninitialised().remove(&part))
        })
    }

    /// The same for all that shaders can see through `groups`.
    pub(super) fn initialise_bound<'a>(
        &mut self,
        groups: impl Iterator<Item = &'a BindGroup>,
    ) -> Result<()> {
        let mut views = groups.flat_map(|group| &group.0.views);
        views.try_for_each(|view| self.initialise(&view.texture, view.subresources()))
    }

    /// Runs `write`, which fills a box in `part`. Only what lies around the box needs a clear first.
    pub(super) fn overwrite(
        &mut self,
        texture: &Texture,
        part: Subresources,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if !part.whole {
            self.initialise(texture, texture.each(part.clone()))?;
        }
        write(self)?;
        let mut uninitialised = texture.uninitialised();
        texture.each(part).for_each(|written| _ = uninitialised.remove(&written));
        Ok(())
    }

    /// Calls `run` with a pass that shows only zeros where nothing was written.
    pub(super) fn with_zeros(
        &mut self,
        pass: &Pass,
        run: impl FnOnce(&mut Self, &pipeline::RenderPass) -> Result<()>,
    ) -> Result<()> {
        self.initialise_bound(pass.groups.iter())?;
        let (mut zeroed, mut drawn) = (pass.descriptor(), Vec::new());
        let colours = zeroed.color_attachments.iter_mut().flatten();
        for (own, theirs) in pass.colours.iter().flatten().zip(colours) {
            drawn.push(own.view.load(Aspect::All, own.depth_slice, &mut theirs.operations));
            if let Some(view) = &own.resolve_target {
                drawn.push(view.load(Aspect::All, None, &mut Operations::clear(())));
            }
        }
        if let (Some(own), Some(theirs)) =
            (&pass.depth_stencil, &mut zeroed.depth_stencil_attachment)
        {
            let (view, depth, stencil) =
                (&own.view, theirs.depth.as_mut(), theirs.stencil.as_mut());
            drawn.extend(depth.map(|depth| view.load(Aspect::Depth, None, depth)));
            drawn.extend(stencil.map(|stencil| view.load(Aspect::Stencil, None, stencil)));
            let is_read_only = |(aspect, ..): &Subresource| match aspect {
                Aspect::Depth => own.depth.is_none(),
                _ => own.stencil.is_none(),
            };
            self.initialise(&view.texture, view.subresources().filter(is_read_only))?;
        }
        let zeroed = self.translator.describe_render_pass(zeroed)?;
        let outcome = run(self, &zeroed);
        for (texture, image, store) in drawn {
            match store {
                StoreOp::Discard => _ = texture.uninitialised().insert(image),
                StoreOp::Store if outcome.is_ok() => _ = texture.uninitialised().remove(&image),
                StoreOp::Store => {}
            }
        }
        outcome
    }

    /// Fills a subresource with zeros for a `byte` of 0, and with something else for any other.
    pub(super) fn fill(&mut self, texture: &Texture, part: Subresource, byte: u8) -> Result<()> {
        let ((aspect, mip, layer), mut host) = (part, texture.host);
        // Not every colour format can be attached, so it cannot be cleared either.
        if let (TextureFormat::Color(format), 1) = (host.descriptor.format, host.descriptor.samples)
        {
            let ([width, height, _], [block_width, _]) =
                (host.descriptor.physical_mip_size(mip), format.block());
            let layout = Layout {
                bytes_per_row: Some(width / block_width * format.size()),
                ..Layout::default()
            };
            let place = Place { mip, origin: [0, 0, layer], aspect };
            let copy = WriteCopy::new(&host, place, layout, [width, height, 1])?;
            return self.write(
                &copy,
                texture,
                Source::Bytes(&vec![byte; copy.required_size().try_into()?]),
            );
        }
        host.descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
        let view = host.view(&TextureViewDescriptor::image(mip, layer))?;
        let mut pass = RenderPassDescriptor::default();
        if let TextureFormat::Color(_) = host.descriptor.format {
            let clear = Operations::clear([byte.min(1).into(); 4]);
            pass.color_attachments.push(Some(pipeline::ColorAttachment::new(view, clear)));
        } else {
            let depth = (aspect == Aspect::Depth).then(|| Operations::clear(byte.min(1).into()));
            let stencil = (aspect == Aspect::Stencil).then(|| Operations::clear(byte.into()));
            pass.depth_stencil_attachment =
                Some(pipeline::DepthStencilAttachment { view, depth, stencil });
        }
        self.run_pass(&self.translator.describe_render_pass(pass)?, &[])
    }
}
