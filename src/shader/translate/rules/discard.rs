//! In WGSL an invocation that discards goes on as a helper, so that its neighbours' derivatives stay
//! right. naga writes GLSL's `discard`, which ends it. So where a derivative can follow, `discard`
//! only sets a flag. The flag stops writes to memory, and the real `discard` comes at the very end.

use naga::{
    AddressSpace, Arena, Block, Expression, GlobalVariable, Handle, Module, Scalar, Statement,
};

use super::builder::Builder;
use super::walk::{self, Value};
use crate::shader::declare::{add_global, add_type};

/// The flag.
pub struct Demotion(Handle<GlobalVariable>);

impl Demotion {
    /// Declares the flag, if the module needs one. Callees must precede their callers.
    pub fn declare(module: &mut Module) -> Option<Self> {
        let mut functions = Vec::new();
        for function in walk::functions(module) {
            functions.push(Effects::of(&mut function.body, &function.expressions, &functions));
        }
        functions.pop()?.derives_after_discard.then(|| {
            let ty = add_type(module, Scalar::BOOL.to_inner_scalar());
            Self(add_global(module, AddressSpace::Private, ty))
        })
    }

    /// Gives `statement` to `append`, under a test of the flag if it writes to memory. Returns what
    /// stands for the result of an atomic operation.
    pub fn guard(
        &self,
        builder: &mut Builder<'_>,
        statement: Statement,
        append: impl FnOnce(&mut Builder<'_>, Statement),
    ) -> Option<Value> {
        let (mut result, mut writes) = (None, matches!(statement, Statement::ImageStore { .. }));
        if let Statement::Kill = statement {
            let (pointer, value) = (builder.global(self.0), builder.boolean(true));
            builder.push(Statement::Store { pointer, value });
            return None;
        } else if let Statement::Store { pointer, .. } = statement {
            let space = builder.type_of(pointer).pointer_space();
            writes = matches!(space, Some(AddressSpace::Storage { .. }));
        } else if let Statement::Atomic { result: value, .. } = statement {
            (result, writes) = (value.map(|value| (value, default_result(builder, value))), true);
        }
        if !writes {
            append(builder, statement);
            return None;
        }
        let is_discarded = self.flag(builder);
        builder.unless(is_discarded, |builder| {
            append(builder, statement);
            if let Some((value, pointer)) = result {
                builder.push(Statement::Store { pointer, value });
            }
        });
        result.map(|(_, pointer)| builder.load(pointer))
    }

    /// The real `discard`.
    pub fn finish(&self, builder: &mut Builder<'_>) {
        let is_discarded = self.flag(builder);
        builder.when(is_discarded, |builder| builder.push(Statement::Kill));
    }

    fn flag(&self, builder: &mut Builder<'_>) -> Value {
        let pointer = builder.global(self.0);
        builder.load(pointer)
    }
}

/// A variable with what a helper gets from an atomic operation. Its exchanges claim to succeed, so
/// that a loop which retries one ends.
fn default_result(builder: &mut Builder<'_>, result: Value) -> Value {
    let ty = builder.type_handle(result);
    let variable = builder.local(ty);
    if let Expression::AtomicResult { comparison: true, .. } = builder.expression(result) {
        let (pointer, value) = (builder.member(variable, 1), builder.boolean(true));
        builder.push(Statement::Store { pointer, value });
    }
    variable
}

/// What may happen in a block.
#[derive(Clone, Copy, Default)]
pub struct Effects {
    discards: bool,
    /// Whether it takes a derivative, as a sample with an implicit mip level does too.
    pub derives: bool,
    derives_after_discard: bool,
}

impl Effects {
    pub fn of(block: &mut Block, expressions: &Arena<Expression>, functions: &[Self]) -> Self {
        let derives = |value| {
            let expression = &expressions[value];
            matches!(expression, Expression::Derivative { .. })
                || matches!(expression, Expression::ImageSample { level, .. } if level.implicit_derivatives())
        };
        block.iter_mut().fold(Self::default(), |before, statement| {
            let mut own =
                Self { discards: matches!(statement, Statement::Kill), ..Self::default() };
            if let Statement::Emit(range) = statement {
                own.derives = range.clone().any(derives);
            } else if let Statement::Call { function, .. } = statement {
                own = functions[function.index()];
            }
            for inner in walk::blocks(statement) {
                own = own.then(Self::of(inner, expressions, functions));
            }
            let repeats = matches!(statement, Statement::Loop { .. });
            before.then(if repeats { own.then(own) } else { own })
        })
    }

    fn then(self, next: Self) -> Self {
        Self {
            discards: self.discards || next.discards,
            derives: self.derives || next.derives,
            derives_after_discard: self.derives_after_discard
                || next.derives_after_discard
                || (self.discards && next.derives),
        }
    }
}
