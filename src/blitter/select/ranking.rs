//! The order in which to try routes: from the table of measured drivers, or from a short timing.

use std::time::Duration;

use super::check::verdict;
use super::test_image::{Shape, TestImages, Via};
use super::timing::{Stopwatch, is_clear_win, less_margin};
use crate::blitter::error::Result;
use crate::blitter::options::Options;
use crate::blitter::record::Recorder;
use crate::blitter::route::Route;
use crate::blitter::routes::{self, PLANES_BASE_COST, ReadChoice};
use crate::gl::{Driver, Features};
use crate::{Aspect, Storage};

/// The routes that are safest on a GPU that nobody has measured. Any others come after them.
const CONSERVATIVE: &[Route] = {
    use Route::*;
    &[BitPlanes, PackedBlit, DepthUpload, StencilSample, StencilTest, DepthSample, CopyImage, Blit]
};

/// The routes that draw bit planes. They differ only in how host bytes are staged.
const PLANES: [Route; 2] = [Route::BitPlanes, Route::MappedBitPlanes];

#[derive(Debug, Default)]
pub struct Ranking {
    /// Routes to try before the conservative ones, fastest first.
    faster: Vec<Route>,
    /// The bit-plane route for host bytes, where it can win, and what the first stencil write
    /// costs in hundredths of one of its draws.
    pub planes: Option<(Route, u32)>,
    /// The size at which a timing preferred the faster routes.
    timed_size: Option<[u32; 2]>,
    is_mesa: bool,
    budget: u64,
}

impl Ranking {
    pub fn new(recorder: &mut Recorder, options: &Options, features: Features) -> Result<Self> {
        let Driver { renderer, version_text, .. } = &recorder.device.driver;
        let (is_mesa, budget) = (version_text.contains("Mesa"), options.scratch_budget);
        if let Some(measured) = measured(renderer).filter(|_| !options.ignore_driver_table) {
            return Ok(Self { is_mesa, budget, ..measured });
        }
        let mut ranking = Self { is_mesa, budget, ..Self::default() };
        if options.time_routes {
            let timed =
                TestImages::with(recorder, TIMED, |images| ranking.time(images, options, features));
            // If the conservative route cannot run, the checks will find what can.
            verdict(timed)?.unwrap_or_else(|why| log::debug!("could not time the routes: {why}"));
        }
        Ok(ranking)
    }

    /// Every route that may be tried, in order, with repeats.
    pub fn routes(&self) -> impl Iterator<Item = Route> {
        // Where a plain upload can do the job, nothing beats it.
        let all = [&[Route::StencilUpload], &self.faster[..], CONSERVATIVE, &Route::ALL]
            .concat()
            .into_iter();
        // Only Mesa means to allow this blit. NVIDIA accepts it and garbles the bytes.
        all.filter(|route| *route != Route::StencilBlit || self.is_mesa)
    }

    /// A larger size at which a write must pass its check too: where the bit planes start to cull,
    /// or where a timing preferred the route.
    pub fn large_size(&self, route: Route) -> Option<[u32; 2]> {
        if PLANES.contains(&route) {
            Some(CULLED).filter(|size| self.fits(*size))
        } else {
            self.timed_size.filter(|_| self.faster.contains(&route))
        }
    }

    /// Whether a test image of `size` and its data fit the scratch budget.
    fn fits(&self, [width, height]: [u32; 2]) -> bool {
        16 * u64::from(width) * u64::from(height) <= self.budget
    }

    fn time(&mut self, images: &mut TestImages, options: &Options, features: Features) -> Result {
        let forced = options.forced_routes.iter().filter(|(_, storage)| *storage == TIMED);
        let is_open = |route: &Route| {
            forced.clone().all(|(forced, _)| forced.operation() != route.operation())
        };
        let rivals: Vec<_> =
            self.routes().filter(|route| route.serves(TIMED, features)).filter(is_open).collect();
        let [times_writes, times_reads] =
            [Route::BitPlanes, Route::StencilReadPixels].map(|route| rivals.contains(&route));
        if !times_writes && !times_reads {
            return Ok(());
        }

        // A fast GPU needs a larger image, or the timing would show only the cost of waiting.
        let mut timed = None;
        for size in SIDES.map(|side| [side; 2]).into_iter().filter(|size| self.fits(*size)) {
            let image = images.get(Shape::Flat(size, 0))?;
            images.clear(image, 0.5, 0)?;
            let mut stopwatch = Stopwatch { images, image, patience: PATIENCE };
            let time = stopwatch.write(routes::BIT_PLANES.run, Aspect::Stencil, Via::Buffer)?;
            timed = Some((image, time));
            if time > PATIENCE / 2 {
                break;
            }
        }
        let Some((image, planes)) = timed else { return Ok(()) };
        let mut stopwatch = Stopwatch { images, image, patience: PATIENCE };
        self.timed_size = Some(image.region.area());
        if times_writes {
            self.time_writes(&mut stopwatch, &rivals, planes)?;
        }
        if times_reads {
            self.time_reads(&mut stopwatch, &rivals)?;
        }
        Ok(())
    }

