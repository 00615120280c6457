//! Primitive, multisample and colour target state. Each default is WebGPU's, and each explicit
//! discriminant is the GL constant.

use super::ColorFormat;

/// `GPUPrimitiveState`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PrimitiveState {
    /// What the vertices form.
    pub topology: PrimitiveTopology,
    /// For strips only, which need it for indexed draws: its largest index restarts the strip.
    pub strip_index_format: Option<IndexFormat>,
    /// The winding of a front-facing triangle.
    pub front_face: FrontFace,
    /// The triangles to drop.
    pub cull_mode: CullMode,
    /// Clamps depth instead of clipping. Needs `depth-clip-control`.
    pub unclipped_depth: bool,
}

/// `GPUPrimitiveTopology`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum PrimitiveTopology {
    /// A point for each vertex.
    PointList = glow::POINTS,
    /// A line for each pair.
    LineList = glow::LINES,
    /// A line from each vertex to the next.
    LineStrip = glow::LINE_STRIP,
    /// A triangle for each three.
    #[default]
    TriangleList = glow::TRIANGLES,
    /// A triangle from each vertex and the two before it.
    TriangleStrip = glow::TRIANGLE_STRIP,
}

impl PrimitiveTopology {
    pub(crate) const fn is_strip(self) -> bool {
        matches!(self, Self::LineStrip | Self::TriangleStrip)
    }

    pub(crate) const fn is_triangles(self) -> bool {
        matches!(self, Self::TriangleList | Self::TriangleStrip)
    }
}

/// `GPUIndexFormat`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum IndexFormat {
    /// `uint16`
    Uint16 = glow::UNSIGNED_SHORT,
    /// `uint32`
    Uint32 = glow::UNSIGNED_INT,
}

impl IndexFormat {
    /// The bytes in one index.
    pub const fn size(self) -> u32 {
        match self {
            Self::Uint16 => 2,
            Self::Uint32 => 4,
        }
    }
}

/// `GPUFrontFace`
///
/// The discriminants are crossed: the vertex shader flips y, which reverses every winding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum FrontFace {
    /// Counter-clockwise.
    #[default]
    Ccw = glow::CW,
    /// Clockwise.
    Cw = glow::CCW,
}

/// `GPUCullMode`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum CullMode {
    /// Draws every triangle.
    #[default]
    None = glow::NONE,
    /// Drops those that face the front.
    Front = glow::FRONT,
    /// Drops those that face the back.
    Back = glow::BACK,
}

/// `GPUMultisampleState`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MultisampleState {
    /// The samples in a pixel: 1 or 4.
    pub count: u32,
    /// The samples that may be written.
    pub mask: u32,
    /// Whether the first target's alpha also masks samples.
    pub alpha_to_coverage_enabled: bool,
}

impl Default for MultisampleState {
    fn default() -> Self {
        Self { count: 1, mask: u32::MAX, alpha_to_coverage_enabled: false }
    }
}

impl MultisampleState {
    /// The mask's bits for samples that exist, or `None` if it lets them all through.
    pub(crate) fn effective_mask(&self) -> Option<u32> {
        let all = !u32::MAX.unbounded_shl(self.count);
        Some(self.mask & all).filter(|mask| *mask != all)
    }
}

/// `GPUColorTargetState`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColorTargetState {
    /// The format of the attachment.
    pub format: ColorFormat,
    /// Without it, the shader's output replaces the stored colour.
    pub blend: Option<BlendState>,
    /// The channels that are written.
    pub write_mask: ColorWrites,
}

impl ColorTargetState {
    /// No blending, and every channel written.
    pub const fn new(format: ColorFormat) -> Self {
        Self { format, blend: None, write_mask: ColorWrites::ALL }
    }
}

