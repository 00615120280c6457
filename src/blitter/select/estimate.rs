//! Whether the bit planes would write some host bytes sooner than the chosen route. A mask needs
//! few draws, and noise needs eight. Costs are in hundredths of a draw over the whole image.

use crate::blitter::choice::Choice;
use crate::blitter::route::Route;
use crate::blitter::run::{cull, tiles};
use crate::gl::IS_WEBGL;
use crate::gl::record::Source;
use crate::webgpu::copy::{LinearCopy, Region};

/// What the bit planes cost with no draw at all, for the upload and the clear.
pub const BASE_COST: u32 = 50;
pub const NOISE_COST: u32 = BASE_COST + 800;
/// A draw that keeps every texel of a tile, and so fetches nothing.
const FLAT_COST: u64 = 25;
/// Setting up for draws costs as much as shading this many texels. A browser's queries are slow.
const SETUP_TEXELS: u64 = if IS_WEBGL { 400_000 } else { 4_000 };
/// How many tiles the estimate looks at.
const SAMPLES: u64 = 48;

pub fn cheaper_planes(choice: Choice, copy: &LinearCopy, source: Source) -> Option<Route> {
    let (Some((planes, rival)), Source::Bytes(bytes)) = (choice.planes, source) else {
        return None;
    };
    let is_readable = !copy.region.is_empty() && bytes.len() as u64 >= copy.end;
    (is_readable && cost(copy, bytes) < rival.into()).then_some(planes)
}

/// Looks at every row of some tiles: one from each of equal stretches of all the layers' tiles.
fn cost(copy: &LinearCopy, bytes: &[u8]) -> u64 {
    let (region, size) = (copy.region, copy.region.area());
    let [columns, rows] = size.map(|side| u64::from(side.div_ceil(cull::TILE)));
    let tiles = columns * rows * u64::from(region.size[2]);
    let samples = tiles.min(SAMPLES);
    let (mut tested, mut clears) = (0, [0; 256]);
    for sample in 0..samples {
        // A fixed place in each stretch could fall in the same column every time.
        let [start, end] = [sample, sample + 1].map(|stretch| stretch * tiles / samples);
        let index = start + (sample.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) % (end - start);
        let [x, y, layer] = [index % columns, index / columns % rows, index / columns / rows]
            .map(|number| u32::try_from(number).unwrap_or(0));
        let origin = [region.origin[0], region.origin[1], region.origin[2] + layer];
        let rows = copy.part(Region { origin, ..region }).rows();
        let plan = tiles::plan(size, [x, y], |y| &bytes[rows.row(y)]);
        tested += plan.planes().count() as u64;
        clears[usize::from(plan.clear_value())] += 1;
    }
    // The clear takes care of the most common value.
    let flat = samples - clears.into_iter().max().unwrap_or(0);
    u64::from(BASE_COST)
        + (100 * tested + FLAT_COST * flat) / samples
        + 100 * SETUP_TEXELS / region.texels()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Aspect, DepthStencilFormat, Layout, Target, TextureDescription};

    /// The cost of noise, in which the texels that `is_flat` picks by column, row and layer are 0.
    fn cost_of(is_flat: impl Fn([usize; 3]) -> bool) -> u64 {
        let size = [512, 512, 8];
        let texture = TextureDescription::new(Target::D2Array, DepthStencilFormat::Stencil8, size);
        let copy = LinearCopy::new(&texture, Aspect::Stencil.into(), Layout::new(512, 512), size);
        let random = &mut fastrand::Rng::with_seed(1);
        let byte =
            |at: usize| u8::from(!is_flat([at % 512, at / 512 % 512, at >> 18])) * random.u8(..);
        cost(&copy.unwrap(), &(0..8 << 18).map(byte).collect::<Vec<_>>())
    }

    #[test]
    fn every_layer_row_and_column_counts() {
        let noise = u64::from(NOISE_COST);
        assert_eq!([cost_of(|_| false), cost_of(|[_, y, _]| y % 8 == 0)], [noise; 2]);
        assert_eq!(cost_of(|[.., layer]| layer == 0), noise - 100);
        assert_eq!(cost_of(|_| true), BASE_COST.into());
        for column in 0..8 {
            let cost = cost_of(|[x, ..]| x / 64 == column);
            assert!((noise - 200..noise).contains(&cost), "{column}: {cost}");
        }
    }
}
