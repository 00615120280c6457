//! Lowers the shared vocabulary to GL's fixed-function state.

use glow::HasContext;

use crate::StencilState;

/// Enables or disables a GL capability.
///
/// # Safety
/// `gl` is current, and has the capability.
pub unsafe fn set_enabled(gl: &glow::Context, capability: u32, enabled: bool) {
    unsafe { if enabled { gl.enable(capability) } else { gl.disable(capability) } }
}

/// Turns the stencil test on with `state` and `reference`. Both faces get the same masks and
/// reference, as WebGL requires.
///
/// # Safety
/// `gl` is current.
pub unsafe fn apply_stencil(gl: &glow::Context, state: &StencilState, reference: u8) {
    unsafe {
        gl.enable(glow::STENCIL_TEST);
        gl.stencil_mask(state.write_mask);
        for (side, face) in [(glow::FRONT, state.front), (glow::BACK, state.back)] {
            gl.stencil_func_separate(side, face.compare as u32, reference.into(), state.read_mask);
            gl.stencil_op_separate(
                side,
                face.fail_op as u32,
                face.depth_fail_op as u32,
                face.pass_op as u32,
            );
        }
    }
}
