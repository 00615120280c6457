//! Checks and times every route on a device that nobody has measured.

use std::time::Duration;

use super::check::Checker;
use super::clock::{Effort, Times, is_clear_win, is_told_apart};
use super::selector::Selector;
use super::test_image::{Shape, TestImages, Via, verdict};
use super::timing::{Stopwatch, clock};
use crate::Storage;
use crate::blitter::capabilities::{Capabilities, require};
use crate::blitter::choice::{Choice, Scale};
use crate::blitter::error::{ErrorKind, Result, Unsupported};
use crate::blitter::job::Job;
use crate::blitter::options::Options;
use crate::blitter::route::{Operation, Route};
use crate::gl::Platform;
use crate::gl::record::Recorder;

/// One route on one storage format.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The route.
    pub route: Route,
    /// The storage format.
    pub storage: Storage,
    /// Whether the surveyed blitter takes this route.
    pub chosen: bool,
    /// The shortest time of a copy until the GPU has finished, host bytes and buffer averaged; or why the
    /// route cannot be used.
    ///
    /// On a coarse clock the copy is repeated until the clock's error is below 5%. A clock that moves in
    /// steps of more than 20 ms gives zero, which is no time: see [`time`](Self::time).
    pub outcome: Result<Duration, ErrorKind>,
}

impl Trial {
    /// The time, if the route is right and the clock could tell it.
    pub fn time(&self) -> Option<Duration> {
        self.outcome.as_ref().ok().copied().filter(|time| !time.is_zero())
    }

    /// Whether the context has what the route needs. If not, the route has not run.
    pub fn is_available(&self) -> bool {
        !matches!(self.outcome, Err(ErrorKind::Unsupported(Unsupported::Missing(_))))
    }
}

/// The result of [`Blitter::survey`](crate::Blitter::survey). It prints as a Markdown report.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The surveyed blitter's capabilities.
    pub capabilities: Capabilities,
    /// The size of the timed image.
    pub size: [u32; 2],
    /// Every route on every storage format that it serves.
    pub trials: Vec<Trial>,
}

impl Survey {
    /// The largest side of the timed image, which bounds the survey's time and memory.
    pub const MAX_SIDE: u32 = 4096;

    /// Every route with every storage format that it serves, in the order of the report.
    pub fn steps() -> impl Iterator<Item = (Route, Storage)> {
        let on = |operation, storage| {
            let serves = move |route: &Route| {
                route.operation() == operation && route.storages().contains(&storage)
            };
            Route::ALL.into_iter().filter(serves).map(move |route| (route, storage))
        };
        Operation::ALL.into_iter().flat_map(move |operation| {
            Storage::ALL.into_iter().flat_map(move |storage| on(operation, storage))
        })
    }

    /// Default options that force the fastest right route wherever it beats the chosen one by the
    /// margin that [`Blitter::new`](crate::Blitter::new) asks for too: it is more than 1.5 times as fast.
    pub fn options(&self) -> Options {
        let better = |trial: &Trial| {
            let right = self.rivals(trial).filter(|rival| rival.outcome.is_ok());
            let best = right.min_by_key(|rival| rival.time().unwrap_or(Duration::MAX))?;
            let chosen = self.rivals(trial).find(|rival| rival.chosen && rival.outcome.is_ok());
            let is_worth_it = match chosen {
                Some(chosen) => is_clear_win(best.time()?, chosen.time()?),
                None => true,
            };
            (is_worth_it && best.route == trial.route).then_some((trial.route, trial.storage))
        };
        let forced_routes = self.trials.iter().filter_map(better).collect();
        Options { forced_routes, ..Options::default() }
    }

    /// Whether `trial` has a time, and no other route for its operation and storage is faster by more
    /// than the clock's error. So routes within about 10% of the best share the title.
    pub fn is_fastest(&self, trial: &Trial) -> bool {
        let mut others = self.rivals(trial).filter_map(Trial::time);
        trial.time().is_some_and(|time| !others.any(|other| is_told_apart(other, time)))
    }

