//! The recorder's programs, each linked on first use.

use std::collections::HashMap;

use glow::HasContext;

use crate::blit::{Cache, CacheError, Key};
use crate::blitter::error::{ErrorKind, Result};
use crate::gl::{Link, Object, Platform};
use crate::shaders::{self, Shader};

/// A linked [`Shader`]. Its samplers keep GL's default, unit 0. Its storage buffer is at binding 0.
#[derive(Clone, Debug)]
pub struct Program {
    pub raw: glow::Program,
    /// Those of the WGSL's uniforms that it uses.
    pub args: Option<glow::UniformLocation>,
    pub rows: Option<glow::UniformLocation>,
    pub rectangles: Option<glow::UniformLocation>,
}

#[derive(Debug)]
pub struct Programs {
    platform: Platform,
    /// Owns every program, by its name.
    linked: HashMap<&'static str, Program>,
    /// The bit-plane programs for staged bytes. Layers are stacked in a 2D image, so all entries
    /// share one.
    planes: Cache<Program>,
}

impl Programs {
    pub fn new(platform: &Platform) -> Self {
        Self { platform: platform.clone(), linked: HashMap::new(), planes: Cache::default() }
    }

    /// # Safety
    /// `gl` is current, and is the same in every call.
    pub unsafe fn get(&mut self, gl: &glow::Context, shader: &Shader) -> Result<Program> {
        unsafe { linked(&mut self.linked, gl, &self.platform, shader) }
    }

    /// # Safety
    /// As for [`get`](Self::get).
    pub unsafe fn planes(&mut self, gl: &glow::Context, key: Key) -> Result<Program> {
        let shader = &shaders::PLANES_FS_PLANE;
        let program = self
            .planes
            .get(key, |_| unsafe { linked(&mut self.linked, gl, &self.platform, shader) });
        program.map_err(|error| match error {
            CacheError::Disposed => ErrorKind::Destroyed,
            CacheError::Build(kind) => kind,
        })
    }

    /// # Safety
    /// As for [`get`](Self::get).
    pub unsafe fn destroy(&mut self, gl: &glow::Context) {
        self.planes.dispose(drop);
        self.linked.drain().for_each(|(_, program)| unsafe { gl.delete_program(program.raw) });
    }
}

/// # Safety
/// `gl` is current, and made the programs in `programs`.
unsafe fn linked(
    programs: &mut HashMap<&'static str, Program>,
    gl: &glow::Context,
    platform: &Platform,
    shader: &Shader,
) -> Result<Program> {
    if let Some(program) = programs.get(shader.name) {
        return Ok(program.clone());
    }
    let raw = unsafe {
        Link::start((gl, platform), shader.name, shader.stages, &[])?.finish(gl, shader.name)
    }?;
    unsafe { platform.label(Object::Program(raw), &format!("stencilblit {}", shader.name)) };
    // A stage's one `vec4u` has no member name, and is its `args`.
    let [args, rows, rectangles] = [".args", ".rows", ".rectangles"].map(|member| {
        let is_it =
            |name: &&&str| name.contains(member) || (member == ".args" && !name.contains('.'));
        let name = shader.uniforms.iter().find(is_it)?;
        unsafe { gl.get_uniform_location(raw, name) }
    });
    Ok(programs.entry(shader.name).or_insert(Program { raw, args, rows, rectangles }).clone())
}
