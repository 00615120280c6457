//! A GL context with some functions replaced, to count what the blitter does and to make it fail.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_void};

use harness::Context;
use stencilblit::{Platform, glow};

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
    /// In order: each memory barrier's bits, and each use of a buffer by the bit that it needs.
    pub accesses: Vec<Access>,
    /// The largest range of a storage buffer, in place of the driver's own.
    pub storage_block_size: Option<u32>,
    /// The allocation that is this many from now fails.
    pub allocations_left: Option<usize>,
    /// The next draw runs out of memory.
    pub fails_draw: bool,
    /// What every buffer claims as its size.
    pub buffer_size: Option<i64>,
    /// State that must have these values at each draw, and the queries that had others.
    pub settled: Vec<(u32, u32)>,
    pub unsettled: Vec<u32>,
    pub lost: bool,
    pub silent_loss: Option<Loss>,
    pub links: usize,
    /// With a value, the context claims `QCOM_shading_rate`.
    pub shading_rate: Option<u32>,
    pub coarse_draws: usize,
    pub rejects_shaders: bool,
    pub garbling: Option<Garbling>,
    pub version: Option<&'static CStr>,
    pub renderer: Option<&'static CStr>,
    has_drawn_planes: bool,
    error: Option<u32>,
    real: HashMap<&'static str, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Barrier(u32),
    /// The buffer's name, and the barrier that would order this after a shader's write to it.
    Buffer(u32, u32),
    Dispatch,
}

/// Ways for a driver to accept a call and get it wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Garbling {
    /// A stencil-only blit lands one texel to the side.
    BlitShifts,
    /// A stencil-only blit also wipes the depth.
    BlitLosesDepth,
    /// `glReadPixels` of depth or stencil does nothing.
    ReadsNothing,
    /// `glCopyImageSubData` leaves out the last row.
    CopyDropsRow,
    /// Stencil textures are listed, and refused.
    NoStencilTextures,
    /// `glStencilMask` does nothing.
    IgnoresWriteMask,
    /// A discarded fragment writes stencil all the same.
    DiscardStillWrites,
    /// A stencil clear does nothing.
    DropsClears,
    /// Every blit lands one texel to the side.
    EveryBlitShifts,
    /// A range of a storage buffer starts where the buffer does.
    IgnoresRangeStart,
    /// `glDispatchCompute` does nothing.
    DropsDispatches,
    /// A shader's store to a part of a word overwrites all of it.
    StoresWholeWords,
    /// Every `glReadPixels` starts one texel to the side, and no dispatch happens.
    ReadsShift,
    /// Attaching a layer ignores its number, or its mip.
    AttachesLayer0,
    AttachesMip0,
    /// Attaching a renderbuffer larger than one texel does nothing.
    AttachesNoRenderbuffer,
    /// `glCopyImageSubData` does nothing between renderbuffers.
    CopySkipsRenderbuffers,
    /// A blit wider than the small checks does nothing, which is also very fast.
    LargeBlitsDoNothing,
    /// A large blit, or a stencil write by drawing, is right but takes a long time.
    SlowBlits,
    SlowPlanes,
    /// The GPU is slower still at the planes, but a blit holds the thread for all of its time.
    BlitsWait,
}

/// A context that is lost with no GL error, as under `EXT_robustness`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    /// The reset status says so.
    Reported,
    /// The host has consumed the reset status, and only the objects are gone.
    AlreadySeen,
}

/// `SHADING_RATE_2X2_PIXELS_QCOM`
pub const COARSE: u32 = 0x96A9;

thread_local!(static SPY: RefCell<Spy> = RefCell::default());

pub fn with<T>(look: impl FnOnce(&mut Spy) -> T) -> T {
    SPY.with_borrow_mut(look)
}

/// Calls the driver's own function.
macro_rules! real {
    ($name:ident($($value:expr => $kind:ty),*) $(-> $result:ty)?) => {{
        let address = with(|spy| spy.real[stringify!($name)]);
        (unsafe { std::mem::transmute::<usize, extern "system" fn($($kind),*) $(-> $result)?>(address) })($($value),*)
    }};
}

