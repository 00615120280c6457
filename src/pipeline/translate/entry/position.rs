//! WebGPU's rows run the other way than GL's, and its clip space has z from 0 to w, not from -w. naga
//! corrects both or neither. With clip control GL takes z as it is, which keeps the precision of
//! small depths, and only y is turned here.

use naga::{
    BinaryOperator, Block, Expression, Function, Literal, Module, Scalar, Statement, VectorSize,
};

use super::builder::Builder;
use super::walk::{self, Value};
use super::wrapper::is_position;
use crate::pipeline::wgsl::interface;

pub fn flip_y(module: &mut Module) {
    let mut function = std::mem::take(&mut module.entry_points[0].function);
    let mut body = std::mem::take(&mut function.body);
    let outputs: Vec<_> =
        interface::outputs(module, &function).iter().map(|port| is_position(port.0)).collect();
    let whole =
        function.result.as_ref().filter(|result| result.binding.is_none()).map(|result| result.ty);
    let mut builder = Builder::new(module, function);
    each_return(&mut builder, &mut body, &|builder, value| {
        let Some(ty) = whole else { return flipped(builder, value) };
        let parts = (0..).zip(&outputs).map(|(index, is_position)| {
            let part = if let Expression::Compose { components, .. } = builder.expression(value) {
                components[index as usize]
            } else {
                builder.member(value, index)
            };
            if *is_position { flipped(builder, part) } else { part }
        });
        let components = parts.collect();
        builder.emit(Expression::Compose { ty, components })
    });
    builder.module.entry_points[0].function = Function { body, ..builder.function };
}

fn flipped(builder: &mut Builder<'_>, position: Value) -> Value {
    let signs =
        [1.0, -1.0, 1.0, 1.0].map(|sign| builder.emit(Expression::Literal(Literal::F32(sign))));
    let signs = builder.vector(VectorSize::Quad, Scalar::F32, signs.into());
    builder.binary(BinaryOperator::Multiply, position, signs)
}

fn each_return(
    builder: &mut Builder<'_>,
    block: &mut Block,
    change: &impl Fn(&mut Builder<'_>, Value) -> Value,
) {
    (*block, ()) = builder.block(|builder| {
        for (mut statement, _) in std::mem::take(block).span_into_iter() {
            if let Statement::Return { value: Some(value) } = &mut statement {
                *value = change(builder, *value);
            }
            walk::blocks(&mut statement)
                .into_iter()
                .for_each(|inner| each_return(builder, inner, change));
            builder.push(statement);
        }
    });
}
