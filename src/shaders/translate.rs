//! WGSL to GLSL. The build script runs this; the crate itself holds only the result.

use std::error::Error;

use naga::back::glsl;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::{level_check, wgsl};

const MODULES: [(&str, &str); 7] = [
    ("portable_2d", wgsl::PORTABLE_2D),
    ("portable_2d_array", wgsl::PORTABLE_2D_ARRAY),
    ("planes", module!("staged.wgsl", "tile_map.wgsl", "planes.wgsl")),
    ("cull", module!("triangle.wgsl", "tile_map.wgsl", "cull.wgsl")),
    ("bytes", module!("triangle.wgsl", "bytes.wgsl")),
    ("depth", module!("triangle.wgsl", "depth.wgsl")),
    (EXPORT, module!("staged.wgsl", "export.wgsl")),
];
/// The one module that is for desktop GL. All others become GLSL ES 3.00.
const EXPORT: &str = "export";

/// One translated entry point.
pub struct Output {
    /// `module.entry_point`, or the bare entry point for a vertex shader, which modules can share.
    pub name: String,
    pub glsl: String,
    /// The GL name of the `args` uniform, where the entry point has one.
    pub args: Option<String>,
}

/// Translates and checks every module. Each one's first output is its vertex shader.
pub fn translate_all() -> Result<Vec<Vec<Output>>, Box<dyn Error>> {
    MODULES.into_iter().map(|(name, source)| translate(name, source)).collect()
}

/// Translates and checks every entry point of one module.
pub fn translate(name: &str, source: &str) -> Result<Vec<Output>, Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(source)
        .map_err(|error| error.emit_to_string_with_path(source, name))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES)
        .validate(&module)
        .map_err(|error| error.emit_to_string_with_path(source, name))?;
    level_check::check_module(name, source, &module, &info)?;

    let outputs = module.entry_points.iter().map(|entry| write_entry(name, &module, entry));
    let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
    level_check::check_glsl(name, outputs.iter().map(|output| (&*output.name, &*output.glsl)))?;
    Ok(outputs)
}

fn write_entry(
    module_name: &str,
    module: &naga::Module,
    entry: &naga::EntryPoint,
) -> Result<Output, Box<dyn Error>> {
    let (module, info) = only_entry(module, entry)?;
    let options = glsl::Options {
        version: match module_name {
            EXPORT => glsl::Version::Desktop(330),
            _ => glsl::Version::new_gles(300),
        },
        // Every shader works in window coordinates, where WebGPU's row 0 is GL's row 0.
        writer_flags: glsl::WriterFlags::empty(),
        ..Default::default()
    };
    let pipeline = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    let mut glsl = String::new();
    let unchecked = naga::proc::BoundsCheckPolicies::default();
    let reflection =
        glsl::Writer::new(&mut glsl, &module, &info, &options, &pipeline, unchecked)?.write()?;
    let name = match entry.stage {
        naga::ShaderStage::Vertex => entry.name.clone(),
        _ => format!("{module_name}.{}", entry.name),
    };
    if module_name == EXPORT && entry.stage == naga::ShaderStage::Fragment {
        glsl = exporting_stencil(&glsl);
    }
    let args = reflection.immediates_items.into_iter().next().map(|item| item.access_path);
    Ok(Output { name, glsl, args })
}

/// Wraps naga's fragment shader in a `main` that exports its `stencil_reference`, as naga cannot.
fn exporting_stencil(glsl: &str) -> String {
    let (version, body) = glsl.split_once('\n').unwrap_or_default();
    format!(
        "{version}\n\
         #extension GL_ARB_shader_stencil_export : require\n\
         #define main naga_main\n\
         {body}\
         #undef main\n\
         void main() {{ naga_main(); gl_FragStencilRefARB = stencil_reference; }}\n"
    )
}

/// Drops what `entry` does not use, so that the driver compiles no more than it must.
fn only_entry(
    module: &naga::Module,
    entry: &naga::EntryPoint,
) -> Result<(naga::Module, ModuleInfo), Box<dyn Error>> {
    let mut module = module.clone();
    module.entry_points.retain(|other| other.name == entry.name);
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES).validate(&module)?;
    Ok((module, info))
}
