//! Checks and times every route on a device that nobody has measured.

use std::fmt;
use std::time::Duration;

use super::check::Checker;
use super::selector::Selector;
use super::test_image::{Shape, TestImages, Via, verdict};
use super::timing::{Stopwatch, is_clear_win};
use crate::Storage;
use crate::blitter::capabilities::{Capabilities, require};
use crate::blitter::choice::Scale;
use crate::blitter::error::{ErrorKind, Result, Unsupported};
use crate::blitter::job::Job;
use crate::blitter::options::Options;
use crate::blitter::route::{Operation, Route};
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
    pub outcome: Result<Duration, ErrorKind>,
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
    /// margin that [`Blitter::new`](crate::Blitter::new) asks for too: it is half as fast again.
    pub fn options(&self) -> Options {
        let is_worth_it = |trial: &&Trial| {
            let chosen = self.rivals(trial).find(|rival| rival.chosen).map(|rival| &rival.outcome);
            match (&trial.outcome, chosen) {
                (Ok(time), Some(Ok(incumbent))) => is_clear_win(*time, *incumbent),
                (outcome, _) => outcome.is_ok(),
            }
        };
        let better = self.trials.iter().filter(|trial| self.is_fastest(trial)).filter(is_worth_it);
        Options {
            forced_routes: better.map(|trial| (trial.route, trial.storage)).collect(),
            ..Options::default()
        }
    }

    /// The trials of the same operation on the same storage, `trial` among them.
    fn rivals(&self, trial: &Trial) -> impl Iterator<Item = &Trial> {
        let job = |trial: &Trial| (trial.route.operation(), trial.storage);
        let wanted = job(trial);
        self.trials.iter().filter(move |rival| job(rival) == wanted)
    }

    fn is_fastest(&self, trial: &Trial) -> bool {
        let timed = self
            .rivals(trial)
            .filter_map(|rival| Some((rival.outcome.as_ref().ok()?, rival.route)));
        timed.min_by_key(|(time, _)| *time).is_some_and(|(_, route)| route == trial.route)
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (capabilities, [width, height]) = (&self.capabilities, self.size);
        writeln!(
            out,
            "stencilblit {} on {}\n",
            env!("CARGO_PKG_VERSION"),
            code_span(capabilities.driver())
        )?;
        writeln!(out, "`{:?}`\n", capabilities.features())?;
        writeln!(
            out,
            "| Operation | Storage | Route | {width}x{height} | |\n|---|---|---|---|---|"
        )?;
        for trial @ Trial { route, storage, .. } in &self.trials {
            let outcome = match &trial.outcome {
                Ok(time) => format!("{:.3} ms", time.as_secs_f64() * 1e3),
                Err(why) => code_span(&why.to_string()).replace('|', "\\|"),
            };
            let marks = [(trial.chosen, "chosen"), (self.is_fastest(trial), "fastest")];
            let marks: Vec<_> =
                marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
            writeln!(
                out,
                "| {:?} | {storage:?} | {route:?} | {outcome} | {} |",
                route.operation(),
                marks.join(", ")
            )?;
        }
        writeln!(
            out,
            "\nTo take the routes that are clearly faster:\n\n```rust\nlet forced_routes = vec!["
        )?;
        for (route, storage) in self.options().forced_routes {
            writeln!(out, "    (Route::{route:?}, Storage::{storage:?}),")?;
        }
        writeln!(out, "];\nlet options = Options {{ forced_routes, ..Options::default() }};\n```")
    }
}

/// A driver's own words, as Markdown that no reader or terminal takes for anything but text.
fn code_span(text: &str) -> String {
    format!("`{}`", text.replace('`', "'").replace(char::is_control, " "))
}

/// The largest side of the timed image, which bounds the survey's time and memory.
const MAX_SIDE: u32 = 4096;

impl Selector {
    pub fn trial(
        &mut self,
        recorder: &mut Recorder,
        capabilities: &Capabilities,
        route: Route,
        storage: Storage,
        size: [u32; 2],
    ) -> Result<Trial> {
        let side = MAX_SIDE.min(recorder.context.driver.limits.attachment_size());
        if !size.iter().all(|length| (1..=side).contains(length)) {
            let (size, limit) = ([size[0], size[1], 1], [side, side, 1]);
            return Err(Unsupported::TextureSize { size, limit }.into());
        }
        let job = Job::new(route.operation(), storage, capabilities.main_surface(storage));
        self.settle(recorder, capabilities, &[job], Scale::Any)?;
        let outcome = verdict(TestImages::with(recorder, storage, |images| {
            check_and_time(&mut self.checker(images, capabilities), route, job, size)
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
) -> Result<Duration> {
    if !route.storages().contains(&job.storage) {
        return Err(job.no_route().into());
    }
    require(checker.capabilities.features, route.needs(job.storage))?;
    let choice = checker.small(route, job)?;
    if job.operation == Operation::WriteStencil {
        Via::BOTH.into_iter().try_for_each(|via| checker.write_large(route, size, via))?;
    }
    let [from, to] = [0, 1].map(|twin| Shape::plain(job.ends[0], size, twin));
    let (image, patience) = (checker.filled(from)?, Duration::from_millis(250));
    let mut watch = Stopwatch { images: checker.images, image, patience };
    if job.operation == Operation::CopyTexture {
        let to = watch.images.get(to)?;
        return Ok(watch.copy(route, to)?.total);
    }
    Ok((watch.linear(choice, Via::Bytes)?.total + watch.linear(choice, Via::Buffer)?.total) / 2)
}
