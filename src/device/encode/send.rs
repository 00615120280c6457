//! Brings GL up to date for a draw, with only what has changed.

use std::sync::Arc;

use glow::HasContext;

use super::encoder::Encoder;
use crate::device::DrawError;
use crate::device::emulate::Emulation;
use crate::device::emulate::viewport::Bounds;
use crate::device::lower::pipeline::Lowered;
use crate::device::lower::vertices::{self, Elements, Pointer};
use crate::device::lower::{sources, uniforms};
use crate::gl::extensions::VIEWPORT_ARRAY;
use crate::gl::int;
use crate::gl::record::{Recorder, buffers};
use crate::shader::translate::Query;

/// What GL has now. `None` is unknown.
#[derive(Debug, Default)]
pub struct Sent {
    /// With its stencil reference.
    pub pipeline: Option<(Arc<Lowered>, u8)>,
    /// The program of the last dispatch.
    pub compute: Option<glow::Program>,
    pub pointers: Vec<Pointer>,
    /// Whether the slots hold what the pipeline reads from the bind groups.
    pub has_groups: bool,
    pub index_buffer: Option<glow::Buffer>,
    /// Whether the last indexed draw was indirect.
    pub was_indirect: bool,
    blend_constant: Option<[f32; 4]>,
    /// With what the vertex shader is told of them.
    bounds: Option<(Bounds, [f32; 4])>,
    /// The draw buffers that a pass has left out.
    muted: u32,
}

impl Sent {
    /// After the state that pipelines depend on has been reset.
    pub fn forget_state(&mut self) {
        (self.pipeline, self.compute, self.bounds) = (None, None, None);
    }
}

/// What a draw adds to `vertex_index` and to `instance_index`, since GL does not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Skipped {
    pub vertices: u32,
    pub instances: u32,
}

