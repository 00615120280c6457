//! What a context can do, as a plain value, and whether a valid pipeline fits it.

use super::formats::{Encoding, Shape};
use super::validate::{Checked, require};
use super::{ColorFormat, ColorTargetState, RenderPipelineDescriptor, ScalarKind, Unsupported};
pub(super) use crate::gl::extensions::*;
pub(super) use crate::gl::{Faults, Limit, Limits, StageLimits};

pub(super) const SAMPLE_VARIABLES: &str = "GL_OES_sample_variables";
pub(super) const CLIP_DISTANCE: &str = "GL_EXT_clip_cull_distance";
pub(super) const GEOMETRY_SHADER: &str = "GL_OES_geometry_shader";

const NEVER: u16 = u16::MAX;

/// The extensions that naga's GLSL may ask for, each with the versions of GLSL ES and of desktop GLSL
/// that need it no more.
pub(super) const SHADER_EXTENSIONS: [(&str, u16, u16); 10] = [
    ("GL_ARB_arrays_of_arrays", 310, 430),
    ("GL_ARB_shader_storage_buffer_object", 310, 430),
    ("GL_ARB_texture_cube_map_array", 320, 400),
    (BLEND_FUNC_EXTENDED, NEVER, 330),
    (CLIP_DISTANCE, NEVER, 330),
    (CUBE_ARRAY, 320, 400),
    ("GL_EXT_texture_shadow_lod", NEVER, NEVER),
    ("GL_NV_image_formats", NEVER, 420),
    (GEOMETRY_SHADER, 320, 330),
    (SAMPLE_VARIABLES, 320, 400),
];

#[derive(Clone, Debug)]
pub(super) struct Capabilities {
    /// The version of GLSL ES, 300, 310 or 320, or the one that the desktop GLSL can stand in for.
    pub glsl: u16,
    /// 330 to 450, if shaders are written in desktop GLSL.
    pub desktop_glsl: Option<u16>,
    pub faults: Faults,
    /// By their ES names, whether the context has them as extensions or in its core.
    pub extensions: Vec<&'static str>,
    pub limits: Limits,
}

impl Capabilities {
    pub fn has(&self, extension: &str) -> bool {
        self.extensions.contains(&extension)
    }

    pub fn require(&self, what: &str, needs: &'static str) -> Result<(), Unsupported> {
        require!(self.has(needs), Unsupported::Missing { what: what.to_owned(), needs });
        Ok(())
    }

    pub fn require_es31(&self, what: &str) -> Result<(), Unsupported> {
        let needs = "OpenGL ES 3.1";
        require!(self.glsl >= 310, Unsupported::Missing { what: what.to_owned(), needs });
        Ok(())
    }

    /// For what desktop GLSL has had since `version`, earlier than the rest of ES 3.1.
    pub fn require_es31_or_desktop(&self, what: &str, version: u16) -> Result<(), Unsupported> {
        if self.desktop_glsl >= Some(version) { Ok(()) } else { self.require_es31(what) }
    }

    /// Checks all but the shaders' bodies and resources, which translation does.
    pub fn check(
        &self,
        descriptor: &RenderPipelineDescriptor<'_>,
        checked: &Checked,
    ) -> Result<(), Unsupported> {
        for (layout, attribute) in descriptor.vertex.attributes() {
            if checked.vertex.entry().inputs.at(attribute.shader_location).is_some() {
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
            if *first.get_or_insert(state) != state {
                self.require("a blend or writeMask for each target", DRAW_BUFFERS_INDEXED)?;
            }
        }

        let inputs = checked.fragment.iter().flat_map(|shader| &shader.entry().inputs.varyings);
        self.limits.varyings.admit(inputs.count())
    }

    /// Whether a framebuffer can have this format.
    pub fn check_attachment(&self, format: ColorFormat, samples: u32) -> Result<(), Unsupported> {
        let (name, Shape { bits, encoding, .. }) = (format.name(), format.shape());
        match encoding {
            Encoding::Float if bits == 16 && self.has(COLOR_BUFFER_HALF_FLOAT) => {}
            Encoding::Float => self.require(name, COLOR_BUFFER_FLOAT)?,
            Encoding::Snorm => self.require(name, RENDER_SNORM)?,
            _ => {}
        }
        if format.is_norm16() {
            self.require(name, NORM16)?;
        }
        if samples > 1 && format.kind() != ScalarKind::Float {
            self.require_es31("a multisampled integer target")?;
            self.limits.integer_samples.admit(samples)?;
        }
        Ok(())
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
