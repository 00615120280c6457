//! Runs naga's GLSL writer.

use naga::Module;
use naga::back::glsl;
use naga::valid::ModuleInfo;

use super::{Unsupported, untranslatable};

/// naga writes some operands twice, such as those of a float `%`, so a chain doubles at each link.
struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() <= 16 << 20 { Ok(()) } else { Err(std::fmt::Error) }
    }
}

pub fn write(
    module: &Module,
    info: &ModuleInfo,
    version: u16,
    binding_map: glsl::BindingMap,
) -> Result<(String, glsl::ReflectionInfo), glsl::Error> {
    let options = glsl::Options {
        version: glsl::Version::Embedded { version, is_webgl: cfg!(target_family = "wasm") },
        // Every vertex shader sets the point size, so that all topologies share a program.
        writer_flags: glsl::WriterFlags::ADJUST_COORDINATE_SPACE
            | glsl::WriterFlags::FORCE_POINT_SIZE,
        binding_map,
        zero_initialize_workgroup_memory: false,
    };
    let entry = &module.entry_points[0];
    let pipeline = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    let mut text = Bounded(String::new());
    let unchecked = naga::proc::BoundsCheckPolicies::default();
    let reflection =
        glsl::Writer::new(&mut text, module, info, &options, &pipeline, unchecked)?.write()?;
    Ok((text.0, reflection))
}

/// Names the first version that naga can write the module for, if there is one.
pub fn explain(error: glsl::Error, module: &Module, info: &ModuleInfo) -> Unsupported {
    let what = if let glsl::Error::MissingFeatures(features, _) = error {
        format!("the shader's {features}")
    } else if let glsl::Error::FmtError(_) = error {
        return untranslatable("a shader that grows past 16 MiB");
    } else {
        format!("the shader ({error})")
    };
    let versions = [(310, "OpenGL ES 3.1"), (320, "OpenGL ES 3.2")];
    let works = |version| write(module, info, version, glsl::BindingMap::new()).is_ok();
    match versions.into_iter().find(|(version, _)| works(*version)) {
        Some((_, needs)) => Unsupported::Missing { what, needs },
        None => Unsupported::Untranslatable(what),
    }
}
