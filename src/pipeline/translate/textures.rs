//! A GLSL sampler is a texture and its filters in one, and either compares depth or reads it. So
//! each way that a texture is used becomes a variable of its own.

use naga::{
    Expression, GlobalVariable, Handle, ImageClass, Module, ResourceBinding, SampleLevel, Span,
    Type, TypeInner,
};

use super::calls::{Call, Site};
use super::{Unsupported, untranslatable, walk};
use crate::pipeline::Binding;

/// The group of the variables made here. No valid shader uses it.
const GROUP: u32 = u32::MAX;

/// The binding that each new variable stands for.
pub struct Origins(Vec<Option<ResourceBinding>>);

impl Origins {
    pub fn of(&self, global: &GlobalVariable) -> Option<Binding> {
        match global.binding? {
            ResourceBinding { group: GROUP, binding } => {
                self.0[binding as usize].map(Binding::from)
            }
            own => Some(own.into()),
        }
    }
}

/// One way of using a texture.
struct Use {
    texture: Handle<GlobalVariable>,
    sampler: Option<Handle<GlobalVariable>>,
    compares: bool,
    variable: Handle<GlobalVariable>,
}

/// Points each direct use of a texture at a variable for that use. A texture that is passed to a
/// function stays as it is.
pub fn split(module: &mut Module) -> Origins {
    let (mut types, mut globals) = (module.types.take(), module.global_variables.take());
    let (mut uses, mut origins) = (Vec::<Use>::new(), Vec::new());
    // Loads and queries go last, to share a variable where they can.
    for sampling in [true, false] {
        for naga::Function { expressions, .. } in walk::functions(module) {
            for handle in expressions.range_from(0) {
                let global = |expression| walk::global(&expressions[expression]);
                let (image, sampler, compares) = match (&expressions[handle], sampling) {
                    (&Expression::ImageSample { image, sampler, depth_ref, .. }, true)
                        if global(sampler).is_some() =>
                    {
                        (image, global(sampler), Some(depth_ref.is_some()))
                    }
                    (&Expression::ImageLoad { image, .. }, false) => (image, None, Some(false)),
                    (&Expression::ImageQuery { image, .. }, false) => (image, None, None),
                    _ => continue,
                };
                let Some(texture) = global(image) else { continue };
                let TypeInner::Image { dim, arrayed, mut class } = types[globals[texture].ty].inner
                else {
                    continue;
                };
                if matches!(class, ImageClass::Storage { .. }) {
                    continue;
                }
                let known = uses.iter().find(|known| {
                    known.texture == texture
                        && sampler.is_none_or(|_| known.sampler == sampler)
                        && compares.is_none_or(|compares| known.compares == compares)
                });
                let variable = known.map(|known| known.variable).unwrap_or_else(|| {
                    let compares = compares == Some(true);
                    if let (ImageClass::Depth { multi }, false) = (class, compares) {
                        class = ImageClass::Sampled { kind: naga::ScalarKind::Float, multi };
                    }
                    let inner = TypeInner::Image { dim, arrayed, class };
                    let mut copy = globals[texture].clone();
                    copy.ty = types.insert(Type { name: None, inner }, Span::UNDEFINED);
                    let binding = origins.len().try_into().unwrap_or(u32::MAX);
                    origins.push(copy.binding.replace(ResourceBinding { group: GROUP, binding }));
                    let variable = globals.append(copy, Span::UNDEFINED);
                    uses.push(Use { texture, sampler, compares, variable });
                    variable
                });
                expressions[image] = Expression::GlobalVariable(variable);
            }
        }
    }
    (module.types, module.global_variables) = (types, globals);
    Origins(origins)
}

/// naga looks up the type of a splat in a texel offset in the wrong table, and panics.
pub fn spell_out_offsets(module: &mut Module) {
    let mut types = module.types.take();
    for naga::Function { expressions, .. } in walk::functions(module) {
        let offsets = expressions.iter().filter_map(|(_, expression)| {
            if let Expression::ImageSample { offset, .. } = *expression { offset } else { None }
        });
        let mut parts: Vec<_> = offsets.collect();
        while let Some(part) = parts.pop() {
            if let Expression::Splat { size, value } = expressions[part] {
                let inner = TypeInner::Vector { size, scalar: naga::Scalar::I32 };
                let ty = types.insert(Type { name: None, inner }, Span::UNDEFINED);
                expressions[part] =
                    Expression::Compose { ty, components: vec![value; size as usize] };
            }
            parts.extend(walk::operands(&expressions[part]));
        }
    }
    module.types = types;
}

/// A depth texture that is now a float one gives four components where the shader expects one.
pub fn read_depth(site: &mut Site<'_>) -> Result<Option<Call>, Unsupported> {
    let is_depth =
        |ty: &TypeInner| matches!(ty, TypeInner::Image { class, .. } if class.is_depth());
    let mut read = site.expression().clone();
    let (Expression::ImageSample { image, depth_ref: None, .. }
    | Expression::ImageLoad { image, .. }) = read
    else {
        return Ok(None);
    };
    if !is_depth(site.type_of(image)) {
        return Ok(None);
    }
    walk::global(&site.expressions[image])
        .filter(|global| !is_depth(&site.types[site.globals[*global].ty].inner))
        .ok_or_else(|| untranslatable("reading depth through a function's parameter"))?;
    if let Expression::ImageSample { gather: Some(_), .. } = read {
        return Ok(None);
    } else if let Expression::ImageSample { level: SampleLevel::Exact(level), .. } = &mut read {
        // A depth texture's level is an integer, and any other's a float.
        let float = Expression::As { expr: *level, target: naga::Scalar::F32 };
        *level = site.expressions.append(float, Span::UNDEFINED);
    }
    let texel = site.expressions.append(read, Span::UNDEFINED);
    Ok(Some(Call::new("fn f(texel: vec4f) -> f32 { return texel.r; }".into(), vec![texel])))
}
