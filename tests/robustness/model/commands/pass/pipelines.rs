//! The pipeline of each draw.

use std::collections::HashMap;

use fastrand::Rng;
use harness::pipeline::json::with_modules;
use serde_json::{Value, json};
use stencilblit::glow;
use stencilblit::pipeline::PrimitiveTopology::{LineList, LineStrip, TriangleStrip};
use stencilblit::pipeline::{Device, Error, Features, IndexFormat, RenderPipeline, ShaderModule};

use super::{Call, Color, Draw, Pass, Shade, Source, Stored};

/// The fixed-function state. A draw writes depth and stencil wherever its pass lets it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// The write mask of each target.
    pub masks: [u8; 2],
    /// Whether colours are added to what is there.
    pub adds: bool,
    pub culls_back: bool,
    /// Whether the comparison is `less`, and not `always`.
    pub tests_depth: bool,
    pub tests_stencil: bool,
}

impl Style {
    pub const PLAIN: Self = Self {
        masks: [15; 2],
        adds: false,
        culls_back: false,
        tests_depth: false,
        tests_stencil: false,
    };

    pub fn any(random: &mut Rng) -> Self {
        let [some, others] = [(); 2].map(|()| random.u8(1..15));
        let masks =
            [[15; 2], [15; 2], [15; 2], [some; 2], [15, 0], [some, 0], [0, 15], [some, others]];
        Self {
            masks: random.choice(masks).unwrap(),
            adds: random.u8(..4) == 0,
            culls_back: random.u8(..4) == 0,
            tests_depth: random.bool(),
            tests_stencil: random.u8(..3) == 0,
        }
    }
}

/// By their WGSL, and then by their descriptor.
#[derive(Default)]
pub struct Pipelines(HashMap<String, (ShaderModule, HashMap<String, RenderPipeline>)>);

impl Pipelines {
    pub(super) fn get(
        &mut self,
        (gl, device): (&glow::Context, &mut Device),
        pass: &Pass,
        draw: &Draw,
    ) -> Result<RenderPipeline, Error> {
        let parse = |wgsl: &String| {
            (
                ShaderModule::new(wgsl, Features::all()).unwrap_or_else(|error| panic!("{error}")),
                HashMap::new(),
            )
        };
        let (module, made) = self.0.entry(wgsl(draw.sources())).or_insert_with_key(parse);
        let descriptor = descriptor(pass, draw);
        if let Some(known) = made.get(&descriptor.to_string()) {
            return Ok(known.clone());
        }
        let new = with_modules(&descriptor, [module; 2], None, |each| unsafe {
            device.create_render_pipeline(gl, each)
        })
        .unwrap()?;
        made.insert(descriptor.to_string(), new.clone());
        Ok(new)
    }
}

fn wgsl(sources: &[Source]) -> String {
    let declare = |(index, source): (usize, &Source)| {
        format!(
            "@group(0) @binding({}) var t{index}: {};
            fn read{index}(pixel: vec2u) -> vec4f {{
                let view = parameters.views[{index}];
                let at = texel(pixel, view.xyz);
                let centre = (vec3f(at) + 0.5) / vec3f(view.xyz);
                return {};
            }}",
            index + 1,
            source.wgsl_type(),
            source.wgsl_read(index)
        )
    };
    let views: String = sources.iter().enumerate().map(declare).collect();
    let color = match sources {
        [] => "parameters.color",
        _ => "select(read0(pixel), read1(pixel), (pixel.x + pixel.y) % 2 == 1)",
    };
    format!(
        "{} {} {views} fn shade(pixel: vec2u) -> vec4f {{ return {color}; }}",
        include_str!("shaders.wgsl"),
        Stored::WGSL
    )
}

fn descriptor(pass: &Pass, Draw { call, shade, style, .. }: &Draw) -> Value {
    let target = |(color, mask): (&Option<Color>, u8)| {
        let add = json!({ "dstFactor": "one" });
        let blend = style.adds.then(|| json!({ "color": add, "alpha": add }));
        color.map(
            |color| json!({ "format": color.format.name(), "writeMask": mask, "blend": blend }),
        )
    };
    let targets: Vec<_> = pass.colors.iter().zip(style.masks).map(target).collect();
    let [vertex, fragment] = match shade {
        Shade::Flat => ["place", "paint_flat"],
        Shade::Stored(stored) => stored.entry_points(),
        _ => ["place", "paint"],
    };
    let compare = |is_tested| if is_tested { "less" } else { "always" };
    let depth_stencil = pass.tests.map(|tests| {
        let format = tests.image.texture.depth_stencil().unwrap();
        let operation = if tests.stencil.is_some() { "replace" } else { "keep" };
        let face = format
            .has_stencil()
            .then(|| json!({ "compare": compare(style.tests_stencil), "passOp": operation }));
        json!({
            "format": format.name(),
            "depthWriteEnabled": format.has_depth().then_some(tests.depth.is_some()),
            "depthCompare": format.has_depth().then_some(compare(style.tests_depth)),
            "stencilFront": face,
            "stencilBack": face,
        })
    });
    let attributes = json!([
        { "format": "float32x2", "offset": 0, "shaderLocation": 0 },
        { "format": "unorm8x4", "offset": 8, "shaderLocation": 1 },
    ]);
    json!({
        "vertex": { "entryPoint": vertex, "buffers": [{ "arrayStride": 12, "attributes": attributes }] },
        "fragment": targets.iter().any(Option::is_some).then(|| json!({ "entryPoint": fragment, "targets": targets })),
        "primitive": primitive(*call, style.culls_back),
        "depthStencil": depth_stencil,
        "multisample": { "count": pass.first().texture.descriptor.samples },
    })
}

fn primitive(Call { topology, indices, .. }: Call, culls_back: bool) -> Value {
    let name = match topology {
        LineList => "line-list",
        LineStrip => "line-strip",
        TriangleStrip => "triangle-strip",
        _ => "triangle-list",
    };
    let strip_indices = indices.filter(|_| name.ends_with("strip"));
    let format = strip_indices
        .map(|each| if each.format == IndexFormat::Uint16 { "uint16" } else { "uint32" });
    json!({ "topology": name, "stripIndexFormat": format, "cullMode": culls_back.then_some("back") })
}
