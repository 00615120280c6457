//! A chosen route, with what it needs beside it.

use std::sync::{Arc, OnceLock};

use super::Entry;
use crate::blit::Variation;
use crate::blitter::error::Unsupported;
use crate::blitter::handles::Source;
use crate::blitter::record::run::{CopyFn, ReadFn, WriteFn};
use crate::blitter::route::Operation;
use crate::copy::LinearCopy;
use crate::gl::IS_WEBGL;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReadChoice {
    pub entry: Entry<ReadFn>,
    /// How the route copies to scratch, where it must. The two were checked together. With none,
    /// it can read only what it can read in place.
    pub snapshot: Option<Entry<CopyFn>>,
}

impl ReadChoice {
    pub fn snapshot(&self) -> CopyFn {
        let refuse: CopyFn = |_, copy, _, _| {
            let (operation, storage) = (Operation::CopyTexture, copy.source.texture.storage);
            Err(Unsupported::NoRoute { operation, storage }.into())
        };
        self.snapshot.map_or(refuse, |entry| entry.run)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopyChoice {
    /// The routes to check, in order.
    pub candidates: Vec<Entry<CopyFn>>,
    /// The first that was right, once they have been checked. Clones share it.
    pub verdict: Arc<OnceLock<Option<Entry<CopyFn>>>>,
}

impl CopyChoice {
    /// The route that was found right, or until then the first that will be checked.
    pub fn expected(&self) -> Option<Entry<CopyFn>> {
        self.verdict.get().copied().unwrap_or(self.candidates.first().copied())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriteChoice {
    pub entry: Entry<WriteFn>,
    /// A bit-plane route for host bytes, and what `entry` costs in hundredths of one of its draws.
    pub planes: Option<(Entry<WriteFn>, u32)>,
}

/// What the bit planes cost with no draw at all, for the upload and the clear, in the same unit.
pub const PLANES_BASE_COST: u32 = 50;
/// Setting up for draws costs as much as shading this many texels. A browser's queries are slow.
const SETUP_TEXELS: u64 = if IS_WEBGL { 400_000 } else { 4_000 };
/// The estimate looks at up to this many tiles each way, of this side.
const SAMPLES: u32 = 6;
const TILE: u32 = 64;

impl WriteChoice {
    /// The faster route for this data. A mask needs few draws, and noise needs eight.
    pub fn for_data(&self, copy: &LinearCopy, source: Source) -> Entry<WriteFn> {
        match (self.planes, source) {
            (Some((planes, cost)), Source::Bytes(bytes))
                if !copy.region.is_empty()
                    && bytes.len() as u64 >= copy.end
                    && planes_cost(copy, bytes) < cost.into() =>
            {
                planes
            }
            _ => self.entry,
        }
    }
}

/// Estimates the cost of the bit planes from a grid of tiles of the first layer.
fn planes_cost(copy: &LinearCopy, bytes: &[u8]) -> u64 {
    let (rows, [width, height]) = (copy.rows(), copy.region.area());
    let spans = |side: u32| {
        let (tiles, count) = (side.div_ceil(TILE), side.div_ceil(TILE).min(SAMPLES));
        let starts = (0..count).map(move |index| (2 * index + 1) * tiles / (2 * count) * TILE);
        starts.map(move |start| start..side.min(start + TILE))
    };
    let (mut draws, mut tiles) = (0, 0);
    for (ys, xs) in spans(height).flat_map(|ys| spans(width).map(move |xs| (ys.clone(), xs))) {
        let row = |y| Variation::of(&bytes[rows.row(y)][xs.start as usize..xs.end as usize]);
        let tile = ys.step_by(8).map(row).reduce(Variation::union);
        draws += tile.map_or(0, |tile| tile.plan().planes().count() as u64);
        tiles += 1;
    }
    let texels: u64 = copy.region.size.into_iter().map(u64::from).product();
    u64::from(PLANES_BASE_COST) + 100 * draws / tiles + 100 * SETUP_TEXELS / texels
}
