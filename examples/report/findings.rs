//! What was found, the verdict on it, and its Markdown. No GL.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use stencilblit::{DepthStencilFormat, Operation, Storage, Survey, Trial};

/// What a check that passed has to add, such as a limit of the context.
pub type Note = Option<&'static str>;

/// It prints as Markdown.
pub struct Report {
    pub survey: Survey,
    /// The time of a stencil write by the portable method, measured as the survey measures a route.
    pub nine_draws: Vec<(Storage, Result<Duration>)>,
    pub checks: Vec<(&'static str, Result<Note>)>,
    /// The user agent, if there is one.
    pub browser: Option<String>,
}

impl Report {
    pub(super) fn new(survey: Survey) -> Self {
        Self { survey, nine_draws: Vec::new(), checks: Vec::new(), browser: None }
    }

    /// Each operation with each storage format that a host would allocate on this context.
    pub fn jobs(&self) -> impl Iterator<Item = (Operation, Storage)> {
        let capabilities = &self.survey.capabilities;
        let allocated = DepthStencilFormat::ALL.map(|format| capabilities.storage(format));
        Operation::ALL.into_iter().flat_map(move |operation| {
            let storages = operation.fallback().storages().iter();
            let storages = storages.filter(move |storage| allocated.contains(storage));
            storages.map(move |storage| (operation, *storage))
        })
    }

    /// The trials of one of the [`jobs`](Self::jobs).
    pub fn trials(&self, job: (Operation, Storage)) -> impl Iterator<Item = &Trial> {
        let trials = self.survey.trials.iter();
        trials.filter(move |trial| (trial.route.operation(), trial.storage) == job)
    }

    fn chosen_time(&self, job: (Operation, Storage)) -> Option<Duration> {
        self.trials(job).find(|trial| trial.chosen)?.outcome.clone().ok()
    }

    /// What a program would get wrong or be refused on this device. A wrong route is no failure
    /// unless it was chosen: drivers differ, which is why there are several.
    pub fn failures(&self) -> Vec<String> {
        let copies = self.jobs().filter(|job| self.chosen_time(*job).is_none());
        let copies = copies.map(|(operation, storage)| {
            format!("{operation:?} on {storage:?}: the blitter has chosen no right route")
        });
        let nine_draws = self.nine_draws.iter().filter_map(|(storage, outcome)| {
            Some(format!("Nine draws on {storage:?}: {:#}", outcome.as_ref().err()?))
        });
        let checks = self.checks.iter();
        let checks = checks
            .filter_map(|(name, outcome)| Some(format!("{name}: {:#}", outcome.as_ref().err()?)));
        copies.chain(nine_draws).chain(checks).collect()
    }
}

/// Text from a driver or a browser, as a one-line code block: Markdown finds no markup in that, and
/// a terminal no control character.
fn verbatim(text: &str) -> String {
    format!("    {}", text.replace(char::is_control, " "))
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failures = self.failures();
        let verdict = if failures.is_empty() { "Everything passed." } else { "These FAILED:\n" };
        writeln!(out, "## Device report\n\n{verdict}")?;
        failures.iter().try_for_each(|failure| writeln!(out, "{}", verbatim(failure)))?;

        if let Some(browser) = &self.browser {
            writeln!(out, "\n### Browser\n\n{}", verbatim(browser))?;
        }

        writeln!(out, "\n### Routes\n\n{}", self.survey)?;

        writeln!(out, "### Stencil writes beside nine draws\n")?;
        writeln!(out, "| Storage | Nine draws | Chosen route |\n|---|---|---|")?;
        for (storage, outcome) in &self.nine_draws {
            let chosen = self.chosen_time((Operation::WriteStencil, *storage));
            let [nine, chosen] = [outcome.as_ref().ok().copied(), chosen].map(|time| {
                time.map_or("FAILED".into(), |time| format!("{:.3} ms", time.as_secs_f64() * 1e3))
            });
            writeln!(out, "| {storage:?} | {nine} | {chosen} |")?;
        }

        writeln!(out, "\n### Pipelines\n\n| Check | Result | |\n|---|---|---|")?;
        self.checks.iter().try_for_each(|(name, outcome)| match outcome {
            Ok(note) => writeln!(out, "| {name} | passed | {} |", note.unwrap_or_default()),
            Err(_) => writeln!(out, "| {name} | FAILED | |"),
        })
    }
}
