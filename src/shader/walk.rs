//! Walks naga's IR. The matches here name every variant, so that a new one in naga fails to compile.
#![deny(clippy::wildcard_enum_match_arm)]

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Arena, AtomicFunction, Block, Expression, Function, GlobalVariable, Handle, Literal, Module,
    SampleLevel, Statement,
};

pub type Value = Handle<Expression>;

/// Every function, with the entry points last.
pub fn functions(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    module.functions.iter_mut().map(|(_, function)| function).chain(entry_points)
}

/// The same, each with what validation found.
pub fn analysed_functions<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
) -> impl Iterator<Item = (&'a Function, &'a FunctionInfo)> {
    let entry_points = module.entry_points.iter().enumerate();
    let entry_points =
        entry_points.map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    module.functions.iter().map(|(handle, function)| (function, &info[handle])).chain(entry_points)
}

/// Every function, to read.
pub fn all_functions(module: &Module) -> impl Iterator<Item = &Function> {
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    module.functions.iter().map(|(_, function)| function).chain(entry_points)
}

/// The expressions of every function.
pub fn expressions(module: &Module) -> impl Iterator<Item = &Expression> {
    all_functions(module).flat_map(|function| function.expressions.iter().map(|(_, each)| each))
}

/// What a statement is made of. The expressions of an `Emit` are not listed.
#[derive(Default)]
pub struct Parts<'a> {
    pub operands: Vec<&'a mut Value>,
    pub result: Option<&'a mut Value>,
    pub blocks: Vec<&'a mut Block>,
}

#[rustfmt::skip]
pub fn parts(statement: &mut Statement) -> Parts<'_> {
    use Statement::*;
    let (operands, result, blocks) = match statement {
        Block(block) => (vec![], None, vec![block]),
        If { condition, accept, reject } => (vec![condition], None, vec![accept, reject]),
        Loop { body, continuing, break_if } => (Vec::from_iter(break_if), None, vec![body, continuing]),
        Switch { selector, cases } => {
            (vec![selector], None, cases.iter_mut().map(|case| &mut case.body).collect())
        }
        Return { value } => (Vec::from_iter(value), None, vec![]),
        Store { pointer, value } => (vec![pointer, value], None, vec![]),
        Call { arguments, result, .. } => (Vec::from_iter(arguments), result.as_mut(), vec![]),
        ImageStore { image, coordinate, array_index, value } => {
            ([image, coordinate, value].into_iter().chain(array_index).collect(), None, vec![])
        }
        Atomic { pointer, value, result, fun } => {
            let compare = if let AtomicFunction::Exchange { compare } = fun { compare.as_mut() } else { None };
            ([pointer, value].into_iter().chain(compare).collect(), result.as_mut(), vec![])
        }
        WorkGroupUniformLoad { pointer, result } => (vec![pointer], Some(result), vec![]),
        Emit(_) | Break | Continue | Kill | ControlBarrier(_) | MemoryBarrier(_) => return Parts::default(),
        statements_not_in_webgpu!() => return Parts::default(),
    };
    Parts { operands, result, blocks }
}

/// The blocks directly inside a statement.
pub fn blocks(statement: &mut Statement) -> Vec<&mut Block> {
    parts(statement).blocks
}

/// Visits every statement at any depth, the inner ones first.
pub fn statements(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block.iter_mut() {
        blocks(statement).into_iter().for_each(|inner| statements(inner, visit));
        visit(statement);
    }
}

/// The two ways to leave a round of a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
}

impl Jump {
    pub fn is(self, statement: &Statement) -> bool {
        matches!(
            (self, statement),
            (Self::Break, Statement::Break) | (Self::Continue, Statement::Continue)
        )
    }

    /// The blocks directly inside a statement, unless this jump in them belongs to the statement.
    pub fn blocks(self, statement: &mut Statement) -> Vec<&mut Block> {
        let is_own = matches!(statement, Statement::Loop { .. })
            || (self == Self::Break && matches!(statement, Statement::Switch { .. }));
        if is_own { Vec::new() } else { blocks(statement) }
    }

