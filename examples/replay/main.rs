//! Replays a trace of WebGPU calls on the example layer, and saves the canvas.
//!
//! `cargo run --release --features egl,pipeline --example replay -- TRACE OUT.png`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use clap::Parser;
use layer::webgpu::{Device, DeviceDescriptor};

/// Replays a trace of WebGPU calls on OpenGL ES.
#[derive(Parser)]
struct Arguments {
    /// The calls, one JSON object to a line.
    trace: PathBuf,
    /// The PNG file to write.
    output: PathBuf,
    /// Use only what core OpenGL ES 3.0 has.
    #[arg(long)]
    portable: bool,
}

fn run(Arguments { trace, output, portable }: Arguments) -> anyhow::Result<()> {
    let text =
        std::fs::read(&trace).with_context(|| format!("could not read {}", trace.display()))?;
    let mut device = Device::new(DeviceDescriptor { portable, ..Default::default() })?;
    // SAFETY: whoever names the trace vouches for its indices, as for a program that they run.
    let canvas = unsafe { replay::replay(&mut device, &text) }?;
    canvas
        .save_with_format(&output, image::ImageFormat::Png)
        .with_context(|| format!("could not write {}", output.display()))
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
