//! Translates the WGSL into `OUT_DIR/shaders.rs`: one constant for each fragment entry point.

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
    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("FAMILY").contains("wasm") && target("OS") != "emscripten" {
        println!("cargo::rustc-cfg=web");
    }
    let mut constants = String::new();
    for module in translate::translate_all()? {
        let (vertex, fragments) = module.split_first().ok_or("a module has no entry point")?;
        // A host that takes the portable method translates it itself; here it is only checked.
        for output in fragments.iter().filter(|output| !output.name.starts_with("portable")) {
            let translate::Output { name, glsl, args } = output;
            let (args, vertex) = (args.as_ref().or(vertex.args.as_ref()), &vertex.glsl);
            let constant = name.replace('.', "_").to_uppercase();
            writeln!(
                constants,
                "pub const {constant}: Shader = \
                 Shader {{ name: {name:?}, glsl: {glsl:?}, vertex: {vertex:?}, args: {args:?} }};"
            )?;
        }
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("shaders.rs"), constants)?)
}
