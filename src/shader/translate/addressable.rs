//! Microsoft's compiler cannot store to `variable.list[index]` if the variable is a struct, but it
//! can if the variable is an array of structs. So each such variable becomes an array of one, which
//! costs other compilers nothing.

use std::collections::{BTreeSet, HashSet};

use naga::{AddressSpace, Arena, Block, Expression, Module, Range, Span, Statement, TypeInner};

use super::builder::{Builder, each_function};
use super::walk::{self, Value};
use crate::shader::declare::array_of;

/// It leaves expressions out of order, which `rewrite` puts right.
pub fn wrap_structs(module: &mut Module) {
    let mut globals = HashSet::new();
    each_function(module, |builder, body| {
        for root in affected(builder, body) {
            match walk::global(builder.expression(root)) {
                Some(global) => drop(globals.insert(global)),
                None => wrap_own(builder, body, root),
            }
        }
    });
    if globals.is_empty() {
        return;
    }
    for handle in module.global_variables.range_from(0).filter(|each| globals.contains(each)) {
        let ty = array_of(module, module.global_variables[handle].ty, 1);
        let global = &mut module.global_variables[handle];
        global.ty = ty;
        global.init = global.init.map(|init| {
            let array = Expression::Compose { ty, components: vec![init] };
            module.global_expressions.append(array, Span::UNDEFINED)
        });
    }
    for naga::Function { expressions, body, .. } in walk::functions(module) {
        for pointer in expressions.range_from(0) {
            if walk::global(&expressions[pointer]).is_some_and(|each| globals.contains(&each)) {
                let array = expressions.append(expressions[pointer].clone(), Span::UNDEFINED);
                point_into(expressions, body, pointer, array);
            }
        }
    }
}

/// The structs that a function stores to through an index into an array. GLSL copies a pointer
/// argument back after a call, so a call can be such a store too.
fn affected(builder: &mut Builder<'_>, body: &mut Block) -> BTreeSet<Value> {
    let mut pointers = Vec::new();
    walk::statements(body, &mut |statement| {
        if let Statement::Store { pointer, .. } = statement {
            pointers.push(*pointer);
        } else if let Statement::Call { arguments, .. } = statement {
            pointers.extend(arguments.iter());
        }
    });
    let root_if_affected = |pointer| {
        let arena = &builder.function.expressions;
        let indexed = walk::path(arena, pointer).filter_map(|step| {
            if let Expression::Access { base, .. } = arena[step] { Some(base) } else { None }
        });
        let (indexed, root) = (indexed.collect::<Vec<_>>(), walk::root(arena, pointer));
        let mut target = |pointer| {
            let TypeInner::Pointer { base, space: AddressSpace::Function | AddressSpace::Private } =
                builder.type_of(pointer)
            else {
                return None;
            };
            Some(builder.module.types[base].inner.clone())
        };
        (indexed.into_iter().any(|each| matches!(target(each), Some(TypeInner::Array { .. })))
            && matches!(target(root), Some(TypeInner::Struct { .. })))
        .then_some(root)
    };
    pointers.into_iter().filter_map(root_if_affected).collect()
}

/// Puts a new array in the place of a local variable, or of what a parameter points to.
fn wrap_own(builder: &mut Builder<'_>, body: &mut Block, root: Value) {
    let TypeInner::Pointer { base, .. } = builder.type_of(root) else { return };
    let ty = array_of(builder.module, base, 1);
    let (array, original) = (builder.local(ty), builder.expression(root).clone());
    let original = builder.append(original);
    let copy = |builder: &mut Builder<'_>, from, pointer| {
        let value = builder.load(from);
        builder.push(Statement::Store { pointer, value });
    };
    if let Expression::FunctionArgument(_) = builder.expression(root) {
        builder.before_returns(body, &mut |builder, value| {
            copy(builder, root, original);
            value
        });
    }
    let (start, ()) = builder.block(|builder| copy(builder, original, root));
    body.splice(0..0, start);
    point_into(&mut builder.function.expressions, body, root, array);
}

/// Makes `pointer` mean the one element of `array`, throughout `body`.
fn point_into(arena: &mut Arena<Expression>, body: &mut Block, pointer: Value, array: Value) {
    arena[pointer] = Expression::AccessIndex { base: array, index: 0 };
    let emit = Statement::Emit(Range::new_from_bounds(pointer, pointer));
    body.splice(0..0, Block::from_vec(vec![emit]));
}
