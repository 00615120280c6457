//! The programs that a device's pipelines share, linked or on their way.

use std::collections::HashMap;
use std::sync::Arc;

use glow::HasContext;

use super::program::Program;
use crate::gl::{Link, Object, Platform, ShaderError};
use crate::shader::translate::{ProgramKey, Translation};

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

/// # Safety
/// For every method that takes `gl`: it is current, is the same context each time, and is
/// the platform's.
impl Programs {
    pub fn linked(&self, key: &ProgramKey) -> Option<Arc<Program>> {
        self.linked.get(key).cloned()
    }

    /// Starts the link unless it has been started, and returns the claim on its program.
    pub unsafe fn start(
        &mut self,
        (gl, platform): (&glow::Context, &Platform),
        label: &str,
        key: &ProgramKey,
        translation: Arc<Translation>,
    ) -> Result<Arc<Translation>, ShaderError> {
        let linked = self.linked.get(key).map(|program| &program.translation);
        if let Some(known) = linked.or_else(|| self.linking.get(key).map(|(_, known)| known)) {
            return Ok(known.clone());
        }
        if self.len() >= 2 * self.after_trim + SPARE_PROGRAMS {
            unsafe { self.trim(gl) };
        }
        let Translation { vertex, fragment, .. } = &*translation;
        log::debug!("linking the pipeline {label:?}");
        log::trace!("{vertex}\n{fragment}");
        let link =
            unsafe { Link::start((gl, platform), label, &Link::stages(vertex, fragment), &[]) }?;
        self.linking.insert(key.clone(), (link, translation.clone()));
        Ok(translation)
    }

    pub unsafe fn is_done(
        &mut self,
        gl: &glow::Context,
        key: &ProgramKey,
        is_parallel: bool,
    ) -> bool {
        self.linking.get_mut(key).is_none_or(|(link, _)| unsafe { link.is_done(gl, is_parallel) })
    }

    /// Waits for the program, and first starts its link if need be.
    pub unsafe fn finish(
        &mut self,
        (gl, platform): (&glow::Context, &Platform),
        label: &str,
        key: ProgramKey,
        translation: Arc<Translation>,
    ) -> Result<Arc<Program>, ShaderError> {
        let claim = unsafe { self.start((gl, platform), label, &key, translation) }?;
        let Some((link, _)) = self.linking.remove(&key) else {
            return Ok(self.linked[&key].clone());
        };
        let program = Arc::new(unsafe { Program::new(gl, link.finish(gl, label)?, claim) });
        unsafe { platform.label(Object::Program(program.raw), label) };
        self.linked.insert(key, program.clone());
        Ok(program)
    }

    /// Frees what no pipeline claims.
    pub unsafe fn trim(&mut self, gl: &glow::Context) {
        let is_free = |translation: &Arc<Translation>| Arc::strong_count(translation) == 1;
        let is_unused = |program: &Arc<Program>| {
            Arc::strong_count(program) == 1 && is_free(&program.translation)
        };
        let linked = self.linked.extract_if(|_, program| is_unused(program)).collect();
        let linking = self.linking.extract_if(|_, (_, claim)| is_free(claim)).collect();
        unsafe { Self { linked, linking, after_trim: 0 }.delete(gl) };
        self.after_trim = self.len();
    }

    pub unsafe fn delete(self, gl: &glow::Context) {
        unsafe {
            self.linked.into_values().for_each(|program| gl.delete_program(program.raw));
            self.linking.into_values().for_each(|(link, _)| link.abandon(gl));
        }
    }

    fn len(&self) -> usize {
        self.linked.len() + self.linking.len()
    }
}
