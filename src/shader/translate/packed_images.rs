//! Core ES has no storage texture of two 32-bit channels. The shader declares one of four 16-bit
//! integers, which has the same bytes, and converts each texel. `Driver::image_format` tells the binder.

use std::collections::HashMap;

use naga::{
    Expression, GlobalVariable, Handle, ImageClass, Module, Statement, StorageFormat, TypeInner,
};

use super::builder::Builder;
use super::rewrite::{self, Rewrite};
use super::rules::HelperRules;
use super::walk::{self, Value};
use super::{Driver, Unsupported};
use crate::shader::declare::add_type;

/// The textures that have been retyped, each with the type of its channels in the WGSL.
struct Packed(HashMap<Handle<GlobalVariable>, &'static str>);

pub fn pack(module: &mut Module, driver: &Driver) -> Result<(), Unsupported> {
    let mut packed = Packed(HashMap::new());
    for handle in module.global_variables.range_from(0).filter(|_| driver.lacks_image_formats()) {
        let mut ty = module.types[module.global_variables[handle].ty].inner.clone();
        let TypeInner::Image { class: ImageClass::Storage { format, .. }, .. } = &mut ty else {
            continue;
        };
        let formats = [
            (StorageFormat::Rg32Uint, "u32"),
            (StorageFormat::Rg32Sint, "i32"),
            (StorageFormat::Rg32Float, "f32"),
        ];
        if let Some((_, channel)) = formats.into_iter().find(|(each, _)| each == format) {
            *format = StorageFormat::Rgba16Uint;
            module.global_variables[handle].ty = add_type(module, ty);
            packed.0.insert(handle, channel);
        }
    }
    if packed.0.is_empty() { Ok(()) } else { rewrite::all(module, &mut packed, &mut HelperRules) }
}

impl Packed {
    fn channel(&self, builder: &Builder<'_>, image: Value) -> Option<&'static str> {
        self.0.get(&walk::global(builder.expression(image))?).copied()
    }
}

impl Rewrite for Packed {
    fn expression(
        &mut self,
        builder: &mut Builder<'_>,
        expression: Expression,
    ) -> Result<Value, Unsupported> {
        let value = builder.emit(expression);
        let Expression::ImageLoad { image, .. } = *builder.expression(value) else {
            return Ok(value);
        };
        let Some(channel) = self.channel(builder, image) else { return Ok(value) };
        let unpack = format!(
            "fn f(halves: vec4u) -> vec4<{channel}> {{
                return vec4(bitcast<vec2<{channel}>>(halves.xz | (halves.yw << vec2(16))), 0, 1);
            }}"
        );
        Ok(builder.call(unpack, vec![value]))
    }

    fn statement(&mut self, builder: &mut Builder<'_>, mut statement: Statement) -> Option<Value> {
        if let Statement::ImageStore { image, value, .. } = &mut statement
            && let Some(channel) = self.channel(builder, *image)
        {
            let pack = format!(
                "fn f(texel: vec4<{channel}>) -> vec4u {{
                    return (bitcast<vec4u>(texel.xxyy) >> vec4(0, 16, 0, 16)) & vec4(0xFFFF);
                }}"
            );
            *value = builder.call(pack, vec![*value]);
        }
        builder.push(statement);
        None
    }
}
