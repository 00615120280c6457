//! A GL texture has one target and one format, and shows one range of mips at a time. For a view
//! that needs anything else, another texture stands in: a GL view where the context has them, and
//! elsewhere a copy of what the view shows.
//!
//! A stand-in lasts until its pass ends. WebGPU lets nothing else write those texels meanwhile, so a
//! copy is never stale, and the host need not tell us when it writes or deletes a texture.

use glow::HasContext;

use super::scratch::Scratch;
use super::texel_copy;
use crate::device::DrawError;
use crate::device::context::Context;
use crate::device::lower::sources::Need;
use crate::gl::extensions::TEXTURE_VIEW;
use crate::gl::{self, IS_WEBGL, Texture, flat_target};
use crate::webgpu::{HostTexture, TexelCopyTexture, TextureDescriptor, TextureFormat, TextureView};

/// The limits on the storage of old copies that is kept for new ones.
const SPARE_TEXTURES: usize = 64;
const SPARE_BYTES: u64 = 64 << 20;

#[derive(Debug, Default)]
pub struct StandIns {
    live: Vec<StandIn>,
    /// The oldest first.
    spare: Vec<HostTexture>,
}

#[derive(Debug)]
struct StandIn {
    original: TextureView,
    need: Need,
    substitute: TextureView,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// No other texture is needed: an immutable one can be drawn in a mip that it does not show.
    Itself,
    GlView,
    Copy,
}

/// # Safety
/// For every method that takes a context: it is current, is the same each time, and owns `scratch`
/// and the textures. The bindings of the active texture unit may change.
impl StandIns {
    pub fn find(&self, view: &TextureView, need: Need) -> Option<&TextureView> {
        let found = self.live.iter().find(|each| each.need == need && each.original == *view);
        found.map(|each| &each.substitute)
    }

    /// Makes a stand-in that [`find`](Self::find) has not found. A copy is filled if `is_read`.
    pub unsafe fn make(
        &mut self,
        context: Context<'_>,
        scratch: &mut Scratch,
        (view, need): (&TextureView, Need),
        is_read: bool,
    ) -> Result<TextureView, DrawError> {
        let (gl, descriptor) = (context.gl, view.as_texture());
        let has_use_for_storage = match need {
            Need::Snapshot => false,
            Need::OtherMips => true,
            Need::Shape | Need::Storage | Need::Attachment => {
                context.capabilities.has(TEXTURE_VIEW)
            }
        };
        let immutable = match view.texture.raw {
            Texture::Texture(raw) if has_use_for_storage => unsafe {
                gl.bind_texture(view.texture.gl_target(), Some(raw));
                is_immutable(gl, view.texture.gl_target()).then_some(raw)
            },
            _ => None,
        };
        let (kind, raw) = match immutable {
            Some(_) if need == Need::OtherMips => (Kind::Itself, view.texture.raw),
            Some(raw) => (Kind::GlView, unsafe { gl_view(context, raw, view) }?),
            None => (Kind::Copy, unsafe { self.storage(gl, view, &descriptor) }?),
        };
        let substitute = match kind {
            Kind::Itself => view.clone(),
            _ => TextureView {
                texture: HostTexture { raw, descriptor },
                mips: 0..descriptor.mips,
                layers: 0..descriptor.layers(),
                ..view.clone()
            },
        };
        let stand_in =
            StandIn { original: view.clone(), need, substitute: substitute.clone(), kind };
        if kind == Kind::Copy && is_read {
            unsafe { stand_in.copy(context, scratch, false) }
                .inspect_err(|_| self.spare.push(substitute.texture))?;
        }
        self.live.push(stand_in);
        Ok(substitute)
    }

    /// A spare texture like `descriptor`, or a new one.
    unsafe fn storage(
        &mut self,
        gl: &glow::Context,
        view: &TextureView,
        descriptor: &TextureDescriptor,
    ) -> Result<Texture, DrawError> {
        let is_renderbuffer = |raw| matches!(raw, Texture::Renderbuffer(_));
        let as_renderbuffer = is_renderbuffer(view.texture.raw) && descriptor.samples > 1;
        let suits = |spare: &HostTexture| {
            spare.descriptor == *descriptor && is_renderbuffer(spare.raw) == as_renderbuffer
        };
        match self.spare.iter().position(suits) {
            Some(index) => Ok(self.spare.remove(index).raw),
            None => {
                unsafe { descriptor.allocate(gl, as_renderbuffer) }.map_err(DrawError::NoObject)
            }
        }
    }

