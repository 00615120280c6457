//! What a texture should hold, kept on the CPU one texel at a time.

use stencilblit::{Aspect, Place, Storage, TextureDescription};

use crate::Span;

#[derive(Clone, Debug)]
pub struct Model {
    description: TextureDescription,
    /// By mip, then layer, row and column. Depth is a float's bits, or 16 bits for `Depth16`.
    pub depth: Vec<Vec<u32>>,
    pub stencil: Vec<Vec<u8>>,
}

impl Model {
    pub fn random(description: &TextureDescription, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let counts =
            || (0..description.mips).map(|mip| description.mip_size(mip).iter().product::<u32>());
        let mut depth = || match description.storage {
            Storage::Depth16 => random.u32(..=0xFFFF),
            // Any normal float up to 1.
            Storage::Depth32F | Storage::Depth32FStencil8 => random.u32(0x0080_0000..=0x3F80_0000),
            _ => random.u32(..=0xFF_FFFF),
        };
        let depth = counts().map(|count| (0..count).map(|_| depth()).collect()).collect();
        let stencil = counts().map(|count| crate::noise(random.u64(..), count as usize)).collect();
        Self { description: *description, depth, stencil }
    }

    fn indices(&self, place: Place, extent: [u32; 3]) -> impl Iterator<Item = usize> + use<> {
        let [width, height, _] = self.description.mip_size(place.mip);
        let [left, top, first] = place.origin;
        texels(extent)
            .map(move |[x, y, z]| (((first + z) * height + top + y) * width + left + x) as usize)
    }

    fn is_stencil(&self, aspect: Aspect) -> bool {
        aspect == Aspect::Stencil || !self.description.format.has_depth()
    }

    pub fn texel_bytes(description: &TextureDescription, aspect: Aspect) -> u32 {
        match description.storage {
            _ if aspect == Aspect::Stencil || !description.format.has_depth() => 1,
            Storage::Depth16 => 2,
            _ => 4,
        }
    }

    /// Each texel's index in its mip, and its bytes in linear memory.
    fn pairs(&self, span: &Span) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> + use<> {
        let size = Self::texel_bytes(&self.description, span.place.aspect) as usize;
        let copied = *span;
        let starts = texels(span.extent)
            .map(move |[x, y, z]| copied.row_start(y as usize, z as usize) + x as usize * size);
        self.indices(span.place, span.extent).zip(starts.map(move |start| start..start + size))
    }

    pub fn write(&mut self, span: &Span, data: &[u8]) {
        let (mip, stencil) = (span.place.mip as usize, self.is_stencil(span.place.aspect));
        for (index, bytes) in self.pairs(span) {
            match stencil {
                true => self.stencil[mip][index] = data[bytes.start],
                false => {
                    self.depth[mip][index] =
                        u16::from_le_bytes(data[bytes].try_into().unwrap()).into()
                }
            }
        }
    }

    pub fn read(&self, span: &Span, data: &mut [u8]) {
        let (mip, stencil) = (span.place.mip as usize, self.is_stencil(span.place.aspect));
        for (index, bytes) in self.pairs(span) {
            let value =
                if stencil { self.stencil[mip][index].into() } else { self.depth[mip][index] };
            data[bytes.clone()].copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
        }
    }

    pub fn copy(&mut self, to: Place, source: &Self, from: Place, extent: [u32; 3]) {
        let (to_mip, from_mip) = (to.mip as usize, from.mip as usize);
        let (aspect, is_packed) = (
            to.aspect,
            self.description.format.has_depth() && self.description.format.has_stencil(),
        );
        for (to, from) in self.indices(to, extent).zip(source.indices(from, extent)) {
            if !(is_packed && aspect == Aspect::Stencil) {
                self.depth[to_mip][to] = source.depth[from_mip][from];
            }
            if !(is_packed && aspect == Aspect::Depth) {
                self.stencil[to_mip][to] = source.stencil[from_mip][from];
            }
        }
    }
}

fn texels([width, height, layers]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..layers).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
