//! Numbers that a shader needs and that GLSL cannot ask for, or that drivers answer wrongly. Each
//! stage gets them in one uniform struct, which is filled before each draw.

use naga::{
    AddressSpace, GlobalVariable, Handle, ResourceBinding, Scalar, StructMember, TypeInner,
};

use super::builder::Builder;
use super::walk::Value;
use crate::shader::declare::{add_global, add_type};
use crate::webgpu::TextureViewDimension;

/// One member of the struct. `R` names a resource: by its variable's binding during translation, and
/// by its slot's index afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query<R = u32> {
    /// The bits of the viewport's near (0) or far (1) depth.
    Depth(usize),
    /// The bits of one of the four floats that fit a position to GL's viewport: see `entry::position`.
    Fit(usize),
    /// What a draw has added to its attribute pointers, and GL therefore not to the vertex's index.
    SkippedVertices,
    /// How many elements of a runtime-sized array the bound range holds.
    ArrayLength { buffer: R, offset: u32, stride: u32 },
    /// Something about a storage buffer that is read through a texture.
    Fetched(R, Fact),
    /// How many mip levels a texture has at most, from its base level on.
    Levels(R, TextureViewDimension),
    /// How many samples a texture has.
    Samples(R),
    /// `GL_TEXTURE_WRAP_S` of a texture's sampler, with `GL_TEXTURE_WRAP_T` in the upper half.
    AddressModes(R, TextureViewDimension),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// The texel at which the bound range starts.
    FirstTexel,
    /// Whether the range is in the copy, and not in the buffer texture.
    IsCopied,
    /// As [`Query::ArrayLength`].
    ArrayLength { offset: u32, stride: u32 },
}

#[derive(Default)]
pub struct Hidden {
    pub queries: Vec<Query<ResourceBinding>>,
    variable: Option<Handle<GlobalVariable>>,
}

impl Hidden {
    /// The answer, as a `u32`.
    pub fn read(&mut self, builder: &mut Builder<'_>, query: Query<ResourceBinding>) -> Value {
        let index = self.queries.iter().position(|known| *known == query).unwrap_or_else(|| {
            self.queries.push(query);
            self.queries.len() - 1
        });
        let word = add_type(builder.module, Scalar::U32.to_inner_scalar());
        let member =
            |index| StructMember { name: None, ty: word, binding: None, offset: 4 * index };
        let count = self.queries.len().try_into().unwrap_or(u32::MAX);
        let members = (0..count).map(member).collect();
        let ty = add_type(builder.module, TypeInner::Struct { members, span: 4 * count });
        // naga writes an immediate as a plain uniform.
        let declare = || add_global(builder.module, AddressSpace::Immediate, ty);
        let variable = *self.variable.get_or_insert_with(declare);
        builder.module.global_variables[variable].ty = ty;
        let all = builder.global(variable);
        let word = builder.member(all, index.try_into().unwrap_or(u32::MAX));
        builder.load(word)
    }
}
