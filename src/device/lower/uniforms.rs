//! The uniforms that translation adds to a program, and their values for a draw.
//!
//! Bind groups and render passes know the values. GL is asked only for a host that fills the slots
//! or sets the depth range itself.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glow::HasContext;

use super::groups::Groups;
use super::sources::Source;
use crate::gl::extensions::TEXTURE_VIEW;
use crate::gl::record::Recorder;
use crate::gl::record::attach::flat_target;
use crate::shader::translate::{Query, Slots};
use crate::webgpu::SlotKind;

#[derive(Debug)]
pub struct Uniforms {
    first_instance: Option<Uniform>,
    hidden: Vec<(Uniform, Query)>,
}

/// With the value that the program has, which GL starts at 0 and only we change.
#[derive(Debug)]
struct Uniform(glow::UniformLocation, AtomicU32);

impl Uniform {
    fn set(&self, recorder: &Recorder, value: u32) {
        if self.1.load(Relaxed) != value {
            self.1.store(value, Relaxed);
            unsafe { recorder.gl.uniform_1_u32(Some(&self.0), value) };
        }
    }
}

impl Uniforms {
    pub fn locate(recorder: &Recorder, program: glow::Program, slots: &Slots) -> Self {
        let locate = |name: &str| {
            Some(Uniform(
                unsafe { recorder.gl.get_uniform_location(program, name) }?,
                AtomicU32::new(0),
            ))
        };
        let hidden = slots.hidden.iter();
        Self {
            first_instance: locate(naga::back::glsl::FIRST_INSTANCE_BINDING),
            hidden: hidden.filter_map(|(name, query)| Some((locate(name)?, *query))).collect(),
        }
    }

    /// `known` gives the answers that need no question to GL. The program is in use, and its slots
    /// are filled.
    pub fn send(
        &self,
        recorder: &Recorder,
        first_instance: u32,
        known: impl Fn(Query) -> Option<u32>,
    ) {
        self.first_instance.iter().for_each(|uniform| uniform.set(recorder, first_instance));
        for &(ref uniform, query) in &self.hidden {
            uniform.set(recorder, known(query).unwrap_or_else(|| ask(recorder, query)));
        }
    }
}

/// The answer that the bind groups have.
pub fn from_groups(
    recorder: &Recorder,
    query: Query,
    sources: &[Source],
    groups: &Groups,
) -> Option<u32> {
    let in_slot = |index, is_kind: fn(SlotKind) -> bool| {
        sources.iter().find(|source| source.slot.index == index && is_kind(source.slot.kind))
    };
    let texture = |unit| in_slot(unit, |kind| matches!(kind, SlotKind::Texture { .. }));
    let view = |unit| texture(unit)?.view(groups);
    match query {
        Query::Depth(_) | Query::Fit(_) | Query::SkippedVertices | Query::Fetched(..) => None,
        Query::ArrayLength { buffer, offset, stride } => {
            let range =
                groups.range(in_slot(buffer, |kind| kind == SlotKind::StorageBuffer)?.at)?;
            Some(array_length(range.size, offset, stride))
        }
        Query::Levels(unit, _) => view(unit).map(|view| view.mips.end - view.mips.start),
        Query::Samples(unit) => view(unit).map(|view| view.texture.descriptor.samples),
        Query::AddressModes(unit, _) => groups.address_modes(texture(unit)?.sampler?, |sampler| {
            address_modes(|name| unsafe { recorder.gl.get_sampler_parameter_i32(sampler, name) })
        }),
    }
}

fn address_modes(parameter: impl Fn(u32) -> i32) -> u32 {
    (parameter(glow::TEXTURE_WRAP_S) | parameter(glow::TEXTURE_WRAP_T) << 16).cast_unsigned()
}

/// The elements of a runtime-sized array, at `offset` in a range of `size` bytes.
pub fn array_length(size: impl TryInto<i64>, offset: u32, stride: u32) -> u32 {
    let size = size.try_into().unwrap_or(i64::MAX);
    count((size - i64::from(offset)) / i64::from(stride))
}

/// No count is below 1, because the shader clamps indices to one less.
fn count(count: i64) -> u32 {
    count.max(1).try_into().unwrap_or(u32::MAX)
}

