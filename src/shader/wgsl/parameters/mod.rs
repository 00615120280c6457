//! GLSL has no separate samplers, types a texture by its use, and has no pointer into a buffer. So
//! none of those can be a parameter as it is in WGSL. naga's validator also refuses such a pointer, and
//! a store to a texture that is a parameter. So each function that takes them gets a copy for each set
//! of variables that it is given.

mod bind;

use std::collections::{HashMap, HashSet};

use naga::front::Typifier;
use naga::proc::{ResolveContext, TypeResolution};
use naga::{
    AddressSpace, Expression, Function, Handle, Module, ResourceBinding, Statement, TypeInner,
};

use super::inlined::MAX_OPERATIONS;
use super::{WgslError, invalid, within};
use crate::shader::declare::add_global;
use crate::shader::walk::{self, Value};
use bind::{Place, Step, bind};

/// The language feature, which naga refuses to `require`.
const FEATURE: &str = "unrestricted_pointer_parameters";

const MAX_COPIED_EXPRESSIONS: usize = 4 * MAX_OPERATIONS;

/// For each parameter of a function, its place if it needs one.
type Places = Vec<Option<Place>>;

/// The address space of the variable that a parameter of this type needs.
fn space(ty: &TypeInner) -> Option<AddressSpace> {
    let is_handle = matches!(ty, TypeInner::Image { .. } | TypeInner::Sampler { .. });
    let space = ty.pointer_space().or(is_handle.then_some(AddressSpace::Handle));
    space.filter(|space| !matches!(space, AddressSpace::Function | AddressSpace::Private))
}

fn needs_copies(module: &Module, function: &Function) -> bool {
    function.arguments.iter().any(|argument| space(&module.types[argument.ty].inner).is_some())
}

/// `source` with a feature that naga knows wherever it `requires` [`FEATURE`]. All else stays where it
/// was. `tokens` are slices of `source`.
pub fn without_requirement(source: &str, tokens: &[&str]) -> Option<String> {
    let directives =
        tokens.split(|token| *token == ";").filter(|it| it.first() == Some(&"requires"));
    let mut changed = None;
    for token in directives.flatten().filter(|token| **token == FEATURE) {
        let start = super::scan::offset(source, token);
        let known = format!("{:1$}", "pointer_composite_access", FEATURE.len());
        changed
            .get_or_insert_with(|| source.to_owned())
            .replace_range(start..start + known.len(), &known);
    }
    changed
}

/// The module need not be valid.
pub fn specialise(module: &mut Module, source: &str) -> Result<(), WgslError> {
    let originals = module.functions.iter().filter(|(_, each)| needs_copies(module, each));
    let originals: Vec<_> = originals.map(|(handle, _)| handle).collect();
    if originals.is_empty() {
        return Ok(());
    }
    let mut copies =
        Copies { source, known: HashMap::new(), copied: HashSet::new(), expressions: 0, next: 0 };
    for index in 0..module.entry_points.len() {
        let entry = std::mem::take(&mut module.entry_points[index].function);
        module.entry_points[index].function = copies.redirect_calls(module, entry)?;
    }
    copies.finish(module)?;
    // A function that nothing calls must still be validated. Callers come last.
    for &original in originals.iter().rev() {
        if !copies.copied.contains(&original) {
            let places = stand_ins(module, original);
            copies.copy(module, original, places);
            copies.finish(module)?;
        }
    }
    let kept = module.functions.iter().filter(|(_, each)| !needs_copies(module, each));
    walk::sort_functions(module, kept.map(|(handle, _)| handle).collect());
    Ok(())
}

/// New variables for the parameters of a function.
fn stand_ins(module: &mut Module, function: Handle<Function>) -> Places {
    let types: Vec<_> = module.functions[function].arguments.iter().map(|each| each.ty).collect();
    let place = |ty| {
        let inner: &TypeInner = &module.types[ty].inner;
        let space = space(inner)?;
        let ty = inner.pointer_base_type().and_then(|base| base.handle()).unwrap_or(ty);
        let global = add_global(module, space, ty);
        let binding = ResourceBinding { group: 0, binding: 0 };
        module.global_variables[global].binding =
            (space != AddressSpace::WorkGroup).then_some(binding);
        Some(Place { global, steps: Vec::new() })
    };
    types.into_iter().map(place).collect()
}

