//! The baseline that routes are timed against: the device report's nine draws, with their programs kept.

#[path = "../../../../examples/report/nine_draws/raw.rs"]
mod raw;

use stencilblit::blit::{self, Pipelines, ViewDimension};
use stencilblit::glow::{self, HasContext};
use stencilblit::{Source, Texture, TextureDescription};

use crate::Span;
use crate::gl_objects::{attach, link};

#[derive(Default)]
pub struct NineDraws {
    cache: blit::Cache<Pipelines<raw::Pipeline>>,
}

impl NineDraws {
    pub fn write(
        &self,
        gl: &glow::Context,
        texture: Texture,
        description: &TextureDescription,
        &Span { place, layout, extent }: &Span,
        source: Source<'_>,
    ) {
        let [x, y, first] = place.origin;
        let dimension = ViewDimension::for_layers(extent[2]);
        let build =
            |_| raw::pipelines(dimension, |vertex, fragment| Ok(link(gl, vertex, fragment)));
        let pipelines =
            self.cache.get(blit::Key { format: description.format, dimension }, build).unwrap();
        let attached = |layer, draw: &mut dyn FnMut()| {
            let framebuffer =
                attach(gl, glow::FRAMEBUFFER, texture, description, [place.mip, first + layer]);
            draw();
            unsafe { gl.delete_framebuffer(framebuffer) };
            Ok(())
        };
        unsafe { raw::write(gl, &pipelines, ([x, y], extent), (source, layout), attached) }
            .unwrap();
    }
}
