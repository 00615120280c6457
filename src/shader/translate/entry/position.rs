//! Turns WebGPU's position into GL's.
//!
//! GL's viewport can be another rectangle than WebGPU's, since it has only whole pixels. So `xy` gains
//! `xy * fit.xy + w * fit.zw`, where `fit` is a uniform that is 0 if the two are the same.
//!
//! WebGPU's rows run the other way than GL's, and its clip space has z from 0 to w, not from -w. naga
//! corrects both or neither. With clip control GL takes z as it is, which keeps the precision of
//! small depths, and only y is turned here.

use naga::{BinaryOperator, Expression, Function, Literal, Module, Scalar, VectorSize};

use super::builder::Builder;
use super::walk::Value;
use super::wrapper::is_position;
use super::{Hidden, Query};
use crate::shader::wgsl::interface;

pub fn adapt(module: &mut Module, hidden: &mut Hidden, flips_y: bool) {
    let mut function = std::mem::take(&mut module.entry_points[0].function);
    let mut body = std::mem::take(&mut function.body);
    let outputs: Vec<_> =
        interface::outputs(module, &function).iter().map(|port| is_position(port.0)).collect();
    let whole =
        function.result.as_ref().filter(|result| result.binding.is_none()).map(|result| result.ty);
    let mut builder = Builder::new(module, function);
    let mut adapted = |builder: &mut Builder<'_>, position| {
        let position = fitted(builder, hidden, position);
        if flips_y { flipped(builder, position) } else { position }
    };
    builder.before_returns(&mut body, &mut |builder, returned| {
        let value = returned?;
        let Some(ty) = whole else { return Some(adapted(builder, value)) };
        let parts = (0..).zip(&outputs).map(|(index, is_position)| {
            let part = if let Expression::Compose { components, .. } = builder.expression(value) {
                components[index as usize]
            } else {
                builder.member(value, index)
            };
            if *is_position { adapted(builder, part) } else { part }
        });
        let components = parts.collect();
        Some(builder.emit(Expression::Compose { ty, components }))
    });
    builder.module.entry_points[0].function = Function { body, ..builder.function };
}

fn fitted(builder: &mut Builder<'_>, hidden: &mut Hidden, position: Value) -> Value {
    builder.name(position);
    let [x, y, z, w] = [0, 1, 2, 3].map(|index| builder.member(position, index));
    let [x, y] = [(x, 0), (y, 1)].map(|(own, axis)| {
        [(own, axis), (w, axis + 2)].into_iter().fold(own, |sum, (factor, index)| {
            let bits = hidden.read(builder, Query::Fit(index));
            let fit = builder.bitcast(bits, Scalar::F32.to_inner_scalar());
            let product = builder.binary(BinaryOperator::Multiply, factor, fit);
            builder.binary(BinaryOperator::Add, sum, product)
        })
    });
    builder.vector(VectorSize::Quad, Scalar::F32, vec![x, y, z, w])
}

fn flipped(builder: &mut Builder<'_>, position: Value) -> Value {
    let signs =
        [1.0, -1.0, 1.0, 1.0].map(|sign| builder.emit(Expression::Literal(Literal::F32(sign))));
    let signs = builder.vector(VectorSize::Quad, Scalar::F32, signs.into());
    builder.binary(BinaryOperator::Multiply, position, signs)
}