    /// The index of the first statement that holds such a jump.
    pub fn find(self, block: &mut Block) -> Option<usize> {
        block.chunks_mut(1).position(|statement| self.count(statement) > 0)
    }

    /// How many of these jumps in `statements` belong to the loop around them.
    pub fn count(self, statements: &mut [Statement]) -> usize {
        let count = |statement: &mut Statement| {
            let inner: usize =
                self.blocks(statement).into_iter().map(|each| self.count(each)).sum();
            inner + usize::from(self.is(statement))
        };
        statements.iter_mut().map(count).sum()
    }
}

/// The expressions that a statement itself evaluates.
pub fn defined(statement: &mut Statement) -> Vec<Value> {
    if let Statement::Emit(range) = statement {
        return range.clone().collect();
    }
    Vec::from_iter(parts(statement).result.copied())
}

/// The expressions that an expression reads.
#[rustfmt::skip]
pub fn operands_mut(expression: &mut Expression) -> Vec<&mut Value> {
    use Expression::*;
    fn all<'a, const N: usize, const M: usize>(
        required: [&'a mut Value; N],
        optional: [Option<&'a mut Value>; M],
    ) -> Vec<&'a mut Value> {
        required.into_iter().chain(optional.into_iter().flatten()).collect()
    }
    match expression {
        Compose { components, .. } => Vec::from_iter(components),
        AccessIndex { base: one, .. } | Splat { value: one, .. } | Swizzle { vector: one, .. }
        | Load { pointer: one } | Unary { expr: one, .. } | Derivative { expr: one, .. }
        | Relational { argument: one, .. } | As { expr: one, .. } | Bitcast { expr: one, .. }
        | ArrayLength(one) => vec![one],
        Access { base: left, index: right } | Binary { left, right, .. } => vec![left, right],
        Select { condition, accept, reject } => vec![condition, accept, reject],
        Math { arg, arg1, arg2, arg3, .. } => all([arg], [arg1, arg2, arg3].map(Option::as_mut)),
        ImageQuery { image, query: naga::ImageQuery::Size { level } } => all([image], [level.as_mut()]),
        ImageQuery { image, .. } => vec![image],
        ImageLoad { image, coordinate, array_index, sample, level } => {
            all([image, coordinate], [array_index, sample, level].map(Option::as_mut))
        }
        ImageSample { image, sampler, coordinate, array_index, offset, depth_ref, level, .. } => {
            let (first, second) = match level {
                SampleLevel::Exact(value) | SampleLevel::Bias(value) => (Some(value), None),
                SampleLevel::Gradient { x, y } => (Some(x), Some(y)),
                SampleLevel::Auto | SampleLevel::Zero => (None, None),
            };
            let optional = [array_index.as_mut(), offset.as_mut(), depth_ref.as_mut(), first, second];
            all([image, sampler, coordinate], optional)
        }
        Literal(_) | Constant(_) | Override(_) | ZeroValue(_) | FunctionArgument(_)
        | GlobalVariable(_) | LocalVariable(_) | CallResult(_) | AtomicResult { .. }
        | WorkGroupUniformLoadResult { .. } => vec![],
        not_in_webgpu!() => vec![],
    }
}

pub fn operands(expression: &Expression) -> Vec<Value> {
    operands_mut(&mut expression.clone()).into_iter().map(|operand| *operand).collect()
}

/// The components of a constant scalar or vector. Repeats may be left out.
pub fn literals(module: &Module, arena: &Arena<Expression>, value: Value) -> Option<Vec<Literal>> {
    let expression = &arena[value];
    if let Expression::Literal(literal) = *expression {
        Some(vec![literal])
    } else if let Expression::Constant(constant) = *expression {
        literals(module, &module.global_expressions, module.constants[constant].init)
    } else if let Expression::ZeroValue(ty) = *expression {
        Some(vec![Literal::zero(module.types[ty].inner.scalar()?)?])
    } else if let Expression::Splat { .. } | Expression::Compose { .. } = expression {
        let parts = operands(expression).into_iter();
        Some(parts.map(|part| literals(module, arena, part)).collect::<Option<Vec<_>>>()?.concat())
    } else {
        None
    }
}

