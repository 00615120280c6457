//! Our own programs, each linked on first use.

use std::collections::HashMap;

use glow::HasContext;

use super::{Failure, Recorder, Result};
use crate::gl::{Link, Object};
use crate::shaders::Shader;

/// A linked [`Shader`]. Its samplers keep GL's default, unit 0. Its storage buffer is at binding 0.
#[derive(Clone, Debug)]
pub struct Program {
    pub raw: glow::Program,
    /// Those of the WGSL's uniforms that it uses.
    pub args: Option<glow::UniformLocation>,
    pub rows: Option<glow::UniformLocation>,
    pub rectangles: Option<glow::UniformLocation>,
    pub format: Option<glow::UniformLocation>,
}

/// Owns every program, by its name.
#[derive(Debug, Default)]
pub struct Programs(HashMap<String, Program>);

impl Programs {
    /// # Safety
    /// `gl` is current, and linked the programs.
    pub unsafe fn delete(&mut self, gl: &glow::Context) {
        self.0.drain().for_each(|(_, program)| unsafe { gl.delete_program(program.raw) });
    }
}

impl Recorder<'_> {
    /// Deletes a program that will not be needed again.
    pub fn drop_program(&mut self, shader: &Shader) {
        let dropped = self.context.programs.0.remove(shader.name);
        dropped.inspect(|program| unsafe { self.gl.delete_program(program.raw) });
    }

    pub fn program(&mut self, shader: &Shader) -> Result<Program> {
        let (gl, platform) = (self.gl, &self.context.platform);
        let Shader { name, stages, uniforms, captured } = *shader;
        if let Some(program) = self.context.programs.0.get(name) {
            return Ok(program.clone());
        }
        let link = unsafe { Link::start((gl, platform), name, stages, captured) };
        let raw =
            link.and_then(|link| unsafe { link.finish(gl, name) }).map_err(Failure::Shader)?;
        self.label(Object::Program(raw), name);

        // A stage's one `vec4u` has no member name, and is its `args`.
        let [args, rows, rectangles, format] =
            [".args", ".rows", ".rectangles", ".format"].map(|member| {
                let is_it = |name: &&&str| {
                    name.contains(member) || (member == ".args" && !name.contains('.'))
                };
                unsafe { gl.get_uniform_location(raw, uniforms.iter().find(is_it)?) }
            });
        let program = Program { raw, args, rows, rectangles, format };
        self.context.programs.0.insert(name.to_owned(), program.clone());
        Ok(program)
    }
}
