//! `textureGather` and `textureGatherCompare`, where GLSL lacks them.
//!
//! A float cannot name the centre of every texel, so a linear sampler there still mixes in a little
//! of the next. Texels are therefore loaded, and the shader wraps as the sampler would. Only a
//! sampler can compare, but each answer is 0 or 1, and can be rounded.

use glow::{CLAMP_TO_EDGE, MIRRORED_REPEAT};
use naga::{
    BinaryOperator, Expression, Literal, MathFunction, Scalar, SwizzleComponent, VectorSize,
};

use super::builder::Builder;
use super::walk::Value;

/// The four texels, in the order of the result.
const CORNERS: [[i32; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];

/// The centre of one texel of the four around `at`.
const CENTRE: &str = "fn f(at: vec2f, size: vec2u, offset: vec2i) -> vec2f {
    return (floor(at * vec2f(size) - 0.5) + vec2f(offset) + 0.5) / vec2f(size);
}";

/// The lower column and row of the four texels around `at`, and then the higher.
fn footprint() -> String {
    format!(
        "fn f(at: vec2f, size: vec2u, offset: vec2i, modes: u32) -> vec4u {{
            let side = vec2f(size).xyxy;
            let mode = vec2(modes & 0xffff, modes >> 16).xyxy;
            let texel = (floor(at * vec2f(size) - 0.5) + vec2f(offset)).xyxy + vec4f(0, 0, 1, 1);
            let in_pair = texel - 2 * side * floor((texel + 0.5) / (2 * side));
            let in_second = select(in_pair - side, 2 * side - 1 - in_pair, mode == vec4u({MIRRORED_REPEAT}));
            let wrapped = select(in_pair, in_second, in_pair >= side);
            return vec4u(clamp(select(wrapped, texel, mode == vec4u({CLAMP_TO_EDGE})), vec4f(), side - 1));
        }}"
    )
}

fn pair(builder: &mut Builder<'_>, numbers: [i32; 2]) -> Value {
    let numbers = numbers.map(|each| builder.emit(Expression::Literal(Literal::I32(each))));
    builder.vector(VectorSize::Bi, Scalar::I32, numbers.into())
}

/// `size` is that of the first level, and `modes` has the sampler's `GL_TEXTURE_WRAP_S` and `_T` in
/// its halves. `load` evaluates a `textureLoad`.
pub fn texels(
    builder: &mut Builder<'_>,
    gather: &Expression,
    [size, modes]: [Value; 2],
    mut load: impl FnMut(&mut Builder<'_>, Expression) -> Option<Value>,
) -> Option<Value> {
    use SwizzleComponent::{W, X, Y, Z};
    let Expression::ImageSample { image, gather, coordinate, mut array_index, offset, .. } =
        *gather
    else {
        return None;
    };
    let offset = offset.unwrap_or_else(|| pair(builder, [0, 0]));
    let vector = builder.call(footprint(), vec![coordinate, size, offset, modes]);
    let zero = builder.emit(Expression::Literal(Literal::I32(0)));
    // A load would take a negative layer for the last.
    if let Some(layer) = array_index.filter(|it| builder.type_of(*it).scalar() == Some(Scalar::I32))
    {
        array_index = Some(builder.math(MathFunction::Max, layer, &[zero]));
    }
    let (mut components, mut scalar) = (Vec::new(), Scalar::F32);
    for [column, row] in CORNERS {
        let pattern = [if column == 0 { X } else { Z }, if row == 0 { Y } else { W }, X, X];
        let coordinate =
            builder.emit(Expression::Swizzle { size: VectorSize::Bi, vector, pattern });
        let (sample, level) = (None, Some(zero));
        let texel =
            load(builder, Expression::ImageLoad { image, coordinate, array_index, sample, level })?;
        // Depth gives one number.
        let (size, own) = builder.type_of(texel).vector_size_and_scalar()?;
        components.push(if size.is_some() { builder.member(texel, gather? as u32) } else { texel });
        scalar = own;
    }
    Some(builder.vector(VectorSize::Quad, scalar, components))
}

/// `size` is that of the first level. `sample` evaluates a comparison that is not a gather.
pub fn comparisons(
    builder: &mut Builder<'_>,
    gather: &Expression,
    size: Value,
    mut sample: impl FnMut(&mut Builder<'_>, Expression) -> Option<Value>,
) -> Option<Value> {
    let mut components = Vec::new();
    for corner in CORNERS {
        let mut expression = gather.clone();
        let Expression::ImageSample { gather, coordinate, offset, .. } = &mut expression else {
            return None;
        };
        let corner = pair(builder, corner);
        let corner = offset
            .take()
            .map_or(corner, |offset| builder.binary(BinaryOperator::Add, corner, offset));
        (*coordinate, *gather) =
            (builder.call(CENTRE.into(), vec![*coordinate, size, corner]), None);
        components.push(sample(builder, expression)?);
    }
    let answers = builder.vector(VectorSize::Quad, Scalar::F32, components);
    Some(builder.math(MathFunction::Round, answers, &[]))
}
