//! Adds types and variables to a module.

use std::num::NonZeroU32;

use naga::{ArraySize, GlobalVariable, Handle, Module, Span, Type, TypeInner};

pub fn add_type(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

/// `array<element, count>`, with no gaps.
pub fn array_type(module: &mut Module, element: TypeInner, count: u32) -> Handle<Type> {
    let base = add_type(module, element);
    array_of(module, base, count)
}

pub fn array_of(module: &mut Module, base: Handle<Type>, count: u32) -> Handle<Type> {
    let stride = module.types[base].inner.size(module.to_ctx());
    let size = ArraySize::Constant(NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN));
    add_type(module, TypeInner::Array { base, size, stride })
}

pub fn add_global(
    module: &mut Module,
    space: naga::AddressSpace,
    ty: Handle<Type>,
) -> Handle<GlobalVariable> {
    let memory_decorations = naga::MemoryDecorations::empty();
    let global =
        GlobalVariable { name: None, space, binding: None, ty, init: None, memory_decorations };
    module.global_variables.append(global, Span::UNDEFINED)
}
