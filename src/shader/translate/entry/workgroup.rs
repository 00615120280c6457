//! What WGSL promises the invocations of a workgroup, and GLSL does not.

use std::collections::BTreeMap;

use naga::BinaryOperator::{Add, Divide, GreaterEqual, Less, Modulo};
use naga::{
    AddressSpace, Barrier, Binding, Block, BuiltIn, Expression, GlobalVariable, Handle,
    MemoryDecorations, Module, Scalar, Statement, StorageAccess, Type, TypeInner,
};

use super::builder::Builder;
use super::walk::{self, Value};
use super::wrapper::Wrapper;
use crate::shader::declare::add_type;
use crate::shader::wgsl::workgroup;

/// GLSL's memory barriers order only the accesses to `coherent` variables.
pub fn make_buffers_coherent(module: &mut Module) {
    let is_barrier = &mut |statement: &Statement| matches!(statement, Statement::ControlBarrier(scope) if scope.contains(Barrier::STORAGE));
    if !walk::all_functions(module).any(|each| naga::proc::any_statement(&each.body, is_barrier)) {
        return;
    }
    for (_, global) in module.global_variables.iter_mut() {
        if matches!(global.space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE))
        {
            global.memory_decorations |= MemoryDecorations::COHERENT;
        }
    }
}

/// A scalar, vector or matrix in a variable, once for each element of the arrays around it.
#[derive(Clone)]
struct Leaf {
    variable: Handle<GlobalVariable>,
    path: Vec<Step>,
    ty: Handle<Type>,
}

#[derive(Clone, Copy)]
enum Step {
    Member(u32),
    /// Into an array of this length.
    Element(u32),
}

/// Zeroes workgroup memory, with each invocation doing its share. naga would have one invocation store
/// a value that it spells out element by element.
pub fn zero_memory(wrapper: &mut Wrapper<'_>) {
    let (module, mut by_count) = (&mut *wrapper.builder.module, BTreeMap::new());
    for (variable, global) in workgroup::variables(module) {
        collect(module, Leaf { variable, path: Vec::new(), ty: global.ty }, 1, &mut by_count);
    }
    if by_count.is_empty() {
        return;
    }
    let invocations = module.entry_points[0].workgroup_size.iter().product();
    let word = add_type(module, Scalar::U32.to_inner_scalar());
    let own = wrapper.read(Binding::BuiltIn(BuiltIn::LocalInvocationIndex), word);
    let builder = &mut wrapper.builder;
    for (count, leaves) in by_count {
        let end = builder.uint(count);
        let zero = |builder: &mut Builder<'_>, index| {
            leaves.iter().for_each(|leaf| store_zero(builder, leaf, index, count));
        };
        if count <= invocations {
            let has_share = builder.binary(Less, own, end);
            builder.when(has_share, |builder| zero(builder, own));
            continue;
        }
        let pointer = builder.local(word);
        builder.push(Statement::Store { pointer, value: own });
        let (body, ()) = builder.block(|builder| {
            let (index, step) = (builder.load(pointer), builder.uint(invocations));
            let is_done = builder.binary(GreaterEqual, index, end);
            builder.when(is_done, |builder| builder.push(Statement::Break));
            zero(builder, index);
            let value = builder.binary(Add, index, step);
            builder.push(Statement::Store { pointer, value });
        });
        builder.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
    }
    builder.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
}

/// Adds the leaves within `part`, of which there are `count`. The limit on workgroup memory bounds that.
fn collect(module: &Module, part: Leaf, count: u32, by_count: &mut BTreeMap<u32, Vec<Leaf>>) {
    let inner = &module.types[part.ty].inner;
    let within = |step, ty| Leaf { path: [&part.path[..], &[step]].concat(), ty, ..part };
    if let TypeInner::Array { base, .. } = *inner {
        let length = inner.components().unwrap_or(1);
        collect(module, within(Step::Element(length), base), count * length, by_count);
    } else if let TypeInner::Struct { members, .. } = inner {
        for (index, member) in (0..).zip(members) {
            collect(module, within(Step::Member(index), member.ty), count, by_count);
        }
    } else {
        by_count.entry(count).or_default().push(part);
    }
}

/// `index` counts through all the arrays around the leaf, and is below `count`.
fn store_zero(builder: &mut Builder<'_>, leaf: &Leaf, mut index: Value, mut count: u32) {
    let mut pointer = builder.global(leaf.variable);
    for step in &leaf.path {
        pointer = match *step {
            Step::Member(index) => builder.member(pointer, index),
            Step::Element(length) => {
                count /= length;
                let (mut element, each) = (index, builder.uint(count));
                if count > 1 {
                    [element, index] = [Divide, Modulo].map(|op| builder.binary(op, index, each));
                } else {
                    index = builder.uint(0);
                }
                builder.emit(Expression::Access { base: pointer, index: element })
            }
        };
    }
    let mut ty = leaf.ty;
    if let TypeInner::Atomic(scalar) = builder.module.types[ty].inner {
        ty = add_type(builder.module, scalar.to_inner_scalar());
    }
    let value = builder.emit(Expression::ZeroValue(ty));
    builder.push(Statement::Store { pointer, value });
}
