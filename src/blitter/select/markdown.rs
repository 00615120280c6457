//! A survey as Markdown, for a bug tracker.

use std::fmt;

use super::{Survey, Trial};
use crate::blitter::route::Route;

impl fmt::Display for Survey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (capabilities, [width, height]) = (&self.capabilities, self.size);
        let (version, driver) = (env!("CARGO_PKG_VERSION"), code_span(capabilities.driver()));
        writeln!(out, "stencilblit {version} on {driver}\n\n`{:?}`", capabilities.features())?;
        if !self.trials.iter().any(Trial::is_available) {
            return Ok(());
        }

        writeln!(out, "\n| Operation | Storage | Route | {width}x{height} of noise | |")?;
        writeln!(out, "|---|---|---|---|---|")?;
        for trial @ Trial { route, storage, .. } in
            self.trials.iter().filter(|it| it.is_available())
        {
            let outcome = match (&trial.outcome, trial.time()) {
                (Err(why), _) => code_span(&why.to_string()).replace('|', "\\|"),
                (_, Some(time)) => format!("{:.3} ms", time.as_secs_f64() * 1e3),
                (_, None) => "right, but the clock is too coarse to time it".into(),
            };
            let marks = [(trial.chosen, "chosen"), (self.is_fastest(trial), "fastest")];
            let marks: Vec<_> =
                marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
            let (operation, marks) = (route.operation(), marks.join(", "));
            writeln!(out, "| {operation:?} | {storage:?} | {route:?} | {outcome} | {marks} |")?;
        }

        let lacking: Vec<_> = self.lacking().map(Route::name).collect();
        if !lacking.is_empty() {
            writeln!(out, "\nThe context lacks what these routes need: {}.", lacking.join(", "))?;
        }

        let forced_routes = self.options().forced_routes;
        if forced_routes.is_empty() {
            return Ok(());
        }
        writeln!(
            out,
            "\nTo take the routes that are clearly faster on noise, or alone are right:"
        )?;
        writeln!(out, "\n```rust\nlet forced_routes = vec![")?;
        for (route, storage) in forced_routes {
            writeln!(out, "    (Route::{route:?}, Storage::{storage:?}),")?;
        }
        writeln!(out, "];\nlet options = Options {{ forced_routes, ..Options::default() }};\n```")
    }
}

/// A driver's own words, as Markdown that no reader or terminal takes for anything but text.
fn code_span(text: &str) -> String {
    format!("`{}`", text.replace('`', "'").replace(char::is_control, " "))
}
