//! Times routes, for the choice on an unmeasured driver and for the survey alike.

use std::time::Duration;

use glow::HasContext;

use super::pattern;
use super::test_image::{TestImage, TestImages, Via};
use crate::Aspect;
use crate::blitter::choice::Choice;
use crate::blitter::error::Result;
use crate::blitter::route::{Operation, Route};
use crate::blitter::routes;
use crate::gl::IS_WEBGL;
use crate::gl::record::transfer::{self, Pixel};
use crate::gl::record::{Recorder, Sink, Slot, attach, reuse};
use crate::webgpu::copy::Rows;

/// Whether to leave the incumbent for a rival. A short timing is noisy, and the bit planes are
/// timed on noise, which is their worst case, so the rival must be half as fast again.
pub fn is_clear_win(rival: Duration, incumbent: Duration) -> bool {
    rival.saturating_mul(3) < incumbent.saturating_mul(2)
}

/// The time that a rival must beat.
pub fn less_margin(time: Duration) -> Duration {
    time.saturating_mul(2) / 3
}

/// How long a copy took.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    /// Until the call returned.
    pub call: Duration,
    /// Until the GPU had finished.
    pub total: Duration,
}

impl Times {
    /// A call that takes most of the time has waited for the GPU, or has done its work on the CPU,
    /// which on a busy GPU means waiting first. That is no gain, unless the incumbent holds the
    /// thread even longer.
    pub fn beats(self, incumbent: Self) -> bool {
        is_clear_win(self.total, incumbent.total) && self.call <= incumbent.call.max(self.total / 2)
    }
}

/// Times copies of the whole of one test image.
pub struct Stopwatch<'a, 'r, 'gl> {
    pub images: &'a mut TestImages<'r, 'gl>,
    pub image: TestImage,
    /// A route gets up to five timed runs, and no more once they have taken this long.
    pub patience: Duration,
}

impl Stopwatch<'_, '_, '_> {
    /// A write of noise, or a read.
    pub fn linear(&mut self, choice: Choice, via: Via) -> Result<Times> {
        let (Choice { route, snapshot, .. }, texture) = (choice, self.image.texture);
        let (copy, rows) = self.image.linear(route.operation().aspect(), via)?;
        let texels = [u32::try_from(rows.span().end).unwrap_or(0), 1, 1];
        let mut bytes = pattern::aspect(self.images.storage, Aspect::Stencil, texels, 0);
        let mut data = match via {
            Via::Bytes => Sink::Bytes(&mut bytes),
            Via::Buffer => Sink::Buffer(self.images.stage(&bytes)?),
        };
        self.time(|recorder| match route.operation() {
            Operation::ReadStencil | Operation::ReadDepth => {
                routes::read(route)(recorder, &copy, texture, &mut data, routes::copy(snapshot))
            }
            // Culling gains nothing on noise, and has shaders of its own to compile.
            _ => routes::write::<false>(route)(recorder, &copy, texture, data.as_source()),
        })
    }

    pub fn copy(&mut self, route: Route, to: TestImage) -> Result<Times> {
        let copy = crate::TextureCopy { source: self.image.region, destination: to.region };
        let from = self.image.texture;
        self.time(|recorder| routes::copy(route)(recorder, &copy, from, to.texture))
    }

    /// The shortest of the runs, since other work can only slow one down.
    fn time(&mut self, mut copy: impl FnMut(&mut Recorder) -> Result) -> Result<Times> {
        let now = |recorder: &Recorder| recorder.context.platform.now();
        let mut run = || {
            let (start, mut returned) = (now(self.images.recorder), Duration::ZERO);
            self.images.run(|recorder| copy(recorder).map(|()| returned = now(recorder)))?;
            self.images.run(wait_for_gpu)?;
            let [call, total] =
                [returned, now(self.images.recorder)].map(|end| end.saturating_sub(start));
            Result::<_>::Ok(Times { call, total })
        };
        // The first run pays for scratch and shaders.
        run()?;
        let mut best = run()?;
        let mut spent = best.total;
        for _ in 1..5 {
            if spent >= self.patience {
                break;
            }
            let Times { call, total } = run()?;
            (best, spent) =
                (Times { call: call.min(best.call), total: total.min(best.total) }, spent + total);
        }
        Ok(best)
    }
}

fn wait_for_gpu(recorder: &mut Recorder) -> Result {
    unsafe { recorder.gl.finish() };
    // A browser's `finish` may only flush, but reading a texel waits.
    if IS_WEBGL {
        let image = reuse::image(recorder, Slot::Words(4))?;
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

    #[test]
    fn a_faster_rival_loses_if_it_holds_the_thread() {
        let times = |[call, total]: [u64; 2]| Times {
            call: Duration::from_micros(call),
            total: Duration::from_micros(total),
        };
        let beats = |rival| times(rival).beats(times([100, 9000]));
        assert_eq!([[400, 1000], [900, 1000], [90, 90]].map(beats), [true, false, true]);
    }
}
