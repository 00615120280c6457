//! GLSL that is right, but that some vendor's compiler gets wrong. Each of these is on ANGLE's list of
//! workarounds, and costs nothing once it is compiled, so every driver gets it.

use naga::{Expression, TypeInner};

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
