//! naga writes every loop as `while(true)` with a `break`. In a loop with a `break` or a `continue`,
//! ANGLE's Direct3D backend samples mip 0 and makes derivatives 0. So each loop becomes a plain
//! `while`, which starts with a test that `text` turns into its condition:
//!
//! - `continue` becomes a flag, which guards the rest of the body. That also avoids naga's own
//!   forwarding of it out of a `switch`, which loses track, and a hang in Mesa 25.
//! - `continuing` moves to the end of the body. naga would write it first, where the body's values
//!   are out of scope.
//! - `break` becomes a flag too, where it is the loop's test or would spoil a derivative.

use std::collections::HashSet;

use naga::{
    BinaryOperator, Block, Expression, Function, MathFunction, Module, Scalar, Span, Statement,
    UnaryOperator,
};

use super::builder::{Builder, add_type};
use super::rules::discard::Effects;
use super::walk::{self, Jump, Value};

/// The most expressions in a condition that is written inside the `while`.
const MAX_CONDITION: u32 = 48;

pub fn repair(module: &mut Module) {
    let mut callees = Vec::new();
    for handle in module.functions.range_from(0) {
        let function = std::mem::take(&mut module.functions[handle]);
        module.functions[handle] = repair_function(module, function, &mut callees);
    }
    let function = std::mem::take(&mut module.entry_points[0].function);
    module.entry_points[0].function = repair_function(module, function, &mut callees);
}

fn repair_function(
    module: &mut Module,
    mut function: Function,
    callees: &mut Vec<Effects>,
) -> Function {
    let mut body = std::mem::take(&mut function.body);
    let builder = &mut Builder::new(module, function);
    walk::statements(&mut body, &mut |statement| {
        if let Statement::Loop { body, continuing, break_if } = statement {
            replace_continues(builder, body);
            body.append(continuing);
            if let Some(condition) = break_if.take() {
                let accept = Block::from_vec(vec![Statement::Break]);
                body.push(
                    Statement::If { condition, accept, reject: Block::new() },
                    Span::UNDEFINED,
                );
            }
            let derives = Effects::of(body, &builder.function.expressions, callees).derives;
            *statement = with_condition(builder, std::mem::take(body), derives);
        }
    });
    callees.push(Effects::of(&mut body, &builder.function.expressions, callees));
    Function { body, ..std::mem::take(&mut builder.function) }
}

fn replace_continues(builder: &mut Builder<'_>, body: &mut Block) {
    if let Some(first) = Jump::Continue.find(body) {
        let (raise, flag) = new_flag(builder);
        replace_jumps(builder, body, Jump::Continue, flag);
        insert(body, first, raise);
    }
}

fn with_condition(builder: &mut Builder<'_>, mut body: Block, derives: bool) -> Statement {
    let is_for = body.iter().any(|each| matches!(test(each), Some((_, true))));
    let mut condition = take_condition(builder, &mut body);
    let breaks = Jump::Break.count(&mut body);
    let is_the_test = condition.is_none() && breaks == 1 && (is_for || derives);
    // WGSL lets a `break` differ between pixels here only under a `diagnostic`. Direct3D cannot take a
    // derivative in such a loop at all, so then the `break` stays.
    let is_uniform = derives && builder.module.diagnostic_filters.is_empty();
    let mut start = None;
    if is_the_test || (is_uniform && breaks > 0) {
        let (raise, flag) = new_flag(builder);
        start = Some(raise);
        replace_jumps(builder, &mut body, Jump::Break, flag);
        let left = builder.append(Expression::Load { pointer: flag });
        let both = |right| {
            builder.append(Expression::Binary { op: BinaryOperator::LogicalAnd, left, right })
        };
        condition = Some(condition.map_or(left, both));
    }
    if let Some(condition) = condition {
        let reject = Block::from_vec(vec![Statement::Break]);
        insert(&mut body, 0, Statement::If { condition, accept: Block::new(), reject });
    }
    let repeat = Statement::Loop { body, continuing: Block::new(), break_if: None };
    match start {
        Some(start) => Statement::Block(Block::from_vec(vec![start, repeat])),
        None => repeat,
    }
}

