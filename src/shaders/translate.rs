//! Our own WGSL to GLSL. The build script runs this, and so does one measurement of pipelines.

use std::error::Error;

use naga::back::glsl;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::{level_check, wgsl};

pub const ES_300: glsl::Version = glsl::Version::new_gles(300);
/// For the modules that reach a storage buffer.
const ES_310: glsl::Version = glsl::Version::new_gles(310);
/// For the module that exports the stencil reference.
const DESKTOP: glsl::Version = glsl::Version::Desktop(330);

/// For a compute shader that pipelines need, since desktop GL takes ES 3.10 only from 4.5.
const DESKTOP_COMPUTE: glsl::Version = glsl::Version::Desktop(430);
/// The bind group of uniforms that are to have no buffer.
const PLAIN_UNIFORMS: u32 = 1;
/// The storage buffers of a module, which get GL's bindings 0 and 1.
const STORAGE_BUFFERS: [naga::ResourceBinding; 2] = [
    naga::ResourceBinding { group: 0, binding: 1 },
    naga::ResourceBinding { group: 0, binding: 2 },
];

/// A module that turns colour into bytes, from a source and an entry point.
macro_rules! reader {
    ($($file:literal),+) => { module!("color/format.wgsl", "color/encode.wgsl", $($file),+) };
}

#[rustfmt::skip]
const MODULES: &[(&str, glsl::Version, &str)] = &[
    ("portable_2d", ES_300, wgsl::PORTABLE_2D),
    ("portable_2d_array", ES_300, wgsl::PORTABLE_2D_ARRAY),
    ("planes", ES_300, module!("layer.wgsl", "staged.wgsl", "given.wgsl", "from_texture.wgsl", "tile_map.wgsl", "planes.wgsl")),
    ("cull", ES_300, module!("triangle.wgsl", "staged.wgsl", "given.wgsl", "from_texture.wgsl", "tile_map.wgsl", "cull.wgsl")),
    ("direct_planes", ES_310, module!("layer.wgsl", "staged.wgsl", "given.wgsl", "from_buffer.wgsl", "tile_map.wgsl", "planes.wgsl")),
    ("direct", ES_310, module!("triangle.wgsl", "staged.wgsl", "given.wgsl", "from_buffer.wgsl", "tile_map.wgsl", "cull.wgsl", "direct_depth.wgsl")),
    ("store_stencil", ES_310, module!("given.wgsl", "gather.wgsl", "store_stencil.wgsl", "store.wgsl")),
    ("store_depth16", ES_310, module!("given.wgsl", "gather.wgsl", "store_depth16.wgsl", "store.wgsl")),
    ("store_depth32", ES_310, module!("given.wgsl", "gather.wgsl", "store_depth32.wgsl", "store.wgsl")),
    ("bytes", ES_300, module!("triangle.wgsl", "bytes.wgsl")),
    ("depth", ES_300, module!("triangle.wgsl", "depth.wgsl")),
    ("store_float", ES_310, reader!("color/from_float.wgsl", "color/block.wgsl", "store.wgsl")),
    ("store_uint", ES_310, reader!("color/from_uint.wgsl", "color/block.wgsl", "store.wgsl")),
    ("store_sint", ES_310, reader!("color/from_sint.wgsl", "color/block.wgsl", "store.wgsl")),
    ("pack_float", ES_300, reader!("color/from_float.wgsl", "triangle.wgsl", "color/pack.wgsl")),
    ("pack_uint", ES_300, reader!("color/from_uint.wgsl", "triangle.wgsl", "color/pack.wgsl")),
    ("pack_sint", ES_300, reader!("color/from_sint.wgsl", "triangle.wgsl", "color/pack.wgsl")),
    ("capture_2d", ES_300, reader!("color/from_float.wgsl", "color/capture.wgsl")),
    ("capture_array", ES_300, reader!("color/from_array.wgsl", "color/capture.wgsl")),
    ("capture_3d", ES_300, reader!("color/from_3d.wgsl", "color/capture.wgsl")),
    ("capture_cube", ES_300, reader!("color/from_cube.wgsl", "color/capture.wgsl")),
    ("direct_color", ES_310, module!("triangle.wgsl", "color/format.wgsl", "from_buffer.wgsl", "color/decode.wgsl")),
    ("indices", ES_300, module!("indices.wgsl")),
    ("counts", ES_310, module!("counts.wgsl")),
    ("counts_desktop", DESKTOP_COMPUTE, module!("counts.wgsl")),
    ("measure", ES_300, module!("ramp.wgsl", "measure.wgsl")),
    ("export", DESKTOP, module!("layer.wgsl", "staged.wgsl", "export.wgsl")),
];

