//! A struct is as aligned as its most aligned member. naga forgets that member's `@align` when the
//! struct is itself a member, and so puts it at too low an offset. The IR keeps no attributes, so
//! they are read from the tokens, and the types are laid out again.

use std::collections::HashMap;

use naga::{ArraySize, Expression, Literal, Module, TypeInner};

use super::WgslError;

/// The `@align` and the `@size` of each member, by the names of its struct and itself.
type Attributes<'a, T> = HashMap<(&'a str, &'a str, &'a str), T>;

/// `parse` parses the source with more text after it. It is called only for an attribute that is not a plain number.
pub fn repair(
    module: &mut Module,
    source: &str,
    tokens: &[&str],
    parse: impl FnOnce(&str) -> Result<Module, WgslError>,
) -> Result<(), WgslError> {
    let attributes = find(source, tokens);
    if !attributes.keys().any(|(.., attribute)| *attribute == "align") {
        return Ok(());
    }
    let attributes = evaluate(attributes, parse)?;
    let too_large = || WgslError::Invalid("a type is too large once it is aligned".into());
    let mut natural = naga::proc::Layouter::default();
    natural.update(module.to_ctx()).map_err(|_| too_large())?;

    // The size and the alignment of each type.
    let mut layouts = Vec::<(u32, u32)>::new();
    for (handle, mut ty) in module.types.iter().map(|(at, ty)| (at, ty.clone())).collect::<Vec<_>>()
    {
        let (mut size, mut alignment) = (natural[handle].size, natural[handle].alignment * 1);
        if let TypeInner::Array { base, size: count, stride } = &mut ty.inner {
            (size, alignment) = layouts[base.index()];
            *stride = size.checked_next_multiple_of(alignment).ok_or_else(too_large)?;
            let count = if let ArraySize::Constant(count) = count { count.get() } else { 1 };
            size = stride.checked_mul(count).ok_or_else(too_large)?;
        } else if let (TypeInner::Struct { members, span }, Some(name)) = (&mut ty.inner, &ty.name)
        {
            size = 0;
            for member in members {
                let (least_size, least_alignment) = layouts[member.ty.index()];
                let own_name = member.name.as_deref().unwrap_or_default();
                let get = |attribute, least| match attributes.get(&(name, own_name, attribute)) {
                    Some(&given) if given < least => Err(WgslError::Invalid(format!(
                        "the @{attribute} of {name}.{own_name} must be at least {least}"
                    ))),
                    given => Ok(*given.unwrap_or(&least)),
                };
                let (own_size, own_alignment) =
                    (get("size", least_size)?, get("align", least_alignment)?);
                member.offset =
                    size.checked_next_multiple_of(own_alignment).ok_or_else(too_large)?;
                size = member.offset.checked_add(own_size).ok_or_else(too_large)?;
                alignment = alignment.max(own_alignment);
            }
            *span = size.checked_next_multiple_of(alignment).ok_or_else(too_large)?;
            size = *span;
        }
        layouts.push((size, alignment));
        if module.types[handle] != ty {
            module.types.replace(handle, ty);
        }
    }
    Ok(())
}

/// The text of each attribute's argument. The source has parsed, and `tokens` are slices of it.
fn find<'a>(source: &'a str, tokens: &[&'a str]) -> Attributes<'a, &'a str> {
    let offset = |token| super::scan::offset(source, token);
    let (mut attributes, mut name, mut rest) = (Attributes::new(), "", tokens);
    while let [_, others @ ..] = rest {
        if let ["struct", struct_name, ..] = rest {
            name = struct_name;
        } else if let ["@", attribute @ ("align" | "size"), open @ "(", inside @ ..] = rest {
            let mut depth = 1;
            let close = inside.iter().find(|token| {
                depth += i32::from(**token == "(") - i32::from(**token == ")");
                depth == 0
            });
            let member = inside.windows(2).find(|pair| pair[1] == ":");
            if let Some((close, member)) = close.zip(member) {
                attributes
                    .insert((name, member[0], attribute), &source[offset(open) + 1..offset(close)]);
            }
        }
        rest = others;
    }
    attributes
}

/// naga evaluates each argument that is an expression, as a constant after the source.
fn evaluate<'a>(
    attributes: Attributes<'a, &str>,
    parse: impl FnOnce(&str) -> Result<Module, WgslError>,
) -> Result<Attributes<'a, u32>, WgslError> {
    let (mut values, mut pending, mut constants) =
        (Attributes::new(), HashMap::new(), String::new());
    for (key, text) in attributes {
        if let Ok(value) = text.parse() {
            values.insert(key, value);
        } else {
            let name = format!("stencilblit_attribute_{}", pending.len());
            constants += &format!("\nconst {name} = u32({text});");
            pending.insert(name, key);
        }
    }
    if !pending.is_empty() {
        let module = parse(&constants)?;
        for (_, constant) in module.constants.iter() {
            if let Some(key) = constant.name.as_ref().and_then(|name| pending.get(name))
                && let Expression::Literal(Literal::U32(value)) =
                    module.global_expressions[constant.init]
            {
                values.insert(*key, value);
            }
        }
    }
    Ok(values)
}
