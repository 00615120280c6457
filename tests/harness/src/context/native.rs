//! An EGL context of the driver under test.

use stencilblit::{Platform, egl, glow};

use super::turn::Turn;

/// Current on the thread that made it.
pub struct Context(pub egl::Context, #[expect(dead_code, reason = "it is only held")] Turn);

impl Context {
    /// Panics, naming what to install, when there is no driver: a GL test never skips.
    pub fn open() -> Self {
        let desktop = std::env::var_os("STENCILBLIT_DESKTOP_GL").is_some();
        let flavour = if desktop { egl::Flavour::Desktop } else { egl::Flavour::Es };
        let context = Self::open_with(|| egl::Context::with_flavour(flavour));
        context.unwrap_or_else(|error| panic!("{error}"))
    }

    /// The context that `open` makes once it is this thread's turn.
    pub fn open_with(
        open: impl FnOnce() -> Result<egl::Context, egl::Error>,
    ) -> Result<Self, egl::Error> {
        let turn = Turn::take();
        Ok(Self(open()?, turn))
    }

    /// A test that opens a context by other means holds this while the context lives.
    pub fn turn() -> Turn {
        Turn::take()
    }

    pub fn gl(&self) -> &glow::Context {
        self.0.gl()
    }

    /// Whether the binding that `query` names holds an object.
    pub fn is_bound(&self, query: u32) -> bool {
        unsafe { glow::HasContext::get_parameter_i32(self.gl(), query) != 0 }
    }

    pub fn platform(&self) -> &Platform {
        self.0.platform()
    }
}
