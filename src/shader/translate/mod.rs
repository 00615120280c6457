//! WGSL to GLSL. naga writes the text; the passes here first change its IR wherever that text would
//! mean something else than the WGSL. [`translate_stage`] lists them in order.
//!
//! | Module | What it does |
//! |---|---|
//! | `builder`, `rewrite` | Append to a function, and copy one |
//! | `addressable` | Retypes the variables that Direct3D cannot store to |
//! | `packed_images` | Retypes the storage textures whose format the context lacks |
//! | `rules` | Replaces expressions and statements |
//! | `jumps`, `switches` | Turn jumps into flags, and a long `switch` into `if`s |
//! | `entry` | Adapts the inputs and outputs of the entry point |
//! | `output` | Steers naga's writer, and repairs its text |
//! | `key`, `flat`, `nesting`, `slots`, `fetched_slots` | Tell what a program depends on and needs |
#![deny(clippy::wildcard_enum_match_arm)]

mod addressable;
mod builder;
mod entry;
mod fetched_slots;
mod flat;
mod jumps;
mod key;
mod nesting;
mod output;
mod packed_images;
mod rewrite;
mod rules;
mod slots;
mod switches;

use naga::compact::{KeepUnused, compact};
use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use naga::{BuiltIn, Expression, ImageClass, Module, SampleLevel, StorageAccess, TypeInner};

use super::walk;
use super::wgsl::{inlined, workgroup};
use crate::gl::extensions::CLIP_CONTROL;
use crate::gl::{Compilers, Driver};

use crate::webgpu::{Limits, PipelineError as Error, Stage, Unsupported, require};
use entry::position;
pub use fetched_slots::FetchedSlot;
pub use flat::needs_first_vertex;
pub use key::ProgramKey;
use output::{loops, names, text};
pub use rules::hidden::{Fact, Query};
use rules::{HelperRules, Rules, branchless, polyfills};
pub use slots::Slots;

/// The shaders of a program, and how to reach its resources.
#[derive(Debug, Default)]
pub struct Translation {
    /// The GLSL of each stage.
    pub stages: Vec<(Stage, String)>,
    pub slots: Slots,
    /// How deeply the branches of any stage nest, once a driver has inlined the calls.
    pub nesting: u32,
    pub has_fine_derivatives: bool,
}

impl Translation {
    /// Empty for a stage that the program lacks.
    pub fn glsl(&self, stage: Stage) -> &str {
        self.stages.iter().find(|(each, _)| *each == stage).map_or("", |(_, text)| text)
    }
}

/// Prefers plain ES 3.00, which Mesa compiles in two thirds of the time of 3.20.
pub fn translate(key: &ProgramKey, limits: &Limits, driver: &Driver) -> Result<Translation, Error> {
    let (mut modules, first) = (key.shaders().map(|shader| &shader.module.0.ir), key.first.entry());
    let has_choice =
        driver.glsl > 300 && driver.desktop_glsl.is_none() && first.stage == Stage::Vertex;
    // An invariant position must be the same code in every program, whatever the other stage needs.
    let is_invariant = first.outputs.has(BuiltIn::Position { invariant: true });
    if has_choice && !is_invariant && !modules.any(polyfills::gains_from_es31) {
        let oldest = translate_for(key, limits, &Driver { glsl: 300, ..driver.clone() });
        // Some extensions are defined only from 3.10.
        let is_plain = |each: &Translation| {
            each.stages.iter().all(|(_, text)| !text.contains(text::EXTENSION))
        };
        if oldest.as_ref().is_ok_and(is_plain) {
            return oldest;
        }
    }
    translate_for(key, limits, driver)
}

fn translate_for(key: &ProgramKey, limits: &Limits, driver: &Driver) -> Result<Translation, Error> {
    // All come first, so that an invalid pipeline is never reported as unsupported.
    let modules = key.shaders().map(|shader| shader.specialise(limits));
    let modules = modules.collect::<Result<Vec<_>, _>>()?;
    let mut translation = Translation::default();
    for (shader, ir) in key.shaders().zip(modules) {
        let work = || translate_stage(ir, key, driver, &mut translation);
        let text = shader.module.isolate(work).map_err(Unsupported::Internal)??;
        translation.stages.push((shader.entry().stage, text));
    }
    // ES links no program that draws without a fragment shader.
    if let [(Stage::Vertex, _)] = translation.stages[..] {
        let idle = format!("#version {}\nvoid main() {{}}\n", output::version(driver));
        translation.stages.push((Stage::Fragment, idle));
    }
    Ok(translation)
}

