//! Looks at a colour texture through a shader of our own.

use std::collections::HashMap;

use stencilblit::TextureViewDimension::{Cube, CubeArray, D2Array, D3};
use stencilblit::glow::{self, HasContext};
use stencilblit::{HostTexture, ScalarKind, Texture, TextureDescriptor, TextureFormat};

use crate::{int, program};

/// Its programs go with the context.
#[derive(Default)]
pub struct Looker(HashMap<String, glow::Program>);

/// A shader that samples the middle of each texel of `layer` in `mip`, which is `size`.
fn shader(gl: &glow::Context, descriptor: &TextureDescriptor) -> String {
    let (sampler, at) = match descriptor.dimension {
        D2Array => ("2DArray", "vec3(uv, layer)"),
        D3 => ("3D", "vec3(uv, (layer + 0.5) / size.z)"),
        Cube => ("Cube", "faces[int(layer)]"),
        CubeArray => ("CubeArray", "vec4(faces[int(layer) % 6], int(layer) / 6)"),
        _ => ("2D", "uv"),
    };
    let (prefix, bits) = match descriptor.format {
        TextureFormat::Color(format) if format.kind() == ScalarKind::Sint => ("i", "uvec4"),
        TextureFormat::Color(format) if format.kind() == ScalarKind::Uint => ("u", "uvec4"),
        _ => ("", "floatBitsToUint"),
    };
    let version = match (descriptor.dimension, gl.version().is_embedded) {
        (CubeArray, true) => "310 es\n#extension GL_EXT_texture_cube_map_array : require",
        (CubeArray, false) => "330\n#extension GL_ARB_texture_cube_map_array : require",
        _ => "300 es",
    };
    format!(
        "#version {version}
        precision highp float;
        uniform highp {prefix}sampler{sampler} source;
        uniform vec3 size;
        uniform float layer, mip;
        out highp uvec4 bits;
        void main() {{
            vec2 uv = gl_FragCoord.xy / size.xy, c = uv * 2.0 - 1.0;
            vec3 faces[6] = vec3[](vec3(1, -c.y, -c.x), vec3(-1, -c.y, c.x), vec3(c.x, 1, c.y),
                vec3(c.x, -1, -c.y), vec3(c.x, -c.y, 1), vec3(-c.x, -c.y, -1));
            bits = {bits}(textureLod(source, {at}, mip));
        }}"
    )
}

fn storage(gl: &glow::Context, format: u32, [width, height]: [i32; 2]) -> glow::Texture {
    unsafe {
        let texture = gl.create_texture().unwrap();
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        gl.tex_storage_2d(glow::TEXTURE_2D, 1, format, width, height);
        gl.bind_texture(glow::TEXTURE_2D, None);
        texture
    }
}

fn framebuffer(gl: &glow::Context, side: u32, image: Texture) -> glow::Framebuffer {
    let point = glow::COLOR_ATTACHMENT0;
    unsafe {
        let framebuffer = gl.create_framebuffer().unwrap();
        gl.bind_framebuffer(side, Some(framebuffer));
        match image {
            Texture::Texture(raw) => {
                gl.framebuffer_texture_2d(side, point, glow::TEXTURE_2D, Some(raw), 0)
            }
            Texture::Renderbuffer(raw) => {
                gl.framebuffer_renderbuffer(side, point, glow::RENDERBUFFER, Some(raw))
            }
        }
        framebuffer
    }
}

pub(super) fn blit(gl: &glow::Context, [from, to]: [Texture; 2], [w, h]: [i32; 2]) {
    let both = [
        framebuffer(gl, glow::READ_FRAMEBUFFER, from),
        framebuffer(gl, glow::DRAW_FRAMEBUFFER, to),
    ];
    unsafe { gl.blit_framebuffer(0, 0, w, h, 0, 0, w, h, glow::COLOR_BUFFER_BIT, glow::NEAREST) };
    both.into_iter().for_each(|framebuffer| unsafe { gl.delete_framebuffer(framebuffer) });
}

impl Looker {
    /// The bits that a shader gets for each texel, mip after mip.
    pub fn look(
        &mut self,
        gl: &glow::Context,
        &HostTexture { raw, descriptor }: &HostTexture,
    ) -> Vec<[u32; 4]> {
        let area = [descriptor.size[0], descriptor.size[1]].map(int);
        let Texture::Texture(texture) = raw else {
            let copy = Texture::Texture(storage(gl, descriptor.format.gl_internal_format(), area));
            blit(gl, [raw, copy], area);
            let seen = self.look(gl, &HostTexture { raw: copy, descriptor });
            crate::delete(gl, copy);
            return seen;
        };
        let program =
            *self.0.entry(shader(gl, &descriptor)).or_insert_with_key(|it| program(gl, it));
        let (target, canvas, mut seen) =
            (descriptor.gl_target(), storage(gl, glow::RGBA32UI, area), Vec::new());
        let framebuffer = framebuffer(gl, glow::FRAMEBUFFER, Texture::Texture(canvas));
        unsafe {
            let (sampler, array) =
                (gl.create_sampler().unwrap(), gl.create_vertex_array().unwrap());
            gl.sampler_parameter_i32(
                sampler,
                glow::TEXTURE_MIN_FILTER,
                int(glow::NEAREST_MIPMAP_NEAREST),
            );
            gl.sampler_parameter_i32(sampler, glow::TEXTURE_MAG_FILTER, int(glow::NEAREST));
            gl.bind_sampler(0, Some(sampler));
            gl.bind_vertex_array(Some(array));
            gl.bind_texture(target, Some(texture));
            let most = gl.get_tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL);
            gl.tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL, int(descriptor.mips - 1));
            gl.use_program(Some(program));
            let uniform = |name| gl.get_uniform_location(program, name);
            for mip in 0..descriptor.mips {
                let size @ [width, height, layers] = descriptor.mip_size(mip);
                gl.viewport(0, 0, int(width), int(height));
                gl.uniform_3_f32_slice(uniform("size").as_ref(), &size.map(|side| side as f32));
                gl.uniform_1_f32(uniform("mip").as_ref(), mip as f32);
                for layer in 0..layers {
                    gl.uniform_1_f32(uniform("layer").as_ref(), layer as f32);
                    gl.draw_arrays(glow::TRIANGLES, 0, 3);
                    let mut texels = vec![[0; 4]; (width * height) as usize];
                    let data =
                        glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut texels)));
                    gl.read_pixels(
                        0,
                        0,
                        int(width),
                        int(height),
                        glow::RGBA_INTEGER,
                        glow::UNSIGNED_INT,
                        data,
                    );
                    seen.extend(texels);
                }
            }
            gl.tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL, most);
            gl.bind_texture(target, None);
            gl.use_program(None);
            gl.delete_vertex_array(array);
            gl.delete_sampler(sampler);
            gl.delete_framebuffer(framebuffer);
            gl.delete_texture(canvas);
            assert_eq!(gl.get_error(), glow::NO_ERROR);
        }
        seen
    }
}
