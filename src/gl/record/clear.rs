//! Clears and invalidates attachments.
//!
//! A tiled GPU keeps the attachments in its own memory while it draws. It loads none that is cleared
//! whole before the first draw, and stores none that is invalidated before the next use.

use glow::HasContext;

use super::Recorder;
use crate::ScalarKind;
use crate::gl::extensions::INVALIDATE;
use crate::gl::int;

/// Tells GL that these attachments of the framebuffer on `side` need be neither stored nor loaded.
///
/// Each comes with whether it is all that its mip holds. Of any other, ANGLE can take the whole mip for
/// uninitialised, and then zero the other layers.
pub fn invalidate(
    recorder: &Recorder,
    side: u32,
    attachments: impl IntoIterator<Item = (u32, bool)>,
) {
    let is_safe = |(_, is_whole_mip): &(u32, bool)| {
        *is_whole_mip || !recorder.context.driver.faults.may_be_angle
    };
    let attachments = attachments.into_iter().filter(is_safe);
    // GL has names for 32 colours, the depth and the stencil.
    let mut points = [glow::NONE; 34];
    let count = points.iter_mut().zip(attachments).map(|(point, (each, _))| *point = each).count();
    if count > 0 && recorder.context.driver.has(INVALIDATE) {
        unsafe { recorder.gl.invalidate_framebuffer(side, &points[..count]) };
    }
}

/// Clears draw buffer `index`, under the caller's scissor and mask.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "WebGPU saturates a clear value too"
)]
pub fn color(recorder: &Recorder, index: u32, kind: ScalarKind, to: [f64; 4]) {
    let (gl, buffer) = (recorder.gl, glow::COLOR);
    unsafe {
        match kind {
            ScalarKind::Float => gl.clear_buffer_f32_slice(buffer, index, &to.map(|x| x as _)),
            ScalarKind::Sint => gl.clear_buffer_i32_slice(buffer, index, &to.map(|x| x as _)),
            ScalarKind::Uint => gl.clear_buffer_u32_slice(buffer, index, &to.map(|x| x as _)),
        }
        if kind != ScalarKind::Float && recorder.context.driver.faults.zeroes_integer_clears {
            gl.flush();
        }
    }
}

/// Clears the aspects that have a value, under the caller's scissor and masks.
pub fn depth_stencil(recorder: &Recorder, depth: Option<f32>, stencil: Option<u8>) {
    let gl = recorder.gl;
    unsafe {
        match (depth, stencil.map(int)) {
            (Some(depth), Some(stencil)) => {
                gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, depth, stencil)
            }
            (Some(depth), None) => gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[depth]),
            (None, Some(stencil)) => gl.clear_buffer_i32_slice(glow::STENCIL, 0, &[stencil]),
            (None, None) => {}
        }
    }
}

/// For clears that no draw follows. zink would put them off, and drop them when any other layer of the
/// texture is overwritten.
pub fn without_draw(recorder: &Recorder) {
    if recorder.context.driver.faults.loses_clears {
        unsafe { recorder.gl.flush() };
    }
}
