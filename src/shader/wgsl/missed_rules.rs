//! Rules of WGSL that naga's validator does not check.

use std::collections::HashSet;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Expression, Function, ImageDimension, Literal, Module, SampleLevel, Statement, TypeInner,
};

use super::{WgslError, invalid};
use crate::shader::walk::{self, Jump, Value};

pub fn check(module: &Module, info: &ModuleInfo, source: &str) -> Result<(), WgslError> {
    for (function, info) in walk::analysed_functions(module, info) {
        let mut expressions = function.expressions.iter();
        let broken = expressions
            .find_map(|(value, each)| Some((value, sampling_rule(module, function, info, each)?)))
            .or_else(|| {
                Some((
                    skipped_value(function)?,
                    "a `continue` skips a value that `continuing` uses",
                ))
            });
        if let Some((value, rule)) = broken {
            return Err(invalid(source, function.expressions.get_span(value), rule));
        }
    }
    Ok(())
}

fn skipped_value(function: &Function) -> Option<Value> {
    let is_continue = &mut |statement: &Statement| Jump::Continue.is(statement);
    let mut body =
        naga::proc::any_statement(&function.body, is_continue).then(|| function.body.clone())?;
    let mut found = None;
    walk::statements(&mut body, &mut |statement| {
        let Statement::Loop { body, continuing, break_if } = statement else { return };
        let Some(first) = Jump::Continue.find(body) else { return };
        let skipped: HashSet<_> = body[first..].iter_mut().flat_map(walk::defined).collect();
        let mut used = Vec::from_iter(*break_if);
        walk::statements(continuing, &mut |statement| {
            used.extend(walk::parts(statement).operands.into_iter().map(|each| *each));
            let defined = walk::defined(statement).into_iter();
            used.extend(defined.flat_map(|each| walk::operands(&function.expressions[each])));
        });
        found = found.or(used.into_iter().find(|value| skipped.contains(value)));
    });
    found
}

/// naga takes some sampling calls that WGSL has no overload for.
fn sampling_rule(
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
