//! A second set of GL functions for a context, with some replaced through the loader. They count what
//! the crate does, and imitate drivers that we do not have. A browser has no loader.

mod functions;
mod imitation;
mod records;
mod tripwire;

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, c_void};

pub use imitation::{COARSE, Garbling, Loss, Shape};
use stencilblit::{Platform, glow};

use crate::Context;
use crate::pipeline::{Rig, each_device_of};

/// What this thread's replaced functions have seen, and what they should do wrong.
#[derive(Default)]
pub struct Spy {
    /// Live objects by kind and name, with the bytes of their storage.
    pub live: HashMap<(&'static str, u32), usize>,
    pub created: usize,
    pub peak_bytes: usize,
    /// Calls that make the CPU wait for the GPU.
    pub waits: usize,
    /// Writes that let the driver swap in new storage for a buffer.
    pub orphans: usize,
    pub blits: usize,
    pub finishes: usize,
    pub links: usize,
    /// State that must have these values at each draw, and the queries that had others.
    pub settled: Vec<(u32, u32)>,
    pub unsettled: Vec<u32>,
    pub coarse_draws: usize,
    /// With a list, a call beyond core ES 3.0 does nothing but add its caller to it. Queries go through.
    pub beyond_core: Option<Vec<String>>,

    /// Values of `glGetIntegerv`, in place of the driver's own.
    pub limits: Vec<(u32, u32)>,
    /// The extensions that contain one of these are not listed.
    pub hidden_extensions: &'static [&'static str],
    /// The allocation that is this many from now fails.
    pub allocations_left: Option<usize>,
    /// The next draw runs out of memory.
    pub fails_draw: bool,
    /// What every buffer claims as its size.
    pub buffer_size: Option<i64>,
    pub lost: bool,
    pub silent_loss: Option<Loss>,
    /// With a value, the context claims `QCOM_shading_rate`.
    pub shading_rate: Option<u32>,
    pub rejects_shaders: bool,
    pub garbling: Option<Garbling>,
    pub version: Option<&'static CStr>,
    pub renderer: Option<&'static CStr>,

    /// These two are kept only while a test looks, so that the others see no allocation.
    calls: Option<Vec<&'static str>>,
    accesses: Option<Vec<Access>>,
    cost: Cost,
    delayed_clip_control: Option<[u32; 2]>,
    has_drawn_planes: bool,
    /// The source and the destination of the last blit, for [`Garbling::DropsBlitsInARow`].
    last_blit: Option<[(u32, u32); 2]>,
    error: Option<u32>,
    real: HashMap<&'static str, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Barrier(u32),
    /// The buffer's name, and the barrier that would order this after a shader's write to it.
    Buffer(u32, u32),
    /// The same for an image that is copied or read back.
    Image(u32),
    Dispatch,
}

/// The work that GL was given, in units that no clock disturbs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Uploaded, copied, mapped or read back. A texel counts as four.
    pub moved_bytes: usize,
    /// Of direct draws.
    pub vertices: usize,
    /// The storage of all new objects.
    pub allocated_bytes: usize,
    /// The most by which the storage of live objects grew.
    pub peak_bytes: usize,
    /// The most by which their number grew.
    pub peak_objects: usize,
}

thread_local!(static SPY: RefCell<Spy> = RefCell::default());

pub fn with<T>(look: impl FnOnce(&mut Spy) -> T) -> T {
    SPY.with_borrow_mut(look)
}

/// The replaced functions that `work` calls.
pub fn calls(work: impl FnOnce()) -> Vec<&'static str> {
    with(|spy| spy.calls = Some(Vec::new()));
    work();
    with(|spy| spy.calls.take()).unwrap()
}

pub fn count(name: &str, work: impl FnOnce()) -> usize {
    calls(work).into_iter().filter(|each| *each == name).count()
}

/// In order: each memory barrier of `work`, and each use of memory that may need one.
pub fn accesses(work: impl FnOnce()) -> Vec<Access> {
    with(|spy| spy.accesses = Some(Vec::new()));
    work();
    with(|spy| spy.accesses.take()).unwrap()
}

pub fn cost(work: impl FnOnce()) -> Cost {
    let (peak_bytes, peak_objects) = with(|spy| (spy.live.values().sum(), spy.live.len()));
    with(|spy| spy.cost = Cost { peak_bytes, peak_objects, ..Cost::default() });
    work();
    let mut cost = with(|spy| spy.cost);
    cost.peak_bytes -= peak_bytes;
    cost.peak_objects -= peak_objects;
    cost
}

/// As [`each_device`](crate::pipeline::each_device), through the spy that `setup` describes.
pub fn each_device(setup: impl FnOnce(&mut Spy), mut test: impl FnMut(&mut Rig<'_>)) {
    let context = Context::open();
    let (gl, platform) = load(&context, setup);
    each_device_of(&context, &gl, &platform, &mut test);
}

/// A second set of functions for `context`, with the replacements in. It starts a new [`Spy`].
pub fn load(context: &Context, setup: impl FnOnce(&mut Spy)) -> (glow::Context, Platform) {
    with(|spy| {
        *spy = Spy::default();
        setup(spy);
    });
    let loader = |name: &CStr| {
        let real = context.0.proc_address(name);
        let name = name.to_str().unwrap();
        if name == "glShadingRateQCOM" {
            extern "system" fn set(rate: u32) {
                with(|spy| spy.shading_rate = Some(rate));
            }
            return set as *const c_void;
        }
        if real.is_null() {
            return real;
        }
        if let Some(wire) = tripwire::instead_of(name) {
            return wire;
        }
        let core_name =
            name.trim_end_matches("OES").trim_end_matches("EXT").trim_end_matches("KHR");
        let Some((name, replaced)) = functions::replacement(core_name) else { return real };
        with(|spy| spy.real.insert(name, real.expose_provenance()));
        replaced
    };
    unsafe {
        let gl = glow::Context::from_loader_function_cstr(loader);
        let platform = Platform::from_loader(&gl, loader);
        (gl, platform)
    }
}
