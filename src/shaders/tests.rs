//! The build-time translation, its level check, and the committed output.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::level_check::check_glsl;
use super::translate;

const REFRESH: &str = "STENCILBLIT_REFRESH=1 cargo test --lib glsl_out";

#[test]
fn glsl_out_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("glsl_out");
    let outputs: Vec<_> = translate::translate_all().unwrap().into_iter().flatten().collect();
    for output in &outputs {
        let variable = |path: &str| path.split('.').next().unwrap().to_owned();
        assert!(output.uniforms.iter().all(|path| output.glsl.contains(&variable(path))));
        assert_eq!(output.stage == naga::ShaderStage::Vertex, output.name.contains("vs_"));
    }
    let fresh: BTreeMap<_, _> = outputs
        .into_iter()
        .map(|output| (folder.join(output.name + ".glsl"), output.glsl))
        .collect();
    let committed = || fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    if std::env::var_os("STENCILBLIT_REFRESH").is_some() {
        committed().for_each(|path| fs::remove_file(path).unwrap());
        fresh.iter().for_each(|(path, glsl)| fs::write(path, glsl).unwrap());
    }
    let committed: BTreeMap<_, _> =
        committed().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(committed == fresh, "glsl_out is stale: run `{REFRESH}`");
    for (path, glsl) in fresh {
        let name = path.file_name().unwrap().to_string_lossy();
        let is_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let version = match is_any(&["direct", "store", "counts.", "_310"]) {
            true => "#version 310 es",
            false if is_any(&["export"]) => "#version 330 core",
            false if is_any(&["_desktop"]) => "#version 430 core",
            false => "#version 300 es",
        };
        assert_eq!(glsl.lines().next(), Some(version), "{name}");
    }
}

fn translation_error(body: &str) -> Option<String> {
    let source = format!(
        "@group(0) @binding(0) var t: texture_2d<u32>; @fragment fn f() -> @location(0) vec4u {{ return {body}; }}"
    );
    let version = naga::back::glsl::Version::new_gles(300);
    translate::translate("sample", version, &source).err().map(|error| error.to_string())
}

#[test]
fn a_u32_level_is_rejected_by_shader_and_call() {
    assert_eq!(translation_error("textureLoad(t, vec2u(), 0i)"), None);
    let error = translation_error("textureLoad(t, vec2u(), 0u)").unwrap();
    assert!(error.contains("sample") && error.contains("textureLoad"), "{error}");
}

#[test]
fn an_output_with_no_fetch_is_rejected() {
    assert_eq!(
        translation_error("vec4u()").unwrap(),
        "sample: the GLSL has no texelFetch to check"
    );
}

#[test]
fn the_emitted_level_must_be_plainly_an_int() {
    let check = |level: &str| {
        check_glsl(
            "module",
            [(
                "entry",
                &*format!("texelFetch(t, p, 0); texelFetch(t, ivec2(f(a, b), 1), {level});"),
            )],
        )
    };
    for level in ["0", "12", "int(level)", "int(max(a, b))"] {
        assert_eq!(check(level), Ok(()), "{level}");
    }
    for level in ["0u", "level", "uint(0)", "int(a) + b", "0, 0"] {
        let error = check(level).unwrap_err();
        assert!(error.starts_with("entry:") && error.contains(&format!("1), {level})")), "{error}");
    }
}
