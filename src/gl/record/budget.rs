//! How large a piece of a copy can be, so that the scratch that it uses stays within the budget.

use super::Slot;

/// Enough for a few texels each way; a tiny budget is slow but right.
pub const LEAST_BYTES: u64 = 16 << 10;
/// Using no more than this keeps every offset into scratch within a `GLint`.
const MOST_BYTES: u64 = 1 << 30;

/// The scratch that a route uses for one copy. `None` stands for a slot that this copy does without.
pub type Slots<'a> = &'a [Option<Slot>];

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub bytes: u64,
    max_side: u32,
}

impl Budget {
    pub fn new(bytes: u64, max_side: u32) -> Self {
        Self { bytes: bytes.clamp(LEAST_BYTES, MOST_BYTES), max_side }
    }

    /// The share for repacking rows, which any transfer may turn out to need. It leaves a little for
    /// our own lists, and for the word by which each buffer is larger than asked.
    pub fn repacking_bytes(self) -> u32 {
        u32::try_from(self.bytes / 8 - self.bytes / 512).unwrap_or(u32::MAX)
    }

    pub fn holds(self, slots: Slots, tile: [u32; 2]) -> bool {
        let bytes: u64 = slots.iter().flatten().map(|slot| slot.bytes(tile)).sum();
        // A row of the widest texels, with its padding, can always be repacked.
        let max_width = self.max_side.min(self.repacking_bytes() / 16);
        // The words of a large texel take more columns than the texel does.
        let is_too_wide =
            |slot: &Slot| slot.image(tile).is_some_and(|it| it.0.size[0] > self.max_side);
        if slots.iter().flatten().any(is_too_wide) {
            return false;
        }
        tile[0] <= max_width && tile[1] <= self.max_side && bytes <= self.bytes - self.bytes / 8
    }

    /// The tile for a copy of `size`. If there is room it is a little larger, so that copies of
    /// about one size share their scratch. If there is none it is a band, at least two rows high.
    pub fn tile(self, slots: Slots, size: [u32; 2]) -> [u32; 2] {
        let size = size.map(|side| side.min(self.max_side));
        let rounded =
            size.map(|side| side.next_multiple_of((side.next_power_of_two() / 16).max(64)));
        if self.holds(slots, rounded) {
            return rounded;
        }
        let width = largest(size[0], |width| self.holds(slots, [width, 2]));
        [width, largest(size[1].max(2), |height| self.holds(slots, [width, height]))]
    }
}

/// The largest number from 1 to `most` that fits, by bisection.
fn largest(most: u32, fits: impl Fn(u32) -> bool) -> u32 {
    let steps = (0..=most.ilog2()).rev().map(|bit| 1 << bit);
    let grow = |found: u32, step| Some(found + step).filter(|&next| next <= most && fits(next));
    steps.fold(0, |found, step| grow(found, step).unwrap_or(found)).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::DepthStencilFormat;

    #[test]
    fn a_copy_is_cut_only_as_far_as_its_own_scratch_demands() {
        let budget = Budget::new(64 << 20, 16384);
        let bands = |slots: Slots| 2160_u32.div_ceil(budget.tile(slots, [3840, 2160])[1]);
        let (words, snapshot) =
            (Some(Slot::Words(4)), Some(Slot::Texture(DepthStencilFormat::Depth32Float.into())));
        assert_eq!([bands(&[]), bands(&[words]), bands(&[words, snapshot])], [1, 1, 2]);
        assert_eq!(budget.tile(&[words], [1921, 1080]), budget.tile(&[words], [2000, 1100]));
    }

    #[test]
    fn any_tile_is_within_the_budget_and_one_more_row_is_not() {
        let random = &mut fastrand::Rng::with_seed(1);
        let slots = [Some(Slot::Widened(8)), Some(Slot::Buffer(8)), Some(Slot::Summaries)];
        for _ in 0..2000 {
            let budget = Budget::new(LEAST_BYTES << random.u32(..20), 16384);
            let size = [(); 2].map(|()| random.u32(1..=16384) >> random.u32(..14) | 1);
            let tile @ [width, height] = budget.tile(&slots, size);
            assert!(budget.holds(&slots, tile) && height >= 2, "{budget:?} {size:?}");
            assert!(height >= size[1] || !budget.holds(&slots, [width, height + 1]));
        }
    }
}
