//! How many valid cases each kind of context refuses. A change in either direction must be meant.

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
            _ => Self::Unknown,
        }
    }

    /// The refusals in each of [`FILES`]. Six of the shaders are naga's, on every context.
    fn counts(self) -> Option<&'static [usize]> {
        Some(match self {
            Self::Llvmpipe => &[6, 0, 8, 0, 13],
            Self::Es31 => &[6, 0, 8, 0, 14],
            Self::Es30 => &[76, 25, 229, 0, 41],
            Self::Softpipe => &[8, 0, 24, 8, 25],
            Self::Zink => &[7, 0, 12, 0, 13],
            Self::Angle => &[7, 0, 20, 15, 21],
            Self::Desktop45 => &[6, 0, 8, 0, 7],
            Self::Desktop33 => &[60, 25, 133, 0, 30],
            Self::Chromium => &[77, 25, 241, 17, 54],
            Self::Firefox => &[76, 25, 229, 17, 54],
            Self::WebKit => &[76, 25, 229, 2, 52],
            Self::Portable => &[77, 25],
            Self::Unknown => return None,
        })
    }
}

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

/// An unknown driver must refuse no more shaders than core ES 3.0 does.
pub fn check(file: &str, profile: Profile, refused: &[String]) {
    let (count, list) = (refused.len(), refused.join("\n"));
    println!("{file}: {count} refused as {profile:?}");
    let pinned =
        |profile: Profile| profile.counts()?.get(FILES.iter().position(|each| *each == file)?);
    let allowed = match (pinned(profile), pinned(Profile::Portable)) {
        _ if has_other_cases() => return,
        (Some(&exactly), _) => exactly..=exactly,
        (None, most) => 0..=*most.unwrap_or(&usize::MAX),
    };
    assert!(
        allowed.contains(&count),
        "{file}: {profile:?} refuses {count}, not {allowed:?}:\n{list}"
    );
}
