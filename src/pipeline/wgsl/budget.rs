//! Limits on a parsed module: what is short in WGSL but huge in GLSL, or in the driver.
//!
//! The limits on size come from llvmpipe, the most fragile compiler that the tests run. It takes
//! gigabytes for a variable of 4,096 values, and overflows a 2 MiB stack on a chain of 8,192
//! operations.

use naga::valid::ModuleInfo;
use naga::{AddressSpace, ArraySize, Expression, Module, Statement, TypeInner};

use super::{WgslError, chains, interface, within};
use crate::pipeline::walk;

const MAX_TYPE_DEPTH: usize = 32;
const MAX_TYPE_MEMBERS: usize = 1 << 16;
const MAX_BUFFER_MEMBERS: usize = 1 << 20;
/// WGSL promises 8,192 bytes.
const MAX_VARIABLE_VALUES: usize = 1 << 11;
/// A whole uniform buffer of vectors.
const MAX_EXPRESSION_VALUES: usize = 1 << 12;
const MAX_ZEROED_VALUES: usize = 1 << 15;
pub const MAX_INLINED_EXPRESSIONS: usize = 1 << 16;
const MAX_CHAIN: usize = 3000;
/// naga's validator allocates a bit for every location up to the highest.
const MAX_LOCATION: usize = 1 << 16;

/// A type, written out in full.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    depth: usize,
    /// Counting one element of each array.
    members: usize,
    /// Counting every element that is a struct or an array, as GL does when it lists a block's members.
    listed: usize,
    /// Scalars, vectors and the columns of matrices.
    values: usize,
}

/// The limits that must hold before validation. Returns the extent of each type.
pub fn check_types(module: &Module) -> Result<Vec<Extent>, WgslError> {
    let extents = extents(module)?;
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    let functions = module.functions.iter().map(|(_, function)| function);

    // GLSL spells out each element of a zero value.
    let mut zeroed: Vec<_> = zero_values(&module.global_expressions).collect();
    for (_, global) in module.global_variables.iter() {
        let ty = &module.types[global.ty].inner;
        if global.space == AddressSpace::Private {
            zeroed.push(global.ty);
        } else if global.binding.is_some() && matches!(ty, TypeInner::Struct { .. }) {
            within("members of a buffer", extents[global.ty.index()].listed, MAX_BUFFER_MEMBERS)?;
        }
    }
    for function in functions.chain(entry_points.clone()) {
        zeroed.extend(function.local_variables.iter().map(|(_, local)| local.ty));
        zeroed.extend(zero_values(&function.expressions));
    }
    let zeroed = zeroed.iter().map(|ty| extents[ty.index()].values);
    let total = zeroed.clone().fold(0, usize::saturating_add);
    within("values in private and function variables", total, MAX_ZEROED_VALUES)?;
    within("values in one variable", zeroed.max().unwrap_or(0), MAX_VARIABLE_VALUES)?;

    for function in entry_points {
        let ports = [interface::inputs(module, function), interface::outputs(module, function)];
        for (binding, _) in ports.into_iter().flatten() {
            if let naga::Binding::Location { location, .. } = *binding {
                within("a location", location as usize, MAX_LOCATION)?;
            }
        }
    }
    Ok(extents)
}

fn zero_values(arena: &naga::Arena<Expression>) -> impl Iterator<Item = naga::Handle<naga::Type>> {
    arena.iter().filter_map(|(_, expression)| {
        if let Expression::ZeroValue(ty) = *expression { Some(ty) } else { None }
    })
}

fn extents(module: &Module) -> Result<Vec<Extent>, WgslError> {
    let mut extents = Vec::<Extent>::new();
    for (_, ty) in module.types.iter() {
        let mut extent = Extent { depth: 1, members: 1, listed: 0, values: 0 };
        let mut include = |part: naga::Handle<naga::Type>, count: usize| {
            let part = extents[part.index()];
            let listed = if part.depth > 1 { part.listed.saturating_mul(count) } else { 1 };
            extent.depth = extent.depth.max(part.depth + 1);
            extent.members = extent.members.saturating_add(part.members);
            extent.listed = extent.listed.saturating_add(listed);
            extent.values = extent.values.saturating_add(part.values.saturating_mul(count));
        };
        if let TypeInner::Array { base, size, .. } = ty.inner {
            include(
                base,
                if let ArraySize::Constant(count) = size { count.get() as usize } else { 1 },
            );
        } else if let TypeInner::Struct { ref members, .. } = ty.inner {
            members.iter().for_each(|member| include(member.ty, 1));
        } else if let TypeInner::Matrix { columns, .. } = ty.inner {
            extent.values = columns as usize;
        } else {
            extent.values = 1;
        }
        within("type nesting", extent.depth, MAX_TYPE_DEPTH)?;
        within("members of a type", extent.members, MAX_TYPE_MEMBERS)?;
        extents.push(extent);
    }
    Ok(extents)
}

/// GL drivers inline every call. An array or a struct counts once for each value in it.
pub fn check_functions(
    module: &Module,
    info: &ModuleInfo,
    extents: &[Extent],
) -> Result<(), WgslError> {
    // A callee precedes its callers.
    let (mut sizes, mut lengths) = (Vec::<usize>::new(), Vec::new());
    for (function, uses) in walk::analysed_functions(module, info) {
        let values = |ty: Option<naga::Handle<_>>| ty.map_or(1, |ty| extents[ty.index()].values);
        let mut size = 1 + function
            .local_variables
            .iter()
            .map(|(_, local)| values(Some(local.ty)))
            .sum::<usize>();
        for (handle, _) in function.expressions.iter().filter(|(_, each)| !each.needs_pre_emit()) {
            let values = values(uses[handle].ty.handle());
            within("values in one expression", values, MAX_EXPRESSION_VALUES)?;
            size = size.saturating_add(values);
        }
        naga::proc::any_statement(&function.body, &mut |statement| {
            if let Statement::Call { function, .. } = *statement {
                size = size.saturating_add(sizes[function.index()]);
            }
            false
        });
        within("expressions once calls are inlined", size, MAX_INLINED_EXPRESSIONS)?;
        let own = chains::measure(module, info, function, &lengths);
        within("operations in a chain", own.longest, MAX_CHAIN)?;
        sizes.push(size);
        lengths.push(own);
    }
    Ok(())
}
