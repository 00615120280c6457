//! What can go wrong when a copy runs.

use super::route::{Operation, Route};
use crate::gl::record::Failure;
use crate::gl::{Features, ProbeError, ShaderError};
use crate::{ColorFormat, InvalidCopy, Storage, Target, TextureFormat};

/// Why a call failed, and whether it left the destination alone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) untouched: bool,
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// Whether the destination is sure to be as it was. It always is after bad input. If not, the
    /// copied region is undefined.
    pub fn destination_untouched(&self) -> bool {
        self.untouched
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, untouched: true }
    }
}

impl From<InvalidCopy> for Error {
    fn from(invalid: InvalidCopy) -> Self {
        ErrorKind::from(invalid).into()
    }
}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ErrorKind {
    #[error(transparent)]
    Invalid(#[from] InvalidCopy),
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    #[error("the scratch budget is {budget} bytes, but must be at least {least}")]
    BudgetTooSmall { budget: u64, least: u64 },
    #[error("the blitter has been destroyed or abandoned")]
    Destroyed,
    #[error("the copy needs {needed} bytes, but the buffer or slice has {size}")]
    DataTooShort { needed: u64, size: u64 },
    #[error("the buffer has been deleted, was never bound, or cannot be used for pixel transfers")]
    NoSuchBuffer,
    #[error("the buffer is mapped")]
    BufferMapped,
    #[error("the texture has been deleted, or was never bound")]
    NoSuchTexture,
    #[error("the object is not a {target:?} with the described mips and samples")]
    WrongTarget { target: Target },
    #[error("the texture has no {storage:?} image at layer {layer} of mip {mip}")]
    WrongStorage { storage: Storage, mip: u32, layer: u32 },
    #[error("the texture has no {format} image at layer {layer} of mip {mip}")]
    WrongFormat { format: ColorFormat, mip: u32, layer: u32 },
    #[error(transparent)]
    Shader(#[from] ShaderError),
    #[error("the driver cannot attach scratch images: framebuffer status {status:#x}")]
    ScratchIncomplete { status: u32 },
    #[error("the route {route:?} gives wrong bytes for {storage:?} on this driver")]
    WrongBytes { route: Route, storage: Storage },
    #[error("out of memory")]
    OutOfMemory,
    #[error("the GL context is lost")]
    ContextLost,
    #[error("the driver raised the GL error {code:#x}")]
    Driver { code: u32 },
}

impl From<ProbeError> for ErrorKind {
    fn from(error: ProbeError) -> Self {
        match error {
            ProbeError::TooOld((major, minor)) => Unsupported::Version { major, minor }.into(),
            ProbeError::ContextLost => Self::ContextLost,
        }
    }
}

impl From<Failure> for ErrorKind {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Shader(error) => Self::Shader(error),
            Failure::Incomplete(status) => Self::ScratchIncomplete { status },
            Failure::OutOfMemory => Self::OutOfMemory,
            Failure::ContextLost => Self::ContextLost,
            Failure::Driver(code) => Self::Driver { code },
        }
    }
}

impl ErrorKind {
    /// Whether this is the machine's trouble, and so says nothing about a route or an object.
    pub(crate) fn is_environmental(&self) -> bool {
        matches!(self, Self::OutOfMemory | Self::ContextLost)
    }
}

/// Valid, but beyond this context.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Unsupported {
    #[error(
        "the context is version {major}.{minor}, but must be OpenGL ES 3.0, WebGL2, or OpenGL 3.3 with ARB_ES3_compatibility and ARB_texture_storage"
    )]
    Version { major: u32, minor: u32 },
    #[error("the context lacks {0:?}, or the options hide it")]
    Missing(Features),
    #[error("the texture size {size:?} is past the context's {limit:?}")]
    TextureSize { size: [u32; 3], limit: [u32; 3] },
    #[error("the texture has {samples} samples, past the context's {limit}")]
    SampleCount { samples: u32, limit: u32 },
    #[error(
        "GL cannot copy from {from:?} to {to:?} storage; give textures of one format the same storage"
    )]
    StorageMismatch { from: Storage, to: Storage },
    #[error("the copy ends at byte {end} of a GL buffer, past the limit of 2 GiB")]
    BufferRange { end: u64 },
    #[error("the route cannot copy {0:?}")]
    Format(TextureFormat),
    #[error("textures of {format} need {needs}")]
    MissingFormat { format: ColorFormat, needs: &'static str },
    #[error("no route gives the right bytes for this copy of {0} on this driver")]
    NoColorRoute(ColorFormat),
    #[error("this browser writes {0} only in whole mips")]
    PartialWrite(ColorFormat),
    #[error("this context copies multisampled textures only with all of their aspects")]
    MultisampledAspect,
    #[error("no route gives the right bytes for {operation:?} on {storage:?} on this driver")]
    NoRoute { operation: Operation, storage: Storage },
}

pub(crate) type Result<T = (), E = ErrorKind> = std::result::Result<T, E>;
