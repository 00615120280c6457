//! naga writes the largest float as `3.4028235e38`, which is a little more than it. ANGLE reads that
//! as infinity. So it is written by its bits, which naga can only do inside a function.

use naga::{Expression, Literal, Module, Scalar, Statement};

use super::builder::Builder;
use super::walk::{self, Value};

/// Replaces the literal, or a constant that holds it.
pub fn replace(builder: &mut Builder<'_>, expression: &Expression) -> Option<Value> {
    if !holds_largest(builder.module, expression) {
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

/// Turns each initialiser of a private variable that holds the literal into an assignment.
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

fn holds_largest(module: &Module, expression: &Expression) -> bool {
    let holds = |part| holds_largest(module, &module.global_expressions[part]);
    matches!(*expression, Expression::Literal(Literal::F32(value)) if value.abs() == f32::MAX)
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
