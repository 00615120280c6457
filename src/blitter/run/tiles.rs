//! The tile map of bytes that the CPU can look at. Real stencil data is mostly masks and ids, where
//! most tiles hold one value, and a tile on an edge holds two.
//!
//! As in [`cull`](super::cull), the stencil is cleared once, and each draw then inverts the bits of
//! its write mask in the tiles that need it. Here the clear value and the masks can suit the data:
//! the masks that most tiles want get a draw of their own, and any other is drawn a bit at a time.

use std::ops::Range;

use super::cull::TILE;
use crate::blit::{Plan, Variation};

/// The most tiles that a map can have: a rectangle names two of them in 13 bits each.
pub const MAX_TILES: u32 = 1 << 13;
/// The most draws with several bits in their mask. With the single bits and a clear, that makes 32.
const MAX_WIDE_MASKS: usize = 23;

/// Two of the orders of `tile_map.wgsl`, with the bit to test above them. A draw that has both in a
/// tile inverts where the bit is clear, which is the order with their XOR as its number.
const EVERYWHERE: u8 = 1;
const WHERE_SET: u8 = 2;

/// A box of tiles, by the indices of its corners, and what a draw does there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Rectangle {
    first: u32,
    last: u32,
    order: u8,
}

impl Rectangle {
    /// As `planes.wgsl` reads it.
    fn word(self) -> u32 {
        self.first | self.last << 13 | u32::from(self.order) << 26
    }
}

/// The one rectangle of a draw that inverts everywhere in a layer of `tiles`.
pub fn everywhere(tiles: u32) -> u32 {
    Rectangle { first: 0, last: tiles - 1, order: EVERYWHERE }.word()
}

/// It keeps its memory from one layer to the next.
#[derive(Debug, Default)]
pub struct TileMap {
    /// Row by row, each run of tiles with the same plan.
    runs: Vec<(Range<u32>, Plan)>,
    columns: u32,
    clear: u8,
    /// The write mask of each draw.
    masks: Vec<u8>,
    words: Vec<u32>,
}

impl TileMap {
    /// Maps a layer of `size`, with up to [`MAX_TILES`]. `plan_of` takes a tile's column and row.
    pub fn fill(&mut self, size: [u32; 2], plan_of: impl Fn([u32; 2]) -> Plan) {
        let [columns, rows] = size.map(|side| side.div_ceil(TILE));
        self.columns = columns;
        self.runs.clear();
        let mut clears = [0_u32; 256];
        for index in 0..columns * rows {
            let plan = plan_of([index % columns, index / columns]);
            clears[usize::from(plan.clear_value())] += 1;
            match self.runs.last_mut() {
                Some((tiles, left)) if index % columns > 0 && *left == plan => tiles.end += 1,
                _ => self.runs.push((index..index + 1, plan)),
            }
        }
        self.clear = (0..=u8::MAX).max_by_key(|&value| clears[usize::from(value)]).unwrap_or(0);
        self.choose_masks();
    }

    fn choose_masks(&mut self) {
        let mut wanted = [0_usize; 256];
        for (tiles, plan) in &self.runs {
            inversions(*plan, self.clear)
                .for_each(|(mask, _)| wanted[usize::from(mask)] += tiles.len());
        }
        // What a draw of its own saves: all but one of the mask's bits, in each tile that wants it.
        let saving = |mask: &u8| wanted[usize::from(*mask)] * (mask.count_ones() as usize - 1);
        self.masks.clear();
        self.masks.extend((1..=u8::MAX).filter(|mask| saving(mask) > 0));
        self.masks.sort_unstable_by_key(|mask| std::cmp::Reverse(saving(mask)));
        self.masks.truncate(MAX_WIDE_MASKS);
        self.masks.extend((0..u8::BITS).map(|bit| 1 << bit));
    }

    /// The value that every texel gets first.
    pub fn clear_value(&self) -> u8 {
        self.clear
    }

    /// Gives `draw` the write mask and the rectangles of each draw that has any.
    pub fn each_draw(&mut self, mut draw: impl FnMut(u8, &[u32])) {
        let Self { runs, columns, clear, masks, words } = self;
        let mut has_draw = [false; 256];
        masks.iter().for_each(|&mask| has_draw[usize::from(mask)] = true);
        for &mask in &*masks {
            let is_drawn_here = |&(wanted, _): &(u8, u8)| match has_draw[usize::from(wanted)] {
                true => wanted == mask,
                false => mask.is_power_of_two() && wanted & mask != 0,
            };
            let rectangles = runs.iter().map(|(tiles, plan)| {
                let orders = inversions(*plan, *clear).filter(is_drawn_here);
                let order = orders.fold(0, |both, (_, order)| both ^ order);
                Rectangle { first: tiles.start, last: tiles.end - 1, order }
            });
            words.clear();
            let mut open = None;
            for next in rectangles.filter(|rectangle| rectangle.order != 0) {
                let joined = open.and_then(|open| join(open, next, *columns));
                words.extend(open.filter(|_| joined.is_none()).map(Rectangle::word));
                open = joined.or(Some(next));
            }
            if let Some(last) = open {
                words.push(last.word());
                draw(mask, words);
            }
        }
    }
}

