//! Copies every function through a set of rules.
//!
//! An expression in naga's IR may only refer to earlier ones, so none can be inserted in place.
//! The copy goes in the order of evaluation, so earlier passes may append expressions in any order.

use naga::{Block, Expression, Function, Module, Statement};

use super::Unsupported;
use super::builder::Builder;
use super::walk::{self, Value};

/// Appends the replacement for each part of a function, whose operands have been replaced already.
pub trait Rewrite {
    /// Evaluates `expression`, or what replaces it.
    fn expression(
        &mut self,
        builder: &mut Builder<'_>,
        expression: Expression,
    ) -> Result<Value, Unsupported>;

    /// Appends `statement`. Returns the value that replaces its result, if any does.
    fn statement(&mut self, builder: &mut Builder<'_>, statement: Statement) -> Option<Value> {
        builder.push(statement);
        None
    }
}

/// The helper functions that `rules` add go through `helper_rules`.
pub fn all(
    module: &mut Module,
    rules: &mut dyn Rewrite,
    helper_rules: &mut dyn Rewrite,
) -> Result<(), Unsupported> {
    let count = module.functions.len();
    for handle in module.functions.range_from(0) {
        let old = std::mem::take(&mut module.functions[handle]);
        module.functions[handle] = function(module, rules, old)?;
    }
    let old = std::mem::take(&mut module.entry_points[0].function);
    module.entry_points[0].function = function(module, rules, old)?;
    for helper in module.functions.range_from(count) {
        let old = std::mem::take(&mut module.functions[helper]);
        module.functions[helper] = function(module, helper_rules, old)?;
    }
    if module.functions.len() > count {
        walk::sort_functions(module, Vec::new());
    }
    Ok(())
}

fn function(
    module: &mut Module,
    rules: &mut dyn Rewrite,
    mut old: Function,
) -> Result<Function, Unsupported> {
    let (arguments, result) = (std::mem::take(&mut old.arguments), old.result.take());
    let mut local_variables = old.local_variables.clone();
    local_variables.iter_mut().for_each(|(_, local)| local.init = None);
    let new = Function { arguments, result, local_variables, ..Function::default() };
    let builder = &mut Builder::new(module, new);

    let body = std::mem::take(&mut old.body);
    let mut copier = Copier { rules, copies: vec![None; old.expressions.len()], old: &old };
    for (value, _) in old.expressions.iter().filter(|(_, each)| each.needs_pre_emit()) {
        copier.value(builder, value)?;
    }
    for (handle, local) in old.local_variables.iter() {
        let init = local.init.map(|init| copier.value(builder, init)).transpose()?;
        builder.function.local_variables[handle].init = init;
    }
    copier.statements(builder, body)?;
    Ok(std::mem::take(&mut builder.function))
}

struct Copier<'a> {
    rules: &'a mut dyn Rewrite,
    old: &'a Function,
    copies: Vec<Option<Value>>,
}

impl Copier<'_> {
    fn value(&mut self, builder: &mut Builder<'_>, old: Value) -> Result<Value, Unsupported> {
        if let Some(copy) = self.copies[old.index()] {
            return Ok(copy);
        }
        let mut expression = self.old.expressions[old].clone();
        for operand in walk::operands_mut(&mut expression) {
            *operand = self.value(builder, *operand)?;
        }
        let copy = self.rules.expression(builder, expression)?;
        // A name on a pointer would keep a variable alive that the rules have replaced.
        if self.old.named_expressions.contains_key(&old)
            && !builder.expression(copy).needs_pre_emit()
            && builder.type_of(copy).pointer_space().is_none()
        {
            builder.name(copy);
        }
        self.copies[old.index()] = Some(copy);
        Ok(copy)
    }

    fn statements(&mut self, builder: &mut Builder<'_>, block: Block) -> Result<(), Unsupported> {
        for (mut statement, _) in block.span_into_iter() {
            if let Statement::Emit(range) = statement {
                range.into_iter().try_for_each(|value| self.value(builder, value).map(drop))?;
                continue;
            }
            let walk::Parts { operands, result, blocks } = walk::parts(&mut statement);
            // The blocks go first, because a loop's `break if` is evaluated in one of them.
            for block in blocks {
                let (copy, outcome) =
                    builder.block(|builder| self.statements(builder, std::mem::take(block)));
                *block = outcome.map(|()| copy)?;
            }
            for operand in operands {
                *operand = self.value(builder, *operand)?;
            }
            let result = result.map(|result| {
                let copy = builder.append(self.old.expressions[*result].clone());
                (std::mem::replace(result, copy), copy)
            });
            let replacement = self.rules.statement(builder, statement);
            if let Some((old, copy)) = result {
                self.copies[old.index()] = Some(replacement.unwrap_or(copy));
            }
        }
        Ok(())
    }
}
