//! The page's WebGL2 work.

use stencilblit::glow::{self, HasContext};
use stencilblit::{
    Aspect, Blitter, DepthStencilFormat, Layout, Options, Platform, ReadCopy, Sink, Source, Target,
    Texture, TextureDescription, WriteCopy,
};
use wasm_bindgen::prelude::*;
use web_sys::WebGl2RenderingContext;

const VERTEX: &str = "#version 300 es
out vec2 at;
void main() {
    at = vec2(gl_VertexID == 1 ? 2 : 0, gl_VertexID == 2 ? 2 : 0);
    gl_Position = vec4(at * 2.0 - 1.0, 0, 1);
}";

const FRAGMENT: &str = "#version 300 es
precision highp float;
uniform float value;
in vec2 at;
out vec4 colour;
void main() {
    colour = vec4(0.6 + 0.4 * cos(value * 0.03 + at.x * 4.0 + vec3(0, 2, 4)), 1);
}";

/// Writes `mask`, top row first, into a stencil buffer of the canvas's size, and paints each value
/// but 0 by a stencil-tested draw. Returns how many bytes read back differently.
#[wasm_bindgen]
pub fn paint(context: WebGl2RenderingContext, mask: &[u8]) -> Result<usize, JsError> {
    let (width, height) = (context.drawing_buffer_width(), context.drawing_buffer_height());
    let size = [width.try_into()?, height.try_into()?, 1];
    let format = DepthStencilFormat::Depth24PlusStencil8;
    let description = TextureDescription::new(Target::Renderbuffer, format, size);
    let (place, layout) = (Aspect::Stencil.into(), Layout::new(size[0], size[1]));
    let write = WriteCopy::new(&description, place, layout, size)?;
    let read = ReadCopy::new(&description, place, layout, size)?;

    let platform = Platform::from_webgl2(&context).without_polygon_mode();
    let gl = &glow::Context::from_webgl2_context(context);
    let mut back = vec![0; mask.len()];
    // SAFETY: a WebGL context is always current, and the renderbuffer is as described.
    unsafe {
        let target = gl.create_framebuffer().ok();
        gl.bind_framebuffer(glow::FRAMEBUFFER, target);
        attach(gl, glow::COLOR_ATTACHMENT0, glow::RGBA8, [width, height])?;
        let storage = description.storage as u32;
        let stencil = attach(gl, glow::DEPTH_STENCIL_ATTACHMENT, storage, [width, height])?;
        let program = link(gl)?;
        gl.use_program(Some(program));
        gl.enable(glow::STENCIL_TEST);

        // The framebuffer, the program and the test are all as they were after these calls.
        let mut blitter = Blitter::new(gl, &platform, Options::default())?;
        blitter.write(gl, &write, stencil, Source::Bytes(mask))?;
        blitter.read(gl, &read, stencil, Sink::Bytes(&mut back))?;
        blitter.destroy(gl);

        let uniform = gl.get_uniform_location(program, "value");
        for value in (1..=u8::MAX).filter(|value| mask.contains(value)) {
            gl.stencil_func(glow::EQUAL, value.into(), 0xFF);
            gl.uniform_1_f32(uniform.as_ref(), value.into());
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
        }
        // Row 0 of a texture is the top of the picture, but row 0 of a canvas is its bottom.
        gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
        let colour = glow::COLOR_BUFFER_BIT;
        gl.blit_framebuffer(0, 0, width, height, 0, height, width, 0, colour, glow::NEAREST);
        if gl.get_error() != glow::NO_ERROR {
            return Err(JsError::new("the drawing raised a GL error"));
        }
    }
    Ok(mask.iter().zip(&back).filter(|(written, read)| written != read).count())
}

fn refusal(message: String) -> JsError {
    JsError::new(&message)
}

/// Adds a new renderbuffer to the bound framebuffer.
fn attach(
    gl: &glow::Context,
    attachment: u32,
    format: u32,
    [width, height]: [i32; 2],
) -> Result<Texture, JsError> {
    // SAFETY: a WebGL context is always current.
    unsafe {
        let image = gl.create_renderbuffer().map_err(refusal)?;
        gl.bind_renderbuffer(glow::RENDERBUFFER, Some(image));
        gl.renderbuffer_storage(glow::RENDERBUFFER, format, width, height);
        gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, Some(image));
        Ok(Texture::Renderbuffer(image))
    }
}

fn link(gl: &glow::Context) -> Result<glow::Program, JsError> {
    // SAFETY: a WebGL context is always current.
    unsafe {
        let program = gl.create_program().map_err(refusal)?;
        for (stage, source) in [(glow::VERTEX_SHADER, VERTEX), (glow::FRAGMENT_SHADER, FRAGMENT)] {
            let shader = gl.create_shader(stage).map_err(refusal)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        match gl.get_program_link_status(program) {
            true => Ok(program),
            false => Err(refusal(gl.get_program_info_log(program))),
        }
    }
}
