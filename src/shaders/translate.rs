//! WGSL to GLSL ES 3.00. The build script runs this; the crate itself holds only the result.

use std::error::Error;

use naga::back::glsl;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::{level_check, wgsl};

const MODULES: [(&str, &str); 5] = [
    ("portable_2d", wgsl::PORTABLE_2D),
    ("portable_2d_array", wgsl::PORTABLE_2D_ARRAY),
    ("planes_2d", module!("source_2d.wgsl", "bit_test.wgsl", "recorder.wgsl")),
    ("planes_2d_array", module!("source_2d_array.wgsl", "bit_test.wgsl", "recorder.wgsl")),
    ("bytes", module!("bytes.wgsl")),
];

/// One translated entry point.
pub struct Output {
    /// `module.entry_point`, or the bare entry point for the vertex shader that all modules share.
    pub name: String,
    pub glsl: String,
    /// The GL name of the `args` uniform, where the entry point has one.
    pub args: Option<String>,
}

/// Translates and checks every entry point of every module.
pub fn translate_all() -> Result<Vec<Output>, Box<dyn Error>> {
    let mut outputs = Vec::<Output>::new();
    for (name, source) in MODULES {
        for output in translate(name, source)? {
            if outputs.iter().all(|earlier| earlier.name != output.name) {
                outputs.push(output);
            }
        }
    }
    Ok(outputs)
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
        version: glsl::Version::new_gles(300),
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
    let args = reflection.immediates_items.into_iter().next().map(|item| item.access_path);
    Ok(Output { name, glsl, args })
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
