//! Which resource goes to each slot of a program, and whether the context can put it there.

use super::gl_int;
use super::groups::{BoundRange, Groups, Position};
use super::pipeline::Description;
use crate::pipeline::support::{Capabilities, FLOAT_LINEAR, STENCIL_TEXTURING};
use crate::pipeline::validate::require;
use crate::pipeline::{
    BindingResource, BindingType, Slot, SlotKind, TextureFormat, TextureSampleType, TextureView,
    Unsupported,
};
use crate::{Aspect, Texture};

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
pub fn sources(description: &Description, slots: &[Slot]) -> Vec<Source> {
    let Description { layout, .. } = description;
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

/// The part of a texture that shaders see. GL ES has no views, so this is the texture's own state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// `TEXTURE_BASE_LEVEL` and `TEXTURE_MAX_LEVEL`.
    pub levels: [u32; 2],
    /// Whether `DEPTH_STENCIL_TEXTURE_MODE` selects the stencil.
    pub is_stencil: bool,
}

/// A texture, with the window that one binding needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shown {
    pub texture: glow::Texture,
    pub target: u32,
    pub mips: u32,
    pub is_packed: bool,
    pub window: Window,
}

impl Shown {
    /// The same texture with all its mips, and its depth.
    pub fn whole(self) -> Self {
        let levels = [0, self.mips.saturating_sub(1)];
        Self { window: Window { levels, is_stencil: false }, ..self }
    }
}

impl Source {
    pub fn view<'a>(&self, groups: &'a Groups) -> Option<&'a TextureView> {
        match groups.resource(self.at)? {
            BindingResource::TextureView(view) => Some(view),
            _ => None,
        }
    }

    pub fn shown(&self, groups: &Groups) -> Option<Shown> {
        let view = self.view(groups)?;
        let (Texture::Texture(texture), descriptor) = (view.texture.raw, &view.texture.descriptor)
        else {
            return None;
        };
        let is_packed =
            matches!(descriptor.format, TextureFormat::DepthStencil(_, each) if each.is_packed());
        let window = Window {
            levels: [view.mips.start, view.mips.end - 1],
            is_stencil: is_packed && view.aspect == Aspect::Stencil,
        };
        let (target, mips) = (descriptor.gl_target(), descriptor.mips);
        let shown = Shown { texture, target, mips, is_packed, window };
        // An image unit names its mip itself, but only within the window.
        Some(if self.slot.kind == SlotKind::StorageTexture { shown.whole() } else { shown })
    }
}

/// Refuses groups that fit the pipeline but not the context.
pub fn check(
    sources: &[Source],
    groups: &Groups,
    capabilities: &Capabilities,
) -> Result<(), Unsupported> {
    for source in sources {
        if let Some(BoundRange { offset, size, .. }) = groups.range(source.at) {
            gl_int((offset + size).saturating_add(15))?;
            let alignment = capabilities.limits.storage_alignment;
            if source.slot.kind == SlotKind::StorageBuffer
                && !offset.is_multiple_of(alignment.value.into())
            {
                let (needed, available) = (1 << offset.trailing_zeros(), alignment.value.into());
                return Err(Unsupported::Limit { name: alignment.name, needed, available });
            }
        }
        let Some((view, shown)) = source.view(groups).zip(source.shown(groups)) else { continue };
        if shown.window.is_stencil {
            capabilities.require("reading stencil in a shader", STENCIL_TEXTURING)?;
        }
        if let BindingType::Texture { sample_type: TextureSampleType::Float, .. } = source.ty
            && matches!(view.texture.descriptor.format,
                TextureFormat::Color(format) if format.shape().bits == 32)
        {
            capabilities.require("filtering 32-bit floats", FLOAT_LINEAR)?;
        }
        if shown != shown.whole() {
            let mut others = sources.iter().filter_map(|other| other.shown(groups));
            require!(
                others.all(|other| other.texture != shown.texture || other == shown),
                Unsupported::Missing {
                    what: "reading two ranges of mips, or both aspects, of one texture".into(),
                    needs: "a draw for each",
                }
            );
        }
    }
    Ok(())
}
