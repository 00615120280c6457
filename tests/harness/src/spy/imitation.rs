//! Drivers that we do not have, and ways for one to go wrong.

/// Ways for a driver to accept a call and get it wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Garbling {
    /// A stencil-only blit lands one texel to the side.
    BlitShifts,
    /// A stencil-only blit also wipes the depth.
    BlitLosesDepth,
    /// `glReadPixels` of depth or stencil does nothing.
    ReadsNothing,
    /// `glCopyImageSubData` leaves out the last row.
    CopyDropsRow,
    /// Stencil textures are listed, and refused.
    NoStencilTextures,
    /// `glStencilMask` does nothing.
    IgnoresWriteMask,
    /// A discarded fragment writes stencil all the same.
    DiscardStillWrites,
    /// A stencil clear does nothing.
    DropsClears,
    /// Every blit lands one texel to the side.
    EveryBlitShifts,
    /// A range of a storage buffer starts where the buffer does.
    IgnoresRangeStart,
    /// `glDispatchCompute` does nothing.
    DropsDispatches,
    /// A shader's store to a part of a word overwrites all of it.
    StoresWholeWords,
    /// Every `glReadPixels` starts one texel to the side, and no dispatch happens.
    ReadsShift,
    /// Attaching a layer ignores its number, or its mip.
    AttachesLayer0,
    AttachesMip0,
    /// Attaching a renderbuffer larger than one texel does nothing.
    AttachesNoRenderbuffer,
    /// `glCopyImageSubData` does nothing between renderbuffers.
    CopySkipsRenderbuffers,
    /// A blit wider than the small checks does nothing, which is also very fast.
    LargeBlitsDoNothing,
    /// A large blit, or a stencil write by drawing, is right but takes a long time.
    SlowBlits,
    SlowPlanes,
    /// The GPU is slower still at the planes, but a blit holds the thread for all of its time.
    BlitsWait,
    /// A blit or `glReadPixels` of depth or stencil of this shape takes the texels at the corner of its
    /// source, and an upload of depth or stencil puts them at the corner.
    Misplaces(Shape),
    /// So does a blit into a texture that it fills, whatever its shape.
    MisplacesFillingBlits,
    /// A blit from a renderbuffer does nothing if the last one had another source and the same
    /// destination, unless an upload came between.
    DropsBlitsInARow,
    /// Asking for the state of clip control is an error.
    HidesClipControl,
    /// `glClipControl` takes effect only at the next `glDepthRangef`.
    DelaysClipControl,
    DoublesPolygonOffset,
    /// Every format has one sample at most.
    HasOneSample,
    /// The first pixel that is read has the wrong red.
    DrawsWrongly,
    /// The base level of a texture stays 0.
    IgnoresBaseLevel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Rectangle,
    Row,
    Column,
}

impl Shape {
    pub(super) fn of(width: i32, height: i32) -> Self {
        match (width, height) {
            (_, 1) => Self::Row,
            (1, _) => Self::Column,
            _ => Self::Rectangle,
        }
    }
}

/// A context that is lost with no GL error, as under `EXT_robustness`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    /// The reset status says so.
    Reported,
    /// The host has consumed the reset status, and only the objects are gone.
    AlreadySeen,
}

/// `SHADING_RATE_2X2_PIXELS_QCOM`
pub const COARSE: u32 = 0x96A9;