/// The value or the pointer that an expression takes an element or a member of.
pub fn base(expression: &Expression) -> Option<Value> {
    let (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) = *expression
    else {
        return None;
    };
    Some(base)
}

/// A pointer, and then each that it is a part of, down to the variable or the parameter.
pub fn path(arena: &Arena<Expression>, pointer: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(Some(pointer), |step| base(&arena[*step]))
}

/// The end of a [`path`].
pub fn root(arena: &Arena<Expression>, pointer: Value) -> Value {
    path(arena, pointer).last().unwrap_or(pointer)
}

/// The variable that an expression names directly.
pub fn global(expression: &Expression) -> Option<Handle<GlobalVariable>> {
    if let Expression::GlobalVariable(global) = *expression { Some(global) } else { None }
}

/// Puts each function before its callers, as naga requires. It drops those that neither an entry point
/// nor one of `kept` calls.
pub fn sort_functions(module: &mut Module, kept: Vec<Handle<Function>>) {
    fn callees(function: &mut Function) -> Vec<Handle<Function>> {
        let mut callees = Vec::new();
        statements(&mut function.body, &mut |statement| {
            if let Statement::Call { function, .. } = *statement {
                callees.push(function);
            }
        });
        callees
    }
    let mut old = module.functions.take();
    let mut moved = vec![None; old.len()];
    // Depth first, without recursion. A function is met twice: before its callees and after them.
    let roots = module.entry_points.iter_mut().flat_map(|entry| callees(&mut entry.function));
    let mut stack: Vec<_> = roots.chain(kept).map(|root| (root, false)).collect();
    while let Some((handle, is_ready)) = stack.pop() {
        if is_ready {
            let function = std::mem::take(&mut old[handle]);
            moved[handle.index()] = Some(module.functions.append(function, old.get_span(handle)));
        } else if moved[handle.index()].is_none() {
            stack.push((handle, true));
            stack.extend(callees(&mut old[handle]).into_iter().map(|callee| (callee, false)));
        }
    }
    for Function { body, expressions, .. } in functions(module) {
        statements(body, &mut |statement| {
            if let Statement::Call { function, result, .. } = statement {
                *function = moved[function.index()].unwrap_or(*function);
                if let Some(result) = *result {
                    expressions[result] = Expression::CallResult(*function);
                }
            }
        });
    }
}

/// A pattern for the expressions of naga's own extensions, which validation refuses.
#[rustfmt::skip]
macro_rules! not_in_webgpu { () => {
    Expression::RayQueryVertexPositions { .. }
    | Expression::RayQueryProceedResult | Expression::RayQueryGetIntersection { .. }
    | Expression::HitObjectQuery { .. } | Expression::SubgroupBallotResult
    | Expression::SubgroupOperationResult { .. } | Expression::CooperativeLoad { .. }
    | Expression::CooperativeMultiplyAdd { .. }
}}
pub(super) use not_in_webgpu;

/// The same for statements.
#[rustfmt::skip]
macro_rules! statements_not_in_webgpu { () => {
    Statement::ImageAtomic { .. } | Statement::RayQuery { .. }
    | Statement::RayPipelineFunction(_) | Statement::HitObject { .. } | Statement::DebugPrintf { .. }
    | Statement::SubgroupBallot { .. } | Statement::SubgroupGather { .. }
    | Statement::SubgroupCollectiveOperation { .. } | Statement::SubgroupBallotFindBit { .. }
    | Statement::CooperativeStore { .. }
}}
pub(super) use statements_not_in_webgpu;

/// A pattern for the types that no buffer can hold.
#[rustfmt::skip]
macro_rules! not_data { () => {
    TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. } | TypeInner::Image { .. }
    | TypeInner::Sampler { .. } | TypeInner::BindingArray { .. } | TypeInner::RayQuery { .. }
    | TypeInner::CooperativeMatrix { .. } | TypeInner::AccelerationStructure { .. }
    | TypeInner::HitObject
}}
pub(super) use not_data;
