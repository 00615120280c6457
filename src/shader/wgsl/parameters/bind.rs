//! Copies a function, with variables in the place of some of its parameters.

use naga::{
    Block, Expression, Function, FunctionArgument, GlobalVariable, Handle, Module, Range, Span,
    Statement, TypeInner,
};

use crate::shader::declare::add_type;
use crate::shader::walk::{self, Value};

/// A module-scope variable, or a part of one.
#[derive(PartialEq, Eq, Hash)]
pub struct Place {
    pub global: Handle<GlobalVariable>,
    pub steps: Vec<Step>,
}

/// From a value to one of its members or elements.
#[derive(PartialEq, Eq, Hash)]
pub enum Step {
    Constant(u32),
    /// The index is known only at run time, and becomes a parameter of this type.
    Passed(TypeInner),
}

/// The parameters for the indices of a place stand where its own parameter did.
pub fn bind(module: &mut Module, original: Handle<Function>, places: &[Option<Place>]) -> Function {
    let mut function = module.functions[original].clone();
    let (old, mut start) = (function.expressions.take(), Block::new());
    let parameters = std::mem::take(&mut function.arguments).into_iter().zip(places);
    let parameters = parameters.map(|(parameter, place)| match place {
        Some(place) => reach(module, &mut function, &mut start, place),
        None => add_parameter(&mut function, parameter),
    });
    let parameters: Vec<_> = parameters.collect();

    // An expression may refer only to earlier ones, so all the others move up.
    let mut moved = Vec::<Value>::new();
    for (value, expression) in old.iter() {
        if let Expression::FunctionArgument(index) = *expression {
            moved.push(parameters[index as usize]);
        } else {
            let mut expression = expression.clone();
            walk::operands_mut(&mut expression).into_iter().for_each(|it| *it = moved[it.index()]);
            moved.push(function.expressions.append(expression, old.get_span(value)));
        }
    }
    let new = |value: Value| moved[value.index()];
    walk::statements(&mut function.body, &mut |statement| {
        if let Statement::Emit(range) = statement
            && let Some((first, last)) = range.first_and_last()
        {
            *range = Range::new_from_bounds(new(first), new(last));
        }
        let walk::Parts { operands, result, .. } = walk::parts(statement);
        operands.into_iter().chain(result).for_each(|value| *value = new(*value));
    });
    function.local_variables.iter_mut().for_each(|(_, local)| local.init = local.init.map(new));
    let names = std::mem::take(&mut function.named_expressions).into_iter();
    function.named_expressions = names.map(|(value, name)| (new(value), name)).collect();
    function.body.splice(0..0, start);
    function
}

fn add_parameter(function: &mut Function, parameter: FunctionArgument) -> Value {
    let index = function.arguments.len().try_into().unwrap_or(u32::MAX);
    function.arguments.push(parameter);
    function.expressions.append(Expression::FunctionArgument(index), Span::UNDEFINED)
}

/// The expression for a place, which `block` evaluates.
fn reach(module: &mut Module, function: &mut Function, block: &mut Block, place: &Place) -> Value {
    let span = module.global_variables.get_span(place.global);
    let root = function.expressions.append(Expression::GlobalVariable(place.global), span);
    place.steps.iter().fold(root, |base, step| {
        let expression = match step {
            &Step::Constant(index) => Expression::AccessIndex { base, index },
            Step::Passed(ty) => {
                let ty = add_type(module, ty.clone());
                let index =
                    add_parameter(function, FunctionArgument { name: None, ty, binding: None });
                Expression::Access { base, index }
            }
        };
        let part = function.expressions.append(expression, span);
        block.push(Statement::Emit(Range::new_from_bounds(part, part)), span);
        part
    })
}
