//! The report as Markdown.

use std::fmt;
use std::time::Duration;

use stencilblit::{Operation, Storage};

use super::findings::{Data, Report, routes};

/// Text from a driver or a browser, as a one-line code block: Markdown finds no markup in that, and
/// a terminal no control character.
pub fn verbatim(text: &str) -> String {
    format!("    {}", text.replace(char::is_control, " "))
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "## Device report\n\n{}", self.verdict())?;
        let failures = self.failures();
        if !failures.is_empty() {
            writeln!(out, "\nThese FAILED:\n")?;
            failures.iter().try_for_each(|failure| writeln!(out, "{}", verbatim(failure)))?;
        }
        if let Some(browser) = &self.browser {
            writeln!(out, "\n### Browser\n\n{}", verbatim(browser))?;
        }
        write!(out, "\n### Routes\n\n{}", self.noise)?;

        if !self.nine_draws.is_empty() {
            writeln!(out, "\n### Stencil writes beside nine draws\n")?;
            writeln!(out, "| Storage | Route | Noise | A mask |\n|---|---|---|---|")?;
            Storage::ALL.into_iter().try_for_each(|storage| self.stencil_writes(out, storage))?;
        }
        if !self.checks.is_empty() {
            writeln!(out, "\n### Checks\n\n| Check | Result | |\n|---|---|---|")?;
        }
        self.checks.iter().try_for_each(|(name, outcome)| match outcome {
            Ok(note) => writeln!(out, "| {name} | passed | {} |", note.unwrap_or_default()),
            Err(_) => writeln!(out, "| {name} | FAILED | |"),
        })
    }
}

impl Report {
    fn stencil_writes(&self, out: &mut fmt::Formatter<'_>, storage: Storage) -> fmt::Result {
        let (job, both) = ((Operation::WriteStencil, storage), [Data::Noise, Data::Mask]);
        let mut row = |name: String, [noise, mask]: [Option<String>; 2]| match noise {
            Some(noise) => {
                writeln!(out, "| {storage:?} | {name} | {noise} | {} |", mask.unwrap_or_default())
            }
            None => Ok(()),
        };
        row("Nine draws".into(), both.map(|data| self.baseline(job, data).map(cell)))?;
        routes(job).try_for_each(|route| {
            let cells = both.map(|data| {
                let trial =
                    self.trials(job, data).find(|it| it.route == route && it.is_available())?;
                let mark = if self.survey(data).is_fastest(trial) { ", fastest" } else { "" };
                Some(cell(&trial.outcome) + mark)
            });
            row(format!("{route:?}"), cells)
        })
    }
}

fn cell<E>(outcome: &Result<Duration, E>) -> String {
    match outcome {
        Ok(time) if time.is_zero() => "not timed".into(),
        Ok(time) => format!("{:.3} ms", time.as_secs_f64() * 1e3),
        Err(_) => "wrong".into(),
    }
}
