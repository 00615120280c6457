//! The few repairs that naga's IR cannot express, which are made in the GLSL that it wrote. `names`
//! has replaced all of the user's text by then, so only naga's own can match.

use std::borrow::Cow;

use super::rules::fetched::BUFFER_TEXTURES;
use super::{DESKTOP, Driver, Unsupported, needs, require, untranslatable};
use crate::gl::extensions::{SAMPLE_VARIABLES, SHADER_EXTENSIONS, TEXTURE_BUFFER};

pub const EXTENSION: &str = "#extension ";

const BUFFER_SAMPLER: &str = "usamplerBuffer";

pub fn repair(text: &str, driver: &Driver) -> Result<String, Unsupported> {
    let text = declare_buffer_textures(state_loop_conditions(text));
    settle_extensions(make_images_coherent(convert_sample_variables(text)), driver)
}

/// Turns the 2D textures that stand for buffer textures into those, whose fetches take only an x.
fn declare_buffer_textures(text: String) -> String {
    let name = format!("_group_{BUFFER_TEXTURES}_binding_");
    let declaration = format!("usampler2D {name}");
    let Some(first) = text.find(&declaration) else { return text };
    let (header, rest) = text.split_at(text[..first].rfind('\n').map_or(0, |end| end + 1));
    let rest = rest
        .replace(&declaration, &format!("{BUFFER_SAMPLER} {name}"))
        .replace(&format!("texelFetch({name}"), &format!("fetchAlong({name}"));
    format!("{header}#define fetchAlong(texels, at, level) texelFetch(texels, (at).x)\n{rest}")
}

/// Moves the test that `loops` has put first in a loop into a `while`, or one that is last into a `do`.
fn state_loop_conditions(text: &str) -> String {
    const LOOP: &str = "while(true) {";
    if !text.contains(LOOP) {
        return text.to_owned();
    }
    let (mut lines, mut open) = (Vec::<Cow<'_, str>>::new(), Vec::new());
    for line in text.lines() {
        let (code, indent) = (line.trim_start(), &line[..line.len() - line.trim_start().len()]);
        if code == LOOP {
            open.push((lines.len(), indent));
        } else if let Some((start, _)) = open.pop_if(|(_, own)| code == "}" && *own == indent) {
            let end = lines.len().saturating_sub(4).max(start);
            if let Some(condition) = test(&lines[start + 1..]) {
                lines.splice(start..start + 5, [format!("{indent}while({condition}) {{").into()]);
            // The variables of the body are out of scope in the `while` of a `do`.
            } else if let Some(flag) = test(&lines[end..]).filter(|each| is_local(each)) {
                lines[start] = format!("{indent}do {{").into();
                lines.splice(end.., [format!("{indent}}} while({flag});").into()]);
                continue;
            }
        }
        lines.push(line.into());
    }
    lines.join("\n") + "\n"
}

/// The condition of the `if` that `lines` start with, if all that it does is to `break` otherwise.
fn test(lines: &[Cow<'_, str>]) -> Option<String> {
    let [test, otherwise, leave, end] = lines.first_chunk()?.each_ref().map(|line| line.trim());
    let condition = between(test, "if (", ") {")?;
    ([otherwise, leave, end] == ["} else {", "break;", "}"]).then(|| condition.to_owned())
}

/// Whether `code` is just the name of one of a function's variables, which naga declares at its top.
fn is_local(code: &str) -> bool {
    code.strip_prefix("local")
        .is_some_and(|rest| rest.chars().all(|it| matches!(it, '_' | '0'..='9')))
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

/// GLSL's barrier orders only the accesses to `coherent` images, and naga's IR has that only for buffers.
/// An image that is both read and written has no qualifier after its layout.
fn make_images_coherent(text: String) -> String {
    if !text.contains("memoryBarrierImage") {
        return text;
    }
    let qualify = |line: &str| match line.contains("image") {
        true => line.replacen(") uniform ", ") coherent uniform ", 1),
        false => line.to_owned(),
    };
    text.split_inclusive('\n').map(qualify).collect()
}

/// Checks the `#extension` lines, which follow `#version`, against the context. naga asks for some
/// that the version has in its core, misspells one, and forgets the one for sample masks.
fn settle_extensions(text: String, driver: &Driver) -> Result<String, Unsupported> {
    let Some((first_line, mut rest)) = text.split_once('\n') else { return Ok(text) };
    let unasked = [("gl_Sample", SAMPLE_VARIABLES), (BUFFER_SAMPLER, TEXTURE_BUFFER)].into_iter();
    let mut names: Vec<_> =
        unasked.filter_map(|(word, name)| rest.contains(word).then_some(name)).collect();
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
                Unsupported::Missing { what: needs::of_extension(name), needs }
            );
            header += &format!("{EXTENSION}{name} : require\n");
        }
    }
    Ok(header + rest)
}
