//! Builds the IR of an entry point that takes one struct and returns another.

use naga::{
    Binding, BuiltIn, Expression, Function, Handle, Module, Scalar, Span, Statement, StructMember,
    Type, TypeInner, VectorSize,
};

use super::{Capabilities, ProgramKey};
use crate::pipeline::wgsl::interface;

pub type Value = Handle<Expression>;

/// The wrapper's input and output structs, as they must be when naga writes them.
#[derive(Default)]
pub struct Interface(Vec<(Handle<Type>, Type)>);

impl Interface {
    /// GLSL's sample variables are signed and its masks are arrays. naga converts neither, and its
    /// validator refuses those types, so they get their bindings only after validation.
    /// Returns whether there are any.
    pub fn bind_samples(mut self, module: &mut Module) -> bool {
        self.0.retain(|(handle, bound)| module.types[*handle] != *bound);
        let any = !self.0.is_empty();
        self.0.into_iter().for_each(|(handle, bound)| module.types.replace(handle, bound));
        any
    }
}

pub fn is_position(binding: &Binding) -> bool {
    matches!(binding, Binding::BuiltIn(BuiltIn::Position { .. }))
}

pub struct Wrapper<'a> {
    pub module: &'a mut Module,
    pub key: &'a ProgramKey,
    pub capabilities: &'a Capabilities,
    pub is_vertex: bool,
    pub outer: Function,
    pub inputs: Vec<(Binding, Handle<Type>)>,
    pub outputs: Vec<((Binding, Handle<Type>), Value)>,
}

impl Wrapper<'_> {
    pub fn push(&mut self, statement: Statement) {
        self.outer.body.push(statement, Span::UNDEFINED);
    }

    pub fn append(&mut self, expression: Expression) -> Value {
        self.outer.expressions.append(expression, Span::UNDEFINED)
    }

    pub fn emit(&mut self, expression: Expression) -> Value {
        let is_evaluated = !expression.needs_pre_emit();
        let value = self.append(expression);
        if is_evaluated {
            self.push(Statement::Emit(naga::Range::new_from_bounds(value, value)));
        }
        value
    }

    pub fn member(&mut self, base: Value, index: u32) -> Value {
        self.emit(Expression::AccessIndex { base, index })
    }

    /// An input of the wrapper, declared on first use.
    pub fn read(&mut self, binding: Binding, ty: Handle<Type>) -> Value {
        let is_same = |known: &Binding| is_position(known) && is_position(&binding);
        let index = (0..).zip(&self.inputs).find(|(_, (known, _))| is_same(known));
        let index = index.map(|(index, _)| index).unwrap_or_else(|| {
            self.inputs.push((binding, ty));
            (self.inputs.len() - 1).try_into().unwrap_or(u32::MAX)
        });
        let all = self.emit(Expression::FunctionArgument(0));
        self.member(all, index)
    }

    pub fn add_type(&mut self, inner: TypeInner) -> Handle<Type> {
        self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
    }

    pub fn vector(&mut self, size: VectorSize) -> Handle<Type> {
        self.add_type(TypeInner::Vector { size, scalar: Scalar::F32 })
    }

    pub fn mask_type(&mut self) -> Handle<Type> {
        let base = self.add_type(TypeInner::Scalar(Scalar::I32));
        let size = naga::ArraySize::Constant(std::num::NonZeroU32::MIN);
        self.add_type(TypeInner::Array { base, size, stride: 4 })
    }

    /// Declares a struct with its sample variables unbound, and also returns it with them bound.
    fn add_struct(
        &mut self,
        name: &str,
        ports: &[(Binding, Handle<Type>)],
    ) -> (Handle<Type>, Type) {
        // These structs are never in memory, so any offsets that do not overlap will do.
        const ROOM: u32 = 32;
        let build = |keep: &dyn Fn(&Binding) -> bool| {
            let members = (0..).zip(ports).map(|(index, (binding, ty))| {
                let binding = keep(binding).then(|| binding.clone());
                StructMember { name: None, ty: *ty, binding, offset: index * ROOM }
            });
            let members: Vec<_> = members.collect();
            let span = members.last().map_or(0, |last| last.offset) + ROOM;
            Type { name: Some(name.into()), inner: TypeInner::Struct { members, span } }
        };
        let unbound = build(&|binding| {
            !matches!(binding, Binding::BuiltIn(BuiltIn::SampleIndex | BuiltIn::SampleMask))
        });
        (self.module.types.insert(unbound, Span::UNDEFINED), build(&|_| true))
    }

    /// Whether it would have the entry point's own inputs and outputs, and compute nothing.
    pub fn only_forwards(&self) -> bool {
        use Expression::{AccessIndex, CallResult, Compose, FunctionArgument};
        let entry = &self.module.entry_points[0].function;
        let inputs = self.inputs.iter().map(|(binding, ty)| (binding, *ty));
        let outputs = self.outputs.iter().map(|((binding, ty), _)| (binding, *ty));
        inputs.eq(interface::inputs(self.module, entry))
            && outputs.eq(interface::outputs(self.module, entry))
            && self.outer.expressions.iter().all(|(_, each)| {
                matches!(
                    each,
                    AccessIndex { .. } | CallResult(_) | Compose { .. } | FunctionArgument(_)
                )
            })
    }

    pub fn finish(mut self) -> Interface {
        let mut structs = Vec::new();
        let inputs = std::mem::take(&mut self.inputs);
        if !inputs.is_empty() {
            let (ty, bound) = self.add_struct("Inputs", &inputs);
            self.outer.arguments.push(naga::FunctionArgument { name: None, ty, binding: None });
            structs.push((ty, bound));
        }
        let (outputs, components): (Vec<_>, _) = self.outputs.drain(..).unzip();
        let value = (!outputs.is_empty()).then(|| {
            let (ty, bound) = self.add_struct("Outputs", &outputs);
            self.outer.result = Some(naga::FunctionResult { ty, binding: None });
            structs.push((ty, bound));
            self.emit(Expression::Compose { ty, components })
        });
        self.push(Statement::Return { value });
        self.module.entry_points[0].function = self.outer;
        Interface(structs)
    }
}
