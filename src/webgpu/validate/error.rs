//! One variant for each of WebGPU's rules.

use crate::DepthStencilFormat;
use crate::webgpu::{
    Binding, BindingType, ColorFormat, PrimitiveTopology, ScalarKind, Stage, VertexFormat,
};

/// A rule of core WebGPU that a descriptor breaks.
///
/// Each message starts with the member at fault, in WebGPU's spelling. In the fields, `buffer`,
/// `attribute` and `target` are indices into the descriptor, and `limit` is the device's.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum ValidationError {
    #[error("{stage}.entryPoint: the module has no {stage} entry point named {name:?}")]
    UnknownEntryPoint { stage: Stage, name: String },
    #[error("{stage}.entryPoint: left out, but the module has {count} {stage} entry points")]
    NoDefaultEntryPoint { stage: Stage, count: usize },
    #[error("{stage}.constants: no override has the key {key:?}; one with an @id goes by its id")]
    UnknownConstant { stage: Stage, key: String },
    #[error("{stage}.constants: {key:?} is given twice")]
    DuplicateConstant { stage: Stage, key: String },
    #[error("{stage}.constants: {value} does not fit the type of {key:?}")]
    ConstantOutOfRange { stage: Stage, key: String, value: f64 },
    #[error("{stage}.constants: {key:?} has no default and no value")]
    MissingConstant { stage: Stage, key: String },
    #[error("{stage}.constants: an override expression fails with these values: {reason}")]
    OverrideExpression { stage: Stage, reason: String },

    #[error("compute.module: a workgroup takes {needed} of {name}, which is {limit}")]
    WorkgroupTooLarge { name: &'static str, needed: u64, limit: u32 },

    #[error("vertex.buffers: {count} buffers, but the limit is {limit}")]
    TooManyVertexBuffers { count: usize, limit: u32 },
    #[error("vertex.buffers: {count} buffers and bind groups, but the limit is {limit}")]
    TooManyBindGroupsPlusVertexBuffers { count: usize, limit: u32 },
    #[error("vertex.buffers[{buffer}].arrayStride: {stride} is above the limit of {limit}")]
    StrideTooLarge { buffer: u32, stride: u64, limit: u32 },
    #[error("vertex.buffers[{buffer}].arrayStride: {stride} is not a multiple of 4")]
    StrideUnaligned { buffer: u32, stride: u64 },
    #[error(
        "vertex.buffers[{buffer}].attributes[{attribute}].offset: a {format} at {offset} ends past {room}"
    )]
    AttributeOutOfBounds {
        buffer: u32,
        attribute: usize,
        format: VertexFormat,
        offset: u64,
        room: u64,
    },
    #[error(
        "vertex.buffers[{buffer}].attributes[{attribute}].offset: {offset} is not a multiple of {alignment}"
    )]
    AttributeUnaligned { buffer: u32, attribute: usize, offset: u64, alignment: u32 },
    #[error(
        "vertex.buffers[{buffer}].attributes[{attribute}].shaderLocation: {location} is not below {limit}"
    )]
    AttributeLocationTooLarge { buffer: u32, attribute: usize, location: u32, limit: u32 },
    #[error(
        "vertex.buffers[{buffer}].attributes[{attribute}].shaderLocation: {location} is already taken"
    )]
    DuplicateAttributeLocation { buffer: u32, attribute: usize, location: u32 },
    #[error(
        "vertex.buffers[{buffer}].attributes[{attribute}].format: {format}, but the shader reads {shader:?}"
    )]
    AttributeTypeMismatch {
        buffer: u32,
        attribute: usize,
        format: VertexFormat,
        shader: ScalarKind,
    },
    #[error("vertex.buffers: no attribute feeds the shader's @location({location})")]
    MissingAttribute { location: u32 },

    #[error("{stage}.module: {count} inter-stage variables, but there is room for {room}")]
    TooManyInterStageVariables { stage: Stage, count: usize, room: u32 },
    #[error("{stage}.module: the inter-stage @location({location}) is not below {limit}")]
    InterStageLocationTooLarge { stage: Stage, location: u32, limit: u32 },
    #[error("fragment.module: the vertex stage does not write @location({location})")]
    MissingVertexOutput { location: u32 },
    #[error("fragment.module: @location({location}) has another type in the vertex stage")]
    InterStageTypeMismatch { location: u32 },
    #[error("fragment.module: @location({location}) has another @interpolate in the vertex stage")]
    InterpolationMismatch { location: u32 },

    #[error("fragment.module: the output @location({location}) is not below {limit}")]
    OutputLocationTooLarge { location: u32, limit: u32 },
    #[error("fragment.targets: {count} targets, but the limit is {limit}")]
    TooManyTargets { count: usize, limit: u32 },
    #[error("fragment.targets: {bytes} bytes per sample, but the limit is {limit}")]
    TooManyBytesPerSample { bytes: u64, limit: u32 },
    #[error("fragment.targets[{target}].format: {format} is not renderable with these features")]
    NotRenderable { target: u32, format: ColorFormat },
    #[error("fragment.targets[{target}].format: {format}, but the shader writes {shader:?}")]
    OutputTypeMismatch { target: u32, format: ColorFormat, shader: ScalarKind },
    #[error(
        "fragment.targets[{target}].format: {format}, but the shader writes {components} components"
    )]
    OutputTooNarrow { target: u32, format: ColorFormat, components: u8 },
    #[error("fragment.targets[{target}].writeMask: {mask:#x} is not below 16")]
    InvalidWriteMask { target: u32, mask: u32 },
    #[error("fragment.targets[{target}].writeMask: not 0, but the shader has no such output")]
    MissingOutput { target: u32 },
    #[error("fragment.targets[{target}].blend: {format} is not blendable with these features")]
    NotBlendable { target: u32, format: ColorFormat },
    #[error(
        "fragment.targets[{target}].blend.{component}: min and max need both factors to be one"
    )]
    MinMaxFactors { target: u32, component: &'static str },
    #[error("fragment.targets[{target}].blend.color: it reads alpha, but the shader writes none")]
    BlendReadsMissingAlpha { target: u32 },
    #[error("fragment.targets[{target}].blend: src1 needs the feature dual-source-blending")]
    DualSourceFeature { target: u32 },
    #[error("fragment.targets[{target}].blend: it reads src1, but the shader has no @blend_src(1)")]
    MissingSecondSource { target: u32 },
    #[error("fragment.targets: dual-source blending needs one target, not {count}")]
    DualSourceTargetCount { count: usize },

    #[error("primitive.stripIndexFormat: given, but {topology:?} is not a strip")]
    StripIndexFormatOnList { topology: PrimitiveTopology },
    #[error("primitive.unclippedDepth: it needs the feature depth-clip-control")]
    UnclippedDepthFeature,

    #[error("depthStencil: left out, but there is no colour target either")]
    NoAttachment,
    #[error("depthStencil: the shader writes frag_depth, but there is no depth aspect")]
    FragDepthWithoutDepth,
    #[error("depthStencil.format: it needs the feature depth32float-stencil8")]
    DepthFormatFeature,
    #[error("depthStencil.depthWriteEnabled: true, but {format} has no depth")]
    DepthWriteWithoutDepth { format: DepthStencilFormat },
    #[error("depthStencil.depthWriteEnabled: left out, but {format} has depth")]
    MissingDepthWriteEnabled { format: DepthStencilFormat },
    #[error("depthStencil.depthCompare: not always, but {format} has no depth")]
    DepthCompareWithoutDepth { format: DepthStencilFormat },
    #[error("depthStencil.depthCompare: left out, but depth is written or a depthFailOp acts")]
    MissingDepthCompare,
    #[error("depthStencil.{face}: not the default, but {format} has no stencil")]
    StencilWithoutStencil { face: &'static str, format: DepthStencilFormat },
    #[error("depthStencil.{member}: {value} is not finite")]
    DepthBiasNotFinite { member: &'static str, value: f64 },
    #[error("depthStencil.{member}: not 0, but {topology:?} has no triangles")]
    DepthBiasWithoutTriangles { member: &'static str, topology: PrimitiveTopology },

    #[error("multisample.count: {count} is neither 1 nor 4")]
    InvalidSampleCount { count: u32 },
    #[error("multisample.alphaToCoverageEnabled: it needs more than one sample")]
    AlphaToCoverageSingleSampled,
    #[error("multisample.alphaToCoverageEnabled: it needs a blendable first target with alpha")]
    AlphaToCoverageWithoutAlpha,
    #[error("multisample.alphaToCoverageEnabled: the shader writes sample_mask")]
    AlphaToCoverageWithSampleMask,

    #[error("layout: {count} bind groups, but the limit is {limit}")]
    TooManyBindGroups { count: u64, limit: u32 },
    #[error("layout: {count} bindings count towards {name}, which is {limit}")]
    TooManyBindings { name: &'static str, count: usize, limit: u32 },
    #[error("layout: the number of {binding} is not below {limit}")]
    BindingNumberTooLarge { binding: Binding, limit: u32 },
    #[error("layout: {binding} has two entries")]
    DuplicateBinding { binding: Binding },
    #[error("layout: the visibility of {binding} has unknown bits")]
    InvalidVisibility { binding: Binding },
    #[error("layout: {binding} is writable and visible to the vertex stage")]
    WritableInVertexStage { binding: Binding },
    #[error("layout: {binding} is multisampled, so it must be 2d and not filterable")]
    InvalidMultisampledTexture { binding: Binding },
    #[error("layout: {binding} is a storage texture, so it cannot be a cube")]
    CubeStorageTexture { binding: Binding },
    #[error("layout: {binding} cannot store {format} with that access and these features")]
    InvalidStorageFormat { binding: Binding, format: ColorFormat },
    #[error("layout: the two stages declare {binding} differently")]
    ConflictingBinding { binding: Binding },
    #[error("layout: the {stage} stage uses {binding}, which has no entry")]
    MissingBinding { stage: Stage, binding: Binding },
    #[error("layout: the {stage} stage uses {binding}, which is not visible to it")]
    InvisibleBinding { stage: Stage, binding: Binding },
    #[error("layout: {binding} is {layout:?}, but the {stage} stage needs {shader:?}")]
    BindingTypeMismatch { stage: Stage, binding: Binding, layout: BindingType, shader: BindingType },
    #[error(
        "layout: the minBindingSize of {binding} is {size}, but the {stage} stage needs {needed}"
    )]
    BindingTooSmall { stage: Stage, binding: Binding, size: u64, needed: u64 },
    #[error("layout: the filtering sampler {sampler} samples {texture}, which is not filterable")]
    UnfilterableTexture { texture: Binding, sampler: Binding },
}
