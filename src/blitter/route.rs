//! The names of the operations and routes, and what each route needs.

use crate::gl::Features;
use crate::{Aspect, Storage};

/// What a copy does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Stencil to a buffer or host bytes.
    ReadStencil,
    /// Depth to a buffer or host bytes.
    ReadDepth,
    /// A buffer or host bytes to stencil.
    WriteStencil,
    /// A buffer or host bytes to 16-bit depth.
    WriteDepth,
    /// Texture to texture. Every route of colour counts as this too.
    CopyTexture,
}

impl Operation {
    /// Every operation.
    pub const ALL: [Self; 5] = [
        Self::ReadStencil,
        Self::ReadDepth,
        Self::WriteStencil,
        Self::WriteDepth,
        Self::CopyTexture,
    ];

    /// The route that needs only core ES 3.0, and serves every storage format that the operation has.
    pub const fn fallback(self) -> Route {
        match self {
            Self::ReadStencil => Route::StencilTest,
            Self::ReadDepth => Route::DepthSample,
            Self::WriteStencil => Route::BitPlanes,
            Self::WriteDepth => Route::DepthUpload,
            Self::CopyTexture => Route::Blit,
        }
    }

    pub(crate) fn write(aspect: Aspect) -> Self {
        if aspect == Aspect::Stencil { Self::WriteStencil } else { Self::WriteDepth }
    }

    pub(crate) fn read(aspect: Aspect) -> Self {
        if aspect == Aspect::Stencil { Self::ReadStencil } else { Self::ReadDepth }
    }

    /// The aspect that it copies.
    pub const fn aspect(self) -> Aspect {
        match self {
            Self::ReadStencil | Self::WriteStencil => Aspect::Stencil,
            Self::ReadDepth | Self::WriteDepth => Aspect::Depth,
            Self::CopyTexture => Aspect::All,
        }
    }
}

const STENCILS: &[Storage] =
    &[Storage::Stencil8, Storage::Depth24Stencil8, Storage::Depth32FStencil8];
const PACKED: &[Storage] = &[Storage::Depth24Stencil8, Storage::Depth32FStencil8];
const EXACT_DEPTHS: &[Storage] = &[Storage::Depth16, Storage::Depth32F, Storage::Depth32FStencil8];
const CORE: Features = Features::empty();

