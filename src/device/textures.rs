//! `createTexture` and `createSampler`, for a host that has none of its own yet.

use glow::HasContext;

use super::Device;
use crate::Storage;
use crate::gl::Limit;
use crate::gl::extensions::{ANISOTROPY, CUBE_ARRAY, FORMAT_QUERY, TEXTURE_STENCIL8};
use crate::gl::record::{allocate, attach};
use crate::webgpu::{
    FilterMode, HostSampler, HostTexture, ResourceError, SamplerDescriptor, TextureDescriptor,
    TextureFormat, TextureUsages, TextureView, TextureViewDimension, Unsupported,
};

impl TextureView {
    /// Attaches the view's first mip and layer, in its texture's own format, to the framebuffer that
    /// is bound to `target`: colour as the attachment `index`, and depth/stencil wherever its storage
    /// goes.
    ///
    /// # Safety
    /// `gl` is current, and the texture is alive in it.
    pub unsafe fn attach(&self, gl: &glow::Context, target: u32, index: u32) {
        let (point, image) =
            (self.format.attachment(index), (self.texture.raw, self.texture.gl_target()));
        unsafe { attach::on_context(gl, target, point, image, self.mips.start, self.layers.start) }
    }
}

impl Device {
    /// `createTexture`. The host owns the object, and its contents are undefined. A multisampled
    /// texture becomes a renderbuffer if it is only attached, or if no shader can read it, as on ES 3.0.
    /// A depth/stencil format in its own storage gets the one that the blitter's
    /// [capabilities](crate::Capabilities::storage) name, which the result's descriptor tells.
    /// A usage that the context lacks is refused only by the bind group or the pass that needs it.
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
        descriptor.validate(self.translator.0.descriptor.features)?;
        let (mut blitter, mut descriptor) = (self.lock(), *descriptor);
        if let TextureFormat::DepthStencil(format, storage) = &mut descriptor.format
            && *storage == Storage::choices(*format)[0]
        {
            *storage = blitter.capabilities().storage(*format);
        }
        let (descriptor, driver) = (&descriptor, &self.translator.0.driver);
        let recorder = &mut unsafe { blitter.context.recorder(gl) };
        // ANGLE copies no samples between a renderbuffer and a texture.
        let is_read = descriptor.usage != TextureUsages::RENDER_ATTACHMENT
            && (driver.glsl >= 310 || driver.desktop_glsl.is_some());
        let is_renderbuffer = descriptor.samples > 1 && !is_read;
        self.admit(descriptor, is_renderbuffer)?;
        let target = if is_renderbuffer { glow::RENDERBUFFER } else { descriptor.gl_target() };
        unsafe {
            if descriptor.samples > 1 && driver.has(FORMAT_QUERY) {
                let format = descriptor.format.gl_internal_format();
                let value = recorder.context.platform.most_samples(gl, target, format);
                Limit { name: "GL_SAMPLES of the format", value }.admit(descriptor.samples)?;
            }
            let raw =
                allocate::texture(recorder, descriptor, is_renderbuffer).map_err(|failure| {
                    ResourceError::NoObject(crate::ErrorKind::from(failure).to_string())
                })?;
            if is_renderbuffer {
                gl.bind_renderbuffer(target, None);
                return Ok(HostTexture { raw, descriptor: *descriptor });
            }
            // An image unit has no sampler, and finds integers incomplete under GL's default filters.
            if descriptor.usage.contains(TextureUsages::STORAGE_BINDING) {
                for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                    gl.tex_parameter_i32(target, filter, glow::NEAREST.cast_signed());
                }
            }
            gl.bind_texture(target, None);
            Ok(HostTexture { raw, descriptor: *descriptor })
        }
    }

    fn admit(&self, texture: &TextureDescriptor, is_renderbuffer: bool) -> Result<(), Unsupported> {
        let driver = &self.translator.0.driver;
        let limits = &driver.limits;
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
            driver.require("a cube array", CUBE_ARRAY)?;
        }
        if texture.samples > 1 {
            limits.samples.admit(texture.samples)?;
        }
        match texture.format {
            // Samples have no storage unless they can be attached.
            TextureFormat::Color(format) if texture.samples > 1 => {
                driver.check_attachment(format, texture.samples)
            }
            TextureFormat::Color(format) => format
                .extensions()
                .iter()
                .try_for_each(|needs| driver.require(format.name(), needs)),
            TextureFormat::DepthStencil(_, Storage::Stencil8) if !is_renderbuffer => {
                driver.require("a STENCIL_INDEX8 texture", TEXTURE_STENCIL8)
            }
            _ => Ok(()),
        }
    }

    /// `createSampler`. The host owns the object. It changes no GL state. The first with anisotropy
    /// waits for a small draw, which measures whether the driver filters that way correctly.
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
        let (driver, mut blitter) = (&self.translator.0.driver, self.lock());
        if descriptor.max_anisotropy > 1
            && driver.has(ANISOTROPY)
            && self
                .emulation
                .measured
                .has_right_anisotropy(&mut unsafe { blitter.context.recorder(gl) })
        {
            // ANGLE refuses what is above its limit, where GL would clamp.
            let most = driver.limits.anisotropy.value.clamp(1, descriptor.max_anisotropy.into());
            set_float(glow::TEXTURE_MAX_ANISOTROPY, most as f32);
        }
        Ok(HostSampler { raw, ty })
    }
}
