//! Recognises the loops that count, as in `for (var i = 0; i < 5; i++)`. Drivers unroll those.

use std::collections::HashMap;

use naga::{Arena, BinaryOperator, Block, Expression, Function, Literal, Module, Statement};

use super::walk::{self, Value};

/// For an `if` that does nothing but `break`: its condition, and the value for which the loop goes on.
pub fn test(statement: &Statement) -> Option<(Value, bool)> {
    let Statement::If { condition, accept, reject } = statement else { return None };
    match (&accept[..], &reject[..]) {
        ([], [Statement::Break]) => Some((*condition, true)),
        ([Statement::Break], []) => Some((*condition, false)),
        _ => None,
    }
}

/// How often a block loads from each pointer and stores to it. A call does both, any number of times.
pub struct Uses(HashMap<Value, [usize; 2]>);

impl Uses {
    pub fn of(arena: &Arena<Expression>, blocks: &[&Block]) -> Self {
        let mut uses = HashMap::<_, [usize; 2]>::new();
        let mut note = |statement: &Statement| {
            if let Statement::Emit(range) = statement {
                for pointer in range.clone().filter_map(|each| loaded(arena, each)) {
                    uses.entry(pointer).or_default()[0] += 1;
                }
            } else if let Statement::Store { pointer, .. } = statement {
                uses.entry(*pointer).or_default()[1] += 1;
            } else if let Statement::Call { arguments, .. } = statement {
                arguments.iter().for_each(|each| uses.entry(*each).or_default()[1] += 2);
            }
            false
        };
        blocks.iter().for_each(|block| _ = naga::proc::any_statement(block, &mut note));
        Self(uses)
    }

    fn get(&self, pointer: Value) -> [usize; 2] {
        self.0.get(&pointer).copied().unwrap_or_default()
    }
}

fn loaded(arena: &Arena<Expression>, value: Value) -> Option<Value> {
    if let Expression::Load { pointer } = arena[value] { Some(pointer) } else { None }
}

/// A loop, and what surrounds it.
pub struct Place<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    /// Those of the whole function.
    pub uses: &'a Uses,
    /// The statements in front of the loop, in its own block.
    pub before: &'a [Statement],
    pub is_nested: bool,
    /// The body and the `continuing`.
    pub blocks: [&'a Block; 2],
}

/// A variable that starts afresh each time its loop does, and that only the loop's last statement changes.
struct Counter {
    pointer: Value,
    start: Option<f64>,
    step: f64,
    /// The load and the sum that make the step.
    values: [Value; 2],
}

impl Place<'_> {
    fn number(&self, value: Value) -> Option<f64> {
        match walk::literals(self.module, &self.function.expressions, value)?[..] {
            [Literal::F32(number)] => Some(number.into()),
            [Literal::I32(number)] => Some(number.into()),
            [Literal::U32(number)] => Some(number.into()),
            _ => None,
        }
    }

    fn counter(&self) -> Option<Counter> {
        let arena = &self.function.expressions;
        let mut last = self.blocks.iter().rev().find_map(|block| block.last())?;
        while let Statement::Block(inner) = last {
            last = inner.last()?;
        }
        let Statement::Store { pointer, value } = *last else { return None };
        let Expression::LocalVariable(local) = arena[pointer] else { return None };
        let Expression::Binary { op, left, right } = arena[value] else { return None };
        let sign = [(BinaryOperator::Add, 1.0), (BinaryOperator::Subtract, -1.0)];
        let step = sign.into_iter().find(|(own, _)| *own == op)?.1 * self.number(right)?;
        let stored = self.before.iter().rev().take(8).find_map(|statement| {
            let Statement::Store { pointer: own, value } = *statement else { return None };
            (own == pointer).then_some(value)
        });
        let is_counter = loaded(arena, left) == Some(pointer)
            && self.uses.get(pointer)[1] == 1 + usize::from(stored.is_some())
            && (stored.is_some() || !self.is_nested);
        let start = stored.or(self.function.local_variables[local].init);
        let start = start.map_or(Some(0.0), |start| self.number(start));
        is_counter.then_some(Counter { pointer, start, step, values: [left, value] })
    }

    /// Where the body's last statements start, if they only step a counter that nothing reads after the loop.
    pub fn step(&self) -> Option<usize> {
        let (arena, [body, _]) = (&self.function.expressions, self.blocks);
        let [rest @ .., Statement::Emit(load), Statement::Emit(sum), _] = &body[..] else {
            return None;
        };
        let Counter { pointer, values, .. } = self.counter()?;
        let is_apart = load.clone().chain(sum.clone()).eq(values)
            && Uses::of(arena, &self.blocks).get(pointer)[0] == self.uses.get(pointer)[0];
        is_apart.then_some(rest.len())
    }

    /// The most rounds that the loop can run, if its test shows that to be less than `most`.
    pub fn rounds(&self, most: usize) -> Option<usize> {
        use BinaryOperator::{Greater, GreaterEqual, Less, LessEqual, LogicalAnd};
        let (arena, Counter { pointer, start, step, .. }) =
            (&self.function.expressions, self.counter()?);
        let first = self.blocks[0].iter().find(|each| !matches!(each, Statement::Emit(_)))?;
        let (mut condition, mut goes_on) = test(first)?;
        if let (Expression::Binary { op: LogicalAnd, right, .. }, true) =
            (&arena[condition], goes_on)
        {
            condition = *right;
        }
        if let Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr } = arena[condition] {
            (condition, goes_on) = (expr, !goes_on);
        }
        let Expression::Binary { op, left, right } = arena[condition] else { return None };
        let bound = self.number(right).filter(|_| loaded(arena, left) == Some(pointer))?;
        let ends = |count: f64| {
            let outcomes = [
                (Less, count < bound),
                (LessEqual, count <= bound),
                (Greater, count > bound),
                (GreaterEqual, count >= bound),
            ];
            outcomes.contains(&(op, !goes_on))
        };
        std::iter::successors(start, |count| Some(count + step)).take(most).position(ends)
    }
}
