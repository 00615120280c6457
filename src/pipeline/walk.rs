//! Walks naga's IR. The matches here name every variant, so that a new one in naga fails to compile.
#![deny(clippy::wildcard_enum_match_arm)]

use naga::{Block, Expression, Function, Handle, ImageQuery, Module, SampleLevel, Statement};

/// Every function, callees first and entry points last.
pub fn functions(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    module.functions.iter_mut().map(|(_, function)| function).chain(entry_points)
}

/// The blocks directly inside a statement.
pub fn blocks(statement: &mut Statement) -> Vec<&mut Block> {
    parts(statement).1
}

/// The expressions that a statement itself reads or defines, and the blocks directly inside it.
#[rustfmt::skip]
pub fn parts(statement: &mut Statement) -> (Vec<Handle<Expression>>, Vec<&mut Block>) {
    use Statement::*;
    let expressions = match *statement {
        Block(ref mut block) => return (vec![], vec![block]),
        If { condition, ref mut accept, ref mut reject } => return (vec![condition], vec![accept, reject]),
        Loop { ref mut body, ref mut continuing, break_if } => return (Vec::from_iter(break_if), vec![body, continuing]),
        Switch { selector, ref mut cases } => return (vec![selector], cases.iter_mut().map(|case| &mut case.body).collect()),
        Emit(ref range) => range.clone().collect(),
        Return { value } => Vec::from_iter(value),
        Store { pointer, value } => vec![pointer, value],
        Call { ref arguments, result, .. } => arguments.iter().copied().chain(result).collect(),
        ImageStore { coordinate, array_index, value, .. } => [coordinate, value].into_iter().chain(array_index).collect(),
        Atomic { pointer, value, result, fun: naga::AtomicFunction::Exchange { compare } } => [pointer, value].into_iter().chain(result).chain(compare).collect(),
        Atomic { pointer, value, result, .. } => [pointer, value].into_iter().chain(result).collect(),
        Break | Continue | Kill | ControlBarrier(_) | MemoryBarrier(_) => vec![],
        // Validation keeps these out of vertex and fragment stages.
        ImageAtomic { .. } | WorkGroupUniformLoad { .. } | RayQuery { .. } | RayPipelineFunction(_) | HitObject { .. }
        | SubgroupBallot { .. } | SubgroupGather { .. } | SubgroupCollectiveOperation { .. }
        | SubgroupBallotFindBit { .. } | CooperativeStore { .. } | DebugPrintf { .. } => vec![],
    };
    (expressions, vec![])
}

/// The expressions that an expression reads, other than textures and samplers.
#[rustfmt::skip]
pub fn operands(expression: &Expression) -> Vec<Handle<Expression>> {
    use Expression::*;
    let some = |all: &[Option<_>]| all.iter().copied().flatten().collect();
    match *expression {
        Compose { ref components, .. } => components.clone(),
        AccessIndex { base: one, .. } | Splat { value: one, .. } | Swizzle { vector: one, .. } | Load { pointer: one }
        | Unary { expr: one, .. } | Derivative { expr: one, .. } | Relational { argument: one, .. } | As { expr: one, .. }
        | Bitcast { expr: one, .. } | ArrayLength(one) | ImageQuery { query: self::ImageQuery::Size { level: Some(one) }, .. } => vec![one],
        Access { base: left, index: right } | Binary { left, right, .. } => vec![left, right],
        Select { condition, accept, reject } => vec![condition, accept, reject],
        Math { arg, arg1, arg2, arg3, .. } => some(&[Some(arg), arg1, arg2, arg3]),
        ImageLoad { coordinate, array_index, sample, level, .. } => some(&[Some(coordinate), array_index, sample, level]),
        ImageSample { coordinate, array_index, depth_ref, level, .. } => {
            let (first, second) = match level {
                SampleLevel::Exact(value) | SampleLevel::Bias(value) => (Some(value), None),
                SampleLevel::Gradient { x, y } => (Some(x), Some(y)),
                SampleLevel::Auto | SampleLevel::Zero => (None, None),
            };
            some(&[Some(coordinate), array_index, depth_ref, first, second])
        }
        Literal(_) | Constant(_) | Override(_) | ZeroValue(_) | FunctionArgument(_) | GlobalVariable(_)
        | LocalVariable(_) | ImageQuery { .. } | CallResult(_) | AtomicResult { .. } => vec![],
        // Validation keeps these out of vertex and fragment stages.
        WorkGroupUniformLoadResult { .. } | RayQueryVertexPositions { .. } | RayQueryProceedResult
        | RayQueryGetIntersection { .. } | HitObjectQuery { .. } | SubgroupBallotResult
        | SubgroupOperationResult { .. } | CooperativeLoad { .. } | CooperativeMultiplyAdd { .. } => vec![],
    }
}

/// The variable that an expression names directly.
pub fn global(expression: &Expression) -> Option<Handle<naga::GlobalVariable>> {
    if let Expression::GlobalVariable(global) = *expression { Some(global) } else { None }
}

/// Whether `block` holds a `break`, or a `continue`, that belongs to the loop around it.
pub fn has_jump(block: &mut Block, is_break: bool) -> bool {
    block.iter_mut().any(|statement| {
        let is_inner = matches!(
            (&*statement, is_break),
            (Statement::Loop { .. }, _) | (Statement::Switch { .. }, true)
        );
        matches!((&*statement, is_break), (Statement::Break, true) | (Statement::Continue, false))
            || !is_inner && blocks(statement).into_iter().any(|inner| has_jump(inner, is_break))
    })
}

/// A pattern for the types that no buffer can hold.
#[rustfmt::skip]
macro_rules! not_data { () => {
    TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. } | TypeInner::Image { .. } | TypeInner::Sampler { .. }
    | TypeInner::BindingArray { .. } | TypeInner::CooperativeMatrix { .. } | TypeInner::AccelerationStructure { .. }
    | TypeInner::RayQuery { .. } | TypeInner::HitObject
}}
pub(super) use not_data;
