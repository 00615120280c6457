//! Which rule rewrites each kind of expression and statement. What a rule appends is final: it does
//! not go through the rules again.

mod bounds;
pub mod branchless;
mod buffers;
pub mod discard;
pub mod fetched;
mod gather;
pub mod hidden;
pub mod literals;
mod matrix_arrays;
pub mod polyfills;
mod scatter;
mod texels;
mod textures;
mod words;
pub mod workarounds;

use naga::{DerivativeControl, Expression, Module, Statement};

use super::builder::{self, Builder};
use super::rewrite::Rewrite;
use super::walk::{self, Value};
use super::{Driver, Unsupported, nesting};
use buffers::Buffers;
use discard::Demotion;
use fetched::Fetched;
use hidden::Hidden;
use textures::Textures;

pub struct Rules<'a> {
    pub driver: &'a Driver,
    pub textures: Textures,
    pub buffers: Buffers,
    pub fetched: Fetched,
    pub demotion: Option<Demotion>,
    pub hidden: Hidden,
    pub has_fine_derivatives: bool,
}

impl<'a> Rules<'a> {
    /// Declares the variables that the rules use.
    pub fn declare(module: &mut Module, driver: &'a Driver) -> Self {
        let textures = Textures::declare(module);
        let fetched = Fetched::declare(module, driver, Textures::most_units(module));
        Self {
            driver,
            textures,
            buffers: Buffers::declare(module, &driver.faults, &fetched),
            fetched,
            demotion: Demotion::declare(module),
            hidden: Hidden::default(),
            has_fine_derivatives: false,
        }
    }
}

/// The rules for helper functions, which are written to need no repair.
pub struct HelperRules;

impl Rewrite for HelperRules {
    fn expression(
        &mut self,
        builder: &mut Builder<'_>,
        expression: Expression,
    ) -> Result<Value, Unsupported> {
        let replacement = branchless::replace(builder, &expression)
            .or_else(|| workarounds::shifted_literal(builder, &expression));
        Ok(replacement.unwrap_or_else(|| builder.emit(expression)))
    }
}

impl Rewrite for Rules<'_> {
    #[rustfmt::skip]
    fn expression(&mut self, builder: &mut Builder<'_>, expression: Expression) -> Result<Value, Unsupported> {
        use Expression::*;
        let Self { driver, textures, buffers, fetched, hidden, .. } = self;
        let replacement = match expression {
            Literal(_) | Constant(_) => literals::replace(builder, &expression),
            Access { base, index } => {
                workarounds::indexed_swizzle(builder, base);
                Some(bounds::index(builder, hidden, base, index))
            }
            Compose { .. } => workarounds::matrix(builder, &expression),
            AccessIndex { base, index } => bounds::constant_index(builder, hidden, base, index)
                .or_else(|| buffers.member(builder, base, index))
                .or_else(|| Some(builder.member(base, index))),
            ArrayLength(array) => bounds::array_length(builder, hidden, array),
            Load { pointer } => fetched.load(builder, hidden, pointer)
                .or_else(|| Some(buffers.load(builder, pointer))),
            ImageSample { .. } => texels::sample(builder, textures, hidden, driver, expression.clone())?,
            ImageLoad { .. } => texels::load(builder, textures, hidden, driver, &expression),
            ImageQuery { image, query } => texels::query(builder, textures, hidden, image, query),
            Binary { op, left, right } => polyfills::binary(builder, op, left, right)
                .or_else(|| branchless::replace(builder, &expression)),
            Select { .. } => branchless::replace(builder, &expression),
            As { expr, target } => polyfills::conversion(builder, expr, target),
            Math { fun, .. } => polyfills::math(builder, driver, fun, walk::operands(&expression)),
            Derivative { ctrl: DerivativeControl::Fine, .. } => {
                self.has_fine_derivatives = true;
                None
            }
            Override(_) | ZeroValue(_) | Splat { .. } | Swizzle { .. }
            | FunctionArgument(_) | GlobalVariable(_) | LocalVariable(_) | Unary { .. }
            | Derivative { .. } | Relational { .. } | Bitcast { .. } | CallResult(_)
            | AtomicResult { .. } | WorkGroupUniformLoadResult { .. } | walk::not_in_webgpu!() => None,
        };
        Ok(replacement.unwrap_or_else(|| builder.emit(expression)))
    }

    fn statement(&mut self, builder: &mut Builder<'_>, statement: Statement) -> Option<Value> {
        let Self { driver, textures, buffers, demotion, .. } = self;
        let mut append = |builder: &mut Builder<'_>, statement| {
            if let Statement::Store { pointer, value } = statement
                && buffers.is_padded(builder, pointer)
            {
                buffers.store(builder, pointer, value);
            } else if let Statement::ImageStore { image, coordinate, array_index, value } =
                statement
            {
                texels::store(builder, textures, image, (coordinate, array_index), value);
            } else if driver.faults.shares_store_index {
                scatter::append(builder, statement);
            } else {
                builder.push(statement);
            }
        };
        match demotion {
            Some(demotion) => demotion.guard(builder, statement, append),
            None => {
                append(builder, statement);
                None
            }
        }
    }
}