macro_rules! routes {
    ($($(#[$doc:meta])+ $name:ident: $operation:ident, $storages:expr, $needs:expr;)+
     [$($(#[$color_doc:meta])+ $color:ident: $color_needs:expr;)+]) => {
        /// A way to do an [`Operation`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Route {
            $($(#[$doc])+ $name,)+
            $($(#[$color_doc])+ $color,)+
        }

        impl Route {
            /// Every route of depth and stencil.
            pub const ALL: [Self; [$(Self::$name),+].len()] = [$(Self::$name),+];

            /// Every route of colour.
            pub const COLOR: [Self; [$(Self::$color),+].len()] = [$(Self::$color),+];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)+
                    $(Self::$color => stringify!($color),)+
                }
            }

            fn entry(self) -> (Operation, &'static [Storage], Features) {
                match self {
                    $(Self::$name => (Operation::$operation, $storages, $needs),)+
                    $(Self::$color => (Operation::CopyTexture, &[], $color_needs),)+
                }
            }
        }
    };
}

routes! {
    /// Clears the stencil, then draws each bit in the tiles that need it, from a staging texture.
    BitPlanes: WriteStencil, STENCILS, CORE;
    /// [`BitPlanes`](Self::BitPlanes), with shaders that read the bytes from a storage buffer.
    DirectBitPlanes: WriteStencil, STENCILS, Features::FRAGMENT_STORAGE_BUFFERS;
    /// Draws once, with a shader that exports each byte as the stencil reference. Desktop GL only.
    StencilExport: WriteStencil, STENCILS, Features::STENCIL_EXPORT;
    /// Widens the bytes to packed texels in a scratch of the same format, and blits the stencil.
    PackedBlit: WriteStencil, PACKED, CORE;
    /// Uploads to a `STENCIL_INDEX8` scratch and blits the stencil. Outside the ES specification.
    StencilBlit: WriteStencil, PACKED, Features::TEXTURE_STENCIL8;
    /// Uploads straight into `STENCIL_INDEX8`.
    StencilUpload: WriteStencil, &[Storage::Stencil8], Features::TEXTURE_STENCIL8;
    /// Uploads straight into `DEPTH_COMPONENT16`.
    DepthUpload: WriteDepth, &[Storage::Depth16], CORE;
    /// Uploads to a colour texture, and draws that as depth.
    DepthDraw: WriteDepth, &[Storage::Depth16], CORE;
    /// Draws each texel of a storage buffer as depth.
    DirectDepthDraw: WriteDepth, &[Storage::Depth16], Features::FRAGMENT_STORAGE_BUFFERS;
    /// Adds up the bits with eight stencil-tested draws.
    StencilTest: ReadStencil, STENCILS, CORE;
    /// Samples the stencil, four bytes to a colour texel.
    StencilSample: ReadStencil, STENCILS, Features::STENCIL_TEXTURING;
    /// Samples the stencil in a compute shader, which writes to a storage buffer.
    StencilCompute: ReadStencil, STENCILS, Features::STENCIL_TEXTURING.union(Features::COMPUTE);
    /// `glReadPixels` of the stencil.
    StencilReadPixels: ReadStencil, STENCILS, Features::READ_STENCIL;
    /// Samples the depth, and writes its bits to a colour texel.
    DepthSample: ReadDepth, EXACT_DEPTHS, CORE;
    /// Samples the depth in a compute shader, which writes to a storage buffer.
    DepthCompute: ReadDepth, EXACT_DEPTHS, Features::COMPUTE;
    /// `glReadPixels` of the depth.
    DepthReadPixels: ReadDepth, EXACT_DEPTHS, Features::READ_DEPTH;
    /// `glBlitFramebuffer`, a layer at a time.
    Blit: CopyTexture, &Storage::ALL, CORE;
    /// `glCopyImageSubData`. On ES, the only route for multisampled textures.
    CopyImage: CopyTexture, &Storage::ALL, Features::COPY_IMAGE;
    /// [`Blit`](Self::Blit), but for depth alone it blits both aspects and puts the stencil back.
    RestoringBlit: CopyTexture, PACKED, CORE;
    /// Draws, between a texture and a renderbuffer that the driver cannot blit between.
    DrawCopy: CopyTexture, &[Storage::Depth16], CORE;
    /// [`RestoringBlit`](Self::RestoringBlit), with blits that start at the source's corner and are cut
    /// to size by the scissor. For rectangles on Direct3D.
    ScissoredBlit: CopyTexture, &Storage::ALL, CORE;

    [
        /// Uploads the texels or blocks as they are.
        ColorUpload: CORE;
        /// Draws each texel of a storage buffer.
        ColorDraw: Features::FRAGMENT_STORAGE_BUFFERS;
        /// Swaps red and blue in scratch, and uploads that. For BGRA.
        ColorSwap: CORE;
        /// `glReadPixels`, where the driver offers the format's own bytes.
        ColorReadPixels: CORE;
        /// Fetches the texels in a compute shader, which writes to a storage buffer.
        ColorCompute: Features::COMPUTE;
        /// Fetches the texels in a draw, which writes their bytes to an RGBA8 scratch, and reads that.
        ColorPack: CORE;
        /// Copies the texels or blocks bit for bit to a scratch of a plain format, and reads that.
        ColorReinterpret: Features::COPY_IMAGE;
        /// Fetches the texels for transform feedback. Only [`ColorRelay`](Self::ColorRelay) reads so.
        ColorCapture: CORE;
        /// `glBlitFramebuffer`, a layer at a time. A renderbuffer is also written and read so, by way of
        /// a scratch texture.
        ColorBlit: CORE;
        /// `glCopyImageSubData`. On ES, the only route for multisampled textures.
        ColorCopyImage: Features::COPY_IMAGE;
        /// Reads one texture into a scratch buffer, and uploads that to the other.
        ColorRelay: CORE;
    ]
}

impl Route {
    /// What the route does.
    pub fn operation(self) -> Operation {
        self.entry().0
    }

    /// The storage formats that it serves. A route of colour has none.
    pub fn storages(self) -> &'static [Storage] {
        self.entry().1
    }

    pub(crate) fn requirement(self) -> Features {
        self.entry().2
    }

    pub(crate) fn draws_planes(self) -> bool {
        matches!(self, Self::BitPlanes | Self::DirectBitPlanes)
    }

    /// What it needs beyond core ES 3.0 to serve `storage`.
    pub fn needs(self, storage: Storage) -> Features {
        match (self, storage) {
            (Self::StencilSample | Self::StencilCompute, Storage::Stencil8) => {
                self.entry().2 | Features::TEXTURE_STENCIL8
            }
            _ => self.entry().2,
        }
    }
}
