//! GLSL has no separate samplers, and types a texture by its use, so neither can be a parameter as it
//! is in WGSL. naga's validator also refuses to write to a storage texture that is a parameter. So
//! each function that takes them gets a copy for each set of variables that it is given.

use std::collections::HashMap;

use naga::{
    Expression, Function, GlobalVariable, Handle, ImageClass, Module, Span, Statement, TypeInner,
};

use super::inlined::MAX_OPERATIONS;
use super::{WgslError, within};
use crate::shader::walk;

/// For each argument of a call, its variable if it is a texture or a sampler.
type Handles = Vec<Option<Handle<GlobalVariable>>>;

#[derive(Default)]
struct Copies {
    known: HashMap<(Handle<Function>, Handles), Handle<Function>>,
    expressions: usize,
}

fn parameters(module: &Module) -> impl Iterator<Item = &TypeInner> {
    let arguments = module.functions.iter().flat_map(|(_, function)| &function.arguments);
    arguments.map(|argument| &module.types[argument.ty].inner)
}

fn is_handle(ty: &TypeInner) -> bool {
    matches!(ty, TypeInner::Image { .. } | TypeInner::Sampler { .. })
}

pub fn are_passed(module: &Module) -> bool {
    parameters(module).any(is_handle)
}

pub fn are_storage_textures_passed(module: &Module) -> bool {
    parameters(module)
        .any(|ty| matches!(ty, TypeInner::Image { class: ImageClass::Storage { .. }, .. }))
}

/// The module need not be valid: a call that does not fit its function stays for validation to find.
pub fn specialise(module: &mut Module) -> Result<(), WgslError> {
    let mut copies = Copies::default();
    for index in 0..module.entry_points.len() {
        let entry = std::mem::take(&mut module.entry_points[index].function);
        module.entry_points[index].function = redirect_calls(module, &mut copies, entry)?;
    }
    // The copies are appended as this goes, and have calls of their own.
    let mut next = 0;
    while let Some(handle) = module.functions.range_from(next).next() {
        let mut arguments = module.functions[handle].arguments.iter();
        if !arguments.any(|argument| is_handle(&module.types[argument.ty].inner)) {
            let function = std::mem::take(&mut module.functions[handle]);
            module.functions[handle] = redirect_calls(module, &mut copies, function)?;
        }
        next += 1;
    }
    walk::sort_functions(module);
    Ok(())
}

fn redirect_calls(
    module: &mut Module,
    copies: &mut Copies,
    mut caller: Function,
) -> Result<Function, WgslError> {
    let limit = 4 * MAX_OPERATIONS;
    walk::statements(&mut caller.body, &mut |statement| {
        let Statement::Call { function, arguments, .. } = statement else { return };
        let callee = &module.functions[*function];
        let handles = arguments.iter().zip(&callee.arguments).map(|(argument, parameter)| {
            let global = walk::global(&caller.expressions[*argument])?;
            let ty = &module.types[module.global_variables[global].ty].inner;
            (is_handle(ty) && *ty == module.types[parameter.ty].inner).then(|| {
                // Passing it counts as a use, even if the function ignores it.
                caller.named_expressions.insert(*argument, "_".into());
                global
            })
        });
        let handles: Handles = handles.collect();
        let fits = arguments.len() == callee.arguments.len() && copies.expressions <= limit;
        if fits && handles.iter().any(Option::is_some) {
            keep_values(arguments, &handles);
            *function = *copies.known.entry((*function, handles)).or_insert_with_key(
                |(callee, handles)| {
                    let copy = bind(module.functions[*callee].clone(), handles);
                    copies.expressions += copy.expressions.len();
                    module.functions.append(copy, Span::UNDEFINED)
                },
            );
        }
    });
    within("expressions in copies of functions that take textures", copies.expressions, limit)
        .map(|()| caller)
}

fn keep_values<T>(arguments: &mut Vec<T>, handles: &Handles) {
    let mut handles = handles.iter();
    arguments.retain(|_| handles.next() == Some(&None));
}

fn bind(mut function: Function, handles: &Handles) -> Function {
    keep_values(&mut function.arguments, handles);
    for (_, expression) in function.expressions.iter_mut() {
        if let Expression::FunctionArgument(index) = *expression {
            let earlier = handles[..index as usize].iter().map(|each| u32::from(each.is_none()));
            let argument = Expression::FunctionArgument(earlier.sum());
            *expression = handles[index as usize].map_or(argument, Expression::GlobalVariable);
        }
    }
    function
}
