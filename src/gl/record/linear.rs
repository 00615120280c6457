//! The linear side of a copy: host memory or a GL buffer.

/// Where a write takes its bytes from. The layout's offset counts from the start of either.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// Host memory, as in `writeTexture`.
    Bytes(&'a [u8]),
    /// A GL buffer, as in `copyBufferToTexture`. It is never mapped.
    Buffer(glow::Buffer),
}

/// Where a read puts its bytes. The layout's offset counts from the start of either.
#[derive(Debug)]
pub enum Sink<'a> {
    /// Host memory. The read waits for the GPU.
    Bytes(&'a mut [u8]),
    /// A GL buffer, as in `copyTextureToBuffer`. It is never mapped.
    Buffer(glow::Buffer),
}

impl Source<'_> {
    pub(crate) fn buffer(self) -> Option<glow::Buffer> {
        if let Self::Buffer(buffer) = self { Some(buffer) } else { None }
    }
}

impl Sink<'_> {
    /// The same memory, seen from the other side.
    pub(crate) fn as_source(&self) -> Source<'_> {
        match self {
            Self::Bytes(bytes) => Source::Bytes(bytes),
            Self::Buffer(buffer) => Source::Buffer(*buffer),
        }
    }
}