bitflags::bitflags! {
    /// `GPUColorWriteFlags`. Pass a user's number through `from_bits_retain` to have it validated.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ColorWrites: u32 {
        /// The red channel.
        const RED = 1;
        /// The green channel.
        const GREEN = 2;
        /// The blue channel.
        const BLUE = 4;
        /// The alpha channel.
        const ALPHA = 8;
        /// All four.
        const ALL = 15;
    }
}

/// `GPUBlendState`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlendState {
    /// For red, green and blue.
    pub color: BlendComponent,
    /// For alpha.
    pub alpha: BlendComponent,
}

impl BlendState {
    /// In the order of `glBlendFuncSeparate`.
    pub(crate) fn factors(&self) -> [BlendFactor; 4] {
        let Self { color, alpha } = self;
        [color.src_factor, color.dst_factor, alpha.src_factor, alpha.dst_factor]
    }

    pub(crate) fn reads_constant(&self) -> bool {
        use BlendFactor::*;
        self.factors().iter().any(|factor| matches!(factor, Constant | OneMinusConstant))
    }

    pub(crate) fn is_dual_source(&self) -> bool {
        use BlendFactor::*;
        let second = [Src1, OneMinusSrc1, Src1Alpha, OneMinusSrc1Alpha];
        self.factors().iter().any(|factor| second.contains(factor))
    }
}

/// `GPUBlendComponent`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendComponent {
    /// Combines the two products.
    pub operation: BlendOperation,
    /// Multiplies the shader's output.
    pub src_factor: BlendFactor,
    /// Multiplies the stored colour.
    pub dst_factor: BlendFactor,
}

impl Default for BlendComponent {
    fn default() -> Self {
        Self {
            operation: BlendOperation::Add,
            src_factor: BlendFactor::One,
            dst_factor: BlendFactor::Zero,
        }
    }
}

/// `GPUBlendOperation`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum BlendOperation {
    /// Source + destination.
    Add = glow::FUNC_ADD,
    /// Source − destination.
    Subtract = glow::FUNC_SUBTRACT,
    /// Destination − source.
    ReverseSubtract = glow::FUNC_REVERSE_SUBTRACT,
    /// The smaller. Both factors must be `One`.
    Min = glow::MIN,
    /// The larger. Both factors must be `One`.
    Max = glow::MAX,
}

/// `GPUBlendFactor`. The four that read `Src1` need `dual-source-blending`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum BlendFactor {
    /// `zero`
    Zero = glow::ZERO,
    /// `one`
    One = glow::ONE,
    /// `src`
    Src = glow::SRC_COLOR,
    /// `one-minus-src`
    OneMinusSrc = glow::ONE_MINUS_SRC_COLOR,
    /// `src-alpha`
    SrcAlpha = glow::SRC_ALPHA,
    /// `one-minus-src-alpha`
    OneMinusSrcAlpha = glow::ONE_MINUS_SRC_ALPHA,
    /// `dst`
    Dst = glow::DST_COLOR,
    /// `one-minus-dst`
    OneMinusDst = glow::ONE_MINUS_DST_COLOR,
    /// `dst-alpha`
    DstAlpha = glow::DST_ALPHA,
    /// `one-minus-dst-alpha`
    OneMinusDstAlpha = glow::ONE_MINUS_DST_ALPHA,
    /// `src-alpha-saturated`
    SrcAlphaSaturated = glow::SRC_ALPHA_SATURATE,
    /// `constant`
    Constant = glow::CONSTANT_COLOR,
    /// `one-minus-constant`
    OneMinusConstant = glow::ONE_MINUS_CONSTANT_COLOR,
    /// `src1`
    Src1 = glow::SRC1_COLOR,
    /// `one-minus-src1`
    OneMinusSrc1 = glow::ONE_MINUS_SRC1_COLOR,
    /// `src1-alpha`
    Src1Alpha = glow::SRC1_ALPHA,
    /// `one-minus-src1-alpha`
    OneMinusSrc1Alpha = glow::ONE_MINUS_SRC1_ALPHA,
}
