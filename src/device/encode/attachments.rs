//! The framebuffer of a render pass: attach, clear, resolve and discard.
//!
//! A tiled GPU keeps the attachments in its own memory while it draws. It loads none that is cleared
//! whole before the first draw, and stores none that is invalidated before the next use.

use glow::HasContext;

use super::Encoder;
use crate::device::DrawError;
use crate::device::context::Context;
use crate::device::emulate::texel_copy::{Route, check_framebuffer};
use crate::device::lower::sources::Need;
use crate::gl::{self, int, invalidate};
use crate::webgpu::{
    ColorAttachment, DepthStencilAttachment, LoadOp, Operations, RenderPass, ScalarKind, StoreOp,
    TextureFormat, TextureView, Unsupported,
};

/// Refuses a pass that this context cannot draw into.
pub fn admit(context: Context<'_>, pass: &RenderPass) -> Result<(), Unsupported> {
    let capabilities = context.capabilities;
    for (index, ColorAttachment { view, operations, .. }) in pass.colors() {
        capabilities.limits.draw_buffers.admit(index + 1)?;
        let texture = &view.texture.descriptor;
        view.format
            .color()
            .map_or(Ok(()), |each| capabilities.check_attachment(each, texture.samples))?;
        if view.changes_format()
            && (operations.load == LoadOp::Load || operations.store == StoreOp::Store)
        {
            Route::choose(capabilities, texture, view.format)?;
        }
    }
    Ok(())
}

/// Binds a framebuffer with the attachments, which the encoder deletes when it finishes.
///
/// # Safety
/// The encoder's context is current and has admitted the pass, whose textures are alive.
pub unsafe fn attach(encoder: &mut Encoder<'_>, pass: &RenderPass) -> Result<(), DrawError> {
    let (gl, side) = (encoder.gl, glow::FRAMEBUFFER);
    let count = pass.colors().last().map_or(1, |(index, _)| index as usize + 1);
    // No context has more draw buffers than there are names for attachment points.
    let mut draw_buffers = [glow::NONE; 32];
    unsafe {
        let framebuffer = gl.create_framebuffer().map_err(DrawError::NoObject)?;
        encoder.device.framebuffer = Some(framebuffer);
        gl.bind_framebuffer(side, Some(framebuffer));
        for (index, ColorAttachment { view, depth_slice, operations, .. }) in pass.colors() {
            // A copy of a 3D view has the other slices too.
            let is_read = operations.load == LoadOp::Load || depth_slice.is_some();
            let view = in_own_format(encoder, view, is_read)?;
            let (image, point) =
                ((view.texture.raw, view.texture.gl_target()), view.format.attachment(index));
            let layer = depth_slice.unwrap_or(view.layers.start);
            gl::attach(gl, side, point, image, view.mips.start, layer);
            draw_buffers[index as usize] = point;
        }
        pass.depth_stencil().inspect(|each| each.view.attach(gl, side, 0));
        gl.draw_buffers(&draw_buffers[..count]);
        // Before 4.1, desktop GL wants an attachment for the read buffer too.
        gl.read_buffer(draw_buffers[count - 1]);
        // For every viewport, or Mesa could drop a context's first draw: see `gl::faults`.
        gl.disable(glow::SCISSOR_TEST);
        check_framebuffer(gl, side)
    }
}

/// The view, or a stand-in if it shows its texture in another format.
///
/// # Safety
/// As for [`attach`].
unsafe fn in_own_format(
    encoder: &mut Encoder<'_>,
    view: &TextureView,
    is_read: bool,
) -> Result<TextureView, DrawError> {
    match view.changes_format() {
        true => unsafe { encoder.device.stand_in(encoder.gl, (view, Need::Attachment), is_read) },
        false => Ok(view.clone()),
    }
}

/// The operations on what GL holds. Where a stencil is kept beside a depth that WebGPU does not see,
/// that depth goes along with it, so that it need not be loaded or stored either.
fn depth_and_stencil(pass: &RenderPass) -> (Option<Operations<f32>>, Option<Operations<u32>>) {
    let Some(&DepthStencilAttachment { ref view, depth, stencil }) = pass.depth_stencil() else {
        return (None, None);
    };
    match view.format {
        TextureFormat::DepthStencil(format, storage)
            if storage.is_packed() && !format.has_depth() =>
        {
            let follow = |Operations { load, store }| Operations {
                load: if load == LoadOp::Load { LoadOp::Load } else { LoadOp::Clear(0.0) },
                store,
            };
            (stencil.map(follow), stencil)
        }
        _ => (depth, stencil),
    }
}

