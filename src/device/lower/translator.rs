//! The steps of creating a pipeline that need no context.

use std::sync::Arc;

use super::pipeline::Description;
use crate::device::context::{Abilities, DeviceDescriptor};
use crate::gl::extensions::PROVOKING_VERTEX;
use crate::shader::translate::{ProgramKey, Translation, needs_first_vertex, translate};
use crate::webgpu::{PipelineError as Error, RenderPipelineDescriptor, validate};

/// Validates and translates pipelines for one [`Device`](crate::pipeline::Device), on any thread. It is cheap
/// to clone.
#[derive(Clone, Debug)]
pub struct Translator(pub(crate) Arc<Abilities>);

/// A valid, supported pipeline with its GLSL, for
/// [`Device::start_render_pipeline`](crate::pipeline::Device::start_render_pipeline).
#[derive(Debug)]
pub struct TranslatedPipeline {
    pub(crate) description: Description,
    pub(crate) key: ProgramKey,
    pub(crate) translation: Arc<Translation>,
}

impl Translator {
    /// The first step of `createRenderPipelineAsync`. It finds every error but the driver's, and
    /// those that the device must measure.
    pub fn translate(
        &self,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<TranslatedPipeline, Error> {
        let (description, key) = self.describe(descriptor)?;
        Ok(TranslatedPipeline { description, translation: self.write_glsl(&key)?, key })
    }

    /// All that is cheap: enough to look for the program in a cache.
    pub(crate) fn describe(
        &self,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<(Description, ProgramKey), Error> {
        let Abilities { descriptor: DeviceDescriptor { features, limits, .. }, capabilities } =
            &*self.0;
        let checked = validate::check(descriptor, *features, limits)?;
        if let Err(unsupported) = capabilities.check_pipeline(descriptor, &checked) {
            // An invalid pipeline is reported as invalid, so apply the costly rules too.
            validate(descriptor, *features, limits)?;
            return Err(unsupported.into());
        }
        let key = ProgramKey::new(descriptor, &checked, capabilities.faults);
        let rotates =
            !capabilities.has(PROVOKING_VERTEX) && needs_first_vertex(descriptor, &checked)?;
        Ok((Description::new(descriptor, checked, rotates, self.0.clone()), key))
    }

    pub(crate) fn write_glsl(&self, key: &ProgramKey) -> Result<Arc<Translation>, Error> {
        translate(key, &self.0.capabilities).map(Arc::new)
    }
}
