//! `createBindGroupLayout` and `createBindGroup`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::{
    BindGroupError as Error, BindGroupLayoutEntry, BindingType, BufferBindingType, BufferUsages,
    ColorFormat, Features, HostBuffer, HostSampler, Layout, Limits, SamplerBindingType, ScalarKind,
    TextureFormat, TextureSampleType, TextureUsages, TextureView, TextureViewDimension,
    ValidationError, require,
};
use crate::webgpu::validate::resolve_layout;
use crate::{Aspect, Texture};

/// Tells devices apart, and the pipelines that have automatic layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UniqueId(u64);

impl UniqueId {
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// `GPUBindGroupLayout`. It is cheap to clone, and needs no GL.
#[derive(Clone, Debug)]
pub struct BindGroupLayout(Arc<CheckedLayout>);

#[derive(Debug)]
struct CheckedLayout {
    entries: Vec<BindGroupLayoutEntry>,
    /// WebGPU lets an automatic layout serve only the pipeline that it came from.
    exclusive: Option<UniqueId>,
    features: Features,
    limits: Limits,
}

impl BindGroupLayout {
    /// `createBindGroupLayout` on a device with these features and limits. An error speaks of the
    /// entries as `@group(0)`.
    pub fn new(
        entries: &[BindGroupLayoutEntry],
        features: Features,
        limits: &Limits,
    ) -> Result<Self, ValidationError> {
        let groups =
            resolve_layout(Layout::Explicit(&[entries]), std::iter::empty(), features, limits)?;
        Ok(Self::checked(groups.concat(), None, features, limits))
    }

    /// `entries` are valid, and in order of binding.
    pub(crate) fn checked(
        entries: Vec<BindGroupLayoutEntry>,
        exclusive: Option<UniqueId>,
        features: Features,
        limits: &Limits,
    ) -> Self {
        Self(Arc::new(CheckedLayout { entries, exclusive, features, limits: *limits }))
    }

    /// The entries, in order of binding. [`Layout::Explicit`] takes them.
    pub fn entries(&self) -> &[BindGroupLayoutEntry] {
        &self.0.entries
    }

    pub(crate) fn exclusive(&self) -> Option<UniqueId> {
        self.0.exclusive
    }

    /// What the offset of a buffer of this type is a multiple of.
    pub(crate) fn offset_alignment(&self, ty: BufferBindingType) -> u32 {
        match ty {
            BufferBindingType::Uniform => self.0.limits.min_uniform_buffer_offset_alignment,
            _ => self.0.limits.min_storage_buffer_offset_alignment,
        }
    }
}

/// `GPUBindGroupEntry`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BindGroupEntry {
    /// `@binding`
    pub binding: u32,
    /// What is bound there.
    pub resource: BindingResource,
}

impl BindGroupEntry {
    /// A whole [`HostBuffer`], a [`HostSampler`] or a [`TextureView`], at `binding`.
    pub fn new(binding: u32, resource: impl Into<BindingResource>) -> Self {
        Self { binding, resource: resource.into() }
    }
}

/// `GPUBindingResource`
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BindingResource {
    /// `GPUBufferBinding`
    Buffer {
        /// The buffer.
        buffer: HostBuffer,
        /// The first byte that is bound, before any dynamic offset.
        offset: u64,
        /// How many bytes are bound.
        size: u64,
    },
    /// A sampler.
    Sampler(HostSampler),
    /// A view, for a sampled or a storage texture.
    TextureView(TextureView),
}

impl BindingResource {
    pub(crate) fn view(&self) -> Option<&TextureView> {
        match self {
            Self::TextureView(view) => Some(view),
            _ => None,
        }
    }
}

impl From<HostBuffer> for BindingResource {
    fn from(buffer: HostBuffer) -> Self {
        Self::Buffer { buffer, offset: 0, size: buffer.size }
    }
}

impl From<HostSampler> for BindingResource {
    fn from(sampler: HostSampler) -> Self {
        Self::Sampler(sampler)
    }
}

impl From<TextureView> for BindingResource {
    fn from(view: TextureView) -> Self {
        Self::TextureView(view)
    }
}

/// `GPUBindGroup`. It is cheap to clone. It holds the names of GL objects, which the host keeps
/// alive.
#[derive(Clone, Debug)]
pub struct BindGroup(Arc<(BindGroupLayout, Vec<BindingResource>, OnceLock<Vec<u32>>)>);

impl BindGroup {
    /// `createBindGroup`. The entries may be in any order.
    pub fn new(layout: &BindGroupLayout, entries: &[BindGroupEntry]) -> Result<Self, Error> {
        let (count, expected) = (entries.len(), layout.entries().len());
        require!(count == expected, Error::EntryCount { count, expected });
        let mut resources = vec![None; count];
        for &BindGroupEntry { binding, ref resource } in entries {
            let index = layout.entries().binary_search_by_key(&binding, |entry| entry.binding);
            let index = index.map_err(|_| Error::UnknownBinding { binding })?;
            let is_first = resources[index].replace(resource.clone()).is_none();
            require!(is_first, Error::DuplicateBinding { binding });
            check_entry(layout, &layout.entries()[index], resource)?;
        }
        // These come last, so that an invalid group is never reported as unsupported.
        let resources: Vec<_> = resources.into_iter().flatten().collect();
        for (entry, resource) in layout.entries().iter().zip(&resources) {
            if let Some(what) = beyond_gl(entry.resource, resource) {
                return Err(Error::Unsupported { binding: entry.binding, what });
            }
        }
        Ok(Self(Arc::new((layout.clone(), resources, OnceLock::new()))))
    }

    /// The layout that it was made for.
    pub fn layout(&self) -> &BindGroupLayout {
        &self.0.0
    }

