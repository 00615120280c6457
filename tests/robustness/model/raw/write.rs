//! The host's writes to images. Each also tells the model what it wrote.

use anyhow::Result;
use fastrand::Rng;
use harness::int;
use stencilblit::Aspect;
use stencilblit::glow::{self, HasContext, PixelUnpackData};
use stencilblit::pipeline::HostTexture;

use super::Host;
use super::textures::{flat_target, gl_format};
use crate::model::bounds::Bounds;
use crate::model::contents::Contents;
use crate::model::texture::Image;

impl Host<'_> {
    /// Gives one aspect of an image contents that no other image has.
    pub fn fill(
        &self,
        image: Image,
        host: HostTexture,
        aspect: Aspect,
        contents: &mut Contents,
    ) -> Result<()> {
        let (texture, [width, height]) = (image.texture, image.area());
        let seed = u64::from(texture.id << 16 | image.mip << 8 | image.layer);
        if texture.color().is_some() && !texture.is_multisampled() {
            self.upload(image, host, [0, 0, width, height], seed, contents);
            return Ok(());
        }
        self.tidy();
        let paint = || self.paint_stripes(image, aspect, seed, contents);
        self.showing_all(texture, host, || self.attached((image, host), None, paint))
    }

    /// Uploads noise to a rectangle of a colour image.
    pub fn upload(
        &self,
        image: Image,
        host: HostTexture,
        rectangle: [u32; 4],
        seed: u64,
        contents: &mut Contents,
    ) {
        let (mut random, mut bytes) = (Rng::with_seed(seed), Vec::new());
        let ([_, format, ty], [left, top, width, height]) = (gl_format(image.texture), rectangle);
        for pixel in (top..top + height).flat_map(|y| (left..left + width).map(move |x| [x, y])) {
            for channel in image.texture.channels(Aspect::All) {
                // Sixteen-bit floats hold each 256th exactly.
                let (byte, is_float) = (random.u8(..), ty == glow::FLOAT);
                let float = f32::from(byte) / 256.0;
                bytes.extend(if is_float { float.to_le_bytes().to_vec() } else { vec![byte] });
                contents.at_mut(pixel)[0][channel] =
                    Bounds::exactly(if is_float { float * 255.0 } else { byte.into() });
            }
        }
        self.tidy();
        self.bind(image.texture, host);
        let ([x, y, width, height], [mip, z]) =
            (rectangle.map(int), [image.mip, image.layer].map(int));
        let (gl, data) = (self.gl, PixelUnpackData::Slice(Some(&bytes)));
        match flat_target(image) {
            Ok(face) => unsafe {
                gl.tex_sub_image_2d(face, mip, x, y, width, height, format, ty, data)
            },
            Err(target) => unsafe {
                gl.tex_sub_image_3d(target, mip, x, y, z, width, height, 1, format, ty, data)
            },
        }
    }

    /// Draws three sets of stripes into the bound framebuffer, for what takes no upload everywhere.
    fn paint_stripes(&self, image: Image, aspect: Aspect, seed: u64, contents: &mut Contents) {
        let (gl, mut random) = (self.gl, Rng::with_seed(seed));
        for stripe in 0..3 {
            let (depth, stencil) = (random.f32(), random.u8(..));
            // sRGB leaves these two values as they are.
            let color = [(); 4].map(|()| if random.bool() { 255.0 } else { 0.0 });
            let texel = match aspect {
                Aspect::All => color.map(Bounds::exactly),
                Aspect::Depth => unsafe {
                    gl.enable(glow::DEPTH_TEST);
                    gl.depth_func(glow::ALWAYS);
                    [Bounds::exactly(255.0 * depth).widen(0.05); 4]
                },
                Aspect::Stencil => unsafe {
                    gl.enable(glow::STENCIL_TEST);
                    gl.stencil_func(glow::ALWAYS, stencil.into(), 0xFF);
                    gl.stencil_op(glow::KEEP, glow::KEEP, glow::REPLACE);
                    [Bounds::exactly(stencil); 4]
                },
            };
            self.draw(image.area(), color, (depth, 1), Some(stripe));
            for pixel in contents.pixels().filter(|[x, y]| (x + 2 * y) % 3 == stripe) {
                let channels = image.texture.channels(aspect);
                for sample in contents.at_mut(pixel) {
                    sample[channels.clone()].copy_from_slice(&texel[channels.clone()]);
                }
            }
        }
    }
}
