//! Whether a valid pipeline fits a context.

use crate::gl::extensions::*;
use crate::gl::{Driver, IS_WEBGL};
use crate::webgpu::validate::Checked;
use crate::webgpu::{ColorTargetState, RenderPipelineDescriptor, Unsupported};

impl Driver {
    /// Checks all but the shaders' bodies and resources, which translation does.
    pub fn check_pipeline(
        &self,
        descriptor: &RenderPipelineDescriptor<'_>,
        checked: &Checked,
    ) -> Result<(), Unsupported> {
        for (layout, attribute) in descriptor.vertex.attributes() {
            if checked.first.entry().inputs.at(attribute.shader_location).is_some() {
                self.limits.attributes.admit(u64::from(attribute.shader_location) + 1)?;
                self.limits.stride.admit(layout.array_stride)?;
            }
        }
        if descriptor.primitive.unclipped_depth {
            self.require("primitive.unclippedDepth", DEPTH_CLAMP)?;
        }
        if descriptor.depth_stencil.is_some_and(|state| {
            state.depth_bias_clamp != 0.0
                && (state.depth_bias != 0 || state.depth_bias_slope_scale != 0.0)
        }) {
            self.require("depthStencil.depthBiasClamp", POLYGON_OFFSET_CLAMP)?;
        }
        let multisample = descriptor.multisample;
        if multisample.count > 1 {
            self.limits.samples.admit(multisample.count)?;
        }
        // An empty mask needs nothing: the draw is skipped.
        if multisample.effective_mask().is_some_and(|mask| mask != 0) {
            self.require_es31("multisample.mask")?;
        }

        let mut first = None;
        for (index, target) in descriptor.targets() {
            self.limits.draw_buffers.admit(u64::from(index) + 1)?;
            self.check_target(target, multisample.count)?;
            let state = (target.blend, target.write_mask);
            // A target that is not written can be left out of the draw buffers instead.
            if !target.write_mask.is_empty() && *first.get_or_insert(state) != state {
                self.require("a blend or writeMask for each target", DRAW_BUFFERS_INDEXED)?;
            }
        }

        let Some(inputs) = checked.fragment.as_ref().map(|shader| &shader.entry().inputs) else {
            return Ok(());
        };
        // Browsers count the position against the limit, as GLSL ES lets them.
        let is_position = |each: &&naga::BuiltIn| matches!(each, naga::BuiltIn::Position { .. });
        let position = inputs.built_ins.iter().filter(is_position).count() * usize::from(IS_WEBGL);
        self.limits.varyings.admit(inputs.varyings.len() + position)
    }

    fn check_target(&self, target: &ColorTargetState, samples: u32) -> Result<(), Unsupported> {
        self.check_attachment(target.format, samples)?;
        if target.blend.is_some() && target.format.shape().bits == 32 {
            self.require("blending 32-bit floats", FLOAT_BLEND)?;
        }
        if target.blend.is_some_and(|blend| blend.is_dual_source()) {
            self.require("dual-source blending", BLEND_FUNC_EXTENDED)?;
        }
        Ok(())
    }
}
