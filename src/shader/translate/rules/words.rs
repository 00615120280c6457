//! Assembles a value of any type from the words of a buffer, by WGSL's layout.

use naga::BinaryOperator::{Add, And, Multiply, ShiftRight};
use naga::proc::TypeResolution;
use naga::{Expression, Handle, Module, Scalar, Type, TypeInner, VectorSize};

use super::builder::Builder;
use super::walk::{self, Value};
use crate::shader::declare::add_type;

/// Gives the `vec4u` that a buffer has at an index.
pub type Quads<'a> = &'a dyn Fn(&mut Builder<'_>, Value) -> Value;

/// What a pointer into a buffer points to.
#[derive(Clone, Copy)]
pub struct Place {
    pub ty: Handle<Type>,
    offset: Offset,
}

impl Place {
    pub fn of(builder: &mut Builder<'_>, pointer: Value) -> Option<Self> {
        let offset = word_offset(builder, pointer)?;
        let ty = builder.type_of(pointer).pointer_base_type()?;
        Some(Self { ty: register(builder.module, ty), offset })
    }

    pub fn read(self, builder: &mut Builder<'_>, quads: Quads<'_>) -> Value {
        read_words(builder, quads, self.ty, self.offset)
    }
}

/// The offset in words of a part of `whole`.
fn part_offset(whole: &TypeInner, index: u32) -> u32 {
    match *whole {
        TypeInner::Struct { ref members, .. } => members[index as usize].offset / 4,
        TypeInner::Array { stride, .. } => index * (stride / 4),
        TypeInner::Matrix { rows, .. } => index * (vector_alignment(rows) / 4),
        TypeInner::Scalar(_)
        | TypeInner::Atomic(_)
        | TypeInner::Vector { .. }
        | walk::not_data!() => index,
    }
}

/// A place in a buffer, in words from its start. The constant part is kept apart, since Mesa takes
/// minutes over thousands of components that are picked at run time.
#[derive(Clone, Copy)]
struct Offset {
    variable: Option<Value>,
    constant: u32,
    /// Whether the variable part counts whole `vec4u`s.
    is_aligned: bool,
}

impl Offset {
    fn plus(self, words: u32) -> Self {
        Self { constant: self.constant + words, ..self }
    }
}

fn word_offset(builder: &mut Builder<'_>, pointer: Value) -> Option<Offset> {
    let step = builder.expression(pointer).clone();
    let (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) = step else {
        return Some(Offset { variable: None, constant: 0, is_aligned: true });
    };
    let whole =
        builder.type_of(base).pointer_base_type()?.inner_with(&builder.module.types).clone();
    let start = word_offset(builder, base)?;
    if let Expression::AccessIndex { index, .. } = step {
        return Some(start.plus(part_offset(&whole, index)));
    }
    let (index, stride) =
        (builder.convert(walk::operands(&step)[1], Scalar::U32), part_offset(&whole, 1));
    let words = builder.with_uint(Multiply, index, stride);
    let variable = Some(start.variable.map_or(words, |before| builder.binary(Add, before, words)));
    Some(Offset { variable, is_aligned: start.is_aligned && stride % 4 == 0, ..start })
}

fn read_words(
    builder: &mut Builder<'_>,
    quads: Quads<'_>,
    ty: Handle<Type>,
    offset: Offset,
) -> Value {
    let inner = builder.module.types[ty].inner.clone();
    // A vector of three or four starts a `vec4u`, and one of two is either half.
    if let Some((size, _)) = inner.vector_size_and_scalar()
        && (size != Some(VectorSize::Bi) || offset.is_aligned)
    {
        let sum = offset.variable.map(|variable| builder.with_uint(Add, variable, offset.constant));
        let index = match sum {
            Some(sum) => builder.with_uint(ShiftRight, sum, 2),
            None => builder.uint(offset.constant / 4),
        };
        let base = quads(builder, index);
        let bits = match (size, sum.filter(|_| !offset.is_aligned)) {
            (Some(size), _) if offset.is_aligned && offset.constant % 4 == 2 => {
                use naga::SwizzleComponent::{W, Z};
                builder.emit(Expression::Swizzle { size, vector: base, pattern: [Z, W, Z, W] })
            }
            (Some(size), _) => builder.shorten(base, size),
            (None, None) => builder.member(base, offset.constant % 4),
            (None, Some(sum)) => {
                let index = builder.with_uint(And, sum, 3);
                builder.emit(Expression::Access { base, index })
            }
        };
        return builder.bitcast(bits, inner);
    }
    builder.assemble(ty, |builder, index| {
        let part =
            inner.component_type(index as usize).map_or(ty, |part| register(builder.module, part));
        read_words(builder, quads, part, offset.plus(part_offset(&inner, index)))
    })
}

fn register(module: &mut Module, ty: TypeResolution) -> Handle<Type> {
    match ty {
        TypeResolution::Handle(handle) => handle,
        TypeResolution::Value(inner) => add_type(module, inner),
    }
}

pub fn vector_alignment(size: VectorSize) -> u32 {
    if size == VectorSize::Bi { 8 } else { 16 }
}
