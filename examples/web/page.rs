//! The report, as the page's script sees it.

use std::time::Duration;

use serde_json::{Value, json};
use stencilblit::{Operation, Platform, Route, glow};
use wasm_bindgen::prelude::*;
use web_sys::{WebGl2RenderingContext, js_sys};

use crate::report::findings::{Data, Job, Progress, Report};
use crate::report::{self, BadSize};

/// A [`report::Examination`] with its context. A WebGL context is always current, which is all that
/// the `unsafe` blocks below need.
#[wasm_bindgen]
pub struct Examination {
    gl: glow::Context,
    inner: report::Examination,
}

#[wasm_bindgen]
impl Examination {
    /// `context` must be new. Copies are timed on a square whose side is the number in `side`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        context: WebGl2RenderingContext,
        side: &str,
        browser: String,
    ) -> Result<Self, JsValue> {
        // A panic would otherwise reach the script as the one word "unreachable".
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        let platform = Platform::from_webgl2(&context).without_polygon_mode();
        let gl = glow::Context::from_webgl2_context(context);
        let size = [side.parse().unwrap_or(0); 2];
        let mut inner =
            unsafe { report::Examination::new(&gl, &platform, size) }.map_err(thrown)?;
        inner.report.browser = Some(browser);
        Ok(Self { gl, inner })
    }

    /// Takes the next step.
    pub fn step(&mut self) -> Result<(), JsValue> {
        unsafe { self.inner.step(&self.gl) }.map_err(thrown)
    }

    /// JSON for all that has been found so far, and for the next step.
    pub fn findings(&self) -> String {
        let report = &self.inner.report;
        let checks = report.checks.iter().map(|(name, outcome)| match outcome {
            Ok(note) => json!({ "name": name, "isRight": true, "note": note }),
            Err(error) => json!({ "name": name, "isRight": false, "note": format!("{error:#}") }),
        });
        let next = report.next.as_ref().map(|Progress { done, total, name }| {
            json!({ "share": *done as f64 / *total as f64, "name": name })
        });
        let mut operations = Operation::ALL;
        operations.sort_by_key(|&operation| operation != Operation::WriteStencil);
        let found = json!({
            "next": next,
            "verdict": report.verdict(),
            "driver": report.noise.capabilities.driver(),
            "size": report.noise.size,
            "failures": report.failures(),
            "checks": checks.collect::<Value>(),
            "operations": operations.map(|operation| section(report, operation))[..],
            "lacking": report.noise.lacking().map(name).collect::<Value>(),
            "markdown": report.to_string(),
        });
        found.to_string()
    }

    /// Deletes the GL objects.
    pub fn destroy(self) {
        unsafe { self.inner.destroy(&self.gl) }
    }
}

fn thrown(error: anyhow::Error) -> JsValue {
    let thrown = js_sys::Error::new(&format!("{error:#}"));
    if error.is::<BadSize>() {
        thrown.set_name("BadSize");
    }
    thrown.into()
}

fn name(route: Route) -> String {
    format!("{route:?}")
}

fn section(report: &Report, operation: Operation) -> Value {
    let jobs = || report.jobs().into_iter().filter(|job| job.0 == operation);
    let charts = |job| Data::of(operation).iter().filter_map(move |&data| chart(report, job, data));
    json!({
        "name": format!("{operation:?}"),
        "failed": jobs().filter(|job| report.has_failed(*job)).map(format).collect::<Value>(),
        "charts": jobs().flat_map(charts).collect::<Value>(),
    })
}

fn format((_, storage): Job) -> &'static str {
    storage.format().name()
}

/// The routes of one job on one kind of data, if any has been tried.
fn chart(report: &Report, job: Job, data: Data) -> Option<Value> {
    let baseline =
        report.baseline(job, data).map(|time| bar("Nine draws", "baseline", false, time));
    let routes = report.trials(job, data).filter(|trial| trial.is_available()).map(|trial| {
        let role = if trial.chosen { "chosen" } else { "rival" };
        bar(&name(trial.route), role, report.survey(data).is_fastest(trial), &trial.outcome)
    });
    let bars: Vec<_> = baseline.into_iter().chain(routes).collect();
    (!bars.is_empty())
        .then(|| json!({ "format": format(job), "data": data.to_string(), "bars": bars }))
}

fn bar(
    name: &str,
    role: &str,
    is_fastest: bool,
    outcome: &Result<Duration, impl ToString>,
) -> Value {
    let ms = outcome.as_ref().map_or(0.0, |time| time.as_secs_f64() * 1e3);
    let error = outcome.as_ref().err().map(ToString::to_string);
    json!({ "name": name, "role": role, "isFastest": is_fastest, "ms": ms, "error": error })
}
