//! The functions that are replaced.

use std::ffi::{CStr, CString, c_char, c_void};

use stencilblit::glow;

use super::records::*;
use super::{Access, COARSE, Garbling, Loss, Shape, with};

/// Calls the driver's own function.
macro_rules! real {
    ($name:ident($($value:expr => $kind:ty),*) $(-> $result:ty)?) => {{
        let address = with(|spy| spy.real[stringify!($name)]);
        (unsafe { std::mem::transmute::<usize, extern "system" fn($($kind),*) $(-> $result)?>(address) })($($value),*)
    }};
}

/// Defines replacements that note each call. In each body, the closure named first calls the real function.
macro_rules! replace {
    ($($name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)? = |$next:ident| $body:expr;)+) => {
        pub fn replacement(name: &str) -> Option<(&'static str, *const c_void)> {
            $(if name == stringify!($name) {
                extern "system" fn replaced($($argument: $kind),*) $(-> $result)? {
                    with(|spy| spy.calls.iter_mut().for_each(|all| all.push(stringify!($name))));
                    let $next = |$($argument: $kind),*| real!($name($($argument => $kind),*) $(-> $result)?);
                    $body
                }
                return Some((stringify!($name), replaced as *const c_void));
            })+
            None
        }
    };
}

pub fn integer(query: u32) -> u32 {
    // Mesa's ES has no other query for this one.
    if query == glow::CLIP_DISTANCE3 {
        return real!(glIsEnabled(query => u32) -> u8).into();
    }
    let mut value = 0;
    real!(glGetIntegerv(query => u32, &mut value => *mut u32));
    value
}

/// Where a transfer of `format` happens, if it is asked for at `corner`.
fn placed(corner: [i32; 2], [width, height]: [i32; 2], format: u32) -> [i32; 2] {
    let formats = [glow::DEPTH_COMPONENT, glow::STENCIL_INDEX, glow::DEPTH_STENCIL];
    let is_misplaced = garbles(Garbling::Misplaces(Shape::of(width, height)));
    if is_misplaced && formats.contains(&format) { [0, 0] } else { corner }
}

/// The type and the name of the depth attachment on one side of a blit.
fn depth_attachment(side: u32) -> (u32, u32) {
    let ask = |query| {
        let mut value = 0;
        real!(glGetFramebufferAttachmentParameteriv(side => u32, glow::DEPTH_ATTACHMENT => u32, query => u32, &mut value => *mut u32));
        value
    };
    (ask(glow::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE), ask(glow::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME))
}

/// Whether a blit of `size` fills a texture of the crate's that has four bytes to a texel.
fn fills_texture([width, height]: [i32; 2]) -> bool {
    let (kind, name) = depth_attachment(glow::DRAW_FRAMEBUFFER);
    let bytes = with(|spy| spy.live.get(&("texture", name)).copied());
    kind == glow::TEXTURE && bytes == (4 * width * height).try_into().ok()
}

fn is_second_blit_in_a_row() -> bool {
    let ends @ [from, to] = [glow::READ_FRAMEBUFFER, glow::DRAW_FRAMEBUFFER].map(depth_attachment);
    let last = with(|spy| spy.last_blit.replace(ends));
    from.0 == glow::RENDERBUFFER && last.is_some_and(|last| last[0] != from && last[1] == to)
}

fn garbles(how: Garbling) -> bool {
    with(|spy| spy.garbling == Some(how))
}

/// Far longer than any route takes for a timed image, even on a busy machine.
fn dawdle(times: impl Into<u32>) {
    std::thread::sleep(std::time::Duration::from_millis(600) * times.into());
}

fn limit(query: u32) -> Option<u32> {
    with(|spy| spy.limits.iter().find(|limit| limit.0 == query).map(|limit| limit.1))
}

/// The query that the driver gets in place of `name`.
fn asked(name: u32) -> u32 {
    let is_clip_control = matches!(name, glow::CLIP_ORIGIN | glow::CLIP_DEPTH_MODE);
    if is_clip_control && garbles(Garbling::HidesClipControl) { glow::NONE } else { name }
}

