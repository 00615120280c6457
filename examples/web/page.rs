//! The report, as the page's script sees it.

use std::time::Duration;

use serde_json::{Value, json};
use stencilblit::{ErrorKind, Operation, Platform, Storage, Trial, glow};
use wasm_bindgen::prelude::*;
use web_sys::WebGl2RenderingContext;

use crate::report::{self, Report};

/// A [`report::Examination`] with its context. A WebGL context is always current, which is all that
/// the `unsafe` blocks below need.
#[wasm_bindgen]
pub struct Examination {
    gl: glow::Context,
    inner: report::Examination,
}

#[wasm_bindgen]
impl Examination {
    /// `context` must be new. Copies are timed on a square of `side`.
    #[wasm_bindgen(constructor)]
    pub fn new(context: WebGl2RenderingContext, side: u32) -> Result<Self, JsError> {
        let platform = Platform::from_webgl2(&context).without_polygon_mode();
        let gl = glow::Context::from_webgl2_context(context);
        let inner =
            unsafe { report::Examination::new(&gl, &platform, [side; 2]) }.map_err(thrown)?;
        Ok(Self { gl, inner })
    }

    /// JSON for the share that is done and the name of the next step, or nothing after the last.
    pub fn progress(&self) -> Option<String> {
        let (share, name) = self.inner.progress()?;
        Some(json!({ "share": share, "name": name }).to_string())
    }

    /// Takes the next step.
    pub fn step(&mut self) -> Result<(), JsError> {
        unsafe { self.inner.step(&self.gl) }.map_err(thrown)
    }

    /// JSON for all that the page shows.
    pub fn finish(self, browser: String) -> String {
        let report = Report { browser: Some(browser), ..unsafe { self.inner.finish(&self.gl) } };
        let checks = report.checks.iter().map(|(name, outcome)| match outcome {
            Ok(note) => json!({ "name": name, "isRight": true, "note": note }),
            Err(error) => json!({ "name": name, "isRight": false, "note": format!("{error:#}") }),
        });
        let found = json!({
            "driver": report.survey.capabilities.driver(),
            "size": report.survey.size,
            "failures": report.failures(),
            "checks": checks.collect::<Value>(),
            "charts": report.jobs().map(|job| chart(&report, job)).collect::<Value>(),
            "markdown": report.to_string(),
        });
        found.to_string()
    }
}

fn thrown(error: anyhow::Error) -> JsError {
    JsError::new(&format!("{error:#}"))
}

/// The routes of one operation on one storage format.
fn chart(report: &Report, job @ (operation, storage): (Operation, Storage)) -> Value {
    let name = |trial: &Trial| format!("{:?}", trial.route);
    let (absent, tried): (Vec<_>, Vec<_>) = report
        .trials(job)
        .partition(|trial| matches!(trial.outcome, Err(ErrorKind::Unsupported(_))));
    let baseline = report.nine_draws.iter().filter(|(of, _)| (Operation::WriteStencil, *of) == job);
    let baseline = baseline.map(|(_, outcome)| bar("Nine draws", "baseline", outcome));
    let role = |trial: &Trial| if trial.chosen { "chosen" } else { "rival" };
    let routes = tried.into_iter().map(|trial| bar(&name(trial), role(trial), &trial.outcome));
    json!({
        "operation": format!("{operation:?}"),
        "format": storage.format().name(),
        "bars": baseline.chain(routes).collect::<Value>(),
        "absent": absent.into_iter().map(name).collect::<Value>(),
    })
}

fn bar(name: &str, role: &str, outcome: &Result<Duration, impl ToString>) -> Value {
    match outcome {
        Ok(time) => json!({ "name": name, "role": role, "ms": time.as_secs_f64() * 1e3 }),
        Err(why) => json!({ "name": name, "role": role, "error": why.to_string() }),
    }
}
