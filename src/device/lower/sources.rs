//! Which resource goes to each slot of a program, and whether the context can put it there.

use super::groups::{BoundRange, Groups, PipelineLayout, Position};
use crate::Aspect;
use crate::device::gl_int;
use crate::gl::extensions::{COPY_IMAGE, FLOAT_LINEAR, STENCIL_TEXTURING};
use crate::gl::record::window::Window;
use crate::gl::{Compilers, Driver};
use crate::webgpu::{
    BindingType, RenderPass, Slot, SlotKind, StorageTextureAccess, TextureFormat,
    TextureSampleType, TextureView, TextureViewDimension, Unsupported,
};

/// A slot, and where its resource is in the bind groups.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub slot: Slot,
    pub ty: BindingType,
    pub at: Position,
    pub sampler: Option<Position>,
    /// The bytes that the shaders read of a buffer.
    pub size: u64,
}

/// Storage textures come first, because preparing one borrows a texture unit.
pub fn sources(layout: &PipelineLayout, slots: &[Slot]) -> Vec<Source> {
    let source = |&slot: &Slot| {
        let at = layout.find(slot.binding)?;
        let sampler = match slot.kind {
            SlotKind::Texture { sampler } => sampler.and_then(|binding| layout.find(binding)),
            _ => None,
        };
        let (ty, size) = (layout.entry(at).resource, layout.size(at));
        Some(Source { slot, ty, at, sampler, size })
    };
    let mut sources: Vec<_> = slots.iter().filter_map(source).collect();
    sources.sort_by_key(|source| source.slot.kind != SlotKind::StorageTexture);
    sources
}

/// Why a view may need another texture to stand in for its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// It has other layers, another dimension, format or window than its texture.
    Shape,
    /// Only an immutable texture can be an image, be drawn in a mip that it does not show, or on Mesa
    /// safely show some of its odd mips.
    Immutable,
    /// Nothing but a copy will do, as for the read-only aspect of an attachment, which GL calls a
    /// feedback loop.
    Copy,
}

impl Source {
    pub fn view<'a>(&self, groups: &'a Groups) -> Option<&'a TextureView> {
        groups.resource(self.at)?.view()
    }

    pub fn window(&self, view: &TextureView) -> Option<Window> {
        let mut window = Window::of(&view.texture)?;
        // An image unit names its mip itself, but only within the window.
        if !self.is_image() {
            window.levels = [view.mips.start, view.mips.end - 1];
            window.is_stencil = window.is_stencil.map(|_| view.aspect == Aspect::Stencil);
        }
        Some(window)
    }

    /// `view`, in the format that the shader declares.
    pub fn bound_as(&self, view: &TextureView, driver: &Driver) -> TextureView {
        let stored = view.format.color().filter(|_| self.is_image());
        let format = stored.map_or(view.format, |format| driver.image_format(format).into());
        TextureView { format, ..view.clone() }
    }

    fn is_image(&self) -> bool {
        self.slot.kind == SlotKind::StorageTexture
    }

    pub fn is_written(&self) -> bool {
        matches!(self.ty, BindingType::StorageTexture { access, .. } if access != StorageTextureAccess::ReadOnly)
    }
}

/// What keeps the texture of `sources[index]` from serving as `view`, if anything does.
pub fn need(
    (sources, index): (&[Source], usize),
    view: &TextureView,
    groups: &Groups,
    pass: Option<&RenderPass>,
    (driver, loses_odd_mips): (&Driver, bool),
) -> Option<Need> {
    let (source, texture) = (&sources[index], &view.texture.descriptor);
    let attached = || pass.into_iter().flat_map(RenderPass::attached);
    let is_attached = attached().any(|each| each.texture.raw == view.texture.raw);
    if is_attached && attached().any(|each| each.shares_image(view)) {
        // Where samples cannot be copied, a feedback loop that writes nothing is all that there is.
        let tests = pass.and_then(RenderPass::depth_stencil);
        let is_written = tests.is_some_and(|each| each.depth.is_some() || each.stencil.is_some());
        if texture.samples == 1 || is_written || driver.has(COPY_IMAGE) {
            return Some(Need::Copy);
        }
    }

    // An image unit can take a single layer.
    let has_shape = (view.dimension == texture.dimension && view.layers == (0..texture.layers()))
        || (source.is_image() && view.dimension == TextureViewDimension::D2);
    if source.is_image() {
        let is_usable = has_shape && !source.bound_as(view, driver).changes_format();
        return Some(if is_usable { Need::Immutable } else { Need::Shape });
    }

    // A texture shows one window at a time. The view of all of it gets the texture, or else the
    // first view does, and the others get stand-ins.
    let window = source.window(view)?;
    let wins = |(at, other): (usize, &Source)| {
        other.view(groups).and_then(|view| other.window(view)).is_some_and(|other| {
            other.texture == window.texture && other != window && (at < index || other.is_whole())
        })
    };
    let base = view.mips.start;
    let sides = if texture.dimension == TextureViewDimension::D3 { 3 } else { 2 };
    let (mut sides, last) = (texture.size[..sides].iter(), texture.mips - 1);
    let is_odd = sides.clone().any(|side| side.trailing_zeros() < base);
    let has_window = window.is_whole()
        || !((driver.faults.bad_base_level && base > 0)
            || (loses_odd_mips && is_odd)
            || sources.iter().enumerate().any(wins));
    // The mips of such a mutable texture start in allocations of their own. Once Mesa has read only some
    // of them, it uploads to the wrong level of the others.
    let loses_uploads = driver.faults.compilers.contains(Compilers::MESA)
        && view.mips != (0..texture.mips)
        && sides.any(|side| side.trailing_zeros() < last && !side.is_power_of_two());
    match has_shape && has_window && !view.changes_format() {
        true => (loses_uploads || (is_attached && texture.samples == 1)).then_some(Need::Immutable),
        false => Some(Need::Shape),
    }
}

/// Refuses groups that fit the pipeline but not the context.
pub fn check(sources: &[Source], groups: &Groups, driver: &Driver) -> Result<(), Unsupported> {
    for source in sources {
        if let Some(BoundRange { offset, size, .. }) = groups.range(source.at) {
            gl_int((offset + size).saturating_add(15))?;
            let alignment = driver.limits.storage_alignment;
            if source.slot.kind == SlotKind::StorageBuffer
                && !offset.is_multiple_of(alignment.value.into())
            {
                let (needed, available) = (1 << offset.trailing_zeros(), alignment.value.into());
                return Err(Unsupported::Limit { name: alignment.name, needed, available });
            }
        }
        match source.view(groups).map(|view| (view.format, view.aspect)) {
            Some((TextureFormat::DepthStencil(_, storage), Aspect::Stencil))
                if storage.is_packed() =>
            {
                driver.require("reading stencil in a shader", STENCIL_TEXTURING)?
            }
            Some((TextureFormat::Color(format), _))
                if format.shape().bits == 32
                    && matches!(
                        source.ty,
                        BindingType::Texture { sample_type: TextureSampleType::Float, .. }
                    ) =>
            {
                driver.require("filtering 32-bit floats", FLOAT_LINEAR)?
            }
            _ => {}
        }
    }
    Ok(())
}
