//! Two repairs to loops. Both leave expressions out of order, which `rewrite` puts right.

use std::collections::{HashMap, HashSet};

use naga::front::Typifier;
use naga::{Block, Expression, Function, Literal, Module, Scalar, Statement};

use super::builder::{Builder, add_type, resolve};
use super::walk::{self, Value};

pub fn repair(module: &mut Module) {
    for handle in module.functions.range_from(0) {
        let function = std::mem::take(&mut module.functions[handle]);
        module.functions[handle] = repair_function(module, function);
    }
    let function = std::mem::take(&mut module.entry_points[0].function);
    module.entry_points[0].function = repair_function(module, function);
}

fn repair_function(module: &mut Module, mut function: Function) -> Function {
    let is_loop = &mut |statement: &Statement| matches!(statement, Statement::Loop { .. });
    if !naga::proc::any_statement(&function.body, is_loop) {
        return function;
    }
    let mut types = Typifier::new();
    if let Some((last, _)) = function.expressions.iter().next_back() {
        resolve(&mut types, module, &function, last);
    }
    let mut block = std::mem::take(&mut function.body);
    let mut builder = Builder::new(module, function);
    // Outer loops go first, so that each value that is saved is still one with a known type.
    let mut blocks = vec![&mut block];
    while let Some(block) = blocks.pop() {
        for statement in block.iter_mut() {
            if let Statement::Loop { body, continuing, break_if } = statement {
                carry_values(&mut builder, &types, body, continuing, break_if);
                forward_continues(&mut builder, body, None);
            }
            blocks.extend(walk::blocks(statement));
        }
    }
    Function { body: block, ..builder.function }
}

/// naga writes a loop's `continuing` block above its body. A value that the body made is then out of
/// scope, and naga computes it again from variables that have since changed. So the body saves each
/// such value in a variable, and `continuing` loads it.
fn carry_values(
    builder: &mut Builder<'_>,
    types: &Typifier,
    body: &mut Block,
    continuing: &mut Block,
    break_if: &mut Option<Value>,
) {
    let made = body.iter_mut().flat_map(walk::defined).collect();
    let mut carried = Carried { types, made, copies: HashMap::new(), saves: HashMap::new() };
    let (mut loads, ()) = builder.block(|builder| {
        walk::statements(continuing, &mut |statement| {
            for value in walk::defined(statement) {
                builder.function.expressions[value] = carried.with_copies(builder, value);
            }
            for operand in walk::parts(statement).operands {
                *operand = carried.copy(builder, *operand);
            }
        });
        *break_if = break_if.map(|condition| carried.copy(builder, condition));
    });
    loads.append(continuing);
    *continuing = loads;
    (*body, ()) = builder.block(|builder| {
        for (mut statement, _) in std::mem::take(body).span_into_iter() {
            let defined = walk::defined(&mut statement);
            builder.push(statement);
            for value in defined {
                if let Some(&pointer) = carried.saves.get(&value) {
                    builder.push(Statement::Store { pointer, value });
                }
            }
        }
    });
}

struct Carried<'a> {
    types: &'a Typifier,
    /// The values of the body.
    made: HashSet<Value>,
    /// What stands for each of them in `continuing`.
    copies: HashMap<Value, Value>,
    /// The variable that each is saved in.
    saves: HashMap<Value, Value>,
}

impl Carried<'_> {
    fn copy(&mut self, builder: &mut Builder<'_>, value: Value) -> Value {
        use Expression::{Access, AccessIndex, Compose, Splat};
        if !self.made.contains(&value) {
            return value;
        } else if let Some(copy) = self.copies.get(&value) {
            return *copy;
        }
        // A pointer cannot be saved, and a texel offset must stay constant: build them again.
        let expression = builder.expression(value);
        let copy = if matches!(
            expression,
            Access { .. } | AccessIndex { .. } | Compose { .. } | Splat { .. }
        ) {
            let expression = self.with_copies(builder, value);
            builder.emit(expression)
        } else {
            let ty = self.types.register_type(value, &mut builder.module.types);
            let variable = builder.local(ty);
            self.saves.insert(value, variable);
            builder.load(variable)
        };
        self.copies.insert(value, copy);
        copy
    }

    fn with_copies(&mut self, builder: &mut Builder<'_>, value: Value) -> Expression {
        let mut expression = builder.expression(value).clone();
        for operand in walk::operands_mut(&mut expression) {
            *operand = self.copy(builder, *operand);
        }
        expression
    }
}

/// naga turns `continue` in a `switch` of one case into a flag and a `break`. In a `switch` inside or
/// around that one it loses track, and Mesa 25 hangs on `continue` in nested `switch`es. So no
/// `switch` keeps a `continue`: it sets a flag and breaks, and each level tests the flag.
///
/// Inside a `switch`, `flag` is there, and holds the variable once one is needed. Returns whether
/// `block` can set it.
fn forward_continues(
    builder: &mut Builder<'_>,
    block: &mut Block,
    mut flag: Option<&mut Option<Value>>,
) -> bool {
    let set = |builder: &mut Builder<'_>, pointer, to| {
        let value = builder.emit(Expression::Literal(Literal::Bool(to)));
        builder.push(Statement::Store { pointer, value });
    };
    let mut sets_flag = false;
    (*block, ()) = builder.block(|builder| {
        for (mut statement, _) in std::mem::take(block).span_into_iter() {
            if let (Statement::Continue, Some(flag)) = (&statement, &mut flag) {
                let ty = add_type(builder.module, Scalar::BOOL.to_inner_scalar());
                let pointer = *flag.get_or_insert_with(|| builder.local(ty));
                set(builder, pointer, true);
                (statement, sets_flag) = (Statement::Break, true);
            } else if let Statement::Switch { cases, .. } = &mut statement {
                let (is_outermost, mut own) = (flag.is_none(), None);
                let flag = flag.as_deref_mut().unwrap_or(&mut own);
                let mut continues = false;
                for case in cases {
                    continues |= forward_continues(builder, &mut case.body, Some(flag));
                }
                if let Some(pointer) = flag.filter(|_| continues) {
                    set(builder, pointer, false);
                    builder.push(statement);
                    let jump = if is_outermost { Statement::Continue } else { Statement::Break };
                    let is_set = builder.load(pointer);
                    builder.when(is_set, |builder| builder.push(jump));
                    sets_flag = true;
                    continue;
                }
            } else if !matches!(statement, Statement::Loop { .. }) {
                for inner in walk::blocks(&mut statement) {
                    sets_flag |= forward_continues(builder, inner, flag.as_deref_mut());
                }
            }
            builder.push(statement);
        }
    });
    sets_flag
}
