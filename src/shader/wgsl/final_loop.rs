//! WGSL lets a function end in a loop that only `return` leaves. naga puts a bare `return` after
//! that loop, and then refuses it for having no value.

use naga::{Block, Expression, Handle, Module, Span, Statement};

use crate::shader::walk::{self, Jump};

/// Gives each such `return`, which never runs, a value.
pub fn complete(module: &mut Module) {
    for function in walk::functions(module) {
        let (Some(result), expressions) = (&function.result, &mut function.expressions) else {
            continue;
        };
        complete_block(&mut function.body, &mut || {
            expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED)
        });
    }
}

fn complete_block(block: &mut Block, zero: &mut impl FnMut() -> Handle<Expression>) {
    if let [
        ..,
        Statement::Loop { body, break_if: None, .. },
        Statement::Return { value: value @ None },
    ] = &mut block[..]
        && Jump::Break.count(body) == 0
    {
        *value = Some(zero());
    }
    block.iter_mut().flat_map(walk::blocks).for_each(|inner| complete_block(inner, zero));
}
