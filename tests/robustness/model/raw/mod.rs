//! The host's own GL calls, with hand-written GLSL. They share no code with the crate, so one fault
//! cannot hide in both. Each sets all the state that it needs, whatever an encoder left.

mod read;
mod state;
mod textures;
mod write;

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::{Result, ensure};
use harness::{Context, int};
use stencilblit::Platform;
use stencilblit::glow::{self, HasContext};

pub use state::Litter;

/// Each instance covers the viewport, a sixteenth deeper than the one before.
const VERTEX: &str = "#version 300 es
uniform highp float first_depth;
flat out highp float depth;
void main() {
    depth = first_depth + float(gl_InstanceID) / 16.0;
    gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0.5, 1);
}";

const FRAGMENT: &str = "#version 300 es
uniform highp vec4 paint;
uniform highp int stripe;
flat in highp float depth;
out highp vec4 color;
void main() {
    highp ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (stripe >= 0 && (pixel.x + 2 * pixel.y) % 3 != stripe) discard;
    gl_FragDepth = depth;
    color = paint;
}";

pub struct Host<'a> {
    pub gl: &'a glow::Context,
    pub platform: &'a Platform,
    program: glow::Program,
    uniforms: [Option<glow::UniformLocation>; 3],
    vertex_array: glow::VertexArray,
    /// Renderbuffers to read through, by format, width, height and samples.
    targets: RefCell<HashMap<[u32; 4], glow::Renderbuffer>>,
}

impl<'a> Host<'a> {
    pub fn new(context: &'a Context) -> Self {
        let (gl, program) = (context.gl(), harness::link(context.gl(), VERTEX, FRAGMENT));
        let locate = |name| unsafe { gl.get_uniform_location(program, name) };
        Self {
            gl,
            platform: context.platform(),
            program,
            uniforms: ["first_depth", "paint", "stripe"].map(locate),
            vertex_array: unsafe { gl.create_vertex_array() }.unwrap(),
            targets: RefCell::default(),
        }
    }

    pub fn check_errors(&self) -> Result<()> {
        let next = || Some(unsafe { self.gl.get_error() }).filter(|each| *each != glow::NO_ERROR);
        let errors: Vec<_> = std::iter::from_fn(next).take(8).collect();
        ensure!(errors.is_empty(), "GL errors are pending: {errors:04x?}");
        Ok(())
    }

    /// Draws over the whole of `area`, or over one of its three sets of diagonal stripes.
    fn draw(&self, area: [u32; 2], paint: [f32; 4], depths: (f32, u8), stripe: Option<u32>) {
        let (gl, [first_depth, color, which]) = (self.gl, &self.uniforms);
        unsafe {
            gl.use_program(Some(self.program));
            gl.bind_vertex_array(Some(self.vertex_array));
            gl.viewport(0, 0, int(area[0]), int(area[1]));
            gl.uniform_1_f32(first_depth.as_ref(), depths.0);
            gl.uniform_4_f32_slice(color.as_ref(), &paint.map(|each| each / 255.0));
            gl.uniform_1_i32(which.as_ref(), stripe.map_or(-1, int));
            gl.draw_arrays_instanced(glow::TRIANGLES, 0, 3, depths.1.into());
        }
    }
}
