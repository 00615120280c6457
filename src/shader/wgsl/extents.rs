//! Limits on types and variables, which can be short in WGSL but huge in GLSL or in the driver.

use naga::{AddressSpace, ArraySize, Expression, Handle, Module, Type, TypeInner};

use super::inlined::MAX_OPERATIONS;
use super::{WgslError, interface, within};
use crate::shader::walk;

const MAX_TYPE_DEPTH: usize = 32;
const MAX_TYPE_MEMBERS: usize = 1 << 16;
/// ANGLE stops at 16,383, and padding can double the members. WGSL promises 1,023.
const MAX_STRUCT_MEMBERS: usize = 1 << 12;
/// Mesa takes nearly 1 KiB for each, and a program can have two modules.
const MAX_BUFFER_MEMBERS: usize = 1 << 19;
/// WGSL promises 8,192 bytes, and llvmpipe takes gigabytes for twice as many values.
const MAX_MESA_VARIABLE_VALUES: usize = 1 << 11;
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
    scalars: usize,
    /// The values, and the scalars, that are in arrays.
    pub in_arrays: [usize; 2],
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
    // GLSL spells out each element of a zero value.
    let largest =
        variables(module).chain(zero_values(module)).map(|ty| extents[ty.index()].values).max();
    within("values in one variable", largest.unwrap_or(0), MAX_OPERATIONS)?;
    for function in module.entry_points.iter().map(|entry| &entry.function) {
        let ports = [interface::inputs(module, function), interface::outputs(module, function)];
        for (binding, _) in ports.into_iter().flatten() {
            if let naga::Binding::Location { location, .. } = *binding {
                within("a location", location as usize, MAX_LOCATION)?;
            }
        }
    }
    Ok(())
}

/// The limits that only Mesa needs, for one stage.
pub fn check_for_mesa(module: &Module) -> Result<(), WgslError> {
    let extents = of(module);
    let largest =
        variables(module).chain(zero_values(module)).map(|ty| extents[ty.index()].values).max();
    within("values in one variable", largest.unwrap_or(0), MAX_MESA_VARIABLE_VALUES)?;
    let buffers = module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
    let listed = buffers.map(|(_, global)| {
        // Of a buffer that is an array, GL lists only the first element.
        let ty = &module.types[global.ty].inner;
        let ty = if let TypeInner::Array { base, .. } = *ty { base } else { global.ty };
        // Mesa's time to lay out a member doubles with each level of nesting.
        let Extent { listed: members, depth, .. } = extents[ty.index()];
        members.saturating_mul(1 << depth.saturating_sub(7))
    });
    within("members of a buffer", listed.fold(0, usize::saturating_add), MAX_BUFFER_MEMBERS)
}

pub fn private_variables(module: &Module) -> impl Iterator<Item = Handle<Type>> {
    let globals = module.global_variables.iter().map(|(_, global)| global);
    globals.filter(|global| global.space == AddressSpace::Private).map(|global| global.ty)
}

/// The types of the private and function variables.
fn variables(module: &Module) -> impl Iterator<Item = Handle<Type>> {
    let locals = walk::all_functions(module).flat_map(|function| function.local_variables.iter());
    locals.map(|(_, local)| local.ty).chain(private_variables(module))
}

fn zero_values(module: &Module) -> impl Iterator<Item = Handle<Type>> {
    let constants = module.global_expressions.iter().map(|(_, expression)| expression);
    constants.chain(walk::expressions(module)).filter_map(|expression| {
        if let Expression::ZeroValue(ty) = *expression { Some(ty) } else { None }
    })
}

/// The extent of each type.
pub fn of(module: &Module) -> Vec<Extent> {
    let mut extents = Vec::<Extent>::new();
    for (_, ty) in module.types.iter() {
        let mut extent = Extent { depth: 1, members: 1, ..Extent::default() };
        let mut include = |part: Handle<Type>, count: usize| {
            let part = extents[part.index()];
            let listed = if part.depth > 1 { part.listed.saturating_mul(count) } else { 1 };
            extent.depth = extent.depth.max(part.depth + 1);
            extent.members = extent.members.saturating_add(part.members);
            extent.listed = extent.listed.saturating_add(listed);
            extent.values = extent.values.saturating_add(part.values.saturating_mul(count));
            extent.scalars = extent.scalars.saturating_add(part.scalars.saturating_mul(count));
            extent.in_arrays =
                [0, 1].map(|at| extent.in_arrays[at].saturating_add(part.in_arrays[at]));
        };
        if let TypeInner::Array { base, size, .. } = ty.inner {
            include(
                base,
                if let ArraySize::Constant(count) = size { count.get() as usize } else { 1 },
            );
            extent.in_arrays = [extent.values, extent.scalars];
        } else if let TypeInner::Struct { ref members, .. } = ty.inner {
            members.iter().for_each(|member| include(member.ty, 1));
        } else if let TypeInner::Matrix { columns, rows, .. } = ty.inner {
            (extent.values, extent.scalars) = (columns as usize, columns as usize * rows as usize);
        } else {
            (extent.values, extent.scalars) =
                (1, ty.inner.components().map_or(1, |count| count as usize));
        }
        extents.push(extent);
    }
    extents
}
