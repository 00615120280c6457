//! naga writes `select` as `?:`, and each logical operator as an `if` or as GLSL's own, all of which
//! are branches. SwiftShader's compiler takes gigabytes over a few hundred branches in a loop, which
//! is an ordinary noise function. So they become arithmetic.

use std::collections::HashMap;

use naga::BinaryOperator::{And, InclusiveOr, Subtract};
use naga::UnaryOperator::{BitwiseNot, LogicalNot};
use naga::{
    Block, Expression, Function, Handle, Literal, LocalVariable, Scalar, ScalarKind, Statement,
    VectorSize,
};

use super::builder::Builder;
use super::walk::{self, Value};

/// The most expressions in a right side that is always evaluated.
const CHEAP: usize = 32;

/// Replaces a `select`, or `&` or `|` on booleans.
pub fn replace(builder: &mut Builder<'_>, expression: &Expression) -> Option<Value> {
    if let Expression::Select { condition, accept, reject } = *expression {
        return select(builder, condition, [accept, reject]);
    }
    let Expression::Binary { op: op @ (And | InclusiveOr), left, right } = *expression else {
        return None;
    };
    (builder.type_of(left).scalar()? == Scalar::BOOL).then(|| {
        let [left, right] = [left, right].map(|each| builder.convert(each, Scalar::U32));
        let bits = builder.binary(op, left, right);
        builder.convert(bits, Scalar::BOOL)
    })
}

fn select(builder: &mut Builder<'_>, mut condition: Value, values: [Value; 2]) -> Option<Value> {
    let (size, scalar) = builder.type_of(values[0]).vector_size_and_scalar()?;
    if builder.element_count(condition).is_none() {
        condition = builder.splat_like(condition, values[0]);
    }
    if scalar.kind != ScalarKind::Float {
        // GLSL ES 3.00 has `mix` only for floats.
        let word = if scalar == Scalar::I32 { scalar } else { Scalar::U32 };
        let [bit, accept, reject] =
            [condition, values[0], values[1]].map(|each| builder.convert(each, word));
        let zero = builder.emit(Expression::Literal(Literal::zero(word)?));
        let zero = builder.splat_like(zero, bit);
        let mask = builder.binary(Subtract, zero, bit);
        let others = builder.emit(Expression::Unary { op: BitwiseNot, expr: mask });
        let [accept, reject] = [(accept, mask), (reject, others)]
            .map(|(value, mask)| builder.binary(And, value, mask));
        let bits = builder.binary(InclusiveOr, accept, reject);
        return Some(builder.convert(bits, scalar));
    }
    // naga writes `mix` only for vectors.
    let [condition, accept, reject] = [condition, values[0], values[1]].map(|value| match size {
        Some(_) => value,
        None => builder.emit(Expression::Splat { size: VectorSize::Bi, value }),
    });
    let mixed = builder.emit(Expression::Select { condition, accept, reject });
    Some(if size.is_some() { mixed } else { builder.member(mixed, 0) })
}

/// Turns `&&` and `||` into `&` and `|` where the right side is cheap. It leaves expressions out of
/// order, which `rewrite` puts right.
pub fn flatten_short_circuits(function: &mut Function) {
    // Only the variable that naga makes for the result of such an operator has no name.
    if function.local_variables.iter().all(|(_, local)| local.name.is_some()) {
        return;
    }
    let (mut body, mut results) = (std::mem::take(&mut function.body), HashMap::new());
    flatten_block(function, &mut body, &mut results);
    function.body = body;
    for value in function.expressions.range_from(0) {
        if let Expression::Load { pointer } = function.expressions[value]
            && let Expression::LocalVariable(local) = function.expressions[pointer]
            && let Some(result) = results.get(&local)
        {
            function.expressions[value] = result.clone();
        }
    }
}

/// `results` gets the expression that stands for each variable that is no longer written.
fn flatten_block(
    function: &mut Function,
    block: &mut Block,
    results: &mut HashMap<Handle<LocalVariable>, Expression>,
) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        for inner in walk::blocks(&mut statement) {
            flatten_block(function, inner, results);
        }
        if let Statement::If { condition, accept, reject } = &mut statement
            && let [Statement::Store { value: otherwise, .. }] = reject[..]
            && let [right_side @ .., Statement::Store { pointer, value: right }] = &accept[..]
            && let Expression::LocalVariable(local) = function.expressions[*pointer]
            && function.local_variables[local].name.is_none()
            && is_cheap(function, right_side)
        {
            // naga has `a || b` as `if !a { result = b } else { result = true }`.
            let is_or = function.expressions[otherwise] == Expression::Literal(Literal::Bool(true));
            let (mut op, mut left, right) = (And, *condition, *right);
            if is_or {
                let negation = Expression::Unary { op: LogicalNot, expr: left };
                (op, left) = (InclusiveOr, function.expressions.append(negation, span));
                if let Expression::Unary { op: LogicalNot, expr } = function.expressions[*condition]
                {
                    left = expr;
                }
            }
            results.insert(local, Expression::Binary { op, left, right });
            accept.cull(accept.len() - 1..);
            block.append(accept);
        } else {
            block.push(statement, span);
        }
    }
}

/// Whether `statements` only do a little arithmetic.
fn is_cheap(function: &Function, statements: &[Statement]) -> bool {
    use Expression::{Derivative, ImageLoad, ImageSample};
    let mut values = Vec::new();
    for statement in statements {
        let Statement::Emit(range) = statement else { return false };
        values.extend(range.clone().map(|value| &function.expressions[value]));
    }
    values.len() <= CHEAP
        && !values
            .iter()
            .any(|each| matches!(each, Derivative { .. } | ImageLoad { .. } | ImageSample { .. }))
}
