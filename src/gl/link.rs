//! Compiles and links GLSL.

use glow::HasContext;

/// The driver would not make a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the driver rejected the shader `{name}`: {log}")]
pub struct ShaderError {
    /// The entry point or label.
    pub name: String,
    /// The driver's compile and link logs.
    pub log: String,
}

/// Links a program, and leaves no other object behind. It changes no binding.
///
/// # Safety
/// `gl` is current.
pub unsafe fn link(
    gl: &glow::Context,
    name: &str,
    vertex: &str,
    fragment: &str,
) -> Result<glow::Program, ShaderError> {
    let error = |log| ShaderError { name: name.to_owned(), log };
    unsafe {
        let program = gl.create_program().map_err(error)?;
        let shaders = [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)].map(
            |(stage, source)| {
                let shader = gl.create_shader(stage).ok()?;
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
                Some(shader)
            },
        );
        // Asking only after the link lets a driver compile both stages at once.
        gl.link_program(program);
        let linked = gl.get_program_link_status(program);
        let mut log = String::new();
        for shader in shaders.into_iter().flatten() {
            if !linked {
                log += &gl.get_shader_info_log(shader);
            }
            gl.detach_shader(program, shader);
            gl.delete_shader(shader);
        }
        if linked {
            return Ok(program);
        }
        log += &gl.get_program_info_log(program);
        gl.delete_program(program);
        Err(error(log))
    }
}
