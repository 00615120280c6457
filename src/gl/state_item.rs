//! How one piece of GL state is read and set, and the value that it has while we work.

use glow::HasContext;

use super::platform::Name;
use super::{BindPoint, Platform, constants, set_enabled};

/// One piece of state. Where a context has several viewports and scissors, it is that of the first.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    /// A capability, and whether it is on while we work.
    Capability(u32, bool),
    /// A pixel store parameter, and its value while we work.
    PixelStore(u32, i32),
    /// A `glPixelTransfer` parameter of the compatibility profile, and its value while we work.
    PixelTransfer(u32, f32),
    /// An enum that [`Platform::set_mode`] sets, by its query, and its value while we work.
    Mode(u32, u32),
    /// A binding, by its query.
    Binding(u32, BindPoint),
    /// What is bound to storage buffer binding 0.
    StorageRange,
    ActiveTexture,
    FeedbackPaused,
    /// The transform feedback object, if it is active. An idle one takes its place while we work.
    ActiveFeedback,
    Viewport,
    ScissorTest,
    ScissorBox,
    PolygonMode,
    LineWidth,
    BoundingBox,
    DepthRange,
    DepthFunction,
    /// The factor and the units, and the clamp if the context has one.
    PolygonOffset(bool),
    DepthMask,
    StencilMask(u32, u32),
    /// A face, and the queries of its function, reference, mask and three operations.
    StencilFace(u32, [u32; 6]),
    /// Whether a draw buffer blends.
    Blending(u32),
    /// The equations and factors of a draw buffer. Only those of 0 can be read.
    Blend(u32),
    /// The same of every draw buffer at once. It cannot be read.
    EveryBlend,
    /// The colour mask of draw buffer 0.
    ColourMask,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Name(Name),
    /// A buffer, with the start and size of a range. Both are 0 for the whole buffer.
    Range(Name, [i64; 2]),
    /// As many as the item has, then zeros. A float is kept as its bits.
    Numbers([u32; 8]),
}

impl Value {
    fn of(numbers: impl IntoIterator<Item = u32>) -> Self {
        let mut numbers = numbers.into_iter();
        Self::Numbers(std::array::from_fn(|_| numbers.next().unwrap_or(0)))
    }

    fn of_floats<const N: usize>(floats: [f32; N]) -> Self {
        Self::of(floats.map(f32::to_bits))
    }
}

impl Item {
    /// Whether it is set by an entry point that core ES 3.0 lacks.
    pub fn needs_extension(self) -> bool {
        matches!(self, Self::Mode(..) | Self::PolygonMode | Self::BoundingBox)
    }

    /// The value to work with, unless each use sets its own.
    pub fn neutral(self) -> Option<Value> {
        Some(match self {
            Self::Capability(_, on) => Value::of([on.into()]),
            Self::PixelStore(_, value) => Value::of([value.cast_unsigned()]),
            Self::PixelTransfer(_, value) => Value::of_floats([value]),
            Self::Mode(_, value) => Value::of([value]),
            Self::ActiveTexture => Value::of([glow::TEXTURE0]),
            Self::ScissorTest | Self::Blending(_) | Self::ActiveFeedback => Value::of([0]),
            Self::FeedbackPaused | Self::DepthMask => Value::of([1]),
            Self::PolygonMode => Value::of([glow::FILL; 2]),
            Self::LineWidth => Value::of_floats([1.0]),
            Self::BoundingBox => Value::of_floats([-1.0, -1.0, -1.0, 1.0, 1.0, 1.0, 1.0, 1.0]),
            Self::DepthRange => Value::of_floats([0.0, 1.0]),
            Self::Blend(_) | Self::EveryBlend => {
                Value::of([glow::FUNC_ADD; 2].into_iter().chain([glow::ONE; 4]))
            }
            Self::ColourMask => Value::of([1; 4]),
            Self::Binding(..)
            | Self::StorageRange
            | Self::Viewport
            | Self::ScissorBox
            | Self::DepthFunction
            | Self::PolygonOffset(_)
            | Self::StencilMask(..)
            | Self::StencilFace(..) => return None,
        })
    }