impl Encoder<'_> {
    /// Checks the bind groups and the vertex buffers, and works out the attribute pointers.
    pub(super) fn plan(
        &mut self,
        pipeline: &Lowered,
        elements: [Elements; 2],
    ) -> Result<(), DrawError> {
        let (description, driver) = (&pipeline.description, &*self.abilities.driver);
        let changed = self.groups.as_ref().filter(|_| !self.sent.has_groups);
        changed.map_or(Ok(()), |groups| groups.check(&description.layout))?;
        let (streams, buffers) = (&description.draw.streams, &self.vertex_buffers);
        vertices::plan(streams, buffers, elements, driver, &mut self.pointers)?;
        changed.map_or(Ok(()), |groups| sources::check(&pipeline.sources, groups, driver))?;
        if self.sent.has_groups { Ok(()) } else { self.check_fetched(pipeline) }
    }

    /// Sends what [`plan`](Self::plan) has checked, and then lets `draw` make the call.
    pub(super) fn send(
        &mut self,
        pipeline: &Arc<Lowered>,
        skipped: Skipped,
        draw: impl FnOnce(&Recorder),
    ) -> Result<(), DrawError> {
        self.prepare(pipeline)?;
        self.send_bounds();
        self.send_pipeline(pipeline);

        let Self { recorder, emulation, sent, groups, target, .. } = self;
        if sent.pointers != self.pointers {
            vertices::apply(recorder, &self.pointers, &sent.pointers);
            sent.pointers.clone_from(&self.pointers);
        }
        pipeline.program.uniforms.send(recorder, skipped.instances, |query| match query {
            Query::Fit(index) => Some(sent.bounds.map_or(0, |(_, fit)| fit[index].to_bits())),
            Query::SkippedVertices => Some(skipped.vertices),
            Query::Fetched(slot, fact) => emulation.buffer_textures.tell(slot, fact),
            Query::Depth(end) => sent.bounds.map(|(bounds, _)| bounds.depths[end].to_bits()),
            _ => uniforms::from_groups(recorder, query, &pipeline.sources, groups.as_ref()?),
        });
        match (target, pipeline.description.draw.state.muted) {
            (Some(target), muted) => {
                if std::mem::replace(&mut sent.muted, muted) != muted {
                    target.set_draw_buffers(recorder, muted);
                }
                draw(recorder);
            }
            (None, 0) => draw(recorder),
            (None, muted) => without_hosts_buffers(recorder, muted, draw),
        }
        Ok(())
    }

    /// Binds the groups and clears. It comes before any capture, after which ANGLE can lose a clear.
    pub(super) fn prepare(&mut self, pipeline: &Lowered) -> Result<(), DrawError> {
        self.send_groups(pipeline)?;
        // The clears come only now, so that the copies for the first draw do not split the pass.
        self.clear();
        Ok(())
    }

    /// Fills the slots from the groups, unless they hold those already.
    pub(super) fn send_groups<D>(&mut self, pipeline: &Lowered<D>) -> Result<(), DrawError> {
        if self.groups.is_none() || self.sent.has_groups {
            return Ok(());
        }
        self.substitute(pipeline)?;
        self.place_fetched(pipeline)?;
        let Some(groups) = &self.groups else { return Ok(()) };
        self.emulation.binder.bind(
            &mut self.recorder,
            (&pipeline.sources, groups),
            &self.substitutes,
        )?;
        let Emulation { binder, buffer_textures, .. } = &mut *self.emulation;
        buffer_textures.bind((&mut self.recorder, binder), pipeline.fetched())?;
        self.sent.has_groups = true;
        // Storage writes must also wait for what earlier passes read.
        if pipeline.description.layout.has_writable
            && !std::mem::replace(&mut self.emulation.has_written, true)
        {
            buffers::barrier(&self.recorder, glow::ALL_BARRIER_BITS);
        }
        Ok(())
    }

    fn send_bounds(&mut self) {
        let Some(target) = &self.target else { return };
        let bounds @ Bounds { depths: [near, far], .. } = target.bounds;
        if self.sent.bounds.is_some_and(|(sent, _)| sent == bounds) {
            return;
        }
        let (gl, platform, driver) =
            (self.recorder.gl, &self.recorder.context.platform, &self.abilities.driver);
        let has_fractions = driver.has(VIEWPORT_ARRAY) && driver.limits.viewport_bits.value >= 4;
        let leaks = target.is_multisampled() && self.emulation.measured.leaks_samples == Some(true);
        let fitted = bounds.fitted(has_fractions, leaks);
        unsafe {
            platform.set_scissor_test(gl, fitted.scissor.is_some());
            fitted.scissor.inspect(|rectangle| platform.set_scissor_box(gl, rectangle.map(int)));
            platform.set_viewport(gl, fitted.viewport);
            gl.depth_range(near.into(), far.into());
        }
        self.sent.bounds = Some((bounds, fitted.fit));
    }

    fn send_pipeline(&mut self, pipeline: &Arc<Lowered>) {
        let Self { recorder, sent, target, stencil_reference, blend_constant, .. } = self;
        let (program, state) = (&pipeline.program, &pipeline.description.draw.state);
        let previous = sent.pipeline.as_ref().map(|(old, reference)| (old, *reference));
        if previous.is_none_or(|(old, reference)| {
            !Arc::ptr_eq(old, pipeline) || reference != *stencil_reference
        }) {
            if previous.is_none_or(|(old, _)| old.program.raw != program.raw) {
                program.bind(recorder);
            }
            let has_float_depth = || match target {
                Some(target) => target.has_float_depth(),
                None => hosts_depth_is_float(recorder),
            };
            let previous =
                previous.map(|(old, reference)| (&old.description.draw.state, reference));
            state.apply(recorder, *stencil_reference, previous, has_float_depth);
            sent.pipeline = Some((pipeline.clone(), *stencil_reference));
            self.emulation.has_masked_last = state.masks_a_target();
        }
        if state.reads_blend_constant
            && sent.blend_constant.replace(*blend_constant) != Some(*blend_constant)
        {
            let [red, green, blue, alpha] = *blend_constant;
            unsafe {
                if recorder.context.driver.faults.stale_blend_constant {
                    recorder.gl.flush();
                }
                recorder.gl.blend_color(red, green, blue, alpha);
            }
        }
    }
}

/// A window's own depth, which has other names than an attachment, is taken to be fixed-point.
fn hosts_depth_is_float(Recorder { gl, .. }: &Recorder) -> bool {
    let ask = |name| unsafe {
        gl.get_framebuffer_attachment_parameter_i32(
            glow::DRAW_FRAMEBUFFER,
            glow::DEPTH_ATTACHMENT,
            name,
        )
    };
    let is_window = unsafe { gl.get_parameter_i32(glow::DRAW_BUFFER0) } == int(glow::BACK);
    !is_window && ask(glow::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == int(glow::FLOAT)
}

/// Draws with the `muted` draw buffers left out of the host's framebuffer.
fn without_hosts_buffers(
    recorder @ Recorder { gl, .. }: &Recorder,
    muted: u32,
    draw: impl FnOnce(&Recorder),
) {
    let count = recorder.context.driver.limits.draw_buffers.value.min(16) as usize;
    let (mut hosts, mut ours) = ([glow::NONE; 16], [glow::NONE; 16]);
    for (index, (host, own)) in (0..).zip(hosts.iter_mut().zip(&mut ours)).take(count) {
        *host = unsafe { gl.get_parameter_i32(glow::DRAW_BUFFER0 + index) }.cast_unsigned();
        *own = if muted >> index & 1 == 0 { *host } else { glow::NONE };
    }
    unsafe { gl.draw_buffers(&ours[..count]) };
    draw(recorder);
    unsafe { gl.draw_buffers(&hosts[..count]) };
}
