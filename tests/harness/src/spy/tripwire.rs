//! Catches a call to any function that core ES 3.0 lacks, without knowing each one's signature.

use std::backtrace::Backtrace;
use std::ffi::c_void;

use super::with;

/// Whether the host has left an extension's state can only be learnt by asking.
const QUERIES: [&str; 2] = ["glGet", "glIs"];

pub fn instead_of(name: &str) -> Option<*const c_void> {
    let is_allowed = || {
        include_str!("core_es30.txt").split_whitespace().any(|core| core == name)
            // Desktop GL 3.3 has no `glDepthRangef`.
            || name == "glDepthRange"
            || QUERIES.iter().any(|query| name.starts_with(query))
    };
    (with(|spy| spy.beyond_core.is_some()) && !is_allowed()).then_some(trip as *const c_void)
}

/// On every 64-bit target the caller removes the arguments, so this can ignore them.
extern "system" fn trip() -> usize {
    let trace = Backtrace::force_capture().to_string();
    let frames = trace.lines().filter(|line| !line.trim_start().starts_with("at "));
    let after = frames.skip_while(|line| !line.contains("tripwire::trip")).skip(1);
    let caller = after.take(2).map(str::trim).collect::<Vec<_>>().join(" ");
    with(|spy| spy.beyond_core.get_or_insert_default().push(caller));
    0
}
