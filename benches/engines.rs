//! Times recorded frames of real engines on the example layer and on real Dawn, taking turns.
//!
//! `ci/engines --bench` makes the recordings, installs Dawn and runs this. Arguments choose the
//! recordings whose names contain them.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use harness::dawn::{Dawn, NO_SHADER_CACHE};
use harness::median;
use layer::webgpu::Device;
use replay::{Call, Replay};
use serde_json::json;

/// How often each side loads a recording, on a new device each time.
const LOADS: usize = 5;
/// The frames that are timed after each load.
const FRAMES: usize = 8;

/// The milliseconds that `calls` take, until GL has finished.
fn time(replay: &mut Replay<'_>, calls: &[Call]) -> Result<f64> {
    let start = Instant::now();
    // SAFETY: Chromium drew the same calls, and the scenes' indices are in range.
    calls.iter().try_for_each(|call| unsafe { replay.run(call) }.map(drop))?;
    replay.device.queue().wait()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// Ours, Dawn's and their ratio.
fn cells([ours, dawns]: [Vec<f64>; 2]) -> String {
    match (median(ours), (!dawns.is_empty()).then(|| median(dawns))) {
        (ours, Some(dawns)) => format!("{ours:.1} | {dawns:.1} | {:.2}", dawns / ours),
        (ours, None) => format!("{ours:.1} | refused | "),
    }
}

fn main() -> Result<()> {
    // A driver's disk cache would turn the second load's new shaders into known ones.
    // SAFETY: no other thread has started.
    NO_SHADER_CACHE.into_iter().for_each(|(name, value)| unsafe { std::env::set_var(name, value) });
    let folder = std::env::var_os("STENCILBLIT_RECORDINGS").context("run ci/engines --bench")?;
    let folder = PathBuf::from(folder);
    let mut dawn = Dawn::start("benches/dawn_engines.mjs", &[])?;
    let chosen: Vec<_> = std::env::args().skip(1).filter(|each| each != "--bench").collect();
    // Dawn prints warnings as it goes, so the table waits for the end.
    let (mut rows, mut refusals) = (Vec::new(), Vec::new());
    for (name, trace) in replay::traces_in(&folder)? {
        if !(chosen.is_empty() || chosen.iter().any(|part| name.contains(part))) {
            continue;
        }
        let calls = trace.lines().map(|line| Call::parse(line.as_bytes()));
        let calls = calls.collect::<Result<Vec<_>>>()?;
        let (expect, calls) = calls.split_last().context("an empty trace")?;
        let line: usize = serde_json::from_value(expect.json["lastFrame"].clone())?;
        let (loading, frame) = calls.split_at(line - 1);

        let [mut loads, mut frames]: [[Vec<f64>; 2]; 2] = Default::default();
        let mut refusal = None;
        for _ in 0..LOADS {
            let mut device = Device::new(Default::default())?;
            let mut replay = Replay::new(&mut device);
            loads[0].push(time(&mut replay, loading)?);
            if refusal.is_none() {
                match dawn.call::<Result<f64, String>>(
                    "load",
                    json!(folder.join(format!("{name}.jsonl"))),
                )? {
                    Ok(milliseconds) => loads[1].push(milliseconds),
                    Err(reason) => refusal = Some(format!("Dawn refuses {name}: {reason}")),
                }
            }
            for _ in 0..FRAMES {
                frames[0].push(time(&mut replay, frame)?);
                if refusal.is_none() {
                    frames[1].push(dawn.call("frame", json!({}))?);
                }
            }
        }
        rows.push(format!("| {name} | {} | {} |", cells(loads), cells(frames)));
        refusals.extend(refusal);
    }
    println!("\nDawn: {}\n", dawn.adapter);
    println!("| Median, ms | Loading | Dawn | Dawn / ours | Steady frame | Dawn | Dawn / ours |");
    println!("|---|---:|---:|---:|---:|---:|---:|\n{}\n\n{}", rows.join("\n"), refusals.join("\n"));
    Ok(())
}
