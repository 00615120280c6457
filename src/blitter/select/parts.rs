//! The parts of a small image that a check copies, right after it has copied the whole of another.

/// The size of a small image. Its rows are not whole words, and the first eight, which no part
/// touches, have more than 256 texels.
pub const SMALL: [u32; 2] = [35, 16];

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub corner: [u32; 2],
    pub size: [u32; 2],
    /// The longest side that its scratch may have, if it is to go in bands.
    pub scratch_side: Option<u32>,
}

/// A rectangle, a single row, a single column, and a rectangle in bands.
pub const PARTS: [Part; 4] = [
    Part { corner: [3, 9], size: [21, 3], scratch_side: None },
    Part { corner: [2, 13], size: [23, 1], scratch_side: None },
    Part { corner: [32, 9], size: [1, 6], scratch_side: None },
    Part { corner: [26, 8], size: [5, 7], scratch_side: Some(5) },
];

impl Part {
    /// All of a small image, for a route that is wrong for less.
    pub const WHOLE: Self = Self { corner: [0, 0], size: SMALL, scratch_side: Some(14) };

    /// Where a texture copy takes it from: the opposite side of the image, and a little higher.
    pub fn source(self) -> Self {
        let [x, y] = self.corner;
        Self { corner: [SMALL[0] - self.size[0] - x, y.saturating_sub(1)], ..self }
    }

    /// Copies `from` in one small image to this part of another. A texel has `texel` bytes.
    pub fn paste(self, (from, source): (Self, &[u8]), destination: &mut [u8], texel: usize) {
        let start = |[x, y]: [u32; 2], row| ((y + row) * SMALL[0] + x) as usize * texel;
        let bytes = self.size[0] as usize * texel;
        for row in 0..self.size[1] {
            destination[start(self.corner, row)..][..bytes]
                .copy_from_slice(&source[start(from.corner, row)..][..bytes]);
        }
    }
}
