//! The uniforms that translation adds to a program, and their values for a draw.

use glow::HasContext;

use crate::pipeline::translate::Slots;

#[derive(Debug)]
pub struct Uniforms {
    first_instance: Option<glow::UniformLocation>,
    depth_range: Option<glow::UniformLocation>,
}

/// What the current program has been given. The default is unknown.
#[derive(Debug, Default)]
pub struct SentUniforms {
    first_instance: Option<u32>,
}

impl Uniforms {
    /// # Safety
    /// `gl` is current, and has linked `program`.
    pub unsafe fn locate(gl: &glow::Context, program: glow::Program, slots: &Slots) -> Self {
        let locate = |name: &str| unsafe { gl.get_uniform_location(program, name) };
        Self {
            first_instance: locate(naga::back::glsl::FIRST_INSTANCE_BINDING),
            depth_range: slots.depth_range.as_deref().and_then(locate),
        }
    }

    /// # Safety
    /// `gl` is current, the program is in use, and its slots are filled.
    pub unsafe fn send(&self, gl: &glow::Context, first_instance: u32, sent: &mut SentUniforms) {
        unsafe {
            if self.first_instance.is_some()
                && sent.first_instance.replace(first_instance) != Some(first_instance)
            {
                gl.uniform_1_u32(self.first_instance.as_ref(), first_instance);
            }
            if self.depth_range.is_some() {
                let mut range = [0.0; 2];
                gl.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut range);
                gl.uniform_2_f32_slice(self.depth_range.as_ref(), &range);
            }
        }
    }
}
