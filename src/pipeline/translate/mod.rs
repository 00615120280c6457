//! WGSL to GLSL ES. naga writes the text; the passes here first change its IR wherever that text
//! would mean something else than the WGSL. [`translate_stage`] lists them in order.
#![deny(clippy::wildcard_enum_match_arm)]

mod buffers;
mod calls;
mod entry;
mod key;
mod loops;
mod nesting;
mod polyfills;
mod slots;
mod textures;
mod wrapper;
mod writer;

use naga::valid::{ValidationFlags, Validator};
use naga::{Module, StorageAccess, TypeInner};

use super::support::{Capabilities, Limit, SHADER_EXTENSIONS};
use super::validate::{Shader, Specialised, require};
use super::{Error, Unsupported, walk};
pub use key::ProgramKey;
pub use slots::Slots;

/// The two shaders of a program, and how to reach its resources.
#[derive(Debug)]
pub struct Translation {
    pub vertex: String,
    pub fragment: String,
    pub slots: Slots,
}

/// Prefers plain ES 3.00, which Mesa compiles in two thirds of the time of 3.20.
pub fn translate(key: &ProgramKey, capabilities: &Capabilities) -> Result<Translation, Error> {
    let mut modules = key.fragment.iter().chain([&key.vertex]).map(|shader| &shader.module.0.ir);
    if capabilities.glsl > 300 && !modules.any(polyfills::gains_from_es31) {
        let oldest = translate_for(key, &Capabilities { glsl: 300, ..capabilities.clone() });
        // Some extensions are defined only from 3.10.
        let is_plain = |each: &Translation| {
            [&each.vertex, &each.fragment].into_iter().all(|text| extensions(text).next().is_none())
        };
        if oldest.as_ref().is_ok_and(is_plain) {
            return oldest;
        }
    }
    translate_for(key, capabilities)
}

fn extensions(glsl: &str) -> impl Iterator<Item = &str> {
    glsl.lines().filter_map(|line| line.strip_prefix("#extension ")?.split(' ').next())
}

fn translate_for(key: &ProgramKey, capabilities: &Capabilities) -> Result<Translation, Error> {
    // Both come first, so that an invalid pipeline is never reported as unsupported.
    let vertex = key.vertex.specialise()?;
    let fragment = key.fragment.as_ref().map(|shader| shader.specialise().map(|ir| (shader, ir)));
    let fragment = fragment.transpose()?;

    let mut slots = Slots::default();
    let mut stage = |shader: &Shader, ir| {
        let work = || translate_stage(ir, key, capabilities, &mut slots);
        shader.module.isolate(work).map_err(Unsupported::Internal)?
    };
    let vertex = stage(&key.vertex, vertex)?;
    let fragment = match fragment {
        Some((shader, ir)) => stage(shader, ir)?,
        // ES links no program without a fragment shader.
        None => format!("#version {} es\nvoid main() {{}}\n", capabilities.glsl),
    };
    Ok(Translation { vertex, fragment, slots })
}

