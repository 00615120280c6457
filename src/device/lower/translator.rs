//! The steps of creating a pipeline that need no context.

use std::sync::Arc;

use super::groups::PipelineLayout;
use super::pipeline::{Description, DrawState};
use crate::gl::Driver;
use crate::gl::extensions::PROVOKING_VERTEX;
use crate::shader::translate::{ProgramKey, Translation, needs_first_vertex, translate};
use crate::shader::{ShaderModule, WgslError};
use crate::webgpu::validate::{self, Checked};
use crate::webgpu::{
    BindGroupLayout, BindGroupLayoutEntry, ComputePipelineDescriptor, Features, Layout, Limits,
    PassError, PipelineError as Error, RenderPass, RenderPassDescriptor, RenderPipelineDescriptor,
    UniqueId, ValidationError,
};

/// The WebGPU device that the host presents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeviceDescriptor {
    /// The features that were requested.
    pub features: Features,
    /// The limits that were requested.
    pub limits: Limits,
    /// Uses only the calls and the GLSL of core ES 3.0, except to undo what the host has set with
    /// others. The driver's limits stay as they are. State that ES 3.0 has once, such as the blend
    /// state and the viewport, is restored to every draw buffer and viewport as the first had it.
    pub portable: bool,
}

/// What the WebGPU device offers, and what the context can do. Any thread can hold it.
#[derive(Debug)]
pub struct Abilities {
    pub device: UniqueId,
    pub descriptor: DeviceDescriptor,
    pub driver: Arc<Driver>,
}

/// Does for one [`Device`](crate::pipeline::Device) all that needs no context, with its features and
/// limits, on any thread. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Translator(pub(crate) Arc<Abilities>);

/// A valid, supported pipeline with its GLSL, for
/// [`Device::start_render_pipeline`](crate::pipeline::Device::start_render_pipeline).
#[derive(Debug)]
pub struct TranslatedPipeline(pub(crate) Translated<DrawState>);

/// The same for [`Device::start_compute_pipeline`](crate::pipeline::Device::start_compute_pipeline).
#[derive(Debug)]
pub struct TranslatedComputePipeline(pub(crate) Translated<()>);

#[derive(Debug)]
pub struct Translated<D> {
    pub description: Description<D>,
    pub key: ProgramKey,
    pub translation: Arc<Translation>,
}

/// All that is cheap to know of a pipeline: enough to look for its program in a cache.
pub type Described<D> = (Description<D>, ProgramKey);

impl Translator {
    /// `createShaderModule`
    pub fn create_shader_module(&self, source: &str) -> Result<ShaderModule, WgslError> {
        ShaderModule::new(source, self.0.descriptor.features)
    }

    /// `createBindGroupLayout`
    pub fn create_bind_group_layout(
        &self,
        entries: &[BindGroupLayoutEntry],
    ) -> Result<BindGroupLayout, ValidationError> {
        BindGroupLayout::new(entries, self.0.descriptor.features, &self.0.descriptor.limits)
    }

    /// Applies the rules of `beginRenderPass`.
    pub fn describe_render_pass(
        &self,
        descriptor: RenderPassDescriptor,
    ) -> Result<RenderPass, PassError> {
        RenderPass::new(descriptor, &self.0.descriptor.limits)
    }

    /// The first step of `createRenderPipelineAsync`. It finds every error but the driver's, and
    /// those that the device must measure.
    pub fn translate(
        &self,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<TranslatedPipeline, Error> {
        self.complete(self.describe(descriptor)?).map(TranslatedPipeline)
    }

    /// The same for `createComputePipelineAsync`.
    pub fn translate_compute(
        &self,
        descriptor: &ComputePipelineDescriptor<'_>,
    ) -> Result<TranslatedComputePipeline, Error> {
        self.complete(self.describe_compute(descriptor)?).map(TranslatedComputePipeline)
    }

    fn complete<D>(&self, (description, key): Described<D>) -> Result<Translated<D>, Error> {
        Ok(Translated { description, translation: self.write_glsl(&key)?, key })
    }

    pub(crate) fn describe(
        &self,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<Described<DrawState>, Error> {
        let Abilities { descriptor: DeviceDescriptor { features, limits, .. }, driver, .. } =
            &*self.0;
        let checked = validate::check(descriptor, *features, limits)?;
        if let Err(unsupported) = driver.check_pipeline(descriptor, &checked) {
            // An invalid pipeline is reported as invalid, so apply the costly rules too.
            checked.complete(limits)?;
            return Err(unsupported.into());
        }
        let key = ProgramKey::new(descriptor, &checked, driver.faults);
        let rotates = !driver.has(PROVOKING_VERTEX) && needs_first_vertex(descriptor, &checked)?;
        let draw = DrawState::new(descriptor, &checked, rotates, driver);
        Ok((self.description(descriptor.label, descriptor.layout, &checked, draw), key))
    }

    pub(crate) fn describe_compute(
        &self,
        descriptor: &ComputePipelineDescriptor<'_>,
    ) -> Result<Described<()>, Error> {
        let Abilities { descriptor: DeviceDescriptor { features, limits, .. }, driver, .. } =
            &*self.0;
        if let Err(unsupported) = driver.require_es31("a compute pipeline") {
            // The adapter's limits here are 0, and to break those would not tell the reason.
            if limits.max_compute_invocations_per_workgroup > 0 {
                validate::validate_compute(descriptor, *features, limits)?;
            }
            return Err(unsupported.into());
        }
        let checked = validate::check_compute(descriptor, *features, limits)?;
        let description = self.description(descriptor.label, descriptor.layout, &checked, ());
        Ok((description, ProgramKey::of_shaders(&checked)))
    }

    fn description<D>(
        &self,
        label: &str,
        layout: Layout<'_>,
        checked: &Checked,
        draw: D,
    ) -> Description<D> {
        let (label, layout) = (label.to_owned(), PipelineLayout::new(layout, checked));
        Description { label, layout, device: self.0.clone(), draw }
    }

    pub(crate) fn write_glsl(&self, key: &ProgramKey) -> Result<Arc<Translation>, Error> {
        translate(key, &self.0.descriptor.limits, &self.0.driver).map(Arc::new)
    }
}
