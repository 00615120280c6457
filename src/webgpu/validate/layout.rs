//! The pipeline layout: derived or given, valid in itself, and a match for the shaders.

use super::Error;
use crate::shader::wgsl::interface::EntryPoint;
use crate::webgpu::{
    BindGroupLayoutEntry, Binding, BindingType, BufferBindingType, ColorFormat, Features, Layout,
    Limits, SamplerBindingType, ShaderStages, Stage, StorageTextureAccess, TextureSampleType,
    TextureViewDimension, require,
};

type Groups = Vec<Vec<BindGroupLayoutEntry>>;

/// The entries of each group, in order of binding.
pub fn resolve<'a>(
    layout: Layout<'_>,
    shaders: impl Iterator<Item = &'a EntryPoint> + Clone,
    features: Features,
    limits: &Limits,
) -> Result<Groups, Error> {
    let mut groups = match layout {
        Layout::Auto => derive(shaders.clone(), limits)?,
        Layout::Explicit(groups) => {
            check_group_count(groups.len() as u64, limits)?;
            groups.iter().map(|entries| entries.to_vec()).collect()
        }
    };
    for (group, entries) in (0..).zip(&mut groups) {
        entries.sort_by_key(|entry| entry.binding);
        let mut previous = None;
        for entry in entries {
            let binding = Binding { group, binding: entry.binding };
            require!(
                previous.replace(binding) != Some(binding),
                Error::DuplicateBinding { binding }
            );
            check_entry(binding, entry, features, limits)?;
        }
    }
    check_counts(&groups, limits)?;
    for shader in shaders {
        check_shader(shader, &groups)?;
    }
    Ok(groups)
}

fn check_group_count(count: u64, limits: &Limits) -> Result<(), Error> {
    // An automatic layout allocates every group up to the last, so an absurd limit is capped.
    let limit = limits.max_bind_groups.min(1 << 16);
    require!(count <= limit.into(), Error::TooManyBindGroups { count, limit });
    Ok(())
}

fn derive<'a>(
    shaders: impl Iterator<Item = &'a EntryPoint>,
    limits: &Limits,
) -> Result<Groups, Error> {
    let mut groups = Groups::new();
    for shader in shaders {
        let visibility = shader.stage.into();
        for &(binding, resource) in &shader.resources {
            check_group_count(u64::from(binding.group) + 1, limits)?;
            let group = binding.group as usize;
            groups.resize(groups.len().max(group + 1), Vec::new());
            let entries = &mut groups[group];
            if let Some(entry) = entries.iter_mut().find(|entry| entry.binding == binding.binding) {
                entry.visibility |= visibility;
                entry.resource =
                    merge(entry.resource, resource).ok_or(Error::ConflictingBinding { binding })?;
            } else {
                entries.push(BindGroupLayoutEntry {
                    binding: binding.binding,
                    visibility,
                    resource,
                });
            }
        }
    }
    Ok(groups)
}

/// Whichever of two stages' types for one binding serves both.
fn merge(first: BindingType, second: BindingType) -> Option<BindingType> {
    let is_stricter = |ty| {
        matches!(
            ty,
            BindingType::Texture { sample_type: TextureSampleType::Float, .. }
                | BindingType::Sampler(SamplerBindingType::NonFiltering)
        )
    };
    let both = [first, second];
    let candidates = both.into_iter().filter(|each| both.iter().all(|need| serves(*each, *need)));
    candidates.max_by_key(|each| (is_stricter(*each), min_size(*each)))
}

fn min_size(resource: BindingType) -> u64 {
    match resource {
        BindingType::Buffer { min_binding_size, .. } => min_binding_size,
        _ => 0,
    }
}

/// Whether a layout's entry suits a shader's variable, sizes and filtering aside.
fn serves(layout: BindingType, shader: BindingType) -> bool {
    use BindingType::*;
    let class = |mut resource| {
        match &mut resource {
            Buffer { has_dynamic_offset, min_binding_size, .. } => {
                (*has_dynamic_offset, *min_binding_size) = (false, 0);
            }
            Sampler(ty @ SamplerBindingType::NonFiltering) => *ty = SamplerBindingType::Filtering,
            Texture { sample_type: ty @ TextureSampleType::UnfilterableFloat, .. } => {
                *ty = TextureSampleType::Float;
            }
            StorageTexture { access: access @ StorageTextureAccess::ReadWrite, .. }
                if matches!(
                    shader,
                    StorageTexture { access: StorageTextureAccess::WriteOnly, .. }
                ) =>
            {
                *access = StorageTextureAccess::WriteOnly;
            }
            _ => {}
        }
        resource
    };
    class(layout) == class(shader)
}

