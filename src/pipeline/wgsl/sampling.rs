//! naga's validator takes some sampling calls that WGSL has no overload for.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Expression, Function, ImageDimension, Literal, Module, SampleLevel, TypeInner};

use super::WgslError;
use crate::pipeline::walk;

pub fn check(module: &Module, info: &ModuleInfo, source: &str) -> Result<(), WgslError> {
    for (function, info) in walk::analysed_functions(module, info) {
        for (handle, expression) in function.expressions.iter() {
            if let Some(rule) = broken_rule(module, function, info, expression) {
                let span = function.expressions.get_span(handle);
                let line = span.location(source).line_number;
                let text = source.lines().nth(line as usize - 1).unwrap_or_default();
                return Err(WgslError::Invalid(format!("error: {rule}\n{line} | {text}\n")));
            }
        }
    }
    Ok(())
}

fn broken_rule(
    module: &Module,
    function: &Function,
    info: &FunctionInfo,
    expression: &Expression,
) -> Option<&'static str> {
    let Expression::ImageSample { image, offset, level, .. } = *expression else { return None };
    let TypeInner::Image { dim, class, .. } = *info[image].ty.inner_with(&module.types) else {
        return None;
    };
    let picks_level = matches!(level, SampleLevel::Bias(_) | SampleLevel::Gradient { .. });
    let offsets = offset.and_then(|offset| walk::literals(module, &function.expressions, offset));
    if offset.is_some() && matches!(dim, ImageDimension::D1 | ImageDimension::Cube) {
        Some("a 1D or cube texture takes no offset")
    } else if picks_level && (dim == ImageDimension::D1 || class.is_depth()) {
        Some("a 1D or depth texture takes no bias or gradients")
    } else if offsets.iter().flatten().any(|each| !matches!(each, Literal::I32(-8..=7))) {
        Some("each component of an offset must be from -8 to 7")
    } else {
        None
    }
}