/// Defines replacements. In each body, the closure named first calls the real function.
macro_rules! replace {
    ($($name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)? = |$next:ident| $body:expr;)+) => {
        fn replacement(name: &str) -> Option<(&'static str, *const c_void)> {
            $(if name == stringify!($name) {
                extern "system" fn replaced($($argument: $kind),*) $(-> $result)? {
                    let $next = |$($argument: $kind),*| real!($name($($argument => $kind),*) $(-> $result)?);
                    $body
                }
                return Some((stringify!($name), replaced as *const c_void));
            })+
            None
        }
    };
}

fn born(kind: &'static str, name: u32) -> u32 {
    with(|spy| {
        spy.created += 1;
        spy.live.insert((kind, name), 0);
    });
    name
}

fn generate(kind: &'static str, names: *mut u32, next: impl FnOnce()) {
    if !with(|spy| spy.lost) {
        next();
        born(kind, unsafe { *names });
    }
}

fn delete(kind: &'static str, name: u32, next: impl FnOnce()) {
    assert!(
        with(|spy| spy.live.remove(&(kind, name))).is_some(),
        "deleted {kind} {name}, which is not the blitter's"
    );
    next();
}

fn integer(query: u32) -> u32 {
    // Mesa's ES has no other query for this one.
    if query == glow::CLIP_DISTANCE3 {
        return real!(glIsEnabled(query => u32) -> u8).into();
    }
    let mut value = 0;
    real!(glGetIntegerv(query => u32, &mut value => *mut u32));
    value
}

/// Gives the object that `binding` names its storage, unless this is the allocation that fails.
fn allocate(kind: &'static str, binding: u32, bytes: usize, next: impl FnOnce()) {
    let name = integer(binding);
    let fails = with(|spy| {
        let fails = spy.allocations_left == Some(0);
        spy.allocations_left = spy.allocations_left.and_then(|left| left.checked_sub(1));
        if fails {
            spy.error = Some(glow::OUT_OF_MEMORY);
        } else {
            spy.live.insert((kind, name), bytes);
            spy.peak_bytes = spy.peak_bytes.max(spy.live.values().sum());
        }
        fails
    });
    if !fails {
        next();
    }
}

fn image_bytes(format: u32, size: [u32; 3]) -> usize {
    let texel = match format {
        glow::R8 | glow::R8UI | glow::STENCIL_INDEX8 => 1,
        glow::DEPTH_COMPONENT16 => 2,
        glow::DEPTH32F_STENCIL8 => 8,
        glow::RGBA32UI => 16,
        _ => 4,
    };
    size.iter().map(|&side| side as usize).product::<usize>() * texel
}

fn garbles(how: Garbling) -> bool {
    with(|spy| spy.garbling == Some(how))
}

/// Far longer than any route takes for a timed image, even on a busy machine.
fn dawdle(times: impl Into<u32>) {
    std::thread::sleep(std::time::Duration::from_millis(600) * times.into());
}

fn note(access: Access) {
    // A test that looks makes room first, so that the others see no allocation.
    with(|spy| (spy.accesses.len() < spy.accesses.capacity()).then(|| spy.accesses.push(access)));
}

/// Notes a write of `length` bytes to the unpack buffer.
fn write_to_buffer(length: isize, invalidates_all: bool) {
    let name = integer(glow::PIXEL_UNPACK_BUFFER_BINDING);
    with(|spy| {
        let is_whole = spy.live.get(&("buffer", name)) == Some(&length.cast_unsigned());
        spy.orphans += usize::from(is_whole || invalidates_all);
    });
}

fn wait() {
    with(|spy| spy.waits += 1);
}

