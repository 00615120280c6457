//! Reads depth and stencil back without the crate, using hand-written GLSL.

use stencilblit::glow::{self, HasContext, PixelPackData};
use stencilblit::{Storage, Target, Texture, TextureDescription};

use crate::allocate;
use crate::gl_objects::{attach, blit_and_delete, delete, int, nearest, program};

const WHITE: &str = "#version 300 es
out lowp vec4 colour;
void main() { colour = vec4(1); }";

const DEPTH_BITS: &str = "#version 300 es
uniform highp sampler2D depth;
out highp uvec4 bits;
void main() { bits = uvec4(floatBitsToUint(texelFetch(depth, ivec2(gl_FragCoord.xy), 0).x)); }";

pub struct Oracle {
    white: glow::Program,
    depth_bits: glow::Program,
    vertex_array: glow::VertexArray,
    /// softpipe draws so slowly that the large cases need `glReadPixels`.
    reads_directly: bool,
}

impl Oracle {
    pub fn new(gl: &glow::Context) -> Self {
        Self {
            white: program(gl, WHITE),
            depth_bits: program(gl, DEPTH_BITS),
            vertex_array: unsafe { gl.create_vertex_array() }.unwrap(),
            reads_directly: unsafe { gl.get_parameter_string(glow::RENDERER) } == "softpipe",
        }
    }

    /// One layer's stencil. Each bit is tested in place and paints a colour channel of its own.
    pub fn stencil(
        &self,
        gl: &glow::Context,
        texture: Texture,
        description: &TextureDescription,
        at: [u32; 2],
    ) -> Vec<u8> {
        let size @ [width, height, _] = description.mip_size(at[0]).map(int);
        let framebuffer = attach(gl, glow::FRAMEBUFFER, texture, description, at);
        let mut stencil = vec![0; usize::try_from(width * height).unwrap()];
        unsafe {
            if self.reads_directly {
                read(gl, size, glow::STENCIL_INDEX, glow::UNSIGNED_BYTE, &mut stencil);
                gl.delete_framebuffer(framebuffer);
                return stencil;
            }
            let (colour, mut pixels) =
                (self.target(gl, self.white, glow::RGBA8, size), vec![0; stencil.len() * 4]);
            gl.enable(glow::STENCIL_TEST);
            gl.stencil_op(glow::KEEP, glow::KEEP, glow::KEEP);
            for nibble in [0, 4] {
                gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]);
                for channel in 0..4 {
                    gl.color_mask(channel == 0, channel == 1, channel == 2, channel == 3);
                    gl.stencil_func(glow::NOTEQUAL, 0, 1 << (nibble + channel));
                    gl.draw_arrays(glow::TRIANGLES, 0, 3);
                }
                gl.color_mask(true, true, true, true);
                read(gl, size, glow::RGBA, glow::UNSIGNED_BYTE, &mut pixels);
                for (byte, [r, g, b, a]) in stencil.iter_mut().zip(pixels.as_chunks().0) {
                    *byte |= (r & 1 | g & 2 | b & 4 | a & 8) << nibble;
                }
            }
            gl.disable(glow::STENCIL_TEST);
            gl.delete_framebuffer(framebuffer);
            gl.delete_renderbuffer(colour);
        }
        stencil
    }

    /// One layer's depth, as [`Model`](crate::Model) keeps it. It resolves a multisampled texture.
    pub fn depth(
        &self,
        gl: &glow::Context,
        texture: Texture,
        description: &TextureDescription,
        at: [u32; 2],
    ) -> Vec<u32> {
        if super::depth_draws::is_needed(description) {
            return super::depth_draws::read(gl, texture, description);
        }
        let [width, height, _] = description.mip_size(at[0]);
        let flat = TextureDescription {
            target: Target::D2,
            size: [width, height, 1],
            mips: 1,
            samples: 1,
            ..*description
        };
        let (size, copy) = (flat.size.map(int), allocate(gl, &flat, false));
        nearest(gl, glow::TEXTURE_2D);
        let from = attach(gl, glow::READ_FRAMEBUFFER, texture, description, at);
        blit_and_delete(
            gl,
            [from, attach(gl, glow::DRAW_FRAMEBUFFER, copy, &flat, [0, 0])],
            [size[0], size[1]],
        );
        let mut texels = vec![[0_u32; 4]; (width * height) as usize];
        unsafe {
            let framebuffer = gl.create_framebuffer().unwrap();
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            let colour = self.target(gl, self.depth_bits, glow::RGBA32UI, size);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            read(
                gl,
                size,
                glow::RGBA_INTEGER,
                glow::UNSIGNED_INT,
                bytemuck::cast_slice_mut(&mut texels),
            );
            gl.delete_framebuffer(framebuffer);
            gl.delete_renderbuffer(colour);
        }
        delete(gl, copy);
        #[expect(
            clippy::cast_possible_truncation,
            clippy::cast_sign_loss,
            reason = "from 0 to 65535"
        )]
        let value = |[bits, ..]: [u32; 4]| match description.storage {
            Storage::Depth16 => (f64::from(f32::from_bits(bits)) * 65535.0).round() as u32,
            _ => bits,
        };
        texels.into_iter().map(value).collect()
    }

    /// Adds a colour attachment to the bound framebuffer, and gets ready to draw `program` on it.
    fn target(
        &self,
        gl: &glow::Context,
        program: glow::Program,
        format: u32,
        [width, height, _]: [i32; 3],
    ) -> glow::Renderbuffer {
        unsafe {
            let colour = gl.create_renderbuffer().ok();
            gl.bind_renderbuffer(glow::RENDERBUFFER, colour);
            gl.renderbuffer_storage(glow::RENDERBUFFER, format, width, height);
            gl.framebuffer_renderbuffer(
                glow::FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                glow::RENDERBUFFER,
                colour,
            );
            gl.viewport(0, 0, width, height);
            gl.use_program(Some(program));
            gl.bind_vertex_array(Some(self.vertex_array));
            colour.unwrap()
        }
    }
}

fn read(
    gl: &glow::Context,
    [width, height, _]: [i32; 3],
    format: u32,
    kind: u32,
    bytes: &mut [u8],
) {
    unsafe {
        gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
        gl.read_pixels(0, 0, width, height, format, kind, PixelPackData::Slice(Some(bytes)));
        assert_eq!(gl.get_error(), glow::NO_ERROR, "the readback failed");
    }
}
