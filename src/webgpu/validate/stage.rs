//! A programmable stage: its entry point and its constants.

use std::collections::BTreeMap;

use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::compact::{KeepUnused, compact};

use super::{Error, compute};
use crate::shader::ShaderModule;
use crate::shader::wgsl::interface::{EntryPoint, shader_stage};
use crate::shader::wgsl::workgroup;
use crate::webgpu::{Limits, ProgrammableStage, Stage, Unsupported, require};

/// An entry point with values for its overrides. Equal shaders give equal GLSL.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shader {
    pub module: ShaderModule,
    entry: usize,
    /// The bits of each `f64`, by key.
    constants: BTreeMap<String, u64>,
}

impl Shader {
    pub fn new(stage: Stage, given: &ProgrammableStage<'_>) -> Result<Self, Error> {
        Ok(Self {
            module: given.module.clone(),
            entry: find_entry(stage, given)?,
            constants: check_constants(stage, given)?,
        })
    }

    pub fn entry(&self) -> &EntryPoint {
        &self.module.0.entry_points[self.entry]
    }

    /// A module that holds this entry point, only what it uses, and no overrides.
    pub fn specialise(
        &self,
        limits: &Limits,
    ) -> Result<naga::Module, crate::webgpu::PipelineError> {
        let EntryPoint { stage, ref name, index, .. } = *self.entry();
        let constants = self.constants.iter();
        let constants = constants.map(|(key, bits)| (key.clone(), f64::from_bits(*bits))).collect();
        let parsed = &self.module.0;
        let outcome = self.module.isolate(|| {
            if !parsed.ir.overrides.is_empty() {
                let entry = Some((shader_stage(stage), name.as_str()));
                let (ir, _) = process_overrides(&parsed.ir, &parsed.info, entry, &constants)?;
                let mut ir = ir.into_owned();
                workgroup::fix_array_sizes(&mut ir);
                return Ok(ir);
            }
            // naga would validate the module again.
            let mut ir = parsed.ir.clone();
            ir.entry_points = vec![ir.entry_points.swap_remove(index)];
            compact(&mut ir, KeepUnused::No);
            Ok(ir)
        });
        let ir = outcome.map_err(Unsupported::Internal)?.map_err(|error| {
            if let PipelineConstantError::MissingValue(key) = error {
                return Error::MissingConstant { stage, key };
            }
            Error::OverrideExpression { stage, reason: error.to_string() }
        })?;
        if stage == Stage::Compute {
            compute::check_workgroup(&ir, limits)?;
        }
        Ok(ir)
    }
}

fn find_entry(stage: Stage, given: &ProgrammableStage<'_>) -> Result<usize, Error> {
    let entries = given.module.0.entry_points.iter().enumerate();
    let mut candidates = entries.filter(|(_, entry)| entry.stage == stage);
    let found = match given.entry_point {
        Some(name) => candidates
            .find(|(_, entry)| entry.name == name)
            .ok_or_else(|| Error::UnknownEntryPoint { stage, name: name.to_owned() }),
        None => {
            let count = candidates.clone().count();
            let only = candidates.next().filter(|_| count == 1);
            only.ok_or(Error::NoDefaultEntryPoint { stage, count })
        }
    };
    found.map(|(index, _)| index)
}

fn check_constants(
    stage: Stage,
    given: &ProgrammableStage<'_>,
) -> Result<BTreeMap<String, u64>, Error> {
    let ir = &given.module.0.ir;
    let mut constants = BTreeMap::new();
    for &(key, value) in given.constants {
        let key = key.to_owned();
        let found = ir.overrides.iter().find(|(_, each)| match each.id {
            Some(id) => id.to_string() == key,
            None => each.name.as_ref() == Some(&key),
        });
        let Some((_, found)) = found else { return Err(Error::UnknownConstant { stage, key }) };
        require!(!constants.contains_key(&key), Error::DuplicateConstant { stage, key });
        require!(
            fits(value, ir.types[found.ty].inner.scalar()),
            Error::ConstantOutOfRange { stage, key, value }
        );
        constants.insert(key, value.to_bits());
    }
    Ok(constants)
}

/// Whether the type's range holds the value before it is rounded, as Dawn has it. This applies even to
/// an override that the entry point does not use.
fn fits(value: f64, scalar: Option<naga::Scalar>) -> bool {
    match scalar {
        Some(naga::Scalar::I32) => (i32::MIN.into()..=i32::MAX.into()).contains(&value),
        Some(naga::Scalar::U32) => (0.0..=u32::MAX.into()).contains(&value),
        Some(naga::Scalar::F32) => value.abs() <= f32::MAX.into(),
        Some(naga::Scalar::F16) => value.abs() <= 65504.0,
        _ => value.is_finite(),
    }
}
