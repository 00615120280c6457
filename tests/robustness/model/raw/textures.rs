//! Makes, binds and attaches the host's textures.

use anyhow::{Result, ensure};
use harness::int;
use stencilblit::Storage;
use stencilblit::Texture::{Renderbuffer, Texture as Object};
use stencilblit::glow::{self, HasContext, PixelUnpackData};
use stencilblit::pipeline::TextureViewDimension::{Cube, CubeArray, D2Array, D3};
use stencilblit::pipeline::{ColorFormat, HostTexture, TextureFormat};

use super::Host;
use crate::model::texture::{Image, Texture};

const LEVELS: [u32; 2] = [glow::TEXTURE_BASE_LEVEL, glow::TEXTURE_MAX_LEVEL];

/// The internal format, and the format and type of an upload. BGRA is kept as RGBA.
pub fn gl_format(texture: Texture) -> [u32; 3] {
    use ColorFormat::*;
    use glow::*;
    if let TextureFormat::DepthStencil(_, storage) = texture.descriptor.format {
        let [format, ty] = match storage {
            Storage::Stencil8 => [STENCIL_INDEX, UNSIGNED_BYTE],
            Storage::Depth16 => [DEPTH_COMPONENT, UNSIGNED_SHORT],
            Storage::Depth24 => [DEPTH_COMPONENT, UNSIGNED_INT],
            Storage::Depth32F => [DEPTH_COMPONENT, FLOAT],
            Storage::Depth24Stencil8 => [DEPTH_STENCIL, UNSIGNED_INT_24_8],
            Storage::Depth32FStencil8 => [DEPTH_STENCIL, FLOAT_32_UNSIGNED_INT_24_8_REV],
        };
        return [storage as u32, format, ty];
    }
    match texture.color() {
        Some(Rgba8Unorm | Bgra8Unorm) => [RGBA8, RGBA, UNSIGNED_BYTE],
        Some(Rgba8UnormSrgb | Bgra8UnormSrgb) => [SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE],
        Some(R8Unorm) => [R8, RED, UNSIGNED_BYTE],
        Some(Rgba16Float) => [RGBA16F, RGBA, FLOAT],
        other => unreachable!("the model has no {other:?}"),
    }
}

fn target(texture: Texture) -> u32 {
    match texture.descriptor.dimension {
        _ if texture.is_multisampled() => glow::TEXTURE_2D_MULTISAMPLE,
        D2Array => glow::TEXTURE_2D_ARRAY,
        Cube => glow::TEXTURE_CUBE_MAP,
        CubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
        D3 => glow::TEXTURE_3D,
        _ => glow::TEXTURE_2D,
    }
}

/// The target for GL's 2D calls, or the one for its 3D calls as an error.
pub fn flat_target(image: Image) -> Result<u32, u32> {
    match target(image.texture) {
        glow::TEXTURE_CUBE_MAP => Ok(glow::TEXTURE_CUBE_MAP_POSITIVE_X + image.layer),
        flat @ (glow::TEXTURE_2D | glow::TEXTURE_2D_MULTISAMPLE) => Ok(flat),
        layered => Err(layered),
    }
}

