//! Translates the WGSL into `OUT_DIR/shaders.rs`: one constant for each program.

use std::fmt::Write;
use std::path::Path;

use src::shaders::translate;

/// The crate's unit tests compile these files too.
mod src {
    pub mod shaders {
        pub mod level_check;
        #[macro_use]
        pub mod wgsl;

        pub mod translate;
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/shaders");
    // glow has a backend of its own for the browser, and treats Emscripten as native.
    println!("cargo::rustc-check-cfg=cfg(web)");
    // For drivers over a kernel that does nothing, where no byte can be right. See `ci/gpus`.
    println!("cargo::rustc-check-cfg=cfg(stencilblit_unchecked)");
    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("FAMILY").contains("wasm") && target("OS") != "emscripten" {
        println!("cargo::rustc-cfg=web");
    }
    let mut constants = String::new();
    for module in translate::translate_all()? {
        let (vertex, others): (Vec<_>, Vec<_>) = module
            .iter()
            .partition(|output| output.stage == naga::ShaderStage::Vertex && !output.is_captured);
        // A host that takes the portable method translates it itself; here it is only checked.
        for last in others.into_iter().filter(|output| !output.name.starts_with("portable")) {
            let outputs = || vertex.iter().copied().chain([last]);
            let stages = outputs().map(|translate::Output { stage, glsl, .. }| {
                format!("(glow::{}_SHADER, {glsl:?})", format!("{stage:?}").to_uppercase())
            });
            // ES links no program without a fragment shader.
            let idle = r##"(glow::FRAGMENT_SHADER, "#version 300 es\nvoid main() {}\n")"##;
            let stages = stages.chain(last.is_captured.then(|| idle.to_owned()));
            let stages = stages.collect::<Vec<_>>().join(", ");
            let captured = Vec::from_iter(last.is_captured.then_some("_vs2fs_location0"));
            let uniforms: Vec<_> = outputs().flat_map(|output| &output.uniforms).collect();
            let (name, constant) = (&last.name, last.name.replace('.', "_").to_uppercase());
            writeln!(
                constants,
                "pub const {constant}: Shader = \
                 Shader {{ name: {name:?}, stages: &[{stages}], uniforms: &{uniforms:?}, \
                 captured: &{captured:?} }};"
            )?;
        }
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("shaders.rs"), constants)?)
}
