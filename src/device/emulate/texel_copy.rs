//! Copies a box of texels between two textures, and puts back the state that it changes.

use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::helper::HelperSource;
use super::scratch::Scratch;
use crate::device::context::Context;
use crate::device::lower::sources::Shown;
use crate::device::{DrawError, gl_int};
use crate::gl::extensions::COPY_IMAGE;
use crate::gl::{self, Driver, IS_WEBGL, State, int};
use crate::webgpu::formats::{Encoding, Shape};
use crate::webgpu::{
    ColorFormat, Features, TexelCopyTexture, TextureDescriptor, TextureFormat,
    TextureViewDimension, Unsupported,
};

#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// `glBlitFramebuffer`, which phones do on the GPU more often than the next.
    Blit,
    /// `glCopyImageSubData`
    CopyImage,
    /// `glReadPixels` into a buffer and an upload from it. Neither converts to or from sRGB.
    Read(ColorFormat),
    /// The same, after a draw has turned a format that cannot be attached into words that can.
    DrawAndRead(ColorFormat, HelperSource),
}

impl Route {
    pub fn choose(
        capabilities: &Driver,
        from: &TextureDescriptor,
        to: TextureFormat,
    ) -> Result<Self, Unsupported> {
        if from.samples > 1 {
            capabilities.require("copying a multisampled texture", COPY_IMAGE)?;
            return Ok(Self::CopyImage);
        }
        let Some(format) = from.format.color() else { return Ok(Self::Blit) };
        let can_attach = format.is_renderable(Features::all())
            && capabilities.check_attachment(format, 1).is_ok();
        // That call wants a complete texture, and 32-bit floats under a linear filter may not be one.
        let can_copy = capabilities.has(COPY_IMAGE) && format.shape().bits < 32;
        // A blit decodes sRGB and encodes it again, which is needless work.
        let is_srgb = format != format.without_srgb();
        Ok(if can_attach && from.format == to && !(is_srgb && can_copy) {
            Self::Blit
        } else if can_copy {
            Self::CopyImage
        } else if can_attach {
            Self::Read(format)
        } else {
            Self::DrawAndRead(format, words_source(from.dimension)?)
        })
    }

    /// The state that the route changes, or that could disturb it.
    fn state(self) -> State {
        let textures = State::TEXTURES | State::VOLUME;
        let attached = textures | State::FRAMEBUFFERS;
        let read = attached | State::PACK | State::UNPACK;
        let raster = State::SCISSOR_SWITCH | State::RASTERIZER;
        match self {
            Self::CopyImage => textures,
            Self::Blit if IS_WEBGL => attached | raster,
            // Some drivers blit by drawing, and then obey the masks.
            Self::Blit => attached | raster | State::DEPTH_STENCIL_MASKS,
            Self::Read(_) => read,
            Self::DrawAndRead(..) => {
                read | raster | State::PROGRAM | State::VIEWPORT | State::COLOUR_SWITCHES
            }
        }
    }
}

fn words_source(dimension: TextureViewDimension) -> Result<HelperSource, Unsupported> {
    macro_rules! sampling {
        ($kind:literal, $place:literal) => {
            concat!(
                "@group(0) @binding(0) var source: texture_",
                $kind,
                "<f32>;",
                "fn fetch(centre: vec3f, layer: u32, mip: f32) -> vec4f {",
                "return textureSampleLevel(source, nearest, ",
                $place,
                ", mip); }",
            )
        };
    }
    let fetch = match dimension {
        TextureViewDimension::D1 | TextureViewDimension::D2 => sampling!("2d", "centre.xy"),
        TextureViewDimension::D2Array => sampling!("2d_array", "centre.xy, layer"),
        TextureViewDimension::D3 => sampling!("3d", "centre"),
        TextureViewDimension::Cube => sampling!("cube", "direction(centre.xy, layer)"),
        TextureViewDimension::CubeArray => {
            let what = "copying a cube array that cannot be attached".into();
            return Err(Unsupported::Missing { what, needs: COPY_IMAGE });
        }
    };
    let wgsl = [fetch, include_str!("words.wgsl")];
    Ok(HelperSource { name: "texels to words", wgsl, is_captured: false })
}

