//! Limits on what a driver's compiler sees, which is each function with all its calls inlined. They
//! apply to the WGSL, and again to what the translation has made of it. Those that one compiler needs
//! apply only then, and only where it may be the driver's.
//!
//! Compile time grows with the square of most of these counts. At a limit, Mesa and SwiftShader link in
//! seconds. `ci/glsl` checks that.

use std::collections::HashSet;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AddressSpace, BinaryOperator, Block, Expression, Function, Handle, Module, Statement, Type,
    TypeInner,
};

use super::extents::{self, Extent};
use super::{WgslError, chains, within};
use crate::gl::Compilers;
use crate::shader::counting::{Place, Uses};
use crate::shader::walk::{self, Value};

pub const MAX_OPERATIONS: usize = 1 << 16;
const MAX_BRANCHES: usize = 1 << 11;
const MAX_CALLS: usize = 1 << 12;
const MAX_WRITES: usize = 1 << 11;
/// A whole uniform buffer of vectors, or the longest array of the largest matrices that WGSL promises.
const MAX_EXPRESSION_VALUES: usize = 1 << 13;

/// llvmpipe overflows a 2 MiB stack on a chain of 8,192.
const MAX_MESA_CHAIN: usize = 3000;
const MAX_MESA_EXPRESSION_VALUES: usize = 1 << 12;
/// It has 4,096 registers, and crashes past them.
const MAX_SOFTPIPE_ARRAY_VALUES: usize = 3584;
/// It aborts at twice as many.
const MAX_SWIFTSHADER_ARRAY_SCALARS: usize = 1 << 14;
/// Its memory grows with this product, and reaches about 840 MB at the limit.
const MAX_SWIFTSHADER_BRANCHES_BY_OPERATIONS: usize = 1 << 24;

#[derive(Clone, Copy, Default)]
struct Size {
    /// Expressions, statements and variables. An array or a struct counts once for each value in it.
    operations: usize,
    branches: usize,
    calls: usize,
    /// Values that are stored in buffers and textures.
    writes: usize,
    /// The values, and the scalars, of the arrays that are not in buffers.
    in_arrays: [usize; 2],
}

impl Size {
    fn combine(self, other: Self, with: impl Fn(usize, usize) -> usize) -> Self {
        Self {
            operations: with(self.operations, other.operations),
            branches: with(self.branches, other.branches),
            calls: with(self.calls, other.calls),
            writes: with(self.writes, other.writes),
            in_arrays: [0, 1].map(|at| with(self.in_arrays[at], other.in_arrays[at])),
        }
    }

    fn of_variables(extents: &[Extent], types: impl Iterator<Item = Handle<Type>>) -> Self {
        let of = |Extent { values, in_arrays, .. }| Self {
            operations: values,
            in_arrays,
            ..Self::default()
        };
        types.map(|ty| of(extents[ty.index()])).fold(Self::default(), Self::plus)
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

/// `stage` has the driver's compilers if the module is one translated stage. Callees must precede
/// their callers.
pub fn check(
    module: &Module,
    info: &ModuleInfo,
    stage: Option<Compilers>,
) -> Result<(), WgslError> {
    let compilers = stage.unwrap_or(Compilers::empty());
    let (extents, mut sizes) = (extents::of(module), Vec::new());
    let is_mesa = compilers.contains(Compilers::MESA);
    for (function, info) in walk::analysed_functions(module, info) {
        let uses = is_mesa.then(|| Uses::of(&function.expressions, &[&function.body]));
        sizes.push(
            Counter { module, function, info, extents: &extents, callees: &sizes, uses }.size()?,
        );
    }
    let mut most = sizes.iter().fold(Size::default(), |most, size| most.combine(*size, usize::max));
    if stage.is_some() {
        let constants = module.constants.iter().map(|(_, constant)| constant.ty);
        most = most.plus(Size::of_variables(&extents, extents::private_variables(module)));
        most = most.plus(Size { operations: 0, ..Size::of_variables(&extents, constants) });
    }
    within("expressions once calls are inlined", most.operations, MAX_OPERATIONS)?;
    within("branches once calls are inlined", most.branches, MAX_BRANCHES)?;
    within("calls once they are inlined", most.calls, MAX_CALLS)?;
    within("writes to memory once calls are inlined", most.writes, MAX_WRITES)?;
    if compilers.contains(Compilers::SWIFTSHADER) {
        let product = most.branches * most.operations;
        within("branches times operations", product, MAX_SWIFTSHADER_BRANCHES_BY_OPERATIONS)?;
        within("scalars in arrays", most.in_arrays[1], MAX_SWIFTSHADER_ARRAY_SCALARS)?;
    }
    if compilers.contains(Compilers::SOFTPIPE) {
        within("values in arrays", most.in_arrays[0], MAX_SOFTPIPE_ARRAY_VALUES)?;
    }
    if is_mesa {
        extents::check_for_mesa(module)?;
    }
    // Most shaders are too small to hold a long chain.
    if is_mesa && most.operations > MAX_MESA_CHAIN {
        let mut lengths = Vec::new();
        for function in walk::all_functions(module) {
            let own = chains::measure(module, info, function, &lengths);
            within("operations in a chain", own.longest, MAX_MESA_CHAIN)?;
            lengths.push(own);
        }
    }
    Ok(())
}

struct Counter<'a> {
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
    extents: &'a [Extent],
    callees: &'a [Size],
    /// Only for Mesa, which unrolls loops.
    uses: Option<Uses>,
}

impl Counter<'_> {
    fn size(&self) -> Result<Size, WgslError> {
        let most =
            if self.uses.is_some() { MAX_MESA_EXPRESSION_VALUES } else { MAX_EXPRESSION_VALUES };
        // A driver keeps a value in a variable to index it. The module's constants are counted once.
        let mut indexed = HashSet::new();
        let expressions = &self.function.expressions;
        for (value, expression) in expressions.iter().filter(|(_, each)| !each.needs_pre_emit()) {
            within("values in one expression", self.values(value), most)?;
            if let Expression::Access { base, .. } = *expression
                && !matches!(expressions[base], Expression::Constant(_))
            {
                indexed.insert(base);
            }
        }
        let indexed = indexed.into_iter().filter_map(|base| self.info[base].ty.handle());
        let indexed = Size { operations: 1, ..Size::of_variables(self.extents, indexed) };
        let locals = self.function.local_variables.iter().map(|(_, local)| local.ty);
        Ok(self
            .block(&self.function.body, false)
            .plus(Size::of_variables(self.extents, locals))
            .plus(indexed))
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
                let own = Size { branches: 4 + cases.len(), ..none };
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
            ControlBarrier(_) | MemoryBarrier(_) | WorkGroupUniformLoad { .. } | walk::statements_not_in_webgpu!() => none,
        }
    }
}