impl Host<'_> {
    /// A texture of one sample. ES lets a host bind any `name` that is free.
    pub fn allocate(&self, texture: Texture, name: Option<glow::Texture>) -> HostTexture {
        let (gl, descriptor, [internal, format, ty]) =
            (self.gl, texture.descriptor, gl_format(texture));
        let raw = name.unwrap_or_else(|| unsafe { gl.create_texture() }.unwrap());
        let made = HostTexture { raw: Object(raw), descriptor };
        self.tidy();
        self.bind(texture, made);
        for image in texture.images() {
            let [width, height, depth] = texture.mip_size(image.mip).map(int);
            let (mip, mips, none) =
                (int(image.mip), int(descriptor.mips), PixelUnpackData::Slice(None));
            unsafe {
                match (flat_target(image), texture.is_mutable) {
                    (Ok(face), true) => gl.tex_image_2d(
                        face,
                        mip,
                        int(internal),
                        width,
                        height,
                        0,
                        format,
                        ty,
                        none,
                    ),
                    (Err(target), true) if image.layer == 0 => {
                        let internal = int(internal);
                        gl.tex_image_3d(
                            target, mip, internal, width, height, depth, 0, format, ty, none,
                        )
                    }
                    _ if (image.mip, image.layer) != (0, 0) => {}
                    (Ok(_), _) => gl.tex_storage_2d(target(texture), mips, internal, width, height),
                    (Err(target), _) => {
                        gl.tex_storage_3d(target, mips, internal, width, height, depth)
                    }
                }
            }
        }
        made
    }

    pub(super) fn bind(&self, texture: Texture, host: HostTexture) {
        match host.raw {
            Object(raw) => unsafe { self.gl.bind_texture(target(texture), Some(raw)) },
            Renderbuffer(raw) => unsafe {
                self.gl.bind_renderbuffer(glow::RENDERBUFFER, Some(raw))
            },
        }
    }

    /// Sets the base level and the maximum level.
    pub fn show_levels(&self, texture: Texture, host: HostTexture, levels: [i32; 2]) {
        self.bind(texture, host);
        for (name, level) in LEVELS.into_iter().zip(levels) {
            unsafe { self.gl.tex_parameter_i32(target(texture), name, level) };
        }
    }

    /// Runs `work` while every mip can be attached. A mutable texture then gets its levels back.
    pub(super) fn showing_all<T>(
        &self,
        texture: Texture,
        host: HostTexture,
        work: impl FnOnce() -> T,
    ) -> T {
        if !texture.is_mutable {
            return work();
        }
        self.bind(texture, host);
        let before =
            LEVELS.map(|name| unsafe { self.gl.get_tex_parameter_i32(target(texture), name) });
        self.show_levels(texture, host, [0, int(texture.descriptor.mips - 1)]);
        let outcome = work();
        self.show_levels(texture, host, before);
        outcome
    }

    /// Runs `work` on a new framebuffer that has `image`, and `color` beside it if that is given.
    pub(super) fn attached<T>(
        &self,
        (image, host): (Image, HostTexture),
        color: Option<glow::Renderbuffer>,
        work: impl FnOnce() -> T,
    ) -> Result<T> {
        let (gl, side, [mip, layer]) =
            (self.gl, glow::FRAMEBUFFER, [image.mip, image.layer].map(int));
        let point = match gl_format(image.texture)[1] {
            glow::DEPTH_STENCIL => glow::DEPTH_STENCIL_ATTACHMENT,
            glow::DEPTH_COMPONENT => glow::DEPTH_ATTACHMENT,
            glow::STENCIL_INDEX => glow::STENCIL_ATTACHMENT,
            _ => glow::COLOR_ATTACHMENT0,
        };
        unsafe {
            let framebuffer = gl.create_framebuffer().unwrap();
            gl.bind_framebuffer(side, Some(framebuffer));
            let attach = || match (host.raw, flat_target(image)) {
                (Renderbuffer(raw), _) => {
                    gl.framebuffer_renderbuffer(side, point, glow::RENDERBUFFER, Some(raw))
                }
                (Object(raw), Ok(face)) => {
                    gl.framebuffer_texture_2d(side, point, face, Some(raw), mip)
                }
                (Object(raw), Err(_)) => {
                    gl.framebuffer_texture_layer(side, point, Some(raw), mip, layer)
                }
            };
            attach();
            if color.is_some() {
                gl.framebuffer_renderbuffer(
                    side,
                    glow::COLOR_ATTACHMENT0,
                    glow::RENDERBUFFER,
                    color,
                );
            }
            let mut status = gl.check_framebuffer_status(side);
            if status == glow::FRAMEBUFFER_UNSUPPORTED && image.texture.is_mutable {
                self.allocate_mips_together(image.texture, host);
                attach();
                status = gl.check_framebuffer_status(side);
            }
            let outcome = (status == glow::FRAMEBUFFER_COMPLETE).then(work);
            gl.delete_framebuffer(framebuffer);
            ensure!(outcome.is_some(), "the host cannot attach {image:?}: {status:#06x}");
            Ok(outcome.unwrap())
        }
    }

    /// Mesa cannot attach a mutable array with a mip one texel thin, because it has made no allocation
    /// for all the mips. It makes one for a mip that is not thin, so this adds one and removes it.
    fn allocate_mips_together(&self, texture: Texture, host: HostTexture) {
        let ([internal, format, ty], mip) = (gl_format(texture), int(texture.descriptor.mips));
        self.bind(texture, host);
        for (side, layers) in [(2, 1), (0, 0)] {
            let (target, internal, none) =
                (target(texture), int(internal), PixelUnpackData::Slice(None));
            unsafe {
                self.gl.tex_image_3d(target, mip, internal, side, side, layers, 0, format, ty, none)
            };
        }
    }

    /// A colour renderbuffer that is kept for later reads.
    pub(super) fn target(&self, format: u32, area: [u32; 2], samples: u32) -> glow::Renderbuffer {
        let (gl, [width, height]) = (self.gl, area.map(int));
        *self.targets.borrow_mut().entry([format, area[0], area[1], samples]).or_insert_with(
            || unsafe {
                let (raw, samples) = (
                    gl.create_renderbuffer().unwrap(),
                    if samples == 1 { 0 } else { int(samples) },
                );
                gl.bind_renderbuffer(glow::RENDERBUFFER, Some(raw));
                gl.renderbuffer_storage_multisample(
                    glow::RENDERBUFFER,
                    samples,
                    format,
                    width,
                    height,
                );
                raw
            },
        )
    }
}
