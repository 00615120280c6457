//! Reaches one mip and layer of a texture: to attach it, to blit, or to upload to it.

use glow::HasContext;

use super::extensions::INVALIDATE;
use super::{Driver, Texture, int};

/// The target of a 2D call on one layer, or `None` where it takes a 3D call.
pub fn flat_target(target: u32, layer: u32) -> Option<u32> {
    match target {
        glow::TEXTURE_2D_ARRAY | glow::TEXTURE_CUBE_MAP_ARRAY | glow::TEXTURE_3D => None,
        glow::TEXTURE_CUBE_MAP => Some(glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer),
        _ => Some(target),
    }
}

/// Attaches to the framebuffer that is bound to `side`.
///
/// # Safety
/// `gl` is current, and `texture` is one of its objects, of the kind that `target` names.
pub unsafe fn attach(
    gl: &glow::Context,
    side: u32,
    attachment: u32,
    (texture, target): (Texture, u32),
    mip: u32,
    layer: u32,
) {
    unsafe {
        match (texture, flat_target(target, layer)) {
            (Texture::Renderbuffer(object), _) => {
                // On NVIDIA a renderbuffer is incomplete where a higher mip was, unless that is
                // detached as a texture: <https://anglebug.com/42264072>.
                gl.framebuffer_texture_2d(side, attachment, glow::TEXTURE_2D, None, 0);
                gl.framebuffer_renderbuffer(side, attachment, glow::RENDERBUFFER, Some(object))
            }
            (Texture::Texture(object), Some(flat)) => {
                gl.framebuffer_texture_2d(side, attachment, flat, Some(object), int(mip))
            }
            (Texture::Texture(object), None) => {
                gl.framebuffer_texture_layer(side, attachment, Some(object), int(mip), int(layer))
            }
        }
    }
}

/// Tells GL that these attachments of the framebuffer on `side` need be neither stored nor loaded.
///
/// # Safety
/// `gl` is current, and is the driver's.
pub unsafe fn invalidate(
    gl: &glow::Context,
    driver: &Driver,
    side: u32,
    attachments: impl IntoIterator<Item = u32>,
) {
    // GL has names for 32 colours, the depth and the stencil.
    let mut points = [glow::NONE; 34];
    let count = points.iter_mut().zip(attachments).map(|(point, each)| *point = each).count();
    if count > 0 && driver.has(INVALIDATE) {
        unsafe { gl.invalidate_framebuffer(side, &points[..count]) };
    }
}

/// Copies `size` texels of the buffers in `mask`, from one corner in the read framebuffer to another
/// in the draw framebuffer.
///
/// # Safety
/// `gl` is current.
pub unsafe fn blit(
    gl: &glow::Context,
    corners: [[u32; 2]; 2],
    [width, height]: [u32; 2],
    mask: u32,
) {
    let [[a, b, c, d], [e, f, g, h]] = corners.map(|[x, y]| [x, y, x + width, y + height].map(int));
    unsafe { gl.blit_framebuffer(a, b, c, d, e, f, g, h, mask, glow::NEAREST) }
}

/// Uploads a rectangle of one layer to the texture that is bound to `target`.
///
/// # Safety
/// `gl` is current, and `data` has the rectangle as the unpack state lays it out.
pub unsafe fn upload(
    gl: &glow::Context,
    (target, mip, origin): (u32, u32, [u32; 3]),
    size: [u32; 2],
    [format, kind]: [u32; 2],
    data: glow::PixelUnpackData<'_>,
) {
    let (mip, [x, y, z], [w, h]) = (int(mip), origin.map(int), size.map(int));
    match flat_target(target, origin[2]) {
        Some(flat) => unsafe { gl.tex_sub_image_2d(flat, mip, x, y, w, h, format, kind, data) },
        None => unsafe { gl.tex_sub_image_3d(target, mip, x, y, z, w, h, 1, format, kind, data) },
    }
}