fn offset(units: f32) -> f32 {
    if garbles(Garbling::DoublesPolygonOffset) { 2.0 * units } else { units }
}

/// Notes that a draw under transform feedback reads the buffer of its first attribute.
fn note_capture() {
    if with(|spy| spy.accesses.is_some()) && integer(glow::TRANSFORM_FEEDBACK_ACTIVE) != 0 {
        let mut buffer = 0;
        real!(glGetVertexAttribiv(0 => u32, glow::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING => u32, &mut buffer => *mut u32));
        note(Access::Buffer(buffer, glow::VERTEX_ATTRIB_ARRAY_BARRIER_BIT));
    }
}

replace! {
    glGetIntegerv(query: u32, value: *mut u32) = |next| match limit(query) {
        Some(limit) => unsafe { *value = limit },
        None => next(asked(query), value),
    };
    glGetInteger64i_v(query: u32, index: u32, value: *mut i64) = |next| next(query, index, value);
    glGetFloatv(query: u32, value: *mut f32) = |next| next(query, value);
    glGetVertexAttribiv(index: u32, query: u32, value: *mut u32) = |next| next(index, query, value);
    glGetTexParameteriv(target: u32, query: u32, value: *mut i32) = |next| next(target, query, value);
    glGetTexLevelParameteriv(target: u32, mip: i32, query: u32, value: *mut i32) = |next| next(target, mip, query, value);
    glGetInternalformativ(target: u32, format: u32, query: u32, count: i32, value: *mut i32) = |next| {
        next(target, format, query, count, value);
        if garbles(Garbling::HasOneSample) {
            unsafe { *value = 1 };
        }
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
        let bytes = image_bytes(format, [width, height, if target == glow::TEXTURE_CUBE_MAP { 6 } else { 1 }]);
        allocate("texture", target, bytes, || next(target, mips, if refused { 0 } else { format }, width, height));
    };
    glTexStorage3D(target: u32, mips: i32, format: u32, width: u32, height: u32, layers: u32) = |next| {
        let bytes = image_bytes(format, [width, height, layers]);
        allocate("texture", target, bytes, || next(target, mips, format, width, height, layers));
    };
    glRenderbufferStorage(target: u32, format: u32, width: u32, height: u32) = |next| {
        allocate("renderbuffer", target, image_bytes(format, [width, height, 1]), || next(target, format, width, height));
    };
    glBufferData(target: u32, size: usize, data: *const c_void, usage: u32) = |next| {
        let name = bound(target);
        with(|spy| spy.orphans += usize::from(spy.live[&("buffer", name)] > 0));
        move_bytes(if data.is_null() { 0 } else { size.cast_signed() });
        allocate("buffer", target, size, || next(target, size, data, usage));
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
        _ => {
            let text = next(name, index);
            let listed = unsafe { CStr::from_ptr(text) }.to_string_lossy();
            let is_hidden = with(|spy| spy.hidden_extensions.iter().any(|hidden| listed.contains(hidden)));
            if is_hidden { c"GL_hidden".as_ptr() } else { text }
        }
    };
    glGetInteger64v(query: u32, value: *mut i64) = |next| match with(|spy| spy.shading_rate) {
        Some(rate) if query == 0x96A4 => unsafe { *value = rate.into() },
        _ => match limit(query) {
            Some(limit) => unsafe { *value = limit.into() },
            None => next(asked(query), value),
        },
    };
    glClipControl(origin: u32, depth: u32) = |next| match garbles(Garbling::DelaysClipControl) {
        true => with(|spy| spy.delayed_clip_control = Some([origin, depth])),
        false => next(origin, depth),
    };
    glDepthRangef(near: f32, far: f32) = |next| {
        if let Some([origin, depth]) = with(|spy| spy.delayed_clip_control.take()) {
            real!(glClipControl(origin => u32, depth => u32));
        }
        next(near, far);
    };
    glPolygonOffset(slope: f32, units: f32) = |next| next(slope, offset(units));
    glPolygonOffsetClamp(slope: f32, units: f32, clamp: f32) = |next| next(slope, offset(units), clamp);
    glTexParameteri(target: u32, name: u32, value: i32) = |next| {
        if name != glow::TEXTURE_BASE_LEVEL || !garbles(Garbling::IgnoresBaseLevel) {
            next(target, name, value);
        }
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
            let [from, to] = if garbles(Garbling::StoresWholeWords) { ["~(mask)", "0u"] } else { ["discard;", ""] };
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
        draw(count, 1);
        note_capture();
        next(mode, first, count);
    };
    glDrawArraysInstanced(mode: u32, first: i32, count: i32, instances: i32) = |next| {
        draw(count, instances);
        note_capture();
        next(mode, first, count, instances);
    };
    glDrawElementsInstanced(mode: u32, count: i32, kind: u32, offset: usize, instances: i32) = |next| {
        draw(count, instances);
        next(mode, count, kind, offset, instances);
    };
    glVertexAttribIPointer(index: u32, size: i32, kind: u32, stride: i32, offset: usize) = |next| {
        // Few GPUs have three shorts as a format, so ANGLE converts all the rest of the buffer.
        if (size, kind) == (3, glow::UNSIGNED_SHORT) {
            let name = bound(glow::ARRAY_BUFFER);
            move_bytes(with(|spy| spy.live[&("buffer", name)].saturating_sub(offset)).cast_signed());
        }
        next(index, size, kind, stride, offset);
    };
    glGetFramebufferAttachmentParameteriv(side: u32, point: u32, query: u32, value: *mut u32) = |next| next(side, point, query, value);
    glBeginTransformFeedback(mode: u32) = |next| next(mode);

    glFinish() = |next| {
        wait();
        with(|spy| spy.finishes += 1);
        dawdle(2 * u32::from(with(|spy| std::mem::take(&mut spy.has_drawn_planes)) && garbles(Garbling::BlitsWait)));
        next()
    };
    glMemoryBarrier(bits: u32) = |next| { note(Access::Barrier(bits)); next(bits) };
    glCopyBufferSubData(read: u32, write: u32, from: isize, to: isize, length: isize) = |next| {
        for target in [read, write] {
            note(Access::Buffer(bound(target), glow::BUFFER_UPDATE_BARRIER_BIT));
        }
        move_bytes(length);
        next(read, write, from, to, length);
    };
    glBindBufferRange(target: u32, index: u32, buffer: u32, start: isize, length: isize) = |next| {
        if target != glow::SHADER_STORAGE_BUFFER {
            return next(target, index, buffer, start, length);
        }
        note(Access::Buffer(buffer, glow::SHADER_STORAGE_BARRIER_BIT));
        next(target, index, buffer, if garbles(Garbling::IgnoresRangeStart) { 0 } else { start }, length);
        // Past either end, a driver may do anything.
        let mut size = 0;
        real!(glGetBufferParameteri64v(target => u32, glow::BUFFER_SIZE => u32, &mut size => *mut i64));
        let most = limit(glow::MAX_SHADER_STORAGE_BLOCK_SIZE).map_or(isize::MAX, |most| most.try_into().unwrap());
        assert!(length <= most && start + length <= size.try_into().unwrap(), "{length} bytes from {start} of {size}");
    };
    glDispatchCompute(x: u32, y: u32, z: u32) = |next| {
        note(Access::Dispatch);
        if !garbles(Garbling::DropsDispatches) && !garbles(Garbling::ReadsShift) {
            next(x, y, z);
        }
    };
    glDispatchComputeIndirect(offset: isize) = |next| { note(Access::Dispatch); next(offset) };
    glClientWaitSync(sync: *const c_void, flags: u32, timeout: u64) -> u32 = |next| { wait(); next(sync, flags, timeout) };
    glBufferSubData(target: u32, offset: isize, length: isize, data: *const c_void) = |next| {
        write_to_buffer(target, length, false);
        next(target, offset, length, data);
    };
    glMapBufferRange(target: u32, offset: isize, length: isize, access: u32) -> *mut c_void = |next| {
        wait();
        write_to_buffer(target, length, access & glow::MAP_INVALIDATE_BUFFER_BIT != 0);
        next(target, offset, length, access)
    };
    glTexSubImage2D(target: u32, mip: i32, x: i32, y: i32, width: i32, height: i32, format: u32, kind: u32, data: *const c_void) = |next| {
        move_texels([width, height, 1]);
        with(|spy| spy.last_blit = None);
        let [x, y] = placed([x, y], [width, height], format);
        next(target, mip, x, y, width, height, format, kind, data);
    };
    glTexSubImage3D(target: u32, mip: i32, x: i32, y: i32, z: i32, width: i32, height: i32, layers: i32, format: u32, kind: u32, data: *const c_void) = |next| {
        move_texels([width, height, layers]);
        let [x, y] = placed([x, y], [width, height], format);
        next(target, mip, x, y, z, width, height, layers, format, kind, data);
    };
    glReadPixels(x: i32, y: i32, width: i32, height: i32, format: u32, kind: u32, data: *mut u8) = |next| {
        let is_to_memory = bound(glow::PIXEL_PACK_BUFFER) == 0;
        if is_to_memory {
            wait();
        }
        note(Access::Image(glow::FRAMEBUFFER_BARRIER_BIT));
        move_texels([width, height, 1]);
        let [x, y] = placed([x, y], [width, height], format);
        if [glow::RGBA, glow::RED].contains(&format) || !garbles(Garbling::ReadsNothing) {
            next(x + i32::from(garbles(Garbling::ReadsShift)), y, width, height, format, kind, data);
        }
        if is_to_memory && garbles(Garbling::DrawsWrongly) {
            unsafe { *data ^= 0x80 };
        }
    };
    glBlitFramebuffer(a: i32, b: i32, c: i32, d: i32, e: i32, f: i32, g: i32, h: i32, mask: u32, filter: u32) = |next| {
        with(|spy| spy.blits += 1);
        note(Access::Image(glow::FRAMEBUFFER_BARRIER_BIT));
        move_texels([g - e, h - f, 1]);
        let stencil_only = mask == glow::STENCIL_BUFFER_BIT;
        let shift = i32::from((stencil_only && garbles(Garbling::BlitShifts)) || garbles(Garbling::EveryBlitShifts));
        let is_large = stencil_only && g - e >= 256;
        dawdle(is_large && (garbles(Garbling::SlowBlits) || garbles(Garbling::BlitsWait)));
        let size @ [width, height] = [c - a, d - b];
        let is_misplaced = garbles(Garbling::MisplacesFillingBlits) && fills_texture(size);
        let [a, b] = if is_misplaced { [0, 0] } else { placed([a, b], size, glow::DEPTH_STENCIL) };
        let is_dropped = (is_large && garbles(Garbling::LargeBlitsDoNothing))
            || (garbles(Garbling::DropsBlitsInARow) && is_second_blit_in_a_row());
        if !is_dropped {
            next(a, b, a + width, b + height, e + shift, f, g + shift, h, mask, filter);
        }
        if stencil_only && garbles(Garbling::BlitLosesDepth) {
            real!(glClearBufferfv(glow::DEPTH => u32, 0 => i32, &0.5 => *const f32));
        }
    };
    glCopyImageSubData(a: u32, b: u32, c: i32, d: i32, e: i32, f: i32, g: u32, h: u32, i: i32, j: i32, k: i32, l: i32, width: i32, height: i32, layers: i32) = |next| {
        note(Access::Image(glow::TEXTURE_UPDATE_BARRIER_BIT));
        move_texels([width, height, layers]);
        if !([b, h] == [glow::RENDERBUFFER; 2] && garbles(Garbling::CopySkipsRenderbuffers)) {
            next(a, b, c, d, e, f, g, h, i, j, k, l, width, height - i32::from(garbles(Garbling::CopyDropsRow)), layers);
        }
    };
}
