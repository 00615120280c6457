//! `GPUShaderModule`: WGSL, parsed and validated once for all the pipelines that use it.
#![deny(clippy::wildcard_enum_match_arm)]

mod alignment;
mod chains;
pub(crate) mod dependence;
mod extents;
mod final_loop;

pub(crate) mod inlined;
pub(crate) mod interface;
mod missed_rules;
mod parameters;
mod scan;
pub(crate) mod workgroup;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::webgpu::Features;
use interface::EntryPoint;

/// Why WGSL does not make a [`ShaderModule`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WgslError {
    /// It is not valid WGSL for these features. The text is naga's, and quotes the source.
    #[error("{0}")]
    Invalid(String),
    /// It would take naga or a driver too much stack, memory or time.
    #[error("the WGSL is past the limit of {limit} on {measure}")]
    TooComplex {
        /// What was counted.
        measure: &'static str,
        /// The most that is accepted.
        limit: usize,
    },
    /// naga panicked, or got no thread to run on. The source may well be valid.
    #[error("internal fault: {0}")]
    Internal(String),
}

fn within(measure: &'static str, count: usize, limit: usize) -> Result<(), WgslError> {
    if count <= limit { Ok(()) } else { Err(WgslError::TooComplex { measure, limit }) }
}

/// A broken rule, with the line that `span` starts in.
fn invalid(source: &str, span: naga::Span, rule: &str) -> WgslError {
    let line = span.location(source).line_number;
    let text = source.lines().nth(line as usize - 1).unwrap_or_default();
    WgslError::Invalid(format!("error: {rule}\n{line} | {text}\n"))
}

/// Valid WGSL. It is cheap to clone, needs no GL, and equals any module with the same source.
#[derive(Clone)]
pub struct ShaderModule(pub(crate) Arc<Parsed>);

pub(crate) struct Parsed {
    source: String,
    hash: u64,
    is_deep: bool,
    pub ir: naga::Module,
    pub info: ModuleInfo,
    pub entry_points: Vec<EntryPoint>,
}

impl ShaderModule {
    /// `createShaderModule` on a device with `features`.
    pub fn new(source: &str, features: Features) -> Result<Self, WgslError> {
        let (tokens, is_deep) = scan::check(source)?;
        let (ir, info) = isolate(is_deep, || parse(source, &tokens, capabilities(features)))
            .map_err(WgslError::Internal)??;
        let entry_points = interface::reflect(&ir, &info)?;
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        let (source, hash) = (source.to_owned(), hasher.finish());
        Ok(Self(Arc::new(Parsed { source, hash, is_deep, ir, info, entry_points })))
    }

    /// Runs naga on this module, as [`isolate`] does.
    pub(crate) fn isolate<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, String> {
        isolate(self.0.is_deep, work)
    }
}

impl PartialEq for ShaderModule {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.source == other.0.source
    }
}

impl Eq for ShaderModule {}

impl Hash for ShaderModule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.hash);
    }
}

impl std::fmt::Debug for ShaderModule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("ShaderModule").field(&self.0.source).finish()
    }
}

fn parse(
    source: &str,
    tokens: &[&str],
    capabilities: Capabilities,
) -> Result<(naga::Module, ModuleInfo), WgslError> {
    use naga::front::wgsl::{Frontend, Options};
    let known = parameters::without_requirement(source, tokens);
    let parse = |appendix: &str| {
        let mut frontend = Frontend::new_with_options(Options { capabilities, ..Options::new() });
        let outcome = frontend.parse(&[known.as_deref().unwrap_or(source), appendix].concat());
        outcome
            .map_err(|error| WgslError::Invalid(error.emit_to_string(&[source, appendix].concat())))
    };
    let mut ir = parse("")?;
    // These come before validation, which would refuse valid WGSL or take too long without them.
    final_loop::complete(&mut ir);
    extents::check(&ir)?;
    alignment::repair(&mut ir, source, tokens, parse)?;
    parameters::specialise(&mut ir, source)?;
    let outcome = Validator::new(ValidationFlags::all(), capabilities).validate(&ir);
    let info = outcome.map_err(|error| WgslError::Invalid(error.emit_to_string(source)))?;
    missed_rules::check(&ir, &info, source)?;
    // This needs the type of each expression.
    inlined::check(&ir, &info, None)?;
    Ok((ir, info))
}

fn capabilities(features: Features) -> Capabilities {
    let mut all = Capabilities::MULTISAMPLED_SHADING
        | Capabilities::CUBE_ARRAY_TEXTURES
        | Capabilities::LINEAR_INTERPOLATION
        | Capabilities::TEXTURE_EXTERNAL
        | Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS;
    for (feature, capability) in [
        (Features::DUAL_SOURCE_BLENDING, Capabilities::DUAL_SOURCE_BLENDING),
        (Features::CLIP_DISTANCES, Capabilities::CLIP_DISTANCES),
        (Features::PRIMITIVE_INDEX, Capabilities::PRIMITIVE_INDEX),
        (Features::SHADER_F16, Capabilities::SHADER_FLOAT16),
    ] {
        all.set(capability, features.contains(feature));
    }
    all
}

/// Turns a panic in naga into an error. naga recurses once for each level of the source, so a deep
/// one gets a thread with a stack to match, where there are threads.
fn isolate<T: Send>(is_deep: bool, work: impl FnOnce() -> T + Send) -> Result<T, String> {
    const STACK: usize = 128 << 20;
    let outcome = if is_deep && cfg!(not(target_family = "wasm")) {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
            thread.map(|thread| thread.join())
        })
        .map_err(|error| format!("no thread for a deeply nested shader: {error}"))?
    } else {
        catch_unwind(AssertUnwindSafe(work))
    };
    outcome.map_err(|_| "naga panicked on this shader".to_owned())
}
