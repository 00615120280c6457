//! Checks and times every route on a device that nobody has measured.

use std::fmt;
use std::time::Duration;

use super::check::{Checker, verdict};
use super::test_image::{TestImages, Via};
use super::timing::{Stopwatch, is_clear_win};
use crate::Storage;
use crate::blitter::capabilities::Capabilities;
use crate::blitter::error::{ErrorKind, Result, Unsupported};
use crate::blitter::job::Job;
use crate::blitter::options::Options;
use crate::blitter::record::Recorder;
use crate::blitter::route::{Operation, Route};
use crate::blitter::routes::{COPIES, READS, WRITES};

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
            "stencilblit {} on `{}`\n",
            env!("CARGO_PKG_VERSION"),
            capabilities.driver()
        )?;
        writeln!(out, "`{:?}`\n", capabilities.features())?;
        writeln!(
            out,
            "| Operation | Storage | Route | {width}x{height} | |\n|---|---|---|---|---|"
        )?;
        for trial @ Trial { route, storage, .. } in &self.trials {
            let outcome = match &trial.outcome {
                Ok(time) => format!("{:.3} ms", time.as_secs_f64() * 1e3),
                Err(why) => why.to_string().replace('|', "\\|").replace('\n', " "),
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

/// The largest side of the timed image, which bounds the survey's time and memory.
const MAX_SIDE: u32 = 4096;

pub fn survey(
    recorder: &mut Recorder,
    capabilities: &Capabilities,
    size: [u32; 2],
) -> Result<Survey> {
    let side = MAX_SIDE.min(recorder.device.driver.limits.attachment_size());
    if !size.iter().all(|length| (1..=side).contains(length)) {
        return Err(Unsupported::TextureSize {
            size: [size[0], size[1], 1],
            limit: [side, side, 1],
        }
        .into());
    }
    let mut trials = Vec::new();
    for storage in Storage::ALL {
        TestImages::with(recorder, storage, |images| {
            let mut checker = Checker::new(images, capabilities);
            let surface = capabilities.main_surface(storage);
            let mut add = |route: Route, outcome| {
                let chosen = capabilities.route(route.operation(), storage) == Some(route);
                trials.push(Trial { route, storage, chosen, outcome: verdict(outcome)? });
                Result::<_>::Ok(())
            };
            let job = |route: Route| {
                route
                    .storages()
                    .contains(&storage)
                    .then(|| Job::new(route.operation(), storage, surface))
            };
            for (&entry, job) in READS.iter().filter_map(|entry| Some((entry, job(entry.route)?))) {
                let read = checker.read(entry, COPIES, job);
                add(
                    entry.route,
                    read.and_then(|route| {
                        mean(&mut checker, size, |watch, via| {
                            watch.read(route, job.operation.aspect(), via)
                        })
                    }),
                )?;
            }
            checker.find_depth_viewer(COPIES, surface)?;
            for (&entry, job) in WRITES.iter().filter_map(|entry| Some((entry, job(entry.route)?)))
            {
                let large = Some(size).filter(|_| job.operation == Operation::WriteStencil);
                let checked = checker.write(entry, job, large, &Via::BOTH);
                add(
                    entry.route,
                    checked.and_then(|()| {
                        mean(&mut checker, size, |watch, via| {
                            watch.write(entry.run, job.operation.aspect(), via)
                        })
                    }),
                )?;
            }
            for (&entry, job) in COPIES.iter().filter_map(|entry| Some((entry, job(entry.route)?)))
            {
                let to = checker
                    .copy(entry, job)
                    .and_then(|()| checker.images.get(checker.plain_shape(size, 1)));
                add(
                    entry.route,
                    to.and_then(|to| {
                        mean(&mut checker, size, |watch, _| watch.copy(entry.run, to))
                    }),
                )?;
            }
            Ok(())
        })?;
    }
    let order = |route: Route| Operation::ALL.iter().position(|each| *each == route.operation());
    trials.sort_by_key(|trial| order(trial.route));
    Ok(Survey { capabilities: capabilities.clone(), size, trials })
}

/// The mean of a copy's times with host bytes and with a buffer.
fn mean(
    checker: &mut Checker,
    size: [u32; 2],
    mut time: impl FnMut(&mut Stopwatch, Via) -> Result<Duration>,
) -> Result<Duration> {
    let image = checker.filled(checker.plain_shape(size, 0))?;
    let mut watch =
        Stopwatch { images: checker.images, image, patience: Duration::from_millis(250) };
    Ok((time(&mut watch, Via::Bytes)? + time(&mut watch, Via::Buffer)?) / 2)
}