/// The passes for one stage. Each comment says why its pass comes where it does.
fn translate_stage(
    mut module: Module,
    key: &ProgramKey,
    driver: &Driver,
    translation: &mut Translation,
) -> Result<String, Unsupported> {
    let module = &mut module;
    // First, because naga panics on some of these types.
    check_types(module, driver)?;
    check_workgroup(module, driver)?;
    jumps::check(module)?;
    // Before the rules, which then treat its textures like any other.
    packed_images::pack(module, driver)?;
    let compilers = driver.faults.compilers;
    let is_direct3d = compilers.contains(Compilers::DIRECT3D);
    // Before `rewrite`, which puts the expressions that these two add in order. Only the first needs
    // them in order itself.
    if is_direct3d {
        addressable::wrap_structs(module);
    }
    walk::functions(module).for_each(branchless::flatten_short_circuits);
    let mut rules = Rules::declare(module, driver);
    // All the rules in one copy, so that none has to expect another's output.
    rewrite::all(module, &mut rules, &mut HelperRules)?;
    // After the rules, which find their helper functions by name.
    names::anonymise(module);
    // After the rules, which must leave the `discard`s here alone.
    entry::wrap(module, key, &mut rules)?;
    // After `entry`, which decides whose `return`s give GL the position.
    if module.entry_points[0].stage == naga::ShaderStage::Vertex {
        position::adapt(module, &mut rules.hidden, driver.has(CLIP_CONTROL));
    }
    if cfg!(debug_assertions) {
        check_passes(module)?;
    }
    // From here on, the passes steer naga's writer with IR that its validator refuses.
    // SwiftShader takes ten times the memory for the `if`s.
    if compilers.intersects(Compilers::MESA | Compilers::DIRECT3D)
        && !compilers.contains(Compilers::SWIFTSHADER)
    {
        switches::balance(module);
    }
    loops::repair(module, is_direct3d);
    // Drops what the passes have replaced. No handle that they kept is valid after this.
    compact(module, KeepUnused::No);
    // After compaction, so that only what the driver gets is measured.
    translation.nesting = translation.nesting.max(nesting::check(module, compilers)?);
    translation.has_fine_derivatives |= rules.has_fine_derivatives;
    rules.textures.before_analysis(module);
    let info = analyse(module, ValidationFlags::empty())?;
    inlined::check(module, &info, Some(compilers)).map_err(|error| {
        untranslatable(format!("this shader: on this driver and with its repairs, {error}"))
    })?;
    rules.textures.after_analysis(module);

    let assigned = translation.slots.assign(module, &info, &rules)?;
    let (text, reflection) = output::write(module, &info, driver, assigned.binding_map(module))?;
    translation.slots.name(assigned, reflection);
    text::repair(&text, driver)
}

fn analyse(module: &Module, checks: ValidationFlags) -> Result<ModuleInfo, Unsupported> {
    let outcome = Validator::new(checks, naga::valid::Capabilities::all()).validate(module);
    outcome.map_err(|error| Unsupported::Internal(format!("{error:?}")))
}

/// Runs naga's whole validator. The passes may write what GLSL has and WGSL lacks, and then it checks
/// less: comparison with gradients, sampling integers, and a matrix of scalars.
fn check_passes(module: &Module) -> Result<(), Unsupported> {
    use naga::ScalarKind::{Sint, Uint};
    let mut module = module.clone();
    compact(&mut module, KeepUnused::No);
    let has_integers = module.types.iter().any(|(_, ty)| {
        matches!(
            ty.inner,
            TypeInner::Image { class: ImageClass::Sampled { kind: Sint | Uint, .. }, .. }
        )
    });
    let is_glsl_only = |expression: &Expression| {
        matches!(expression, Expression::ImageSample { depth_ref, level, .. }
            if has_integers || (depth_ref.is_some() && matches!(level, SampleLevel::Gradient { .. })))
            || matches!(expression, Expression::Compose { ty, components }
                if matches!(module.types[*ty].inner, TypeInner::Matrix { columns, .. } if components.len() > columns as usize))
    };
    let mut checks = ValidationFlags::all();
    checks.set(
        ValidationFlags::EXPRESSIONS | ValidationFlags::BLOCKS,
        !walk::expressions(&module).any(is_glsl_only),
    );
    analyse(&module, checks).map(drop)
}

fn untranslatable(what: impl ToString) -> Unsupported {
    Unsupported::Untranslatable(what.to_string())
}

/// Types that naga would write, or panic on, though the context has nothing to match.
fn check_types(module: &Module, driver: &Driver) -> Result<(), Unsupported> {
    use naga::StorageFormat::{R32Float, R32Sint, R32Uint};
    for (_, ty) in module.types.iter() {
        require!(ty.inner.scalar() != Some(naga::Scalar::F16), untranslatable("f16"));
        let TypeInner::Image { class, .. } = ty.inner else { continue };
        require!(class != ImageClass::External, untranslatable("texture_external"));
        if let ImageClass::Storage { format, access } = class {
            driver.require_es31("a storage texture")?;
            require!(
                matches!(format, R32Uint | R32Sint | R32Float)
                    || !access.contains(StorageAccess::LOAD | StorageAccess::STORE)
                    || driver.desktop_glsl.is_some(),
                untranslatable("a read_write storage texture that is not r32")
            );
        } else if class.is_multisampled() {
            driver.require_es31_or_desktop("a multisampled texture", 330)?;
        }
    }
    Ok(())
}

/// The device's limits, which validation has applied, can be above the context's.
fn check_workgroup(module: &Module, Driver { limits, .. }: &Driver) -> Result<(), Unsupported> {
    let workgroup::Needs { size, invocations, bytes } = workgroup::Needs::of(module);
    limits.workgroup_size.iter().zip(size).try_for_each(|(limit, side)| limit.admit(side))?;
    limits.workgroup_invocations.admit(invocations)?;
    limits.workgroup_memory.admit(bytes)
}
