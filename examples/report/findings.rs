//! What was found, and the verdict on it. No GL.

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use anyhow::Result;
use stencilblit::{Capabilities, DepthStencilFormat, Operation, Route, Storage, Survey, Trial};

use super::checks::Note;

/// One operation on one storage format.
pub type Job = (Operation, Storage);

/// What a timed copy holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    /// The worst case of the bit planes.
    Noise,
    /// Their usual case: large areas of two values.
    Mask,
}

impl Data {
    /// Only the time of a stencil write depends on its data.
    pub fn of(operation: Operation) -> &'static [Self] {
        match operation {
            Operation::WriteStencil => &[Self::Noise, Self::Mask],
            _ => &[Self::Noise],
        }
    }
}

impl fmt::Display for Data {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::Noise { "noise" } else { "a mask" })
    }
}

/// A step that is still to be taken.
pub struct Progress {
    pub done: usize,
    pub total: usize,
    pub name: String,
}

/// It prints as Markdown. An unfinished one reads as if its next step had stopped the run, so the copy
/// that was made before a step is right whatever that step does.
pub struct Report {
    pub noise: Survey,
    /// The stencil writes again.
    pub mask: Survey,
    /// The times of the portable method, measured as the survey measures a route.
    pub nine_draws: Vec<(Storage, Data, Result<Duration>)>,
    pub checks: Vec<(&'static str, Result<Note>)>,
    /// The user agent, if there is one.
    pub browser: Option<String>,
    /// `None` once every step is done.
    pub next: Option<Progress>,
}

/// Every route of a job, whether or not the context has it.
pub fn routes(job: Job) -> impl Iterator<Item = Route> {
    let steps =
        Survey::steps().filter(move |(route, storage)| (route.operation(), *storage) == job);
    steps.map(|(route, _)| route)
}

impl Report {
    pub(super) fn new(capabilities: Capabilities, size: [u32; 2]) -> Self {
        let noise = Survey { capabilities, size, trials: Vec::new() };
        let (nine_draws, checks, browser, next) = Default::default();
        Self { mask: noise.clone(), noise, nine_draws, checks, browser, next }
    }

    /// Each operation with each storage format that a host would allocate on this context.
    pub fn jobs(&self) -> Vec<Job> {
        let allocated =
            DepthStencilFormat::ALL.map(|format| self.noise.capabilities.storage(format));
        let steps = Survey::steps().filter(|(_, storage)| allocated.contains(storage));
        let mut jobs: Vec<_> = steps.map(|(route, storage)| (route.operation(), storage)).collect();
        jobs.dedup();
        jobs
    }

    pub(super) fn add(&mut self, data: Data, trial: Trial) {
        let survey = if data == Data::Noise { &mut self.noise } else { &mut self.mask };
        survey.trials.push(trial);
    }

    pub fn survey(&self, data: Data) -> &Survey {
        if data == Data::Noise { &self.noise } else { &self.mask }
    }

    /// The trials of one of the [`jobs`](Self::jobs), so far.
    pub fn trials(&self, job: Job, data: Data) -> impl Iterator<Item = &Trial> {
        let trials = self.survey(data).trials.iter();
        trials.filter(move |trial| (trial.route.operation(), trial.storage) == job)
    }

    /// The portable method's outcome, if it does this job and has been tried.
    pub fn baseline(&self, (operation, storage): Job, data: Data) -> Option<&Result<Duration>> {
        let found = self.nine_draws.iter().find(|each| (each.0, each.1) == (storage, data));
        found.filter(|_| operation == Operation::WriteStencil).map(|(.., outcome)| outcome)
    }

    /// Whether a program's copy would be wrong or refused. It is not known until every route is tried.
    pub fn has_failed(&self, job: Job) -> bool {
        Data::of(job.0).iter().any(|&data| {
            self.trials(job, data).count() == routes(job).count()
                && !self.trials(job, data).any(|trial| trial.chosen && trial.outcome.is_ok())
        })
    }

    /// What a program would get wrong or be refused on this device. A wrong route is no failure
    /// unless it was chosen: drivers differ, which is why there are several.
    pub fn failures(&self) -> Vec<String> {
        let copies = self.jobs().into_iter().filter(|job| self.has_failed(*job));
        let copies = copies.map(|(operation, storage)| {
            format!("{operation:?} on {storage:?}: the blitter has chosen no right route")
        });
        let nine_draws = self.nine_draws.iter().filter_map(|(storage, data, outcome)| {
            Some(format!("Nine draws on {storage:?}, {data}: {:#}", outcome.as_ref().err()?))
        });
        let checks = self.checks.iter();
        let checks = checks
            .filter_map(|(name, outcome)| Some(format!("{name}: {:#}", outcome.as_ref().err()?)));
        copies.chain(nine_draws).chain(checks).collect()
    }

    /// A sentence or two on the whole run.
    pub fn verdict(&self) -> String {
        let trials = self.noise.trials.iter().chain(&self.mask.trials);
        let wrong = trials.filter(|trial| trial.is_available() && trial.outcome.is_err());
        let wrong: HashSet<_> = wrong.map(|trial| (trial.route, trial.storage)).collect();
        match (&self.next, self.failures().len(), wrong.len()) {
            (Some(Progress { done, total, name }), ..) => {
                format!("The run stopped at step {} of {total}: {name}.", done + 1)
            }
            (None, 0, 0) => "Everything passed.".into(),
            (None, 0, 1) => {
                "The device passed. One route is wrong here, and the crate takes another.".into()
            }
            (None, 0, count) => {
                format!(
                    "The device passed. {count} routes are wrong here, and the crate takes others."
                )
            }
            (None, ..) => "Something failed on this device.".into(),
        }
    }
}