/// Leaves both textures showing every mip.
///
/// # Safety
/// The context is current, and owns `scratch` and both textures. The box lies within each, their
/// formats differ at most in sRGB, and they share no image.
pub unsafe fn copy(
    context: Context<'_>,
    scratch: &mut Scratch,
    ends @ [from, to]: [TexelCopyTexture; 2],
    size: [u32; 3],
) -> Result<(), DrawError> {
    let Context { gl, driver, capabilities } = context;
    let route =
        Route::choose(capabilities, &from.texture.descriptor, to.texture.descriptor.format)?;
    if size.contains(&0) {
        return Ok(());
    }
    unsafe {
        scratch.saved.claim(gl, &driver.platform, route.state());
        // A mutable texture is complete, and can be attached, only in the mips that it shows.
        for shown in ends.iter().filter_map(|end| Shown::of(&end.texture)) {
            shown.bind_and_apply(gl, driver);
        }
        let outcome = match route {
            Route::CopyImage => {
                let ends = ends.map(|TexelCopyTexture { texture, mip, origin: [x, y, z] }| {
                    (texture.raw, texture.gl_target(), [mip, x, y, z].map(int))
                });
                driver.platform.copy_image(ends, size.map(int));
                Ok(())
            }
            _ => (0..size[2]).try_for_each(|layer| {
                let ends = ends.map(|mut end| {
                    end.origin[2] += layer;
                    end
                });
                copy_layer(context, scratch, route, ends, [size[0], size[1]])
            }),
        };
        scratch.delete_temporaries(gl);
        scratch.saved.release(gl, &driver.platform);
        outcome
    }
}

/// # Safety
/// As for [`copy`], which has claimed the route's state.
unsafe fn copy_layer(
    context: Context<'_>,
    scratch: &mut Scratch,
    route: Route,
    [from, to]: [TexelCopyTexture; 2],
    size @ [width, height]: [u32; 2],
) -> Result<(), DrawError> {
    let gl = context.gl;
    unsafe {
        if let Route::DrawAndRead(format, source) = route {
            let (rows, transfer) = draw_words(context, scratch, source, format, from, size)?;
            let words = [glow::RGBA_INTEGER, glow::UNSIGNED_INT];
            read(gl, scratch, [0, 0, width, rows], words, 16)?;
            upload(gl, to, size, transfer);
            return Ok(());
        }
        attach(gl, scratch, glow::READ_FRAMEBUFFER, from)?;
        if let Route::Read(format) = route {
            let [x, y, _] = from.origin;
            read(gl, scratch, [x, y, width, height], format.gl_transfer(), format.size())?;
            upload(gl, to, size, format.gl_transfer());
            return Ok(());
        }
        attach(gl, scratch, glow::DRAW_FRAMEBUFFER, to)?;
        let mask = match to.texture.descriptor.format {
            TextureFormat::Color(_) => glow::COLOR_BUFFER_BIT,
            TextureFormat::DepthStencil(_, storage) => storage.buffer_bits(),
        };
        if !IS_WEBGL {
            gl.stencil_mask(0xFF);
        }
        gl::blit(gl, [from, to].map(|end| [end.origin[0], end.origin[1]]), size, mask);
    }
    Ok(())
}

/// # Safety
/// As for [`copy_layer`].
unsafe fn attach(
    gl: &glow::Context,
    scratch: &mut Scratch,
    side: u32,
    TexelCopyTexture { texture, mip, origin }: TexelCopyTexture,
) -> Result<(), DrawError> {
    let format = texture.descriptor.format;
    unsafe {
        scratch.bind_temporary_framebuffer(gl, side)?;
        let image = (texture.raw, texture.gl_target());
        gl::attach(gl, side, format.attachment(0), image, mip, origin[2]);
        // Before 4.1, desktop GL wants an attachment for each buffer that it may use.
        if format.color().is_none() {
            match side {
                glow::READ_FRAMEBUFFER => gl.read_buffer(glow::NONE),
                _ => gl.draw_buffers(&[glow::NONE]),
            }
        }
        check_framebuffer(gl, side)
    }
}

