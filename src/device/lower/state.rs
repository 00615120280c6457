//! A pipeline's fixed-function state, and the GL calls that lead from one to the next.

use glow::HasContext;

use crate::gl::extensions::DRAW_BUFFERS_INDEXED;
use crate::gl::record::Recorder;
use crate::gl::{Driver, IS_WEBGL, apply_stencil, set_enabled};
use crate::webgpu::{
    ColorTargetState, ColorWrites, CullMode, PrimitiveState, RenderPipelineDescriptor,
};
use crate::{CompareFunction, DepthStencilFormat, StencilState, Storage};

/// A member is `None` where it would have no effect.
#[derive(Clone, Debug)]
pub struct FixedState {
    pub primitive: PrimitiveState,
    /// The test, and whether depth is written.
    depth: Option<(CompareFunction, bool)>,
    /// The slope's scale, the constant and the clamp.
    bias: Option<[f32; 3]>,
    /// The driver's unit of that constant, on fixed-point depth and on float depth.
    bias_units: [f32; 2],
    stencil: Option<StencilState>,
    pub sample_mask: Option<u32>,
    depth_format: Option<DepthStencilFormat>,
    alpha_to_coverage: bool,
    pub reads_blend_constant: bool,
    clip_distances: u32,
    targets: Vec<(u32, ColorTargetState)>,
    /// A bit for each target that must be left out of the draw buffers, since the context cannot give
    /// it an empty mask of its own.
    pub muted: u32,
}

impl FixedState {
    pub fn new(
        descriptor: &RenderPipelineDescriptor<'_>,
        clip_distances: u32,
        driver: &Driver,
    ) -> Self {
        let is_written = |(_, target): &(u32, &ColorTargetState)| !target.write_mask.is_empty();
        let mutes =
            !driver.has(DRAW_BUFFERS_INDEXED) && descriptor.targets().any(|each| is_written(&each));
        let (muted, targets): (Vec<_>, Vec<_>) =
            descriptor.targets().partition(|each| mutes && !is_written(each));
        // The host may keep a format in storage that has both aspects, so ask the format.
        let with_depth = descriptor.depth_stencil.filter(|state| state.format.has_depth());
        let with_stencil = descriptor.depth_stencil.filter(|state| state.format.has_stencil());
        let depth = with_depth.map(|state| {
            (state.depth_compare.unwrap_or_default(), state.depth_write_enabled == Some(true))
        });
        let bias = with_depth.map(|state| {
            [state.depth_bias_slope_scale, state.depth_bias as f32, state.depth_bias_clamp]
        });
        let mut stencil = with_stencil.map(|state| state.stencil);
        let primitive = descriptor.primitive;
        // Points and lines face the front, though softpipe applies the back's stencil state to points.
        if !primitive.topology.is_triangles() {
            stencil.iter_mut().for_each(|state| state.back = state.front);
        }
        Self {
            primitive,
            depth: depth.filter(|depth| *depth != (CompareFunction::Always, false)),
            bias: bias.filter(|[slope, constant, _]| *slope != 0.0 || *constant != 0.0),
            stencil: stencil.filter(|state| [state.front, state.back] != [Default::default(); 2]),
            sample_mask: descriptor.multisample.effective_mask(),
            bias_units: [1.0; 2],
            depth_format: with_depth.map(|state| state.format),
            alpha_to_coverage: descriptor.multisample.alpha_to_coverage_enabled,
            reads_blend_constant: descriptor
                .targets()
                .any(|(_, target)| target.blend.is_some_and(|blend| blend.reads_constant())),
            clip_distances,
            targets: targets.into_iter().map(|(index, target)| (index, *target)).collect(),
            muted: muted.iter().fold(0, |bits, (index, _)| bits | 1_u32.unbounded_shl(*index)),
        }
    }

    /// If there is a constant bias, takes the driver's `unit` for it on each storage that the depth can
    /// have.
    pub fn scale_bias(&mut self, mut unit: impl FnMut(Storage) -> f32) {
        let Some(format) =
            self.depth_format.filter(|_| self.bias.is_some_and(|bias| bias[1] != 0.0))
        else {
            return;
        };
        let storages = Storage::choices(format);
        self.bias_units = [storages[0], storages[storages.len() - 1]].map(&mut unit);
    }

    /// Whether it blends with a second source, which only a pipeline with one target can.
    pub fn is_dual_source(&self) -> bool {
        self.targets
            .iter()
            .any(|(_, target)| target.blend.is_some_and(|blend| blend.is_dual_source()))
    }

