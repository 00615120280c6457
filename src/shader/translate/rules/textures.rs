//! A GLSL sampler is a texture and its filters in one, and either compares depth or reads it. So
//! each way that a texture is used becomes a variable of its own.

use naga::{
    Expression, GlobalVariable, Handle, ImageClass, ImageDimension, Module, ResourceBinding, Span,
    TypeInner,
};

use super::{fetched, walk};
use crate::shader::declare::{add_global, add_type};

/// The group of the variables made here. No valid shader uses it.
const GROUP: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// Samples, loads or stores. A depth texture is read as a float one.
    Plain,
    Compare,
    /// `textureGatherCompare` on an array or a cube.
    GatherCompare,
}

impl Usage {
    pub fn of(image: Image, gathers: bool, compares: bool) -> Self {
        match compares {
            true if gathers && (image.arrayed || image.dim == ImageDimension::Cube) => {
                Self::GatherCompare
            }
            true => Self::Compare,
            false => Self::Plain,
        }
    }
}

/// The fields of [`TypeInner::Image`].
#[derive(Clone, Copy)]
pub struct Image {
    pub dim: ImageDimension,
    pub arrayed: bool,
    pub class: ImageClass,
}

impl Image {
    pub fn of(module: &Module, texture: Handle<GlobalVariable>) -> Option<Self> {
        let ty = &module.types[module.global_variables[texture].ty].inner;
        let TypeInner::Image { dim, arrayed, class } = *ty else { return None };
        Some(Self { dim, arrayed, class })
    }

    /// naga writes `textureNumLayers` of a storage array as an `imageSize` with a level, which does not
    /// compile. So the IR has these as 3D textures, which GLSL addresses in the same way.
    pub fn is_storage_array(self) -> bool {
        self.arrayed && matches!(self.class, ImageClass::Storage { .. })
    }

    fn as_float(self) -> Self {
        let ImageClass::Depth { multi } = self.class else { return self };
        Self { class: ImageClass::Sampled { kind: naga::ScalarKind::Float, multi }, ..self }
    }

    fn ty(self, module: &mut Module) -> Handle<naga::Type> {
        let Self { dim, arrayed, class } = self;
        add_type(module, TypeInner::Image { dim, arrayed, class })
    }
}

/// One way of using a texture.
#[derive(Clone, Copy)]
pub struct Variable {
    pub handle: Handle<GlobalVariable>,
    pub binding: ResourceBinding,
    /// The type in the WGSL.
    pub original: Image,
    /// The type in the GLSL.
    declared: Image,
    texture: Handle<GlobalVariable>,
    origin: Option<ResourceBinding>,
    sampler: Option<Handle<GlobalVariable>>,
    sampler_origin: Option<ResourceBinding>,
    usage: Usage,
}

pub struct Textures {
    /// A variable's binding number is its index here.
    variables: Vec<Variable>,
    nearest: Option<Handle<GlobalVariable>>,
}

impl Textures {
    /// Declares the variables that sample. Loads and queries can then share them.
    pub fn declare(module: &mut Module) -> Self {
        let mut samplings = Vec::new();
        for naga::Function { expressions, .. } in walk::functions(module) {
            for (_, expression) in expressions.iter() {
                if let Expression::ImageSample { image, sampler, gather, depth_ref, .. } =
                    *expression
                {
                    let [texture, sampler] =
                        [image, sampler].map(|each| walk::global(&expressions[each]));
                    samplings.extend(
                        texture.map(|each| (each, sampler, gather.is_some(), depth_ref.is_some())),
                    );
                }
            }
        }
        let mut textures = Self { variables: Vec::new(), nearest: None };
        for (texture, sampler, gathers, compares) in samplings {
            let usage = Image::of(module, texture).map(|image| Usage::of(image, gathers, compares));
            textures.variable(module, texture, sampler, usage);
        }
        textures
    }

