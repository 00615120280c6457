//! The vertices and indices that all draws take their primitives from.

use stencilblit::pipeline::IndexFormat;

pub const VERTICES: u32 = 64;
pub const INDICES: u32 = 96;
/// No index is as large, so that there is room for a base vertex.
pub const INDEXED_VERTICES: u16 = 40;

#[derive(Clone, Copy)]
pub struct Vertex {
    /// In clip space.
    pub position: [f32; 2],
    pub color: [u8; 4],
}

pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u16>,
}

impl Mesh {
    pub fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        // Neighbours lie on different sides of the middle, so that most triangles cover something.
        let vertex = |index: u32| {
            let angle = 2.1 * (index as f32 + random.f32());
            let distance = random.choice([0.9, 1.5, 4.0]).unwrap() * (0.7 + random.f32());
            let position = [angle.cos(), angle.sin()].map(|side| side * distance);
            Vertex { position, color: random.u32(..).to_le_bytes() }
        };
        let vertices = (0..VERTICES).map(vertex).collect();
        Self { vertices, indices: (0..INDICES).map(|_| random.u16(..INDEXED_VERTICES)).collect() }
    }

    /// A `float32x2` and a `unorm8x4` for each vertex.
    pub fn vertex_bytes(&self) -> Vec<u8> {
        let words = |Vertex { position: [x, y], color }| [x.to_le_bytes(), y.to_le_bytes(), color];
        self.vertices.iter().copied().flat_map(words).flatten().collect()
    }

    /// The indices in 16 bits, and then again in 32.
    pub fn index_bytes(&self) -> Vec<u8> {
        let long = self.indices.iter().flat_map(|&index| u32::from(index).to_le_bytes());
        self.indices.iter().flat_map(|index| index.to_le_bytes()).chain(long).collect()
    }

    /// Where the index number `first` is in [`index_bytes`](Self::index_bytes).
    pub fn offset(format: IndexFormat, first: u32) -> u64 {
        u64::from(if format == IndexFormat::Uint16 { 2 * first } else { 2 * INDICES + 4 * first })
    }
}
