//! The part of a texture that shaders and framebuffers see, which is the texture's own state.

use glow::HasContext;

use super::{Recorder, Result, attach, mutable};
use crate::gl::extensions::STENCIL_TEXTURING;
use crate::gl::int;
use crate::{HostTexture, Texture};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub texture: glow::Texture,
    pub target: u32,
    /// `TEXTURE_BASE_LEVEL` and `TEXTURE_MAX_LEVEL`.
    pub levels: [u32; 2],
    /// Whether `DEPTH_STENCIL_TEXTURE_MODE` selects the stencil, if the texture has depth.
    pub is_stencil: Option<bool>,
    mips: u32,
}

impl Window {
    /// All the mips of a texture, and its depth. A renderbuffer shows nothing.
    pub fn of(HostTexture { raw, descriptor }: &HostTexture) -> Option<Self> {
        let (&Texture::Texture(texture), mips) = (raw, descriptor.mips) else { return None };
        let has_depth = descriptor.format.storage().is_some_and(|it| it.format().has_depth());
        let (target, is_stencil) = (descriptor.gl_target(), has_depth.then_some(false));
        Some(Self { texture, target, levels: [0; 2], is_stencil, mips }.whole())
    }

    /// The same texture with all its mips, and its depth.
    pub fn whole(self) -> Self {
        let is_stencil = self.is_stencil.map(|_| false);
        Self { levels: [0, self.mips.saturating_sub(1)], is_stencil, ..self }
    }

    pub fn is_whole(self) -> bool {
        self == self.whole()
    }

    /// Gives the texture this window. It is bound on the active unit.
    pub fn apply(self, recorder: &Recorder) {
        let set = |name, to| unsafe { recorder.gl.tex_parameter_i32(self.target, name, int(to)) };
        if self.target != glow::TEXTURE_2D_MULTISAMPLE {
            set(glow::TEXTURE_BASE_LEVEL, self.levels[0]);
            set(glow::TEXTURE_MAX_LEVEL, self.levels[1]);
        }
        let has_mode = recorder.context.driver.has_state_of(STENCIL_TEXTURING);
        if let Some(is_stencil) = self.is_stencil.filter(|_| has_mode) {
            let mode = if is_stencil { glow::STENCIL_INDEX } else { glow::DEPTH_COMPONENT };
            set(glow::DEPTH_STENCIL_TEXTURE_MODE, mode);
        }
    }

    /// Opens the window, unless the texture has been deleted since it was applied. GL may have given
    /// its name to another, and says only by an error if that has another target.
    pub fn reopen_if_alive(self, recorder: &mut Recorder) {
        let gl = recorder.gl;
        if !unsafe { gl.is_texture(self.texture) } {
            return;
        }
        let bind = |recorder: &mut Recorder| {
            attach::bind_texture(recorder, self.target, Texture::Texture(self.texture))
        };
        let get = |name| unsafe { gl.get_tex_parameter_i32(self.target, name) }.cast_unsigned();
        if recorder.succeeds(bind)
            && (self.target == glow::TEXTURE_2D_MULTISAMPLE
                || [glow::TEXTURE_BASE_LEVEL, glow::TEXTURE_MAX_LEVEL].map(get) == self.levels)
        {
            self.whole().apply(recorder);
        }
    }
}

/// Binds a texture on unit 0, and makes it show all that it has. A mutable one is complete, and can be
/// attached, only in the mips that it shows.
pub fn open(recorder: &mut Recorder, texture: &HostTexture) -> Result {
    if let Some(window) = Window::of(texture) {
        attach::bind_texture(recorder, window.target, texture.raw);
        window.apply(recorder);
    }
    mutable::make_attachable(recorder, texture)
}
