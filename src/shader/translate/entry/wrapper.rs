//! Builds the IR of an entry point that takes one struct and returns another.

use naga::{
    Binding, BuiltIn, Expression, Function, Handle, Module, Span, Statement, StructMember, Type,
    TypeInner,
};

use super::builder::Builder;
use super::walk::Value;
use crate::shader::wgsl::interface;

type Port = (Binding, Handle<Type>);

pub fn is_position(binding: &Binding) -> bool {
    matches!(binding, Binding::BuiltIn(BuiltIn::Position { .. }))
}

/// The type of its argument is known only at the end, so its builder cannot tell the type of any
/// value that depends on an input.
pub struct Wrapper<'a> {
    pub builder: Builder<'a>,
    inputs: Vec<Port>,
    pub outputs: Vec<(Port, Value)>,
}

impl<'a> Wrapper<'a> {
    pub fn new(module: &'a mut Module) -> Self {
        Self {
            builder: Builder::new(module, Function::default()),
            inputs: Vec::new(),
            outputs: Vec::new(),
        }
    }

    /// An input of the wrapper, declared on first use.
    pub fn read(&mut self, binding: Binding, ty: Handle<Type>) -> Value {
        let is_same =
            |known: &Binding| *known == binding || (is_position(known) && is_position(&binding));
        let index = self.inputs.iter().position(|(known, _)| is_same(known)).unwrap_or_else(|| {
            self.inputs.push((binding, ty));
            self.inputs.len() - 1
        });
        let all = self.builder.emit(Expression::FunctionArgument(0));
        self.builder.member(all, index.try_into().unwrap_or(u32::MAX))
    }

    fn add_struct(&mut self, name: &str, ports: &[Port]) -> Handle<Type> {
        // These structs are never in memory, so any offsets that do not overlap will do.
        const ROOM: u32 = 32;
        let members = (0..).zip(ports).map(|(index, (binding, ty))| StructMember {
            name: None,
            ty: *ty,
            binding: Some(binding.clone()),
            offset: index * ROOM,
        });
        let members: Vec<_> = members.collect();
        let span = members.last().map_or(0, |last| last.offset) + ROOM;
        let ty = Type { name: Some(name.into()), inner: TypeInner::Struct { members, span } };
        self.builder.module.types.insert(ty, Span::UNDEFINED)
    }

    /// Whether it would have the inputs and outputs of `entry`, and compute nothing.
    pub fn only_forwards(&self, entry: &Function) -> bool {
        use Expression::{AccessIndex, CallResult, Compose, FunctionArgument};
        let inputs = self.inputs.iter().map(|(binding, ty)| (binding, *ty));
        let outputs = self.outputs.iter().map(|((binding, ty), _)| (binding, *ty));
        inputs.eq(interface::inputs(self.builder.module, entry))
            && outputs.eq(interface::outputs(self.builder.module, entry))
            && self.builder.function.expressions.iter().all(|(_, each)| {
                matches!(
                    each,
                    AccessIndex { .. } | CallResult(_) | Compose { .. } | FunctionArgument(_)
                )
            })
    }

    pub fn finish(mut self) {
        let inputs = std::mem::take(&mut self.inputs);
        if !inputs.is_empty() {
            let ty = self.add_struct("Inputs", &inputs);
            let argument = naga::FunctionArgument { name: None, ty, binding: None };
            self.builder.function.arguments.push(argument);
        }
        let (outputs, components): (Vec<_>, _) = self.outputs.drain(..).unzip();
        let value = (!outputs.is_empty()).then(|| {
            let ty = self.add_struct("Outputs", &outputs);
            self.builder.function.result = Some(naga::FunctionResult { ty, binding: None });
            self.builder.emit(Expression::Compose { ty, components })
        });
        self.builder.push(Statement::Return { value });
        self.builder.module.entry_points[0].function = self.builder.function;
    }
}
