//! Descriptors from WebGPU's own spelling. A member that is left out keeps the crate's default.

use serde_json::Value;
use stencilblit::pipeline::*;
use stencilblit::{
    CompareFunction, DepthStencilFormat, DepthStencilState, StencilFaceState, StencilOperation,
};

/// Why a case never reached `create_render_pipeline`.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Wgsl(WgslError),
    /// The member's Rust type has no such value, as with a depth format for a colour target.
    #[error("the wrong kind of format")]
    WrongKindOfFormat,
}

/// The variant whose name is `value` without its hyphens.
fn variant<T: Copy + std::fmt::Debug>(value: &Value, all: &[T]) -> Option<T> {
    let name = value.as_str()?.replace('-', "");
    let name = name.replace("1d", "d1").replace("2d", "d2").replace("3d", "d3");
    let found = all.iter().find(|each| format!("{each:?}").eq_ignore_ascii_case(&name));
    Some(*found.unwrap_or_else(|| panic!("{value} is none of {all:?}")))
}

macro_rules! parse {
    ($value:expr, $type:ident: $($variant:ident)+) => { variant(&$value, &[$($type::$variant),+]) };
}

fn set<T>(member: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *member = given;
    }
}

fn number<T: serde::de::DeserializeOwned>(value: &Value) -> Option<T> {
    serde_json::from_value(value.clone()).unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn given(value: &Value) -> Option<&Value> {
    Some(value).filter(|value| !value.is_null())
}

fn colour_format(value: &Value) -> Result<ColorFormat, Refusal> {
    let found = ColorFormat::ALL.iter().find(|format| value == format.name());
    let is_depth = DepthStencilFormat::ALL.iter().any(|format| value == format.name());
    assert!(found.is_some() || is_depth, "no format {value}");
    found.copied().ok_or(Refusal::WrongKindOfFormat)
}

fn compare(value: &Value) -> Option<CompareFunction> {
    parse!(value, CompareFunction: Never Less Equal LessEqual Greater NotEqual GreaterEqual Always)
}

fn face(json: &Value) -> StencilFaceState {
    let mut face = StencilFaceState::default();
    let operation = |key| parse!(json[key], StencilOperation: Keep Zero Replace Invert IncrementClamp DecrementClamp IncrementWrap DecrementWrap);
    set(&mut face.compare, compare(&json["compare"]));
    set(&mut face.fail_op, operation("failOp"));
    set(&mut face.depth_fail_op, operation("depthFailOp"));
    set(&mut face.pass_op, operation("passOp"));
    face
}

fn depth_stencil(json: &Value) -> Result<DepthStencilState, Refusal> {
    let format = DepthStencilFormat::ALL.into_iter().find(|each| json["format"] == each.name());
    let mut state = DepthStencilState::new(format.ok_or(Refusal::WrongKindOfFormat)?);
    state.depth_write_enabled = json["depthWriteEnabled"].as_bool();
    state.depth_compare = compare(&json["depthCompare"]);
    state.stencil.front = face(&json["stencilFront"]);
    state.stencil.back = face(&json["stencilBack"]);
    set(&mut state.stencil.read_mask, number(&json["stencilReadMask"]));
    set(&mut state.stencil.write_mask, number(&json["stencilWriteMask"]));
    set(&mut state.depth_bias, number(&json["depthBias"]));
    set(&mut state.depth_bias_slope_scale, number(&json["depthBiasSlopeScale"]));
    set(&mut state.depth_bias_clamp, number(&json["depthBiasClamp"]));
    Ok(state)
}

fn blend_component(json: &Value) -> BlendComponent {
    let mut component = BlendComponent::default();
    let factor = |key| parse!(json[key], BlendFactor: Zero One Src OneMinusSrc SrcAlpha OneMinusSrcAlpha Dst OneMinusDst DstAlpha OneMinusDstAlpha SrcAlphaSaturated Constant OneMinusConstant Src1 OneMinusSrc1 Src1Alpha OneMinusSrc1Alpha);
    let operation = parse!(json["operation"], BlendOperation: Add Subtract ReverseSubtract Min Max);
    set(&mut component.operation, operation);
    set(&mut component.src_factor, factor("srcFactor"));
    set(&mut component.dst_factor, factor("dstFactor"));
    component
}

fn target(json: &Value) -> Result<ColorTargetState, Refusal> {
    let mut target = ColorTargetState::new(colour_format(&json["format"])?);
    target.blend = given(&json["blend"]).map(|blend| BlendState {
        color: blend_component(&blend["color"]),
        alpha: blend_component(&blend["alpha"]),
    });
    set(&mut target.write_mask, number(&json["writeMask"]).map(ColorWrites::from_bits_retain));
    Ok(target)
}

fn primitive(json: &Value) -> PrimitiveState {
    let mut state = PrimitiveState::default();
    let topology = parse!(json["topology"], PrimitiveTopology: PointList LineList LineStrip TriangleList TriangleStrip);
    set(&mut state.topology, topology);
    state.strip_index_format = parse!(json["stripIndexFormat"], IndexFormat: Uint16 Uint32);
    set(&mut state.front_face, parse!(json["frontFace"], FrontFace: Ccw Cw));
    set(&mut state.cull_mode, parse!(json["cullMode"], CullMode: None Front Back));
    set(&mut state.unclipped_depth, json["unclippedDepth"].as_bool());
    state
}

fn attribute(json: &Value) -> VertexAttribute {
    VertexAttribute {
        format: *VertexFormat::ALL.iter().find(|each| json["format"] == each.name()).unwrap(),
        offset: number(&json["offset"]).unwrap(),
        shader_location: number(&json["shaderLocation"]).unwrap(),
    }
}

fn layout_entry(json: &Value) -> Result<BindGroupLayoutEntry, Refusal> {
    let dimension = |json: &Value| {
        parse!(json["viewDimension"], TextureViewDimension: D1 D2 D2Array Cube CubeArray D3)
            .unwrap_or(TextureViewDimension::D2)
    };
    let resource = if let Some(json) = given(&json["buffer"]) {
        BindingType::Buffer {
            ty: parse!(json["type"], BufferBindingType: Uniform Storage ReadOnlyStorage)
                .unwrap_or(BufferBindingType::Uniform),
            has_dynamic_offset: json["hasDynamicOffset"] == true,
            min_binding_size: number(&json["minBindingSize"]).unwrap_or(0),
        }
    } else if let Some(json) = given(&json["sampler"]) {
        parse!(json["type"], SamplerBindingType: Filtering NonFiltering Comparison)
            .map_or(BindingType::SAMPLER, BindingType::Sampler)
    } else if let Some(json) = given(&json["texture"]) {
        BindingType::Texture {
            sample_type: parse!(json["sampleType"], TextureSampleType: Float UnfilterableFloat Depth Sint Uint)
                .unwrap_or(TextureSampleType::Float),
            view_dimension: dimension(json),
            multisampled: json["multisampled"] == true,
        }
    } else if let Some(json) = given(&json["storageTexture"]) {
        BindingType::StorageTexture {
            access: parse!(json["access"], StorageTextureAccess: WriteOnly ReadOnly ReadWrite)
                .unwrap_or(StorageTextureAccess::WriteOnly),
            format: colour_format(&json["format"])?,
            view_dimension: dimension(json),
        }
    } else {
        BindingType::ExternalTexture
    };
    let visibility = ShaderStages::from_bits_retain(number(&json["visibility"]).unwrap());
    Ok(BindGroupLayoutEntry { binding: number(&json["binding"]).unwrap(), visibility, resource })
}

fn constants(stage: &Value) -> Vec<(&str, f64)> {
    let members = stage["constants"].as_object().into_iter().flatten();
    members.map(|(key, value)| (key.as_str(), value.as_f64().unwrap())).collect()
}

/// Calls `then` with the descriptor. An explicit `layout` is a list of lists of entries.
pub fn with_descriptor<T>(
    wgsl: &str,
    features: Features,
    json: &Value,
    then: impl FnOnce(&RenderPipelineDescriptor<'_>) -> T,
) -> Result<T, Refusal> {
    let module = &ShaderModule::new(wgsl, features).map_err(Refusal::Wgsl)?;
    let (vertex, fragment) = (&json["vertex"], &json["fragment"]);
    let constants = [vertex, fragment].map(constants);
    let [vertex_stage, fragment_stage] =
        [(vertex, &constants[0]), (fragment, &constants[1])].map(|(json, constants)| {
            ProgrammableStage { module, entry_point: json["entryPoint"].as_str(), constants }
        });

    let attributes: Vec<Vec<_>> = list(&vertex["buffers"])
        .map(|buffer| list(&buffer["attributes"]).map(attribute).collect())
        .collect();
    let buffers = list(&vertex["buffers"]).zip(&attributes).map(|(json, attributes)| {
        Some(VertexBufferLayout {
            array_stride: number(&given(json)?["arrayStride"]).unwrap(),
            step_mode: parse!(json["stepMode"], VertexStepMode: Vertex Instance)
                .unwrap_or_default(),
            attributes,
        })
    });
    let buffers: Vec<_> = buffers.collect();
    let targets = list(&fragment["targets"]).map(|json| given(json).map(target).transpose());
    let targets = targets.collect::<Result<Vec<_>, _>>()?;
    let groups = list(&json["layout"]).map(|group| list(group).map(layout_entry).collect());
    let groups = groups.collect::<Result<Vec<Vec<_>>, _>>()?;
    let groups: Vec<_> = groups.iter().map(Vec::as_slice).collect();

    let mut descriptor = RenderPipelineDescriptor::new(VertexState::new(vertex_stage, &buffers));
    set(&mut descriptor.label, json["label"].as_str());
    set(&mut descriptor.layout, json["layout"].is_array().then_some(Layout::Explicit(&groups)));
    descriptor.fragment = given(fragment).map(|_| FragmentState::new(fragment_stage, &targets));
    descriptor.primitive = primitive(&json["primitive"]);
    descriptor.depth_stencil = given(&json["depthStencil"]).map(depth_stencil).transpose()?;
    let (state, json) = (&mut descriptor.multisample, &json["multisample"]);
    set(&mut state.count, number(&json["count"]));
    set(&mut state.mask, number(&json["mask"]));
    set(&mut state.alpha_to_coverage_enabled, json["alphaToCoverageEnabled"].as_bool());
    Ok(then(&descriptor))
}
