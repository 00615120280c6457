//! A WebGL2 context of the browser under test.

use stencilblit::{Platform, glow};
use wasm_bindgen::JsCast;
use web_sys::{HtmlCanvasElement, OffscreenCanvas, WebGl2RenderingContext};

/// On a canvas of its own, in a window or a worker.
pub struct Context {
    pub raw: WebGl2RenderingContext,
    gl: glow::Context,
    platform: Platform,
}

impl Context {
    /// Panics when the browser has no WebGL2: a GL test never skips.
    pub fn open() -> Self {
        // WebKitGTK has WebGL2 only on a canvas element, which a worker cannot make.
        let context = match web_sys::window().and_then(|window| window.document()) {
            Some(document) => {
                let canvas = document.create_element("canvas").unwrap();
                let canvas = canvas.unchecked_into::<HtmlCanvasElement>();
                canvas.set_width(1);
                canvas.set_height(1);
                canvas.get_context("webgl2")
            }
            None => OffscreenCanvas::new(1, 1).unwrap().get_context("webgl2"),
        };
        Self::on(context.unwrap().expect("the browser has no WebGL2").unchecked_into())
    }

    pub fn on(raw: WebGl2RenderingContext) -> Self {
        let gl = glow::Context::from_webgl2_context(raw.clone());
        Self { gl, platform: Platform::from_webgl2(&raw), raw }
    }

    pub fn gl(&self) -> &glow::Context {
        &self.gl
    }

    /// Whether the binding that `query` names holds an object. glow panics if it does not.
    pub fn is_bound(&self, query: u32) -> bool {
        !self.raw.get_parameter(query).unwrap().is_null()
    }

    pub fn platform(&self) -> &Platform {
        &self.platform
    }
}

impl Drop for Context {
    /// A browser allows few live contexts. Past that limit it loses the oldest, even if garbage
    /// collection would have freed others.
    fn drop(&mut self) {
        if !self.raw.is_context_lost() {
            self.gl.lose_context();
        }
    }
}
