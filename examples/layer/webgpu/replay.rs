//! Runs a render pass: its framebuffer, its clears, its draws and its resolves.

use std::ops::Range;

use anyhow::{Result, ensure};
use stencilblit::State;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::{DrawError, Encoder, ScalarKind, TextureFormat};

use super::pass::{Pass, Step};
use super::{BindGroup, ColorAttachment, DepthStencilAttachment, Device, TextureView};

impl Device {
    pub(super) fn run_pass(&mut self, pass: &Pass) -> Result<()> {
        for step in &pass.steps {
            if let Step::BindGroup(_, BindGroup(group), _) = step {
                for view in &group.views {
                    self.initialise(&view.texture, view.subresources())?;
                }
            }
        }
        // Loading an image that was never written is clearing it to zero.
        let mut colours = pass.colours.clone();
        for ColorAttachment { view, clear, .. } in &mut colours {
            let is_new =
                view.subresources().any(|each| view.texture.uninitialised().contains(&each));
            *clear = clear.or(is_new.then_some([0.0; 4]));
        }
        if let Some(DepthStencilAttachment { view, .. }) = &pass.depth_stencil {
            self.initialise(&view.texture, view.subresources())?;
        }

        self.with_attachments(&colours, pass.depth_stencil.as_ref(), |device| unsafe {
            colours
                .iter()
                .for_each(|each| each.view.texture.mark_written(each.view.subresources()));
            let gl = device.context.gl();
            let [width, height] = pass.area().map(u32::cast_signed);
            gl.viewport(0, 0, width, height);
            gl.depth_range_f32(0.0, 1.0);
            let mut encoder = device.pipelines.begin(gl)?;
            encoder.use_bind_groups();
            let outcome = pass.steps.iter().try_for_each(|step| run_step(gl, &mut encoder, step));
            encoder.finish();
            // Of what the cache holds, pipelines set the write masks, and the pass its scissor.
            device.state.forget(State::DEPTH_STENCIL_MASKS | State::COLOUR | State::SCISSOR);
            outcome?;
            for (index, ColorAttachment { resolve_target, .. }) in (0..).zip(&colours) {
                resolve_target.iter().for_each(|target| device.resolve(index, target));
            }
            Ok(())
        })
    }

    /// Averages the samples of one colour attachment of the layer's framebuffer.
    fn resolve(&mut self, index: u32, target: &TextureView) {
        let (gl, side) = (self.context.gl(), glow::DRAW_FRAMEBUFFER);
        let [x, y] = target.area().map(u32::cast_signed);
        unsafe {
            self.state.require(gl, State::SCISSOR);
            gl.read_buffer(glow::COLOR_ATTACHMENT0 + index);
            gl.bind_framebuffer(side, Some(self.state.resolve_framebuffer));
            target.inner.attach(gl, side, 0);
            gl.blit_framebuffer(0, 0, x, y, 0, 0, x, y, glow::COLOR_BUFFER_BIT, glow::NEAREST);
            gl.framebuffer_renderbuffer(side, glow::COLOR_ATTACHMENT0, glow::RENDERBUFFER, None);
            gl.read_buffer(glow::COLOR_ATTACHMENT0);
        }
        self.state.forget(State::FRAMEBUFFERS);
        target.texture.mark_written(target.subresources());
    }

    /// Runs `work` with the layer's framebuffer bound, holding just these images, after their clears.
    pub(super) fn with_attachments(
        &mut self,
        colours: &[ColorAttachment],
        depth_stencil: Option<&DepthStencilAttachment>,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let side = glow::FRAMEBUFFER;
        let points: Vec<_> = (glow::COLOR_ATTACHMENT0..).take(colours.len()).collect();
        let outcome = unsafe { self.attach(colours, depth_stencil, &points) };
        let outcome = outcome.and_then(|()| work(self));
        // An attachment would keep a deleted texture's memory alive.
        let gl = self.context.gl();
        unsafe {
            self.state.require(gl, State::FRAMEBUFFERS);
            for point in points.into_iter().chain([glow::DEPTH_STENCIL_ATTACHMENT]) {
                gl.framebuffer_renderbuffer(side, point, glow::RENDERBUFFER, None);
            }
        }
        outcome
    }

