//! How one piece of GL state is read, set and reset.

use glow::HasContext;

use super::platform::Name;
use super::{BindPoint, Platform, set_enabled};

/// One piece of state.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    /// A capability, and whether it is on while we work.
    Capability(u32, bool),
    /// A pixel store parameter, and its value while we work.
    PixelStore(u32, i32),
    /// A binding, by its query.
    Binding(u32, BindPoint),
    ActiveTexture,
    FeedbackPaused,
    Viewport,
    Scissor,
    PolygonMode,
    ProvokingVertex,
    LineWidth,
    DepthMask,
    StencilMask(u32, u32),
    /// A face, and the queries of its function, reference, mask and three operations.
    StencilFace(u32, [u32; 6]),
    /// Whether a draw buffer blends.
    Blending(u32),
    /// The equations and factors of draw buffer 0.
    Blend,
    ColourMask,
}

#[derive(Clone, Debug)]
pub enum Value {
    Name(Name),
    /// As many as the item has, then zeros.
    Numbers([u32; 6]),
}

impl Value {
    fn of(numbers: impl IntoIterator<Item = u32>) -> Self {
        let mut numbers = numbers.into_iter();
        Self::Numbers(std::array::from_fn(|_| numbers.next().unwrap_or(0)))
    }
}

impl Item {
    /// Gives the item its neutral value, unless each use sets its own.
    ///
    /// # Safety
    /// `gl` is current and has this item.
    pub unsafe fn reset(self, gl: &glow::Context, platform: &Platform) {
        if let Some(neutral) = self.neutral() {
            unsafe { self.set(gl, platform, &neutral) };
        }
    }

    fn neutral(self) -> Option<Value> {
        let number = match self {
            Self::Capability(_, on) => on.into(),
            Self::Blending(_) => 0,
            Self::ProvokingVertex => glow::FIRST_VERTEX_CONVENTION,
            Self::LineWidth => 1f32.to_bits(),
            Self::PixelStore(_, value) => value.cast_unsigned(),
            Self::ActiveTexture => glow::TEXTURE0,
            Self::PolygonMode => glow::FILL,
            Self::FeedbackPaused | Self::DepthMask => 1,
            Self::Blend => {
                return Some(Value::of([glow::FUNC_ADD; 2].into_iter().chain([glow::ONE; 4])));
            }
            Self::ColourMask => return Some(Value::of([1; 4])),
            _ => return None,
        };
        Some(Value::of([number]))
    }

    /// # Safety
    /// `gl` is current and has this item.
    pub unsafe fn get(self, gl: &glow::Context, platform: &Platform) -> Value {
        unsafe {
            let number = |query| platform.number(gl, query);
            match self {
                Self::Capability(capability, _) => Value::of([gl.is_enabled(capability).into()]),
                Self::PixelStore(query, _) | Self::StencilMask(_, query) => {
                    Value::of([number(query)])
                }
                Self::Binding(query, _) => Value::Name(platform.bound(gl, query)),
                Self::ActiveTexture => Value::of([number(glow::ACTIVE_TEXTURE)]),
                Self::FeedbackPaused => Value::of([(!feedback_running(gl)).into()]),
                Self::Viewport => four(gl, glow::VIEWPORT),
                Self::Scissor => four(gl, glow::SCISSOR_BOX),
                Self::PolygonMode => four(gl, glow::POLYGON_MODE),
                Self::ProvokingVertex => Value::of([number(glow::PROVOKING_VERTEX)]),
                Self::LineWidth => Value::of([gl.get_parameter_f32(glow::LINE_WIDTH).to_bits()]),
                Self::DepthMask => Value::of([number(glow::DEPTH_WRITEMASK)]),
                Self::StencilFace(_, queries) => Value::of(queries.map(number)),
                Self::Blending(index) => Value::of([platform.is_blend_enabled(gl, index).into()]),
                Self::Blend => {
                    let equations = [glow::BLEND_EQUATION_RGB, glow::BLEND_EQUATION_ALPHA];
                    let factors = [
                        glow::BLEND_SRC_RGB,
                        glow::BLEND_DST_RGB,
                        glow::BLEND_SRC_ALPHA,
                        glow::BLEND_DST_ALPHA,
                    ];
                    Value::of(equations.into_iter().chain(factors).map(number))
                }
                Self::ColourMask => Value::of(
                    gl.get_parameter_bool_array::<4>(glow::COLOR_WRITEMASK).map(u32::from),
                ),
            }
        }
    }

    /// # Safety
    /// `gl` is current and has this item.
    pub unsafe fn set(self, gl: &glow::Context, platform: &Platform, value: &Value) {
        let [a, b, c, d, e, f] = match (self, value) {
            (Self::Binding(_, point), Value::Name(name)) => {
                return unsafe { platform.bind(gl, point, name) };
            }
            (_, Value::Name(_)) => return,
            (_, Value::Numbers(numbers)) => *numbers,
        };
        let [x, y, width, height] = [a, b, c, d].map(u32::cast_signed);
        unsafe {
            match self {
                Self::Capability(capability, _) => set_enabled(gl, capability, a != 0),
                Self::PixelStore(parameter, _) => gl.pixel_store_i32(parameter, a.cast_signed()),
                Self::Binding(..) => {}
                Self::ActiveTexture => gl.active_texture(a),
                Self::FeedbackPaused => match (a != 0, feedback_running(gl)) {
                    (true, true) => gl.pause_transform_feedback(),
                    (false, false) => gl.resume_transform_feedback(),
                    _ => {}
                },
                Self::Viewport => gl.viewport(x, y, width, height),
                Self::Scissor => gl.scissor(x, y, width, height),
                Self::PolygonMode => platform.set_polygon_mode(a),
                Self::ProvokingVertex => platform.set_provoking_vertex(a),
                Self::LineWidth => gl.line_width(f32::from_bits(a)),
                Self::DepthMask => gl.depth_mask(a != 0),
                Self::StencilMask(face, _) => gl.stencil_mask_separate(face, a),
                Self::StencilFace(face, _) => {
                    gl.stencil_func_separate(face, a, b.cast_signed(), c);
                    gl.stencil_op_separate(face, d, e, f);
                }
                Self::Blending(index) => platform.set_blend_enabled(gl, index, a != 0),
                Self::Blend => platform.set_blend(gl, 0, [a, b], [c, d, e, f]),
                Self::ColourMask => platform.set_colour_mask(gl, 0, [a, b, c, d].map(|on| on != 0)),
            }
        }
    }
}

/// # Safety
/// `gl` is current, and `query` gives at most four numbers.
unsafe fn four(gl: &glow::Context, query: u32) -> Value {
    let mut numbers = [0; 4];
    unsafe { gl.get_parameter_i32_slice(query, &mut numbers) };
    Value::of(numbers.map(i32::cast_unsigned))
}

/// # Safety
/// `gl` is current.
unsafe fn feedback_running(gl: &glow::Context) -> bool {
    unsafe {
        gl.get_parameter_bool(glow::TRANSFORM_FEEDBACK_ACTIVE)
            && !gl.get_parameter_bool(glow::TRANSFORM_FEEDBACK_PAUSED)
    }
}
