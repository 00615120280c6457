//! Checks the counts of an indirect dispatch on the GPU. Past its limit, GL may do anything.

use glow::HasContext;

use super::{Recorder, Result, buffers, draw, reuse};
use crate::gl::int;
use crate::shaders;

/// The size of the three counts.
pub const BYTES: u32 = 12;

/// Gives a buffer of ours that a shader has filled with the counts at `offset` of `source`, or with zeros if
/// any is past `limit`. They end below 2^31. The caller owns the program and the storage bindings.
pub fn within(
    recorder: &mut Recorder,
    (source, offset): (glow::Buffer, u32),
    limit: u32,
) -> Result<glow::Buffer> {
    let program = recorder.program(match recorder.context.driver.desktop_glsl {
        Some(_) => &shaders::COUNTS_DESKTOP_CS_CHECK,
        None => &shaders::COUNTS_CS_CHECK,
    })?;
    let (gl, target) = (recorder.gl, glow::SHADER_STORAGE_BUFFER);
    let checked = match reuse::held_buffer(recorder, target, 0) {
        Some((checked, _)) => checked,
        None => reuse::renew_held(recorder, (target, 0), BYTES, &[])?,
    };
    let lead = offset % recorder.context.driver.limits.storage_alignment.value.max(4);
    // Whoever wrote the counts has allowed for a command to read them, and not for a shader.
    buffers::barrier(recorder, glow::ALL_BARRIER_BITS);
    unsafe {
        gl.use_program(Some(program.raw));
        gl.bind_buffer_range(target, 0, Some(source), int(offset - lead), int(lead + BYTES));
        gl.bind_buffer_range(target, 1, Some(checked), 0, int(BYTES));
    }
    draw::dispatch(recorder, &program, [lead / 4, limit, 0, 0], [1, 1]);
    Ok(checked)
}
