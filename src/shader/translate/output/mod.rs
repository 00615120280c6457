//! Runs naga's GLSL writer.

pub mod loops;
pub mod names;
mod needs;
pub mod text;

use naga::Module;
use naga::back::glsl::{self, Version};
use naga::valid::ModuleInfo;

use super::{Driver, Unsupported, builder, jumps, require, rules, untranslatable, walk};
use crate::gl::extensions::CLIP_CONTROL;

const DESKTOP: [(u16, &str); 2] = [(400, "OpenGL 4.0"), (430, "OpenGL 4.3")];

/// Text that may not grow past 16 MiB. naga writes a zero value element by element at each use, so
/// short WGSL can give huge GLSL.
struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() <= 16 << 20 { Ok(()) } else { Err(std::fmt::Error) }
    }
}

pub fn version(driver: &Driver) -> Version {
    let es = Version::Embedded { version: driver.glsl, is_webgl: crate::gl::IS_WEBGL };
    driver.desktop_glsl.map_or(es, Version::Desktop)
}

pub fn write(
    module: &Module,
    info: &ModuleInfo,
    driver: &Driver,
    binding_map: glsl::BindingMap,
) -> Result<(String, glsl::ReflectionInfo), Unsupported> {
    // Every vertex shader sets the point size, so that all topologies share a program.
    let mut writer_flags = glsl::WriterFlags::FORCE_POINT_SIZE;
    writer_flags.set(glsl::WriterFlags::ADJUST_COORDINATE_SPACE, !driver.has(CLIP_CONTROL));
    let options = glsl::Options {
        version: version(driver),
        writer_flags,
        binding_map,
        zero_initialize_workgroup_memory: false,
    };
    run(module, info, &options).map_err(|error| explain(error, module, info, options.version))
}

fn run(
    module: &Module,
    info: &ModuleInfo,
    options: &glsl::Options,
) -> Result<(String, glsl::ReflectionInfo), glsl::Error> {
    let entry = &module.entry_points[0];
    let pipeline = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    let mut text = Bounded(String::new());
    let unchecked = naga::proc::BoundsCheckPolicies::default();
    let reflection =
        glsl::Writer::new(&mut text, module, info, options, &pipeline, unchecked)?.write()?;
    Ok((text.0, reflection))
}

/// Names the first version that naga can write the module for, if there is one.
fn explain(error: glsl::Error, module: &Module, info: &ModuleInfo, own: Version) -> Unsupported {
    let what = if let glsl::Error::MissingFeatures(features, _) = error {
        needs::of_features(features)
    } else if let glsl::Error::FmtError(_) = error {
        return untranslatable("a shader that grows past 16 MiB");
    } else {
        format!("the shader ({error})")
    };
    let es = [(Version::new_gles(310), "OpenGL ES 3.1"), (Version::new_gles(320), "OpenGL ES 3.2")];
    let versions = if own.is_es() {
        es
    } else {
        DESKTOP.map(|(version, name)| (Version::Desktop(version), name))
    };
    let options = |version| glsl::Options { version, ..Default::default() };
    match versions.into_iter().find(|(version, _)| run(module, info, &options(*version)).is_ok()) {
        Some((_, needs)) => Unsupported::Missing { what, needs },
        None => Unsupported::Untranslatable(what),
    }
}
