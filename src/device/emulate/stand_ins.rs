//! A GL texture has one target and one format, and shows one range of mips at a time. For a view
//! that needs anything else, another texture stands in: a GL view where the context has them, and
//! elsewhere a copy of what the view shows.
//!
//! A stand-in lasts no longer than its pass. Only the pass's own dispatches can write those texels
//! meanwhile, and they end the copies. So the host need not tell us when it writes or deletes a texture.

use std::collections::HashMap;

use glow::HasContext;

use crate::device::DrawError;
use crate::device::lower::sources::Need;
use crate::gl::Texture;
use crate::gl::extensions::TEXTURE_VIEW;
use crate::gl::record::{Recorder, Slot, attach, buffers, reuse};
use crate::webgpu::copy::Region;
use crate::webgpu::{
    HostTexture, TexelCopyTexture, TextureDescriptor, TextureView, TextureViewDimension,
};
use crate::{Batch, TextureCopy};

/// Past this many, or past the scratch budget, those that the next draw does not read are ended.
const MOST_LIVE: usize = 1024;

/// A view that needs a stand-in, and what is done with it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub view: TextureView,
    pub need: Need,
    pub is_attached: bool,
    /// The one slice of a 3D view that is attached.
    pub slice: Option<u32>,
    pub is_read: bool,
    pub is_written: bool,
}

impl Request {
    pub fn is_storage(&self) -> bool {
        self.is_written && !self.is_attached
    }
}

#[derive(Debug, Default)]
pub struct StandIns {
    live: HashMap<Request, StandIn>,
    /// The copies among them that are written, and so must be copied back.
    written: Vec<Request>,
    /// The size of the copies among them.
    bytes: u64,
    /// Counts the draws that have asked for any.
    draw: u64,
}

#[derive(Debug)]
struct StandIn {
    substitute: TextureView,
    kind: Kind,
    last_draw: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// No other texture is needed after all.
    Itself,
    GlView,
    Copy,
}

impl StandIns {
    /// The stand-in, if it has been made. It then lasts at least until [`trim`](Self::trim) after the
    /// next call of [`next_draw`](Self::next_draw).
    pub fn find(&mut self, request: &Request) -> Option<&TextureView> {
        let found = self.live.get_mut(request)?;
        found.last_draw = self.draw;
        Some(&found.substitute)
    }

    pub fn next_draw(&mut self) {
        self.draw += 1;
    }

    /// Makes a stand-in that [`find`](Self::find) has not found.
    pub fn make(&mut self, batch: &mut Batch, request: Request) -> Result<TextureView, DrawError> {
        let (recorder, view) = (&mut *batch.recorder, &request.view);
        let has_use_for_storage = match request.need {
            Need::Shape => recorder.context.driver.has(TEXTURE_VIEW),
            Need::Immutable => true,
            Need::Copy => false,
        };
        let immutable = match view.texture.raw {
            Texture::Texture(raw) if has_use_for_storage => {
                attach::is_immutable(recorder, view.texture.gl_target(), raw).then_some(raw)
            }
            _ => None,
        };
        let whole = |texture: HostTexture| TextureView {
            texture,
            format: texture.descriptor.format,
            dimension: texture.descriptor.dimension,
            mips: 0..texture.descriptor.mips,
            layers: 0..texture.descriptor.layers(),
            ..view.clone()
        };
        let (kind, substitute) = match immutable {
            Some(_) if request.need == Need::Immutable => (Kind::Itself, view.clone()),
            Some(raw) => (Kind::GlView, whole(gl_view(recorder, raw, view)?)),
            None => (Kind::Copy, whole(storage(batch, &request, self.bytes)?)),
        };
        let stand_in = StandIn { substitute: substitute.clone(), kind, last_draw: self.draw };
        if kind == Kind::Copy {
            if request.is_read
                && let Err(error) = copy(batch, &request, &substitute, false)
            {
                stand_in.end(batch.recorder);
                return Err(error);
            }
            self.written.extend(request.is_written.then(|| request.clone()));
        }
        self.bytes += stand_in.bytes();
        self.live.insert(request, stand_in);
        Ok(substitute)
    }

    pub fn has_written(&self, is_meant: impl Fn(&Request) -> bool) -> bool {
        self.written.iter().any(is_meant)
    }

    /// Ends the written copies that `is_meant` picks, and gives their texels to the host's textures.
    pub fn write_back(
        &mut self,
        batch: &mut Batch,
        is_meant: impl Fn(&Request) -> bool,
    ) -> Result<(), DrawError> {
        self.written.extract_if(.., |request| is_meant(request)).try_for_each(|request| {
            let Some(stand_in) = self.live.remove(&request) else { return Ok(()) };
            self.bytes -= stand_in.bytes();
            let outcome = copy(batch, &request, &stand_in.substitute, true);
            stand_in.end(batch.recorder);
            outcome
        })
    }

    /// Whether there is a copy, only to be read, of any texel of `view`.
    pub fn has_copy_of(&self, view: &TextureView) -> bool {
        self.live.iter().any(|(request, stand_in)| stand_in.is_copy_of(request, view))
    }