    /// # Safety
    /// The context is current, and the views are this device's.
    unsafe fn attach(
        &mut self,
        colours: &[ColorAttachment],
        depth_stencil: Option<&DepthStencilAttachment>,
        points: &[u32],
    ) -> Result<()> {
        let (gl, side) = (self.context.gl(), glow::FRAMEBUFFER);
        let masks = State::DEPTH_STENCIL_MASKS | State::COLOUR;
        unsafe {
            self.state.require(gl, State::FRAMEBUFFERS | State::SCISSOR | masks);
            (0..).zip(colours).for_each(|(index, each)| each.view.inner.attach(gl, side, index));
            depth_stencil.iter().for_each(|each| each.view.inner.attach(gl, side, 0));
            gl.draw_buffers(if points.is_empty() { &[glow::NONE] } else { points });
            let status = gl.check_framebuffer_status(side);
            ensure!(status == glow::FRAMEBUFFER_COMPLETE, "GL refuses the pass: {status:#x}");

            (0..).zip(colours).for_each(|(index, each)| clear_colour(gl, index, each));
            if let Some(depth) = depth_stencil.and_then(|each| each.clear_depth) {
                gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[depth]);
            }
            if let Some(stencil) = depth_stencil.and_then(|each| each.clear_stencil) {
                gl.clear_buffer_i32_slice(glow::STENCIL, 0, &[stencil.into()]);
            }
        }
        Ok(())
    }
}

/// # Safety
/// `gl` is current, and has `attachment` as the draw buffer `index`.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "WebGPU does the same")]
unsafe fn clear_colour(gl: &glow::Context, index: u32, attachment: &ColorAttachment) {
    let (Some(to), TextureFormat::Color(format)) =
        (attachment.clear, attachment.view.texture.descriptor().format)
    else {
        return;
    };
    unsafe {
        match format.kind() {
            ScalarKind::Float => gl.clear_buffer_f32_slice(glow::COLOR, index, &to.map(|x| x as _)),
            ScalarKind::Sint => gl.clear_buffer_i32_slice(glow::COLOR, index, &to.map(|x| x as _)),
            ScalarKind::Uint => gl.clear_buffer_u32_slice(glow::COLOR, index, &to.map(|x| x as _)),
        }
    }
}

/// # Safety
/// The encoder's context is current with the pass's attachments bound, and the pass was checked.
unsafe fn run_step(
    gl: &glow::Context,
    encoder: &mut Encoder<'_>,
    step: &Step,
) -> Result<(), DrawError> {
    let count = |range: &Range<u32>| range.end.saturating_sub(range.start);
    match step {
        Step::Pipeline(pipeline) => encoder.set_pipeline(&pipeline.inner),
        Step::BindGroup(index, BindGroup(group), offsets) => {
            encoder.set_bind_group(*index, &group.inner, offsets)?
        }
        Step::VertexBuffer(slot, buffer) => {
            encoder.set_vertex_buffer(*slot, buffer.host.range())?
        }
        Step::IndexBuffer(buffer, format) => {
            encoder.set_index_buffer(buffer.host.range(), *format)?
        }
        // WebGPU's row 0 is GL's row 0, so neither rectangle is flipped.
        Step::Viewport(rectangle, [min, max]) => unsafe {
            let [x, y, width, height] = rectangle.map(u32::cast_signed);
            gl.viewport(x, y, width, height);
            gl.depth_range_f32(*min, *max);
        },
        Step::Scissor(rectangle) => unsafe {
            let [x, y, width, height] = rectangle.map(u32::cast_signed);
            gl.enable(glow::SCISSOR_TEST);
            gl.scissor(x, y, width, height);
        },
        Step::StencilReference(reference) => encoder.set_stencil_reference(*reference),
        Step::BlendConstant(colour) => encoder.set_blend_constant(*colour),
        Step::Draw(vertices, instances) => unsafe {
            encoder.draw(count(vertices), count(instances), vertices.start, instances.start)?
        },
        Step::DrawIndexed(indices, base, instances) => unsafe {
            let (first, first_instance) = (indices.start, instances.start);
            encoder.draw_indexed(count(indices), count(instances), first, *base, first_instance)?
        },
    }
    Ok(())
}
