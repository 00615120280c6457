//! The uniforms that translation adds to a program, and their values for a draw.
//!
//! The values come from GL, not from bind groups, so that they are also right for a host that fills
//! the slots itself. A program that needs none makes no query.

use glow::HasContext;

use crate::pipeline::TextureViewDimension;
use crate::pipeline::translate::{Query, Slots};

#[derive(Debug)]
pub struct Uniforms {
    first_instance: Option<glow::UniformLocation>,
    hidden: Vec<(glow::UniformLocation, Query)>,
    /// The parameter that tells how many levels an immutable texture has. Desktop GL got it late.
    levels_parameter: Option<u32>,
}

/// What the current program has been given. The default is unknown.
#[derive(Debug, Default)]
pub struct SentUniforms {
    first_instance: Option<u32>,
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
            // For a view, `IMMUTABLE_LEVELS` counts those of the texture under it.
            levels_parameter: match slots.has_texture_views {
                true => Some(glow::TEXTURE_VIEW_NUM_LEVELS),
                false => gl.version().is_embedded.then_some(glow::TEXTURE_IMMUTABLE_LEVELS),
            },
        }
    }

    /// # Safety
    /// `gl` is current, the program is in use, and its slots are filled.
    pub unsafe fn send(&self, gl: &glow::Context, first_instance: u32, sent: &mut SentUniforms) {
        unsafe {
            if self.first_instance.is_some()
                && sent.first_instance.replace(first_instance) != Some(first_instance)
            {
                gl.uniform_1_u32(self.first_instance.as_ref(), first_instance);
            }
            for (location, query) in &self.hidden {
                gl.uniform_1_u32(Some(location), self.answer(gl, *query));
            }
        }
    }

    /// No count is below 1, because the shader clamps indices to one less.
    ///
    /// # Safety
    /// As for [`send`](Self::send).
    unsafe fn answer(&self, gl: &glow::Context, query: Query) -> u32 {
        let count = match query {
            Query::Depth(end) => {
                let mut range = [0.0; 2];
                unsafe { gl.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut range) };
                return range[end].to_bits();
            }
            Query::ArrayLength { buffer, offset, stride } => {
                (unsafe { storage_size(gl, buffer) } - i64::from(offset)) / i64::from(stride)
            }
            Query::Levels(unit, dimension) => unsafe {
                on_unit(gl, unit, || {
                    let get = |name| i64::from(gl.get_tex_parameter_i32(target(dimension), name));
                    let (base, max) = (get(glow::TEXTURE_BASE_LEVEL), get(glow::TEXTURE_MAX_LEVEL));
                    let allocated = match self.levels_parameter {
                        Some(name) => Some(get(name)).filter(|levels| *levels > 0),
                        None => first_missing_level(gl, target(dimension), base),
                    };
                    (max + 1).min(allocated.unwrap_or(i64::MAX)) - base
                })
            },
            Query::Samples(unit) => unsafe {
                let target = glow::TEXTURE_2D_MULTISAMPLE;
                on_unit(gl, unit, || {
                    gl.get_tex_level_parameter_i32(target, 0, glow::TEXTURE_SAMPLES)
                })
                .into()
            },
        };
        count.max(1).try_into().unwrap_or(u32::MAX)
    }
}

fn target(dimension: TextureViewDimension) -> u32 {
    match dimension {
        TextureViewDimension::D1 | TextureViewDimension::D2 => glow::TEXTURE_2D,
        TextureViewDimension::D2Array => glow::TEXTURE_2D_ARRAY,
        TextureViewDimension::Cube => glow::TEXTURE_CUBE_MAP,
        TextureViewDimension::CubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
        TextureViewDimension::D3 => glow::TEXTURE_3D,
    }
}

/// # Safety
/// `gl` is current, and is desktop GL.
unsafe fn first_missing_level(gl: &glow::Context, target: u32, base: i64) -> Option<i64> {
    let face =
        if target == glow::TEXTURE_CUBE_MAP { glow::TEXTURE_CUBE_MAP_POSITIVE_X } else { target };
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
