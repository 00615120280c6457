//! Handles that any thread can hold, clone and drop.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result, ensure};
use stencilblit::pipeline::{
    self, BindGroupLayout, BufferUsages, HostBuffer, HostSampler, HostTexture, TextureDescriptor,
    TextureFormat, TextureUsages, TextureViewDescriptor, TextureViewDimension,
};
use stencilblit::{Aspect, Subresources, TextureDescription, glow};

/// A GL name means something else in another context, so every handle knows its device.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DeviceId(u64);

impl DeviceId {
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn check(self, user: Self) -> Result<()> {
        ensure!(self == user, "the object belongs to another device");
        Ok(())
    }
}

/// A GL object whose last handle has gone.
#[derive(Clone, Copy)]
pub(super) enum Garbage {
    Buffer(glow::Buffer),
    Image(stencilblit::Texture),
    Sampler(glow::Sampler),
}

/// Dropping has no context, so it leaves the object for the next submit to delete.
pub(super) struct Owner {
    pub object: Garbage,
    pub bin: Sender<Garbage>,
    pub device: DeviceId,
}

impl Drop for Owner {
    fn drop(&mut self) {
        // If the device has gone, so has its context and every object in it.
        let _ = self.bin.send(self.object);
    }
}

/// `GPUBuffer`
#[derive(Clone)]
pub struct Buffer {
    pub(super) host: HostBuffer,
    pub(super) owner: Arc<Owner>,
}

impl Buffer {
    /// `size`
    pub fn size(&self) -> u64 {
        self.host.size
    }

    /// A closure that calls this holds the whole handle, and so keeps the GL buffer alive.
    pub(super) fn host(&self) -> &HostBuffer {
        &self.host
    }

    /// The rule of every write, copy and clear. It returns both numbers as GL takes them.
    pub(super) fn check_range(&self, offset: u64, size: u64) -> Result<[i32; 2]> {
        ensure!((offset | size).is_multiple_of(4), "{offset} or {size} is not a multiple of 4");
        ensure!(offset.saturating_add(size) <= self.host.size, "the range ends past the buffer");
        Ok([offset.try_into()?, size.try_into()?])
    }

    pub(super) fn check(&self, device: DeviceId, usage: BufferUsages) -> Result<()> {
        ensure!(self.host.usage.contains(usage), "the buffer lacks the usage {usage:?}");
        self.owner.device.check(device)
    }
}

/// `GPUSampler`
#[derive(Clone)]
pub struct Sampler {
    pub(super) host: HostSampler,
    pub(super) owner: Arc<Owner>,
}

/// One aspect of one mip, and one of its layers or slices. Colour is [`Aspect::All`].
pub(super) type Subresource = (Aspect, u32, u32);

/// `GPUTexture`
#[derive(Clone)]
pub struct Texture {
    pub(super) host: HostTexture,
    pub(super) uninitialised: Arc<Mutex<HashSet<Subresource>>>,
    pub(super) owner: Arc<Owner>,
}

impl Texture {
    /// What the texture is, with the storage that the device chose.
    pub fn descriptor(&self) -> &TextureDescriptor {
        &self.host.descriptor
    }

    /// The same in the terms of depth and stencil.
    pub fn description(&self) -> Result<TextureDescription> {
        self.host.description().context("the texture has no depth or stencil")
    }

    /// `createView`
    pub fn create_view(&self, descriptor: TextureViewDescriptor) -> Result<TextureView> {
        Ok(TextureView { inner: self.host.view(&descriptor)?, texture: self.clone() })
    }

    /// `createView()`, of the whole texture.
    pub fn view(&self) -> TextureView {
        self.create_view(Default::default()).expect("every texture has its default view")
    }

    pub(super) fn check(&self, device: DeviceId, usage: TextureUsages) -> Result<()> {
        ensure!(self.descriptor().usage.contains(usage), "the texture lacks the usage {usage:?}");
        self.owner.device.check(device)
    }

    /// The subresources that must read as zeros, though GL has not been told yet.
    pub(super) fn uninitialised(&self) -> MutexGuard<'_, HashSet<Subresource>> {
        self.uninitialised.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each aspect and layer of `part`.
    pub(super) fn each(&self, part: Subresources) -> impl Iterator<Item = Subresource> + use<> {
        let aspects: &[Aspect] = match (self.descriptor().format, part.aspect) {
            (TextureFormat::Color(_), _) => &[Aspect::All],
            (_, Aspect::All) => &[Aspect::Depth, Aspect::Stencil],
            (_, Aspect::Depth) => &[Aspect::Depth],
            (_, Aspect::Stencil) => &[Aspect::Stencil],
        };
        let Subresources { mip, layers, .. } = part;
        aspects.iter().flat_map(move |&aspect| layers.clone().map(move |each| (aspect, mip, each)))
    }
}

/// `GPUTextureView`
#[derive(Clone)]
pub struct TextureView {
    pub(super) inner: pipeline::TextureView,
    pub(super) texture: Texture,
}

impl TextureView {
    pub(super) fn subresources(&self) -> impl Iterator<Item = Subresource> {
        let (aspect, texture) = (self.inner.aspect(), self.texture.descriptor());
        let layers = |mip| match texture.dimension {
            TextureViewDimension::D3 => 0..texture.mip_size(mip)[2],
            _ => self.inner.layers(),
        };
        let part = move |mip| Subresources { aspect, mip, layers: layers(mip), whole: true };
        self.inner.mips().flat_map(move |mip| self.texture.each(part(mip)))
    }
}

/// `GPUBindGroup`. It keeps its resources alive.
#[derive(Clone)]
pub struct BindGroup(pub(super) Arc<Bindings>);

pub(super) struct Bindings {
    pub inner: pipeline::BindGroup,
    pub views: Vec<TextureView>,
    pub device: DeviceId,
    pub _owners: Vec<Arc<Owner>>,
}

/// `GPURenderPipeline`
#[derive(Clone)]
pub struct RenderPipeline(pub(super) pipeline::RenderPipeline);

impl RenderPipeline {
    /// `getBindGroupLayout`
    pub fn bind_group_layout(&self, index: u32) -> Result<BindGroupLayout> {
        self.0.bind_group_layout(index).with_context(|| format!("no bind group {index}"))
    }
}

/// `GPUComputePipeline`
#[derive(Clone)]
pub struct ComputePipeline(pub(super) pipeline::ComputePipeline);

impl ComputePipeline {
    /// `getBindGroupLayout`
    pub fn bind_group_layout(&self, index: u32) -> Result<BindGroupLayout> {
        self.0.bind_group_layout(index).with_context(|| format!("no bind group {index}"))
    }
}
