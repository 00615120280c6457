//! Headless OpenGL ES contexts through glutin, for tests, tools and hosts without a window.
//!
//! This module is absent on Apple's systems and on WebAssembly, where glutin has no EGL.

use std::ffi::c_void;
use std::ptr::null;
use std::sync::OnceLock;

use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use glutin::config::{Api, AsRawConfig, ConfigSurfaceTypes, ConfigTemplateBuilder, RawConfig};
use glutin::display::{AsRawDisplay, RawDisplay};
use glutin::error::ErrorKind;
use glutin::prelude::*;
pub use raw_window_handle::RawDisplayHandle;
use raw_window_handle::XlibDisplayHandle;

use crate::Platform;

const HOW_TO_INSTALL: &str = if cfg!(windows) {
    "put ANGLE's libEGL.dll and libGLESv2.dll in the folder of the program's .exe file"
} else {
    "on Debian, install libegl1, libegl-mesa0, libgles2 and libgl1-mesa-dri"
};

/// Why there is no context.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No EGL display could be opened.
    #[error("no EGL driver ({0}); {HOW_TO_INSTALL}")]
    NoDriver(String),
    /// The display has no configuration for the API.
    #[error("the EGL display has no configuration for {0:?}")]
    NoConfig(Flavour),
    /// An EGL call failed.
    #[error("EGL failed: {0}")]
    Egl(#[from] glutin::error::Error),
}

/// The API of a context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flavour {
    /// OpenGL ES 3.0 or later.
    #[default]
    Es,
    /// Desktop OpenGL 3.3 or later, core profile.
    Desktop,
}

/// A surfaceless context. It is current on the thread that made it, until another context is.
///
/// It has robust buffer access if the driver offers that, which [`is_robust`](Self::is_robust) tells.
#[derive(Debug)]
pub struct Context {
    gl: glow::Context,
    platform: Platform,
    raw: RawContext,
    is_robust: bool,
}

/// A [`Context`] that is current nowhere, and can move to another thread.
#[derive(Debug)]
pub struct Released(Context);

// SAFETY: EGL lets any thread take a context that is current on none.
unsafe impl Send for Released {}

impl Context {
    /// An ES context on the first EGL device that works.
    pub fn new() -> Result<Self, Error> {
        Self::with_flavour(Flavour::Es)
    }

    /// A context of either API on the first EGL device that works.
    pub fn with_flavour(flavour: Flavour) -> Result<Self, Error> {
        // Terminating a display would end every context on it, so the process keeps one.
        static DISPLAY: OnceLock<Result<Display, Error>> = OnceLock::new();
        Self::on(DISPLAY.get_or_init(open_display).clone()?, flavour)
    }

    /// An ES context on the host's display.
    ///
    /// # Safety
    /// `handle` is valid, and stays so for as long as the context lives.
    pub unsafe fn on_display(handle: RawDisplayHandle) -> Result<Self, Error> {
        Self::on(unsafe { Display::new(handle) }?, Flavour::Es)
    }

    fn on(display: Display, flavour: Flavour) -> Result<Self, Error> {
        let robust = RawContext::new(&display, flavour, true);
        let is_robust = robust.is_ok();
        let raw = robust.or_else(|_| RawContext::new(&display, flavour, false))?;
        raw.make_current(raw.context)?;
        // SAFETY: the context is current.
        unsafe {
            let gl =
                glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
            let platform = Platform::from_loader(&gl, |name| display.get_proc_address(name));
            Ok(Self { gl, platform, raw, is_robust })
        }
    }

    /// Whether the context has robust buffer access.
    ///
    /// With it, an index or an indirect draw that reaches past a vertex buffer cannot crash the
    /// process. It can still read a neighbouring buffer, as it does on ANGLE over SwiftShader.
    /// Without it, such a draw can read any memory or crash.
    pub fn is_robust(&self) -> bool {
        self.is_robust
    }

    /// The GL functions.
    pub fn gl(&self) -> &glow::Context {
        &self.gl
    }

    /// The entry points that glow lacks.
    pub fn platform(&self) -> &Platform {
        &self.platform
    }

    /// `eglGetProcAddress`
    pub fn proc_address(&self, name: &std::ffi::CStr) -> *const c_void {
        self.raw.display.get_proc_address(name)
    }

    /// Makes this context current again after another has replaced it.
    pub fn make_current(&self) -> Result<(), Error> {
        self.raw.make_current(self.raw.context)
    }

    /// Releases the context from this thread.
    pub fn release(self) -> Result<Released, Error> {
        self.raw.make_current(null())?;
        Ok(Released(self))
    }
}

