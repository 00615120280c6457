//! The one probe of a context: its version, extensions, limits and faults.

use glow::HasContext;

use super::extensions::{self, *};
use super::{Family, Faults, IS_WEBGL, Limits, Platform};

bitflags::bitflags! {
    /// What a context has beyond core ES 3.0.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u32 {
        /// `STENCIL_INDEX8` textures: ES 3.2 or `OES_texture_stencil8`.
        const TEXTURE_STENCIL8 = 1 << 0;
        /// Sampling the stencil aspect: ES 3.1 or `WEBGL_stencil_texturing`.
        const STENCIL_TEXTURING = 1 << 1;
        /// `glReadPixels` of stencil: `NV_read_stencil`.
        const READ_STENCIL = 1 << 2;
        /// `glReadPixels` of depth: `NV_read_depth`.
        const READ_DEPTH = 1 << 3;
        /// `glCopyImageSubData`: ES 3.2, `OES_copy_image` or `EXT_copy_image`.
        const COPY_IMAGE = 1 << 4;
        /// Cube arrays: ES 3.2, or `OES_` or `EXT_texture_cube_map_array`.
        const CUBE_ARRAY = 1 << 5;
        /// Multisampled textures: ES 3.1.
        const MULTISAMPLE_TEXTURE = 1 << 6;
        /// `glMapBufferRange`: everywhere but WebGL2.
        const MAP_BUFFER = 1 << 7;
        /// Shaders that write the stencil: `ARB_shader_stencil_export`, on desktop GL.
        const STENCIL_EXPORT = 1 << 8;
        /// Compute shaders and their storage buffers: ES 3.1.
        const COMPUTE = 1 << 9;
        /// Storage buffers in fragment shaders, which ES 3.1 leaves optional.
        const FRAGMENT_STORAGE_BUFFERS = 1 << 10;
        /// BGRA bytes in the pixel transfers of an RGBA texture: desktop GL or `MESA_bgra`.
        const BGRA_TRANSFERS = 1 << 11;
    }
}

impl Features {
    /// What portable mode hides from copies. Kinds of texture stay, since they are the host's.
    pub(crate) const NOT_PORTABLE: Self =
        Self::CUBE_ARRAY.union(Self::MULTISAMPLE_TEXTURE).complement();
}

/// Why the crate cannot work on a context.
#[derive(Clone, Copy, Debug)]
pub enum ProbeError {
    TooOld(Version),
    ContextLost,
}

/// What a context is and has, as a plain value that any thread can hold.
#[derive(Clone, Debug)]
pub struct Driver {
    pub renderer: String,
    pub version_text: String,
    pub is_desktop: bool,
    /// A desktop context that still has the fixed-function pipeline of GL 1.
    pub is_compatibility: bool,
    /// Whether it has robust buffer access.
    pub is_robust: bool,
    /// The newest GLSL ES, 300, 310 or 320, or the one that the desktop GLSL can stand in for.
    pub glsl: u16,
    /// 330 to 450, if a host's shaders are written in desktop GLSL.
    pub desktop_glsl: Option<u16>,
    /// What we may use, by the names in [`extensions`].
    pub extensions: Vec<&'static str>,
    /// What we do without, though the host can have left its state behind.
    pub unused: Vec<&'static str>,
    /// Whether we use core ES 3.0 and nothing else.
    pub is_portable: bool,
    /// Those of [`SHADER_EXTENSIONS`] that a shader can ask for under that very name.
    pub shader_extensions: Vec<&'static str>,
    pub limits: Limits,
    pub family: Family,
    pub faults: Faults,
}

impl Driver {
    /// Makes no GL object, and changes no state.
    ///
    /// # Safety
    /// `gl` is current, and `platform` belongs to it.
    pub unsafe fn probe(gl: &glow::Context, platform: &Platform) -> Result<Self, ProbeError> {
        let names = [glow::VENDOR, glow::RENDERER, glow::VERSION];
        let [Some(vendor), Some(renderer), Some(version_text)] =
            names.map(|name| unsafe { platform.string(name) })
        else {
            return Err(ProbeError::ContextLost);
        };
        let (version, is_desktop) = (extensions::version(gl), !gl.version().is_embedded);
        let present = extensions::ALL
            .iter()
            .filter(|each| each.suffix(gl).is_some() && platform.provides(each));
        let mut extensions: Vec<_> = present.map(|each| each.names[0]).collect();
        let has_es30 = [ES_SHADERS, TEXTURE_STORAGE].iter().all(|name| extensions.contains(name));
        if !has_es30 || (is_desktop && version < (3, 3)) {
            return Err(ProbeError::TooOld(version));
        }
        if !IS_WEBGL {
            extensions.retain(|name| *name != CLIP_CONTROL || unsafe { tells_clip_origin(gl) });
        }

        let glsl = match (is_desktop, version) {
            (false, (3, 1)) => 310,
            (false, (3, 0)) | (true, (..4, _) | (4, ..3)) => 300,
            _ => 320,
        };
        let desktop_glsl = is_desktop.then(|| match version {
            (..4, _) => 330,
            (4, minor @ ..5) => 400 + 10 * u16::try_from(minor).unwrap_or(0),
            _ => 450,
        });
        let profile =
            is_desktop.then(|| unsafe { platform.number(gl, glow::CONTEXT_PROFILE_MASK) });
        let shader_extensions = SHADER_EXTENSIONS.into_iter().map(|(name, ..)| name);
        let is_angle = version_text.contains("ANGLE")
            || gl.supported_extensions().contains("GL_ANGLE_request_extension");
        let faults = Faults::of([&vendor, &renderer, &version_text], IS_WEBGL || is_angle);
        let broken = [
            (CLIP_CONTROL, faults.bad_clip_control),
            (RENDER_SNORM, faults.bad_snorm_targets),
            (TEXTURE_BUFFER, faults.bad_buffer_textures),
            (TEXTURE_VIEW, faults.bad_texture_views),
        ];
        let driver = Self {
            is_compatibility: profile
                .is_some_and(|mask| mask & glow::CONTEXT_COMPATIBILITY_PROFILE_BIT != 0),
            is_robust: IS_WEBGL || unsafe { is_robust(gl, platform) },
            shader_extensions: shader_extensions
                .filter(|name| match *name {
                    // WebGL has another name for it than its shaders do.
                    BLEND_FUNC_EXTENDED => extensions.contains(name),
                    _ => platform.has_shader_extension(gl, name),
                })
                .collect(),
            limits: unsafe { Limits::query(gl, glsl >= 310, &extensions) },
            family: Family::of(&renderer, &version_text),
            unused: Vec::new(),
            is_portable: false,
            faults,
            renderer,
            version_text,
            is_desktop,
            glsl,
            desktop_glsl,
            extensions,
        };
        Ok(driver.without(|name| broken.contains(&(name, true))))
    }

