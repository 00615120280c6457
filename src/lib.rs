//! Every WebGPU depth/stencil copy, and `createRenderPipeline`, for a layer on OpenGL ES 3.0 and up.
//!
//! OpenGL ES cannot upload only the stencil of a packed texture, nor read stencil or depth back.
//! WebGPU requires both. A layer describes each copy while it encodes, with no context
//! ([`WriteCopy`], [`ReadCopy`], [`TextureCopy`]), and hands it to its [`Blitter`] at submit.
//!
//! # The host contract
//!
//! **A copy is right whatever GL state the host left, and leaves that state as it found it.**
//!
//! The host owns the context, the textures and the buffers. It promises that:
//!
//! - the blitter's context is current during each call;
//! - a texture is at least as large as its [`TextureDescription`] says, since ES 3.0 cannot ask;
//! - it is not in the middle of something that would take in our commands too: an occlusion query,
//!   conditional rendering, pixel local storage, or a display list, selection or feedback of GL 1;
//! - it has left no window rectangle, viewport swizzle or imaging colour matrix in force;
//! - after its own shaders write to a buffer that a copy then uses, it has issued
//!   `PIXEL_BUFFER_BARRIER_BIT`. The blitter issues any other barrier that its route needs.
//!
//! The blitter promises that:
//!
//! - a route runs only after it has given the right bytes on this driver, and a copy with no such
//!   route is refused with [`Unsupported::NoRoute`];
//! - bad input gets a typed error and changes nothing;
//! - a copy to or from a GL buffer never maps it, and needs no barrier afterwards. Once its route has
//!   been checked, it makes no call that waits for the GPU, [but see below](#where-a-driver-still-waits);
//! - the parameters of the host's textures always come back, and no framebuffer stays attached;
//! - all other state comes back too, even if the closure of a batch panics. With
//!   [`Options::restore_state`] off, [`Blitter::take_changed_state`] says what was left changed.
//!
//! What GL cannot put back:
//!
//! - A pending GL error is consumed, is never blamed on a copy, and waits in
//!   [`Blitter::take_host_error`]. A reset status is consumed, and gives
//!   [`ErrorKind::ContextLost`].
//! - A program that was deleted while current becomes none. So does a bound object that a shared
//!   context has deleted.
//! - On desktop GL, the current program's subroutine uniforms are reset, as by any `glUseProgram`.
//! - A stencil reference outside 0 to 255 comes back clamped, as GL uses it.
//!
//! # Where a driver still waits
//!
//! Shaders reach a buffer directly from ES 3.1 and desktop GL 4.5. In these cases a copy takes a
//! pixel transfer or a buffer copy instead, which many drivers do on the CPU after waiting:
//!
//! - on ES 3.0, WebGL2 and older desktop GL, and under [`Options::portable`];
//! - a write, on a driver with no storage buffers in the fragment stage;
//! - on the software drivers llvmpipe, softpipe, SwiftShader and lavapipe, where that is faster;
//! - where such a route was forced, won its timing, or replaced one that failed its check;
//! - the last row in a buffer whose size is no multiple of 4. Mali and the Raspberry Pi wait for it.

pub mod blit;
mod blitter;
#[cfg(feature = "pipeline")]
mod device;
#[cfg(feature = "egl")]
#[cfg(all(any(unix, windows), not(target_vendor = "apple"), not(target_family = "wasm")))]
pub mod egl;
mod gl;

#[cfg(feature = "pipeline")]
pub mod pipeline;
#[cfg(feature = "pipeline")]
mod shader;
mod shaders;
mod webgpu;
#[cfg(feature = "wgpu-types")]
pub mod wgpu;

pub use blitter::*;

pub use gl::record::{Sink, Source};
pub use gl::{Features, Platform, ShaderError, State, Texture};
pub use glow;

pub use webgpu::copy::*;
pub use webgpu::{
    Aspect, ColorFormat, CompareFunction, DepthStencilFormat, DepthStencilState, HostTexture,
    ResourceError, ScalarKind, StencilFaceState, StencilOperation, StencilState, Storage,
    TextureDescriptor, TextureFormat, TextureUsages, TextureViewDimension,
};

/// Every Rust example in the manual is a doctest. Only hosts.md has one for the browser.
#[cfg(all(doctest, feature = "egl", feature = "pipeline", feature = "wgpu-types"))]
mod manual {
    #[doc = include_str!("../docs/hosts.md")]
    struct Hosts;

    #[cfg(not(web))]
    mod native {
        #[doc = include_str!("../README.md")]
        struct Readme;
        #[doc = include_str!("../docs/drawing.md")]
        struct Drawing;
        #[doc = include_str!("../docs/integration.md")]
        struct Integration;
        #[doc = include_str!("../docs/pipelines.md")]
        struct Pipelines;
    }
}