    pub fn masks_a_target(&self) -> bool {
        self.muted != 0 || self.targets.iter().any(|(_, target)| target.write_mask.is_empty())
    }

    /// Sets what differs from `previous`. With none, the context's neutral switches are in place
    /// and the rest is unknown.
    pub fn apply(
        &self,
        recorder: &Recorder,
        reference: u8,
        previous: Option<(&Self, u8)>,
        has_float_depth: impl FnOnce() -> bool,
    ) {
        let (gl, platform) = (recorder.gl, &recorder.context.platform);
        let is_new_reference = previous.is_some_and(|(_, old)| old != reference);
        let previous = previous.map(|(state, _)| state);
        macro_rules! changed {
            ($($field:ident).+) => { previous.is_none_or(|old| old.$($field).+ != self.$($field).+) };
        }
        let switch = |capability, is_on: &dyn Fn(&Self) -> bool| {
            if previous.is_some_and(is_on) != is_on(self) {
                unsafe { set_enabled(gl, capability, is_on(self)) }
            }
        };
        switch(glow::DEPTH_CLAMP, &|state| state.primitive.unclipped_depth);
        switch(glow::SAMPLE_ALPHA_TO_COVERAGE, &|state| state.alpha_to_coverage);
        switch(glow::SAMPLE_MASK, &|state| state.sample_mask.is_some());
        // WebGL2 always restarts, and has no switch.
        if !IS_WEBGL {
            switch(glow::PRIMITIVE_RESTART_FIXED_INDEX, &|state| {
                state.primitive.strip_index_format.is_some()
            });
        }
        for index in 0..self.clip_distances.max(previous.map_or(0, |old| old.clip_distances)) {
            switch(glow::CLIP_DISTANCE0 + index, &|state| index < state.clip_distances);
        }

        unsafe {
            if changed!(primitive.front_face) {
                gl.front_face(self.primitive.front_face as u32);
            }
            if changed!(primitive.cull_mode) {
                let culls = self.primitive.cull_mode != CullMode::None;
                set_enabled(gl, glow::CULL_FACE, culls);
                if culls {
                    gl.cull_face(self.primitive.cull_mode as u32);
                }
            }
            if changed!(depth) {
                set_enabled(gl, glow::DEPTH_TEST, self.depth.is_some());
                if let Some((compare, writes)) = self.depth {
                    gl.depth_func(compare as u32);
                    gl.depth_mask(writes);
                }
            }
            if changed!(bias) || changed!(bias_units) {
                set_enabled(gl, glow::POLYGON_OFFSET_FILL, self.bias.is_some());
                if let Some([slope, constant, clamp]) = self.bias {
                    let [fixed, float] = self.bias_units;
                    let unit = if fixed != float && has_float_depth() { float } else { fixed };
                    platform.set_polygon_offset(gl, [slope, constant / unit, clamp]);
                }
            }
            if changed!(stencil) || is_new_reference {
                match &self.stencil {
                    Some(stencil) => apply_stencil(gl, stencil, reference),
                    None => gl.disable(glow::STENCIL_TEST),
                }
            }
            if let Some(mask) = self.sample_mask.filter(|_| changed!(sample_mask)) {
                platform.set_sample_mask(mask);
            }
            if changed!(targets) {
                // Drivers refuse a draw under a dual-source factor that its shader does not feed,
                // even where blending is off or the pipeline has no such target.
                if previous.is_some_and(Self::is_dual_source) {
                    platform.set_blend(gl, 0, [glow::FUNC_ADD; 2], [glow::ONE; 4]);
                }
                for (index, target) in &self.targets {
                    apply_target(recorder, *index, target);
                }
            }
        }
    }
}

fn apply_target(recorder: &Recorder, index: u32, target: &ColorTargetState) {
    let (gl, platform) = (recorder.gl, &recorder.context.platform);
    let channels = [ColorWrites::RED, ColorWrites::GREEN, ColorWrites::BLUE, ColorWrites::ALPHA];
    unsafe {
        platform.set_colour_mask(gl, index, channels.map(|each| target.write_mask.contains(each)));
        platform.set_blend_enabled(gl, index, target.blend.is_some());
        if let Some(blend) = target.blend {
            let equations = [blend.color.operation as u32, blend.alpha.operation as u32];
            platform.set_blend(gl, index, equations, blend.factors().map(|factor| factor as u32));
        }
    }
}
