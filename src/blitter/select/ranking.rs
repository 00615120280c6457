//! The order in which to try routes: from the table of measured drivers, or from a short timing.

use std::time::Duration;

use super::check::verdict;
use super::test_image::{Shape, TestImages, Via};
use super::timing::{Stopwatch, is_clear_win};
use crate::blitter::error::Result;
use crate::blitter::options::Options;
use crate::blitter::record::Recorder;
use crate::blitter::route::{Operation, Route};
use crate::blitter::routes::{self, PLANES_BASE_COST, ReadChoice};
use crate::gl::{Driver, Features};
use crate::{Aspect, Storage};

/// The routes that are safest on a GPU that nobody has measured. Any others come after them.
const CONSERVATIVE: &[Route] = {
    use Route::*;
    &[
        StencilUpload,
        BitPlanes,
        PackedBlit,
        DepthUpload,
        StencilSample,
        StencilTest,
        DepthSample,
        CopyImage,
        Blit,
    ]
};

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
        let all = self.faster.iter().chain(CONSERVATIVE).chain(&Route::ALL).copied();
        // Only Mesa means to allow this blit. NVIDIA accepts it and garbles the bytes.
        all.filter(|route| *route != Route::StencilBlit || self.is_mesa)
    }

    /// A larger size at which a write must pass its check too: where the bit planes start to cull,
    /// or where a timing preferred the route.
    pub fn large_size(&self, route: Route) -> Option<[u32; 2]> {
        match route {
            Route::BitPlanes | Route::MappedBitPlanes => {
                Some(CULLED).filter(|size| self.fits(*size))
            }
            _ => self.timed_size.filter(|_| self.faster.contains(&route)),
        }
    }

    /// Whether a test image of `size` and its data fit the scratch budget.
    fn fits(&self, [width, height]: [u32; 2]) -> bool {
        16 * u64::from(width) * u64::from(height) <= self.budget
    }

    fn time(&mut self, images: &mut TestImages, options: &Options, features: Features) -> Result {
        let is_forced = |operation| {
            options
                .forced_routes
                .iter()
                .any(|&(route, storage)| route.operation() == operation && storage == TIMED)
        };
        let allowed: Vec<_> = self.routes().filter(|route| route.serves(TIMED, features)).collect();
        let may_time = |route: Route| allowed.contains(&route) && !is_forced(route.operation());

        // A fast GPU needs a larger image, or the timing would show only the cost of waiting.
        let mut timed = None;
        for size in
            [256, 512, 1024].map(|side| [side; 2]).into_iter().filter(|size| self.fits(*size))
        {
            let image = images.get(Shape::Flat(size, 0))?;
            images.clear(image, 0.5, 0)?;
            let time = Stopwatch { images, image, patience: PATIENCE }.write(
                routes::BIT_PLANES.run,
                Aspect::Stencil,
                Via::Buffer,
            )?;
            timed = Some((image, time));
            if time > Duration::from_millis(2) {
                break;
            }
        }
        let Some((image, planes)) = timed else { return Ok(()) };
        let mut stopwatch = Stopwatch { images, image, patience: PATIENCE };
        self.timed_size = Some(image.region.area());

        if !is_forced(Operation::WriteStencil) {
            let mut write = |route: Route, via| {
                let entry =
                    routes::WRITES.iter().find(|entry| entry.route == route && may_time(route));
                let time = entry
                    .map(|entry| verdict(stopwatch.write(entry.run, Aspect::Stencil, via)))
                    .transpose()?;
                log::debug!("{route:?} from {via:?} takes {time:?} for {:?}", image.region.area());
                Result::<_>::Ok(time.and_then(Result::ok))
            };
            let mut winners = Vec::new();
            for route in Route::ALL
                .into_iter()
                .filter(|route| ![Route::BitPlanes, Route::MappedBitPlanes].contains(route))
            {
                winners.extend(
                    write(route, Via::Buffer)?
                        .filter(|&time| is_clear_win(time, planes))
                        .map(|time| (time, route)),
                );
            }
            winners.sort_by_key(|(time, _)| *time);
            self.faster.extend(winners.iter().map(|(_, route)| route));

            // From host bytes the staging counts too, and the data decides for each copy.
            let plain = write(Route::BitPlanes, Via::Bytes)?.unwrap_or(planes);
            let mapped = write(Route::MappedBitPlanes, Via::Bytes)?
                .filter(|&time| is_clear_win(time, plain));
            let (route, noise) =
                mapped.map_or((Route::BitPlanes, plain), |time| (Route::MappedBitPlanes, time));
            let first =
                winners.first().map(|&(_, route)| write(route, Via::Bytes)).transpose()?.flatten();
            let cost = |time: Duration| {
                time.as_nanos() * u128::from(800 + PLANES_BASE_COST) / noise.as_nanos().max(1)
            };
            self.planes = Some((
                route,
                first.and_then(|time| cost(time).try_into().ok()).unwrap_or(u32::MAX),
            ));
        }

        if may_time(Route::StencilReadPixels) {
            let conservative = if may_time(Route::StencilSample) {
                Route::StencilSample
            } else {
                Route::StencilTest
            };
            let mut times = Vec::new();
            for route in [conservative, Route::StencilReadPixels] {
                for &entry in routes::READS.iter().filter(|entry| entry.route == route) {
                    let choice = ReadChoice { entry, snapshot: Some(routes::BLIT) };
                    times.push(stopwatch.read(choice, Aspect::Stencil, Via::Buffer)?);
                }
            }
            log::debug!("{conservative:?} and StencilReadPixels take {times:?}");
            if matches!(times[..], [incumbent, rival] if is_clear_win(rival, incumbent)) {
                self.faster.push(Route::StencilReadPixels);
            }
        }
        Ok(())
    }
}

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
        (
            vec![StencilUpload, StencilBlit, PackedBlit, StencilReadPixels, DepthReadPixels, Blit],
            None,
        )
    } else if is("ANGLE", "SwiftShader") || is("zink", "llvmpipe") {
        (
            vec![StencilUpload, PackedBlit, StencilReadPixels, DepthReadPixels],
            Some((BitPlanes, 175)),
        )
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