/// The passes. Each comment says why its pass comes where it does.
fn translate_stage(
    Specialised { ir: mut module, info }: Specialised,
    key: &ProgramKey,
    capabilities: &Capabilities,
    slots: &mut Slots,
) -> Result<String, Unsupported> {
    // First, because naga panics on some of these types.
    check_types(&module, capabilities)?;
    textures::spell_out_offsets(&mut module);
    // These two add the variables that the substituted calls read.
    let origins = textures::split(&mut module);
    let words = buffers::declare_words(&mut module)?;
    // The last user of `info`, which stops describing the module here.
    calls::substitute(&mut module, &info, |site| {
        if let Some(call) = textures::read_depth(site)?.or_else(|| buffers::load(site, &words)) {
            return Ok(Some(call));
        }
        polyfills::choose(site, capabilities)
    })?;
    // After the calls, whose results are values of a loop's body too.
    walk::functions(&mut module).try_for_each(loops::repair)?;
    // After the helpers are in, and before `entry` adds types whose names must stay.
    anonymise(&mut module);
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    // After compaction, so that only what the driver gets is measured.
    if let Some(value) = capabilities.faults.max_nesting {
        Limit { name: "the driver's limit on nested branches", value }
            .admit(nesting::depth(&mut module))?;
    }
    // Last, because GL's sample built-ins have types that naga's validator refuses.
    let interface = entry::wrap(&mut module, key, capabilities)?;
    // Debug builds check the passes' work, but for the bindings that `entry` has left off.
    let checks = ValidationFlags::all() - ValidationFlags::BINDINGS;
    let checks = if cfg!(debug_assertions) { checks } else { ValidationFlags::empty() };
    let info = Validator::new(checks, naga::valid::Capabilities::all())
        .validate(&module)
        .map_err(|error| Unsupported::Internal(format!("{error:?}")))?;
    let has_sample_variables = interface.bind_samples(&mut module);

    let assigned = slots.assign(&module, &info, &origins, capabilities)?;
    let (mut text, reflection) =
        writer::write(&module, &info, capabilities.glsl, assigned.binding_map(&module))
            .map_err(|error| writer::explain(error, &module, &info))?;
    slots.name(&assigned, reflection);
    // naga asks for the extension for `gl_SampleID`, but not for the masks.
    if let Some(end) = text.find('\n').filter(|_| has_sample_variables) {
        text.insert_str(end, "\n#extension GL_OES_sample_variables : require");
    }
    for name in extensions(&text) {
        let known = SHADER_EXTENSIONS.into_iter().find(|known| *known == name);
        capabilities.require("the shader", known.ok_or_else(|| untranslatable(name))?)?;
    }
    Ok(text)
}

fn untranslatable(what: impl ToString) -> Unsupported {
    Unsupported::Untranslatable(what.to_string())
}

/// Types that naga would write, or panic on, though the context has nothing to match.
fn check_types(module: &Module, capabilities: &Capabilities) -> Result<(), Unsupported> {
    use naga::StorageFormat::{R32Float, R32Sint, R32Uint};
    for (_, ty) in module.types.iter() {
        require!(ty.inner.scalar() != Some(naga::Scalar::F16), untranslatable("f16"));
        let TypeInner::Image { class, .. } = ty.inner else { continue };
        require!(class != naga::ImageClass::External, untranslatable("texture_external"));
        if let naga::ImageClass::Storage { format, access } = class {
            let is_r32 = matches!(format, R32Uint | R32Sint | R32Float);
            let fits = is_r32 || !access.contains(StorageAccess::LOAD | StorageAccess::STORE);
            require!(fits, untranslatable("a read_write storage texture that is not r32"));
        } else if class.is_multisampled() {
            capabilities.require_es31("a multisampled texture")?;
        }
    }
    Ok(())
}

/// Replaces the user's names, which could meet a macro, one of naga's own names or WebGL's limit
/// on length. naga numbers the repeats.
fn anonymise(module: &mut Module) {
    let named = module.types.iter().filter(|(_, ty)| ty.name.is_some());
    for (handle, mut ty) in named.map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        // No WGSL name starts with a digit, so the type differs from every other. naga drops it.
        ty.name = Some(format!("0Type{}", handle.index()));
        if let TypeInner::Struct { members, .. } = &mut ty.inner {
            members.iter_mut().for_each(|member| member.name = None);
        }
        module.types.replace(handle, ty);
    }
    module.constants.iter_mut().for_each(|(_, constant)| constant.name = Some("c".into()));
    module.global_variables.iter_mut().for_each(|(_, global)| global.name = None);
    for function in walk::functions(module) {
        function.name = None;
        function.arguments.iter_mut().for_each(|argument| argument.name = None);
        function.local_variables.iter_mut().for_each(|(_, local)| local.name = None);
        function.named_expressions.values_mut().for_each(|name| *name = "v".into());
    }
}
