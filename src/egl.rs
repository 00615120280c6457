//! Headless OpenGL ES contexts through glutin, for tests, tools and hosts without a window.
//!
//! This module is absent on Apple's systems and on WebAssembly, where glutin has no EGL.

use std::sync::OnceLock;

use glutin::api::egl::context::PossiblyCurrentContext;
use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, Version};
use glutin::prelude::*;
pub use raw_window_handle::RawDisplayHandle;
use raw_window_handle::XlibDisplayHandle;

use crate::Platform;

/// Why there is no context.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No EGL display could be opened.
    #[error(
        "no EGL driver ({0}); on Debian, install libegl1, libegl-mesa0, libgles2 and libgl1-mesa-dri"
    )]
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
#[derive(Debug)]
pub struct Context {
    gl: glow::Context,
    platform: Platform,
    context: PossiblyCurrentContext,
    display: Display,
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
        let (api, version) = match flavour {
            Flavour::Es => (Api::GLES3, ContextApi::Gles(Some(Version::new(3, 0)))),
            Flavour::Desktop => (Api::OPENGL, ContextApi::OpenGl(Some(Version::new(3, 3)))),
        };
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty());
        let attributes = ContextAttributesBuilder::new().with_context_api(version).build(None);
        // SAFETY: no window handle is passed, and the context is current when it is loaded.
        unsafe {
            let config = display.find_configs(template.with_api(api).build())?.next();
            let config = config.ok_or(Error::NoConfig(flavour))?;
            let context =
                display.create_context(&config, &attributes)?.make_current_surfaceless()?;
            let gl =
                glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
            let platform = Platform::from_loader(&gl, |name| display.get_proc_address(name));
            Ok(Self { gl, platform, context, display })
        }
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
    pub fn proc_address(&self, name: &std::ffi::CStr) -> *const std::ffi::c_void {
        self.display.get_proc_address(name)
    }

    /// Makes this context current again after another has replaced it.
    pub fn make_current(&self) -> Result<(), Error> {
        Ok(self.context.make_current_surfaceless()?)
    }

    /// Releases the context from this thread.
    pub fn release(self) -> Result<Released, Error> {
        self.context.make_not_current_in_place()?;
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

impl Drop for Context {
    fn drop(&mut self) {
        // EGL frees a context only once it is no longer current.
        if self.context.is_current()
            && let Err(error) = self.context.make_not_current_in_place()
        {
            log::warn!("could not release the EGL context: {error}");
        }
    }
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
