//! Gives each resource of a program a GL binding point, counting from 0 in each family.

use naga::back::glsl;
use naga::valid::ModuleInfo;
use naga::{AddressSpace, GlobalVariable, Handle, ImageClass, Module, ResourceBinding, TypeInner};

use super::fetched_slots::{FetchedSlot, StageSlots};
use super::rules::Rules;
use super::rules::hidden::{Fact, Query};
use crate::gl::{Limit, StageLimits};
use crate::shader::wgsl::interface;
use crate::webgpu::{Slot, SlotKind, Unsupported};

const WRITABLE: &str = "a read_write storage buffer";

#[derive(Debug, Default)]
pub struct Slots {
    pub all: Vec<Slot>,
    pub fetched: Vec<FetchedSlot>,
    /// ES 3.00 cannot state a binding in the shader, so these two are set by name after linking.
    pub uniform_blocks: Vec<(String, u32)>,
    pub samplers: Vec<(String, u32)>,
    /// The name of each hidden uniform, and what it takes.
    pub hidden: Vec<(String, Query)>,
}

/// What one stage has.
pub struct Assigned {
    variables: Vec<(Handle<GlobalVariable>, Slot)>,
    queries: Vec<Query>,
    fetched: StageSlots,
}

impl Assigned {
    /// Storage bindings can only be stated in the shader.
    pub fn binding_map(&self, module: &Module) -> glsl::BindingMap {
        let storage = self.variables.iter().filter(|(_, slot)| {
            matches!(slot.kind, SlotKind::StorageBuffer | SlotKind::StorageTexture)
        });
        let pair = |(global, slot): &(Handle<_>, Slot)| {
            module.global_variables[*global].binding.zip(slot.index.try_into().ok())
        };
        storage.filter_map(pair).collect()
    }
}

fn limit(limits: &StageLimits, kind: SlotKind) -> Limit {
    match kind {
        SlotKind::UniformBuffer => limits.uniform_buffers,
        SlotKind::StorageBuffer => limits.storage_buffers,
        SlotKind::Texture { .. } => limits.textures,
        SlotKind::StorageTexture => limits.storage_textures,
    }
}

fn count<'a>(slots: impl Iterator<Item = &'a Slot>, kind: SlotKind) -> u32 {
    let family = std::mem::discriminant(&kind);
    slots.map(|slot| u32::from(std::mem::discriminant(&slot.kind) == family)).sum()
}

