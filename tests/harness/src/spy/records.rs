//! What the replaced functions note in the [`Spy`](super::Spy).

use stencilblit::glow;

use super::functions::integer;
use super::{Access, with};

pub fn born(kind: &'static str, name: u32) -> u32 {
    with(|spy| {
        spy.created += 1;
        spy.live.insert((kind, name), 0);
        spy.cost.peak_objects = spy.cost.peak_objects.max(spy.live.len());
    });
    name
}

pub fn generate(kind: &'static str, names: *mut u32, next: impl FnOnce()) {
    if !with(|spy| spy.lost) {
        next();
        born(kind, unsafe { *names });
    }
}

pub fn delete(kind: &'static str, name: u32, next: impl FnOnce()) {
    assert!(
        with(|spy| spy.live.remove(&(kind, name))).is_some(),
        "deleted {kind} {name}, which was not made through the spy"
    );
    next();
}

/// The name of the object on `target`.
pub fn bound(target: u32) -> u32 {
    use glow::*;
    integer(match target {
        ARRAY_BUFFER => ARRAY_BUFFER_BINDING,
        COPY_READ_BUFFER | COPY_WRITE_BUFFER => target,
        DISPATCH_INDIRECT_BUFFER => DISPATCH_INDIRECT_BUFFER_BINDING,
        DRAW_INDIRECT_BUFFER => DRAW_INDIRECT_BUFFER_BINDING,
        ELEMENT_ARRAY_BUFFER => ELEMENT_ARRAY_BUFFER_BINDING,
        PIXEL_PACK_BUFFER => PIXEL_PACK_BUFFER_BINDING,
        PIXEL_UNPACK_BUFFER => PIXEL_UNPACK_BUFFER_BINDING,
        RENDERBUFFER => RENDERBUFFER_BINDING,
        SHADER_STORAGE_BUFFER => SHADER_STORAGE_BUFFER_BINDING,
        TEXTURE_2D => TEXTURE_BINDING_2D,
        TEXTURE_2D_ARRAY => TEXTURE_BINDING_2D_ARRAY,
        TEXTURE_3D => TEXTURE_BINDING_3D,
        TEXTURE_CUBE_MAP => TEXTURE_BINDING_CUBE_MAP,
        TEXTURE_CUBE_MAP_ARRAY => TEXTURE_BINDING_CUBE_MAP_ARRAY,
        TRANSFORM_FEEDBACK_BUFFER => TRANSFORM_FEEDBACK_BUFFER_BINDING,
        UNIFORM_BUFFER => UNIFORM_BUFFER_BINDING,
        _ => panic!("the spy knows no target {target:#06x}"),
    })
}

/// Gives the object on `target` its storage, unless this is the allocation that fails.
pub fn allocate(kind: &'static str, target: u32, bytes: usize, next: impl FnOnce()) {
    let name = bound(target);
    let fails = with(|spy| {
        let fails = spy.allocations_left == Some(0);
        spy.allocations_left = spy.allocations_left.and_then(|left| left.checked_sub(1));
        if fails {
            spy.error = Some(glow::OUT_OF_MEMORY);
        } else {
            spy.live.insert((kind, name), bytes);
            let live_bytes = spy.live.values().sum();
            spy.peak_bytes = spy.peak_bytes.max(live_bytes);
            spy.cost.peak_bytes = spy.cost.peak_bytes.max(live_bytes);
            spy.cost.allocated_bytes += bytes;
        }
        fails
    });
    if !fails {
        next();
    }
}

pub fn image_bytes(format: u32, size: [u32; 3]) -> usize {
    let texel = match format {
        glow::R8 | glow::R8UI | glow::STENCIL_INDEX8 => 1,
        glow::DEPTH_COMPONENT16 => 2,
        glow::DEPTH32F_STENCIL8 => 8,
        glow::RGBA32UI => 16,
        _ => 4,
    };
    size.iter().map(|&side| side as usize).product::<usize>() * texel
}

pub fn note(access: Access) {
    with(|spy| spy.accesses.iter_mut().for_each(|all| all.push(access)));
}

/// Notes a write of `length` bytes to the buffer on `target`.
pub fn write_to_buffer(target: u32, length: isize, invalidates_all: bool) {
    let name = bound(target);
    with(|spy| {
        let is_whole = spy.live.get(&("buffer", name)) == Some(&length.cast_unsigned());
        spy.orphans += usize::from(is_whole || invalidates_all);
    });
    move_bytes(length);
}

pub fn move_bytes(length: isize) {
    with(|spy| spy.cost.moved_bytes += length.unsigned_abs());
}

pub fn move_texels(size: [i32; 3]) {
    move_bytes(4 * size.iter().map(|&side| side as isize).product::<isize>());
}

pub fn draw(count: i32, instances: i32) {
    let [count, instances] = [count, instances].map(|each| each.unsigned_abs() as usize);
    with(|spy| spy.cost.vertices += count * instances);
}

pub fn wait() {
    with(|spy| spy.waits += 1);
}
