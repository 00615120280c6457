//! The descriptors of pipelines, and their parts.

use anyhow::{Context as _, Result, bail};
use serde_json::Value;
use stencilblit::pipeline::*;
use stencilblit::{DepthStencilFormat, DepthStencilState, StencilFaceState};

use super::{Parse, get, get_or, list, update};

/// Why a case never reached `create_render_pipeline`.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Wgsl(WgslError),
    /// The member's Rust type has no such value, as with a depth format for a colour target.
    #[error("the wrong kind of format")]
    WrongKindOfFormat,
}

/// Implements `Parse` for a type whose members all have defaults.
macro_rules! dictionary {
    ($type:ident: $($field:ident $key:literal),+) => {
        impl Parse for $type {
            fn parse(json: &Value) -> Result<Self> {
                let mut parsed = Self::default();
                update!(json, $(parsed.$field => $key),+);
                Ok(parsed)
            }
        }
    };
}
dictionary!(StencilFaceState:
    compare "compare", fail_op "failOp", depth_fail_op "depthFailOp", pass_op "passOp");
dictionary!(BlendComponent: operation "operation", src_factor "srcFactor", dst_factor "dstFactor");
dictionary!(MultisampleState:
    count "count", mask "mask", alpha_to_coverage_enabled "alphaToCoverageEnabled");
dictionary!(PrimitiveState: topology "topology", strip_index_format "stripIndexFormat",
    front_face "frontFace", cull_mode "cullMode", unclipped_depth "unclippedDepth");

impl Parse for DepthStencilState {
    fn parse(json: &Value) -> Result<Self> {
        let mut state = Self::new(get::<DepthStencilFormat, _>(json, "format")?);
        update!(json,
            state.depth_write_enabled => "depthWriteEnabled",
            state.depth_compare => "depthCompare",
            state.stencil.front => "stencilFront",
            state.stencil.back => "stencilBack",
            state.stencil.read_mask => "stencilReadMask",
            state.stencil.write_mask => "stencilWriteMask",
            state.depth_bias => "depthBias",
            state.depth_bias_slope_scale => "depthBiasSlopeScale",
            state.depth_bias_clamp => "depthBiasClamp",
        );
        Ok(state)
    }
}

impl Parse for BlendState {
    fn parse(json: &Value) -> Result<Self> {
        Ok(Self { color: get(json, "color")?, alpha: get(json, "alpha")? })
    }
}

impl Parse for ColorTargetState {
    fn parse(json: &Value) -> Result<Self> {
        let mut target = Self::new(get(json, "format")?);
        update!(json, target.blend => "blend", target.write_mask => "writeMask");
        Ok(target)
    }
}

impl Parse for VertexAttribute {
    fn parse(json: &Value) -> Result<Self> {
        Ok(Self {
            format: get(json, "format")?,
            offset: get(json, "offset")?,
            shader_location: get(json, "shaderLocation")?,
        })
    }
}

impl Parse for BindGroupLayoutEntry {
    fn parse(json: &Value) -> Result<Self> {
        let dimension = |json| get_or(json, "viewDimension", TextureViewDimension::D2);
        let given = |key: &str| json.get(key).filter(|member| !member.is_null());
        let resource = if let Some(json) = given("buffer") {
            BindingType::Buffer {
                ty: get_or(json, "type", BufferBindingType::Uniform)?,
                has_dynamic_offset: get_or(json, "hasDynamicOffset", false)?,
                min_binding_size: get_or(json, "minBindingSize", 0)?,
            }
        } else if let Some(json) = given("sampler") {
            BindingType::Sampler(get_or(json, "type", SamplerBindingType::Filtering)?)
        } else if let Some(json) = given("texture") {
            BindingType::Texture {
                sample_type: get_or(json, "sampleType", TextureSampleType::Float)?,
                view_dimension: dimension(json)?,
                multisampled: get_or(json, "multisampled", false)?,
            }
        } else if let Some(json) = given("storageTexture") {
            BindingType::StorageTexture {
                access: get_or(json, "access", StorageTextureAccess::WriteOnly)?,
                format: get(json, "format")?,
                view_dimension: dimension(json)?,
            }
        } else if given("externalTexture").is_some() {
            BindingType::ExternalTexture
        } else {
            bail!("{json} has no type of binding")
        };
        Ok(Self { binding: get(json, "binding")?, visibility: get(json, "visibility")?, resource })
    }
}