impl Slots {
    pub(super) fn assign(
        &mut self,
        module: &Module,
        info: &ModuleInfo,
        Rules { driver, textures, fetched, hidden, .. }: &Rules<'_>,
    ) -> Result<Assigned, Unsupported> {
        let stage_limits = driver.limits.of_stage(module.entry_points[0].stage);
        let (uses, globals) = (info.get_entry_point(0), &module.global_variables);
        let origin = |global: &GlobalVariable| textures.origin(global.binding?);
        let mut assigned = Vec::new();
        for (handle, global) in globals.iter().filter(|(handle, _)| !uses[*handle].is_empty()) {
            let Some(binding) = origin(global) else { continue };
            let kind = match (global.space, &module.types[global.ty].inner) {
                (AddressSpace::Uniform, ty) => {
                    driver.limits.uniform_block_size.admit(ty.size(module.to_ctx()))?;
                    SlotKind::UniformBuffer
                }
                (AddressSpace::Storage { .. }, _) => {
                    driver.require_es31(WRITABLE)?;
                    SlotKind::StorageBuffer
                }
                (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => {
                    SlotKind::StorageTexture
                }
                (_, TypeInner::Image { .. }) => {
                    SlotKind::Texture { sampler: textures.sampler(global).map(interface::binding) }
                }
                _ => continue,
            };
            let slot = self.slot(binding, kind, &driver.limits.combined)?;
            assigned.push((handle, slot));
            limit(stage_limits, kind).admit(count(assigned.iter().map(|(_, slot)| slot), kind))?;
        }

        let texture = SlotKind::Texture { sampler: None };
        let mut units = [self.next(texture), count(assigned.iter().map(|(_, slot)| slot), texture)];
        let own = StageSlots::assign((module, info), fetched, || {
            units = units.map(|taken| taken + 1);
            stage_limits.textures.admit(units[1])?;
            driver.limits.combined.textures.admit(units[0]).map(|()| units[0] - 1)
        })?;
        let numbers = (0..).skip(self.fetched.len());
        let about = |at, fact| {
            let found = fetched.bindings().zip(numbers.clone()).find(|(each, _)| *each == at);
            found.map(|(_, number)| Query::Fetched(number, fact))
        };
        self.fetched.extend(&own.slots);

        // A resource that is only measured has no variable, but the host must still bind it.
        let mut index = |at: ResourceBinding, kind| {
            let known = assigned.iter().find(|(global, _)| globals[*global].binding == Some(at));
            let mut add =
                || self.slot(textures.origin(at).unwrap_or(at), kind, &driver.limits.combined);
            known.map_or_else(&mut add, |(_, slot)| Ok(*slot)).map(|slot| slot.index)
        };
        let queries = hidden.queries.iter().map(|query| {
            Ok(match *query {
                Query::Depth(end) => Query::Depth(end),
                Query::Fit(index) => Query::Fit(index),
                Query::SkippedVertices => Query::SkippedVertices,
                Query::Fetched(at, fact) => about(at, fact)
                    .ok_or_else(|| Unsupported::Internal("a fetched buffer is unknown".into()))?,
                Query::ArrayLength { buffer, offset, stride } => {
                    if let Some(query) = about(buffer, Fact::ArrayLength { offset, stride }) {
                        return Ok(query);
                    }
                    driver.require_es31(WRITABLE)?;
                    Query::ArrayLength {
                        buffer: index(buffer, SlotKind::StorageBuffer)?,
                        offset,
                        stride,
                    }
                }
                Query::Levels(at, dimension) => Query::Levels(index(at, texture)?, dimension),
                Query::Samples(at) => Query::Samples(index(at, texture)?),
                Query::AddressModes(at, dimension) => {
                    Query::AddressModes(index(at, texture)?, dimension)
                }
            })
        });
        let queries = queries.collect::<Result<_, Unsupported>>()?;
        Ok(Assigned { variables: assigned, queries, fetched: own })
    }

    /// The first binding point of a family that is free.
    fn next(&self, kind: SlotKind) -> u32 {
        let fetched = self.fetched.iter().filter(|_| matches!(kind, SlotKind::Texture { .. }));
        count(self.all.iter(), kind) + fetched.map(FetchedSlot::units).sum::<u32>()
    }

    fn slot(
        &mut self,
        binding: ResourceBinding,
        kind: SlotKind,
        limits: &StageLimits,
    ) -> Result<Slot, Unsupported> {
        // Without a sampler, two variables for one depth texture can differ in GLSL type, and GL
        // refuses to draw when such a pair shares a unit.
        let (binding, is_shared) =
            (interface::binding(binding), kind != SlotKind::Texture { sampler: None });
        let known = self.all.iter().find(|slot| (slot.binding, slot.kind) == (binding, kind));
        let slot = known.copied().filter(|_| is_shared).unwrap_or_else(|| {
            let slot = Slot { binding, kind, index: self.next(kind) };
            self.all.push(slot);
            slot
        });
        limit(limits, kind).admit(slot.index + 1).map(|()| slot)
    }

    pub(super) fn name(&mut self, assigned: Assigned, mut reflection: glsl::ReflectionInfo) {
        for (global, slot) in &assigned.variables {
            match slot.kind {
                SlotKind::UniformBuffer => {
                    let name = reflection.uniforms.remove(global);
                    self.uniform_blocks.extend(name.map(|name| (name, slot.index)));
                }
                SlotKind::Texture { .. } => {
                    let mut mappings = reflection.texture_mapping.iter();
                    let found = mappings.find(|(_, mapping)| mapping.texture == *global);
                    self.samplers.extend(found.map(|(name, _)| (name.clone(), slot.index)));
                }
                SlotKind::StorageBuffer | SlotKind::StorageTexture => {}
            }
        }
        self.samplers.extend(assigned.fetched.samplers(&reflection));
        let names = reflection.immediates_items.into_iter().map(|item| item.access_path);
        self.hidden.extend(names.zip(assigned.queries));
    }
}
