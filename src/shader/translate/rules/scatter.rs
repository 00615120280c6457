//! softpipe stores to `array[index]` in a variable with one invocation's index for the whole 2x2 quad.
//! There such a store becomes a test and a store for each index.

use naga::{AddressSpace, BinaryOperator, Expression, Scalar, Statement};

use super::builder::Builder;
use super::walk::{self, Value};
use crate::shader::declare::add_global;

/// Appends any statement. GLSL copies a pointer argument back after a call, so a call can be such a
/// store too.
pub fn append(builder: &mut Builder<'_>, mut statement: Statement) {
    let mut stores = Vec::new();
    if let Statement::Call { arguments, .. } = &mut statement {
        for argument in arguments {
            if is_affected(builder, *argument) {
                let copy = copy_of(builder, *argument);
                stores.push((std::mem::replace(argument, copy), copy));
            }
        }
    } else if let Statement::Store { pointer, value } = statement
        && is_affected(builder, pointer)
    {
        return store(builder, pointer, value);
    }
    builder.push(statement);
    for (pointer, copy) in stores {
        let value = builder.load(copy);
        store(builder, pointer, value);
    }
}

/// A new variable in the same address space as `pointer`, with the value that it points to.
fn copy_of(builder: &mut Builder<'_>, pointer: Value) -> Value {
    let value = builder.load(pointer);
    if builder.type_of(pointer).pointer_space() == Some(AddressSpace::Function) {
        return builder.variable(value);
    }
    let ty = builder.type_handle(value);
    let global = add_global(builder.module, AddressSpace::Private, ty);
    let pointer = builder.global(global);
    builder.push(Statement::Store { pointer, value });
    pointer
}

fn is_affected(builder: &mut Builder<'_>, pointer: Value) -> bool {
    let space = builder.type_of(pointer).pointer_space();
    let mut steps = walk::path(&builder.function.expressions, pointer);
    matches!(space, Some(AddressSpace::Function | AddressSpace::Private))
        && steps.any(|step| matches!(builder.expression(step), Expression::Access { .. }))
}

fn store(builder: &mut Builder<'_>, pointer: Value, value: Value) {
    builder.name(value);
    each_place(builder, pointer, &|builder, pointer| {
        builder.push(Statement::Store { pointer, value })
    });
}

/// Calls `visit` with a pointer to each element that `pointer` can mean, inside an `if` that tests
/// for that element's indices.
fn each_place(builder: &mut Builder<'_>, pointer: Value, visit: &dyn Fn(&mut Builder<'_>, Value)) {
    let Some(base) = walk::base(builder.expression(pointer)) else {
        return visit(builder, pointer);
    };
    each_place(builder, base, &|builder, base| {
        if let Expression::AccessIndex { index, .. } = *builder.expression(pointer) {
            let member = builder.member(base, index);
            visit(builder, member);
        } else if let Expression::Access { index, .. } = *builder.expression(pointer) {
            let index = builder.convert(index, Scalar::U32);
            for candidate in 0..builder.element_count(base).unwrap_or(0) {
                let is_it = builder.with_uint(BinaryOperator::Equal, index, candidate);
                builder.when(is_it, |builder| {
                    let element = builder.member(base, candidate);
                    visit(builder, element);
                });
            }
        }
    });
}
