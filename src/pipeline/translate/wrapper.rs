//! Builds the IR of an entry point that takes one struct and returns another.

use naga::{
    Binding, BuiltIn, Expression, Function, Handle, Module, Span, Statement, StructMember, Type,
    TypeInner,
};

use super::builder::Builder;
use super::walk::Value;
use crate::pipeline::wgsl::interface;

type Port = (Binding, Handle<Type>);

/// The bindings of the wrapper's inputs, and of its outputs.
#[derive(Default)]
pub struct Interface([Vec<Binding>; 2]);

impl Interface {
    pub fn has_samples(&self) -> bool {
        self.0.iter().flatten().any(is_sample_variable)
    }

    /// GLSL's sample variables are signed and its masks are arrays. naga converts neither, and its
    /// validator refuses those types, so they get their bindings only after validation.
    /// Returns whether there are any.
    pub fn bind_samples(self, module: &mut Module) -> bool {
        let (has_samples, Function { arguments, result, .. }) =
            (self.has_samples(), &module.entry_points[0].function);
        let structs = [arguments.first().map(|each| each.ty), result.as_ref().map(|each| each.ty)];
        for (handle, bindings) in structs.into_iter().zip(self.0) {
            let Some(handle) = handle.filter(|_| bindings.iter().any(is_sample_variable)) else {
                continue;
            };
            let mut ty = module.types[handle].clone();
            if let TypeInner::Struct { members, .. } = &mut ty.inner {
                members.iter_mut().zip(bindings).for_each(|(member, to)| member.binding = Some(to));
            }
            module.types.replace(handle, ty);
        }
        has_samples
    }
}

pub fn is_position(binding: &Binding) -> bool {
    matches!(binding, Binding::BuiltIn(BuiltIn::Position { .. }))
}

fn is_sample_variable(binding: &Binding) -> bool {
    matches!(binding, Binding::BuiltIn(BuiltIn::SampleIndex | BuiltIn::SampleMask))
}

/// The input struct is declared last, so nothing may ask its builder for a type.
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
        let is_same = |known: &Binding| is_position(known) && is_position(&binding);
        let index = self.inputs.iter().position(|(known, _)| is_same(known)).unwrap_or_else(|| {
            self.inputs.push((binding, ty));
            self.inputs.len() - 1
        });
        let all = self.builder.emit(Expression::FunctionArgument(0));
        self.builder.member(all, index.try_into().unwrap_or(u32::MAX))
    }

    /// Declares a struct with its sample variables unbound.
    fn add_struct(&mut self, name: &str, ports: &[Port]) -> Handle<Type> {
        // These structs are never in memory, so any offsets that do not overlap will do.
        const ROOM: u32 = 32;
        let members = (0..).zip(ports).map(|(index, (binding, ty))| {
            let binding = (!is_sample_variable(binding)).then(|| binding.clone());
            StructMember { name: None, ty: *ty, binding, offset: index * ROOM }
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

    pub fn finish(mut self) -> Interface {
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
        Interface([inputs, outputs].map(|ports| ports.into_iter().map(|port| port.0).collect()))
    }
}
