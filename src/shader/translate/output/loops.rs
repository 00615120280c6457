//! naga writes every loop as `while(true)`. Here each becomes one that a driver can unroll:
//!
//! - `continue` becomes a flag. That also avoids naga's own forwarding of it out of a `switch`, which
//!   loses track, and a hang in Mesa 25.
//! - `continuing` moves to the end of the body. naga would write it first, where the body's values
//!   are out of scope.
//! - The loop's test becomes its very first or last statement, which `text` turns into the condition
//!   of a `while` or a `do`.
//!
//! In a loop with any jump, ANGLE's Direct3D backend samples mip 0 and makes derivatives 0. Where that
//! may be the driver, `break` and `return` become flags too in each loop that takes a derivative.

use std::collections::HashSet;

use naga::{
    AddressSpace, BinaryOperator, Block, Expression, MathFunction, Module, Span, Statement,
    StorageAccess, UnaryOperator,
};

use super::builder::{Builder, each_function};
use super::jumps::{self, Flag, Return};
use super::rules::discard::Effects;
use super::walk::{self, Jump, Value};
use crate::shader::counting::{Place, Uses, test};

/// The most expressions in a condition that is written inside the `while`.
const MAX_CONDITION: u32 = 48;

pub fn repair(module: &mut Module, is_direct3d: bool) {
    let mut callees = Vec::new();
    each_function(module, |builder, body| {
        if naga::proc::any_statement(body, &mut is_written_as_loop) {
            let uses = Uses::of(&builder.function.expressions, &[body]);
            Loops { builder, callees: is_direct3d.then_some(&callees), uses, exit: None }
                .block(body, false);
        }
        if is_direct3d {
            callees.push(Effects::of(body, &builder.function.expressions, &callees));
        }
    });
}

/// The loops of one function.
struct Loops<'a, 'b> {
    builder: &'a mut Builder<'b>,
    /// `None` where jumps spoil no derivative.
    callees: Option<&'a [Effects]>,
    uses: Uses,
    exit: Option<Return>,
}

impl Loops<'_, '_> {
    /// `is_nested` tells whether `block` is in a loop.
    fn block(&mut self, block: &mut Block, is_nested: bool) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let must_not_jump = is_written_as_loop(&statement) && self.derives(&mut statement);
            let mut after = None;
            if let (Statement::Loop { body, .. }, true) = (&mut statement, must_not_jump)
                && naga::proc::any_statement(body, &mut |it| matches!(it, Statement::Return { .. }))
            {
                let exit = self.exit.get_or_insert_with(|| Return::new(self.builder));
                after = Some((exit.postpone(self.builder, body), span));
            }
            let is_loop = matches!(statement, Statement::Loop { .. });
            for inner in walk::blocks(&mut statement) {
                self.block(inner, is_nested || is_loop);
            }
            if let Statement::Loop { mut body, mut continuing, break_if } = statement {
                let continued = jumps::remove(self.builder, &mut body, Jump::Continue);
                body.append(&mut continuing);
                body.extend(break_if.map(|condition| {
                    let accept = Block::from_vec(vec![Statement::Break]);
                    (Statement::If { condition, accept, reject: Block::new() }, span)
                }));
                // Mesa unrolls no loop that has a `break` under the flag of a `continue`.
                let step = (must_not_jump || continued)
                    .then(|| self.take_step(block, &mut body, is_nested));
                let step = step.flatten().or_else(|| must_not_jump.then(Block::new));
                append_loop(self.builder, block, body, step);
            } else if let (Statement::Switch { cases, .. }, true) = (&mut statement, must_not_jump)
            {
                let mut body = cases.pop().map(|case| case.body).unwrap_or_default();
                jumps::remove(self.builder, &mut body, Jump::Break);
                block.push(Statement::Block(body), span);
            } else {
                block.push(statement, span);
            }
            block.extend(after);
        }
    }

    fn derives(&self, statement: &mut Statement) -> bool {
        let expressions = &self.builder.function.expressions;
        self.callees.is_some_and(|callees| {
            let mut blocks = walk::blocks(statement).into_iter();
            blocks.any(|inner| Effects::of(inner, expressions, callees).derives)
        })
    }

    /// Removes the step of a counter from the end of `body`, if one step too many does no harm.
    fn take_step(&self, before: &Block, body: &mut Block, is_nested: bool) -> Option<Block> {
        while let Some(Statement::Block(last)) = body.last_mut() {
            let last = std::mem::take(last);
            body.splice(body.len() - 1.., last);
        }
        let (Builder { module, function, .. }, uses) = (&*self.builder, &self.uses);
        let blocks = [&*body, &Block::new()];
        let start = Place { module, function, uses, before, is_nested, blocks }.step()?;
        let step = Block::from_vec(body[start..].to_vec());
        body.cull(start..);
        Some(step)
    }
}

