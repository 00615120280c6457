//! One variant for each of WebGPU's rules for a command.

use crate::ErrorKind;
use crate::gl::extensions::COPY_IMAGE;
use crate::gl::record::Failure;
use crate::webgpu::{Binding, BufferUsages, IndexFormat, PassError, Unsupported};

/// Why a command was refused. It has changed nothing, and the encoder can go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum DrawError {
    #[error("the pipeline belongs to another device")]
    ForeignPipeline,
    #[error("no pipeline is set")]
    MissingPipeline,
    #[error("the vertex buffer slot {slot} is not below {limit}")]
    SlotTooLarge { slot: u32, limit: u32 },
    #[error("the buffer offset {offset} is not a multiple of {alignment}")]
    UnalignedOffset { offset: u64, alignment: u32 },
    #[error("the buffer lacks the usage {needed:?}")]
    BufferUsage { needed: BufferUsages },
    #[error("{size} bytes at {offset} are not within a buffer of {buffer_size}")]
    BufferBounds { offset: u64, size: u64, buffer_size: u64 },
    #[error("the pipeline reads the vertex buffer slot {slot}, which is not set")]
    MissingVertexBuffer { slot: u32 },
    #[error("the draw reads {needed} bytes of the vertex buffer slot {slot}, which has {size}")]
    VertexBufferTooSmall { slot: u32, needed: u64, size: u64 },
    #[error("no index buffer is set")]
    MissingIndexBuffer,
    #[error("the draw reads {needed} bytes of the index buffer, which has {size}")]
    IndexBufferTooSmall { needed: u64, size: u64 },
    #[error("the indices are {buffer:?}, but the strip's stripIndexFormat is {pipeline:?}")]
    StripIndexFormat { buffer: IndexFormat, pipeline: Option<IndexFormat> },
    #[error("the command reads {needed} bytes of the indirect buffer, which has {size}")]
    IndirectBufferTooSmall { needed: u64, size: u64 },

    #[error("the bind group index {index} is not below {limit}")]
    GroupIndexTooLarge { index: u32, limit: u32 },
    #[error("there are {count} dynamic offsets, but the bind group takes {expected}")]
    DynamicOffsetCount { count: usize, expected: usize },
    #[error("{binding}: the dynamic offset {offset} is not a multiple of {alignment}")]
    UnalignedDynamicOffset { binding: Binding, offset: u32, alignment: u32 },
    #[error(
        "{binding}: the dynamic offset {offset} is above {most}, so the range ends past the buffer"
    )]
    DynamicOffsetTooLarge { binding: Binding, offset: u32, most: u64 },
    #[error("the pipeline reads the bind group {index}, which is not set")]
    MissingBindGroup { index: u32 },
    #[error("the layout of the bind group {index} has other entries than the pipeline's")]
    IncompatibleBindGroup { index: u32 },
    #[error(
        "the bind group {index} does not fit: an automatic layout goes only with its own pipeline"
    )]
    ExclusiveLayout { index: u32 },
    #[error("{binding}: the shaders read {needed} bytes, but {size} are bound")]
    BindingTooSmall { binding: Binding, needed: u64, size: u64 },
    #[error("{written} is writable, and overlaps {other}")]
    AliasedBinding { written: Binding, other: Binding },
    #[error("{written} is writable, and the same dispatch only reads that resource as {other}")]
    WrittenAndRead { written: Binding, other: Binding },
    #[error("{written} is writable, and is the dispatch's indirect buffer")]
    WrittenIndirectBuffer { written: Binding },
    #[error("the workgroup counts {counts:?} are not all within the limit of {limit}")]
    TooManyWorkgroups { counts: [u32; 3], limit: u32 },
    #[error(transparent)]
    Pass(#[from] PassError),

    #[error("GL cannot use these textures in a framebuffer: its status is {status:#06x}")]
    IncompleteFramebuffer { status: u32 },
    #[error("GL made no vertex array: {0}")]
    NoVertexArray(String),
    #[error("GL made no object: {0}")]
    NoObject(String),

    #[error("a copy between textures failed: {0}")]
    Copy(ErrorKind),
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
}

impl From<ErrorKind> for DrawError {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Unsupported(crate::Unsupported::Missing(crate::Features::COPY_IMAGE)) => {
                let what =
                    "copying samples, blocks, or a cube array that cannot be attached,".into();
                Unsupported::Missing { what, needs: COPY_IMAGE }.into()
            }
            ErrorKind::Unsupported(crate::Unsupported::NoColorRoute(format)) => {
                let what = format!("this copy of {format}");
                Unsupported::Missing { what, needs: "a driver that gives its bytes" }.into()
            }
            ErrorKind::ScratchIncomplete { status } => Self::IncompleteFramebuffer { status },
            ErrorKind::ContextLost => Unsupported::ContextLost.into(),
            ErrorKind::OutOfMemory => Self::NoObject(kind.to_string()),
            _ => Self::Copy(kind),
        }
    }
}

impl From<Failure> for DrawError {
    fn from(failure: Failure) -> Self {
        ErrorKind::from(failure).into()
    }
}
