//! A render pass, as a host would keep it: a framebuffer, set up and read with raw GL.

use stencilblit::glow::{self, HasContext, PixelPackData};
use stencilblit::pipeline::BufferRange;

use crate::int;

pub type Pixel = [u8; 4];

/// The whole of a new buffer.
pub fn buffer(gl: &glow::Context, bytes: &[u8]) -> BufferRange {
    BufferRange { buffer: crate::buffer(gl, bytes), offset: 0, size: bytes.len() as u64 }
}

/// WebGL2 takes indices only from a buffer that was first bound for them.
pub fn index_buffer(gl: &glow::Context, bytes: &[u8]) -> BufferRange {
    unsafe {
        let (buffer, vertex_array) =
            (gl.create_buffer().unwrap(), gl.create_vertex_array().unwrap());
        gl.bind_vertex_array(Some(vertex_array));
        gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(buffer));
        gl.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, bytes, glow::STATIC_DRAW);
        gl.delete_vertex_array(vertex_array);
        BufferRange { buffer, offset: 0, size: bytes.len() as u64 }
    }
}

/// A sampler with GL's default wrap mode, `REPEAT`.
pub fn sampler(gl: &glow::Context, filter: u32, compare: Option<u32>) -> glow::Sampler {
    unsafe {
        let sampler = gl.create_sampler().unwrap();
        let set = |name, value| gl.sampler_parameter_i32(sampler, name, int(value));
        set(glow::TEXTURE_MIN_FILTER, filter);
        set(glow::TEXTURE_MAG_FILTER, filter);
        if let Some(compare) = compare {
            set(glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE);
            set(glow::TEXTURE_COMPARE_FUNC, compare);
        }
        sampler
    }
}

/// Square colour attachments over a `depth24plus-stencil8`. It is bound from the start.
pub struct Canvas<'a> {
    gl: &'a glow::Context,
    side: i32,
    formats: Vec<u32>,
    framebuffer: glow::Framebuffer,
    renderbuffers: Vec<glow::Renderbuffer>,
}

