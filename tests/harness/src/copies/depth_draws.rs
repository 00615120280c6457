//! Fills and reads a 16-bit depth renderbuffer by drawing. Firefox can blit neither way.

use stencilblit::glow::{self, HasContext, PixelPackData, PixelUnpackData};
use stencilblit::{Storage, Target, Texture, TextureDescription};

use crate::gl_objects::{attach, int, nearest, program};

const DEPTH_FROM_TEXTURE: &str = "#version 300 es
uniform highp sampler2D depths;
out lowp vec4 colour;
void main() {
    gl_FragDepth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).x / 65535.0;
    colour = vec4(1);
}";

pub fn is_needed(description: &TextureDescription) -> bool {
    let TextureDescription { target, storage, samples, .. } = *description;
    cfg!(target_family = "wasm")
        && (target, storage, samples) == (Target::Renderbuffer, Storage::Depth16, 1)
}

pub fn fill(
    gl: &glow::Context,
    texture: Texture,
    description: &TextureDescription,
    values: &[u32],
) {
    with_draws(gl, texture, description, |draw| {
        draw(glow::ALWAYS, values.iter().map(|&value| value as f32).collect());
    });
}

/// Finds every texel's value at once, from its top bit down.
pub fn read(gl: &glow::Context, texture: Texture, description: &TextureDescription) -> Vec<u32> {
    let mut values = vec![0_u32; (description.size[0] * description.size[1]) as usize];
    with_draws(gl, texture, description, |draw| {
        for bit in (0..16).rev().map(|shift| 1 << shift) {
            let passed = draw(
                glow::LEQUAL,
                values.iter().map(|value| (value | bit) as f32 - 0.25).collect(),
            );
            values
                .iter_mut()
                .zip(passed)
                .filter(|(_, passed)| *passed)
                .for_each(|(value, _)| *value |= bit);
        }
    });
    values
}

/// Lends a function that draws these depths under a depth test, and says which texels passed. Only
/// `ALWAYS` writes depth.
fn with_draws(
    gl: &glow::Context,
    texture: Texture,
    description: &TextureDescription,
    work: impl FnOnce(&dyn Fn(u32, Vec<f32>) -> Vec<bool>),
) {
    let ([width, height, _], flat) = (description.size.map(int), glow::TEXTURE_2D);
    unsafe {
        let framebuffer = attach(gl, glow::FRAMEBUFFER, texture, description, [0, 0]);
        let (shader, vertex_array) =
            (program(gl, DEPTH_FROM_TEXTURE), gl.create_vertex_array().unwrap());
        let [colour, depths] = [glow::RGBA8, glow::R32F].map(|format| {
            let texture = gl.create_texture().unwrap();
            gl.bind_texture(flat, Some(texture));
            gl.tex_storage_2d(flat, 1, format, width, height);
            nearest(gl, flat);
            texture
        });
        gl.framebuffer_texture_2d(
            glow::FRAMEBUFFER,
            glow::COLOR_ATTACHMENT0,
            flat,
            Some(colour),
            0,
        );
        gl.use_program(Some(shader));
        gl.bind_vertex_array(Some(vertex_array));
        gl.viewport(0, 0, width, height);
        gl.enable(glow::DEPTH_TEST);
        work(&|test, values| {
            let data = PixelUnpackData::Slice(Some(bytemuck::cast_slice(&values)));
            gl.tex_sub_image_2d(flat, 0, 0, 0, width, height, glow::RED, glow::FLOAT, data);
            gl.depth_func(test);
            gl.depth_mask(test == glow::ALWAYS);
            gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            let mut pixels = vec![0; values.len() * 4];
            gl.read_pixels(
                0,
                0,
                width,
                height,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                PixelPackData::Slice(Some(&mut pixels)),
            );
            pixels.into_iter().step_by(4).map(|red| red != 0).collect()
        });
        gl.disable(glow::DEPTH_TEST);
        gl.depth_func(glow::LESS);
        gl.depth_mask(true);
        gl.use_program(None);
        gl.delete_program(shader);
        gl.delete_vertex_array(vertex_array);
        gl.delete_framebuffer(framebuffer);
        [colour, depths].into_iter().for_each(|texture| gl.delete_texture(texture));
    }
}
