//! A texture, with what each of its images should hold.

use std::collections::BTreeMap;
use std::ops::Range;

use wgpu::{BufferUsages, TextureAspect, TextureFormat, TextureViewDimension};

use crate::draws::{Draws, Image, ramp};
use crate::gpu::{COPYABLE, Padded};

/// A kind of texture, and the part of it that the tests copy.
#[derive(Clone, Debug)]
pub struct Shape {
    pub dimension: TextureViewDimension,
    pub size: [u32; 3],
    pub mips: u32,
    pub mip: u32,
    pub layers: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub enum Upload {
    WriteTexture,
    FromBuffer,
    /// Without `glBufferStorage`, wgpu keeps such a buffer in host memory.
    FromMappableBuffer,
    /// WebGL keeps such a buffer out of pixel transfers.
    FromIndexBuffer,
}

#[derive(Clone)]
enum Depth {
    Ramp {
        seed: u32,
    },
    /// The bytes that were written to `Depth16Unorm`.
    Bytes(Vec<u8>),
}

#[derive(Clone)]
struct Contents {
    depth: Depth,
    stencil: Vec<u8>,
}

pub struct Tracked<'a> {
    draws: &'a Draws<'a>,
    shape: Shape,
    texture: wgpu::Texture,
    /// By mip and layer.
    expected: BTreeMap<(u32, u32), Contents>,
}

impl<'a> Tracked<'a> {
    /// A texture that nothing has written, and so must read as zeros.
    pub fn new(draws: &'a Draws<'a>, shape: &Shape) -> Self {
        let texture = match draws.samples {
            1 => draws.gpu.texture(draws.format, shape.size, shape.mips, shape.dimension),
            samples => draws.gpu.multisampled(draws.format, shape.size, samples, COPYABLE),
        };
        let mut new = Self { draws, shape: shape.clone(), texture, expected: BTreeMap::new() };
        new.images().for_each(|at| new.expect_drawn(at, 0, 0));
        new
    }

    /// A texture with other depth and stencil in every image.
    pub fn filled(draws: &'a Draws<'a>, shape: &Shape, first_seed: u8) -> Self {
        let mut filled = Self::new(draws, shape);
        for (at, seed) in filled.images().zip(first_seed..) {
            draws.fill(filled.image(at), seed.into(), seed);
            filled.expect_drawn(at, seed.into(), seed);
        }
        filled
    }

    /// Discards every image. GL's memory keeps its old values, but they must read as zeros.
    pub fn discard(&mut self) {
        for at in self.images() {
            self.draws.discard(self.image(at));
            self.expect_drawn(at, 0, 0);
        }
    }

    /// Writes noise to the aspect that WebGPU lets a program write, if the format has one.
    pub fn write(&mut self, upload: Upload) {
        let (aspect, texel_bytes) = match self.draws.format {
            TextureFormat::Depth16Unorm => (TextureAspect::DepthOnly, 2),
            format if format.has_stencil_aspect() => (TextureAspect::StencilOnly, 1),
            _ => return,
        };
        let (mip, mut noise, mut texels) = (self.shape.mip, fastrand::Rng::with_seed(7), vec![]);
        for layer in self.shape.layers.clone() {
            let contents = self.expected.get_mut(&(mip, layer)).unwrap();
            let mut bytes = vec![0; contents.stencil.len() * texel_bytes as usize];
            noise.fill(&mut bytes);
            texels.extend(&bytes);
            match aspect {
                TextureAspect::DepthOnly => contents.depth = Depth::Bytes(bytes),
                _ => contents.stencil = bytes,
            }
        }

        let (gpu, (to, size)) = (self.draws.gpu, self.part(mip, &self.shape.layers, aspect));
        let usage = match upload {
            Upload::WriteTexture => {
                let padded = Padded::new(size, texel_bytes, 1);
                return gpu.queue.write_texture(to, &padded.spread(&texels), padded.layout, size);
            }
            Upload::FromBuffer => BufferUsages::COPY_SRC,
            Upload::FromMappableBuffer => BufferUsages::COPY_SRC | BufferUsages::MAP_WRITE,
            Upload::FromIndexBuffer => BufferUsages::COPY_SRC | BufferUsages::INDEX,
        };
        let padded = Padded::new(size, texel_bytes, 256);
        let buffer = &gpu.buffer(&padded.spread(&texels), usage);
        let from = wgpu::TexelCopyBufferInfo { buffer, layout: padded.layout };
        gpu.submit(|encoder| encoder.copy_buffer_to_texture(from, to, size));
    }

    /// Copies the shape's part of `source`, or else of this texture, to `mip` from `first_layer` on.
    pub fn copy(&mut self, source: Option<&Self>, mip: u32, first_layer: u32) {
        let source = source.unwrap_or(self);
        let Shape { mip: source_mip, layers, .. } = source.shape.clone();
        let (from, size) = source.part(source_mip, &layers, TextureAspect::All);
        let (to, _) = self.part(mip, &(first_layer..first_layer), TextureAspect::All);
        self.draws.gpu.submit(|encoder| encoder.copy_texture_to_texture(from, to, size));
        let copied: Vec<_> =
            layers.map(|layer| source.expected[&(source_mip, layer)].clone()).collect();
        self.expected.extend((first_layer..).map(|layer| (mip, layer)).zip(copied));
    }