impl<'a> Canvas<'a> {
    /// A format of `NONE` leaves a hole. Colours start as zeros, depth as 0.5 and stencil as 0.
    pub fn new(gl: &'a glow::Context, side: i32, formats: &[u32], samples: i32) -> Self {
        let samples = if samples == 1 { 0 } else { samples };
        let points = (glow::COLOR_ATTACHMENT0..).zip(formats.iter().copied());
        let draw_buffers =
            points.clone().map(|(point, format)| if format == glow::NONE { format } else { point });
        let depth_stencil = (glow::DEPTH_STENCIL_ATTACHMENT, glow::DEPTH24_STENCIL8);
        unsafe {
            let framebuffer = gl.create_framebuffer().unwrap();
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            let attachments =
                points.chain([depth_stencil]).filter(|(_, format)| *format != glow::NONE);
            let renderbuffers = attachments.map(|(point, format)| {
                let (target, object) = (glow::RENDERBUFFER, gl.create_renderbuffer().unwrap());
                gl.bind_renderbuffer(target, Some(object));
                gl.renderbuffer_storage_multisample(target, samples, format, side, side);
                gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, point, target, Some(object));
                object
            });
            let (formats, renderbuffers) = (formats.to_vec(), renderbuffers.collect());
            let canvas = Self { gl, side, formats, framebuffer, renderbuffers };
            gl.draw_buffers(&draw_buffers.collect::<Vec<_>>());
            assert_eq!(gl.check_framebuffer_status(glow::FRAMEBUFFER), glow::FRAMEBUFFER_COMPLETE);
            gl.viewport(0, 0, side, side);
            canvas.clear([0.0; 4], 0.5);
            canvas
        }
    }

    /// Resets the state that a pipeline may have left, and that would affect a clear or a draw.
    fn reset(&self) {
        let gl = self.gl;
        unsafe {
            for switch in [glow::BLEND, glow::CULL_FACE, glow::DEPTH_TEST, glow::SCISSOR_TEST] {
                gl.disable(switch);
            }
            gl.color_mask(true, true, true, true);
            gl.depth_mask(true);
            gl.stencil_mask(0xFF);
        }
    }

    pub fn clear(&self, colour: [f32; 4], depth: f32) {
        self.reset();
        unsafe {
            // A float clear of an integer target is undefined in ES, and an error in WebGL2.
            for (target, format) in (0..).zip(&self.formats) {
                match *format {
                    glow::RGBA32UI => self.gl.clear_buffer_u32_slice(glow::COLOR, target, &[0; 4]),
                    _ => self.gl.clear_buffer_f32_slice(glow::COLOR, target, &colour),
                }
            }
            self.gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, depth, 0);
        }
    }

    pub fn set_stencil(&self, values: &[u8]) {
        self.reset();
        unsafe {
            self.gl.enable(glow::SCISSOR_TEST);
            for (index, &value) in (0..).zip(values) {
                self.gl.scissor(index % self.side, index / self.side, 1, 1);
                self.gl.clear_buffer_i32_slice(glow::STENCIL, 0, &[value.into()]);
            }
            self.gl.disable(glow::SCISSOR_TEST);
        }
    }

    fn read<T: bytemuck::Pod>(&self, target: u32, format: u32, ty: u32) -> Vec<[T; 4]> {
        let mut pixels = vec![[T::zeroed(); 4]; self.side.pow(2).try_into().unwrap()];
        let data = PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut pixels)));
        unsafe {
            self.gl.read_buffer(glow::COLOR_ATTACHMENT0 + target);
            self.gl.read_pixels(0, 0, self.side, self.side, format, ty, data);
            assert_eq!(self.gl.get_error(), glow::NO_ERROR);
        }
        pixels
    }

    /// An 8-bit target with one sample, in WebGPU's order of rows.
    pub fn colours(&self, target: u32) -> Vec<Pixel> {
        self.read(target, glow::RGBA, glow::UNSIGNED_BYTE)
    }

    /// An unsigned integer target.
    pub fn words(&self, target: u32) -> Vec<[u32; 4]> {
        self.read(target, glow::RGBA_INTEGER, glow::UNSIGNED_INT)
    }

    /// The first target's samples, averaged.
    pub fn resolved(&self) -> Vec<Pixel> {
        let (gl, side) = (self.gl, self.side);
        let single = Canvas::new(gl, side, &[glow::RGBA8], 1);
        unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.blit_framebuffer(
                0,
                0,
                side,
                side,
                0,
                0,
                side,
                side,
                glow::COLOR_BUFFER_BIT,
                glow::NEAREST,
            );
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(single.framebuffer));
            let pixels = single.colours(0);
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            pixels
        }
    }

    /// The stencil, read with one additive draw for each bit. This overwrites the first target.
    pub fn stencil(&self) -> Vec<u8> {
        let gl = self.gl;
        let fragment = "#version 300 es
            uniform highp float bit; out highp vec4 colour; void main() { colour = vec4(bit); }";
        let program = crate::program(gl, fragment);
        self.reset();
        unsafe {
            let vertex_array = gl.create_vertex_array().unwrap();
            gl.bind_vertex_array(Some(vertex_array));
            gl.draw_buffers(&[glow::COLOR_ATTACHMENT0]);
            gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]);
            gl.use_program(Some(program));
            gl.enable(glow::STENCIL_TEST);
            gl.stencil_op(glow::KEEP, glow::KEEP, glow::KEEP);
            gl.enable(glow::BLEND);
            gl.blend_equation(glow::FUNC_ADD);
            gl.blend_func(glow::ONE, glow::ONE);
            for bit in (0..8).map(|index| 1_u8 << index) {
                gl.stencil_func(glow::EQUAL, int(bit), bit.into());
                gl.uniform_1_f32(
                    gl.get_uniform_location(program, "bit").as_ref(),
                    f32::from(bit) / 255.0,
                );
                gl.draw_arrays(glow::TRIANGLES, 0, 3);
            }
            gl.delete_vertex_array(vertex_array);
            gl.delete_program(program);
        }
        self.colours(0).iter().map(|pixel| pixel[0]).collect()
    }
}

impl Drop for Canvas<'_> {
    fn drop(&mut self) {
        unsafe {
            self.gl.delete_framebuffer(self.framebuffer);
            self.renderbuffers.iter().for_each(|object| self.gl.delete_renderbuffer(*object));
        }
    }
}
