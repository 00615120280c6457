//! Limits on what a driver's compiler sees, which is each function with all its calls inlined. They
//! apply to the WGSL, and again to what the translation has made of it.
//!
//! Compile time grows with the square of each of these counts. At a limit, the slowest of Mesa and
//! SwiftShader links in a few seconds. `ci/glsl` checks that.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, BinaryOperator, Expression, Function, Module, Statement, TypeInner};

use super::extents::{self, Extent};
use super::{WgslError, chains, within};
use crate::pipeline::walk::{self, Value};

pub const MAX_OPERATIONS: usize = 1 << 16;
const MAX_BRANCHES: usize = 1 << 11;
const MAX_CALLS: usize = 1 << 12;
const MAX_WRITES: usize = 1 << 11;
/// A whole uniform buffer of vectors.
const MAX_EXPRESSION_VALUES: usize = 1 << 12;
/// llvmpipe overflows a 2 MiB stack on a chain of 8,192.
const MAX_CHAIN: usize = 3000;

#[derive(Clone, Copy, Default)]
struct Size {
    /// Expressions, statements and variables. An array or a struct counts once for each value in it.
    operations: usize,
    branches: usize,
    calls: usize,
    /// Values that are stored in buffers and textures.
    writes: usize,
}

/// Callees must precede their callers.
pub fn check(module: &Module, info: &ModuleInfo) -> Result<(), WgslError> {
    let (extents, mut sizes) = (extents::of(module), Vec::new());
    for (function, info) in walk::analysed_functions(module, info) {
        sizes.push(Counter { module, function, info, extents: &extents }.size(&sizes)?);
    }
    let most = |count: fn(&Size) -> usize| sizes.iter().map(count).max().unwrap_or(0);
    // Most shaders are too small to hold a long chain.
    if most(|size| size.operations) > MAX_CHAIN {
        let mut lengths = Vec::new();
        for ((function, _), size) in walk::analysed_functions(module, info).zip(&sizes) {
            within("expressions once calls are inlined", size.operations, MAX_OPERATIONS)?;
            let own = chains::measure(module, info, function, &lengths);
            within("operations in a chain", own.longest, MAX_CHAIN)?;
            lengths.push(own);
        }
    }
    within("branches once calls are inlined", most(|size| size.branches), MAX_BRANCHES)?;
    within("calls once they are inlined", most(|size| size.calls), MAX_CALLS)?;
    within("writes to memory once calls are inlined", most(|size| size.writes), MAX_WRITES)
}

struct Counter<'a> {
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
    extents: &'a [Extent],
}

impl Counter<'_> {
    fn size(&self, callees: &[Size]) -> Result<Size, WgslError> {
        let add = |total: &mut usize, count: usize| *total = total.saturating_add(count);
        let mut size = Size { operations: 1, ..Size::default() };
        for (_, local) in self.function.local_variables.iter() {
            add(&mut size.operations, self.extents[local.ty.index()].values);
        }
        for (value, expression) in self.function.expressions.iter() {
            if !expression.needs_pre_emit() {
                within("values in one expression", self.values(value), MAX_EXPRESSION_VALUES)?;
                add(&mut size.operations, self.operations(value));
            }
        }
        naga::proc::any_statement(&self.function.body, &mut |statement| {
            let own = self.statement(statement, callees);
            add(&mut size.operations, own.operations);
            add(&mut size.branches, own.branches);
            add(&mut size.calls, own.calls);
            add(&mut size.writes, own.writes);
            false
        });
        Ok(size)
    }

    fn ty(&self, value: Value) -> &TypeInner {
        self.info[value].ty.inner_with(&self.module.types)
    }

    fn values(&self, value: Value) -> usize {
        self.info[value].ty.handle().map_or(1, |ty| self.extents[ty.index()].values)
    }

    fn operations(&self, value: Value) -> usize {
        let columns = |value| {
            if let TypeInner::Matrix { columns, .. } = *self.ty(value) {
                columns as usize
            } else {
                1
            }
        };
        let expression = &self.function.expressions[value];
        if let Expression::Binary { op: BinaryOperator::Multiply, left, right } = *expression {
            // A product for each pair of columns, and the sums between them.
            2 * columns(left) * columns(right) - 1
        } else if let Expression::Access { base, .. } = *expression {
            // Drivers may test for each element of an array that is not in a buffer.
            let whole = if let TypeInner::Pointer { base, space } = *self.ty(base) {
                let is_variable = matches!(space, AddressSpace::Function | AddressSpace::Private);
                if is_variable { self.extents[base.index()].values } else { 0 }
            } else {
                self.values(base)
            };
            self.values(value).max(whole / 4)
        } else {
            self.values(value)
        }
    }

    #[rustfmt::skip]
    fn statement(&self, statement: &Statement, callees: &[Size]) -> Size {
        use Statement::*;
        let copies = |values: &[Value]| values.iter().map(|each| self.values(*each)).fold(0, usize::saturating_add);
        let none = Size::default();
        match *statement {
            If { .. } => Size { branches: 1, ..none },
            Loop { .. } => Size { branches: 4, ..none },
            Switch { ref cases, .. } => {
                // Mesa's time grows with the cube of the number of bodies.
                let bodies = cases.iter().filter(|case| !case.fall_through).count();
                Size { branches: 4 + cases.len() + bodies.saturating_mul(bodies) / 200, ..none }
            }
            Store { pointer, value } => {
                let is_memory = matches!(self.ty(pointer).pointer_space(), Some(AddressSpace::Storage { .. }));
                let operations = self.values(value);
                Size { operations, writes: if is_memory { operations } else { 0 }, ..none }
            }
            Atomic { .. } | ImageStore { .. } => Size { writes: 1, ..none },
            Call { function, ref arguments, .. } => {
                let callee = callees[function.index()];
                Size { operations: callee.operations.saturating_add(copies(arguments)), calls: callee.calls.saturating_add(1), ..callee }
            }
            Return { value } => Size { operations: copies(value.as_slice()), ..none },
            Break | Continue | Kill => Size { operations: 1, ..none },
            Emit(_) | Block(_) | ControlBarrier(_) | MemoryBarrier(_) | walk::statements_not_in_render_stages!() => none,
        }
    }
}
