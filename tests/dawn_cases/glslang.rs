//! Khronos's reference compiler on the GLSL of every recorded case, since Mesa forgives what vendors'
//! compilers do not.

use std::collections::BTreeMap;
use std::process::Command;

use harness::pipeline::json::with_descriptor;
use harness::pipeline::{covering, each_device, words_target};
use serde_json::{Value, json};
use stencilblit::pipeline::{Features, Stage};

#[derive(serde::Deserialize)]
struct Case {
    wgsl: String,
    #[serde(default = "words_target")]
    descriptor: Value,
}

/// No recorded case has the sample variables together with four samples.
fn sample_variables() -> Case {
    let wgsl = "@fragment fn fs(@builtin(sample_mask) mask: u32, @builtin(sample_index) index: u32)
        -> @builtin(sample_mask) u32 { return mask << index; }";
    let descriptor = json!({
        "fragment": { "targets": [{ "format": "rgba8unorm", "writeMask": 0 }] },
        "multisample": { "count": 4 },
    });
    Case { wgsl: covering(wgsl), descriptor }
}

#[test]
#[ignore = "needs glslangValidator; ci/glsl runs it"]
fn glslang_takes_all_the_glsl() {
    let files: [Vec<Case>; 7] = [
        harness::cases!("shaders.jsonl"),
        harness::cases!("overloads.jsonl"),
        harness::cases!("pipelines.jsonl"),
        harness::cases!("draws.jsonl"),
        harness::cases::parse(include_str!("../cases/pipeline_rules.jsonl")),
        harness::cases::parse(include_str!("../cases/shader_families.jsonl")),
        vec![sample_variables()],
    ];
    // The name of a file for each distinct shader. glslang tells the stage by its ending.
    let mut shaders = BTreeMap::new();
    each_device(|rig| {
        for Case { wgsl, descriptor } in files.iter().flatten() {
            let created = with_descriptor(wgsl, Features::all(), descriptor, |each| unsafe {
                rig.device.create_render_pipeline(rig.gl, each)
            });
            let Ok(Ok(pipeline)) = created else { continue };
            for (stage, ending) in [(Stage::Vertex, "vert"), (Stage::Fragment, "frag")] {
                let name = format!("{}.{ending}", shaders.len());
                shaders.entry((ending, pipeline.glsl(stage).to_owned())).or_insert(name);
            }
        }
    });
    println!("{} shaders", shaders.len());
    assert!(shaders.len() > 1000);

    let folder = format!("{}/glsl-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    std::fs::create_dir_all(&folder).unwrap();
    for ((_, glsl), name) in &shaders {
        std::fs::write(format!("{folder}/{name}"), glsl).unwrap();
    }
    let output = Command::new("glslangValidator")
        .args(shaders.values())
        .current_dir(&folder)
        .output()
        .expect("glslangValidator, from glslang-tools");
    let log = String::from_utf8_lossy(&output.stdout);
    let lines: Vec<_> = log.lines().collect();
    // Each file's name is followed by its errors. Debian's glslang lacks three of the extensions.
    let failures = lines
        .windows(2)
        .filter(|pair| pair[1].starts_with("ERROR") && !pair[0].starts_with("ERROR"));
    let (unchecked, wrong): (Vec<_>, Vec<_>) = failures.partition(|pair| {
        let unknown = pair[1].split_once("extension not supported: ").map(|(_, name)| name.trim());
        matches!(
            unknown,
            Some("GL_ARB_arrays_of_arrays" | "GL_EXT_texture_shadow_lod" | "GL_NV_image_formats")
        )
    });
    println!("{} of them use an extension that this glslang does not know", unchecked.len());
    assert!(wrong.is_empty(), "in {folder}: {wrong:#?}");
    assert!(
        output.status.success() || (output.status.code() == Some(2) && !unchecked.is_empty()),
        "{log}"
    );
    std::fs::remove_dir_all(folder).unwrap();
}
