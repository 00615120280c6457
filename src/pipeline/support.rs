//! What a context can do, as a plain value, and whether a valid pipeline fits it.

use naga::{Interpolation, Sampling};

use super::formats::{Encoding, Shape};
use super::validate::{Checked, require};
use super::{ColorTargetState, PrimitiveTopology, RenderPipelineDescriptor, ScalarKind};

/// Valid WebGPU that this context cannot draw correctly.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsupported {
    /// Another context could.
    #[error("{what} needs {needs}")]
    Missing {
        /// The member or the shader construct.
        what: String,
        /// The version, such as `OpenGL ES 3.1`, or the extension, such as `GL_EXT_depth_clamp`.
        needs: &'static str,
    },
    /// The context's limit is lower than the device's.
    #[error("{name} is {available}, but {needed} is needed")]
    Limit {
        /// The GL constant, where there is one.
        name: &'static str,
        /// What the pipeline or the draw takes.
        needed: u64,
        /// What the context has.
        available: u64,
    },
    /// The shader has no faithful translation to any version of GLSL ES.
    #[error("no translation to GLSL ES for {0}")]
    Untranslatable(String),
    /// naga panicked, or this crate gave it a malformed module. Please report the shader.
    #[error("internal fault: {0}")]
    Internal(String),
}

pub(super) const BASE_VERTEX: &str = "GL_OES_draw_elements_base_vertex";
pub(super) const BLEND_FUNC_EXTENDED: &str = "GL_EXT_blend_func_extended";
pub(super) const CLIP_DISTANCE: &str = "GL_EXT_clip_cull_distance";
pub(super) const COLOR_BUFFER_FLOAT: &str = "GL_EXT_color_buffer_float";
pub(super) const COLOR_BUFFER_HALF_FLOAT: &str = "GL_EXT_color_buffer_half_float";
pub(super) const DEPTH_CLAMP: &str = "GL_EXT_depth_clamp";
pub(super) const DRAW_BUFFERS_INDEXED: &str = "GL_OES_draw_buffers_indexed";
pub(super) const FLOAT_BLEND: &str = "GL_EXT_float_blend";
pub(super) const NORM16: &str = "GL_EXT_texture_norm16";
pub(super) const POLYGON_OFFSET_CLAMP: &str = "GL_EXT_polygon_offset_clamp";
pub(super) const PROVOKING_VERTEX: &str = "GL_ANGLE_provoking_vertex";
pub(super) const RENDER_SNORM: &str = "GL_EXT_render_snorm";

/// The extensions that naga's GLSL ES may ask for.
pub(super) const SHADER_EXTENSIONS: [&str; 9] = [
    BLEND_FUNC_EXTENDED,
    CLIP_DISTANCE,
    "GL_EXT_texture_cube_map_array",
    "GL_EXT_texture_shadow_lod",
    "GL_NV_image_formats",
    "GL_OES_geometry_shader",
    "GL_OES_sample_variables",
    "GL_OES_shader_image_atomic",
    "GL_OES_texture_storage_multisample_2d_array",
];

/// A GL limit, with its name for errors.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub name: &'static str,
    pub value: u32,
}

