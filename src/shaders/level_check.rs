//! Proves that every `texelFetch` gets an `int` level. GLSL ES converts nothing implicitly, so a
//! `uint` there is a shader that drivers reject at run time.

use naga::valid::ModuleInfo;
use naga::{Expression, Module, Scalar, TypeInner};

/// Checks that the level of each `textureLoad` is an `i32`.
pub fn check_module(
    shader: &str,
    source: &str,
    module: &Module,
    info: &ModuleInfo,
) -> Result<(), String> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    let entries = entries.map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    for (function, types) in functions.chain(entries) {
        for (handle, expression) in function.expressions.iter() {
            if let Expression::ImageLoad { level: Some(level), .. } = *expression
                && *types[level].ty.inner_with(&module.types) != TypeInner::Scalar(Scalar::I32)
            {
                let call = &source[function.expressions.get_span(handle)];
                return Err(format!("{shader}: the level in `{call}` is not an i32"));
            }
        }
    }
    Ok(())
}

/// Checks the third argument of each `texelFetch` in a module's `(name, GLSL)` outputs. Finding
/// no call is a failure too: the check would then be looking for the wrong thing.
pub fn check_glsl<'a>(
    shader: &str,
    outputs: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<(), String> {
    let mut found = false;
    for (name, glsl) in outputs {
        // A gather has no level.
        found |= glsl.contains("textureGather(");
        for rest in glsl.split("texelFetch(").skip(1) {
            found = true;
            let arguments = arguments(rest);
            if !matches!(arguments[..], [_, _, level] if is_int(level.trim())) {
                let call = arguments.join(",");
                return Err(format!("{name}: the level in `texelFetch({call})` is not an int"));
            }
        }
    }
    if found { Ok(()) } else { Err(format!("{shader}: the GLSL has no texelFetch to check")) }
}

/// Splits the text after an opening parenthesis at its own commas, up to the closing one.
fn arguments(text: &str) -> Vec<&str> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, character) in text.char_indices() {
        match character {
            ',' | ')' if depth == 0 => {
                arguments.push(&text[start..index]);
                start = index + 1;
                if character == ')' {
                    break;
                }
            }
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    arguments
}

/// An `int` literal or one whole `int(…)` conversion. The text of anything else proves no type.
fn is_int(level: &str) -> bool {
    let is_conversion =
        |inner: &str| matches!(arguments(inner)[..], [only] if only.len() + 1 == inner.len());
    level.parse::<i32>().is_ok() || level.strip_prefix("int(").is_some_and(is_conversion)
}
