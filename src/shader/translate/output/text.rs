//! The few repairs that naga's IR cannot express, which are made in the GLSL that it wrote. `names`
//! has replaced all of the user's text by then, so only naga's own can match.

use super::{DESKTOP, Driver, Unsupported, require, untranslatable};
use crate::gl::extensions::{SAMPLE_VARIABLES, SHADER_EXTENSIONS};

pub const EXTENSION: &str = "#extension ";

pub fn repair(text: &str, driver: &Driver) -> Result<String, Unsupported> {
    settle_extensions(convert_sample_variables(state_loop_conditions(text)), driver)
}

/// Moves the test that `loops` has put first in a loop into its `while`.
fn state_loop_conditions(text: &str) -> String {
    let mut pieces = text.split("while(true) {\n");
    let mut repaired = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let lines: Vec<_> = piece.splitn(5, '\n').collect();
        if let [test, otherwise, leave, end, body] = lines[..]
            && [otherwise, leave, end].map(str::trim) == ["} else {", "break;", "}"]
            && let Some(condition) = between(test.trim(), "if (", ") {")
        {
            repaired.extend(["while(", condition, ") {\n", body]);
        } else {
            repaired.extend(["while(true) {\n", piece]);
        }
    }
    repaired
}

fn between<'a>(text: &'a str, prefix: &str, suffix: &str) -> Option<&'a str> {
    text.strip_prefix(prefix)?.strip_suffix(suffix)
}

/// GLSL's sample variables are signed, and its masks are arrays of no stated size. naga writes them as
/// if they were WGSL's `u32`s.
fn convert_sample_variables(text: String) -> String {
    if !text.contains("gl_Sample") {
        return text;
    }
    let convert = |line: &str| match between(line.trim(), "gl_SampleMask = ", ";") {
        Some(mask) => format!("    gl_SampleMask[0] = int({mask});\n"),
        None => line.to_owned(),
    };
    let text: String = text.split_inclusive('\n').map(convert).collect();
    text.replace("gl_SampleMaskIn", "uint(gl_SampleMaskIn[0])")
        .replace("gl_SampleID", "uint(gl_SampleID)")
}

/// Checks the `#extension` lines, which follow `#version`, against the context. naga asks for some
/// that the version has in its core, misspells one, and forgets the one for sample masks.
fn settle_extensions(text: String, driver: &Driver) -> Result<String, Unsupported> {
    let Some((first_line, mut rest)) = text.split_once('\n') else { return Ok(text) };
    let mut names = Vec::from_iter(rest.contains("gl_Sample").then_some(SAMPLE_VARIABLES));
    while let Some((line, after)) =
        rest.strip_prefix(EXTENSION).and_then(|rest| rest.split_once('\n'))
    {
        names.extend(line.split(' ').next());
        rest = after;
    }
    let mut header = format!("{first_line}\n");
    for name in names {
        let known = SHADER_EXTENSIONS.iter().find(|(known, ..)| known.ends_with(name));
        let &(name, es, desktop) = known.ok_or_else(|| untranslatable(name))?;
        if driver.desktop_glsl.map_or(driver.glsl < es, |version| version < desktop) {
            let core = DESKTOP.iter().find(|(version, _)| *version == desktop);
            let needs = driver.desktop_glsl.and(core).map_or(name, |(_, version)| version);
            require!(
                driver.shader_extensions.contains(&name),
                Unsupported::Missing { what: "the shader".into(), needs }
            );
            header += &format!("{EXTENSION}{name} : require\n");
        }
    }
    Ok(header + rest)
}
