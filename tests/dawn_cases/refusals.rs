//! How many valid cases each kind of context refuses. A change in either direction must be meant.

use std::ops::RangeInclusive;

use stencilblit::glow::{self, HasContext};

/// The drivers of `ci/driver`, and the browsers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Profile {
    /// Mesa 22.3 or 25, as ES 3.2.
    Llvmpipe,
    Es31,
    Es30,
    Softpipe,
    Zink,
    Angle,
    /// ANGLE's Direct3D 11 back end, under `ci/wine`.
    Direct3d,
    Desktop45,
    Desktop33,
    Chromium,
    Firefox,
    WebKit,
    /// Any driver, kept to core ES 3.0.
    Portable,
    Unknown,
}

impl Profile {
    pub fn of(context: &harness::Context, portable: bool) -> Self {
        let renderer = unsafe { context.gl().get_parameter_string(glow::RENDERER) };
        let version = unsafe { context.gl().get_parameter_string(glow::VERSION) };
        let glow::Version { major, minor, is_embedded, .. } = *context.gl().version();
        match (renderer.split([' ', ',']).next().unwrap(), is_embedded, (major, minor)) {
            _ if portable => Self::Portable,
            ("WebKit", ..) if version.contains("Chromium") => Self::Chromium,
            ("WebKit", ..) => Self::WebKit,
            _ if cfg!(target_family = "wasm") => Self::Firefox,
            ("llvmpipe", true, (3, 2)) => Self::Llvmpipe,
            ("llvmpipe", true, (3, 1)) => Self::Es31,
            ("llvmpipe", true, (3, 0)) => Self::Es30,
            ("llvmpipe", false, (4, 5)) => Self::Desktop45,
            ("llvmpipe", false, (3, 3)) => Self::Desktop33,
            ("softpipe", true, _) => Self::Softpipe,
            ("zink", true, _) if renderer.contains("llvmpipe") => Self::Zink,
            ("ANGLE", ..) if renderer.contains("SwiftShader") => Self::Angle,
            ("ANGLE", ..) if renderer.contains("Direct3D11") && renderer.contains("llvmpipe") => {
                Self::Direct3d
            }
            _ => Self::Unknown,
        }
    }
}

/// The refusals in each of [`FILES`]. Four of the shaders are naga's, on every context.
const COUNTS: [(Profile, &[usize]); 13] = [
    (Profile::Llvmpipe, &[4, 0, 8, 0, 13]),
    (Profile::Es31, &[4, 0, 8, 0, 14]),
    (Profile::Es30, &[31, 25, 229, 0, 33]),
    (Profile::Softpipe, &[6, 0, 24, 8, 25]),
    (Profile::Zink, &[5, 0, 12, 0, 13]),
    (Profile::Angle, &[5, 0, 20, 15, 19]),
    (Profile::Direct3d, &[31, 25, 229, 8, 33]),
    (Profile::Desktop45, &[4, 0, 8, 0, 7]),
    (Profile::Desktop33, &[15, 25, 133, 0, 22]),
    (Profile::Chromium, &[31, 25, 229, 2, 44]),
    (Profile::Firefox, &[31, 25, 229, 17, 46]),
    (Profile::WebKit, &[31, 25, 229, 2, 44]),
    (Profile::Portable, &[32, 25]),
];

const FILES: [&str; 5] = [
    "shaders.jsonl",
    "shader_families.jsonl",
    "overloads.jsonl",
    "pipelines.jsonl",
    "pipeline_rules.jsonl",
];

/// Whether `STENCILBLIT_CASES` has put other cases in place of the project's.
pub fn has_other_cases() -> bool {
    std::env::var_os("STENCILBLIT_CASES").is_some()
}

/// A known driver refuses exactly its count, and any other no more than the poorest known one.
fn allowed(file: &str, profile: Profile) -> RangeInclusive<usize> {
    let column = FILES.iter().position(|each| *each == file).unwrap();
    match COUNTS.iter().find(|(known, _)| *known == profile) {
        Some((_, counts)) => counts[column]..=counts[column],
        None => 0..=*COUNTS.iter().filter_map(|(_, counts)| counts.get(column)).max().unwrap(),
    }
}

/// Whether a refusal asks for a version or an extension that the context has.
fn is_groundless(gl: &glow::Context, refusal: &str) -> bool {
    let Some((_, needs)) = refusal.rsplit_once(" needs ") else { return false };
    let glow::Version { major, minor, is_embedded, .. } = *gl.version();
    let api = if is_embedded { "OpenGL ES " } else { "OpenGL " };
    let version = needs.strip_prefix(api).and_then(|number| number.split_once('.'));
    let version = version.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
    version.is_some_and(|version| version <= (major, minor))
        || gl.supported_extensions().contains(needs)
}

pub fn check(file: &str, context: &harness::Context, portable: bool, refused: &[String]) {
    let (profile, count, list) =
        (Profile::of(context, portable), refused.len(), refused.join("\n"));
    println!("{file}: {count} refused as {profile:?}");
    // The crate does without some of softpipe's extensions, which are faulty.
    if !matches!(profile, Profile::Portable | Profile::Softpipe) {
        let groundless: Vec<_> =
            refused.iter().filter(|each| is_groundless(context.gl(), each)).collect();
        assert!(
            groundless.is_empty(),
            "{file}: the context has what these ask for: {groundless:#?}"
        );
    }
    // naga's names for what a shader needs are in capitals, as only GL's constants are otherwise.
    let is_nagas =
        |word: &str| word.contains('_') && !word.starts_with("GL_") && word == word.to_uppercase();
    let unclear: Vec<_> = refused
        .iter()
        .filter(|each| {
            each.contains("the shader needs")
                || (!each.contains("error") && each.split(' ').any(is_nagas))
        })
        .collect();
    assert!(unclear.is_empty(), "{file}: these are not in WebGPU's words: {unclear:#?}");
    let allowed = allowed(file, profile);
    assert!(
        has_other_cases() || allowed.contains(&count),
        "{file}: {profile:?} refuses {count}, not {allowed:?}:\n{list}"
    );
}

#[test]
fn an_unknown_driver_may_not_refuse_at_will() {
    for file in FILES {
        assert!(allowed(file, Profile::Unknown).end() < &250, "{file}");
    }
    let context = harness::Context::open();
    let version = if context.gl().version().is_embedded { "OpenGL ES 3.0" } else { "OpenGL 3.3" };
    assert!(is_groundless(context.gl(), &format!("line 1: a loop needs {version}")));
    assert!(!is_groundless(context.gl(), "line 1: a loop needs OpenGL ES 9.0"));
}
