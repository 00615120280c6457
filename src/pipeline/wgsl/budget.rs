//! Limits on a parsed module: what is short in WGSL but huge in GLSL, or in the driver.

use naga::{AddressSpace, ArraySize, Expression, Function, Module, Statement, TypeInner};

use super::{WgslError, interface, within};

const MAX_TYPE_DEPTH: usize = 32;
const MAX_TYPE_MEMBERS: usize = 1 << 16;
const MAX_ZEROED_VALUES: usize = 1 << 18;
const MAX_INLINED_EXPRESSIONS: usize = 1 << 20;
/// naga's validator allocates a bit for every location up to the highest.
const MAX_LOCATION: usize = 1 << 16;

/// A type, written out in full.
#[derive(Clone, Copy)]
struct Extent {
    depth: usize,
    /// Counting one element of each array.
    members: usize,
    /// Counting every element.
    values: usize,
}

pub fn check(module: &Module) -> Result<(), WgslError> {
    let extents = extents(module)?;
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    let functions = module.functions.iter().map(|(_, function)| function);

    // GLSL spells out each element of a zero value.
    let private = module.global_variables.iter().map(|(_, global)| global);
    let private = private.filter(|global| global.space == AddressSpace::Private);
    let mut zeroed: Vec<_> = private.map(|global| global.ty).collect();
    zeroed.extend(zero_values(&module.global_expressions));

    // A callee precedes its callers.
    let mut inlined = Vec::new();
    for function in functions.chain(entry_points.clone()) {
        zeroed.extend(function.local_variables.iter().map(|(_, local)| local.ty));
        zeroed.extend(zero_values(&function.expressions));
        let size = inlined_size(function, &inlined);
        within("expressions once calls are inlined", size, MAX_INLINED_EXPRESSIONS)?;
        inlined.push(size);
    }
    let zeroed = zeroed.iter().map(|ty| extents[ty.index()].values).fold(0, usize::saturating_add);
    within("values in private and function variables", zeroed, MAX_ZEROED_VALUES)?;

    for function in entry_points {
        let ports = [interface::inputs(module, function), interface::outputs(module, function)];
        for (binding, _) in ports.into_iter().flatten() {
            if let naga::Binding::Location { location, .. } = *binding {
                within("a location", location as usize, MAX_LOCATION)?;
            }
        }
    }
    Ok(())
}

fn zero_values(arena: &naga::Arena<Expression>) -> impl Iterator<Item = naga::Handle<naga::Type>> {
    arena.iter().filter_map(|(_, expression)| {
        if let Expression::ZeroValue(ty) = *expression { Some(ty) } else { None }
    })
}

fn extents(module: &Module) -> Result<Vec<Extent>, WgslError> {
    let mut extents = Vec::<Extent>::new();
    for (_, ty) in module.types.iter() {
        let mut extent = Extent { depth: 1, members: 1, values: 1 };
        let mut include = |part: naga::Handle<naga::Type>, count: u32| {
            let part = extents[part.index()];
            extent.depth = extent.depth.max(part.depth + 1);
            extent.members = extent.members.saturating_add(part.members);
            extent.values =
                extent.values.saturating_add(part.values.saturating_mul(count as usize));
        };
        if let TypeInner::Array { base, size, .. } = ty.inner {
            include(base, if let ArraySize::Constant(count) = size { count.get() } else { 1 });
        } else if let TypeInner::Struct { ref members, .. } = ty.inner {
            members.iter().for_each(|member| include(member.ty, 1));
        }
        within("type nesting", extent.depth, MAX_TYPE_DEPTH)?;
        within("members of a type", extent.members, MAX_TYPE_MEMBERS)?;
        extents.push(extent);
    }
    Ok(extents)
}

/// GL drivers inline every call.
fn inlined_size(function: &Function, earlier: &[usize]) -> usize {
    let mut size = function.expressions.len() + 1;
    naga::proc::any_statement(&function.body, &mut |statement| {
        if let Statement::Call { function, .. } = *statement {
            size = size.saturating_add(earlier.get(function.index()).copied().unwrap_or(0));
        }
        false
    });
    size
}
