//! `createTexture` and `createSampler`, for a host that has none of its own yet.

use glow::HasContext;

use super::Device;
use crate::Storage;
use crate::gl::{Texture, attach};
use crate::pipeline::formats::{Encoding, Shape};
use crate::pipeline::support::{ANISOTROPY, CUBE_ARRAY, NORM16, TEXTURE_STENCIL8};
use crate::pipeline::{
    ColorTargetState, FilterMode, HostSampler, HostTexture, ResourceError, SamplerDescriptor,
    TextureDescriptor, TextureFormat, TextureUsages, TextureView, TextureViewDimension,
    Unsupported,
};

impl Device {
    /// `createTexture`. The host owns the object, and its contents are undefined. A multisampled
    /// texture that no shader reads becomes a renderbuffer, which ES 3.0 has too.
    ///
    /// It leaves nothing bound to the object's target. GL reports a lack of memory in `glGetError`.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn create_texture(
        &self,
        gl: &glow::Context,
        descriptor: &TextureDescriptor,
    ) -> Result<HostTexture, ResourceError> {
        descriptor.validate(self.descriptor().features)?;
        let is_renderbuffer =
            descriptor.samples > 1 && !descriptor.usage.contains(TextureUsages::TEXTURE_BINDING);
        self.admit(descriptor, is_renderbuffer)?;
        let raw = unsafe { allocate(gl, descriptor, is_renderbuffer) };
        Ok(HostTexture { raw: raw.map_err(ResourceError::NoObject)?, descriptor: *descriptor })
    }

    fn admit(&self, texture: &TextureDescriptor, is_renderbuffer: bool) -> Result<(), Unsupported> {
        let capabilities = self.capabilities();
        let limits = &capabilities.limits;
        let [side, layers] = match texture.dimension {
            _ if is_renderbuffer => [limits.renderbuffer_size, limits.layers],
            TextureViewDimension::D3 => [limits.texture_3d_size; 2],
            TextureViewDimension::Cube | TextureViewDimension::CubeArray => {
                [limits.cube_size, limits.layers]
            }
            _ => [limits.texture_size, limits.layers],
        };
        side.admit(texture.size[0].max(texture.size[1]))?;
        layers.admit(texture.size[2])?;
        if texture.dimension == TextureViewDimension::CubeArray {
            capabilities.require("a cube array", CUBE_ARRAY)?;
        }
        if texture.samples > 1 {
            limits.samples.admit(texture.samples)?;
            if !is_renderbuffer {
                capabilities.require_es31("a multisampled texture")?;
            }
        }
        let format = match texture.format {
            TextureFormat::Color(format) => format,
            TextureFormat::DepthStencil(_, Storage::Stencil8) if !is_renderbuffer => {
                return capabilities.require("a STENCIL_INDEX8 texture", TEXTURE_STENCIL8);
            }
            TextureFormat::DepthStencil(..) => return Ok(()),
        };
        if let Shape { bits: 16, encoding: Encoding::Unorm | Encoding::Snorm, .. } = format.shape()
        {
            capabilities.require(format.name(), NORM16)?;
        }
        if texture.usage.contains(TextureUsages::RENDER_ATTACHMENT) {
            capabilities.check_target(&ColorTargetState::new(format), texture.samples)?;
        }
        Ok(())
    }

    /// `createSampler`. The host owns the object. It changes no GL state.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn create_sampler(
        &self,
        gl: &glow::Context,
        descriptor: &SamplerDescriptor,
    ) -> Result<HostSampler, ResourceError> {
        use FilterMode::{Linear, Nearest};
        let ty = descriptor.validate()?;
        let minify = match (descriptor.min_filter, descriptor.mipmap_filter) {
            (Nearest, Nearest) => glow::NEAREST_MIPMAP_NEAREST,
            (Nearest, Linear) => glow::NEAREST_MIPMAP_LINEAR,
            (Linear, Nearest) => glow::LINEAR_MIPMAP_NEAREST,
            (Linear, Linear) => glow::LINEAR_MIPMAP_LINEAR,
        };
        let raw = unsafe { gl.create_sampler() }.map_err(ResourceError::NoObject)?;
        let set = |name, to: u32| unsafe { gl.sampler_parameter_i32(raw, name, to.cast_signed()) };
        let set_float = |name, to| unsafe { gl.sampler_parameter_f32(raw, name, to) };
        set(glow::TEXTURE_MIN_FILTER, minify);
        set(glow::TEXTURE_MAG_FILTER, descriptor.mag_filter as u32);
        let axes = [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_WRAP_R];
        for (axis, mode) in axes.into_iter().zip(descriptor.address_modes) {
            set(axis, mode as u32);
        }
        set_float(glow::TEXTURE_MIN_LOD, descriptor.lod_clamp[0]);
        set_float(glow::TEXTURE_MAX_LOD, descriptor.lod_clamp[1]);
        if let Some(compare) = descriptor.compare {
            set(glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE);
            set(glow::TEXTURE_COMPARE_FUNC, compare as u32);
        }
        // GL clamps it to its own limit.
        if descriptor.max_anisotropy > 1 && self.capabilities().has(ANISOTROPY) {
            set_float(glow::TEXTURE_MAX_ANISOTROPY, descriptor.max_anisotropy.into());
        }
        Ok(HostSampler { raw, ty })
    }
}

