//! GLSL ES cannot state a member's offset, and naga writes a struct as if GL chose the same offsets
//! as WGSL. Where GL would not:
//!
//! - A uniform buffer is declared as an array of words, and each load assembles its value from them.
//!   std140 can spread members further apart than WGSL, so padding would not do.
//! - A storage buffer gets types with padding members. Loads and stores go around the padding.
//!
//! Mesa's Adreno driver writes out of bounds as it compiles a named block that has nothing but a
//! runtime-sized array. So a struct of just that becomes the array itself.

use std::collections::{HashMap, HashSet};

use naga::{
    AddressSpace, ArraySize, Expression, Function, GlobalVariable, Handle, Module, Scalar, Span,
    Statement, StructMember, Type, TypeInner, UniqueArena, VectorSize,
};

use super::builder::Builder;
use super::fetched::Fetched;
use super::matrix_arrays;
use super::nesting::{WEBGL_STRUCTS, struct_depths};
use super::walk::{self, Value};
use super::words::{Place, vector_alignment};
use crate::gl::{Faults, IS_WEBGL};
use crate::shader::declare::array_type;

/// The least alignment of an array, a matrix or a struct in each of GL's layouts.
const STD140: u32 = 16;
const STD430: u32 = 4;

#[derive(Default)]
pub struct Buffers {
    /// For a uniform buffer, the same binding as an array of `vec4u`.
    words: HashMap<Handle<GlobalVariable>, Handle<GlobalVariable>>,
    /// For a padded type, the type in the WGSL and the index that each of its members now has.
    padded: HashMap<Handle<Type>, (Handle<Type>, Vec<u32>)>,
    hides_matrix_arrays: bool,
}

impl Buffers {
    pub fn declare(module: &mut Module, faults: &Faults, fetched: &Fetched) -> Self {
        unwrap_runtime_arrays(module);
        let mut buffers =
            Self { hides_matrix_arrays: faults.loses_matrix_arrays, ..Self::default() };
        for handle in module.global_variables.range_from(0) {
            let mut global = module.global_variables[handle].clone();
            let differs = |layout| gl_layout(&module.types, global.ty, layout).is_none();
            // Its block would nest a struct one level too deep.
            let is_too_deep =
                || IS_WEBGL && struct_depths(module)[global.ty.index()] >= WEBGL_STRUCTS.value;
            if global.space == AddressSpace::Uniform && (differs(STD140) || is_too_deep()) {
                let count = module.types[global.ty].inner.size(module.to_ctx()).div_ceil(16);
                global.ty =
                    array_type(module, Scalar::U32.to_inner_vector(VectorSize::Quad), count);
                buffers
                    .words
                    .insert(handle, module.global_variables.append(global, Span::UNDEFINED));
            } else if matches!(global.space, AddressSpace::Storage { .. })
                && !fetched.has(handle)
                && differs(STD430)
            {
                module.global_variables[handle].ty = buffers.pad(module, global.ty);
            }
        }
        buffers
    }

    /// A type that std430 lays out as WGSL does `ty`, and with the same size.
    fn pad(&mut self, module: &mut Module, ty: Handle<Type>) -> Handle<Type> {
        let mut inner = module.types[ty].inner.clone();
        let size = gl_layout(&module.types, ty, STD430).map(|(size, _)| size);
        if size == Some(inner.size(module.to_ctx())) {
            return ty;
        }
        let mut indices = Vec::new();
        let is_unsized = inner.is_dynamically_sized(&module.types);
        if let TypeInner::Array { base, .. } = &mut inner {
            *base = self.pad(module, *base);
        } else if let TypeInner::Struct { members, span } = &mut inner {
            let fill = |module: &mut Module, offset: u32, end: u32| {
                let ty = (end > offset)
                    .then(|| array_type(module, Scalar::U32.to_inner_scalar(), (end - offset) / 4));
                ty.map(|ty| StructMember { name: None, ty, binding: None, offset })
            };
            let mut end = 0;
            for member in std::mem::take(members) {
                members.extend(fill(module, end, member.offset));
                indices.extend(u32::try_from(members.len()));
                end = member.offset + module.types[member.ty].inner.size(module.to_ctx());
                members.push(StructMember {
                    ty: self.pad(module, member.ty),
                    binding: None,
                    ..member
                });
            }
            members.extend(fill(module, end, if is_unsized { end } else { *span }));
        }
        // The name keeps apart two structs that differ only in which members are padding.
        let name = Some(format!("0Padded{}", ty.index()));
        let padded = module.types.insert(Type { name, inner }, Span::UNDEFINED);
        self.padded.insert(padded, (ty, indices));
        padded
    }

