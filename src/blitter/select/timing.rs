//! Times routes, for the choice on an unmeasured driver and for the survey alike.

use std::time::Duration;

use glow::HasContext;

use super::pattern;
use super::test_image::{TestImage, TestImages, Via};
use crate::Aspect;
use crate::blitter::error::Result;
use crate::blitter::handles::{Sink, Source};
use crate::blitter::record::run::{CopyFn, WriteFn};
use crate::blitter::record::transfer::{self, Pixel};
use crate::blitter::record::{Recorder, Slot, attach, reuse};
use crate::blitter::routes::ReadChoice;
use crate::copy::Rows;
use crate::gl::IS_WEBGL;

/// Whether to leave the incumbent for a rival. A short timing is noisy, and the bit planes are
/// timed on noise, which is their worst case, so the rival must be half as fast again.
pub fn is_clear_win(rival: Duration, incumbent: Duration) -> bool {
    rival.saturating_mul(3) < incumbent.saturating_mul(2)
}

/// The time that a rival must beat.
pub fn less_margin(time: Duration) -> Duration {
    time.saturating_mul(2) / 3
}

/// Times copies of the whole of one test image.
pub struct Stopwatch<'a, 'r, 'gl> {
    pub images: &'a mut TestImages<'r, 'gl>,
    pub image: TestImage,
    /// A route gets up to five timed runs, and no more once they have taken this long.
    pub patience: Duration,
}

impl Stopwatch<'_, '_, '_> {
    pub fn write(&mut self, route: WriteFn, aspect: Aspect, via: Via) -> Result<Duration> {
        let (texture, (copy, rows)) = (self.image.texture, self.image.linear(aspect, via)?);
        let texels = [u32::try_from(rows.span().end).unwrap_or(0), 1, 1];
        let bytes = pattern::aspect(self.images.storage, Aspect::Stencil, texels, 0);
        let source = match via {
            Via::Bytes => Source::Bytes(&bytes),
            Via::Buffer => Source::Buffer(self.images.stage(&bytes)?),
        };
        self.time(|recorder| route(recorder, &copy, texture, source))
    }

    pub fn read(&mut self, route: ReadChoice, aspect: Aspect, via: Via) -> Result<Duration> {
        let (texture, (copy, rows)) = (self.image.texture, self.image.linear(aspect, via)?);
        let mut bytes = vec![0; rows.span().end];
        let mut sink = match via {
            Via::Bytes => Sink::Bytes(&mut bytes),
            Via::Buffer => Sink::Buffer(self.images.stage(&bytes)?),
        };
        self.time(|recorder| {
            (route.entry.run)(recorder, &copy, texture, &mut sink, route.snapshot())
        })
    }

    pub fn copy(&mut self, route: CopyFn, to: TestImage) -> Result<Duration> {
        let copy = crate::TextureCopy { source: self.image.region, destination: to.region };
        let from = self.image.texture;
        self.time(|recorder| route(recorder, &copy, from, to.texture))
    }

    /// The shortest run, since other work can only slow one down.
    fn time(&mut self, mut copy: impl FnMut(&mut Recorder) -> Result) -> Result<Duration> {
        let mut run = || {
            let start = self.images.recorder.device.driver.platform.now();
            self.images.run(|recorder| copy(recorder).and_then(|()| wait_for_gpu(recorder)))?;
            Result::<_>::Ok(self.images.recorder.device.driver.platform.now().saturating_sub(start))
        };
        // The first run pays for scratch and shaders.
        run()?;
        let mut times = vec![run()?];
        while times.len() < 5 && times.iter().sum::<Duration>() < self.patience {
            times.push(run()?);
        }
        Ok(times.into_iter().min().unwrap_or_default())
    }
}

fn wait_for_gpu(recorder: &mut Recorder) -> Result {
    unsafe { recorder.gl.finish() };
    // A browser's `finish` may only flush, but reading a texel waits.
    if IS_WEBGL {
        reuse::piece_size(recorder, [1, 1]);
        let image = reuse::image(recorder, Slot::Words)?;
        attach::bind_image(recorder, glow::READ_FRAMEBUFFER, image);
        transfer::download(
            recorder,
            [0, 0],
            Pixel::WORD,
            &mut Sink::Bytes(&mut [0; 4]),
            Rows::tight(4, 1),
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_is_exact_to_the_nanosecond() {
        let wins = |[rival, incumbent]: [u64; 2]| {
            is_clear_win(Duration::from_nanos(rival), Duration::from_nanos(incumbent))
        };
        assert_eq!([[1999, 3000], [2000, 3000], [2000, 3001]].map(wins), [true, false, true]);
    }
}
