//! The rules for a compute pipeline.

use naga::Module;

use super::{Checked, Error, Shader, layout};
use crate::shader::wgsl::workgroup;
use crate::webgpu::{
    BindGroupLayoutEntry, ComputePipelineDescriptor, Features, Limits, Stage, require,
};

/// As [`validate`](super::validate), for a compute pipeline.
pub fn validate_compute(
    descriptor: &ComputePipelineDescriptor<'_>,
    features: Features,
    limits: &Limits,
) -> Result<Vec<Vec<BindGroupLayoutEntry>>, Error> {
    check(descriptor, features, limits)?.complete(limits)
}

pub fn check(
    descriptor: &ComputePipelineDescriptor<'_>,
    features: Features,
    limits: &Limits,
) -> Result<Checked, Error> {
    let first = Shader::new(Stage::Compute, &descriptor.compute)?;
    let entry = std::iter::once(first.entry());
    let bind_groups = layout::resolve(descriptor.layout, entry, features, limits)?;
    Ok(Checked { first, fragment: None, bind_groups })
}

/// Overrides can change each of these numbers, so `module` is a specialised one.
pub fn check_workgroup(module: &Module, limits: &Limits) -> Result<(), Error> {
    let workgroup::Needs { size: [x, y, z], invocations, bytes } = workgroup::Needs::of(module);
    for (needed, name, limit) in [
        (x, "maxComputeWorkgroupSizeX", limits.max_compute_workgroup_size_x),
        (y, "maxComputeWorkgroupSizeY", limits.max_compute_workgroup_size_y),
        (z, "maxComputeWorkgroupSizeZ", limits.max_compute_workgroup_size_z),
        (
            invocations,
            "maxComputeInvocationsPerWorkgroup",
            limits.max_compute_invocations_per_workgroup,
        ),
        (bytes, "maxComputeWorkgroupStorageSize", limits.max_compute_workgroup_storage_size),
    ] {
        require!(needed <= limit.into(), Error::WorkgroupTooLarge { name, needed, limit });
    }
    Ok(())
}
