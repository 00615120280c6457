//! A range of the data buffer that a draw reads as read-only storage: how it is made up, its WGSL, and
//! what that WGSL gives.

use stencilblit::pipeline::{BindingResource, BufferUsages, HostBuffer, Stage};

use crate::model::bounds::Bounds;
use crate::model::plan::Plan;
use crate::model::texture::Texel;
use crate::model::world::{DATA_BYTES, World};

#[derive(Clone, Copy, Debug)]
pub struct Stored {
    pub stage: Stage,
    /// In bytes.
    pub offset: u32,
    pub words: u32,
    /// The word that the vertex stage reads, and the first pixel. It may lie past the range.
    pub index: u32,
}

impl Stored {
    pub const BINDING: u32 = 4;
    pub const WGSL: &str = include_str!("stored.wgsl");

    pub fn any(plan: &mut Plan) -> Self {
        let all = u32::try_from(DATA_BYTES).unwrap();
        // Copies to the buffer land near its start.
        let offset = if plan.random.bool() { 0 } else { 256 * plan.random.u32(..all / 256) };
        let words = plan.random.u32(1..=(all - offset) / 4) >> plan.random.u32(..6) | 1;
        let words = words.min((all - offset) / 4);
        let stage = plan.pick([Stage::Vertex, Stage::Fragment]).unwrap();
        Self { stage, offset, words, index: plan.random.u32(..words.min(40) + 2) }
    }

    pub fn entry_points(self) -> [&'static str; 2] {
        match self.stage {
            Stage::Vertex => ["place_stored", "paint_given"],
            _ => ["place", "paint_stored"],
        }
    }

    pub fn resource(self, world: &World<'_>) -> BindingResource {
        let buffer = HostBuffer::new(world.data_buffer, DATA_BYTES as u64, BufferUsages::STORAGE);
        BindingResource::Buffer {
            buffer,
            offset: self.offset.into(),
            size: (4 * self.words).into(),
        }
    }

    /// What the shaders get at a pixel of the pass.
    pub fn read(self, world: &World<'_>, [x, y]: [u32; 2]) -> Texel {
        let index = match self.stage {
            Stage::Vertex => self.index.min(self.words - 1),
            _ => (self.index + x + 19 * y) % self.words,
        };
        let bytes = &world.data[(self.offset + 4 * index) as usize..];
        let any = Bounds { low: 0.0, high: 255.0 };
        std::array::from_fn(|channel| bytes[channel].map_or(any, Bounds::exactly))
    }
}