fn check_entry(
    binding: Binding,
    entry: &BindGroupLayoutEntry,
    features: Features,
    limits: &Limits,
) -> Result<(), Error> {
    let limit = limits.max_bindings_per_bind_group;
    require!(binding.binding < limit, Error::BindingNumberTooLarge { binding, limit });
    require!(ShaderStages::all().contains(entry.visibility), Error::InvalidVisibility { binding });
    let mut is_writable = false;
    match entry.resource {
        BindingType::Buffer { ty, .. } => is_writable = ty == BufferBindingType::Storage,
        BindingType::Texture { sample_type, view_dimension, multisampled: true } => {
            require!(
                view_dimension == TextureViewDimension::D2
                    && sample_type != TextureSampleType::Float,
                Error::InvalidMultisampledTexture { binding }
            );
        }
        BindingType::StorageTexture { access, format, view_dimension } => {
            use TextureViewDimension::{Cube, CubeArray};
            require!(
                !matches!(view_dimension, Cube | CubeArray),
                Error::CubeStorageTexture { binding }
            );
            let allowed = match access {
                StorageTextureAccess::WriteOnly => true,
                StorageTextureAccess::ReadOnly => format != ColorFormat::Bgra8Unorm,
                StorageTextureAccess::ReadWrite => format.is_read_write_storable(features),
            };
            require!(
                allowed && format.is_storable(features),
                Error::InvalidStorageFormat { binding, format }
            );
            is_writable = access != StorageTextureAccess::ReadOnly;
        }
        _ => {}
    }
    require!(
        !(is_writable && entry.visibility.contains(ShaderStages::VERTEX)),
        Error::WritableInVertexStage { binding }
    );
    Ok(())
}

fn check_counts(groups: &Groups, limits: &Limits) -> Result<(), Error> {
    let mut per_stage = [[0; 5]; 3];
    let mut dynamic = [0; 2];
    for entry in groups.iter().flatten() {
        // Indices into the first table below.
        let costs: &[usize] = match entry.resource {
            BindingType::Buffer { ty, has_dynamic_offset, .. } => {
                let is_storage = ty != BufferBindingType::Uniform;
                dynamic[usize::from(is_storage)] += usize::from(has_dynamic_offset);
                if is_storage { &[1] } else { &[0] }
            }
            BindingType::Sampler(_) => &[2],
            BindingType::Texture { .. } => &[3],
            BindingType::StorageTexture { .. } => &[4],
            BindingType::ExternalTexture => &[0, 2, 3, 3, 3, 3],
        };
        for (stage, counts) in ShaderStages::all().iter().zip(&mut per_stage) {
            if entry.visibility.contains(stage) {
                costs.iter().for_each(|&kind| counts[kind] += 1);
            }
        }
    }
    let stage_limits = [
        ("maxUniformBuffersPerShaderStage", limits.max_uniform_buffers_per_shader_stage),
        ("maxStorageBuffersPerShaderStage", limits.max_storage_buffers_per_shader_stage),
        ("maxSamplersPerShaderStage", limits.max_samplers_per_shader_stage),
        ("maxSampledTexturesPerShaderStage", limits.max_sampled_textures_per_shader_stage),
        ("maxStorageTexturesPerShaderStage", limits.max_storage_textures_per_shader_stage),
    ];
    let dynamic_limits = [
        (
            "maxDynamicUniformBuffersPerPipelineLayout",
            limits.max_dynamic_uniform_buffers_per_pipeline_layout,
        ),
        (
            "maxDynamicStorageBuffersPerPipelineLayout",
            limits.max_dynamic_storage_buffers_per_pipeline_layout,
        ),
    ];
    let [vertex, fragment, _] = per_stage;
    let in_one_stage = [vertex[1], fragment[1], vertex[4], fragment[4]].into_iter().zip([
        ("maxStorageBuffersInVertexStage", limits.max_storage_buffers_in_vertex_stage),
        ("maxStorageBuffersInFragmentStage", limits.max_storage_buffers_in_fragment_stage),
        ("maxStorageTexturesInVertexStage", limits.max_storage_textures_in_vertex_stage),
        ("maxStorageTexturesInFragmentStage", limits.max_storage_textures_in_fragment_stage),
    ]);
    let counts = per_stage.into_iter().flat_map(|counts| counts.into_iter().zip(stage_limits));
    let counts = counts.chain(in_one_stage).chain(dynamic.into_iter().zip(dynamic_limits));
    for (count, (name, limit)) in counts {
        require!(count <= limit as usize, Error::TooManyBindings { name, count, limit });
    }
    Ok(())
}

fn find(groups: &Groups, stage: Stage, binding: Binding) -> Result<&BindGroupLayoutEntry, Error> {
    let mut entries = groups.get(binding.group as usize).into_iter().flatten();
    let entry = entries.find(|entry| entry.binding == binding.binding);
    entry.ok_or(Error::MissingBinding { stage, binding })
}

fn check_shader(entry_point: &EntryPoint, groups: &Groups) -> Result<(), Error> {
    let stage = entry_point.stage;
    for &(binding, shader) in &entry_point.resources {
        let &BindGroupLayoutEntry { visibility, resource: layout, .. } =
            find(groups, stage, binding)?;
        require!(visibility.contains(stage.into()), Error::InvisibleBinding { stage, binding });
        require!(
            serves(layout, shader),
            Error::BindingTypeMismatch { stage, binding, layout, shader }
        );
        let (size, needed) = (min_size(layout), min_size(shader));
        require!(
            size == 0 || size >= needed,
            Error::BindingTooSmall { stage, binding, size, needed }
        );
    }
    for &(texture, sampler) in &entry_point.samplings {
        let is_filterable = matches!(
            find(groups, stage, texture)?.resource,
            BindingType::Texture { sample_type: TextureSampleType::Float, .. }
                | BindingType::ExternalTexture
        );
        require!(
            is_filterable || find(groups, stage, sampler)?.resource != BindingType::SAMPLER,
            Error::UnfilterableTexture { texture, sampler }
        );
    }
    Ok(())
}