    /// The most texture units that a stage can need, once it is declared: one for each way of sampling,
    /// and one for each texture's loads.
    pub fn most_units(module: &Module) -> usize {
        let globals = module.global_variables.iter();
        let textures = globals.filter(|(each, _)| Image::of(module, *each).is_some());
        textures.count()
    }

    /// The variable for a use of `texture`. A `sampler` or a `usage` of `None` matches any.
    pub fn variable(
        &mut self,
        module: &mut Module,
        texture: Handle<GlobalVariable>,
        sampler: Option<Handle<GlobalVariable>>,
        usage: Option<Usage>,
    ) -> Option<Variable> {
        let known = self.variables.iter().find(|known| {
            known.texture == texture
                && sampler.is_none_or(|_| known.sampler == sampler)
                && usage.is_none_or(|usage| known.usage == usage)
        });
        if let Some(known) = known {
            return Some(*known);
        }
        let (original, usage) = (Image::of(module, texture)?, usage.unwrap_or(Usage::Plain));
        let mut declared = if usage == Usage::Plain { original.as_float() } else { original };
        // ES has no 1D textures, so hosts keep them as 2D ones on every context.
        if declared.dim == ImageDimension::D1 {
            declared.dim = ImageDimension::D2;
        }
        let volume = Image { dim: ImageDimension::D3, arrayed: false, ..declared };
        let binding =
            ResourceBinding { group: GROUP, binding: self.variables.len().try_into().ok()? };
        let mut copy = module.global_variables[texture].clone();
        copy.ty = if original.is_storage_array() { volume } else { declared }.ty(module);
        let origin = copy.binding.replace(binding);
        let handle = module.global_variables.append(copy, Span::UNDEFINED);
        self.variables.push(Variable {
            handle,
            binding,
            original,
            declared,
            texture,
            origin,
            sampler,
            sampler_origin: sampler
                .and_then(|each| self.origin(module.global_variables[each].binding?)),
            usage,
        });
        self.variables.last().copied()
    }

    /// Stands for the sampler of a slot that has none in the WGSL.
    pub fn nearest_sampler(&mut self, module: &mut Module) -> Handle<GlobalVariable> {
        *self.nearest.get_or_insert_with(|| {
            let ty = add_type(module, TypeInner::Sampler { comparison: false });
            let sampler = add_global(module, naga::AddressSpace::Handle, ty);
            module.global_variables[sampler].binding =
                Some(ResourceBinding { group: GROUP, binding: u32::MAX });
            sampler
        })
    }

    /// The binding in the WGSL that a variable's binding stands for.
    pub fn origin(&self, binding: ResourceBinding) -> Option<ResourceBinding> {
        match binding.group {
            GROUP => self.find(binding)?.origin,
            fetched::COPIES | fetched::BUFFER_TEXTURES => None,
            _ => Some(binding),
        }
    }

    /// The binding in the WGSL of the sampler that goes with a variable.
    pub fn sampler(&self, texture: &GlobalVariable) -> Option<ResourceBinding> {
        self.find(texture.binding?)?.sampler_origin
    }

    fn find(&self, binding: ResourceBinding) -> Option<&Variable> {
        self.variables.get(binding.binding as usize).filter(|_| binding.group == GROUP)
    }

    /// naga's writer adds gradients to a [`Usage::GatherCompare`], which GLSL has no overload for. It
    /// decides by the types that analysis found, so analysis is shown a float texture.
    pub fn before_analysis(&self, module: &mut Module) {
        self.retype(module, |each| {
            (each.usage == Usage::GatherCompare).then(|| each.declared.as_float())
        });
    }

    /// Gives each variable the type that the GLSL declares.
    pub fn after_analysis(&self, module: &mut Module) {
        self.retype(module, |each| Some(each.declared));
    }

    fn retype(&self, module: &mut Module, choose: impl Fn(&Variable) -> Option<Image>) {
        for handle in module.global_variables.range_from(0) {
            let variable = module.global_variables[handle].binding.and_then(|at| self.find(at));
            if let Some(image) = variable.and_then(&choose) {
                module.global_variables[handle].ty = image.ty(module);
            }
        }
    }
}
