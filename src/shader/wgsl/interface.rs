//! What an entry point reads and writes, in the terms that validation needs.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AddressSpace, BuiltIn, Function, GlobalVariable, Handle, ImageClass, ImageDimension,
    Interpolation, Module, Sampling, StorageAccess, Type, TypeInner,
};

use super::WgslError;
use crate::webgpu::{
    Binding, BindingType, BufferBindingType, ColorFormat, SamplerBindingType, ScalarKind, Stage,
    StorageTextureAccess, TextureSampleType, TextureViewDimension,
};

#[derive(Debug)]
pub struct EntryPoint {
    pub name: String,
    /// Its place among all the module's entry points.
    pub index: usize,
    pub stage: Stage,
    pub inputs: Ports,
    pub outputs: Ports,
    /// Each resource that it uses, with the type that an automatic layout gives it.
    pub resources: Vec<(Binding, BindingType)>,
    /// Each texture and sampler that it uses together.
    pub samplings: Vec<(Binding, Binding)>,
}

/// The inputs, or the outputs, of an entry point.
#[derive(Debug, Default)]
pub struct Ports {
    pub varyings: Vec<Varying>,
    pub built_ins: Vec<BuiltIn>,
    pub clip_distances: u32,
}

impl Ports {
    pub fn at(&self, location: u32) -> Option<&Varying> {
        self.varyings.iter().find(|varying| varying.location == location)
    }

    pub fn has(&self, built_in: BuiltIn) -> bool {
        self.built_ins.contains(&built_in)
    }
}

/// An input or output with a `@location`.
#[derive(Clone, Copy, Debug)]
pub struct Varying {
    pub location: u32,
    pub scalar: naga::Scalar,
    pub components: u8,
    /// With WGSL's defaults filled in.
    pub interpolation: (Interpolation, Sampling),
    pub is_second_source: bool,
}

impl Varying {
    pub fn kind(&self) -> ScalarKind {
        use naga::ScalarKind::*;
        match self.scalar.kind {
            Sint | AbstractInt => ScalarKind::Sint,
            Uint | Bool => ScalarKind::Uint,
            Float | AbstractFloat => ScalarKind::Float,
        }
    }
}

// These are not `From` impls, which would put naga's types in the public API.
pub fn binding(naga::ResourceBinding { group, binding }: naga::ResourceBinding) -> Binding {
    Binding { group, binding }
}

pub fn shader_stage(stage: Stage) -> naga::ShaderStage {
    match stage {
        Stage::Vertex => naga::ShaderStage::Vertex,
        Stage::Fragment => naga::ShaderStage::Fragment,
        Stage::Compute => naga::ShaderStage::Compute,
    }
}

/// An argument, a result, or a member of either.
pub type Port<'a> = (&'a naga::Binding, Handle<Type>);

/// The value itself if it has a binding, else the members of its struct.
pub fn flatten<'a>(
    module: &'a Module,
    binding: &'a Option<naga::Binding>,
    ty: Handle<Type>,
) -> Vec<Port<'a>> {
    let TypeInner::Struct { members, .. } = &module.types[ty].inner else {
        return binding.iter().map(|binding| (binding, ty)).collect();
    };
    members.iter().filter_map(|member| Some((member.binding.as_ref()?, member.ty))).collect()
}

pub fn inputs<'a>(module: &'a Module, function: &'a Function) -> Vec<Port<'a>> {
    function.arguments.iter().flat_map(|each| flatten(module, &each.binding, each.ty)).collect()
}

pub fn outputs<'a>(module: &'a Module, function: &'a Function) -> Vec<Port<'a>> {
    function.result.iter().flat_map(|each| flatten(module, &each.binding, each.ty)).collect()
}

/// The entry points of WebGPU's stages.
pub fn reflect(module: &Module, info: &ModuleInfo) -> Result<Vec<EntryPoint>, WgslError> {
    let mut entry_points = Vec::new();
    for (index, entry) in module.entry_points.iter().enumerate() {
        let mut stages = [Stage::Vertex, Stage::Fragment, Stage::Compute].into_iter();
        let Some(stage) = stages.find(|stage| entry.stage == shader_stage(*stage)) else {
            continue;
        };
        let uses = info.get_entry_point(index);
        let binding = |global: Handle<_>| module.global_variables[global].binding.map(binding);
        let mut resources = Vec::new();
        for (handle, global) in module.global_variables.iter() {
            if let Some(at) = binding(handle).filter(|_| !uses[handle].is_empty()) {
                let unknown = || WgslError::Invalid(format!("{at} has a type that WebGPU lacks"));
                resources.push((at, resource(module, uses, handle, global).ok_or_else(unknown)?));
            }
        }
        let samplings = uses.sampling_set.iter();
        entry_points.push(EntryPoint {
            name: entry.name.clone(),
            index,
            stage,
            inputs: ports(module, inputs(module, &entry.function)),
            outputs: ports(module, outputs(module, &entry.function)),
            resources,
            samplings: samplings
                .filter_map(|key| binding(key.image).zip(binding(key.sampler)))
                .collect(),
        });
    }
    Ok(entry_points)
}