/// The masks to invert in a tile that was cleared to `clear`, each with its order.
fn inversions(plan: Plan, clear: u8) -> impl Iterator<Item = (u8, u8)> {
    let tested = plan.planes().map(|plane| (plane.write_mask, WHERE_SET | plane.test_bit << 2));
    tested.chain([(plan.clear_value() ^ clear, EVERYWHERE)])
}

/// One rectangle for both, if `run` continues `open` to the right or below.
fn join(open: Rectangle, run: Rectangle, columns: u32) -> Option<Rectangle> {
    let is_beside = run.first == open.last + 1 && run.first / columns == open.first / columns;
    let is_below = run.last == open.last + columns && run.first % columns == open.first % columns;
    (open.order == run.order && (is_beside || is_below))
        .then_some(Rectangle { last: run.last, ..open })
}

/// The shortest plan for one tile of an image of `size`, whose rows `row` gives. Noise is settled
/// within a row or two, and a flat area costs one comparison for each row.
pub fn plan<'a>(size: [u32; 2], tile: [u32; 2], row: impl Fn(u32) -> &'a [u8]) -> Plan {
    let [xs, ys] = [0, 1].map(|axis| tile[axis] * TILE..size[axis].min((tile[axis] + 1) * TILE));
    let mut rows = ys.map(|y| &row(y)[xs.start as usize..xs.end as usize]);
    let mut above = rows.next().unwrap_or_default();
    let mut variation = Variation::of(above);
    for row in rows {
        if variation.is_full() {
            break;
        }
        if row != above {
            variation = variation.union(Variation::of(row));
            above = row;
        }
    }
    variation.plan()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the draws as `planes.wgsl` does, and expects the image. Returns each draw's mask and
    /// how many rectangles it has.
    fn draws(size: [u32; 2], mut byte: impl FnMut(u32, u32) -> u8) -> Vec<(u8, usize)> {
        let rows: Vec<Vec<u8>> =
            (0..size[1]).map(|y| (0..size[0]).map(|x| byte(x, y)).collect()).collect();
        let (mut map, mut draws) = (TileMap::default(), Vec::new());
        map.fill(size, |tile| plan(size, tile, |y| &rows[y as usize]));
        let mut stencil = vec![vec![map.clear_value(); size[0] as usize]; size[1] as usize];
        let columns = size[0].div_ceil(TILE);
        map.each_draw(|mask, words| {
            draws.push((mask, words.len()));
            for word in words {
                let [first, last] = [word & 0x1FFF, word >> 13 & 0x1FFF];
                let xs = first % columns * TILE..size[0].min((last % columns + 1) * TILE);
                let ys = first / columns * TILE..size[1].min((last / columns + 1) * TILE);
                for (x, y) in ys.flat_map(|y| xs.clone().map(move |x| (x as usize, y as usize))) {
                    let is_set = rows[y][x] >> (word >> 28) & 1 == 1;
                    if [false, true, is_set, !is_set][(word >> 26 & 3) as usize] {
                        stencil[y][x] ^= mask;
                    }
                }
            }
        });
        assert!(stencil == rows);
        draws
    }

    fn noise(x: u32, y: u32) -> u8 {
        (x * 7 + y * 64).to_le_bytes()[0]
    }

    #[test]
    fn a_flat_image_needs_no_draw_and_noise_one_rectangle_for_each_bit() {
        assert_eq!(draws([300, 200], |_, _| 9), []);
        assert_eq!(draws([300, 200], noise), [1, 2, 4, 8, 16, 32, 64, 128].map(|mask| (mask, 1)));
    }

    #[test]
    fn a_mask_takes_one_draw_whatever_its_two_values() {
        for [inside, outside] in [[255, 0], [0, 255], [0x5A, 0x33], [1, 0]] {
            let square = |x, y| if (100..300).contains(&x) && y > 100 { inside } else { outside };
            let masks: Vec<_> = draws([900, 300], square).into_iter().map(|draw| draw.0).collect();
            assert_eq!(masks, [inside ^ outside]);
        }
    }

    #[test]
    fn one_texel_in_a_late_row_counts() {
        assert_eq!(draws([200, 64], |x, y| 4 * u8::from((x, y) == (199, 63))), [(4, 1)]);
    }

    #[test]
    fn blocks_of_any_values_are_exact_in_at_most_31_draws() {
        let random = &mut fastrand::Rng::with_seed(1);
        let counts = (0..60).map(|_| {
            let values: Vec<u8> = (0..random.usize(1..200)).map(|_| random.u8(..)).collect();
            let (size, side) = ([random.u32(1..500), random.u32(1..300)], random.u32(20..130));
            draws(size, |x, y| values[(x / side * 7 + y / side * 31) as usize % values.len()]).len()
        });
        assert_eq!(counts.max(), Some(31));
    }
}
