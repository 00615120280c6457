//! GLSL ES has no way to state a member's offset. Where std140 would choose other offsets than
//! WGSL did, the uniform buffer is declared as words, and each load assembles its value from them.

use std::collections::HashMap;
use std::num::NonZeroU32;

use naga::{
    AddressSpace, ArraySize, Expression, GlobalVariable, Handle, Module, Scalar, Span, Type,
    TypeInner, UniqueArena, VectorSize,
};

use super::calls::{Call, Helper, Site, spell};
use super::{Unsupported, untranslatable, walk};

/// For each uniform buffer that needs one, the same binding as an array of `vec4u`.
pub type Words = HashMap<Handle<GlobalVariable>, Handle<GlobalVariable>>;

pub fn declare_words(module: &mut Module) -> Result<Words, Unsupported> {
    let mut words = Words::new();
    for handle in module.global_variables.range_from(0) {
        let mut global = module.global_variables[handle].clone();
        if let AddressSpace::Storage { .. } = global.space {
            let moved = || untranslatable("@align or @size that moves data in a storage buffer");
            gl_layout(&module.types, global.ty, 4).ok_or_else(moved)?;
        } else if global.space == AddressSpace::Uniform
            && gl_layout(&module.types, global.ty, 16).is_none()
        {
            let count = module.types[global.ty].inner.size(module.to_ctx()).div_ceil(16);
            let size = ArraySize::Constant(NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN));
            let mut add = |inner| module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
            let base = add(Scalar::U32.to_inner_vector(VectorSize::Quad));
            global.ty = add(TypeInner::Array { base, size, stride: 16 });
            words.insert(handle, module.global_variables.append(global, Span::UNDEFINED));
        }
    }
    Ok(words)
}

fn vector_alignment(size: VectorSize) -> u32 {
    if size == VectorSize::Bi { 8 } else { 16 }
}

/// GL's size and alignment for a type, or `None` if GL would put any part of it elsewhere than WGSL.
/// `floor` is the least alignment of an array, matrix or struct: 16 in std140 and 4 in std430.
fn gl_layout(types: &UniqueArena<Type>, ty: Handle<Type>, floor: u32) -> Option<(u32, u32)> {
    match types[ty].inner {
        TypeInner::Vector { size, .. } => Some((4 * size as u32, vector_alignment(size))),
        TypeInner::Matrix { columns, rows, .. } => {
            let stride = vector_alignment(rows);
            (stride >= floor).then_some((stride * columns as u32, stride))
        }
        TypeInner::Array { base, size, stride } => {
            let (element, alignment) = gl_layout(types, base, floor)?;
            let alignment = alignment.max(floor);
            let count = if let ArraySize::Constant(count) = size { count.get() } else { 1 };
            (element.next_multiple_of(alignment) == stride)
                .then_some((stride.checked_mul(count)?, alignment))
        }
        TypeInner::Struct { ref members, .. } => {
            let (mut end, mut widest) = (0_u32, floor);
            for member in members {
                let (size, alignment) = gl_layout(types, member.ty, floor)?;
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

/// The type of a part, and its WGSL offset for each step of the index.
fn element(types: &UniqueArena<Type>, whole: &TypeInner) -> Option<(TypeInner, u32)> {
    match *whole {
        TypeInner::Vector { scalar, .. } => Some((TypeInner::Scalar(scalar), 4)),
        TypeInner::Matrix { rows, scalar, .. } => {
            Some((TypeInner::Vector { size: rows, scalar }, vector_alignment(rows)))
        }
        TypeInner::Array { base, stride, .. } => Some((types[base].inner.clone(), stride)),
        TypeInner::Scalar(_)
        | TypeInner::Atomic(_)
        | TypeInner::Struct { .. }
        | walk::not_data!() => None,
    }
}

/// Replaces a load from a buffer that is declared as words.
pub fn load(site: &Site<'_>, words: &Words) -> Option<Call> {
    let Expression::Load { mut pointer } = *site.expression() else { return None };
    let mut path = Vec::new();
    while let step @ (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) =
        &site.expressions[pointer]
    {
        path.push(step);
        pointer = *base;
    }
    let global = walk::global(&site.expressions[pointer])?;
    let words = *words.get(&global)?;

    let mut ty = site.types[site.globals[global].ty].inner.clone();
    let (mut offset, mut parameters, mut arguments) = (String::from("0u"), String::new(), vec![]);
    for step in path.into_iter().rev() {
        if let (TypeInner::Struct { members, .. }, Expression::AccessIndex { index, .. }) =
            (&ty, step)
        {
            let member = &members[*index as usize];
            offset += &format!(" + {}u", member.offset);
            ty = site.types[member.ty].inner.clone();
            continue;
        }
        let stride;
        (ty, stride) = element(site.types, &ty)?;
        if let Expression::AccessIndex { index, .. } = *step {
            offset += &format!(" + {index}u * {stride}u");
        } else if let Expression::Access { index, .. } = *step {
            let name = format!("index{}", arguments.len());
            parameters += &format!("{name}: {},", spell(site.type_of(index)));
            offset += &format!(" + u32({name}) * {stride}u");
            arguments.push(index);
        }
    }

    let mut reader = Reader { types: site.types, structs: String::new(), body: String::new() };
    let result = reader.read(&ty, "value", "start");
    let Reader { structs, body, .. } = reader;
    let wgsl = format!(
        "{structs}
        @group(0) @binding(0) var<uniform> words: array<vec4u, 4096>;
        fn f({parameters}) -> {result} {{
            let start = {offset};
            var value: {result};
            {body}
            return value;
        }}"
    );
    let helper = Helper { wgsl, result: site.resolve(site.handle).handle(), global: Some(words) };
    Some(Call { helper, arguments })
}

/// Writes the WGSL that fills a variable from the words.
struct Reader<'a> {
    types: &'a UniqueArena<Type>,
    structs: String,
    body: String,
}

impl Reader<'_> {
    /// Fills `place` from the bytes at `offset`, and returns the name of its type.
    fn read(&mut self, ty: &TypeInner, place: &str, offset: &str) -> String {
        if let TypeInner::Struct { members, .. } = ty {
            let mut fields = String::new();
            for (index, member) in members.iter().enumerate() {
                let (place, at) =
                    (format!("{place}.m{index}"), format!("{offset} + {}u", member.offset));
                let name = self.read(&self.types[member.ty].inner, &place, &at);
                fields += &format!("m{index}: {name},");
            }
            let name = format!("S{}", self.structs.len());
            self.structs += &format!("struct {name} {{ {fields} }}");
            return name;
        }
        let name = spell(ty);
        match (ty, element(self.types, ty).zip(ty.components())) {
            (TypeInner::Array { .. }, Some(((part, stride), count))) => {
                let i = format!("i{}", place.len());
                self.body += &format!("for (var {i} = 0u; {i} < {count}u; {i}++) {{");
                let at = format!("{offset} + {i} * {stride}u");
                let part = self.read(&part, &format!("{place}[{i}]"), &at);
                self.body += "}";
                return format!("array<{part}, {count}>");
            }
            (_, Some(((part, stride), count))) => {
                for index in 0..count {
                    let at = format!("{offset} + {}u", index * stride);
                    self.read(&part, &format!("{place}[{index}]"), &at);
                }
            }
            (_, None) => {
                self.body += &format!(
                    "{place} = bitcast<{name}>(words[({offset}) / 16u][({offset}) / 4u % 4u]);"
                );
            }
        }
        name
    }
}
