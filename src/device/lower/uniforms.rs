//! The uniforms that translation adds to a program, and their values for a draw.
//!
//! Bind groups and render passes know the values. GL is asked only for a host that fills the slots
//! or sets the depth range itself.

use glow::HasContext;

use super::groups::Groups;
use super::sources::Source;
use crate::gl::extensions::TEXTURE_VIEW;
use crate::gl::{Driver, flat_target};
use crate::shader::translate::{Query, Slots};
use crate::webgpu::SlotKind;

#[derive(Debug)]
pub struct Uniforms {
    first_instance: Option<glow::UniformLocation>,
    hidden: Vec<(glow::UniformLocation, Query)>,
}

/// What the current program has been given. The default is unknown.
#[derive(Debug, Default)]
pub struct SentUniforms {
    first_instance: Option<u32>,
    /// Whether it has the answers that are known without asking GL.
    pub has_known: bool,
}

impl Uniforms {
    /// # Safety
    /// `gl` is current, and has linked `program`.
    pub unsafe fn locate(gl: &glow::Context, program: glow::Program, slots: &Slots) -> Self {
        let locate = |name: &str| unsafe { gl.get_uniform_location(program, name) };
        let hidden = slots.hidden.iter();
        Self {
            first_instance: locate(naga::back::glsl::FIRST_INSTANCE_BINDING),
            hidden: hidden.filter_map(|(name, query)| Some((locate(name)?, *query))).collect(),
        }
    }

    /// `known` gives the answers that need no question to GL.
    ///
    /// # Safety
    /// `gl` is current and is the driver's, the program is in use, and its slots are filled.
    pub unsafe fn send(
        &self,
        (gl, driver): (&glow::Context, &Driver),
        first_instance: u32,
        known: impl Fn(Query) -> Option<u32>,
        sent: &mut SentUniforms,
    ) {
        unsafe {
            if self.first_instance.is_some()
                && sent.first_instance.replace(first_instance) != Some(first_instance)
            {
                gl.uniform_1_u32(self.first_instance.as_ref(), first_instance);
            }
            for &(ref location, query) in &self.hidden {
                match known(query) {
                    Some(_) if sent.has_known => {}
                    Some(answer) => gl.uniform_1_u32(Some(location), answer),
                    None => gl.uniform_1_u32(Some(location), ask(gl, driver, query)),
                }
            }
        }
        sent.has_known = true;
    }
}

/// The answer that the bind groups have.
pub fn from_groups(query: Query, sources: &[Source], groups: &Groups) -> Option<u32> {
    let in_slot = |index, is_kind: fn(SlotKind) -> bool| {
        sources.iter().find(|source| source.slot.index == index && is_kind(source.slot.kind))
    };
    let view = |unit| in_slot(unit, |kind| matches!(kind, SlotKind::Texture { .. }))?.view(groups);
    match query {
        Query::Depth(_) | Query::Fit(_) | Query::SkippedVertices => None,
        Query::ArrayLength { buffer, offset, stride } => {
            let range =
                groups.range(in_slot(buffer, |kind| kind == SlotKind::StorageBuffer)?.at)?;
            Some(array_length(range.size.try_into().unwrap_or(i64::MAX), offset, stride))
        }
        Query::Levels(unit, _) => view(unit).map(|view| view.mips.end - view.mips.start),
        Query::Samples(unit) => view(unit).map(|view| view.texture.descriptor.samples),
    }
}

fn array_length(size: i64, offset: u32, stride: u32) -> u32 {
    count((size - i64::from(offset)) / i64::from(stride))
}

/// No count is below 1, because the shader clamps indices to one less.
fn count(count: i64) -> u32 {
    count.max(1).try_into().unwrap_or(u32::MAX)
}

/// # Safety
/// As for [`Uniforms::send`].
unsafe fn ask(gl: &glow::Context, driver: &Driver, query: Query) -> u32 {
    match query {
        Query::Fit(_) | Query::SkippedVertices => 0,
        Query::Depth(end) => {
            let mut range = [0.0; 2];
            unsafe { gl.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut range) };
            range[end].to_bits()
        }
        Query::ArrayLength { buffer, offset, stride } => {
            array_length(unsafe { storage_size(gl, buffer) }, offset, stride)
        }
        Query::Levels(unit, dimension) => unsafe {
            count(on_unit(gl, unit, || levels(gl, driver, dimension.gl_target(1))))
        },
        Query::Samples(unit) => unsafe {
            let (target, name) = (glow::TEXTURE_2D_MULTISAMPLE, glow::TEXTURE_SAMPLES);
            count(on_unit(gl, unit, || gl.get_tex_level_parameter_i32(target, 0, name)).into())
        },
    }
}

/// How many levels the texture on `target` shows.
///
/// # Safety
/// `gl` is current, and is the driver's.
unsafe fn levels(gl: &glow::Context, driver: &Driver, target: u32) -> i64 {
    let get = |name| i64::from(unsafe { gl.get_tex_parameter_i32(target, name) });
    let (base, max) = (get(glow::TEXTURE_BASE_LEVEL), get(glow::TEXTURE_MAX_LEVEL));
    // For a view, `IMMUTABLE_LEVELS` counts those of the texture under it. Desktop GL got both late.
    let allocated = match (driver.has_state_of(TEXTURE_VIEW), driver.is_desktop) {
        (true, _) => Some(get(glow::TEXTURE_VIEW_NUM_LEVELS)).filter(|levels| *levels > 0),
        (false, false) => Some(get(glow::TEXTURE_IMMUTABLE_LEVELS)).filter(|levels| *levels > 0),
        (false, true) => unsafe { first_missing_level(gl, target, base) },
    };
    (max + 1).min(allocated.unwrap_or(i64::MAX)) - base
}

/// # Safety
/// `gl` is current, and is desktop GL.
unsafe fn first_missing_level(gl: &glow::Context, target: u32, base: i64) -> Option<i64> {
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
///
/// # Safety
/// `gl` is current, and has the unit.
unsafe fn on_unit<T>(gl: &glow::Context, unit: u32, ask: impl FnOnce() -> T) -> T {
    unsafe {
        let active = gl.get_parameter_i32(glow::ACTIVE_TEXTURE).cast_unsigned();
        gl.active_texture(glow::TEXTURE0 + unit);
        let answer = ask();
        gl.active_texture(active);
        answer
    }
}

/// The bytes in a storage buffer slot.
///
/// # Safety
/// `gl` is current, and the slot is filled.
#[cfg(not(web))]
unsafe fn storage_size(gl: &glow::Context, slot: u32) -> i64 {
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
unsafe fn storage_size(_: &glow::Context, _: u32) -> i64 {
    0
}