    /// `planes` is the time of the bit planes from a buffer.
    fn time_writes(
        &mut self,
        stopwatch: &mut Stopwatch,
        rivals: &[Route],
        planes: Duration,
    ) -> Result {
        // A route that is no rival, or that raises an error, has no time.
        let mut write = |route, via| -> Result<Option<Duration>> {
            let entry = routes::WRITES.iter().find(|entry| entry.route == route);
            let Some(entry) = entry.filter(|_| rivals.contains(&route)) else { return Ok(None) };
            let time = verdict(stopwatch.write(entry.run, Aspect::Stencil, via))?;
            log::debug!("{route:?} from {via:?} takes {time:?}");
            Ok(time.ok())
        };
        let mut winners = Vec::new();
        for route in Route::ALL.into_iter().filter(|route| !PLANES.contains(route)) {
            let time = write(route, Via::Buffer)?.filter(|&time| is_clear_win(time, planes));
            winners.extend(time.map(|time| (time, route)));
        }
        winners.sort_by_key(|(time, _)| *time);
        self.faster.extend(winners.iter().map(|(_, route)| route));

        // From host bytes the staging counts too, and the data decides for each copy.
        let plain = write(Route::BitPlanes, Via::Bytes)?.unwrap_or(planes);
        let (route, eight_draws) = match write(Route::MappedBitPlanes, Via::Bytes)? {
            Some(mapped) if is_clear_win(mapped, plain) => (Route::MappedBitPlanes, mapped),
            _ => (Route::BitPlanes, plain),
        };
        let winner = winners.first().map(|&(_, route)| write(route, Via::Bytes)).transpose()?;
        let cost = winner.flatten().and_then(|time| {
            // The estimate for a copy is rough, so the bit planes must win by the usual margin.
            let scaled = less_margin(time).as_nanos() * u128::from(800 + PLANES_BASE_COST);
            (scaled / eight_draws.as_nanos().max(1)).try_into().ok()
        });
        self.planes = Some((route, cost.unwrap_or(u32::MAX)));
        Ok(())
    }

    fn time_reads(&mut self, stopwatch: &mut Stopwatch, rivals: &[Route]) -> Result {
        let mut read = |route| {
            let entry = routes::READS.iter().find(|entry| entry.route == route);
            let choice = entry.map(|&entry| ReadChoice { entry, snapshot: Some(routes::BLIT) });
            choice.map(|choice| stopwatch.read(choice, Aspect::Stencil, Via::Buffer)).transpose()
        };
        let can_sample = rivals.contains(&Route::StencilSample);
        let incumbent = read(if can_sample { Route::StencilSample } else { Route::StencilTest })?;
        let rival = read(Route::StencilReadPixels)?;
        log::debug!("StencilReadPixels takes {rival:?}, and the conservative read {incumbent:?}");
        if rival.zip(incumbent).is_some_and(|(rival, incumbent)| is_clear_win(rival, incumbent)) {
            self.faster.push(Route::StencilReadPixels);
        }
        Ok(())
    }
}

/// The sides of the timed image, of which the first that takes long enough is used.
const SIDES: [u32; 3] = [256, 512, 1024];
/// The storage that is timed. The other packed storage follows its ranking.
const TIMED: Storage = Storage::Depth24Stencil8;
/// Just large enough for the bit planes to cull, with partial tiles at two edges.
const CULLED: [u32; 2] = [323, 203];
/// With up to nine timings, this keeps them all near 100 ms on the slowest drivers.
const PATIENCE: Duration = Duration::from_millis(4);

/// The drivers whose routes have been measured. A layer over a real GPU is none of them.
fn measured(renderer: &str) -> Option<Ranking> {
    use Route::*;
    let is = |prefix, part| renderer.starts_with(prefix) && renderer.contains(part);
    let (faster, planes) = if is("llvmpipe", "") || is("softpipe", "") {
        (vec![StencilBlit, PackedBlit, StencilReadPixels, DepthReadPixels, Blit], None)
    } else if is("ANGLE", "SwiftShader") || is("zink", "llvmpipe") {
        (vec![PackedBlit, StencilReadPixels, DepthReadPixels], Some((BitPlanes, 175)))
    } else {
        return None;
    };
    Some(Ranking { faster, planes, ..Ranking::default() })
}

#[cfg(test)]
mod tests {
    use super::measured;

    #[test]
    fn a_layer_over_a_real_gpu_is_not_the_driver_that_was_measured() {
        for (renderer, is_measured) in [
            ("llvmpipe (LLVM 15.0.6, 256 bits)", true),
            ("NVIDIA H100 80GB HBM3/PCIe/SSE2", false),
            ("zink Vulkan 1.3(NVIDIA GeForce RTX 3070)", false),
            ("ANGLE (NVIDIA Corporation, GeForce)", false),
            ("ANGLE (Mesa, llvmpipe (LLVM 15.0.6 256 bits))", false),
            ("Mali-G78", false),
        ] {
            assert_eq!(measured(renderer).is_some(), is_measured, "{renderer}");
        }
    }
}
