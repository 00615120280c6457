//! Checks and times every route on this machine's driver, checks for known faults, and prints a
//! report for a bug tracker. It exits with an error if a check fails.
//!
//! `cargo run --release --features egl,pipeline --example doctor`

mod report;

use std::io::{IsTerminal, Write, stderr, stdout};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use report::Examination;
use report::markdown::verbatim;
use stencilblit::egl;

/// Checks and times every route on this machine's OpenGL ES driver, and checks for known faults.
#[derive(Parser)]
struct Arguments {
    /// The width of the timed image.
    #[arg(default_value_t = 1024)]
    width: u32,
    /// Its height.
    #[arg(default_value_t = 1024)]
    height: u32,
    /// Does the work, for a parent that outlives a driver's crash.
    #[arg(long, hide = true)]
    child: bool,
}

fn main() -> Result<ExitCode> {
    let Arguments { width, height, child } = Arguments::parse();
    if child {
        return examine([width, height]);
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.args([width.to_string(), height.to_string()]).arg("--child");
    let output = command.stderr(Stdio::inherit()).output().context("could not start the test")?;
    // The child has explained these two itself.
    let has_crashed = !matches!(output.status.code(), Some(0 | 1));
    let ending = format!("the process ended with {}", output.status);
    let reports = String::from_utf8_lossy(&output.stdout);
    match reports.split('\x03').filter_map(|part| part.split_once('\x02')).next_back() {
        Some((_, report)) => {
            print!("{report}{}", if has_crashed { why_it_stopped(&ending) } else { String::new() });
            // The verdict, which has scrolled away by now.
            let verdict = report.lines().nth(2).unwrap_or_default();
            eprintln!("\n{verdict}\n{}", request());
        }
        None => ensure!(!has_crashed, "{ending}, before it could ask the driver's name"),
    }
    Ok(exit_code(output.status.success()))
}

/// Sends the whole report after each step.
fn examine(size: [u32; 2]) -> Result<ExitCode> {
    // A report has no control characters but line breaks, and a driver may print too.
    let send =
        |report: String| write!(stdout(), "\x02{report}\x03").and_then(|()| stdout().flush());
    let show = |text: &str| stderr().is_terminal().then(|| eprint!("\r{text:72}\r"));
    let context = egl::Context::new()?;
    let gl = context.gl();
    // SAFETY: here and below, the context was made current just above.
    let mut examination = unsafe { Examination::new(gl, context.platform(), size) }?;
    while let Some(next) = &examination.report.next {
        send(examination.report.to_string())?;
        show(&format!("{} of {}: {}", next.done + 1, next.total, next.name));
        let outcome = unsafe { examination.step(gl) };
        show("");
        if let Err(error) = &outcome {
            send(examination.report.to_string() + &why_it_stopped(&format!("{error:#}")))?;
        }
        outcome?;
    }
    send(examination.report.to_string())?;
    let has_passed = examination.report.failures().is_empty();
    unsafe { examination.destroy(gl) };
    Ok(exit_code(has_passed))
}

fn exit_code(has_passed: bool) -> ExitCode {
    if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn why_it_stopped(why: &str) -> String {
    format!("\n### Why it stopped\n\n{}\n", verbatim(why))
}

/// Asks for the report. Away from a checkout there is no script, and so no link.
fn request() -> String {
    let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/ci/report-link"));
    let link = script.stderr(Stdio::inherit()).output().map(|output| output.stdout);
    let place = match String::from_utf8_lossy(&link.unwrap_or_default()).trim() {
        "" => "whoever gave you this program, or the maintainers of stencilblit.".into(),
        link => link.replace(char::is_control, " "),
    };
    format!("Every report helps, even of a pass. Please send this one to {place}")
}