/// With a `step`, each `break` becomes a flag. The step runs even in the round that this cuts short,
/// since drivers unroll a loop only if its counter steps in every round.
fn append_loop(builder: &mut Builder<'_>, block: &mut Block, mut body: Block, step: Option<Block>) {
    let (mut first_test, mut last_test) = (take_condition(builder, &mut body), None);
    if step.is_some() && Jump::Break.count(&mut body) > 0 {
        let goes_on = Flag::new(builder);
        jumps::replace(builder, &mut body, Jump::Break, goes_on);
        let (start, left) = (goes_on.set(builder, true), goes_on.value(builder));
        if let Some(right) = first_test {
            let op = BinaryOperator::LogicalAnd;
            first_test = Some(builder.append(Expression::Binary { op, left, right }));
            block.push(start, Span::UNDEFINED);
        } else {
            last_test = Some(left);
            jumps::insert(&mut body, 0, start);
        }
    }
    body.extend_block(step.unwrap_or_default());
    for (condition, at) in [(last_test, body.len()), (first_test, 0)] {
        let Some(condition) = condition else { continue };
        let reject = Block::from_vec(vec![Statement::Break]);
        jumps::insert(&mut body, at, Statement::If { condition, accept: Block::new(), reject });
    }
    block.push(Statement::Loop { body, continuing: Block::new(), break_if: None }, Span::UNDEFINED);
}

/// naga writes a `switch` with one body as a `do` that runs once.
fn is_written_as_loop(statement: &Statement) -> bool {
    matches!(statement, Statement::Loop { .. })
        || matches!(statement, Statement::Switch { cases, .. }
            if cases.iter().rev().skip(1).all(|case| case.fall_through))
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
    if !in_loop.contains(&value) {
        return Some(value);
    }
    let mut expression = builder.expression(value).clone();
    *room = room.checked_sub(1).filter(|_| !needs_variable(builder, &expression))?;
    for operand in walk::operands_mut(&mut expression) {
        *operand = copy_inline(builder, *operand, in_loop, room)?;
    }
    Some(builder.append(expression))
}

/// Whether an expression or one of its operands must be evaluated by a statement.
fn needs_variable(builder: &mut Builder<'_>, expression: &Expression) -> bool {
    use Expression::*;
    if let Load { pointer } = *expression {
        // The body may use the value too, and another invocation can store between two loads.
        let space = builder.type_of(pointer).pointer_space();
        return matches!(space, Some(AddressSpace::WorkGroup))
            || matches!(space, Some(AddressSpace::Storage { access }) if access.contains(StorageAccess::STORE));
    }
    // `workarounds` has given that swizzle a variable.
    matches!(*expression, Access { base, .. } if matches!(builder.expression(base), Swizzle { .. }))
        // For the rest, naga writes an operand more than once or needs a statement.
        || matches!(expression, Math { fun, .. } if !matches!(fun, MathFunction::Min | MathFunction::Max))
        || matches!(expression, Binary { op: BinaryOperator::Modulo, .. })
        || matches!(expression, Derivative { .. } | ImageLoad { .. } | ImageQuery { .. } | ImageSample { .. })
}
