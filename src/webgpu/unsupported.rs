//! The refusal of what WebGPU allows and the context cannot do.

/// Valid WebGPU that this context cannot draw correctly.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsupported {
    /// Another context could.
    #[error("{what} needs {needs}")]
    Missing {
        /// The member or the shader construct.
        what: String,
        /// The version, such as `OpenGL ES 3.1`, or the extension, such as `GL_EXT_depth_clamp`.
        needs: &'static str,
    },
    /// The context's limit is lower than the device's.
    #[error("{name} is {available}, but {needed} is needed")]
    Limit {
        /// The GL constant, where there is one.
        name: &'static str,
        /// What the pipeline or the draw takes.
        needed: u64,
        /// What the context has.
        available: u64,
    },
    /// The shader has no faithful translation to any version of GLSL ES.
    #[error("no translation to GLSL ES for {0}")]
    Untranslatable(String),
    /// The context is lost, and can draw nothing.
    #[error("the GL context is lost")]
    ContextLost,
    /// naga panicked, or this crate gave it a malformed module. Please report the shader.
    #[error("internal fault: {0}")]
    Internal(String),
}
