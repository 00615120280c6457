//! Keeps each index inside its array, vector or matrix. naga's GLSL has no such checks, and robust
//! buffer access covers neither variables nor, on some drivers, buffers.

use naga::{ArraySize, BinaryOperator, Expression, Literal, MathFunction, Scalar, TypeInner};

use super::builder::Builder;
use super::hidden::{Hidden, Query};
use super::walk::Value;

/// `base[index]`, where an index out of range, a negative one too, means the last element.
pub fn index(builder: &mut Builder<'_>, hidden: &mut Hidden, base: Value, index: Value) -> Value {
    let count = builder.element_count(base);
    let index = match (count, builder.literals(index).as_deref()) {
        (Some(count), Some(&[Literal::U32(known)])) if known < count => index,
        (Some(count), Some(&[Literal::I32(known)])) if known.cast_unsigned() < count => index,
        (Some(count), _) => {
            let (index, last) = (builder.convert(index, Scalar::U32), builder.uint(count - 1));
            builder.math(MathFunction::Min, index, &[last])
        }
        (None, _) => {
            array_length(builder, hidden, base).map_or(index, |n| below(builder, index, n))
        }
    };
    builder.emit(Expression::Access { base, index })
}

/// naga has checked a constant index against every size but that of a runtime-sized array, which has
/// at least one element.
pub fn constant_index(
    builder: &mut Builder<'_>,
    hidden: &mut Hidden,
    base: Value,
    index: u32,
) -> Option<Value> {
    let count = (index > 0).then(|| array_length(builder, hidden, base))??;
    let index = builder.uint(index);
    let index = below(builder, index, count);
    Some(builder.emit(Expression::Access { base, index }))
}

/// `index` as unsigned and less than `count`, in each component.
pub fn below(builder: &mut Builder<'_>, index: Value, count: Value) -> Value {
    let index = builder.convert(index, Scalar::U32);
    let last = builder.with_uint(BinaryOperator::Subtract, count, 1);
    builder.math(MathFunction::Min, index, &[last])
}

/// The length of the runtime-sized array at a pointer, if that is what it points to. GLSL's
/// `.length()` is wrong on NVIDIA's ES driver, and does not compile on some PowerVR ones.
pub fn array_length(builder: &mut Builder<'_>, hidden: &mut Hidden, array: Value) -> Option<Value> {
    let global = &builder.module.global_variables[builder.function.originating_global(array)?];
    let (buffer, whole) = (global.binding?, global.ty);
    let TypeInner::Pointer { base, .. } = builder.type_of(array) else { return None };
    let types = &builder.module.types;
    let TypeInner::Array { size: ArraySize::Dynamic, stride, .. } = types[base].inner else {
        return None;
    };
    let mut offset = 0;
    if let TypeInner::Struct { members, .. } = &types[whole].inner {
        offset = members.last()?.offset;
    }
    Some(hidden.read(builder, Query::ArrayLength { buffer, offset, stride }))
}