impl Limit {
    pub fn admit(self, needed: impl TryInto<u64>) -> Result<(), Unsupported> {
        let (needed, available) = (needed.try_into().unwrap_or(u64::MAX), self.value.into());
        require!(needed <= available, Unsupported::Limit { name: self.name, needed, available });
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct StageLimits {
    pub uniform_buffers: Limit,
    pub storage_buffers: Limit,
    pub textures: Limit,
    pub storage_textures: Limit,
}

/// Driver faults whose remedies cost too much to apply everywhere. Each was seen on Mesa 22.3.
#[derive(Clone, Copy, Debug)]
pub(super) struct Faults {
    /// zink sends a new blend constant only with a new blend state or a new command buffer.
    pub stale_blend_constant: bool,
    /// softpipe can report that a point faces the back.
    pub points_face_back: bool,
    /// softpipe reads the lowest snorm attribute as less than -1.
    pub unclamped_snorm: bool,
    /// Mesa's software rasterisers silently take the wrong branch past this depth.
    pub max_nesting: Option<u32>,
}

impl Faults {
    pub fn of(renderer: &str) -> Self {
        let is_softpipe = renderer.starts_with("softpipe");
        Self {
            stale_blend_constant: renderer.starts_with("zink"),
            points_face_back: is_softpipe,
            unclamped_snorm: is_softpipe,
            max_nesting: is_softpipe.then_some(32).or(renderer.contains("llvmpipe").then_some(80)),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Capabilities {
    /// 300, 310 or 320.
    pub glsl: u16,
    pub is_desktop: bool,
    pub faults: Faults,
    /// By their ES names, whether the context has them as extensions or in its core.
    pub extensions: Vec<&'static str>,
    pub attributes: Limit,
    pub stride: Limit,
    pub varyings: Limit,
    pub draw_buffers: Limit,
    pub samples: Limit,
    pub integer_samples: Limit,
    pub uniform_block_size: Limit,
    pub vertex: StageLimits,
    pub fragment: StageLimits,
    /// The binding points that both stages share.
    pub combined: StageLimits,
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

    /// Checks all but the shaders' bodies and resources, which translation does.
    pub fn check(
        &self,
        descriptor: &RenderPipelineDescriptor<'_>,
        checked: &Checked,
    ) -> Result<(), Unsupported> {
        for (layout, attribute) in descriptor.vertex.attributes() {
            if checked.vertex.entry().inputs.at(attribute.shader_location).is_some() {
                self.attributes.admit(u64::from(attribute.shader_location) + 1)?;
                self.stride.admit(layout.array_stride)?;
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
            self.samples.admit(multisample.count)?;
        }
        // An empty mask needs nothing: the draw is skipped.
        if multisample.effective_mask().is_some_and(|mask| mask != 0) {
            self.require_es31("multisample.mask")?;
        }

        let mut first = None;
        for (index, target) in descriptor.targets() {
            self.draw_buffers.admit(u64::from(index) + 1)?;
            self.check_target(target, multisample.count)?;
            let state = (target.blend, target.write_mask);
            if *first.get_or_insert(state) != state {
                self.require("a blend or writeMask for each target", DRAW_BUFFERS_INDEXED)?;
            }
        }

        let inputs = checked.fragment.iter().flat_map(|shader| &shader.entry().inputs.varyings);
        self.varyings.admit(inputs.clone().count())?;
        // GL takes a flat value from the last vertex, and a point has only one.
        if descriptor.primitive.topology != PrimitiveTopology::PointList && { inputs }
            .any(|input| input.interpolation == (Interpolation::Flat, Sampling::First))
        {
            self.require("@interpolate(flat), unlike (flat, either),", PROVOKING_VERTEX)?;
        }
        Ok(())
    }

    fn check_target(&self, target: &ColorTargetState, samples: u32) -> Result<(), Unsupported> {
        let (name, Shape { bits, encoding, .. }) = (target.format.name(), target.format.shape());
        match encoding {
            Encoding::Float if bits == 16 && self.has(COLOR_BUFFER_HALF_FLOAT) => {}
            Encoding::Float => self.require(name, COLOR_BUFFER_FLOAT)?,
            Encoding::Snorm => self.require(name, RENDER_SNORM)?,
            _ => {}
        }
        if bits == 16 && matches!(encoding, Encoding::Unorm | Encoding::Snorm) {
            self.require(name, NORM16)?;
        }
        if samples > 1 && target.format.kind() != ScalarKind::Float {
            self.require_es31("a multisampled integer target")?;
            self.integer_samples.admit(samples)?;
        }
        if target.blend.is_some() && bits == 32 {
            self.require("blending 32-bit floats", FLOAT_BLEND)?;
        }
        if target.blend.is_some_and(|blend| blend.is_dual_source()) {
            self.require("dual-source blending", BLEND_FUNC_EXTENDED)?;
        }
        Ok(())
    }
}