fn ports(module: &Module, flat: Vec<Port<'_>>) -> Ports {
    let mut ports = Ports::default();
    for (binding, ty) in flat {
        let ty = &module.types[ty].inner;
        match *binding {
            naga::Binding::BuiltIn(BuiltIn::ClipDistances) => {
                ports.clip_distances = ty.components().unwrap_or(0);
            }
            naga::Binding::BuiltIn(built_in) => ports.built_ins.push(built_in),
            naga::Binding::Location { location, interpolation, sampling, blend_src, .. } => {
                let interpolation = interpolation.unwrap_or(Interpolation::Flat);
                let is_flat = interpolation == Interpolation::Flat;
                let default_sampling = if is_flat { Sampling::First } else { Sampling::Center };
                ports.varyings.extend(ty.vector_size_and_scalar().map(|(size, scalar)| Varying {
                    location,
                    scalar,
                    components: size.map_or(1, |size| size as u8),
                    interpolation: (interpolation, sampling.unwrap_or(default_sampling)),
                    is_second_source: blend_src == Some(1),
                }));
            }
        }
    }
    ports
}

fn resource(
    module: &Module,
    uses: &FunctionInfo,
    handle: Handle<GlobalVariable>,
    global: &GlobalVariable,
) -> Option<BindingType> {
    let inner = &module.types[global.ty].inner;
    let buffer = |ty| {
        // naga sizes a runtime array as one element, which is WebGPU's minimum too.
        let min_binding_size = inner.try_size(module.to_ctx())?.into();
        Some(BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size })
    };
    match (global.space, inner) {
        (AddressSpace::Uniform, _) => buffer(BufferBindingType::Uniform),
        (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => {
            buffer(BufferBindingType::Storage)
        }
        (AddressSpace::Storage { .. }, _) => buffer(BufferBindingType::ReadOnlyStorage),
        (_, TypeInner::Sampler { comparison: false }) => {
            // As in Dawn. A filtering sampler could never be valid with depth or integers.
            let mut pairs = uses.sampling_set.iter().filter(|key| key.sampler == handle);
            let filters = pairs.all(|key| {
                use naga::ScalarKind::Float;
                matches!(
                    module.types[module.global_variables[key.image].ty].inner,
                    TypeInner::Image {
                        class: ImageClass::Sampled { kind: Float, .. } | ImageClass::External,
                        ..
                    }
                )
            });
            let non_filtering = BindingType::Sampler(SamplerBindingType::NonFiltering);
            Some(if filters { BindingType::SAMPLER } else { non_filtering })
        }
        (_, TypeInner::Sampler { .. }) => {
            Some(BindingType::Sampler(SamplerBindingType::Comparison))
        }
        (_, &TypeInner::Image { dim, arrayed, class }) => {
            let is_sampled = uses.sampling_set.iter().any(|key| key.image == handle);
            texture(class, view_dimension(dim, arrayed), is_sampled)
        }
        _ => None,
    }
}

pub fn view_dimension(dim: ImageDimension, arrayed: bool) -> TextureViewDimension {
    match (dim, arrayed) {
        (ImageDimension::D1, _) => TextureViewDimension::D1,
        (ImageDimension::D2, false) => TextureViewDimension::D2,
        (ImageDimension::D2, true) => TextureViewDimension::D2Array,
        (ImageDimension::Cube, false) => TextureViewDimension::Cube,
        (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
        (ImageDimension::D3, _) => TextureViewDimension::D3,
    }
}

fn texture(
    class: ImageClass,
    view_dimension: TextureViewDimension,
    is_sampled: bool,
) -> Option<BindingType> {
    let sample_type = match class {
        ImageClass::Sampled { kind: naga::ScalarKind::Sint, .. } => TextureSampleType::Sint,
        ImageClass::Sampled { kind: naga::ScalarKind::Uint, .. } => TextureSampleType::Uint,
        ImageClass::Sampled { .. } if is_sampled => TextureSampleType::Float,
        ImageClass::Sampled { .. } => TextureSampleType::UnfilterableFloat,
        ImageClass::Depth { .. } => TextureSampleType::Depth,
        ImageClass::External => return Some(BindingType::ExternalTexture),
        ImageClass::Storage { format, access } => {
            let name = naga::common::wgsl::ToWgsl::to_wgsl(format);
            let format = *ColorFormat::ALL.iter().find(|format| format.name() == name)?;
            let access = match access {
                StorageAccess::LOAD => StorageTextureAccess::ReadOnly,
                StorageAccess::STORE => StorageTextureAccess::WriteOnly,
                _ => StorageTextureAccess::ReadWrite,
            };
            return Some(BindingType::StorageTexture { access, format, view_dimension });
        }
    };
    let multisampled = class.is_multisampled();
    Some(BindingType::Texture { sample_type, view_dimension, multisampled })
}