    /// Checks every aspect that WebGPU can copy to a buffer, with one copy for each mip.
    pub fn check_by_copying(&self) {
        self.check_by_copying_to(BufferUsages::MAP_READ);
    }

    /// The same through buffers of `usage`.
    pub fn check_by_copying_to(&self, usage: BufferUsages) {
        for mip in 0..self.shape.mips {
            let read = |aspect| {
                let (from, size) = self.part(mip, &(0..self.shape.size[2]), aspect);
                self.draws.gpu.read(from, size, usage)
            };
            let layers = || self.expected.range((mip, 0)..(mip + 1, 0)).map(|(_, each)| each);
            if self.draws.format.has_stencil_aspect() {
                let stencil = layers().flat_map(|layer| &layer.stencil);
                assert!(stencil.eq(&read(TextureAspect::StencilOnly)), "stencil of mip {mip}");
            }
            let format = self.draws.format;
            if format.has_depth_aspect()
                && format.block_copy_size(Some(TextureAspect::DepthOnly)).is_some()
            {
                let depth = layers().flat_map(|layer| self.depth_bytes(mip, &layer.depth));
                assert!(depth.eq(read(TextureAspect::DepthOnly)), "depth of mip {mip}");
            }
        }
    }

    /// Checks every image with the depth test and the stencil test.
    pub fn check_by_drawing(&self) {
        for (&at, Contents { depth, stencil }) in &self.expected {
            if self.draws.format.has_stencil_aspect() {
                assert!(self.draws.stencil(self.image(at)) == *stencil, "stencil of {at:?}");
            }
            if let (Depth::Ramp { seed }, true) = (depth, self.draws.format.has_depth_aspect()) {
                assert!(self.draws.has_depth(self.image(at), *seed), "depth of {at:?}");
            }
        }
    }

    /// Writes the bytes of a ramp to `Depth16Unorm`, so that the depth test can check them.
    pub fn write_ramp(&mut self, seed: u32) {
        let (mip, depth) = (self.shape.mip, Depth::Ramp { seed });
        let texels = self.depth_bytes(mip, &depth).repeat(self.shape.layers.len());
        let (to, size) = self.part(mip, &self.shape.layers, TextureAspect::DepthOnly);
        let padded = Padded::new(size, 2, 1);
        self.draws.gpu.queue.write_texture(to, &padded.spread(&texels), padded.layout, size);
        for layer in self.shape.layers.clone() {
            self.expected.get_mut(&(mip, layer)).unwrap().depth = depth.clone();
        }
    }

    fn depth_bytes(&self, mip: u32, depth: &Depth) -> Vec<u8> {
        let seed = match depth {
            Depth::Bytes(bytes) => return bytes.clone(),
            Depth::Ramp { seed } => *seed,
        };
        let wgpu::Extent3d { width, height, .. } = self.mip_size(mip);
        let values = (0..height).flat_map(|y| (0..width).map(move |x| ramp(seed, x, y)));
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "0 to 65535")]
        let unorm = |value: f32| (value * 65535.0).round() as u16;
        match self.draws.format {
            TextureFormat::Depth16Unorm => values.map(unorm).flat_map(u16::to_le_bytes).collect(),
            _ => values.flat_map(f32::to_le_bytes).collect(),
        }
    }

    fn expect_drawn(&mut self, at: (u32, u32), seed: u32, stencil: u8) {
        let size = self.mip_size(at.0);
        let stencil = vec![stencil; (size.width * size.height) as usize];
        self.expected.insert(at, Contents { depth: Depth::Ramp { seed }, stencil });
    }

    fn images(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let layers = self.shape.size[2];
        (0..self.shape.mips).flat_map(move |mip| (0..layers).map(move |layer| (mip, layer)))
    }

    fn image(&self, (mip, layer): (u32, u32)) -> Image<'_> {
        Image { texture: &self.texture, mip, layer }
    }

    fn mip_size(&self, mip: u32) -> wgpu::Extent3d {
        self.texture.size().mip_level_size(mip, self.texture.dimension())
    }

    fn part(
        &self,
        mip_level: u32,
        layers: &Range<u32>,
        aspect: TextureAspect,
    ) -> (wgpu::TexelCopyTextureInfo<'_>, wgpu::Extent3d) {
        let origin = wgpu::Origin3d { x: 0, y: 0, z: layers.start };
        let depth_or_array_layers = layers.end - layers.start;
        (
            wgpu::TexelCopyTextureInfo { texture: &self.texture, mip_level, origin, aspect },
            wgpu::Extent3d { depth_or_array_layers, ..self.mip_size(mip_level) },
        )
    }
}