fn ask(recorder: &Recorder, query: Query) -> u32 {
    let gl = recorder.gl;
    match query {
        Query::Fit(_) | Query::SkippedVertices | Query::Fetched(..) => 0,
        Query::Depth(end) => {
            let mut range = [0.0; 2];
            unsafe { gl.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut range) };
            range[end].to_bits()
        }
        Query::ArrayLength { buffer, offset, stride } => {
            array_length(storage_size(recorder, buffer), offset, stride)
        }
        Query::Levels(unit, dimension) => {
            count(on_unit(recorder, unit, || levels(recorder, dimension.gl_target(1))))
        }
        Query::AddressModes(unit, dimension) => on_unit(recorder, unit, || {
            address_modes(|name| unsafe {
                let of_texture = || gl.get_tex_parameter_i32(dimension.gl_target(1), name);
                recorder.context.platform.sampler_parameter(gl, name).unwrap_or_else(of_texture)
            })
        }),
        Query::Samples(unit) => unsafe {
            let (target, name) = (glow::TEXTURE_2D_MULTISAMPLE, glow::TEXTURE_SAMPLES);
            count(
                on_unit(recorder, unit, || gl.get_tex_level_parameter_i32(target, 0, name)).into(),
            )
        },
    }
}

/// How many levels the texture on `target` shows.
fn levels(recorder: &Recorder, target: u32) -> i64 {
    let (gl, driver) = (recorder.gl, &recorder.context.driver);
    let get = |name| i64::from(unsafe { gl.get_tex_parameter_i32(target, name) });
    let (base, max) = (get(glow::TEXTURE_BASE_LEVEL), get(glow::TEXTURE_MAX_LEVEL));
    // For a view, `IMMUTABLE_LEVELS` counts those of the texture under it. Desktop GL got both late.
    let allocated = match (driver.has_state_of(TEXTURE_VIEW), driver.is_desktop) {
        (true, _) => Some(get(glow::TEXTURE_VIEW_NUM_LEVELS)).filter(|levels| *levels > 0),
        (false, false) => Some(get(glow::TEXTURE_IMMUTABLE_LEVELS)).filter(|levels| *levels > 0),
        (false, true) => first_missing_level(recorder, target, base),
    };
    (max + 1).min(allocated.unwrap_or(i64::MAX)) - base
}

/// Only desktop GL can be asked.
fn first_missing_level(Recorder { gl, .. }: &Recorder, target: u32, base: i64) -> Option<i64> {
    let face = flat_target(target, 0).unwrap_or(target);
    let width = |level| unsafe { gl.get_tex_level_parameter_i32(face, level, glow::TEXTURE_WIDTH) };
    // The shader knows the length of a whole chain. Asking past its end can be an error.
    let last_side =
        if target == glow::TEXTURE_3D { glow::TEXTURE_DEPTH } else { glow::TEXTURE_WIDTH };
    let sides = [glow::TEXTURE_WIDTH, glow::TEXTURE_HEIGHT, last_side];
    let base = i32::try_from(base).ok()?;
    let longest = sides
        .map(|side| unsafe { gl.get_tex_level_parameter_i32(face, base, side) })
        .into_iter()
        .max()?;
    let last = base + longest.checked_ilog2()?.cast_signed();
    (base..=last).find(|level| width(*level) == 0).map(i64::from)
}

/// Runs `ask` with a texture unit active, and then makes the host's active again.
fn on_unit<T>(Recorder { gl, .. }: &Recorder, unit: u32, ask: impl FnOnce() -> T) -> T {
    unsafe {
        let active = gl.get_parameter_i32(glow::ACTIVE_TEXTURE).cast_unsigned();
        gl.active_texture(glow::TEXTURE0 + unit);
        let answer = ask();
        gl.active_texture(active);
        answer
    }
}

/// The bytes in a storage buffer slot.
#[cfg(not(web))]
fn storage_size(Recorder { gl, .. }: &Recorder, slot: u32) -> i64 {
    use glow::{SHADER_STORAGE_BUFFER as TARGET, SHADER_STORAGE_BUFFER_BINDING as BINDING};
    let buffer = |name: i32| std::num::NonZero::new(name.cast_unsigned()).map(glow::NativeBuffer);
    unsafe {
        let size = gl.get_parameter_indexed_i64(glow::SHADER_STORAGE_BUFFER_SIZE, slot);
        if size != 0 {
            return size;
        }
        // `glBindBufferBase` leaves a size of 0, and only a bound buffer can be asked for its own.
        let previous = buffer(gl.get_parameter_i32(BINDING));
        gl.bind_buffer(TARGET, buffer(gl.get_parameter_indexed_i32(BINDING, slot)));
        let size = gl.get_buffer_parameter_i32(TARGET, glow::BUFFER_SIZE);
        gl.bind_buffer(TARGET, previous);
        size.into()
    }
}

/// WebGL2 has no storage buffers, so no program asks.
#[cfg(web)]
fn storage_size(_: &Recorder, _: u32) -> i64 {
    0
}
