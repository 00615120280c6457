//! The device's own small programs. They are plain ES 3.00 on every context, and need none of the
//! passes that a user's WGSL goes through.

use glow::HasContext;
use naga::ShaderStage::{Fragment, Vertex};
use naga::back::glsl;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::device::context::Context;
use crate::gl::Link;
use crate::webgpu::Unsupported;

/// What [`Helper::link`] takes, for a helper that is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HelperSource {
    pub name: &'static str,
    pub wgsl: [&'static str; 2],
    pub is_captured: bool,
}

#[derive(Debug)]
pub struct Helper {
    pub program: glow::Program,
    /// The members of its `var<immediate>`, each a `vec4u`.
    parameters: Vec<Option<glow::UniformLocation>>,
}

impl Helper {
    /// `wgsl` has the entry points `vs` and `fs`. If `is_captured`, transform feedback takes the
    /// vertex stage's `@location(0)`.
    ///
    /// # Safety
    /// The context is current.
    pub unsafe fn link(
        context: Context<'_>,
        name: &str,
        wgsl: &str,
        is_captured: bool,
    ) -> Result<Self, Unsupported> {
        let gl = context.gl;
        let ([vertex, fragment], names) =
            translate(wgsl).map_err(|error| Unsupported::Internal(error.to_string()))?;
        let captured: &[&str] = if is_captured { &["_vs2fs_location0"] } else { &[] };
        let stages = Link::stages(&vertex, &fragment);
        let program =
            unsafe { Link::start((gl, &context.driver.platform), name, &stages, captured) }
                .and_then(|link| unsafe { link.finish(gl, name) })
                .map_err(|error| Unsupported::Internal(error.to_string()))?;
        let locate = |name: &String| unsafe { gl.get_uniform_location(program, name) };
        Ok(Self { program, parameters: names.iter().map(locate).collect() })
    }

    /// # Safety
    /// `gl` is current, and linked this program.
    pub unsafe fn bind(&self, gl: &glow::Context, parameters: &[[u32; 4]]) {
        unsafe { gl.use_program(Some(self.program)) };
        for (location, value) in self.parameters.iter().zip(parameters) {
            unsafe { gl.uniform_4_u32_slice(location.as_ref(), value) };
        }
    }
}

/// The GLSL of both stages, and the names of the parameters.
fn translate(wgsl: &str) -> Result<([String; 2], Vec<String>), Box<dyn std::error::Error>> {
    let module = naga::front::wgsl::parse_str(wgsl)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    let version = glsl::Version::Embedded { version: 300, is_webgl: crate::gl::IS_WEBGL };
    let writer_flags = glsl::WriterFlags::FORCE_POINT_SIZE;
    let options = glsl::Options { version, writer_flags, ..Default::default() };
    let (mut texts, mut names) = ([String::new(), String::new()], Vec::new());
    for (text, (shader_stage, entry)) in texts.iter_mut().zip([(Vertex, "vs"), (Fragment, "fs")]) {
        let stage =
            glsl::PipelineOptions { shader_stage, entry_point: entry.into(), multiview: None };
        let reflection =
            glsl::Writer::new(text, &module, &info, &options, &stage, Default::default())?
                .write()?;
        names.extend(reflection.immediates_items.into_iter().map(|item| item.access_path));
    }
    Ok((texts, names))
}