    fn padded_at(
        &self,
        builder: &mut Builder<'_>,
        pointer: Value,
    ) -> Option<&(Handle<Type>, Vec<u32>)> {
        if self.padded.is_empty() {
            return None;
        }
        let TypeInner::Pointer { base, .. } = builder.type_of(pointer) else { return None };
        self.padded.get(&base)
    }

    pub fn is_padded(&self, builder: &mut Builder<'_>, pointer: Value) -> bool {
        self.padded_at(builder, pointer).is_some()
    }

    /// Replaces a pointer to a member of a padded struct.
    pub fn member(&self, builder: &mut Builder<'_>, base: Value, index: u32) -> Option<Value> {
        let index = *self.padded_at(builder, base)?.1.get(index as usize)?;
        Some(builder.member(base, index))
    }

    /// Loads from any pointer.
    pub fn load(&self, builder: &mut Builder<'_>, pointer: Value) -> Value {
        if let Some((ty, indices)) = self.padded_at(builder, pointer) {
            return builder.assemble(*ty, |builder, index| {
                let pointer = builder.member(pointer, moved(indices, index));
                self.load(builder, pointer)
            });
        }
        self.load_words(builder, pointer).unwrap_or_else(|| match self.hides_matrix_arrays {
            true => matrix_arrays::load(builder, pointer),
            false => builder.load(pointer),
        })
    }

    fn load_words(&self, builder: &mut Builder<'_>, pointer: Value) -> Option<Value> {
        let words = *self.words.get(&builder.function.originating_global(pointer)?)?;
        let (base, place) = (builder.global(words), Place::of(builder, pointer)?);
        Some(place.read(builder, &|builder, index| {
            let pointer = builder.emit(Expression::Access { base, index });
            builder.load(pointer)
        }))
    }

    pub fn store(&self, builder: &mut Builder<'_>, pointer: Value, value: Value) {
        let Some((ty, indices)) = self.padded_at(builder, pointer) else {
            return builder.push(Statement::Store { pointer, value });
        };
        builder.name(value);
        for index in 0..builder.module.types[*ty].inner.components().unwrap_or(0) {
            let (pointer, value) =
                (builder.member(pointer, moved(indices, index)), builder.member(value, index));
            self.store(builder, pointer, value);
        }
    }
}

fn unwrap_runtime_arrays(module: &mut Module) {
    let mut bare = HashSet::new();
    for (handle, global) in module.global_variables.iter_mut() {
        if let TypeInner::Struct { members, .. } = &module.types[global.ty].inner
            && let [only] = &members[..]
            && module.types[only.ty].inner.is_dynamically_sized(&module.types)
        {
            global.ty = only.ty;
            bare.insert(handle);
        }
    }
    for Function { expressions, .. } in walk::functions(module).filter(|_| !bare.is_empty()) {
        let members = expressions.iter().filter_map(|(value, expression)| {
            let global = walk::global(&expressions[walk::base(expression)?])?;
            bare.contains(&global).then_some((value, global))
        });
        for (value, global) in members.collect::<Vec<_>>() {
            expressions[value] = Expression::GlobalVariable(global);
        }
    }
}

/// Where a part is in a padded type. An array has no `indices`, and its elements stay.
fn moved(indices: &[u32], index: u32) -> u32 {
    *indices.get(index as usize).unwrap_or(&index)
}

/// GL's size and alignment for a type, or `None` if GL would put any part of it elsewhere than WGSL.
fn gl_layout(types: &UniqueArena<Type>, ty: Handle<Type>, layout: u32) -> Option<(u32, u32)> {
    match types[ty].inner {
        TypeInner::Vector { size, .. } => Some((4 * size as u32, vector_alignment(size))),
        TypeInner::Matrix { columns, rows, .. } => {
            let stride = vector_alignment(rows);
            (stride >= layout).then_some((stride * columns as u32, stride))
        }
        TypeInner::Array { base, size, stride } => {
            let (element, alignment) = gl_layout(types, base, layout)?;
            let alignment = alignment.max(layout);
            let count = if let ArraySize::Constant(count) = size { count.get() } else { 1 };
            (element.next_multiple_of(alignment) == stride)
                .then_some((stride.checked_mul(count)?, alignment))
        }
        TypeInner::Struct { ref members, .. } => {
            let (mut end, mut widest) = (0_u32, layout);
            for member in members {
                let (size, alignment) = gl_layout(types, member.ty, layout)?;
                if end.next_multiple_of(alignment) != member.offset {
                    return None;
                }
                (end, widest) = (member.offset.checked_add(size)?, widest.max(alignment));
            }
            Some((end.next_multiple_of(widest), widest))
        }
        TypeInner::Scalar(_) | TypeInner::Atomic(_) => Some((4, 4)),
        walk::not_data!() => None,
    }
}
