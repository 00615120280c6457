//! naga writes a loop's `continuing` block above its body. A value that the body made is then out
//! of scope, and naga computes it again from variables that have since changed.

use std::collections::HashSet;

use naga::{Arena, Block, Expression, Function, Handle, Span, Statement};

use super::{Unsupported, untranslatable, walk};

/// Moves each such `continuing` block to the end of its body.
pub fn repair(function: &mut Function) -> Result<(), Unsupported> {
    repair_block(&mut function.body, &function.expressions)
}

fn repair_block(block: &mut Block, expressions: &Arena<Expression>) -> Result<(), Unsupported> {
    for statement in block.iter_mut() {
        for inner in walk::blocks(statement) {
            repair_block(inner, expressions)?;
        }
        let Statement::Loop { body, continuing, break_if } = statement else { continue };
        if !reads_body(body, continuing, *break_if, expressions) {
            continue;
        }
        if walk::has_jump(body, false) {
            return Err(untranslatable("`continue` where `continuing` reads a `let` of the body"));
        }
        body.append(continuing);
        if let Some(condition) = break_if.take() {
            let accept = Block::from_vec(vec![Statement::Break]);
            body.push(Statement::If { condition, accept, reject: Block::new() }, Span::UNDEFINED);
        }
    }
    Ok(())
}

fn reads_body(
    body: &mut Block,
    continuing: &Block,
    break_if: Option<Handle<Expression>>,
    expressions: &Arena<Expression>,
) -> bool {
    let mut made = HashSet::new();
    for statement in body.iter() {
        if let Statement::Emit(range) = statement {
            made.extend(range.clone());
        } else if let Statement::Call { result, .. } | Statement::Atomic { result, .. } = statement
        {
            made.extend(*result);
        }
    }
    let reads = |handle| {
        made.contains(&handle)
            || walk::operands(&expressions[handle]).iter().any(|operand| made.contains(operand))
    };
    break_if.is_some_and(reads)
        || naga::proc::any_statement(continuing, &mut |statement| {
            walk::parts(&mut statement.clone()).0.into_iter().any(reads)
        })
}