fn insert(block: &mut Block, at: usize, statement: Statement) {
    block.splice(at..at, Block::from_vec(vec![statement]));
}

/// For an `if` that does nothing but `break`: its condition, and the value for which the loop goes on.
fn test(statement: &Statement) -> Option<(Value, bool)> {
    let Statement::If { condition, accept, reject } = statement else { return None };
    match (&accept[..], &reject[..]) {
        ([], [Statement::Break]) => Some((*condition, true)),
        ([Statement::Break], []) => Some((*condition, false)),
        _ => None,
    }
}

/// Removes the test that `body` starts with, if one GLSL expression can state it.
fn take_condition(builder: &mut Builder<'_>, body: &mut Block) -> Option<Value> {
    let at = body.iter().position(|statement| !matches!(statement, Statement::Emit(_)))?;
    let (condition, goes_on) = test(&body[at])?;
    let in_loop = body[..at].iter_mut().flat_map(walk::defined).collect();
    let expr = copy_inline(builder, condition, &in_loop, &mut { MAX_CONDITION })?;
    body.cull(at..=at);
    let negation = Expression::Unary { op: UnaryOperator::LogicalNot, expr };
    Some(if goes_on { expr } else { builder.append(negation) })
}

/// A copy of `value` that no statement evaluates, so that naga writes all of it where it is used.
fn copy_inline(
    builder: &mut Builder<'_>,
    value: Value,
    in_loop: &HashSet<Value>,
    room: &mut u32,
) -> Option<Value> {
    use Expression::{Binary, Derivative, ImageLoad, ImageQuery, ImageSample, Math};
    use MathFunction::{Max, Min};
    if !in_loop.contains(&value) {
        return Some(value);
    }
    let mut expression = builder.expression(value).clone();
    // For these, naga writes an operand more than once or needs a statement.
    let needs_variables = matches!(expression, Math { fun, .. } if !matches!(fun, Min | Max))
        || matches!(expression, Binary { op: BinaryOperator::Modulo, .. })
        || matches!(
            expression,
            Derivative { .. } | ImageLoad { .. } | ImageQuery { .. } | ImageSample { .. }
        );
    *room = room.checked_sub(1).filter(|_| !needs_variables)?;
    for operand in walk::operands_mut(&mut expression) {
        *operand = copy_inline(builder, *operand, in_loop, room)?;
    }
    Some(builder.append(expression))
}

/// The statement that sets a new variable to true, and a pointer to it.
fn new_flag(builder: &mut Builder<'_>) -> (Statement, Value) {
    let ty = add_type(builder.module, Scalar::BOOL.to_inner_scalar());
    let (pointer, value) = (builder.local(ty), builder.boolean(true));
    (Statement::Store { pointer, value }, pointer)
}

/// Makes each `jump` clear `flag`, and puts all that follows one under a test of the flag. Returns
/// whether there is any.
fn replace_jumps(builder: &mut Builder<'_>, block: &mut Block, jump: Jump, flag: Value) -> bool {
    // The statements that are done, from the last to the first.
    let (mut done, mut has_jump) = (Vec::new(), false);
    let statements: Vec<_> = std::mem::take(block).span_into_iter().collect();
    for (mut statement, _) in statements.into_iter().rev() {
        let mut jumps = jump.is(&statement);
        if jumps {
            statement = Statement::Store { pointer: flag, value: builder.boolean(false) };
        }
        for inner in jump.blocks(&mut statement) {
            jumps |= replace_jumps(builder, inner, jump, flag);
        }
        if jumps && !done.is_empty() {
            let condition = builder.append(Expression::Load { pointer: flag });
            let accept = Block::from_vec(done.drain(..).rev().collect());
            done.push(Statement::If { condition, accept, reject: Block::new() });
        }
        done.push(statement);
        has_jump |= jumps;
    }
    done.into_iter().rev().for_each(|statement| block.push(statement, Span::UNDEFINED));
    has_jump
}