    /// The resource for each entry of the layout.
    pub fn resources(&self) -> &[BindingResource] {
        &self.0.1
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// What `ask` says of the sampler in each entry. It is asked only once, since a browser waits for its answer.
    pub(crate) fn address_modes(&self, ask: impl Fn(glow::Sampler) -> u32) -> &[u32] {
        let of = |resource: &_| match resource {
            BindingResource::Sampler(sampler) => ask(sampler.raw),
            _ => 0,
        };
        self.0.2.get_or_init(|| self.resources().iter().map(of).collect())
    }
}

fn check_entry(
    layout: &BindGroupLayout,
    &BindGroupLayoutEntry { binding, resource: expected, .. }: &BindGroupLayoutEntry,
    resource: &BindingResource,
) -> Result<(), Error> {
    use BindingResource::{Buffer, Sampler, TextureView};
    match (expected, resource) {
        (BindingType::Buffer { ty, min_binding_size, .. }, &Buffer { buffer, offset, size }) => {
            check_buffer(layout, binding, ty, buffer, [offset, size])?;
            let needed = min_binding_size;
            require!(size >= needed, Error::RangeTooSmall { binding, size, needed });
        }
        (BindingType::Sampler(layout), &Sampler(HostSampler { ty: sampler, .. })) => {
            use SamplerBindingType::{Filtering, NonFiltering};
            require!(
                sampler == layout || (sampler, layout) == (NonFiltering, Filtering),
                Error::SamplerType { binding, sampler, layout }
            );
        }
        (BindingType::Texture { sample_type, view_dimension, multisampled }, TextureView(view)) => {
            check_view(binding, view, view_dimension, TextureUsages::TEXTURE_BINDING)?;
            check_sample_type(binding, view, sample_type, layout.0.features)?;
            let samples = view.texture.descriptor.samples;
            require!(multisampled == (samples > 1), Error::SampleCount { binding, samples });
        }
        (BindingType::StorageTexture { format: layout, view_dimension, .. }, TextureView(view)) => {
            check_view(binding, view, view_dimension, TextureUsages::STORAGE_BINDING)?;
            let (format, mips) = (view.format, view.mips.end - view.mips.start);
            require!(format == layout.into(), Error::StorageFormat { binding, format, layout });
            require!(mips == 1, Error::StorageMips { binding, mips });
        }
        (BindingType::ExternalTexture, TextureView(_)) => {}
        _ => return Err(Error::ResourceKind { binding, expected }),
    }
    Ok(())
}

fn check_buffer(
    layout: &BindGroupLayout,
    binding: u32,
    ty: BufferBindingType,
    buffer: HostBuffer,
    [offset, size]: [u64; 2],
) -> Result<(), Error> {
    let (is_uniform, limits) = (ty == BufferBindingType::Uniform, &layout.0.limits);
    let (needed, limit) = match is_uniform {
        true => (BufferUsages::UNIFORM, limits.max_uniform_buffer_binding_size),
        false => (BufferUsages::STORAGE, limits.max_storage_buffer_binding_size),
    };
    let (buffer_size, alignment) = (buffer.size, layout.offset_alignment(ty));
    require!(buffer.usage.contains(needed), Error::BufferUsage { binding, needed });
    require!(
        offset.checked_add(size).is_some_and(|end| end <= buffer_size),
        Error::BufferBounds { binding, offset, size, buffer_size }
    );
    require!(size > 0, Error::EmptyRange { binding });
    require!(size <= limit.into(), Error::RangeTooLarge { binding, size, limit });
    require!(
        offset.is_multiple_of(alignment.into()),
        Error::UnalignedOffset { binding, offset, alignment }
    );
    require!(is_uniform || size.is_multiple_of(4), Error::UnalignedSize { binding, size });
    Ok(())
}

fn check_view(
    binding: u32,
    view: &TextureView,
    layout: TextureViewDimension,
    needed: TextureUsages,
) -> Result<(), Error> {
    require!(view.usage.contains(needed), Error::TextureUsage { binding, needed });
    let view = view.dimension;
    require!(view == layout, Error::ViewDimension { binding, view, layout });
    Ok(())
}

fn check_sample_type(
    binding: u32,
    view: &TextureView,
    layout: TextureSampleType,
    features: Features,
) -> Result<(), Error> {
    use TextureSampleType::{Depth, Float, Sint, Uint, UnfilterableFloat};
    let format = view.format;
    let allowed: &[_] = match (format, view.aspect) {
        (TextureFormat::Color(colour), _) => match colour.kind() {
            ScalarKind::Sint => &[Sint],
            ScalarKind::Uint => &[Uint],
            ScalarKind::Float if is_filterable(colour, features) => &[Float, UnfilterableFloat],
            ScalarKind::Float => &[UnfilterableFloat],
        },
        (_, Aspect::Depth) => &[Depth, UnfilterableFloat],
        (_, Aspect::Stencil) => &[Uint],
        (_, Aspect::All) => return Err(Error::TwoAspects { binding }),
    };
    require!(allowed.contains(&layout), Error::SampleType { binding, format, layout });
    Ok(())
}

fn is_filterable(format: ColorFormat, features: Features) -> bool {
    use ColorFormat::*;
    match format {
        R32Float | Rg32Float | Rgba32Float => features.contains(Features::FLOAT32_FILTERABLE),
        _ => !format.is_norm16(),
    }
}

/// What of a valid entry no shader can read.
fn beyond_gl(ty: BindingType, resource: &BindingResource) -> Option<&'static str> {
    match resource.view()?.texture.raw {
        Texture::Renderbuffer(_) => {
            Some("a renderbuffer, as every multisampled texture is before OpenGL ES 3.1")
        }
        _ => (ty == BindingType::ExternalTexture).then_some("an external texture"),
    }
}
