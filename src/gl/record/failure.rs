//! What GL can answer instead of doing as it was asked.

use crate::gl::ShaderError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Shader(ShaderError),
    /// A framebuffer has this status.
    Incomplete(u32),
    OutOfMemory,
    ContextLost,
    /// Any other GL error.
    Driver(u32),
}

impl Failure {
    pub fn from_gl(code: u32) -> Self {
        const CONTEXT_LOST_WEBGL: u32 = 0x9242;
        match code {
            glow::OUT_OF_MEMORY => Self::OutOfMemory,
            glow::CONTEXT_LOST | CONTEXT_LOST_WEBGL => Self::ContextLost,
            code => Self::Driver(code),
        }
    }
}

pub type Result<T = ()> = std::result::Result<T, Failure>;
