//! A colour texture that raw GL has made and filled, and the bytes that it should hold.

use std::fmt;
use std::ops::Range;

use stencilblit::glow::{self, CompressedPixelUnpackData, HasContext, PixelUnpackData};
use stencilblit::{
    ColorFormat, HostTexture, Layout, Place, Texture, TextureDescriptor, TextureFormat,
};

use crate::{Span, int};

#[derive(Clone)]
pub struct ColorSubject {
    pub host: HostTexture,
    pub format: ColorFormat,
    /// WebGPU's bytes of each mip, in tight rows.
    pub mips: Vec<Vec<u8>>,
}

impl fmt::Debug for ColorSubject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TextureDescriptor { size, dimension, .. } = self.host.descriptor;
        write!(out, "{} {dimension:?} {size:?} {:?}", self.format, self.host.raw)
    }
}

fn color_of(descriptor: &TextureDescriptor) -> ColorFormat {
    let TextureFormat::Color(format) = descriptor.format else { panic!("it has no colour") };
    format
}

/// The blocks across, down and deep that `texels` take.
fn blocks(format: ColorFormat, [width, height, depth]: [u32; 3]) -> [usize; 3] {
    let [across, down] = format.block();
    [width.div_ceil(across), height.div_ceil(down), depth].map(|count| count as usize)
}

impl ColorSubject {
    pub fn random(
        gl: &glow::Context,
        descriptor: TextureDescriptor,
        mutable: bool,
        seed: u64,
    ) -> Self {
        let format = color_of(&descriptor);
        let count = |mip| blocks(format, descriptor.mip_size(mip)).iter().product();
        let mips = (0..descriptor.mips)
            .map(|mip| super::texels(format, seed << 8 | u64::from(mip), count(mip)));
        Self::holding(gl, descriptor, mutable, mips.collect())
    }

    pub fn holding(
        gl: &glow::Context,
        descriptor: TextureDescriptor,
        mutable: bool,
        mips: Vec<Vec<u8>>,
    ) -> Self {
        let (format, target) = (color_of(&descriptor), descriptor.gl_target());
        let (internal, [layout, kind]) =
            (descriptor.format.gl_internal_format(), format.gl_transfer());
        let is_flat = matches!(target, glow::TEXTURE_2D | glow::TEXTURE_CUBE_MAP);
        let raw = unsafe { gl.create_texture() }.unwrap();
        unsafe {
            gl.bind_texture(target, Some(raw));
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            let ([w, h, d], count) = (descriptor.size.map(int), int(descriptor.mips));
            match (mutable && !format.is_compressed(), is_flat) {
                (false, true) => gl.tex_storage_2d(target, count, internal, w, h),
                (false, false) => gl.tex_storage_3d(target, count, internal, w, h, d),
                (true, _) => {}
            }
        }
        for (mip, bytes) in (0..).zip(&mips) {
            // A browser wants each pixel type aligned.
            let mut words = vec![0_u32; bytes.len().div_ceil(4)];
            let stored = &mut bytemuck::cast_slice_mut(&mut words)[..bytes.len()];
            stored.copy_from_slice(bytes);
            if format.name().starts_with("bgra") {
                stored.chunks_mut(4).for_each(|texel: &mut [u8]| texel.swap(0, 2));
            }
            let ([w, h, d], mip) = (descriptor.mip_size(mip).map(int), int(mip));
            let (faces, first) = if target == glow::TEXTURE_CUBE_MAP {
                (6, glow::TEXTURE_CUBE_MAP_POSITIVE_X)
            } else {
                (1, target)
            };
            for (to, bytes) in (first..).zip(stored.chunks(bytes.len() / faces)) {
                let (texels, blocks) =
                    (PixelUnpackData::Slice(Some(bytes)), CompressedPixelUnpackData::Slice(bytes));
                unsafe {
                    match (format.is_compressed(), mutable, is_flat) {
                        (true, _, true) => {
                            gl.compressed_tex_sub_image_2d(to, mip, 0, 0, w, h, internal, blocks)
                        }
                        (true, _, false) => gl.compressed_tex_sub_image_3d(
                            to, mip, 0, 0, 0, w, h, d, internal, blocks,
                        ),
                        (_, true, true) => {
                            gl.tex_image_2d(to, mip, int(internal), w, h, 0, layout, kind, texels)
                        }
                        (_, true, false) => gl.tex_image_3d(
                            to,
                            mip,
                            int(internal),
                            w,
                            h,
                            d,
                            0,
                            layout,
                            kind,
                            texels,
                        ),
                        (_, false, true) => {
                            gl.tex_sub_image_2d(to, mip, 0, 0, w, h, layout, kind, texels)
                        }
                        (_, false, false) => {
                            gl.tex_sub_image_3d(to, mip, 0, 0, 0, w, h, d, layout, kind, texels)
                        }
                    }
                }
            }
        }
        unsafe {
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 4);
            gl.bind_texture(target, None);
            assert_eq!(gl.get_error(), glow::NO_ERROR, "{descriptor:?}");
        }
        Self { host: HostTexture { raw: Texture::Texture(raw), descriptor }, format, mips }
    }

    /// The same texels in a renderbuffer, in place of this 2D texture with one mip.
    pub fn into_renderbuffer(mut self, gl: &glow::Context) -> Self {
        let (descriptor, target) = (self.host.descriptor, glow::RENDERBUFFER);
        let [width, height, _] = descriptor.size.map(int);
        let raw = unsafe { gl.create_renderbuffer() }.unwrap();
        unsafe {
            gl.bind_renderbuffer(target, Some(raw));
            gl.renderbuffer_storage(target, descriptor.format.gl_internal_format(), width, height);
            gl.bind_renderbuffer(target, None);
        }
        let texture = std::mem::replace(&mut self.host.raw, Texture::Renderbuffer(raw));
        super::look::blit(gl, [texture, self.host.raw], [width, height]);
        crate::delete(gl, texture);
        self
    }

    /// A box in tight rows.
    pub fn span(&self, place: Place, extent: [u32; 3]) -> Span {
        let [across, down, _] =
            blocks(self.format, extent).map(|count| u32::try_from(count).unwrap());
        Span { place, layout: Layout::new(across * self.format.size(), down), extent }
    }

    /// All of a mip, in tight rows.
    pub fn whole(&self, mip: u32) -> Span {
        self.span(Place { mip, ..Place::default() }, self.host.descriptor.physical_mip_size(mip))
    }

    /// Where each row of a span lies in its mip's bytes, and in linear memory.
    pub fn rows(&self, span: &Span) -> Vec<(Range<usize>, Range<usize>)> {
        let sizes = [span.place.origin, span.extent, self.host.descriptor.mip_size(span.place.mip)];
        let [[x, y, z], [width, height, depth], [across, down, _]] =
            sizes.map(|texels| blocks(self.format, texels));
        let size = self.format.size() as usize;
        let row = |(row, layer)| {
            let (own, linear) =
                ((((z + layer) * down + y + row) * across + x) * size, span.row_start(row, layer));
            (own..own + width * size, linear..linear + width * size)
        };
        (0..depth).flat_map(|layer| (0..height).map(move |row| (row, layer))).map(row).collect()
    }
}
