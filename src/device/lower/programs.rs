//! The programs that a device's pipelines share, linked or on their way.

use std::collections::HashMap;
use std::sync::Arc;

use glow::HasContext;

use super::program::Program;
use crate::gl::extensions::PARALLEL_COMPILE;
use crate::gl::record::Recorder;
use crate::gl::{Link, Object, ShaderError};
use crate::shader::translate::{ProgramKey, Translation};
use crate::webgpu::Stage;

/// How many programs that no pipeline uses may wait to be used again, at the least.
const SPARE_PROGRAMS: usize = 64;

/// A pending pipeline claims its program by holding the `Translation` that is kept here, and a
/// finished one by holding the `Program`.
#[derive(Debug, Default)]
pub struct Programs {
    linked: HashMap<ProgramKey, Arc<Program>>,
    linking: HashMap<ProgramKey, (Link, Arc<Translation>)>,
    after_trim: usize,
}

impl Programs {
    pub fn linked(&self, key: &ProgramKey) -> Option<Arc<Program>> {
        self.linked.get(key).cloned()
    }

    /// Starts the link unless it has been started, and returns the claim on its program.
    pub fn start(
        &mut self,
        recorder: &Recorder,
        label: &str,
        key: &ProgramKey,
        translation: Arc<Translation>,
    ) -> Result<Arc<Translation>, ShaderError> {
        let linked = self.linked.get(key).map(|program| &program.translation);
        if let Some(known) = linked.or_else(|| self.linking.get(key).map(|(_, known)| known)) {
            return Ok(known.clone());
        }
        if self.len() >= 2 * self.after_trim + SPARE_PROGRAMS {
            self.trim(recorder);
        }
        log::debug!("linking the pipeline {label:?}");
        let stages = translation.stages.iter().map(|(stage, text)| {
            log::trace!("{text}");
            let kind = match stage {
                Stage::Vertex => glow::VERTEX_SHADER,
                Stage::Fragment => glow::FRAGMENT_SHADER,
                Stage::Compute => glow::COMPUTE_SHADER,
            };
            (kind, text.as_str())
        });
        let (context, stages) =
            ((recorder.gl, &recorder.context.platform), stages.collect::<Vec<_>>());
        let link = unsafe { Link::start(context, label, &stages, &[]) }?;
        self.linking.insert(key.clone(), (link, translation.clone()));
        Ok(translation)
    }

    pub fn is_done(&mut self, recorder: &Recorder, key: &ProgramKey) -> bool {
        let (gl, is_parallel) = (recorder.gl, recorder.context.driver.has(PARALLEL_COMPILE));
        self.linking.get_mut(key).is_none_or(|(link, _)| unsafe { link.is_done(gl, is_parallel) })
    }

    /// Waits for the program, and first starts its link if need be.
    pub fn finish(
        &mut self,
        recorder: &Recorder,
        label: &str,
        key: ProgramKey,
        translation: Arc<Translation>,
    ) -> Result<Arc<Program>, ShaderError> {
        let claim = self.start(recorder, label, &key, translation)?;
        let Some((link, _)) = self.linking.remove(&key) else {
            return Ok(self.linked[&key].clone());
        };
        let program =
            Arc::new(Program::new(recorder, unsafe { link.finish(recorder.gl, label) }?, claim));
        unsafe { recorder.context.platform.label(Object::Program(program.raw), label) };
        self.linked.insert(key, program.clone());
        Ok(program)
    }

    /// Frees what no pipeline claims.
    pub fn trim(&mut self, recorder: &Recorder) {
        let is_free = |translation: &Arc<Translation>| Arc::strong_count(translation) == 1;
        let is_unused = |program: &Arc<Program>| {
            Arc::strong_count(program) == 1 && is_free(&program.translation)
        };
        let linked = self.linked.extract_if(|_, program| is_unused(program)).collect();
        let linking = self.linking.extract_if(|_, (_, claim)| is_free(claim)).collect();
        Self { linked, linking, after_trim: 0 }.delete(recorder);
        self.after_trim = self.len();
    }

    pub fn delete(self, Recorder { gl, .. }: &Recorder) {
        unsafe {
            self.linked.into_values().for_each(|program| gl.delete_program(program.raw));
            self.linking.into_values().for_each(|(link, _)| link.abandon(gl));
        }
    }

    fn len(&self) -> usize {
        self.linked.len() + self.linking.len()
    }
}