fn constants(stage: &Value) -> Result<Vec<(&str, f64)>> {
    let members = stage["constants"].as_object().into_iter().flatten();
    members.map(|(key, value)| Ok((key.as_str(), f64::parse(value)?))).collect()
}

fn text<'a>(json: &'a Value, key: &str) -> Result<Option<&'a str>> {
    get::<Option<String>, _>(json, key).map(|_| json[key].as_str())
}

/// Calls `then` with the descriptor, whose modules and explicit layout the caller has looked up.
pub fn with_modules<T>(
    json: &Value,
    [vertex_module, fragment_module]: [&ShaderModule; 2],
    groups: Option<&[Vec<BindGroupLayoutEntry>]>,
    then: impl FnOnce(&RenderPipelineDescriptor<'_>) -> T,
) -> Result<T> {
    let (vertex, fragment) = (&json["vertex"], &json["fragment"]);
    let constants = [constants(vertex)?, constants(fragment)?];
    let stage = |json, module, constants| {
        text(json, "entryPoint").map(|entry_point| ProgrammableStage {
            module,
            entry_point,
            constants,
        })
    };

    let buffers = list(&vertex["buffers"]).context("in `buffers`")?;
    let attributes = buffers.iter().map(|buffer| get(buffer, "attributes"));
    let attributes = attributes.collect::<Result<Vec<Vec<_>>>>()?;
    let buffers = buffers.iter().zip(&attributes).map(|(json, attributes)| {
        let parse = || {
            let step_mode = get_or(json, "stepMode", VertexStepMode::Vertex)?;
            Ok(VertexBufferLayout {
                array_stride: get(json, "arrayStride")?,
                step_mode,
                attributes,
            })
        };
        (!json.is_null()).then(parse).transpose()
    });
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let targets: Vec<_> = get(fragment, "targets")?;
    let groups: Option<Vec<_>> = groups.map(|all| all.iter().map(Vec::as_slice).collect());

    let vertex = VertexState::new(stage(vertex, vertex_module, &constants[0])?, &buffers);
    let fragment_stage = stage(fragment, fragment_module, &constants[1])?;
    let mut descriptor = RenderPipelineDescriptor::new(vertex);
    descriptor.label = text(json, "label")?.unwrap_or(descriptor.label);
    descriptor.layout = groups.as_deref().map_or(Layout::Auto, Layout::Explicit);
    descriptor.fragment =
        (!fragment.is_null()).then(|| FragmentState::new(fragment_stage, &targets));
    update!(json,
        descriptor.primitive => "primitive",
        descriptor.depth_stencil => "depthStencil",
        descriptor.multisample => "multisample",
    );
    Ok(then(&descriptor))
}

/// The same for a compute pipeline.
pub fn with_compute_module<T>(
    json: &Value,
    module: &ShaderModule,
    groups: Option<&[Vec<BindGroupLayoutEntry>]>,
    then: impl FnOnce(&ComputePipelineDescriptor<'_>) -> T,
) -> Result<T> {
    let (entry_point, constants) =
        (text(&json["compute"], "entryPoint")?, &constants(&json["compute"])?);
    let groups: Option<Vec<_>> = groups.map(|all| all.iter().map(Vec::as_slice).collect());
    Ok(then(&ComputePipelineDescriptor {
        label: text(json, "label")?.unwrap_or_default(),
        layout: groups.as_deref().map_or(Layout::Auto, Layout::Explicit),
        compute: ProgrammableStage { module, entry_point, constants },
    }))
}

/// As [`with_modules`] for a test's case, which must be well formed. Both stages are in `wgsl`, and an explicit
/// `layout` is a list of lists of entries.
pub fn with_descriptor<T>(
    wgsl: &str,
    features: Features,
    json: &Value,
    then: impl FnOnce(&RenderPipelineDescriptor<'_>) -> T,
) -> Result<T, Refusal> {
    let module = &ShaderModule::new(wgsl, features).map_err(Refusal::Wgsl)?;
    let groups = json["layout"].is_array().then(|| get::<Vec<_>, _>(json, "layout")).transpose();
    let outcome =
        groups.and_then(|groups| with_modules(json, [module; 2], groups.as_deref(), then));
    outcome.map_err(|error| error.downcast().expect("a well-formed descriptor"))
}
