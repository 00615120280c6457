//! A linked program, with its resources bound to their slots.

use std::sync::{Arc, Once};

use glow::HasContext;

use super::uniforms::Uniforms;
use crate::gl::record::Recorder;
use crate::shader::translate::Translation;

#[derive(Debug)]
pub struct Program {
    pub raw: glow::Program,
    pub translation: Arc<Translation>,
    pub uniforms: Uniforms,
    samplers: Vec<(glow::UniformLocation, i32)>,
    /// Only the current program takes uniforms, and creating a pipeline changes no binding.
    first_use: Once,
}

impl Program {
    /// `raw` has been linked from `translation`.
    pub fn new(recorder: &Recorder, raw: glow::Program, translation: Arc<Translation>) -> Self {
        let (gl, slots) = (recorder.gl, &translation.slots);
        unsafe {
            // A name is missing when the driver has optimised its variable away.
            // Every block starts at slot 0, and in a browser the question is a round trip.
            for (name, slot) in slots.uniform_blocks.iter().filter(|(_, slot)| *slot != 0) {
                if let Some(block) = gl.get_uniform_block_index(raw, name) {
                    gl.uniform_block_binding(raw, block, *slot);
                }
            }
            let locate = |name: &str| gl.get_uniform_location(raw, name);
            let samplers = slots.samplers.iter();
            let samplers =
                samplers.filter_map(|(name, unit)| locate(name).zip((*unit).try_into().ok()));
            Self {
                raw,
                uniforms: Uniforms::locate(recorder, raw, slots),
                samplers: samplers.collect(),
                translation,
                first_use: Once::new(),
            }
        }
    }

    pub fn bind(&self, Recorder { gl, .. }: &Recorder) {
        unsafe {
            gl.use_program(Some(self.raw));
            self.first_use.call_once(|| {
                self.samplers.iter().for_each(|(name, unit)| gl.uniform_1_i32(Some(name), *unit));
            });
        }
    }
}
