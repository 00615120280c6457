//! The workgroup of a compute shader, once its overrides have values.

use naga::proc::IndexableLength;
use naga::{AddressSpace, ArraySize, GlobalVariable, Handle, Module, Scalar, Type, TypeInner};

/// What the one entry point of a module needs of each workgroup. All are 0 in any other stage.
pub struct Needs {
    pub size: [u64; 3],
    pub invocations: u64,
    /// Its memory, as WebGPU counts it.
    pub bytes: u64,
}

impl Needs {
    pub fn of(module: &Module) -> Self {
        let (size, layouts) =
            (module.entry_points[0].workgroup_size.map(u64::from), layouts(module));
        let bytes = variables(module).map(|(_, each)| round_up(layouts[each.ty.index()].0, 16));
        Self {
            size,
            invocations: size.into_iter().fold(1, u64::saturating_mul),
            bytes: bytes.fold(0, u64::saturating_add),
        }
    }
}

pub fn variables(
    module: &Module,
) -> impl Iterator<Item = (Handle<GlobalVariable>, &GlobalVariable)> {
    module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::WorkGroup)
}

/// naga leaves an array's size as an override that has a value. The passes need the number.
pub fn fix_array_sizes(module: &mut Module) {
    let fixed = module.types.iter().filter_map(|(handle, ty)| {
        let TypeInner::Array { base, size: size @ ArraySize::Pending(_), stride } = ty.inner else {
            return None;
        };
        let Ok(IndexableLength::Known(count)) = size.resolve(module.to_ctx()) else { return None };
        let size = ArraySize::Constant(std::num::NonZeroU32::new(count)?);
        // The name keeps it apart from an array that always had this size.
        let name = Some(format!("0Sized{}", handle.index()));
        Some((handle, Type { name, inner: TypeInner::Array { base, size, stride } }))
    });
    for (handle, ty) in fixed.collect::<Vec<_>>() {
        module.types.replace(handle, ty);
    }
}

/// The size and the alignment of each type. WGSL gives a `bool` four bytes, and naga one, so naga's
/// offsets count only where they are the larger.
fn layouts(module: &Module) -> Vec<(u64, u64)> {
    let mut layouts = Vec::<(u64, u64)>::new();
    for (_, ty) in module.types.iter() {
        let width =
            |scalar: Scalar| if scalar == Scalar::BOOL { 4 } else { u64::from(scalar.width) };
        let layout = if let TypeInner::Array { base, size, .. } = ty.inner {
            let (element, alignment) = layouts[base.index()];
            let count = if let ArraySize::Constant(count) = size { count.get() } else { 1 };
            (round_up(element, alignment).saturating_mul(count.into()), alignment)
        } else if let TypeInner::Struct { ref members, span } = ty.inner {
            let (end, widest) = members.iter().fold((0, 1), |(end, widest), member| {
                let (size, alignment) = layouts[member.ty.index()];
                let offset = round_up(end, alignment).max(member.offset.into());
                (offset.saturating_add(size), alignment.max(widest))
            });
            (round_up(end, widest).max(span.into()), widest)
        } else if let TypeInner::Matrix { columns, rows, scalar } = ty.inner {
            let column = (rows as u64).next_power_of_two() * width(scalar);
            (columns as u64 * column, column)
        } else if let TypeInner::Vector { size, scalar } = ty.inner {
            (size as u64 * width(scalar), (size as u64).next_power_of_two() * width(scalar))
        } else {
            let size = ty.inner.scalar().map_or(4, width);
            (size, size)
        };
        layouts.push(layout);
    }
    layouts
}

fn round_up(size: u64, alignment: u64) -> u64 {
    size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}