/// # Safety
/// `gl` is current, and can hold such a texture.
unsafe fn allocate(
    gl: &glow::Context,
    texture: &TextureDescriptor,
    is_renderbuffer: bool,
) -> Result<Texture, String> {
    let (target, format) = (texture.gl_target(), texture.format.gl_internal_format());
    let [width, height, depth] = texture.size.map(u32::cast_signed);
    let [mips, samples] = [texture.mips, texture.samples].map(u32::cast_signed);
    unsafe {
        if is_renderbuffer {
            let (target, raw) = (glow::RENDERBUFFER, gl.create_renderbuffer()?);
            gl.bind_renderbuffer(target, Some(raw));
            gl.renderbuffer_storage_multisample(target, samples, format, width, height);
            gl.bind_renderbuffer(target, None);
            return Ok(Texture::Renderbuffer(raw));
        }
        let raw = gl.create_texture()?;
        gl.bind_texture(target, Some(raw));
        match target {
            // Only with fixed sample locations can it share a framebuffer with a renderbuffer.
            glow::TEXTURE_2D_MULTISAMPLE => {
                gl.tex_storage_2d_multisample(target, samples, format, width, height, true)
            }
            glow::TEXTURE_2D | glow::TEXTURE_CUBE_MAP => {
                gl.tex_storage_2d(target, mips, format, width, height)
            }
            _ => gl.tex_storage_3d(target, mips, format, width, height, depth),
        }
        // An image unit has no sampler, and finds integers incomplete under GL's default filters.
        if texture.usage.contains(TextureUsages::STORAGE_BINDING) {
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.tex_parameter_i32(target, filter, glow::NEAREST.cast_signed());
            }
        }
        gl.bind_texture(target, None);
        Ok(Texture::Texture(raw))
    }
}

impl TextureView {
    /// Attaches the view's first mip and layer to the framebuffer that is bound to `target`: colour
    /// as the attachment `index`, and depth/stencil wherever its storage goes.
    ///
    /// # Safety
    /// `gl` is current, and the texture is alive in it.
    pub unsafe fn attach(&self, gl: &glow::Context, target: u32, index: u32) {
        let descriptor = &self.texture.descriptor;
        let point = match descriptor.format {
            TextureFormat::Color(_) => glow::COLOR_ATTACHMENT0.saturating_add(index),
            TextureFormat::DepthStencil(_, storage) => storage.attachment(),
        };
        let image = (self.texture.raw, descriptor.gl_target());
        unsafe { attach(gl, target, point, image, self.mips.start, self.layers.start) }
    }
}