/// # Safety
/// The encoder's context is current, with the framebuffer of [`attach`] bound. No pipeline has been applied since.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "WebGPU saturates a clear value too"
)]
pub unsafe fn clear(encoder: &Encoder<'_>, pass: &RenderPass) {
    let (gl, driver) = (encoder.gl, &encoder.device.driver);
    let (depth, stencil) = depth_and_stencil(pass);
    let depth = depth.and_then(Operations::clear_value);
    let stencil = stencil.and_then(Operations::clear_value).map(|to| int(to & 0xFF));
    let colors = pass.colors().filter(|(_, each)| each.operations.load != LoadOp::Load);
    let colors = colors.map(|(index, _)| glow::COLOR_ATTACHMENT0 + index);
    let tests = [depth.map(|_| glow::DEPTH_ATTACHMENT), stencil.map(|_| glow::STENCIL_ATTACHMENT)];
    unsafe {
        // ANGLE can believe that an image is still clear after a draw, and skip a clear to the same
        // value. Invalidating makes it forget.
        invalidate(gl, driver, glow::READ_FRAMEBUFFER, colors.chain(tests.into_iter().flatten()));
        gl.color_mask(true, true, true, true);
        gl.depth_mask(true);
        gl.stencil_mask(u32::MAX);
        for (index, ColorAttachment { view, operations, .. }) in pass.colors() {
            let Some((to, format)) = operations.clear_value().zip(view.format.color()) else {
                continue;
            };
            match format.kind() {
                ScalarKind::Float => {
                    gl.clear_buffer_f32_slice(glow::COLOR, index, &to.map(|x| x as _))
                }
                ScalarKind::Sint => {
                    gl.clear_buffer_i32_slice(glow::COLOR, index, &to.map(|x| x as _))
                }
                ScalarKind::Uint => {
                    gl.clear_buffer_u32_slice(glow::COLOR, index, &to.map(|x| x as _))
                }
            }
        }
        match (depth, stencil) {
            (Some(depth), Some(stencil)) => {
                gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, depth, stencil)
            }
            (Some(depth), None) => gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[depth]),
            (None, Some(stencil)) => gl.clear_buffer_i32_slice(glow::STENCIL, 0, &[stencil]),
            (None, None) => {}
        }
    }
}

/// Resolves, discards, and gives the host's textures what was drawn into copies of them.
///
/// # Safety
/// As for [`attach`], whose framebuffer is bound.
pub unsafe fn store(encoder: &mut Encoder<'_>, pass: &RenderPass) -> Result<(), DrawError> {
    let (gl, (depth, stencil)) = (encoder.gl, depth_and_stencil(pass));
    let discarded = || pass.colors().filter(|(_, each)| each.operations.store == StoreOp::Discard);
    let colors = |is_resolved: bool| {
        let chosen =
            discarded().filter(move |(_, each)| each.resolve_target.is_some() == is_resolved);
        chosen.map(|(index, _)| glow::COLOR_ATTACHMENT0 + index)
    };
    let tests = [
        (glow::DEPTH_ATTACHMENT, depth.map(|each| each.store)),
        (glow::STENCIL_ATTACHMENT, stencil.map(|each| each.store)),
    ];
    let tests = tests.into_iter().filter(|(_, store)| *store == Some(StoreOp::Discard));
    unsafe {
        encoder.device.driver.platform.set_scissor_test(gl, false);
        // A resolve may end the pass in the driver, so what it does not read is discarded first.
        invalidate(
            gl,
            &encoder.device.driver,
            glow::READ_FRAMEBUFFER,
            colors(false).chain(tests.map(|(point, _)| point)),
        );
        for (index, attachment) in pass.colors() {
            attachment
                .resolve_target
                .as_ref()
                .map_or(Ok(()), |to| resolve(encoder, pass, index, to))?;
        }
        invalidate(gl, &encoder.device.driver, glow::READ_FRAMEBUFFER, colors(true));
        let is_discarded = |view: &TextureView| discarded().any(|(_, each)| each.view == *view);
        // A 3D view can be attached at several slices, and only some of them discarded.
        let is_kept = |view: &TextureView| view.as_texture().size[2] > 1 || !is_discarded(view);
        encoder.device.write_back(gl, |view, need| need == Need::Attachment && is_kept(view))
    }
}

/// # Safety
/// As for [`store`].
unsafe fn resolve(
    encoder: &mut Encoder<'_>,
    pass: &RenderPass,
    index: u32,
    target: &TextureView,
) -> Result<(), DrawError> {
    let (gl, side) = (encoder.gl, glow::DRAW_FRAMEBUFFER);
    unsafe {
        let target = in_own_format(encoder, target, false)?;
        encoder.device.scratch.bind_temporary_framebuffer(gl, side)?;
        target.attach(gl, side, 0);
        gl.read_buffer(glow::COLOR_ATTACHMENT0 + index);
        gl::blit(gl, [[0, 0]; 2], pass.size(), glow::COLOR_BUFFER_BIT);
        encoder.device.scratch.delete_temporaries(gl);
    }
    Ok(())
}