    /// The same driver, on which we do without the extensions that `is_unused` picks.
    pub fn without(mut self, is_unused: impl Fn(&str) -> bool) -> Self {
        self.unused.extend(self.extensions.extract_if(.., |name| is_unused(name)));
        self
    }

    /// The same driver, on which we use core ES 3.0 and nothing else.
    pub fn portable(self) -> Self {
        let is_core = |name: &str| ALL.iter().any(|it| it.names[0] == name && it.core[0] == (3, 0));
        let core = self.without(|name| !is_core(name));
        Self {
            is_portable: true,
            glsl: 300,
            desktop_glsl: None,
            shader_extensions: Vec::new(),
            ..core
        }
    }

    /// Whether the host can have left state of `extension` behind, even if we do without it.
    pub fn has_state_of(&self, extension: &str) -> bool {
        self.has(extension) || self.unused.contains(&extension)
    }

    pub fn has(&self, extension: &str) -> bool {
        self.extensions.contains(&extension)
    }

    /// Whether draws add a positive base vertex to their attribute pointers, and not through GL.
    pub fn skips_vertices(&self) -> bool {
        !self.has(BASE_VERTEX) || self.faults.bad_base_vertex
    }

    /// The extensions that copies can use, as the public flags.
    pub fn features(&self) -> Features {
        let features = [
            (Features::TEXTURE_STENCIL8, TEXTURE_STENCIL8),
            (Features::STENCIL_TEXTURING, STENCIL_TEXTURING),
            (Features::READ_STENCIL, READ_STENCIL),
            (Features::READ_DEPTH, READ_DEPTH),
            (Features::COPY_IMAGE, COPY_IMAGE),
            (Features::CUBE_ARRAY, CUBE_ARRAY),
            (Features::MULTISAMPLE_TEXTURE, MULTISAMPLE_TEXTURE),
            (Features::MAP_BUFFER, MAP_BUFFER),
            (Features::STENCIL_EXPORT, STENCIL_EXPORT),
            (Features::BGRA_TRANSFERS, BGRA_TRANSFERS),
        ];
        let mut features: Features = features
            .into_iter()
            .filter_map(|(flag, name)| self.has(name).then_some(flag))
            .collect();
        // Our own shaders are GLSL ES, whose 3.10 desktop GL takes from 4.5.
        let has_es31 = self.glsl >= 310 && self.desktop_glsl.is_none_or(|version| version >= 450);
        let in_fragments = self.limits.fragment.storage_buffers;
        features.set(Features::COMPUTE, has_es31);
        features.set(Features::FRAGMENT_STORAGE_BUFFERS, has_es31 && in_fragments.value > 0);
        features
    }
}

/// # Safety
/// `gl` is current and native, and `platform` belongs to it.
unsafe fn is_robust(gl: &glow::Context, platform: &Platform) -> bool {
    /// `CONTEXT_ROBUST_ACCESS`, of `KHR_robustness` and `EXT_robustness`.
    const ROBUST_ACCESS: u32 = 0x90F3;
    let lists = |name| gl.supported_extensions().contains(name);
    if !gl.version().is_embedded || extensions::version(gl) >= (3, 2) {
        let flags = unsafe { platform.number(gl, glow::CONTEXT_FLAGS) };
        if flags & glow::CONTEXT_FLAG_ROBUST_ACCESS_BIT != 0 {
            return true;
        }
    }
    gl.version().is_embedded
        && (lists("GL_KHR_robustness") || lists("GL_EXT_robustness"))
        && unsafe { platform.number(gl, ROBUST_ACCESS) } != 0
}

/// Some Mali drivers list clip control, and then refuse to tell its state. That error is consumed.
///
/// # Safety
/// `gl` is current, and lists clip control.
unsafe fn tells_clip_origin(gl: &glow::Context) -> bool {
    let origin = unsafe { gl.get_parameter_i32(glow::CLIP_ORIGIN) }.cast_unsigned();
    let tells = matches!(origin, glow::LOWER_LEFT | glow::UPPER_LEFT);
    if !tells {
        unsafe { gl.get_error() };
    }
    tells
}
