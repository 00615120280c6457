//! The steady frame of each recording that has storage buffers, and only reads them.
//!
//! One side has Mesa kept to ES 3.0. Mesa reads that setting once, so each side is a process of its own.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use layer::webgpu::Device;
use replay::{Call, Replay};

/// In the environment of a side, the path of its recording.
pub const TRACE: &str = "STENCILBLIT_SERVED_TRACE";

/// Loads a recording. Then for each line of input it prints the milliseconds of the last frame.
pub fn serve(trace: &str) -> Result<()> {
    let calls =
        trace.lines().map(|line| Call::parse(line.as_bytes())).collect::<Result<Vec<_>>>()?;
    let (expect, calls) = calls.split_last().context("an empty trace")?;
    let line: usize = serde_json::from_value(expect.json["lastFrame"].clone())?;
    let mut device = Device::new(Default::default())?;
    let mut replay = Replay::new(&mut device);
    let mut time = |calls: &[Call]| {
        let start = Instant::now();
        // SAFETY: Chromium drew the same calls, and the scenes' indices are in range.
        calls.iter().try_for_each(|call| unsafe { replay.run(call) }.map(drop))?;
        replay.device.queue().wait().map(|()| start.elapsed().as_secs_f64() * 1e3)
    };
    let (loading, frame) = calls.split_at(line - 1);
    time(loading)?;
    std::io::stdin().lines().try_for_each(|_| time(frame).map(|taken| println!("{taken}")))
}

fn time(side: &mut Child) -> Result<f64> {
    writeln!(side.stdin.as_mut().context("no input")?)?;
    let mut line = String::new();
    BufReader::new(side.stdout.as_mut().context("no output")?).read_line(&mut line)?;
    line.trim().parse().context("a side has failed")
}

pub fn report(folder: &Path) -> Result<()> {
    crate::heading("An engine's frame");
    for (name, trace) in replay::traces_in(folder)? {
        if !trace.contains("var<storage") || trace.contains("read_write") {
            continue;
        }
        let start = |version: Option<&str>| {
            Command::new(std::env::current_exe()?)
                .env(TRACE, folder.join(format!("{name}.jsonl")))
                .envs(version.map(|version| ("MESA_GLES_VERSION_OVERRIDE", version)))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
        };
        let mut sides = [start(None)?, start(Some("3.0"))?];
        crate::row(&name, |side| time(&mut sides[side]))?;
        sides.iter_mut().try_for_each(|side| side.wait().map(drop))?;
    }
    Ok(())
}
