//! What glow lacks, or offers on only one of native GL and WebGL2.
//!
//! Both files define the same `Platform` and `Name`.

#[cfg_attr(not(web), path = "native.rs")]
#[cfg_attr(web, path = "web.rs")]
mod implementation;

pub use implementation::Name;
pub use implementation::Platform;

/// The GL object behind a WebGPU texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Texture {
    /// A texture of any target.
    Texture(glow::Texture),
    /// A renderbuffer.
    Renderbuffer(glow::Renderbuffer),
}

impl Texture {
    /// # Safety
    /// `gl` is current, and the object is its own.
    pub(crate) unsafe fn delete(self, gl: &glow::Context) {
        match self {
            Self::Texture(raw) => unsafe { glow::HasContext::delete_texture(gl, raw) },
            Self::Renderbuffer(raw) => unsafe { glow::HasContext::delete_renderbuffer(gl, raw) },
        }
    }
}

/// An object of ours, to be given a label.
#[derive(Clone, Copy, Debug)]
pub enum Object {
    Image(Texture),
    Buffer(glow::Buffer),
    Framebuffer(glow::Framebuffer),
    Sampler(glow::Sampler),
    VertexArray(glow::VertexArray),
    Program(glow::Program),
}

/// A place where GL binds an object.
#[derive(Clone, Copy, Debug)]
pub enum BindPoint {
    Buffer(u32),
    Framebuffer(u32),
    Texture(u32),
    Renderbuffer,
    /// On texture unit 0.
    Sampler,
    VertexArray,
    Program,
    Feedback,
}

/// What a pixel transfer needs to know of a buffer.
#[derive(Clone, Copy, Debug)]
pub struct BufferStatus {
    pub size: u64,
    /// Mapped, and not persistently: GL refuses to use it.
    pub mapped: bool,
}

/// `glViewport`, on a context where viewports are whole numbers.
///
/// # Safety
/// `gl` is current.
#[expect(
    clippy::cast_possible_truncation,
    reason = "the numbers are whole, and within GL's limits"
)]
unsafe fn set_whole_viewport(gl: &glow::Context, viewport: [f32; 4]) {
    let [x, y, width, height] = viewport.map(|number| number as i32);
    unsafe { glow::HasContext::viewport(gl, x, y, width, height) }
}
