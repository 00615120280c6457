//! WebGPU's depth/stencil vocabulary, shared by the copies, the portable method and pipelines.

/// A WebGPU depth/stencil format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DepthStencilFormat {
    /// `stencil8`
    Stencil8,
    /// `depth16unorm`
    Depth16Unorm,
    /// `depth24plus`
    Depth24Plus,
    /// `depth24plus-stencil8`
    Depth24PlusStencil8,
    /// `depth32float`
    Depth32Float,
    /// `depth32float-stencil8`
    Depth32FloatStencil8,
}

impl DepthStencilFormat {
    /// Every format.
    pub const ALL: [Self; 6] = [
        Self::Stencil8,
        Self::Depth16Unorm,
        Self::Depth24Plus,
        Self::Depth24PlusStencil8,
        Self::Depth32Float,
        Self::Depth32FloatStencil8,
    ];

    /// WebGPU's spelling.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Stencil8 => "stencil8",
            Self::Depth16Unorm => "depth16unorm",
            Self::Depth24Plus => "depth24plus",
            Self::Depth24PlusStencil8 => "depth24plus-stencil8",
            Self::Depth32Float => "depth32float",
            Self::Depth32FloatStencil8 => "depth32float-stencil8",
        }
    }

    /// Whether the format has a depth aspect.
    pub const fn has_depth(self) -> bool {
        !matches!(self, Self::Stencil8)
    }

    /// Whether the format has a stencil aspect.
    pub const fn has_stencil(self) -> bool {
        matches!(self, Self::Stencil8 | Self::Depth24PlusStencil8 | Self::Depth32FloatStencil8)
    }
}

impl std::fmt::Display for DepthStencilFormat {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}

/// `GPUCompareFunction`: when a new value passes against the stored one.
///
/// The discriminants are the GL constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum CompareFunction {
    /// Never.
    Never = glow::NEVER,
    /// New < stored.
    Less = glow::LESS,
    /// New = stored.
    Equal = glow::EQUAL,
    /// New ≤ stored.
    LessEqual = glow::LEQUAL,
    /// New > stored.
    Greater = glow::GREATER,
    /// New ≠ stored.
    NotEqual = glow::NOTEQUAL,
    /// New ≥ stored.
    GreaterEqual = glow::GEQUAL,
    /// Always.
    #[default]
    Always = glow::ALWAYS,
}

/// `GPUStencilOperation`: what becomes of the stored stencil value.
///
/// The discriminants are the GL constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum StencilOperation {
    /// It stays.
    #[default]
    Keep = glow::KEEP,
    /// It becomes 0.
    Zero = glow::ZERO,
    /// It becomes the stencil reference.
    Replace = glow::REPLACE,
    /// Its bits flip.
    Invert = glow::INVERT,
    /// It rises by 1, up to 255.
    IncrementClamp = glow::INCR,
    /// It falls by 1, down to 0.
    DecrementClamp = glow::DECR,
    /// It rises by 1, and 255 becomes 0.
    IncrementWrap = glow::INCR_WRAP,
    /// It falls by 1, and 0 becomes 255.
    DecrementWrap = glow::DECR_WRAP,
}

/// `GPUStencilFaceState`. The default passes and changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StencilFaceState {
    /// Compares the reference with the stored value.
    pub compare: CompareFunction,
    /// Applies when the stencil test fails.
    pub fail_op: StencilOperation,
    /// Applies when the stencil test passes and the depth test fails.
    pub depth_fail_op: StencilOperation,
    /// Applies when both tests pass.
    pub pass_op: StencilOperation,
}

/// The stencil members of `GPUDepthStencilState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StencilState {
    /// For front-facing triangles, points and lines.
    pub front: StencilFaceState,
    /// For back-facing triangles.
    pub back: StencilFaceState,
    /// The bits that the test compares.
    pub read_mask: u32,
    /// The bits that the operations change.
    pub write_mask: u32,
}

impl Default for StencilState {
    fn default() -> Self {
        Self {
            front: StencilFaceState::default(),
            back: StencilFaceState::default(),
            read_mask: u32::MAX,
            write_mask: u32::MAX,
        }
    }
}

/// `GPUDepthStencilState`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthStencilState {
    /// The format of the attachment.
    pub format: DepthStencilFormat,
    /// Whether fragments write depth. WebGPU requires it when the format has depth.
    pub depth_write_enabled: Option<bool>,
    /// The depth test. WebGPU requires it when depth is written or a `depth_fail_op` acts.
    pub depth_compare: Option<CompareFunction>,
    /// The stencil test and operations.
    pub stencil: StencilState,
    /// Added to each fragment's depth, in units of the format's resolution.
    pub depth_bias: i32,
    /// Added to each fragment's depth, times the triangle's depth slope.
    pub depth_bias_slope_scale: f32,
    /// The largest bias, or 0 for no limit.
    pub depth_bias_clamp: f32,
}

impl DepthStencilState {
    /// WebGPU's defaults for `format`.
    pub fn new(format: DepthStencilFormat) -> Self {
        Self {
            format,
            depth_write_enabled: None,
            depth_compare: None,
            stencil: StencilState::default(),
            depth_bias: 0,
            depth_bias_slope_scale: 0.0,
            depth_bias_clamp: 0.0,
        }
    }
}