struct Copies<'a> {
    source: &'a str,
    known: HashMap<(Handle<Function>, Places), Handle<Function>>,
    copied: HashSet<Handle<Function>>,
    expressions: usize,
    /// The first function whose calls have not been redirected.
    next: usize,
}

impl Copies<'_> {
    fn copy(
        &mut self,
        module: &mut Module,
        original: Handle<Function>,
        places: Places,
    ) -> Handle<Function> {
        self.copied.insert(original);
        *self.known.entry((original, places)).or_insert_with_key(|(_, places)| {
            let copy = bind(module, original, places);
            self.expressions += copy.expressions.len();
            module.functions.append(copy, module.functions.get_span(original))
        })
    }

    /// The copies are appended as this goes, and have calls of their own.
    fn finish(&mut self, module: &mut Module) -> Result<(), WgslError> {
        while let Some(handle) = module.functions.range_from(self.next).next() {
            if !needs_copies(module, &module.functions[handle]) {
                let function = std::mem::take(&mut module.functions[handle]);
                module.functions[handle] = self.redirect_calls(module, function)?;
            }
            self.next += 1;
        }
        Ok(())
    }

    fn redirect_calls(
        &mut self,
        module: &mut Module,
        mut caller: Function,
    ) -> Result<Function, WgslError> {
        let (mut body, mut types, mut outcome) =
            (std::mem::take(&mut caller.body), Typifier::new(), Ok(()));
        walk::statements(&mut body, &mut |statement| {
            if let Statement::Call { function, arguments, result } = statement
                && outcome.is_ok()
                && needs_copies(module, &module.functions[*function])
            {
                let Some(places) =
                    take_places(module, &mut caller, &mut types, *function, arguments)
                else {
                    let (callee, span) =
                        (&module.functions[*function], module.functions.get_span(*function));
                    let name = callee.name.as_deref().unwrap_or_default();
                    outcome = Err(invalid(
                        self.source,
                        span,
                        &format!("the arguments of a call do not fit `{name}`"),
                    ));
                    return;
                };
                *function = self.copy(module, *function, places);
                if let Some(result) = *result {
                    caller.expressions[result] = Expression::CallResult(*function);
                }
                let measure = "expressions in copies of functions that take textures or buffers";
                outcome = within(measure, self.expressions, MAX_COPIED_EXPRESSIONS);
            }
        });
        outcome.map(|()| Function { body, ..caller })
    }
}

/// Replaces each argument that needs a place by the indices that lead there. `None` if they do not
/// have the types of the parameters.
fn take_places(
    module: &Module,
    caller: &mut Function,
    types: &mut Typifier,
    callee: Handle<Function>,
    arguments: &mut Vec<Value>,
) -> Option<Places> {
    let parameters = &module.functions[callee].arguments;
    if arguments.len() != parameters.len() {
        return None;
    }
    let context = ResolveContext::with_locals(module, &caller.local_variables, &caller.arguments);
    types.grow(*arguments.iter().max()?, &caller.expressions, &context).ok()?;
    let mut places = Vec::new();
    for (argument, parameter) in std::mem::take(arguments).into_iter().zip(parameters) {
        if space(&module.types[parameter.ty].inner).is_none() {
            arguments.push(argument);
            places.push(None);
            continue;
        }
        let path: Vec<_> = walk::path(&caller.expressions, argument).collect();
        let (&root, path) = path.split_last()?;
        let fits = module.compare_types(&types[argument], &TypeResolution::Handle(parameter.ty));
        let global = walk::global(&caller.expressions[root]).filter(|_| fits)?;
        let mut steps = Vec::new();
        for &step in path.iter().rev() {
            if let Expression::AccessIndex { index, .. } = caller.expressions[step] {
                steps.push(Step::Constant(index));
            } else if let Expression::Access { index, .. } = caller.expressions[step] {
                steps.push(Step::Passed(types.get(index, &module.types).clone()));
                arguments.push(index);
            }
        }
        // Passing it counts as a use, even if the function ignores it.
        caller.named_expressions.insert(root, "_".into());
        places.push(Some(Place { global, steps }));
    }
    Some(places)
}
