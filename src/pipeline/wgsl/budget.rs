//! Limits on a parsed module: what is short in WGSL but huge in GLSL, or in the driver.
//!
//! The limits on size come from llvmpipe, the most fragile compiler that the tests run. It takes
//! gigabytes for a variable of 4,096 values, and overflows a 2 MiB stack on a chain of 8,192
//! operations.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, ArraySize, Block, Expression, Function, Module, Statement, TypeInner};

use super::{WgslError, interface, within};
use crate::pipeline::walk::{self, Value};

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
    /// Scalars, vectors and matrices.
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
        } else {
            extent.values = 1;
        }
        within("type nesting", extent.depth, MAX_TYPE_DEPTH)?;
        within("members of a type", extent.members, MAX_TYPE_MEMBERS)?;
        extents.push(extent);
    }
    Ok(extents)
}

/// A function once its calls are inlined, as GL drivers do with all of them.
#[derive(Clone, Copy, Default)]
struct Cost {
    /// An array or a struct counts once for each value in it.
    expressions: usize,
    /// The most operations of which each needs the result of the one before.
    chain: usize,
}

pub fn check_functions(
    module: &Module,
    info: &ModuleInfo,
    extents: &[Extent],
) -> Result<(), WgslError> {
    // A callee precedes its callers.
    let mut costs = Vec::new();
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
        let mut walk = Chains {
            module,
            info,
            function,
            costs: &costs,
            lengths: vec![0; function.expressions.len()],
            variables: Default::default(),
            cost: Cost { expressions: size, chain: 0 },
        };
        walk.block(&function.body);
        let cost = walk.cost;
        within("expressions once calls are inlined", cost.expressions, MAX_INLINED_EXPRESSIONS)?;
        within("operations in a chain", cost.chain, MAX_CHAIN)?;
        costs.push(cost);
    }
    Ok(())
}

/// Follows values through one function. Each loop counts once, and each call for its longest chain.
struct Chains<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    function: &'a Function,
    costs: &'a [Cost],
    /// The chain that ends in each expression.
    lengths: Vec<usize>,
    /// The longest that ends in each variable.
    variables: std::collections::HashMap<Variable, usize>,
    cost: Cost,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Global(usize),
    Local(usize),
    Argument(u32),
}

impl Chains<'_> {
    /// The variable that a pointer points into.
    fn variable(&self, mut pointer: Value) -> Option<Variable> {
        use Expression::{Access, AccessIndex, FunctionArgument, LocalVariable};
        while let Access { base, .. } | AccessIndex { base, .. } =
            self.function.expressions[pointer]
        {
            pointer = base;
        }
        let root = &self.function.expressions[pointer];
        if let FunctionArgument(index) = *root {
            let ty = &self.module.types[self.function.arguments[index as usize].ty].inner;
            ty.pointer_space().map(|_| Variable::Argument(index))
        } else if let LocalVariable(local) = *root {
            Some(Variable::Local(local.index()))
        } else {
            walk::global(root).map(|global| Variable::Global(global.index()))
        }
    }

    fn length(&self, variable: Option<Variable>) -> usize {
        variable.and_then(|each| self.variables.get(&each)).copied().unwrap_or(0)
    }

    fn extend(&mut self, variable: Option<Variable>, length: usize) {
        let length = length.max(self.length(variable));
        self.variables.extend(variable.map(|variable| (variable, length)));
        self.cost.chain = self.cost.chain.max(length);
    }

    fn block(&mut self, block: &Block) {
        naga::proc::any_statement(block, &mut |statement| {
            if let Statement::Emit(range) = statement {
                range.clone().for_each(|value| self.expression(value));
            } else if let Statement::Store { pointer, value } = *statement {
                self.extend(self.variable(pointer), self.lengths[value.index()]);
            } else if let Statement::Call { function, ref arguments, result } = *statement {
                self.call(self.costs[function.index()], &self.info[function], arguments, result);
            }
            false
        });
    }

    fn expression(&mut self, value: Value) {
        use Expression::{AccessIndex, Compose, Load, Splat, Swizzle};
        let expression = &self.function.expressions[value];
        let operands = walk::operands(expression).into_iter();
        let mut length = operands.map(|each| self.lengths[each.index()]).max().unwrap_or(0);
        if let Load { pointer } = *expression {
            length = length.max(self.length(self.variable(pointer)));
        } else if !matches!(
            expression,
            AccessIndex { .. } | Compose { .. } | Splat { .. } | Swizzle { .. }
        ) {
            length += 1;
        }
        self.lengths[value.index()] = length;
        self.extend(None, length);
    }

    fn call(
        &mut self,
        callee: Cost,
        uses: &FunctionInfo,
        arguments: &[Value],
        result: Option<Value>,
    ) {
        let globals = self.module.global_variables.iter().map(|(handle, _)| handle);
        let written =
            globals.filter(|global| uses[*global].contains(naga::valid::GlobalUse::WRITE));
        let written = written.map(|global| Some(Variable::Global(global.index())));
        let written: Vec<_> =
            written.chain(arguments.iter().map(|each| self.variable(*each))).collect();
        let inputs = arguments.iter().map(|each| self.lengths[each.index()]);
        let inputs = inputs.chain(written.iter().map(|each| self.length(*each)));
        let length = inputs.max().unwrap_or(0) + callee.chain;
        written.into_iter().chain([None]).for_each(|variable| self.extend(variable, length));
        result.into_iter().for_each(|result| self.lengths[result.index()] = length);
        self.cost.expressions = self.cost.expressions.saturating_add(callee.expressions);
    }
}
