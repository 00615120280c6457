//! ANGLE misreads floats at both ends of their range. naga writes the largest as `3.4028235e38`, which
//! is a little more than it, and ANGLE reads infinity. The older ANGLE in Firefox reads anything below
//! 1e-37 as 0. So these are written by their bits, which naga can only do inside a function.

use naga::{Expression, Literal, Module, Scalar, Statement};

use super::builder::Builder;
use super::walk::{self, Value};

/// Replaces an extreme literal, or a constant that holds one.
pub fn replace(builder: &mut Builder<'_>, expression: &Expression) -> Option<Value> {
    if !holds_extreme(builder.module, expression) {
        return None;
    }
    let mut expression = expression.clone();
    if let Expression::Literal(Literal::F32(value)) = expression {
        let bits = builder.uint(value.to_bits());
        return Some(builder.bitcast(bits, Scalar::F32.to_inner_scalar()));
    } else if let Expression::Constant(constant) = expression {
        return Some(copy(builder, builder.module.constants[constant].init));
    }
    walk::operands_mut(&mut expression).into_iter().for_each(|part| *part = copy(builder, *part));
    Some(builder.emit(expression))
}

/// Turns a private variable's initialiser into an assignment, if it holds an extreme literal.
pub fn initialise_variables(builder: &mut Builder<'_>) {
    for global in builder.module.global_variables.range_from(0) {
        let Some(init) = builder.module.global_variables[global].init else { continue };
        if let Some(value) = replace(builder, &builder.module.global_expressions[init].clone()) {
            builder.module.global_variables[global].init = None;
            let pointer = builder.global(global);
            builder.push(Statement::Store { pointer, value });
        }
    }
}

fn is_extreme(value: f32) -> bool {
    value.abs() == f32::MAX || (value.is_normal() && value.abs() < 2e-37)
}

fn holds_extreme(module: &Module, expression: &Expression) -> bool {
    let holds = |part| holds_extreme(module, &module.global_expressions[part]);
    matches!(*expression, Expression::Literal(Literal::F32(value)) if is_extreme(value))
        || matches!(*expression, Expression::Constant(each) if holds(module.constants[each].init))
        || walk::operands(expression).into_iter().any(holds)
}

/// Brings a module-scope expression into the function.
fn copy(builder: &mut Builder<'_>, value: Value) -> Value {
    let mut expression = builder.module.global_expressions[value].clone();
    replace(builder, &expression).unwrap_or_else(|| {
        let parts = walk::operands_mut(&mut expression);
        parts.into_iter().for_each(|part| *part = copy(builder, *part));
        builder.emit(expression)
    })
}
