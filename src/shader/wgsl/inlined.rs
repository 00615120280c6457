//! Limits on what a driver's compiler sees, which is each function with all its calls inlined. They
//! apply to the WGSL, and again to what the translation has made of it.
//!
//! Compile time grows with the square of each of these counts. At a limit, the slowest of Mesa and
//! SwiftShader links in a few seconds. `ci/glsl` checks that.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AddressSpace, BinaryOperator, Block, Expression, Function, Module, Statement, TypeInner,
};

use super::extents::{self, Extent};
use super::{WgslError, chains, within};
use crate::gl::Compilers;
use crate::shader::counting::{Place, Uses};
use crate::shader::walk::{self, Value};

pub const MAX_OPERATIONS: usize = 1 << 16;
const MAX_BRANCHES: usize = 1 << 11;
/// SwiftShader's memory grows with this product, and reaches about 840 MB at the limit.
const MAX_BRANCHES_BY_OPERATIONS: usize = 1 << 24;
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

impl Size {
    fn combine(self, other: Self, with: impl Fn(usize, usize) -> usize) -> Self {
        Self {
            operations: with(self.operations, other.operations),
            branches: with(self.branches, other.branches),
            calls: with(self.calls, other.calls),
            writes: with(self.writes, other.writes),
        }
    }

    fn plus(self, other: Self) -> Self {
        self.combine(other, usize::saturating_add)
    }

    /// Mesa unrolls up to 32 rounds of a loop, as long as the result stays small.
    fn unrolled(self, place: &Place<'_>) -> Self {
        let most = (1024 / self.operations.max(1)).min(32);
        let rounds = place.rounds(most).unwrap_or(most).max(1);
        // The loop's own test and its calls are gone by then.
        let branches = self.branches.saturating_sub(1);
        let round = Self { branches, calls: 0, ..self };
        self.combine(round, |once, again| once.saturating_add(again.saturating_mul(rounds - 1)))
    }
}

/// Callees must precede their callers.
pub fn check(module: &Module, info: &ModuleInfo, compilers: Compilers) -> Result<(), WgslError> {
    let (extents, mut sizes) = (extents::of(module), Vec::new());
    for (function, info) in walk::analysed_functions(module, info) {
        let uses = compilers
            .contains(Compilers::MESA)
            .then(|| Uses::of(&function.expressions, &[&function.body]));
        sizes.push(
            Counter { module, function, info, extents: &extents, callees: &sizes, uses }.size()?,
        );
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
    let product = most(|size| size.branches.saturating_mul(size.operations));
    within("branches times operations", product, MAX_BRANCHES_BY_OPERATIONS)?;
    within("calls once they are inlined", most(|size| size.calls), MAX_CALLS)?;
    within("writes to memory once calls are inlined", most(|size| size.writes), MAX_WRITES)
}

struct Counter<'a> {
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
    extents: &'a [Extent],
    callees: &'a [Size],
    uses: Option<Uses>,
}

impl Counter<'_> {
    fn size(&self) -> Result<Size, WgslError> {
        for (value, _) in
            self.function.expressions.iter().filter(|(_, each)| !each.needs_pre_emit())
        {
            within("values in one expression", self.values(value), MAX_EXPRESSION_VALUES)?;
        }
        let locals = self.function.local_variables.iter();
        let operations = locals
            .map(|(_, local)| self.extents[local.ty.index()].values)
            .fold(1, usize::saturating_add);
        Ok(self.block(&self.function.body, false).plus(Size { operations, ..Size::default() }))
    }

    fn block(&self, block: &Block, is_nested: bool) -> Size {
        let sizes = block
            .iter()
            .enumerate()
            .map(|(at, each)| self.statement(each, &block[..at], is_nested));
        sizes.fold(Size::default(), Size::plus)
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
            // Each pair of columns takes a swizzle, a product, a sum and a copy.
            4 * columns(left) * columns(right) - 3
        } else if let Expression::Access { base, .. } = *expression {
            // Drivers may test for each element of an array that is not in a buffer.
            let whole = if let TypeInner::Pointer { base, space } = *self.ty(base) {
                let is_variable = matches!(space, AddressSpace::Function | AddressSpace::Private);
                if is_variable { self.extents[base.index()].values } else { 0 }
            } else {
                self.values(base)
            };
            self.values(value).max(whole / 4)
        } else if let Expression::Compose { ref components, .. } = *expression
            && matches!(self.ty(value), TypeInner::Array { .. })
            && self.values(value) > components.len()
        {
            // Mesa's time grows with the square of an array that is built from matrices or structs.
            let values = self.values(value);
            values.saturating_add(values.saturating_mul(values) / 24)
        } else {
            self.values(value)
        }
    }

    #[rustfmt::skip]
    fn statement(&self, statement: &Statement, before: &[Statement], is_nested: bool) -> Size {
        use Statement::*;
        let block = |inner| self.block(inner, is_nested || matches!(statement, Loop { .. }));
        let copies = |values: &[Value]| values.iter().map(|each| self.values(*each)).fold(0, usize::saturating_add);
        let none = Size::default();
        match *statement {
            Emit(ref range) => {
                Size { operations: range.clone().map(|each| self.operations(each)).fold(0, usize::saturating_add), ..none }
            }
            Block(ref inner) => block(inner),
            If { ref accept, ref reject, .. } => Size { branches: 1, ..none }.plus(block(accept)).plus(block(reject)),
            Loop { ref body, ref continuing, .. } => {
                let (Self { module, function, .. }, round) = (self, block(body).plus(block(continuing)));
                let place = |uses| Place { module, function, uses, before, is_nested, blocks: [body, continuing] };
                Size { branches: 4, ..none }.plus(self.uses.as_ref().map_or(round, |uses| round.unrolled(&place(uses))))
            }
            Switch { ref cases, .. } => {
                // Mesa's time grows with the cube of the number of bodies.
                let bodies = cases.iter().filter(|case| !case.fall_through).count();
                let own = Size { branches: 4 + cases.len() + bodies.saturating_mul(bodies) / 200, ..none };
                cases.iter().map(|case| block(&case.body)).fold(own, Size::plus)
            }
            Store { pointer, value } => {
                let is_memory = matches!(self.ty(pointer).pointer_space(), Some(AddressSpace::Storage { .. }));
                let operations = self.values(value);
                Size { operations, writes: if is_memory { operations } else { 0 }, ..none }
            }
            Atomic { .. } | ImageStore { .. } => Size { writes: 1, ..none },
            Call { function, ref arguments, .. } => {
                let callee = self.callees[function.index()];
                Size { operations: callee.operations.saturating_add(copies(arguments)), calls: callee.calls.saturating_add(1), ..callee }
            }
            Return { value } => Size { operations: copies(value.as_slice()), ..none },
            Break | Continue | Kill => Size { operations: 1, ..none },
            ControlBarrier(_) | MemoryBarrier(_) | WorkGroupUniformLoad { .. } | walk::statements_not_in_render_stages!() => none,
        }
    }
}