    /// The routes that have not run on some storage, because the context lacks what they need.
    pub fn lacking(&self) -> impl Iterator<Item = Route> {
        let is_lacking =
            |route: &Route| self.trials.iter().any(|it| it.route == *route && !it.is_available());
        Route::ALL.into_iter().filter(is_lacking)
    }

    /// Times the host's own `work` as a trial times a route, so that the two can be compared. The work
    /// runs several times, and must wait for the GPU each time. Zero is as in [`Trial::outcome`].
    pub fn time<E>(
        platform: &Platform,
        mut work: impl FnMut() -> Result<(), E>,
    ) -> Result<Duration, E> {
        clock(platform).time(Effort::CLOSE, || work().map(|()| Duration::ZERO)).map(total)
    }

    /// The trials of the same operation on the same storage, `trial` among them.
    fn rivals(&self, trial: &Trial) -> impl Iterator<Item = &Trial> {
        let job = |trial: &Trial| (trial.route.operation(), trial.storage);
        let wanted = job(trial);
        self.trials.iter().filter(move |rival| job(rival) == wanted)
    }
}

impl Selector {
    /// A write is timed on `texels`, or else on noise.
    pub fn trial(
        &mut self,
        recorder: &mut Recorder,
        capabilities: &Capabilities,
        (route, storage): (Route, Storage),
        size: [u32; 2],
        texels: Option<&[u8]>,
    ) -> Result<Trial> {
        let side = Survey::MAX_SIDE.min(recorder.context.driver.limits.attachment_size());
        if !size.iter().all(|length| (1..=side).contains(length)) {
            let (size, limit) = ([size[0], size[1], 1], [side, side, 1]);
            return Err(Unsupported::TextureSize { size, limit }.into());
        }
        let job = Job::new(route.operation(), storage, capabilities.main_surface(storage));
        let aspect = job.operation.aspect();
        let texels = texels.filter(|_| job.operation == Operation::write(aspect));
        if let Some(texels) = texels {
            let needed = u64::from(size[0] * size[1] * storage.aspect_bytes(aspect));
            if (texels.len() as u64) < needed {
                return Err(ErrorKind::DataTooShort { needed, size: texels.len() as u64 });
            }
        }
        self.settle(recorder, capabilities, &[job], Scale::Any)?;
        let outcome = verdict(TestImages::with(recorder, storage, |images| {
            check_and_time(&mut self.checker(images, capabilities), route, job, size, texels)
        }))?;
        let chosen = capabilities.route(job.operation, storage) == Some(route);
        Ok(Trial { route, storage, chosen, outcome })
    }
}

/// The time is the mean of those with host bytes and with a buffer.
fn check_and_time(
    checker: &mut Checker,
    route: Route,
    job: Job,
    size: [u32; 2],
    texels: Option<&[u8]>,
) -> Result<Duration> {
    if !route.storages().contains(&job.storage) {
        return Err(job.no_route().into());
    }
    require(checker.capabilities.features, route.needs(job.storage))?;
    let choice = Choice { culls: route.draws_planes(), ..checker.small(route, job)? };
    if job.operation == Operation::WriteStencil {
        Via::BOTH.into_iter().try_for_each(|via| checker.write_large(route, size, via))?;
    }
    let [from, to] = [0, 1].map(|twin| Shape::plain(job.ends[0], size, twin));
    let image = checker.filled(from)?;
    let mut watch = Stopwatch { images: checker.images, image, effort: Effort::CLOSE };
    if job.operation == Operation::CopyTexture {
        let to = watch.images.get(to)?;
        return watch.copy(route, to).map(total);
    }
    let mut time = |via| watch.linear(choice, via, texels);
    let both = time(Via::Bytes)?.zip(time(Via::Buffer)?);
    Ok(both.map_or(Duration::ZERO, |(bytes, buffer)| (bytes.total + buffer.total) / 2))
}

fn total(times: Option<Times>) -> Duration {
    times.map_or(Duration::ZERO, |times| times.total)
}