    /// # Safety
    /// `gl` is current and has this item.
    pub unsafe fn get(self, gl: &glow::Context, platform: &Platform) -> Value {
        unsafe {
            let number = |query| platform.number(gl, query);
            match self {
                Self::Capability(capability, _) => Value::of([gl.is_enabled(capability).into()]),
                Self::PixelStore(query, _) | Self::Mode(query, _) | Self::StencilMask(_, query) => {
                    Value::of([number(query)])
                }
                Self::PixelTransfer(query, _) => Value::of_floats([gl.get_parameter_f32(query)]),
                Self::Binding(query, point) => Value::Name(platform.bound(gl, query, point)),
                Self::StorageRange => {
                    let (name, range) = platform.storage_range(gl);
                    Value::Range(name, range)
                }
                Self::ActiveTexture => Value::of([number(glow::ACTIVE_TEXTURE)]),
                Self::FeedbackPaused => Value::of([(!feedback_running(gl)).into()]),
                Self::ActiveFeedback => match number(glow::TRANSFORM_FEEDBACK_ACTIVE) {
                    0 => Value::of([0]),
                    _ => Value::Name(platform.feedback(gl)),
                },
                Self::Viewport => Value::of_floats(platform.viewport(gl)),
                Self::ScissorTest => Value::of([gl.is_enabled(glow::SCISSOR_TEST).into()]),
                Self::ScissorBox => Value::of(integers(gl, glow::SCISSOR_BOX)),
                // Only desktop GL answers with a mode for each face.
                Self::PolygonMode => match integers(gl, glow::POLYGON_MODE) {
                    [both, 0, ..] => Value::of([both; 2]),
                    faces => Value::of(faces),
                },
                Self::LineWidth => Value::of_floats([gl.get_parameter_f32(glow::LINE_WIDTH)]),
                Self::BoundingBox => floats::<8>(gl, constants::PRIMITIVE_BOUNDING_BOX),
                Self::DepthRange => floats::<2>(gl, glow::DEPTH_RANGE),
                Self::DepthFunction => Value::of([number(glow::DEPTH_FUNC)]),
                Self::PolygonOffset(has_clamp) => {
                    let queries = [glow::POLYGON_OFFSET_FACTOR, glow::POLYGON_OFFSET_UNITS];
                    let queries =
                        queries.into_iter().chain(has_clamp.then_some(glow::POLYGON_OFFSET_CLAMP));
                    Value::of(queries.map(|query| gl.get_parameter_f32(query).to_bits()))
                }
                Self::DepthMask => Value::of([number(glow::DEPTH_WRITEMASK)]),
                Self::StencilFace(_, queries) => Value::of(queries.map(number)),
                Self::Blending(index) => Value::of([platform.is_blend_enabled(gl, index).into()]),
                Self::Blend(_) | Self::EveryBlend => Value::of(BLEND_QUERIES.map(number)),
                Self::ColourMask => Value::of(
                    gl.get_parameter_bool_array::<4>(glow::COLOR_WRITEMASK).map(u32::from),
                ),
            }
        }
    }