impl Released {
    /// Makes the context current on this thread.
    pub fn make_current(self) -> Result<Context, Error> {
        self.0.make_current()?;
        Ok(self.0)
    }
}

/// glutin asks for a robust ES context with a flag that Mesa takes only for desktop GL, so the context
/// is made with EGL's own calls.
#[derive(Debug)]
struct RawContext {
    display: Display,
    api: u32,
    context: *const c_void,
}

impl RawContext {
    fn new(display: &Display, flavour: Flavour, is_robust: bool) -> Result<Self, Error> {
        const OPENGL_ES_API: u32 = 0x30A0;
        const OPENGL_API: u32 = 0x30A2;
        const MAJOR_VERSION: i32 = 0x3098;
        const MINOR_VERSION: i32 = 0x30FB;
        const FLAGS: i32 = 0x30FC;
        const ROBUST_ACCESS_BIT: i32 = 4;
        const ROBUST_ACCESS_EXT: i32 = 0x30BF;
        const NONE: i32 = 0x3038;
        // Desktop GL's profile is core by default.
        let (config_api, api, minor, robust) = match flavour {
            Flavour::Es => (Api::GLES3, OPENGL_ES_API, 0, [ROBUST_ACCESS_EXT, 1]),
            Flavour::Desktop => (Api::OPENGL, OPENGL_API, 3, [FLAGS, ROBUST_ACCESS_BIT]),
        };
        let [name, value] = if is_robust { robust } else { [NONE; 2] };
        let attributes = [MAJOR_VERSION, 3, MINOR_VERSION, minor, name, value, NONE];
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty());
        // SAFETY: no window handle is passed, the config is the display's, and the list has its end.
        let context = unsafe {
            let config = display.find_configs(template.with_api(config_api).build())?.next();
            let Some(RawConfig::Egl(config)) = config.map(|each| each.raw_config()) else {
                return Err(Error::NoConfig(flavour));
            };
            check(display, display.egl().BindAPI(api) != 0)?;
            display.egl().CreateContext(handle(display), config, null(), attributes.as_ptr())
        };
        check(display, !context.is_null()).map(|()| Self { display: display.clone(), api, context })
    }

    /// `context` is this one, or null for none.
    fn make_current(&self, context: *const c_void) -> Result<(), Error> {
        let (egl, display) = (self.display.egl(), handle(&self.display));
        // SAFETY: the display and the context live as long as `self`.
        let is_done = unsafe {
            egl.BindAPI(self.api) != 0 && egl.MakeCurrent(display, null(), null(), context) != 0
        };
        check(&self.display, is_done)
    }
}

impl Drop for RawContext {
    fn drop(&mut self) {
        let egl = self.display.egl();
        // SAFETY: nothing uses the context after this.
        unsafe {
            // EGL frees a context only once it is no longer current.
            if egl.GetCurrentContext() == self.context
                && let Err(error) = self.make_current(null())
            {
                log::warn!("could not release the EGL context: {error}");
            }
            egl.DestroyContext(handle(&self.display), self.context);
        }
    }
}

fn handle(display: &Display) -> *const c_void {
    // The enum has more variants if the host turns on more of glutin's features.
    #[allow(irrefutable_let_patterns)]
    if let RawDisplay::Egl(handle) = display.raw_display() { handle } else { null() }
}

/// The error of the last EGL call, unless it succeeded.
fn check(display: &Display, has_succeeded: bool) -> Result<(), Error> {
    if has_succeeded {
        return Ok(());
    }
    // SAFETY: the call takes nothing.
    let kind = match unsafe { display.egl().GetError() } {
        0x3002 => ErrorKind::BadAccess,
        0x3003 => ErrorKind::OutOfMemory,
        0x3004 => ErrorKind::BadAttribute,
        0x3009 => ErrorKind::BadMatch,
        0x300E => ErrorKind::ContextLost,
        _ => ErrorKind::Misc,
    };
    Err(Error::Egl(kind.into()))
}

fn open_display() -> Result<Display, Error> {
    let mut devices = Device::query_devices().into_iter().flatten();
    // SAFETY: neither call is given a pointer.
    unsafe {
        match devices.find_map(|device| Display::with_device(&device, None).ok()) {
            Some(display) => Ok(display),
            // ANGLE lists no devices, and takes an empty Xlib handle for its default display.
            None => Display::new(XlibDisplayHandle::new(None, 0).into())
                .map_err(|error| Error::NoDriver(error.to_string())),
        }
    }
}
