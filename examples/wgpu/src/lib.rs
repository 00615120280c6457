//! The depth/stencil copies that wgpu's GL backend refuses, done on its own context.

use anyhow::{Context as _, Result, bail};
use stencilblit::wgpu::extent;
use stencilblit::{
    Blitter, Options, Platform, ReadCopy, Sink, Source, Subresources, Texture, TextureCopy,
    TextureDescription, WriteCopy, glow,
};
use wgpu::hal::api::Gles;
use wgpu::hal::gles::{AdapterContext, TextureInner};

/// A blitter on the context of one wgpu device.
///
/// Each copy runs at once: after all that has been submitted, and before all that has not.
pub struct Copier {
    device: wgpu::Device,
    queue: wgpu::Queue,
    blitter: Blitter,
}

impl Copier {
    /// Fails unless `device` is on the GL backend, with an EGL context that wgpu made.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let blitter = with_gl(device, |context, gl| {
            let egl = context.egl_instance().context("the context is not wgpu's own")?;
            let loader = |name: &std::ffi::CStr| {
                let function = name.to_str().ok().and_then(|name| egl.get_proc_address(name));
                function.map_or(std::ptr::null(), |function| function as *const _)
            };
            // wgpu sets its vertex array and pixel store once and relies on them, so the restore
            // stays on. SAFETY: the context is current, and wgpu loaded it from the same function.
            Ok(unsafe { Blitter::new(gl, &Platform::from_loader(gl, loader), Options::default()) }?)
        })?;
        Ok(Self { device: device.clone(), queue: queue.clone(), blitter })
    }

    /// The GL renderer and version.
    pub fn driver(&self) -> &str {
        self.blitter.capabilities().driver()
    }

    /// `Queue::write_texture`
    ///
    /// # Safety
    /// The texture belongs to this copier's device.
    pub unsafe fn write_texture(
        &mut self,
        to: wgpu::TexelCopyTextureInfo<'_>,
        bytes: &[u8],
        layout: wgpu::TexelCopyBufferLayout,
        size: wgpu::Extent3d,
    ) -> Result<()> {
        let (texture, description) = describe(to.texture)?;
        let copy = WriteCopy::new(&description, to.try_into()?, layout.into(), extent(size))?;
        self.force_lazy_clears(&[(to.texture, copy.overwrites())])?;
        with_gl(&self.device, |_, gl| {
            Ok(unsafe { self.blitter.write(gl, &copy, texture, Source::Bytes(bytes)) }?)
        })
    }

    /// `copy_texture_to_buffer`, into host memory: wgpu keeps the GL names of its buffers private.
    ///
    /// # Safety
    /// The texture belongs to this copier's device.
    pub unsafe fn read_texture(
        &mut self,
        from: wgpu::TexelCopyTextureInfo<'_>,
        bytes: &mut [u8],
        layout: wgpu::TexelCopyBufferLayout,
        size: wgpu::Extent3d,
    ) -> Result<()> {
        let (texture, description) = describe(from.texture)?;
        let copy = ReadCopy::new(&description, from.try_into()?, layout.into(), extent(size))?;
        self.force_lazy_clears(&[(from.texture, copy.reads())])?;
        with_gl(&self.device, |_, gl| {
            Ok(unsafe { self.blitter.read(gl, &copy, texture, Sink::Bytes(bytes)) }?)
        })
    }

    /// `copy_texture_to_texture`
    ///
    /// # Safety
    /// Both textures belong to this copier's device.
    pub unsafe fn copy_texture(
        &mut self,
        from: wgpu::TexelCopyTextureInfo<'_>,
        to: wgpu::TexelCopyTextureInfo<'_>,
        size: wgpu::Extent3d,
    ) -> Result<()> {
        let (source, destination) = (describe(from.texture)?, describe(to.texture)?);
        let copy = TextureCopy::new(
            (&source.1, from.try_into()?),
            (&destination.1, to.try_into()?),
            extent(size),
        )?;
        self.force_lazy_clears(&[(from.texture, copy.reads()), (to.texture, copy.overwrites())])?;
        with_gl(&self.device, |_, gl| {
            Ok(unsafe { self.blitter.copy(gl, &copy, source.0, destination.0) }?)
        })
    }

    /// wgpu zeroes a new or discarded texture only when it first uses it. That would wipe our
    /// write, or come too late for our read, so this makes it happen now, with a pass that only
    /// loads and stores. `mark_externally_initialized` would skip the zeroing of every other
    /// aspect, mip and layer too.
    fn force_lazy_clears(&self, parts: &[(&wgpu::Texture, Subresources)]) -> Result<()> {
        fn keep<V>() -> wgpu::Operations<V> {
            wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store }
        }
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (texture, Subresources { mip, layers, .. }) in parts {
            if !texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
                bail!("the texture needs the RENDER_ATTACHMENT usage");
            }
            for layer in layers.clone() {
                let view = texture.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(wgpu::TextureViewDimension::D2),
                    usage: Some(wgpu::TextureUsages::RENDER_ATTACHMENT),
                    base_mip_level: *mip,
                    mip_level_count: Some(1),
                    base_array_layer: layer,
                    array_layer_count: Some(1),
                    ..Default::default()
                });
                encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                        view: &view,
                        depth_ops: texture.format().has_depth_aspect().then(keep),
                        stencil_ops: texture.format().has_stencil_aspect().then(keep),
                    }),
                    ..Default::default()
                });
            }
        }
        self.queue.submit([encoder.finish()]);
        Ok(())
    }
}

impl Drop for Copier {
    fn drop(&mut self) {
        let destroyed = with_gl(&self.device, |_, gl| {
            unsafe { self.blitter.destroy(gl) };
            Ok(())
        });
        if destroyed.is_err() {
            self.blitter.abandon();
        }
    }
}

/// Runs `work` with the device's context current. It must not call wgpu, which takes the same lock.
pub fn with_gl<T>(
    device: &wgpu::Device,
    work: impl FnOnce(&AdapterContext, &glow::Context) -> Result<T>,
) -> Result<T> {
    // SAFETY: nothing of wgpu's is destroyed.
    let device = unsafe { device.as_hal::<Gles>() }.context("the device is not on GL")?;
    work(device.context(), &device.context().lock())
}

/// The GL object behind a texture, and what it is.
fn describe(texture: &wgpu::Texture) -> Result<(Texture, TextureDescription)> {
    // SAFETY: nothing of wgpu's is destroyed.
    let hal = unsafe { texture.as_hal::<Gles>() }.context("the texture is gone, or not on GL")?;
    let (object, target) = match hal.inner {
        // wgpu's choice for a single layer that is only ever an attachment.
        TextureInner::Renderbuffer { raw } => (Texture::Renderbuffer(raw), glow::RENDERBUFFER),
        TextureInner::Texture { raw, target } => (Texture::Texture(raw), target),
        _ => bail!("the texture is a framebuffer"),
    };
    let (size, mips, internal) =
        (extent(texture.size()), texture.mip_level_count(), hal.format_desc.internal);
    let description = stencilblit::wgpu::describe(texture.format(), size, mips, target, internal)?;
    Ok((object, TextureDescription { samples: texture.sample_count(), ..description }))
}

/// A device on the GL backend. On EGL, wgpu takes desktop GL wherever there is one, and else ES.
pub fn open_device() -> Result<(wgpu::Device, wgpu::Queue)> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::GL,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    Ok(pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: wgpu::Features::DEPTH32FLOAT_STENCIL8,
        required_limits: adapter.limits(),
        ..Default::default()
    }))?)
}