replace! {
    glGetIntegerv(query: u32, value: *mut u32) = |next| match with(|spy| spy.storage_block_size) {
        Some(size) if query == glow::MAX_SHADER_STORAGE_BLOCK_SIZE => unsafe { *value = size },
        _ => next(query, value),
    };
    glIsEnabled(capability: u32) -> u8 = |next| next(capability);
    glClearBufferfv(buffer: u32, index: i32, value: *const f32) = |next| next(buffer, index, value);
    glGenTextures(count: i32, names: *mut u32) = |next| generate("texture", names, || next(count, names));
    glGenBuffers(count: i32, names: *mut u32) = |next| generate("buffer", names, || next(count, names));
    glGenFramebuffers(count: i32, names: *mut u32) = |next| generate("framebuffer", names, || next(count, names));
    glGenRenderbuffers(count: i32, names: *mut u32) = |next| generate("renderbuffer", names, || next(count, names));
    glGenSamplers(count: i32, names: *mut u32) = |next| generate("sampler", names, || next(count, names));
    glGenVertexArrays(count: i32, names: *mut u32) = |next| generate("vertex array", names, || next(count, names));
    glCreateProgram() -> u32 = |next| { with(|spy| spy.links += 1); born("program", next()) };
    glCreateShader(stage: u32) -> u32 = |next| born("shader", next(stage));
    glDeleteTextures(count: i32, names: *const u32) = |next| delete("texture", unsafe { *names }, || next(count, names));
    glDeleteBuffers(count: i32, names: *const u32) = |next| delete("buffer", unsafe { *names }, || next(count, names));
    glDeleteFramebuffers(count: i32, names: *const u32) = |next| delete("framebuffer", unsafe { *names }, || next(count, names));
    glDeleteRenderbuffers(count: i32, names: *const u32) = |next| delete("renderbuffer", unsafe { *names }, || next(count, names));
    glDeleteSamplers(count: i32, names: *const u32) = |next| delete("sampler", unsafe { *names }, || next(count, names));
    glDeleteVertexArrays(count: i32, names: *const u32) = |next| delete("vertex array", unsafe { *names }, || next(count, names));
    glDeleteProgram(name: u32) = |next| delete("program", name, || next(name));
    glDeleteShader(name: u32) = |next| delete("shader", name, || next(name));

    glTexStorage2D(target: u32, mips: i32, format: u32, width: u32, height: u32) = |next| {
        let refused = format == glow::STENCIL_INDEX8 && garbles(Garbling::NoStencilTextures);
        let bytes = image_bytes(format, [width, height, 1]);
        allocate("texture", glow::TEXTURE_BINDING_2D, bytes, || next(target, mips, if refused { 0 } else { format }, width, height));
    };
    glTexStorage3D(target: u32, mips: i32, format: u32, width: u32, height: u32, layers: u32) = |next| {
        let bytes = image_bytes(format, [width, height, layers]);
        allocate("texture", glow::TEXTURE_BINDING_2D_ARRAY, bytes, || next(target, mips, format, width, height, layers));
    };
    glRenderbufferStorage(target: u32, format: u32, width: u32, height: u32) = |next| {
        allocate("renderbuffer", glow::RENDERBUFFER_BINDING, image_bytes(format, [width, height, 1]), || next(target, format, width, height));
    };
    glBufferData(target: u32, size: usize, data: *const c_void, usage: u32) = |next| {
        let name = integer(glow::PIXEL_UNPACK_BUFFER_BINDING);
        with(|spy| spy.orphans += usize::from(spy.live[&("buffer", name)] > 0));
        allocate("buffer", glow::PIXEL_UNPACK_BUFFER_BINDING, size, || next(target, size, data, usage));
    };

    glGetError() -> u32 = |next| with(|spy| if spy.lost { Some(glow::CONTEXT_LOST) } else { spy.error.take() }).unwrap_or_else(next);
    glGetString(name: u32) -> *const c_char = |next| {
        let replaced = with(|spy| [(glow::VERSION, spy.version), (glow::RENDERER, spy.renderer)]).into_iter().find(|pair| pair.0 == name);
        let text = replaced.and_then(|pair| pair.1).map_or_else(|| next(name), CStr::as_ptr);
        if with(|spy| spy.silent_loss.is_some()) { std::ptr::null() } else { text }
    };
    glGetGraphicsResetStatus() -> u32 = |next| if with(|spy| spy.silent_loss == Some(Loss::Reported)) { glow::UNKNOWN_CONTEXT_RESET } else { next() };
    glIsSampler(name: u32) -> u8 = |next| if with(|spy| spy.silent_loss.is_some()) { 0 } else { next(name) };
    glGetStringi(name: u32, index: u32) -> *const c_char = |next| match with(|spy| spy.shading_rate) {
        Some(_) if index == 0 => c"GL_QCOM_shading_rate".as_ptr(),
        _ => next(name, index),
    };
    glGetInteger64v(query: u32, value: *mut i64) = |next| match with(|spy| spy.shading_rate) {
        Some(rate) if query == 0x96A4 => unsafe { *value = rate.into() },
        _ => next(query, value),
    };
    glStencilMask(mask: u32) = |next| {
        with(|spy| spy.has_drawn_planes |= mask == 2);
        if mask == 2 && garbles(Garbling::SlowPlanes) {
            let mut viewport = [0_u32; 4];
            real!(glGetIntegerv(glow::VIEWPORT => u32, viewport.as_mut_ptr() => *mut u32));
            dawdle(viewport[2] == 256);
        }
        if !garbles(Garbling::IgnoresWriteMask) {
            next(mask);
        }
    };
    glClearBufferiv(buffer: u32, index: i32, value: *const i32) = |next| if !garbles(Garbling::DropsClears) { next(buffer, index, value) };
    glFramebufferTextureLayer(side: u32, point: u32, texture: u32, mip: i32, layer: i32) = |next| {
        next(side, point, texture, if garbles(Garbling::AttachesMip0) { 0 } else { mip }, if garbles(Garbling::AttachesLayer0) { 0 } else { layer });
    };
    glFramebufferRenderbuffer(side: u32, point: u32, target: u32, name: u32) = |next| {
        let is_large = with(|spy| spy.live.get(&("renderbuffer", name)) != Some(&4));
        next(side, point, target, if is_large && garbles(Garbling::AttachesNoRenderbuffer) { 0 } else { name });
    };
    glShaderSource(shader: u32, count: i32, sources: *const *const c_char, lengths: *const i32) = |next| match with(|spy| spy.rejects_shaders) {
        true => next(shader, 1, &c"#version 300 es\nnot a shader".as_ptr(), std::ptr::null()),
        false if garbles(Garbling::DiscardStillWrites) || garbles(Garbling::StoresWholeWords) => {
            let [from, to] = if garbles(Garbling::StoresWholeWords) { ["== 4294967295u", "!= 0u"] } else { ["discard;", ""] };
            let source = unsafe { std::slice::from_raw_parts((*sources).cast(), (*lengths).try_into().unwrap()) };
            let source = CString::new(String::from_utf8_lossy(source).replace(from, to)).unwrap();
            next(shader, 1, &source.as_ptr(), std::ptr::null())
        }
        false => next(shader, count, sources, lengths),
    };

    glGetBufferParameteri64v(target: u32, query: u32, value: *mut i64) = |next| {
        next(target, query, value);
        with(|spy| spy.buffer_size).into_iter().for_each(|size| unsafe { *value = size });
    };
    glDrawArrays(mode: u32, first: i32, count: i32) = |next| {
        let settled = with(|spy| std::mem::take(&mut spy.settled));
        let unsettled: Vec<_> = settled.iter().filter(|&&(query, value)| integer(query) != value).map(|pair| pair.0).collect();
        with(|spy| {
            spy.settled = settled;
            spy.coarse_draws += usize::from(spy.shading_rate == Some(COARSE));
            spy.unsettled.extend(unsettled);
            spy.error = std::mem::take(&mut spy.fails_draw).then_some(glow::OUT_OF_MEMORY).or(spy.error);
        });
        next(mode, first, count);
    };

    glFinish() = |next| {
        wait();
        with(|spy| spy.finishes += 1);
        dawdle(2 * u32::from(with(|spy| std::mem::take(&mut spy.has_drawn_planes)) && garbles(Garbling::BlitsWait)));
        next()
    };
    glMemoryBarrier(bits: u32) = |next| { note(Access::Barrier(bits)); next(bits) };
    glCopyBufferSubData(read: u32, write: u32, from: isize, to: isize, length: isize) = |next| {
        for query in [glow::PIXEL_UNPACK_BUFFER_BINDING, glow::PIXEL_PACK_BUFFER_BINDING] {
            note(Access::Buffer(integer(query), glow::BUFFER_UPDATE_BARRIER_BIT));
        }
        next(read, write, from, to, length);
    };
    glBindBufferRange(target: u32, index: u32, buffer: u32, start: isize, length: isize) = |next| {
        note(Access::Buffer(buffer, glow::SHADER_STORAGE_BARRIER_BIT));
        next(target, index, buffer, if garbles(Garbling::IgnoresRangeStart) { 0 } else { start }, length);
        // Past either end, a driver may do anything.
        let mut size = 0;
        real!(glGetBufferParameteri64v(target => u32, glow::BUFFER_SIZE => u32, &mut size => *mut i64));
        let most = with(|spy| spy.storage_block_size).map_or(isize::MAX, |most| most.try_into().unwrap());
        assert!(length <= most && start + length <= size.try_into().unwrap(), "{length} bytes from {start} of {size}");
    };
    glDispatchCompute(x: u32, y: u32, z: u32) = |next| {
        note(Access::Dispatch);
        if !garbles(Garbling::DropsDispatches) && !garbles(Garbling::ReadsShift) {
            next(x, y, z);
        }
    };
    glClientWaitSync(sync: *const c_void, flags: u32, timeout: u64) -> u32 = |next| { wait(); next(sync, flags, timeout) };
    glBufferSubData(target: u32, offset: isize, length: isize, data: *const c_void) = |next| {
        write_to_buffer(length, false);
        next(target, offset, length, data);
    };
    glMapBufferRange(target: u32, offset: isize, length: isize, access: u32) -> *mut c_void = |next| {
        wait();
        write_to_buffer(length, access & glow::MAP_INVALIDATE_BUFFER_BIT != 0);
        next(target, offset, length, access)
    };
    glReadPixels(x: i32, y: i32, width: i32, height: i32, format: u32, kind: u32, data: *mut c_void) = |next| {
        if integer(glow::PIXEL_PACK_BUFFER_BINDING) == 0 {
            wait();
        }
        if [glow::RGBA, glow::RED].contains(&format) || !garbles(Garbling::ReadsNothing) {
            next(x + i32::from(garbles(Garbling::ReadsShift)), y, width, height, format, kind, data);
        }
    };
    glBlitFramebuffer(a: i32, b: i32, c: i32, d: i32, e: i32, f: i32, g: i32, h: i32, mask: u32, filter: u32) = |next| {
        with(|spy| spy.blits += 1);
        let stencil_only = mask == glow::STENCIL_BUFFER_BIT;
        let shift = i32::from((stencil_only && garbles(Garbling::BlitShifts)) || garbles(Garbling::EveryBlitShifts));
        let is_large = stencil_only && g - e >= 256;
        dawdle(is_large && (garbles(Garbling::SlowBlits) || garbles(Garbling::BlitsWait)));
        if !(is_large && garbles(Garbling::LargeBlitsDoNothing)) {
            next(a, b, c, d, e + shift, f, g + shift, h, mask, filter);
        }
        if stencil_only && garbles(Garbling::BlitLosesDepth) {
            real!(glClearBufferfv(glow::DEPTH => u32, 0 => i32, &0.5 => *const f32));
        }
    };
    glCopyImageSubData(a: u32, b: u32, c: i32, d: i32, e: i32, f: i32, g: u32, h: u32, i: i32, j: i32, k: i32, l: i32, width: i32, height: i32, layers: i32) = |next| {
        if !([b, h] == [glow::RENDERBUFFER; 2] && garbles(Garbling::CopySkipsRenderbuffers)) {
            next(a, b, c, d, e, f, g, h, i, j, k, l, width, height - i32::from(garbles(Garbling::CopyDropsRow)), layers);
        }
    };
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
        let core_name =
            name.trim_end_matches("OES").trim_end_matches("EXT").trim_end_matches("KHR");
        let Some((name, replaced)) = replacement(core_name).filter(|_| !real.is_null()) else {
            return real;
        };
        with(|spy| spy.real.insert(name, real.expose_provenance()));
        replaced
    };
    unsafe {
        let gl = glow::Context::from_loader_function_cstr(loader);
        let platform = Platform::from_loader(&gl, loader);
        (gl, platform)
    }
}