    /// # Safety
    /// `gl` is current and has this item.
    pub unsafe fn set(self, gl: &glow::Context, platform: &Platform, value: &Value) {
        let numbers @ [a, b, c, d, e, f, ..] = match (self, value) {
            (Self::Binding(_, point), Value::Name(name)) => {
                return unsafe { platform.bind(gl, point, name) };
            }
            (Self::ActiveFeedback, Value::Name(hosts)) => {
                return unsafe { platform.replace_idle_feedback(gl, hosts) };
            }
            (_, Value::Range(name, range)) => {
                return unsafe { platform.bind_storage_range(gl, name, *range) };
            }
            (_, Value::Name(_)) => return,
            (_, Value::Numbers(numbers)) => *numbers,
        };
        let floats = numbers.map(f32::from_bits);
        unsafe {
            match self {
                Self::Capability(capability, _) => set_enabled(gl, capability, a != 0),
                Self::PixelStore(parameter, _) => gl.pixel_store_i32(parameter, a.cast_signed()),
                Self::PixelTransfer(parameter, _) => {
                    platform.set_pixel_transfer(parameter, floats[0])
                }
                Self::Mode(query, _) => platform.set_mode(gl, query, a),
                Self::Binding(..) | Self::StorageRange => {}
                Self::ActiveTexture => gl.active_texture(a),
                Self::FeedbackPaused => match (a != 0, feedback_running(gl)) {
                    (true, true) => gl.pause_transform_feedback(),
                    (false, false) => gl.resume_transform_feedback(),
                    _ => {}
                },
                Self::ActiveFeedback => platform.bind_idle_feedback(gl),
                Self::Viewport => platform.set_viewport(gl, [a, b, c, d].map(f32::from_bits)),
                Self::ScissorTest => platform.set_scissor_test(gl, a != 0),
                Self::ScissorBox => {
                    platform.set_scissor_box(gl, [a, b, c, d].map(u32::cast_signed))
                }
                Self::PolygonMode => platform.set_polygon_mode([a, b]),
                Self::LineWidth => gl.line_width(floats[0]),
                Self::BoundingBox => platform.set_bounding_box(floats),
                Self::DepthRange => gl.depth_range(floats[0].into(), floats[1].into()),
                Self::DepthFunction => gl.depth_func(a),
                Self::PolygonOffset(_) => {
                    platform.set_polygon_offset(gl, [a, b, c].map(f32::from_bits))
                }
                Self::DepthMask => gl.depth_mask(a != 0),
                Self::StencilMask(face, _) => gl.stencil_mask_separate(face, a),
                Self::StencilFace(face, _) => {
                    gl.stencil_func_separate(face, a, b.cast_signed(), c);
                    gl.stencil_op_separate(face, d, e, f);
                }
                Self::Blending(index) => platform.set_blend_enabled(gl, index, a != 0),
                Self::Blend(index) => platform.set_blend(gl, index, [a, b], [c, d, e, f]),
                Self::EveryBlend => {
                    gl.blend_equation(a);
                    gl.blend_func(c, d);
                }
                Self::ColourMask => platform.set_colour_mask(gl, 0, [a, b, c, d].map(|on| on != 0)),
            }
        }
    }
}

const BLEND_QUERIES: [u32; 6] = [
    glow::BLEND_EQUATION_RGB,
    glow::BLEND_EQUATION_ALPHA,
    glow::BLEND_SRC_RGB,
    glow::BLEND_DST_RGB,
    glow::BLEND_SRC_ALPHA,
    glow::BLEND_DST_ALPHA,
];

/// # Safety
/// `gl` is current, and `query` gives at most four numbers.
unsafe fn integers(gl: &glow::Context, query: u32) -> [u32; 4] {
    let mut numbers = [0; 4];
    unsafe { gl.get_parameter_i32_slice(query, &mut numbers) };
    numbers.map(i32::cast_unsigned)
}

/// # Safety
/// `gl` is current, and `query` gives `N` numbers.
unsafe fn floats<const N: usize>(gl: &glow::Context, query: u32) -> Value {
    let mut numbers = [0.0; N];
    unsafe { gl.get_parameter_f32_slice(query, &mut numbers) };
    Value::of_floats(numbers)
}

/// # Safety
/// `gl` is current.
unsafe fn feedback_running(gl: &glow::Context) -> bool {
    unsafe {
        gl.get_parameter_bool(glow::TRANSFORM_FEEDBACK_ACTIVE)
            && !gl.get_parameter_bool(glow::TRANSFORM_FEEDBACK_PAUSED)
    }
}
