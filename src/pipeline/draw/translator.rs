//! The steps of creating a pipeline that need no context.

use std::sync::Arc;

use super::DeviceDescriptor;
use super::pipeline::Description;
use crate::pipeline::support::Capabilities;
use crate::pipeline::translate::{ProgramKey, Translation, translate};
use crate::pipeline::{Error, RenderPipelineDescriptor, validate};

/// Validates and translates pipelines for one [`Device`](super::Device), on any thread. It is cheap
/// to clone.
#[derive(Clone, Debug)]
pub struct Translator(pub(super) Arc<Abilities>);

/// What the WebGPU device offers, and what the context can do.
#[derive(Debug)]
pub(super) struct Abilities {
    pub descriptor: DeviceDescriptor,
    pub capabilities: Capabilities,
}

/// A valid, supported pipeline with its GLSL, for
/// [`Device::start_render_pipeline`](super::Device::start_render_pipeline).
#[derive(Debug)]
pub struct TranslatedPipeline {
    pub(super) description: Description,
    pub(super) key: ProgramKey,
    pub(super) translation: Arc<Translation>,
}

impl Translator {
    /// The first step of `createRenderPipelineAsync`. It finds every error but the driver's.
    pub fn translate(
        &self,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<TranslatedPipeline, Error> {
        let (description, key) = self.describe(descriptor)?;
        Ok(TranslatedPipeline { description, translation: self.write_glsl(&key)?, key })
    }

    /// All that is cheap: enough to look for the program in a cache.
    pub(super) fn describe(
        &self,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<(Description, ProgramKey), Error> {
        let Abilities { descriptor: DeviceDescriptor { features, limits, .. }, capabilities } =
            &*self.0;
        let checked = validate::check(descriptor, *features, limits)?;
        if let Err(unsupported) = capabilities.check(descriptor, &checked) {
            // The rules that `check` puts off still come first.
            validate(descriptor, *features, limits)?;
            return Err(unsupported.into());
        }
        let key = ProgramKey::new(descriptor, &checked, capabilities.faults);
        Ok((Description::new(descriptor, checked, self.0.clone()), key))
    }

    pub(super) fn write_glsl(&self, key: &ProgramKey) -> Result<Arc<Translation>, Error> {
        translate(key, &self.0.capabilities).map(Arc::new)
    }
}