    /// Whether [`write_back`](Self::write_back) has anything to do for storage textures.
    pub fn has_storage_copies(&self) -> bool {
        self.live.iter().any(|each| (each.need, each.kind) == (Need::Storage, Kind::Copy))
    }

    /// Ends the copies that `is_written` picks, and gives their texels to the host's textures.
    pub unsafe fn write_back(
        &mut self,
        context: Context<'_>,
        scratch: &mut Scratch,
        is_written: impl Fn(&TextureView, Need) -> bool,
    ) -> Result<(), DrawError> {
        let ends =
            |each: &mut StandIn| each.kind == Kind::Copy && is_written(&each.original, each.need);
        self.live.extract_if(.., ends).try_for_each(|each| {
            self.spare.push(each.substitute.texture);
            unsafe { each.copy(context, scratch, true) }
        })
    }

    /// Ends every stand-in.
    pub unsafe fn release(&mut self, gl: &glow::Context) {
        for StandIn { substitute: TextureView { texture, .. }, kind, .. } in self.live.drain(..) {
            match kind {
                Kind::Itself => {}
                Kind::GlView => unsafe { gl::delete(gl, texture.raw) },
                Kind::Copy => self.spare.push(texture),
            }
        }
        while self.spare.len() > SPARE_TEXTURES
            || self.spare.iter().map(|each| bytes(&each.descriptor)).sum::<u64>() > SPARE_BYTES
        {
            unsafe { gl::delete(gl, self.spare.remove(0).raw) };
        }
    }

    pub unsafe fn delete(&mut self, gl: &glow::Context) {
        unsafe {
            self.release(gl);
            self.spare.drain(..).for_each(|texture| gl::delete(gl, texture.raw));
        }
    }
}

impl StandIn {
    /// Copies every mip from the host's texture, or back to it.
    ///
    /// # Safety
    /// As for the methods of [`StandIns`].
    unsafe fn copy(
        &self,
        context: Context<'_>,
        scratch: &mut Scratch,
        is_backwards: bool,
    ) -> Result<(), DrawError> {
        let Self { original, substitute, need, .. } = self;
        if *need == Need::Storage {
            unsafe { context.gl.memory_barrier(glow::ALL_BARRIER_BITS) };
        }
        substitute.mips().try_for_each(|mip| {
            let mut ends = [original, substitute].map(|view| TexelCopyTexture {
                texture: view.texture,
                mip: view.mips.start + mip,
                origin: [0, 0, view.layers.start],
            });
            if is_backwards {
                ends.reverse();
            }
            let size = substitute.texture.descriptor.mip_size(mip);
            unsafe { texel_copy::copy(context, scratch, ends, size) }
        })
    }
}

/// Only immutable storage has GL views, and can be drawn in a mip that it does not show.
///
/// # Safety
/// `gl` is current, and has a texture on `target`.
unsafe fn is_immutable(gl: &glow::Context, target: u32) -> bool {
    // glow reads a browser's booleans as 0, and desktop GL got the count of levels late.
    let query =
        if IS_WEBGL { glow::TEXTURE_IMMUTABLE_LEVELS } else { glow::TEXTURE_IMMUTABLE_FORMAT };
    unsafe { gl.get_tex_parameter_i32(target, query) != 0 }
}

/// # Safety
/// The context is current and has texture views. `texture` is the view's, is immutable and is bound.
unsafe fn gl_view(
    Context { gl, driver, .. }: Context<'_>,
    texture: glow::Texture,
    view: &TextureView,
) -> Result<Texture, DrawError> {
    let target = view.texture.gl_target();
    unsafe {
        // A compressed texture is described as `rgba8unorm`, so only GL knows its format.
        let format = match view.changes_format() {
            true => view.format.gl_internal_format(),
            false => {
                let face = flat_target(target, 0).unwrap_or(target);
                gl.get_tex_level_parameter_i32(face, 0, glow::TEXTURE_INTERNAL_FORMAT)
                    .cast_unsigned()
            }
        };
        let name = gl.create_texture().map_err(DrawError::NoObject)?;
        let target = view.as_texture().gl_target();
        driver.platform.texture_view((name, target, format), texture, [view.mips(), view.layers()]);
        Ok(Texture::Texture(name))
    }
}

/// About how much memory a texture takes.
fn bytes(texture: &TextureDescriptor) -> u64 {
    let texel = match texture.format {
        TextureFormat::Color(format) => format.size(),
        TextureFormat::DepthStencil(_, storage) => storage.texel_bytes(),
    };
    let texels = |mip| texture.mip_size(mip).map(u64::from).iter().product::<u64>();
    (0..texture.mips).map(texels).sum::<u64>() * u64::from(texel * texture.samples)
}
