//! Where texels lie in a buffer or slice.

use std::ops::Range;

use super::InvalidCopy;

/// `GPUTexelCopyBufferLayout`. In a compressed format, a row is a row of blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Where the first texel is.
    pub offset: u64,
    /// From one row to the next. It may be left out for a single row.
    pub bytes_per_row: Option<u32>,
    /// From one layer to the next, in rows. It may be left out for a single layer.
    pub rows_per_image: Option<u32>,
}

impl Layout {
    /// Both strides given, from offset 0.
    pub const fn new(bytes_per_row: u32, rows_per_image: u32) -> Self {
        Self { offset: 0, bytes_per_row: Some(bytes_per_row), rows_per_image: Some(rows_per_image) }
    }

    /// Checks the strides for a box with rows of `row_bytes`, and returns where its data ends.
    pub(crate) fn end(&self, row_bytes: u32, height: u32, layers: u32) -> Result<u64, InvalidCopy> {
        match self.bytes_per_row {
            None if height > 1 || layers > 1 => return Err(InvalidCopy::BytesPerRowMissing),
            Some(bytes_per_row) if bytes_per_row < row_bytes => {
                return Err(InvalidCopy::BytesPerRowTooSmall { bytes_per_row, row_bytes });
            }
            _ => {}
        }
        match self.rows_per_image {
            None if layers > 1 => return Err(InvalidCopy::RowsPerImageMissing),
            Some(rows_per_image) if rows_per_image < height => {
                return Err(InvalidCopy::RowsPerImageTooSmall { rows_per_image, height });
            }
            _ => {}
        }
        let end = match (layers, height) {
            (0, _) => self.position(0, 0, 0),
            (_, 0) => self.position(0, 0, layers - 1),
            _ => self.position(row_bytes, height - 1, layers - 1),
        };
        end.ok_or(InvalidCopy::Overflow { layout: *self })
    }

    /// The offset of a byte of a row of a layer, unless it is past `u64::MAX`.
    pub(crate) fn position(&self, byte: u32, row: u32, layer: u32) -> Option<u64> {
        let rows = u64::from(self.rows_per_image.unwrap_or(0)) * u64::from(layer) + u64::from(row);
        let row_start = rows.checked_mul(self.bytes_per_row.unwrap_or(0).into())?;
        row_start.checked_add(byte.into())?.checked_add(self.offset)
    }
}

/// ANGLE measures a transfer in 32 bits, so one must stay well under 2 GiB.
const MAX_RUN_BYTES: usize = 1 << 30;

/// One or more evenly spaced rows, inside memory whose size has been checked against them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rows {
    pub offset: usize,
    pub pitch: usize,
    /// The length of each row.
    pub bytes: usize,
    pub count: u32,
}

impl Rows {
    pub fn tight(bytes: usize, count: u32) -> Self {
        Self { offset: 0, pitch: bytes, bytes, count }
    }

    pub fn row(&self, index: u32) -> Range<usize> {
        let start = self.offset + self.pitch * index as usize;
        start..start + self.bytes
    }

    /// From the first byte to the last. The last row has no padding.
    pub fn span(&self) -> Range<usize> {
        self.offset..self.row(self.count - 1).end
    }

    /// The same bytes of each row.
    pub fn columns(&self, bytes: Range<usize>) -> Self {
        Self { offset: self.offset + bytes.start, bytes: bytes.len(), ..*self }
    }

    /// Whether GL can address these rows as pixels of `pixel_bytes` that start on multiples of
    /// `alignment`, in memory that starts at `address`.
    pub fn is_addressable(&self, pixel_bytes: usize, alignment: usize, address: usize) -> bool {
        (address + self.offset).is_multiple_of(alignment)
            && self.bytes.is_multiple_of(pixel_bytes)
            && self.pitch.is_multiple_of(pixel_bytes)
    }

    /// Splits the rows into runs that are each safe as one pixel transfer, with their first row.
    ///
    /// Some drivers mishandle a pitch above `max_pitch`. Others count the padding after the last
    /// row against a buffer's `size`, so that row goes alone when its padding does not fit.
    pub fn runs(self, max_pitch: usize, size: u64) -> impl Iterator<Item = (u32, Self)> {
        let padded_end = self.offset as u64 + self.pitch as u64 * u64::from(self.count);
        let longest = match self.pitch {
            pitch if pitch == self.bytes => self.count,
            pitch if pitch > max_pitch => 1,
            _ if padded_end > size => (self.count - 1).max(1),
            _ => self.count,
        };
        let longest = longest.min(u32::try_from(MAX_RUN_BYTES / self.pitch.max(1)).unwrap_or(1));
        self.chunks(longest)
    }

    /// Splits the rows into runs of up to `longest`, or of one, with their first row.
    pub fn chunks(self, longest: u32) -> impl Iterator<Item = (u32, Self)> {
        let longest = longest.max(1);
        (0..self.count).step_by(longest as usize).map(move |first| {
            let count = longest.min(self.count - first);
            let pitch = if count == 1 { self.bytes } else { self.pitch };
            (first, Self { offset: self.row(first).start, pitch, count, ..self })
        })
    }

    /// Copies each row from `from` to the matching one of `target` in `to`.
    pub fn copy(&self, from: &[u8], target: Self, to: &mut [u8]) {
        for index in 0..self.count {
            to[target.row(index)].copy_from_slice(&from[self.row(index)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Rows;

    fn runs(rows: Rows, max_pitch: usize, size: u64) -> Vec<(u32, usize, usize, u32)> {
        rows.runs(max_pitch, size)
            .map(|(first, run)| (first, run.offset, run.pitch, run.count))
            .collect()
    }

    // No driver that CI has needs these splits, so only this test would notice their loss.
    #[test]
    fn runs_avoid_what_drivers_mishandle() {
        let rows = Rows { offset: 4, pitch: 256, bytes: 10, count: 3 };
        assert_eq!(runs(rows, 256, 772), [(0, 4, 256, 3)]);
        assert_eq!(runs(rows, 256, 771), [(0, 4, 256, 2), (2, 516, 10, 1)]);
        assert_eq!(runs(rows, 255, 772), [(0, 4, 10, 1), (1, 260, 10, 1), (2, 516, 10, 1)]);
        assert_eq!(runs(Rows::tight(10, 3), 0, 30), [(0, 0, 10, 3)]);
        let sparse = Rows { offset: 0, pitch: 1 << 20, bytes: 10, count: 1030 };
        assert_eq!(
            runs(sparse, 1 << 20, 1 << 40),
            [(0, 0, 1 << 20, 1024), (1024, 1 << 30, 1 << 20, 6)]
        );
    }

    #[test]
    fn gl_addresses_only_whole_aligned_pixels() {
        let rows = Rows { offset: 3, pitch: 8, bytes: 4, count: 2 };
        assert!(rows.is_addressable(4, 1, 0) && rows.is_addressable(2, 2, 5));
        assert!(!rows.is_addressable(2, 2, 0));
        assert!(!Rows { pitch: 9, ..rows }.is_addressable(4, 1, 0));
        assert!(!Rows { bytes: 3, ..rows }.is_addressable(4, 1, 0));
    }
}
