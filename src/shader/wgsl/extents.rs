//! Limits on types and variables, which can be short in WGSL but huge in GLSL or in the driver.

use naga::{AddressSpace, ArraySize, Expression, Module, TypeInner};

use super::{WgslError, interface, within};

const MAX_TYPE_DEPTH: usize = 32;
const MAX_TYPE_MEMBERS: usize = 1 << 16;
/// ANGLE stops at 16,383, and padding can double the members. WGSL promises 1,023.
const MAX_STRUCT_MEMBERS: usize = 1 << 12;
/// Mesa takes nearly 1 KiB for each, and a program can have two modules.
const MAX_BUFFER_MEMBERS: usize = 1 << 19;
/// WGSL promises 8,192 bytes, and llvmpipe takes gigabytes for twice as many values.
const MAX_VARIABLE_VALUES: usize = 1 << 11;
const MAX_ZEROED_VALUES: usize = 1 << 15;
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
    pub values: usize,
}

/// These must hold before validation.
pub fn check(module: &Module) -> Result<(), WgslError> {
    let extents = of(module);
    for extent in &extents {
        within("type nesting", extent.depth, MAX_TYPE_DEPTH)?;
        within("members of a type", extent.members, MAX_TYPE_MEMBERS)?;
    }
    for (_, ty) in module.types.iter() {
        if let TypeInner::Struct { members, .. } = &ty.inner {
            within("members of one struct", members.len(), MAX_STRUCT_MEMBERS)?;
        }
    }
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    let functions = module.functions.iter().map(|(_, function)| function);

    // GLSL spells out each element of a zero value.
    let mut zeroed: Vec<_> = zero_values(&module.global_expressions).collect();
    let mut listed = 0_usize;
    for (_, global) in module.global_variables.iter() {
        if global.space == AddressSpace::Private {
            zeroed.push(global.ty);
        } else if global.binding.is_some() {
            // Of a buffer that is an array, GL lists only the first element.
            let ty = &module.types[global.ty].inner;
            let ty = if let TypeInner::Array { base, .. } = *ty { base } else { global.ty };
            // Mesa's time to lay out a member doubles with each level of nesting.
            let Extent { listed: members, depth, .. } = extents[ty.index()];
            listed = listed.saturating_add(members.saturating_mul(1 << depth.saturating_sub(7)));
        }
    }
    within("members of a buffer", listed, MAX_BUFFER_MEMBERS)?;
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
    Ok(())
}

fn zero_values(arena: &naga::Arena<Expression>) -> impl Iterator<Item = naga::Handle<naga::Type>> {
    arena.iter().filter_map(|(_, expression)| {
        if let Expression::ZeroValue(ty) = *expression { Some(ty) } else { None }
    })
}

/// The extent of each type.
pub fn of(module: &Module) -> Vec<Extent> {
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
        extents.push(extent);
    }
    extents
}
