//! Mesa nests each case of a `switch` inside the one before. Its time then grows with the cube of their
//! number, and its software drivers take the wrong case or crash. So a long `switch` becomes a
//! balanced tree of `if`s.

use naga::BinaryOperator::{Equal, InclusiveOr, Less, Multiply};
use naga::{Block, Module, Scalar, Statement, SwitchCase, SwitchValue};

use super::builder::{Builder, each_function};
use super::jumps;
use super::walk::{self, Jump, Value};

const MAX_BODIES: usize = 16;

pub fn balance(module: &mut Module) {
    each_function(module, |builder, body| {
        walk::statements(body, &mut |statement| {
            if let Statement::Switch { selector, cases } = statement
                && cases.iter().filter(|case| !case.fall_through).count() > MAX_BODIES
            {
                let (block, ()) = builder.block(|it| replace(it, *selector, std::mem::take(cases)));
                *statement = Statement::Block(block);
            }
        });
    });
}

/// In WGSL a case falls through only to share the next one's body.
fn replace(builder: &mut Builder<'_>, selector: Value, cases: Vec<SwitchCase>) {
    let selector = builder.convert(selector, Scalar::U32);
    let selector = builder.name(selector);
    // `index` picks from `bodies`, and stays 0 for the default's.
    let (mut index, mut bodies) = (builder.uint(0), vec![Block::new()]);
    let mut values = Vec::new();
    for SwitchCase { value, mut body, fall_through } in cases {
        values.push(match value {
            SwitchValue::I32(value) => Some(value.cast_unsigned()),
            SwitchValue::U32(value) => Some(value),
            SwitchValue::Default => None,
        });
        if fall_through {
            continue;
        }
        jumps::remove(builder, &mut body, Jump::Break);
        let Some(values) = values.drain(..).collect::<Option<Vec<_>>>() else {
            bodies[0] = body;
            continue;
        };
        for value in values {
            let is_it = builder.with_uint(Equal, selector, value);
            let bit = builder.convert(is_it, Scalar::U32);
            let own = builder.with_uint(Multiply, bit, number(bodies.len()));
            index = builder.binary(InclusiveOr, index, own);
            builder.name(index);
        }
        bodies.push(body);
    }
    choose(builder, index, 0, &mut bodies);
}

/// `first` is the index of the first of `bodies`.
fn choose(builder: &mut Builder<'_>, index: Value, first: usize, bodies: &mut [Block]) {
    if let [only] = bodies {
        return builder.push(Statement::Block(std::mem::take(only)));
    }
    let (low, high) = bodies.split_at_mut(bodies.len() / 2);
    let middle = first + low.len();
    let condition = builder.with_uint(Less, index, number(middle));
    let [accept, reject] = [(first, low), (middle, high)]
        .map(|(first, half)| builder.block(|builder| choose(builder, index, first, half)).0);
    builder.push(Statement::If { condition, accept, reject });
}

fn number(index: usize) -> u32 {
    index.try_into().unwrap_or(u32::MAX)
}
