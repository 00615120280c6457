//! SwiftShader replaces a variable that is a copy of a buffer's array of matrices by the buffer
//! itself, and then reads zeros for most columns. It also sees such a copy in an array that is built
//! from the elements in order. So each matrix is loaded by itself, at an index that is not constant.

use naga::{
    AddressSpace, BinaryOperator, Expression, Handle, MathFunction, Scalar, Type, TypeInner,
    UniqueArena,
};

use super::builder::Builder;
use super::walk::{self, Value};

/// Loads from any pointer.
pub fn load(builder: &mut Builder<'_>, mut pointer: Value) -> Value {
    let TypeInner::Pointer {
        base: ty,
        space: AddressSpace::Uniform | AddressSpace::Storage { .. },
    } = builder.type_of(pointer)
    else {
        return builder.load(pointer);
    };
    if holds_one(&builder.module.types, ty) {
        return builder.assemble(ty, |builder, index| {
            let part = builder.member(pointer, index);
            load(builder, part)
        });
    }
    if let TypeInner::Matrix { .. } = builder.module.types[ty].inner
        && let Some(base) = walk::base(builder.expression(pointer))
        && let TypeInner::Pointer { base: whole, .. } = builder.type_of(base)
        && let TypeInner::Array { .. } = builder.module.types[whole].inner
    {
        let (index, zero) = (index(builder, pointer), unknown_zero(builder, pointer));
        let index = builder.binary(BinaryOperator::Add, index, zero);
        pointer = builder.emit(Expression::Access { base, index });
    }
    builder.load(pointer)
}

/// Whether a type is an array of matrices, or has one in it.
fn holds_one(types: &UniqueArena<Type>, ty: Handle<Type>) -> bool {
    matches!(types[ty].inner, TypeInner::Array { base, .. }
        if matches!(types[base].inner, TypeInner::Matrix { .. }) || holds_one(types, base))
        || matches!(&types[ty].inner, TypeInner::Struct { members, .. }
            if members.iter().any(|member| holds_one(types, member.ty)))
}

fn index(builder: &mut Builder<'_>, element: Value) -> Value {
    if let Expression::AccessIndex { index, .. } = *builder.expression(element) {
        return builder.uint(index);
    }
    let index = walk::operands(builder.expression(element))[1];
    builder.convert(index, Scalar::U32)
}

/// A 0 that depends on the contents of a matrix.
fn unknown_zero(builder: &mut Builder<'_>, matrix: Value) -> Value {
    let column = builder.member(matrix, 0);
    let corner = builder.member(column, 0);
    let (number, zero) = (builder.load(corner), builder.uint(0));
    let bits = builder.bitcast(number, Scalar::U32.to_inner_scalar());
    builder.math(MathFunction::Min, bits, &[zero])
}