/// Browsers are not asked: the question is a round trip, and WebGL2 says what can be attached.
///
/// # Safety
/// `gl` is current.
pub unsafe fn check_framebuffer(gl: &glow::Context, side: u32) -> Result<(), DrawError> {
    match (!IS_WEBGL).then(|| unsafe { gl.check_framebuffer_status(side) }) {
        None | Some(glow::FRAMEBUFFER_COMPLETE) => Ok(()),
        Some(status) => Err(DrawError::IncompleteFramebuffer { status }),
    }
}

/// Leaves the bytes in the read framebuffer. Returns how many rows they take there, and their format
/// and type.
///
/// # Safety
/// As for [`copy_layer`].
unsafe fn draw_words(
    context: Context<'_>,
    scratch: &mut Scratch,
    source: HelperSource,
    format: ColorFormat,
    TexelCopyTexture { texture, mip, origin: [x, y, layer] }: TexelCopyTexture,
    [width, height]: [u32; 2],
) -> Result<(u32, [u32; 2]), DrawError> {
    let (gl, Shape { components, bits, encoding }) = (context.gl, format.shape());
    // An upload takes 32-bit floats for every float format, but ANGLE misconverts them to this one.
    let is_shared = format == ColorFormat::Rgb9e5Ufloat;
    let (components, bits, transfer) = match encoding {
        _ if is_shared => (1, 32, format.gl_transfer()),
        Encoding::Float => (components, 32, [format.gl_transfer()[0], glow::FLOAT]),
        _ => (components, bits.into(), format.gl_transfer()),
    };
    let rows = (height * u32::from(components) * bits).div_ceil(128);
    let [mip_width, mip_height, layers] = texture.descriptor.mip_size(mip);
    let parameters = [
        [x, y, layer, mip],
        [width, components.into(), bits, is_shared.into()],
        [mip_width, mip_height, layers, 0],
    ];
    unsafe {
        scratch.bind_temporary_target(
            gl,
            [(glow::RGBA32UI, glow::COLOR_ATTACHMENT0)],
            [width, rows],
        )?;
        scratch.bind_temporary_vertex_array(gl)?;
        scratch.helper(context, source)?.bind(gl, &parameters);
        gl::bind(gl, texture.gl_target(), texture.raw);
        gl.bind_sampler(0, Some(scratch.load_sampler(gl, true)?));
        context.driver.platform.set_viewport(gl, [0, 0, width, rows].map(|side| side as f32));
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
    }
    Ok((rows, transfer))
}

/// Leaves the pixels in the unpack buffer.
///
/// # Safety
/// As for [`copy_layer`]. The read framebuffer has the rectangle, and `bytes` is the size of a pixel.
unsafe fn read(
    gl: &glow::Context,
    scratch: &mut Scratch,
    rectangle @ [.., width, height]: [u32; 4],
    [format, ty]: [u32; 2],
    bytes: u32,
) -> Result<(), DrawError> {
    let size = gl_int(u64::from(width) * u64::from(height) * u64::from(bytes))?;
    let [x, y, width, height] = rectangle.map(int);
    unsafe {
        let buffer = scratch.bind_buffer(gl, (glow::PIXEL_PACK_BUFFER, 0), size)?;
        gl.read_pixels(x, y, width, height, format, ty, PixelPackData::BufferOffset(0));
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer));
    }
    Ok(())
}

/// # Safety
/// As for [`copy_layer`]. The unpack buffer has the texels.
unsafe fn upload(gl: &glow::Context, to: TexelCopyTexture, size: [u32; 2], transfer: [u32; 2]) {
    let (target, data) = (to.texture.gl_target(), PixelUnpackData::BufferOffset(0));
    unsafe {
        gl::bind(gl, target, to.texture.raw);
        gl::upload(gl, (target, to.mip, to.origin), size, transfer, data);
    }
}
