//! Which part of a buffer a texture shows, for a range that a stage fetches. There is no GL here.

use std::ops::Range;

use super::groups::BoundRange;
use crate::gl::fetched_buffers::TEXEL;

/// About the bytes that take as long to copy as a copy takes to set up.
const BLOCK: u64 = 64 << 10;

impl BoundRange {
    pub fn bytes(&self) -> Range<u64> {
        self.offset..self.offset + self.size
    }

    /// Where the last texel ends that GL's buffer has whole.
    pub fn whole_texels_end(&self) -> u64 {
        round_down(self.buffer.allocated.max(self.buffer.size), TEXEL.into())
    }
}

fn round_down(bytes: u64, unit: u64) -> u64 {
    bytes - bytes % unit
}

/// The span of a buffer texture that holds `range`, if one can: it starts at a multiple of `alignment`,
/// and has at most `most` bytes. It is as long as may be, so that later dynamic offsets fall in it too.
pub fn of_buffer_texture(range: &BoundRange, alignment: u64, most: u64) -> Option<Range<u64>> {
    let (end, unit) = (range.whole_texels_end(), alignment.max(1).next_multiple_of(TEXEL.into()));
    let start = if end <= most { 0 } else { round_down(range.offset, unit) };
    let span = start..end.min(start + most);
    (range.bytes().end <= span.end && start.is_multiple_of(alignment.max(1))).then_some(span)
}

/// The span to copy for `range`, of at most `most` bytes unless the range has more. `spent` counts what
/// the encoder's copies of this buffer have cost.
///
/// The first copy is of the range alone. Later ones take whole blocks, which the next dynamic offsets are
/// likely to be in, and the whole buffer once that costs no more than has been spent.
pub fn of_copy(range: &BoundRange, spent: &mut u64, most: u64) -> Range<u64> {
    let (bytes, size) = (range.bytes(), range.buffer.size);
    let blocks = round_down(bytes.start, BLOCK)..bytes.end.next_multiple_of(BLOCK).min(size);
    let span = match *spent {
        0 => bytes,
        _ if size <= most.min(*spent + range.size) => 0..size,
        _ if blocks.end - blocks.start <= most => blocks,
        _ => bytes,
    };
    *spent += (span.end - span.start).max(BLOCK);
    span
}

#[cfg(all(test, not(web)))]
mod tests {
    use super::*;
    use crate::webgpu::{BufferUsages, HostBuffer};

    const MIB: u64 = 1 << 20;

    fn range(buffer_size: u64, offset: u64, size: u64) -> BoundRange {
        let raw = glow::NativeBuffer(std::num::NonZero::<u32>::MIN);
        BoundRange {
            buffer: HostBuffer::new(raw, buffer_size, BufferUsages::STORAGE),
            offset,
            size,
        }
    }

    #[test]
    fn a_buffer_texture_holds_a_range_that_is_short_enough_and_ends_in_a_whole_texel() {
        let span = |range| of_buffer_texture(&range, 64, MIB);
        assert_eq!(span(range(4096, 288, 20)), Some(0..4096));
        assert_eq!(span(range(4 * MIB, MIB + 32, 20)), Some(MIB..2 * MIB));
        assert_eq!(span(range(4 * MIB, MIB + 32, MIB)), None);
        assert_eq!(span(range(4100, 4096, 4)), None);
    }

    #[test]
    fn copies_cost_a_small_multiple_of_the_ranges_or_of_the_buffer_whichever_is_less() {
        let random = &mut fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let buffer_size = 256_u64 << random.u32(..18);
            let size = (buffer_size >> random.u32(..18)).max(4);
            let (draws, mut spent) = (1_u64 << random.u32(..11), 0);
            let mut spans: Vec<Range<u64>> = Vec::new();
            for _ in 0..draws {
                let offset = round_down(random.u64(..=buffer_size - size), 256);
                let holds = |span: &Range<u64>| span.start <= offset && offset + size <= span.end;
                if !spans.iter().any(holds) {
                    spans.push(of_copy(&range(buffer_size, offset, size), &mut spent, 64 * MIB));
                    assert!(spans.last().is_some_and(|it| holds(it) && it.end <= buffer_size));
                }
            }
            let least = (draws * size.max(BLOCK)).min(buffer_size.max(BLOCK));
            assert!(spent <= 6 * least, "{draws} of {size} in {buffer_size}: {spent}");
        }
    }
}
