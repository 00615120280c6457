//! Turns `break`, `continue` and `return` into flags, which guard the statements that they would skip.

use naga::{Block, Expression, Module, Scalar, Span, Statement};

use super::Unsupported;
use super::builder::Builder;
use super::walk::{self, Jump, Value};
use crate::gl::{IS_WEBGL, Limit};
use crate::shader::declare::add_type;

/// Each guard nests all that follows it one level deeper, and naga recurses for each level.
const DEPTH: Limit =
    Limit { name: "the limit on jumps in a row", value: if IS_WEBGL { 256 } else { 2048 } };

/// A local `bool`.
#[derive(Clone, Copy)]
pub struct Flag(Value);

impl Flag {
    /// It starts as false.
    pub fn new(builder: &mut Builder<'_>) -> Self {
        let ty = add_type(builder.module, Scalar::BOOL.to_inner_scalar());
        Self(builder.local(ty))
    }

    pub fn set(self, builder: &mut Builder<'_>, to: bool) -> Statement {
        Statement::Store { pointer: self.0, value: builder.boolean(to) }
    }

    /// No statement evaluates this, so naga writes it where it is used.
    pub fn value(self, builder: &mut Builder<'_>) -> Value {
        builder.append(Expression::Load { pointer: self.0 })
    }

    fn guard(self, builder: &mut Builder<'_>, statements: Vec<Statement>) -> Statement {
        let (condition, accept) = (self.value(builder), Block::from_vec(statements));
        Statement::If { condition, accept, reject: Block::new() }
    }
}

/// Refuses a module in which guards could nest too deeply.
pub fn check(module: &mut Module) -> Result<(), Unsupported> {
    walk::functions(module).try_for_each(|function| DEPTH.admit(depth(&mut function.body, false).0))
}

/// How deeply guards can come to nest in `block`, and whether it has a jump. Only a `return` in a
/// loop can become one.
fn depth(block: &mut Block, is_in_loop: bool) -> (usize, bool) {
    let (mut deepest, mut guards) = (0, 0);
    for statement in block.iter_mut() {
        let is_in_loop = is_in_loop || matches!(statement, Statement::Loop { .. });
        let mut jumps = matches!(statement, Statement::Break | Statement::Continue)
            || (is_in_loop && matches!(statement, Statement::Return { .. }));
        for inner in walk::blocks(statement) {
            let (inner_depth, inner_jumps) = depth(inner, is_in_loop);
            (deepest, jumps) = (deepest.max(guards + inner_depth), jumps || inner_jumps);
        }
        guards += usize::from(jumps);
    }
    (deepest.max(guards), guards > 0)
}

/// Replaces each `jump` that leaves `block`. Returns whether there is any.
pub fn remove(builder: &mut Builder<'_>, block: &mut Block, jump: Jump) -> bool {
    let Some(first) = jump.find(block) else { return false };
    let goes_on = Flag::new(builder);
    replace(builder, block, jump, goes_on);
    insert(block, first, goes_on.set(builder, true));
    true
}

/// Makes each `jump` clear `goes_on`, and puts all that follows one under a test of that flag. Returns
/// whether there is any.
pub fn replace(builder: &mut Builder<'_>, block: &mut Block, jump: Jump, goes_on: Flag) -> bool {
    // The statements that are done, from the last to the first.
    let (mut done, mut has_jump) = (Vec::new(), false);
    let statements: Vec<_> = std::mem::take(block).span_into_iter().collect();
    for (mut statement, _) in statements.into_iter().rev() {
        let mut jumps = jump.is(&statement);
        if jumps {
            statement = goes_on.set(builder, false);
        }
        for inner in jump.blocks(&mut statement) {
            jumps |= replace(builder, inner, jump, goes_on);
        }
        if jumps && !done.is_empty() {
            let rest = done.drain(..).rev().collect();
            done.push(goes_on.guard(builder, rest));
        }
        done.push(statement);
        has_jump |= jumps;
    }
    done.into_iter().rev().for_each(|statement| block.push(statement, Span::UNDEFINED));
    has_jump
}

pub fn insert(block: &mut Block, at: usize, statement: Statement) {
    block.splice(at..at, Block::from_vec(vec![statement]));
}

/// The variables that carry a function's `return` out of its loops.
pub struct Return {
    has_returned: Flag,
    result: Option<Value>,
}

impl Return {
    pub fn new(builder: &mut Builder<'_>) -> Self {
        let ty = builder.function.result.as_ref().map(|result| result.ty);
        Self { has_returned: Flag::new(builder), result: ty.map(|ty| builder.local(ty)) }
    }

    /// Turns the `return`s in the body of a loop into `break`s. Gives the statement that must follow the loop.
    pub fn postpone(&self, builder: &mut Builder<'_>, body: &mut Block) -> Statement {
        self.break_instead(builder, body);
        let value = self.result.map(|pointer| builder.append(Expression::Load { pointer }));
        self.has_returned.guard(builder, vec![Statement::Return { value }])
    }

    /// Returns whether `block` had a `return`.
    fn break_instead(&self, builder: &mut Builder<'_>, block: &mut Block) -> bool {
        let mut has_return = false;
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            if let Statement::Return { value } = statement {
                let store = |(pointer, value)| (Statement::Store { pointer, value }, span);
                block.extend(self.result.zip(value).map(store));
                block.push(self.has_returned.set(builder, true), span);
                block.push(Statement::Break, span);
                return true;
            }
            let mut returns = false;
            for inner in walk::blocks(&mut statement) {
                returns |= self.break_instead(builder, inner);
            }
            let takes_the_break =
                matches!(statement, Statement::Loop { .. } | Statement::Switch { .. });
            block.push(statement, span);
            if returns && takes_the_break {
                block.push(self.has_returned.guard(builder, vec![Statement::Break]), span);
            }
            has_return |= returns;
        }
        has_return
    }
}
