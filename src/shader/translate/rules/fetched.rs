//! Where a stage has no storage buffers, a read-only one is *fetched*: read from a texture whose texels
//! are four words each. That is a buffer texture, or a 2D copy with rows of a fixed width.
//!
//! Only a draw knows whether its range fits a buffer texture. So a stage that can have them gets both
//! textures, and a uniform picks one.

use naga::BinaryOperator::{Add, And, NotEqual, ShiftRight};
use naga::{
    AddressSpace, Expression, GlobalVariable, Handle, ImageClass, ImageDimension, Literal, Module,
    ResourceBinding, Scalar, ScalarKind, ShaderStage, Statement, StorageAccess, TypeInner,
    VectorSize,
};

use super::Driver;
use super::builder::Builder;
use super::hidden::{Fact, Hidden, Query};
use super::walk::Value;
use super::words::Place;
use crate::shader::declare::{add_global, add_type};

/// The groups of the two kinds of texture. No valid shader uses them. naga has no buffer textures, so
/// those are 2D ones until `output::text` finds them by their group.
pub const COPIES: u32 = u32::MAX - 1;
pub const BUFFER_TEXTURES: u32 = u32::MAX - 2;

#[derive(Default)]
pub struct Fetched {
    /// The binding number of each one's textures is its index here.
    buffers: Vec<Buffer>,
    row: u32,
}

struct Buffer {
    variable: Handle<GlobalVariable>,
    binding: ResourceBinding,
    fixed_size: Option<u32>,
    copy: Handle<GlobalVariable>,
    buffer_texture: Option<Handle<GlobalVariable>>,
}

impl Fetched {
    /// `other_units` are the texture units that the stage needs for its textures.
    pub fn declare(module: &mut Module, driver: &Driver, other_units: usize) -> Self {
        let stage = module.entry_points[0].stage;
        let limits = driver.limits.of_stage(stage);
        if stage == ShaderStage::Compute || !driver.fetches_storage(limits) {
            return Self::default();
        }
        let read_only = module.global_variables.iter().filter_map(|(handle, global)| {
            let space = AddressSpace::Storage { access: StorageAccess::LOAD };
            Some((handle, global.binding.filter(|_| global.space == space)?))
        });
        let read_only: Vec<_> = read_only.collect();
        let units = limits.textures.value.min(driver.limits.combined.textures.value / 2);
        let has_both = driver.buffer_texture_bytes() > 0
            && other_units + 2 * read_only.len() <= units as usize;
        let buffers = (0..).zip(read_only).map(|(index, (variable, binding))| Buffer {
            variable,
            binding,
            fixed_size: fixed_size(module, variable),
            copy: texture(module, COPIES, index),
            buffer_texture: has_both.then(|| texture(module, BUFFER_TEXTURES, index)),
        });
        Self { buffers: buffers.collect(), row: driver.buffer_copy_row() }
    }

    pub fn has(&self, variable: Handle<GlobalVariable>) -> bool {
        self.buffers.iter().any(|buffer| buffer.variable == variable)
    }

    /// The binding of each buffer in the WGSL, in the order of its textures' numbers.
    pub fn bindings(&self) -> impl Iterator<Item = ResourceBinding> {
        self.buffers.iter().map(|buffer| buffer.binding)
    }

    /// In the same order, the size of each whose type has one.
    pub fn fixed_sizes(&self) -> impl Iterator<Item = Option<u32>> {
        self.buffers.iter().map(|buffer| buffer.fixed_size)
    }

    /// Replaces a load from a fetched buffer. The pointer has been kept in bounds already.
    pub fn load(
        &self,
        builder: &mut Builder<'_>,
        hidden: &mut Hidden,
        pointer: Value,
    ) -> Option<Value> {
        if self.buffers.is_empty() {
            return None;
        }
        let variable = builder.function.originating_global(pointer)?;
        let buffer = self.buffers.iter().find(|buffer| buffer.variable == variable)?;
        let place = Place::of(builder, pointer)?;
        let first = hidden.read(builder, Query::Fetched(buffer.binding, Fact::FirstTexel));
        let from_copy = |builder: &mut Builder<'_>| {
            place.read(builder, &|builder, index| {
                let texel = builder.binary(Add, first, index);
                let x = builder.with_uint(And, texel, self.row - 1);
                let y = builder.with_uint(ShiftRight, texel, self.row.ilog2());
                fetch(builder, buffer.copy, [x, y])
            })
        };
        let Some(buffer_texture) = buffer.buffer_texture else { return Some(from_copy(builder)) };
        let from_buffer = |builder: &mut Builder<'_>| {
            place.read(builder, &|builder, index| {
                let at = [builder.binary(Add, first, index), builder.uint(0)];
                fetch(builder, buffer_texture, at)
            })
        };
        let is_copied = hidden.read(builder, Query::Fetched(buffer.binding, Fact::IsCopied));
        let (condition, pointer) =
            (builder.with_uint(NotEqual, is_copied, 0), builder.local(place.ty));
        let mut branch = |read: &dyn Fn(&mut Builder<'_>) -> Value| {
            let store = |builder: &mut Builder<'_>| {
                let value = read(builder);
                builder.push(Statement::Store { pointer, value });
            };
            builder.block(store).0
        };
        let (accept, reject) = (branch(&from_copy), branch(&from_buffer));
        builder.push(Statement::If { condition, accept, reject });
        Some(builder.load(pointer))
    }
}

/// The bytes of a variable with no runtime-sized array.
fn fixed_size(module: &Module, variable: Handle<GlobalVariable>) -> Option<u32> {
    let ty = &module.types[module.global_variables[variable].ty].inner;
    (!ty.is_dynamically_sized(&module.types)).then(|| ty.size(module.to_ctx()))
}

fn texture(module: &mut Module, group: u32, binding: u32) -> Handle<GlobalVariable> {
    let class = ImageClass::Sampled { kind: ScalarKind::Uint, multi: false };
    let ty = add_type(module, TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class });
    let texture = add_global(module, AddressSpace::Handle, ty);
    module.global_variables[texture].binding = Some(ResourceBinding { group, binding });
    texture
}

fn fetch(builder: &mut Builder<'_>, texture: Handle<GlobalVariable>, at: [Value; 2]) -> Value {
    let (image, coordinate) =
        (builder.global(texture), builder.vector(VectorSize::Bi, Scalar::U32, at.into()));
    let level = Some(builder.emit(Expression::Literal(Literal::I32(0))));
    builder.emit(Expression::ImageLoad {
        image,
        coordinate,
        array_index: None,
        sample: None,
        level,
    })
}
