//! Draws a scene with the example layer, which is the library beside this file.
//!
//! `cargo run --features egl,pipeline --example layer -- scene.png`

use anyhow::Context as _;
use clap::Parser;
use layer::{scene, webgpu};
use stencilblit::DepthStencilFormat;

/// Draws a scene through an uploaded stencil mask, with a small WebGPU layer.
#[derive(Parser)]
struct Arguments {
    /// The PNG file to write.
    #[arg(default_value = "scene.png")]
    output: std::path::PathBuf,
    /// Use only what core OpenGL ES 3.0 has.
    #[arg(long)]
    portable: bool,
}

fn main() -> anyhow::Result<()> {
    let Arguments { output, portable } = Arguments::parse();
    let descriptor = webgpu::DeviceDescriptor { portable, ..Default::default() };
    let mut device = webgpu::Device::new(descriptor)?;
    let pixels = scene::render(&mut device, DepthStencilFormat::Depth24PlusStencil8)?;
    let [width, height] = scene::SIZE.map(u32::from);
    image::save_buffer(&output, &pixels, width, height, image::ColorType::Rgba8)
        .with_context(|| format!("could not write {}", output.display()))?;
    println!("wrote {}", output.display());
    Ok(())
}