    /// Ends those copies.
    pub fn end_copies_of(&mut self, recorder: &mut Recorder, view: &TextureView) {
        for (_, stand_in) in self.live.extract_if(|request, it| it.is_copy_of(request, view)) {
            self.bytes -= stand_in.bytes();
            stand_in.end(recorder);
        }
    }

    pub fn is_over_budget(&self, recorder: &Recorder) -> bool {
        self.live.len() > MOST_LIVE || self.bytes > recorder.context.scratch.budget.bytes
    }

    /// Ends the stand-ins that only earlier draws have read.
    pub fn trim(&mut self, recorder: &mut Recorder) {
        let (before, draw) = (self.bytes, self.draw);
        for (_, stand_in) in
            self.live.extract_if(|request, it| it.last_draw < draw && !request.is_attached)
        {
            self.bytes -= stand_in.bytes();
            stand_in.end(recorder);
        }
        reuse::await_freed(recorder, before - self.bytes);
    }

    /// Ends every stand-in.
    pub fn release(&mut self, recorder: &mut Recorder) {
        if !self.live.is_empty() {
            self.live.drain().for_each(|(_, stand_in)| stand_in.end(recorder));
        }
        self.written.clear();
        self.bytes = 0;
    }
}

impl StandIn {
    fn is_copy_of(&self, request: &Request, view: &TextureView) -> bool {
        self.kind == Kind::Copy && !request.is_written && request.view.overlaps(view)
    }

    fn bytes(&self) -> u64 {
        if self.kind == Kind::Copy { self.substitute.texture.descriptor.bytes() } else { 0 }
    }

    fn end(self, Recorder { gl, context, .. }: &mut Recorder) {
        let texture = self.substitute.texture;
        let slot = Slot::Spare(texture.descriptor, texture.is_renderbuffer());
        match self.kind {
            Kind::Itself => {}
            Kind::GlView => unsafe { texture.raw.delete(gl) },
            Kind::Copy => unsafe { context.scratch.keep_spare(gl, slot, texture.raw) },
        }
    }
}

/// A spare texture or a new one, with room for just what the request shows. The copies that are
/// `live` take that many bytes of the scratch budget.
fn storage(
    batch: &mut Batch,
    Request { view, slice, .. }: &Request,
    live: u64,
) -> Result<HostTexture, DrawError> {
    let mut descriptor = view.as_texture();
    if let Some(format) = descriptor.format.color().filter(|format| format.is_compressed())
        && !can_copy_blocks(batch, view)
    {
        descriptor.format = format.decoded().into();
    }
    let recorder = &mut *batch.recorder;
    if slice.is_some() {
        let size = [descriptor.size[0], descriptor.size[1], 1];
        descriptor = TextureDescriptor { size, dimension: TextureViewDimension::D2, ..descriptor };
    }
    let as_renderbuffer = view.texture.is_renderbuffer() && descriptor.samples > 1;
    let raw = reuse::spare(recorder, descriptor, as_renderbuffer, live)?;
    Ok(HostTexture { raw, descriptor })
}

/// Where not, a shader decodes them.
fn can_copy_blocks(batch: &mut Batch, view: &TextureView) -> bool {
    let (shown, origin) = (view.as_texture(), [0, 0, view.layers.start]);
    (0..shown.mips).all(|mip| {
        let size = shown.mip_size(mip);
        let source = view.texture.region(view.mips.start + mip, origin, size);
        batch.has_route(&TextureCopy { source, destination: Region::of(shown, mip, [0; 3], size) })
    })
}

/// Copies every mip from the host's texture, or back to it.
fn copy(
    batch: &mut Batch,
    request: &Request,
    substitute: &TextureView,
    is_backwards: bool,
) -> Result<(), DrawError> {
    // The host has issued the barrier for its own use of the view, and not for a copy.
    match is_backwards {
        true if request.is_storage() => buffers::barrier(batch.recorder, glow::ALL_BARRIER_BITS),
        true => {}
        false => buffers::barrier_once(batch.recorder, glow::ALL_BARRIER_BITS),
    }
    let view = &request.view;
    substitute.mips().try_for_each(|mip| {
        let origin = [0, 0, request.slice.unwrap_or(view.layers.start)];
        let mut ends = [
            TexelCopyTexture { texture: view.texture, mip: view.mips.start + mip, origin },
            TexelCopyTexture { texture: substitute.texture, mip, origin: [0; 3] },
        ];
        if is_backwards {
            ends.reverse();
        }
        Ok(batch.copy_trusted(ends, substitute.texture.descriptor.mip_size(mip))?)
    })
}

/// The context has texture views. `texture` is the view's, and is immutable.
fn gl_view(
    recorder: &mut Recorder,
    texture: glow::Texture,
    view: &TextureView,
) -> Result<HostTexture, DrawError> {
    let (gl, descriptor, format) =
        (recorder.gl, view.as_texture(), view.format.gl_internal_format());
    unsafe {
        let name = gl.create_texture().map_err(DrawError::NoObject)?;
        let shown = [view.mips(), view.layers()];
        recorder.context.platform.texture_view(
            (name, descriptor.gl_target(), format),
            texture,
            shown,
        );
        Ok(HostTexture { raw: Texture::Texture(name), descriptor })
    }
}
