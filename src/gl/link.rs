//! Compiles and links GLSL, with or without waiting for the driver.

use glow::HasContext;

use super::state_item::Item;
use super::{IS_WEBGL, Platform};

/// The driver would not make a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the driver rejected the shader `{name}`: {log}")]
pub struct ShaderError {
    /// The entry point or label.
    pub name: String,
    /// The driver's compile and link logs.
    pub log: String,
}

/// A link that the driver may still be working on. Nothing here changes a binding.
#[derive(Debug)]
pub struct Link {
    program: glow::Program,
    shaders: Vec<glow::Shader>,
    /// A browser links in another process, which reaches this fence only afterwards.
    #[cfg(web)]
    fence: Option<glow::Fence>,
}

/// # Safety
/// For every method: `gl` is current, and is the context that started the link and the platform's.
impl Link {
    /// The stages of a program that draws.
    pub fn stages<'a>(vertex: &'a str, fragment: &'a str) -> [(u32, &'a str); 2] {
        [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)]
    }

    /// Asks the driver nothing, since any question would wait for the answer. Transform feedback
    /// will capture the varyings that `captured` names.
    pub unsafe fn start(
        (gl, platform): (&glow::Context, &Platform),
        name: &str,
        stages: &[(u32, &str)],
        captured: &[&str],
    ) -> Result<Self, ShaderError> {
        let error = |log| ShaderError { name: name.to_owned(), log };
        let program = unsafe { gl.create_program() }.map_err(error)?;
        let shaders = stages.iter().filter_map(|&(stage, source)| unsafe {
            let shader = gl.create_shader(stage).ok()?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
            Some(shader)
        });
        let shaders = shaders.collect();
        unsafe { link_outside_feedback(gl, platform, program, captured) };
        Ok(Self {
            program,
            shaders,
            #[cfg(web)]
            fence: None,
        })
    }

    /// Whether [`finish`](Self::finish) would not wait, as far as the context can tell.
    /// `is_parallel` says whether it has `KHR_parallel_shader_compile`.
    pub unsafe fn is_done(&mut self, gl: &glow::Context, is_parallel: bool) -> bool {
        if is_parallel {
            return unsafe { gl.get_program_completion_status(self.program) };
        }
        #[cfg(web)]
        unsafe {
            if self.fence.is_none() {
                self.fence = gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).ok();
                gl.flush();
            }
            // On a lost context the wait fails, which ends the polling too.
            let is_waiting = |fence| gl.client_wait_sync(fence, 0, 0) == glow::TIMEOUT_EXPIRED;
            !self.fence.is_some_and(is_waiting)
        }
        #[cfg(not(web))]
        true
    }

    /// Waits for the driver, and leaves no object behind but a linked program.
    pub unsafe fn finish(
        self,
        gl: &glow::Context,
        name: &str,
    ) -> Result<glow::Program, ShaderError> {
        unsafe {
            let (is_linked, log) =
                (gl.get_program_link_status(self.program), gl.get_program_info_log(self.program));
            if is_linked && !has_failed_in_hlsl(&log) {
                return Ok(self.into_program(gl));
            }
            let logs = self.shaders.iter().map(|each| gl.get_shader_info_log(*each));
            let log = logs.chain([log]).collect();
            self.abandon(gl);
            Err(ShaderError { name: name.to_owned(), log })
        }
    }

    /// Deletes every object.
    pub unsafe fn abandon(self, gl: &glow::Context) {
        // Chromium polls a link until it has ended, and raises an error if the program is gone by then.
        if IS_WEBGL {
            unsafe { gl.get_program_link_status(self.program) };
        }
        unsafe { gl.delete_program(self.into_program(gl)) }
    }

    unsafe fn into_program(self, gl: &glow::Context) -> glow::Program {
        unsafe {
            for shader in self.shaders {
                gl.detach_shader(self.program, shader);
                gl.delete_shader(shader);
            }
            #[cfg(web)]
            self.fence.into_iter().for_each(|fence| gl.delete_sync(fence));
        }
        self.program
    }
}

/// ANGLE on Direct3D links a program whose HLSL does not compile, and then fails each draw. Its log tells
/// of each failed try, and of the next one if there is any.
fn has_failed_in_hlsl(log: &str) -> bool {
    log.rsplit_once("D3D shader compilation failed")
        .is_some_and(|(_, rest)| !rest.contains("Retrying"))
}

/// Mesa refuses to set the captured varyings while the bound transform feedback is active, even if it is
/// paused. Firefox sets them in every link.
///
/// # Safety
/// `gl` is current, and owns `platform` and `program`.
unsafe fn link_outside_feedback(
    gl: &glow::Context,
    platform: &Platform,
    program: glow::Program,
    captured: &[&str],
) {
    let link = || unsafe {
        if !captured.is_empty() {
            gl.transform_feedback_varyings(program, captured, glow::INTERLEAVED_ATTRIBS);
        }
        gl.link_program(program)
    };
    unsafe {
        let would_fail = match captured {
            [] => platform.has_feedback_that_fails_links(),
            _ => gl.get_parameter_bool(glow::TRANSFORM_FEEDBACK_ACTIVE),
        };
        if !would_fail {
            return link();
        }
        let saved = [Item::FeedbackPaused, Item::ActiveFeedback].map(|item| {
            let value = item.get(gl, platform);
            item.neutral().inspect(|neutral| item.set(gl, platform, neutral));
            (item, value)
        });
        link();
        saved.iter().rev().for_each(|(item, value)| item.set(gl, platform, value));
    }
}
