//! Gives each resource of a program a GL binding point, counting from 0 in each family.

use naga::back::glsl;
use naga::valid::ModuleInfo;
use naga::{AddressSpace, GlobalVariable, Handle, ImageClass, Module, TypeInner};

use super::textures::Origins;
use crate::pipeline::support::{Capabilities, Limit, StageLimits};
use crate::pipeline::{Slot, SlotKind, Unsupported};

#[derive(Debug, Default)]
pub struct Slots {
    pub all: Vec<Slot>,
    /// ES 3.00 cannot state a binding in the shader, so these two are set by name after linking.
    pub uniform_blocks: Vec<(String, u32)>,
    pub samplers: Vec<(String, u32)>,
    /// The uniform that takes the viewport's depth range.
    pub depth_range: Option<String>,
}

/// The slot of each variable in one stage.
pub struct Assigned(Vec<(Handle<GlobalVariable>, Slot)>);

impl Assigned {
    /// Storage bindings can only be stated in the shader.
    pub fn binding_map(&self, module: &Module) -> glsl::BindingMap {
        let storage = self.0.iter().filter(|(_, slot)| {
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
        origins: &Origins,
        capabilities: &Capabilities,
    ) -> Result<Assigned, Unsupported> {
        let is_vertex = module.entry_points[0].stage == naga::ShaderStage::Vertex;
        let stage_limits =
            if is_vertex { &capabilities.limits.vertex } else { &capabilities.limits.fragment };
        let (uses, globals) = (info.get_entry_point(0), &module.global_variables);
        let mut assigned = Vec::new();
        for (handle, global) in globals.iter().filter(|(handle, _)| !uses[*handle].is_empty()) {
            let Some(binding) = origins.of(global) else { continue };
            let kind = match (global.space, &module.types[global.ty].inner) {
                (AddressSpace::Uniform, ty) => {
                    capabilities.limits.uniform_block_size.admit(ty.size(module.to_ctx()))?;
                    SlotKind::UniformBuffer
                }
                (AddressSpace::Storage { .. }, _) => {
                    capabilities.require_es31("a storage buffer")?;
                    SlotKind::StorageBuffer
                }
                (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => {
                    capabilities.require_es31("a storage texture")?;
                    SlotKind::StorageTexture
                }
                (_, TypeInner::Image { .. }) => {
                    let key = uses.sampling_set.iter().find(|key| key.image == handle);
                    SlotKind::Texture {
                        sampler: key.and_then(|key| origins.of(&globals[key.sampler])),
                    }
                }
                _ => continue,
            };
            // Without a sampler, two variables for one depth texture can differ in GLSL type, and
            // GL refuses to draw when such a pair shares a unit.
            let is_shared = kind != SlotKind::Texture { sampler: None };
            let known = self.all.iter().find(|slot| (slot.binding, slot.kind) == (binding, kind));
            let slot = known.copied().filter(|_| is_shared).unwrap_or_else(|| {
                let slot = Slot { binding, kind, index: count(self.all.iter(), kind) };
                self.all.push(slot);
                slot
            });
            assigned.push((handle, slot));
            limit(stage_limits, kind).admit(count(assigned.iter().map(|(_, slot)| slot), kind))?;
            limit(&capabilities.limits.combined, kind).admit(slot.index + 1)?;
        }
        Ok(Assigned(assigned))
    }

    pub(super) fn name(&mut self, assigned: &Assigned, mut reflection: glsl::ReflectionInfo) {
        for (global, slot) in &assigned.0 {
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
        if let Some(item) = reflection.immediates_items.pop() {
            self.depth_range = Some(item.access_path);
        }
    }
}
