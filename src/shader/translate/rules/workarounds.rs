//! GLSL that is right, but that some vendor's compiler gets wrong. Each remedy costs nothing once it is
//! compiled, so every driver gets it.

use naga::BinaryOperator::{ShiftLeft, ShiftRight};
use naga::{Expression, Literal, TypeInner};

use super::builder::Builder;
use super::walk::Value;

/// Mali and NVIDIA miscompile a matrix that is built from vectors, so it is built from their components.
pub fn matrix(builder: &mut Builder<'_>, expression: &Expression) -> Option<Value> {
    let Expression::Compose { ty, ref components } = *expression else { return None };
    let TypeInner::Matrix { rows, .. } = builder.module.types[ty].inner else { return None };
    if components.iter().all(|column| builder.literals(*column).is_some()) {
        return None;
    }
    let mut scalars = Vec::new();
    for &column in components {
        builder.name(column);
        scalars.extend((0..rows as u32).map(|row| builder.member(column, row)));
    }
    Some(builder.emit(Expression::Compose { ty, components: scalars }))
}

/// Drivers on Android, macOS and Windows misread `vector.zyx[index]`, so the swizzle gets a variable.
pub fn indexed_swizzle(builder: &mut Builder<'_>, base: Value) {
    if let Expression::Swizzle { .. } = builder.expression(base) {
        builder.name(base);
    }
}

/// ANGLE's HLSL has no `u` on a literal, so a shift of one is signed. The literal gets a variable. A
/// host's own shifts need no more, since `polyfills` makes each a call unless naga has folded it.
pub fn shifted_literal(builder: &mut Builder<'_>, expression: &Expression) -> Option<Value> {
    let Expression::Binary { op: op @ (ShiftLeft | ShiftRight), left, right } = *expression else {
        return None;
    };
    matches!(builder.expression(left), Expression::Literal(Literal::U32(_))).then(|| {
        let variable = builder.variable(left);
        let left = builder.load(variable);
        builder.binary(op, left, right)
    })
}
