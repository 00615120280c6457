//! Gives texture units to the storage buffers that a stage fetches. They are not among the slots that a
//! host can fill, since only the crate has their textures.

use naga::back::glsl::ReflectionInfo;
use naga::valid::ModuleInfo;
use naga::{GlobalVariable, Handle, Module, ResourceBinding};

use super::rules::fetched::{BUFFER_TEXTURES, COPIES, Fetched};
use crate::shader::wgsl::interface;
use crate::webgpu::{Binding, Unsupported};

/// A storage buffer that one stage reads through a texture. One that is only measured has no unit.
#[derive(Clone, Copy, Debug)]
pub struct FetchedSlot {
    pub binding: Binding,
    /// The most that the stage can read of the bound range, unless that ends in a runtime-sized array.
    pub fixed_size: Option<u32>,
    pub copy_unit: Option<u32>,
    pub buffer_texture_unit: Option<u32>,
}

impl FetchedSlot {
    pub fn units(&self) -> u32 {
        u32::from(self.copy_unit.is_some()) + u32::from(self.buffer_texture_unit.is_some())
    }
}

/// Those of one stage.
#[derive(Default)]
pub struct StageSlots {
    pub slots: Vec<FetchedSlot>,
    /// Each texture's variable and unit.
    variables: Vec<(Handle<GlobalVariable>, u32)>,
}

impl StageSlots {
    /// `next_unit` gives a unit that nothing else has.
    pub fn assign(
        (module, info): (&Module, &ModuleInfo),
        fetched: &Fetched,
        mut next_unit: impl FnMut() -> Result<u32, Unsupported>,
    ) -> Result<Self, Unsupported> {
        let (uses, mut own) = (info.get_entry_point(0), Self::default());
        for (number, (binding, fixed_size)) in
            (0..).zip(fetched.bindings().zip(fetched.fixed_sizes()))
        {
            let mut unit = |group| {
                let wanted = Some(ResourceBinding { group, binding: number });
                let found = module.global_variables.fetch_if(|global| global.binding == wanted);
                let Some(variable) = found.filter(|each| !uses[*each].is_empty()) else {
                    return Ok(None);
                };
                let unit = next_unit()?;
                own.variables.push((variable, unit));
                Ok::<_, Unsupported>(Some(unit))
            };
            let (copy_unit, buffer_texture_unit) = (unit(COPIES)?, unit(BUFFER_TEXTURES)?);
            let binding = interface::binding(binding);
            own.slots.push(FetchedSlot { binding, fixed_size, copy_unit, buffer_texture_unit });
        }
        Ok(own)
    }

    /// The name and the unit of each sampler in the GLSL.
    pub fn samplers(&self, reflection: &ReflectionInfo) -> impl Iterator<Item = (String, u32)> {
        reflection.texture_mapping.iter().filter_map(|(name, mapping)| {
            let found = self.variables.iter().find(|(variable, _)| *variable == mapping.texture);
            found.map(|(_, unit)| (name.clone(), *unit))
        })
    }
}
