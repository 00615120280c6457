//! `textureGather` and `textureGatherCompare`, where GLSL lacks them: a sample at the centre of each
//! of the four texels. The sampler then wraps as it would for the gather, and its filter has no effect.

use naga::{
    BinaryOperator, Expression, Literal, SampleLevel, Scalar, SwizzleComponent, VectorSize,
};

use super::builder::Builder;
use super::walk::Value;

/// The centre of one texel of the four around `at`.
const CENTRE: &str = "fn f(at: vec2f, size: vec2u, offset: vec2i) -> vec2f {
    return (floor(at * vec2f(size) - 0.5) + vec2f(offset) + 0.5) / vec2f(size);
}";

/// `sample` evaluates a sample that is not a gather, and `size` is that of the first level.
pub fn imitate(
    builder: &mut Builder<'_>,
    gather: &Expression,
    size: Value,
    mut sample: impl FnMut(&mut Builder<'_>, Expression) -> Option<Value>,
) -> Option<Value> {
    let (mut components, mut scalar) = (Vec::new(), Scalar::F32);
    for corner in [[0, 1], [1, 1], [1, 0], [0, 0]] {
        let mut expression = gather.clone();
        let Expression::ImageSample { gather, coordinate, offset, level, .. } = &mut expression
        else {
            return None;
        };
        let corner = corner.map(|each| builder.emit(Expression::Literal(Literal::I32(each))));
        let corner = builder.vector(VectorSize::Bi, Scalar::I32, corner.into());
        let corner = offset
            .take()
            .map_or(corner, |offset| builder.binary(BinaryOperator::Add, corner, offset));
        *coordinate = builder.call(CENTRE.into(), vec![*coordinate, size, corner]);
        *level = SampleLevel::Zero;
        let channel = gather.take().unwrap_or(SwizzleComponent::X);
        let texel = sample(builder, expression)?;
        // Depth gives one number.
        let (size, own) = builder.type_of(texel).vector_size_and_scalar()?;
        components.push(if size.is_some() { builder.member(texel, channel as u32) } else { texel });
        scalar = own;
    }
    Some(builder.vector(VectorSize::Quad, scalar, components))
}
