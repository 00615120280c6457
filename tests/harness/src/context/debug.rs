//! The errors that KHR_debug reports. WebGL2 has no such log.

use crate::Context;

#[cfg(target_family = "wasm")]
pub fn errors_during(_: &Context, work: impl FnOnce()) -> Vec<String> {
    work();
    Vec::new()
}

/// The errors that the driver logs during `work`. This loads the `KHR` functions itself, because
/// glow prefers the core names, which ANGLE refuses on ES 3.1.
#[cfg(not(target_family = "wasm"))]
pub fn errors_during(context: &Context, work: impl FnOnce()) -> Vec<String> {
    use std::ptr::{null, null_mut as none};

    use stencilblit::glow::{self, HasContext};

    type Control = extern "system" fn(u32, u32, u32, i32, *const u32, u8);
    type Log = extern "system" fn(
        u32,
        i32,
        *mut u32,
        *mut u32,
        *mut u32,
        *mut u32,
        *mut i32,
        *mut u8,
    ) -> u32;
    let gl = context.gl();
    assert!(gl.supports_debug(), "the tests need KHR_debug");
    let control: Control =
        unsafe { std::mem::transmute(context.0.proc_address(c"glDebugMessageControlKHR")) };
    let log: Log =
        unsafe { std::mem::transmute(context.0.proc_address(c"glGetDebugMessageLogKHR")) };
    control(glow::DONT_CARE, glow::DONT_CARE, glow::DONT_CARE, 0, null(), 0);
    control(glow::DONT_CARE, glow::DEBUG_TYPE_ERROR, glow::DONT_CARE, 0, null(), 1);

    unsafe { gl.enable(glow::DEBUG_OUTPUT) };
    work();
    unsafe { gl.disable(glow::DEBUG_OUTPUT) };
    let next = || {
        let mut text = [0; 4096];
        let found = log(
            1,
            crate::int(text.len()),
            none(),
            none(),
            none(),
            none(),
            none(),
            text.as_mut_ptr(),
        );
        (found == 1).then(|| {
            std::ffi::CStr::from_bytes_until_nul(&text).unwrap().to_string_lossy().into_owned()
        })
    };
    std::iter::from_fn(next).collect()
}
