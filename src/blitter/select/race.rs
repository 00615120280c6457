//! Times a job's conservative route against its rivals, on a driver that nobody has measured.

use std::collections::HashMap;
use std::time::Duration;

use super::clock::{Effort, Times, less_margin};
use super::estimate::{BASE_COST, NOISE_COST};
use super::test_image::{Shape, TestImages, Via, verdict};
use super::timing::Stopwatch;
use crate::blitter::error::Result;
use crate::blitter::job::Surface;
use crate::blitter::route::{Operation, Route};

/// The routes that leave the work to the driver, and so can be far faster than shaders.
const RIVALS: &[Route] = {
    use Route::*;
    &[
        StencilUpload,
        StencilBlit,
        PackedBlit,
        StencilExport,
        DepthUpload,
        StencilReadPixels,
        DepthReadPixels,
    ]
};
/// The sides of the timed image, of which the first that takes long enough is used.
const SIDES: [u32; 3] = [256, 512, 1024];

/// What is faster than the conservative routes, for one job.
#[derive(Debug, Default)]
pub struct Preference {
    /// The routes that won a race, fastest first.
    pub winners: Vec<Route>,
    /// The size of the raced image.
    pub size: Option<[u32; 2]>,
    /// A bit-plane route that can win for some host bytes, and what the first route costs in
    /// hundredths of one of its draws.
    pub planes: Option<(Route, u32)>,
}

/// Each route is timed once. Other storage formats follow that result.
#[derive(Debug, Default)]
pub struct Race {
    sizes: HashMap<Operation, Option<[u32; 2]>>,
    /// A route that raised an error has none, and neither has any on too coarse a clock.
    times: HashMap<(Route, Via), Option<Times>>,
}

impl Race {
    /// Races the first of a job's `routes` against the others, at a size that `fits`.
    pub fn run(
        &mut self,
        images: &mut TestImages,
        surface: Surface,
        routes: &[Route],
        fits: impl Fn([u32; 2]) -> bool,
    ) -> Result<Preference> {
        let rivals: Vec<_> =
            routes.iter().copied().filter(|route| RIVALS.contains(route)).collect();
        let contested =
            routes.first().filter(|first| !rivals.is_empty() && !rivals.contains(first));
        let Some(&incumbent) = contested else { return Ok(Preference::default()) };
        let Some(size) = self.size(images, surface, incumbent, fits)? else {
            return Ok(Preference::default());
        };
        let mut time = |route, via| match self.times.get(&(route, via)) {
            Some(&times) => Ok(times),
            None => {
                let times = time(images, Shape::plain(surface, size, 0), route, via)?;
                Result::<_>::Ok(*self.times.entry((route, via)).or_insert(times))
            }
        };
        // If the conservative route cannot run, the checks will find what can.
        let Some(to_beat) = time(incumbent, Via::Buffer)? else { return Ok(Preference::default()) };
        let mut winners = Vec::new();
        for route in rivals {
            let times = time(route, Via::Buffer)?.filter(|times| times.beats(to_beat));
            winners.extend(times.map(|times| (times.total, route)));
        }
        winners.sort_by_key(|(total, _)| *total);
        let winners: Vec<_> = winners.into_iter().map(|(_, route)| route).collect();

        let mut planes = None;
        if let Some(&winner) = winners.first().filter(|_| incumbent.draws_planes()) {
            // From host bytes the staging counts too, and the data decides for each copy.
            let times = time(incumbent, Via::Bytes)?.zip(time(winner, Via::Bytes)?);
            let cost = times.and_then(|(noise, rival)| cost_in_draws(rival.total, noise.total));
            planes = cost.map(|cost| (incumbent, cost));
        }
        Ok(Preference { winners, size: Some(size), planes })
    }

    /// A fast GPU needs a larger image, or the timing would show only the cost of waiting.
    fn size(
        &mut self,
        images: &mut TestImages,
        surface: Surface,
        route: Route,
        fits: impl Fn([u32; 2]) -> bool,
    ) -> Result<Option<[u32; 2]>> {
        if let Some(&size) = self.sizes.get(&route.operation()) {
            return Ok(size);
        }
        let mut found = None;
        for size in SIDES.map(|side| [side; 2]).into_iter().filter(|&size| fits(size)) {
            let times = time(images, Shape::plain(surface, size, 0), route, Via::Buffer)?;
            self.times.insert((route, Via::Buffer), times);
            found = Some(size);
            if times.is_none_or(|times| times.total > Effort::QUICK.patience / 2) {
                break;
            }
        }
        Ok(*self.sizes.entry(route.operation()).or_insert(found))
    }
}

fn time(images: &mut TestImages, shape: Shape, route: Route, via: Via) -> Result<Option<Times>> {
    let times = verdict(images.get(shape).and_then(|image| {
        images.clear(image, 0.5, 0)?;
        // Culling gains nothing on noise, and has shaders of its own to compile.
        Stopwatch { images, image, effort: Effort::QUICK }.linear(route.into(), via, None)
    }))?;
    log::debug!("{route:?} with {via:?} takes {times:?}");
    Ok(times.ok().flatten())
}

/// What a rival costs in hundredths of a draw, given the time of the bit planes for noise. `None` if
/// only a flat image would gain from the bit planes, which is not worth their check.
fn cost_in_draws(rival: Duration, noise: Duration) -> Option<u32> {
    // The estimate for a copy is rough, so the bit planes must win by the usual margin.
    let scaled = less_margin(rival).as_nanos() * u128::from(NOISE_COST);
    let cost = (scaled / noise.as_nanos().max(1)).try_into().unwrap_or(u32::MAX);
    Some(cost).filter(|&cost| cost > BASE_COST + 30)
}