/// One translated entry point.
pub struct Output {
    /// `module.entry_point`. A vertex shader, which modules can share, has a name of its own.
    pub name: String,
    pub stage: naga::ShaderStage,
    pub glsl: String,
    /// The GL names of its uniforms. An array has that of its first element.
    pub uniforms: Vec<String>,
    /// Whether it is a vertex shader whose `@location(0)` goes to transform feedback.
    pub is_captured: bool,
}

/// Translates and checks every module.
pub fn translate_all() -> Result<Vec<Vec<Output>>, Box<dyn Error>> {
    MODULES.iter().map(|&(name, version, source)| translate(name, version, source)).collect()
}

/// Translates and checks every entry point of one module.
pub fn translate(
    name: &str,
    version: glsl::Version,
    source: &str,
) -> Result<Vec<Output>, Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(source)
        .map_err(|error| error.emit_to_string_with_path(source, name))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES)
        .validate(&module)
        .map_err(|error| error.emit_to_string_with_path(source, name))?;
    level_check::check_module(name, source, &module, &info)?;

    let outputs =
        module.entry_points.iter().map(|entry| write_entry(name, version, &module, entry));
    let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
    let can_be_fetched = |ty: &naga::Type| matches!(ty.inner, naga::TypeInner::Image { dim, .. } if dim != naga::ImageDimension::Cube);
    if module.types.iter().any(|(_, ty)| can_be_fetched(ty)) {
        level_check::check_glsl(name, outputs.iter().map(|output| (&*output.name, &*output.glsl)))?;
    }
    Ok(outputs)
}

fn write_entry(
    module_name: &str,
    version: glsl::Version,
    module: &naga::Module,
    entry: &naga::EntryPoint,
) -> Result<Output, Box<dyn Error>> {
    let (module, info) = only_entry(module, entry)?;
    // A program that only captures draws points.
    let is_captured = entry.name.starts_with("vs_capture");
    let mut writer_flags = glsl::WriterFlags::empty();
    writer_flags.set(glsl::WriterFlags::FORCE_POINT_SIZE, is_captured);
    let options = glsl::Options {
        version,
        // Every shader works in window coordinates, where WebGPU's row 0 is GL's row 0.
        writer_flags,
        binding_map: STORAGE_BUFFERS.into_iter().zip(0..).collect(),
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
        _ if is_captured => format!("{module_name}.{}", entry.name),
        naga::ShaderStage::Vertex if version == ES_310 => format!("{}_310", entry.name),
        naga::ShaderStage::Vertex => entry.name.clone(),
        _ => format!("{module_name}.{}", entry.name),
    };
    if version == DESKTOP && entry.stage == naga::ShaderStage::Fragment {
        glsl = exporting_stencil(&glsl);
    }
    let paths = reflection.immediates_items.into_iter().map(|item| item.access_path);
    let uniforms = paths.filter(|path| !path.ends_with(']') || path.ends_with("[0]")).collect();
    Ok(Output { name, stage: entry.stage, glsl, uniforms, is_captured })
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
    // WGSL allows no array in an immediate, but naga writes one as the plain uniform that GL has.
    for (_, variable) in module.global_variables.iter_mut() {
        if variable.binding.take_if(|binding| binding.group == PLAIN_UNIFORMS).is_some() {
            variable.space = naga::AddressSpace::Immediate;
        }
    }
    // naga writes `atomicStore` as an exchange, which costs a GPU far more than a store. GLSL has no
    // atomic types, and naga writes a plain store to a plain word.
    let atomic = naga::Type { name: None, inner: naga::TypeInner::Atomic(naga::Scalar::U32) };
    if let Some(handle) = module.types.get(&atomic) {
        let inner = naga::TypeInner::Scalar(naga::Scalar::U32);
        module.types.replace(handle, naga::Type { name: Some("word".into()), inner });
    }
    Ok((module, info))
}
