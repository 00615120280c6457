//! Draws a scene with the example layer, which is the library beside this file.
//!
//! `cargo run --features egl,pipeline --example layer -- scene.png`

use anyhow::Context as _;
use clap::Parser;
use clap::builder::PossibleValuesParser;
use layer::{scenes, webgpu};

/// Draws a scene with a small WebGPU layer.
#[derive(Parser)]
struct Arguments {
    /// The PNG file to write.
    #[arg(default_value = "scene.png")]
    output: std::path::PathBuf,
    /// The scene to draw.
    #[arg(long, default_value = scenes::GARDEN.name)]
    #[arg(value_parser = PossibleValuesParser::new(scenes::ALL.map(|scene| scene.name)))]
    scene: String,
    /// Use only what core OpenGL ES 3.0 has.
    #[arg(long)]
    portable: bool,
}

fn main() -> anyhow::Result<()> {
    let Arguments { output, scene, portable } = Arguments::parse();
    let scene = scenes::ALL.iter().find(|each| each.name == scene).context("no such scene")?;
    let descriptor = webgpu::DeviceDescriptor { portable, ..Default::default() };
    let pixels = scene.render(&mut webgpu::Device::new(descriptor)?)?;
    let [width, height] = scene.size;
    image::save_buffer(&output, &pixels, width, height, image::ColorType::Rgba8)
        .with_context(|| format!("could not write {}", output.display()))?;
    println!("wrote {}", output.display());
    Ok(())
}
