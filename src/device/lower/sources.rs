//! Which resource goes to each slot of a program, and whether the context can put it there.

use glow::HasContext;

use super::groups::{BoundRange, Groups, PipelineLayout, Position};
use crate::device::gl_int;
use crate::gl::extensions::{FLOAT_LINEAR, STENCIL_TEXTURING};
use crate::gl::{Driver, Faults};
use crate::webgpu::{
    BindingType, HostTexture, RenderPass, Slot, SlotKind, StorageTextureAccess, TextureFormat,
    TextureSampleType, TextureView, TextureViewDimension, Unsupported,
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

/// The part of a texture that shaders see. It is the texture's own state.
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
    mips: u32,
    has_depth: bool,
    pub window: Window,
}

impl Shown {
    /// All the mips of a texture, and its depth. A renderbuffer shows nothing.
    pub fn of(HostTexture { raw, descriptor }: &HostTexture) -> Option<Self> {
        let (&Texture::Texture(texture), mips) = (raw, descriptor.mips) else { return None };
        let has_depth = matches!(descriptor.format,
            TextureFormat::DepthStencil(_, storage) if storage.format().has_depth());
        let window = Window { levels: [0, mips.saturating_sub(1)], is_stencil: false };
        Some(Self { texture, target: descriptor.gl_target(), mips, has_depth, window })
    }

    /// The same texture with all its mips, and its depth.
    pub fn whole(self) -> Self {
        let levels = [0, self.mips.saturating_sub(1)];
        Self { window: Window { levels, is_stencil: false }, ..self }
    }

    /// # Safety
    /// `gl` is current and is the driver's, and the texture is alive in it.
    pub unsafe fn bind_and_apply(self, gl: &glow::Context, driver: &Driver) {
        unsafe {
            gl.bind_texture(self.target, Some(self.texture));
            self.apply(gl, driver);
        }
    }

    /// Whether the name is still that of a texture with these levels. If so it is left bound.
    ///
    /// # Safety
    /// `gl` is current.
    pub unsafe fn is_applied(self, gl: &glow::Context) -> bool {
        let get = |name| unsafe { gl.get_tex_parameter_i32(self.target, name) }.cast_unsigned();
        if !unsafe { gl.is_texture(self.texture) } {
            return false;
        }
        unsafe { gl.bind_texture(self.target, Some(self.texture)) };
        self.target == glow::TEXTURE_2D_MULTISAMPLE
            || [glow::TEXTURE_BASE_LEVEL, glow::TEXTURE_MAX_LEVEL].map(get) == self.window.levels
    }

    /// Gives the texture its window. The host can leave a stencil mode in portable mode too, so
    /// this goes by the driver.
    ///
    /// # Safety
    /// `gl` is current and is the driver's, and has the texture on its active unit.
    pub unsafe fn apply(self, gl: &glow::Context, driver: &Driver) {
        let set =
            |name, to: u32| unsafe { gl.tex_parameter_i32(self.target, name, to.cast_signed()) };
        let Window { levels: [base, max], is_stencil } = self.window;
        if self.target != glow::TEXTURE_2D_MULTISAMPLE {
            set(glow::TEXTURE_BASE_LEVEL, base);
            set(glow::TEXTURE_MAX_LEVEL, max);
        }
        if self.has_depth && driver.has_state_of(STENCIL_TEXTURING) {
            let mode = if is_stencil { glow::STENCIL_INDEX } else { glow::DEPTH_COMPONENT };
            set(glow::DEPTH_STENCIL_TEXTURE_MODE, mode);
        }
    }
}

/// Why a view may need another texture to stand in for its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It is read with other layers, another dimension, format or window than its texture has.
    Shape,
    /// The same, and shaders write it.
    Storage,
    /// It is attached in another format.
    Attachment,
    /// The pass draws into another mip of its texture.
    OtherMips,
    /// It is the read-only aspect of an attachment, which GL calls a feedback loop.
    Snapshot,
}

impl Source {
    pub fn view<'a>(&self, groups: &'a Groups) -> Option<&'a TextureView> {
        groups.resource(self.at)?.view()
    }

    pub fn shown(&self, view: &TextureView) -> Option<Shown> {
        let whole = Shown::of(&view.texture)?;
        let is_stencil = whole.has_depth && view.aspect == Aspect::Stencil;
        let window = Window { levels: [view.mips.start, view.mips.end - 1], is_stencil };
        // An image unit names its mip itself, but only within the window.
        Some(if self.is_image() { whole } else { Shown { window, ..whole } })
    }

    fn is_image(&self) -> bool {
        self.slot.kind == SlotKind::StorageTexture
    }
}

/// What keeps the texture of `sources[index]` from serving as `view`, if anything does.
pub fn need(
    (sources, index): (&[Source], usize),
    view: &TextureView,
    groups: &Groups,
    pass: Option<&RenderPass>,
    faults: &Faults,
) -> Option<Need> {
    let (source, texture) = (&sources[index], &view.texture.descriptor);
    let attached = || pass.into_iter().flat_map(RenderPass::attached);
    let is_attached = attached().any(|each| each.texture.raw == view.texture.raw);
    if is_attached && attached().any(|each| each.shares_image(view)) {
        // Few contexts can copy samples. Drivers that can sample them allow a feedback loop that
        // writes nothing.
        let tests = pass.and_then(RenderPass::depth_stencil);
        let is_written = tests.is_some_and(|each| each.depth.is_some() || each.stencil.is_some());
        if texture.samples == 1 || is_written {
            return Some(Need::Snapshot);
        }
    }
    // An image unit can take a single layer.
    let has_shape = (view.dimension == texture.dimension && view.layers == (0..texture.layers()))
        || (source.is_image() && view.dimension == TextureViewDimension::D2);
    if let BindingType::StorageTexture { access, .. } = source.ty {
        let is_written = access != StorageTextureAccess::ReadOnly;
        return (!has_shape).then_some(if is_written { Need::Storage } else { Need::Shape });
    }
    // A texture shows one window at a time. The view of all of it gets the texture, or else the
    // first view does, and the others get stand-ins.
    let shown = source.shown(view)?;
    let wins = |(at, other): (usize, &Source)| {
        other.view(groups).and_then(|view| other.shown(view)).is_some_and(|other| {
            other.texture == shown.texture
                && other != shown
                && (at < index || other == other.whole())
        })
    };
    let has_window = shown == shown.whole()
        || !((faults.bad_base_level && view.mips.start > 0)
            || sources.iter().enumerate().any(wins));
    match has_shape && has_window && !view.changes_format() {
        true => (is_attached && texture.samples == 1).then_some(Need::OtherMips),
        false => Some(Need::Shape),
    }
}

/// Refuses groups that fit the pipeline but not the context.
pub fn check(
    sources: &[Source],
    groups: &Groups,
    capabilities: &Driver,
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
        match source.view(groups).map(|view| (view.format, view.aspect)) {
            Some((TextureFormat::DepthStencil(_, storage), Aspect::Stencil))
                if storage.is_packed() =>
            {
                capabilities.require("reading stencil in a shader", STENCIL_TEXTURING)?
            }
            Some((TextureFormat::Color(format), _))
                if format.shape().bits == 32
                    && matches!(
                        source.ty,
                        BindingType::Texture { sample_type: TextureSampleType::Float, .. }
                    ) =>
            {
                capabilities.require("filtering 32-bit floats", FLOAT_LINEAR)?
            }
            _ => {}
        }
    }
    Ok(())
}
