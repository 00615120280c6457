//! Where an entry point's inputs and outputs do not suit GL, wraps it in one whose do.

use naga::{
    BinaryOperator, Binding, Block, BuiltIn, Expression, Handle, Interpolation, Literal, Module,
    Sampling, Scalar, Span, Statement, SwizzleComponent, Type, TypeInner, VectorSize,
};

use super::wrapper::{Interface, Value, Wrapper, is_position};
use super::{Capabilities, ProgramKey, Unsupported, untranslatable};
use crate::pipeline::support::BLEND_FUNC_EXTENDED;
use crate::pipeline::wgsl::interface;

const POSITION: Binding = Binding::BuiltIn(BuiltIn::Position { invariant: false });

pub fn wrap(
    module: &mut Module,
    key: &ProgramKey,
    capabilities: &Capabilities,
) -> Result<Interface, Unsupported> {
    let mut inner = module.entry_points[0].function.clone();
    let ports = |binding, ty| {
        let ports = interface::flatten(module, binding, ty).into_iter();
        (
            ports.map(|(binding, ty)| (binding.clone(), ty)).collect::<Vec<_>>(),
            ty,
            binding.is_none(),
        )
    };
    let arguments: Vec<_> =
        inner.arguments.iter().map(|each| ports(&each.binding, each.ty)).collect();
    let result = inner.result.as_ref().map(|each| ports(&each.binding, each.ty));
    inner.arguments.iter_mut().for_each(|argument| argument.binding = None);
    inner.result.iter_mut().for_each(|result| result.binding = None);
    let function = module.functions.append(inner, Span::UNDEFINED);

    let is_vertex = module.entry_points[0].stage == naga::ShaderStage::Vertex;
    let (outer, inputs, outputs) = Default::default();
    let mut wrapper = Wrapper { module, key, capabilities, is_vertex, outer, inputs, outputs };
    let mut values = Vec::new();
    for (ports, ty, is_struct) in arguments {
        let parts = ports.into_iter().map(|(binding, ty)| wrapper.input(binding, ty));
        let components = parts.collect::<Result<Vec<_>, _>>()?;
        values.push(match is_struct {
            true => wrapper.emit(Expression::Compose { ty, components }),
            false => components[0],
        });
    }
    let returned = result.as_ref().map(|_| wrapper.append(Expression::CallResult(function)));
    wrapper.push(Statement::Call { function, arguments: values, result: returned });

    if let Some(((ports, _, is_struct), whole)) = result.zip(returned) {
        let mut part = |index| if is_struct { wrapper.member(whole, index) } else { whole };
        let ports: Vec<_> = (0..).zip(ports).map(|(index, port)| (port, part(index))).collect();
        let position = ports.iter().find(|((binding, _), _)| is_position(binding));
        let position = position.map(|(_, value)| *value);
        for ((binding, ty), value) in ports {
            wrapper.output(binding, ty, value, position)?;
        }
    }
    if wrapper.only_forwards() {
        // The driver would spend a sixth longer, only to inline it again.
        naga::compact::compact(module, naga::compact::KeepUnused::No);
        return Ok(Interface::default());
    }
    Ok(wrapper.finish())
}

impl Wrapper<'_> {
    /// The value that the shader expects for an input.
    fn input(&mut self, mut binding: Binding, ty: Handle<Type>) -> Result<Value, Unsupported> {
        let to_unsigned = |expr| Expression::As { expr, target: Scalar::U32 };
        let expression = match binding {
            Binding::Location { location, .. }
                if self.is_vertex && self.key.bgra.contains(&location) =>
            {
                use SwizzleComponent::{W, X, Y, Z};
                let four = self.vector(VectorSize::Quad);
                let vector = self.read(binding, four);
                match self.module.types[ty].inner.vector_size_and_scalar() {
                    Some((Some(size), _)) => {
                        Expression::Swizzle { size, vector, pattern: [Z, Y, X, W] }
                    }
                    _ => Expression::AccessIndex { base: vector, index: 2 },
                }
            }
            Binding::Location { location, .. }
                if self.is_vertex && self.key.snorm.contains(&location) =>
            {
                let arg = self.read(binding, ty);
                let mut least = self.emit(Expression::Literal(Literal::F32(-1.0)));
                if let TypeInner::Vector { size, .. } = self.module.types[ty].inner {
                    least = self.emit(Expression::Splat { size, value: least });
                }
                Expression::Math {
                    fun: naga::MathFunction::Max,
                    arg,
                    arg1: Some(least),
                    arg2: None,
                    arg3: None,
                }
            }
            Binding::Location { .. } if !self.is_vertex => {
                let is_linear = self.adapt_varying(&mut binding)? == Some(true);
                let value = self.read(binding, ty);
                if !is_linear {
                    return Ok(value);
                }
                let four = self.vector(VectorSize::Quad);
                let position = self.read(POSITION, four);
                return Ok(self.times_w(value, position));
            }
            Binding::BuiltIn(built_in @ (BuiltIn::SampleIndex | BuiltIn::SampleMask))
                if !self.key.is_multisampled =>
            {
                Expression::Literal(Literal::U32((built_in == BuiltIn::SampleMask).into()))
            }
            Binding::BuiltIn(BuiltIn::FrontFacing) if self.key.always_faces_front => {
                Expression::Literal(Literal::Bool(true))
            }
            Binding::BuiltIn(BuiltIn::SampleIndex) => {
                let signed = self.add_type(TypeInner::Scalar(Scalar::I32));
                to_unsigned(self.read(binding, signed))
            }
            Binding::BuiltIn(BuiltIn::SampleMask) => {
                let mask = self.mask_type();
                let words = self.read(binding, mask);
                to_unsigned(self.member(words, 0))
            }
            Binding::BuiltIn(_) | Binding::Location { .. } => return Ok(self.read(binding, ty)),
        };
        Ok(self.emit(expression))
    }

    /// Hands an output to GL, if GL has a use for it.
    fn output(
        &mut self,
        mut binding: Binding,
        mut ty: Handle<Type>,
        mut value: Value,
        position: Option<Value>,
    ) -> Result<(), Unsupported> {
        match &mut binding {
            Binding::Location { .. } if self.is_vertex => {
                let Some(is_linear) = self.adapt_varying(&mut binding)? else { return Ok(()) };
                if let Some(position) = position.filter(|_| is_linear) {
                    value = self.times_w(value, position);
                }
            }
            // No pipeline that this context accepts can use the outputs dropped here.
            Binding::Location { location, blend_src, .. } => {
                let lacks_dual_source = !self.capabilities.has(BLEND_FUNC_EXTENDED);
                if *location >= self.capabilities.limits.draw_buffers.value
                    || blend_src.take_if(|_| lacks_dual_source) == Some(1)
                {
                    return Ok(());
                }
            }
            Binding::BuiltIn(BuiltIn::FragDepth) => value = self.clamp_depth(value),
            Binding::BuiltIn(BuiltIn::SampleMask) if !self.key.is_multisampled => {
                self.discard_unless_covered(value);
                return Ok(());
            }
            Binding::BuiltIn(BuiltIn::SampleMask) => {
                ty = self.mask_type();
                let word = self.emit(Expression::As { expr: value, target: Scalar::I32 });
                value = self.emit(Expression::Compose { ty, components: vec![word] });
            }
            Binding::BuiltIn(_) => {}
        }
        self.outputs.push(((binding, ty), value));
        Ok(())
    }

    /// Numbers the varyings densely, since GL may have fewer locations than WebGPU. Returns whether
    /// this one is linear, or `None` if the fragment stage does not read it.
    fn adapt_varying(&self, binding: &mut Binding) -> Result<Option<bool>, Unsupported> {
        let Binding::Location { location, interpolation, sampling, .. } = binding else {
            return Ok(None);
        };
        let read = self.key.fragment.iter().flat_map(|shader| &shader.entry().inputs.varyings);
        let Some((index, input)) = (0..).zip(read).find(|(_, input)| input.location == *location)
        else {
            return Ok(None);
        };
        *location = index;
        (*interpolation, *sampling) = match input.interpolation {
            (Interpolation::Flat, _) => (Some(Interpolation::Flat), None),
            (Interpolation::Linear, Sampling::Centroid | Sampling::Sample) => {
                return Err(untranslatable("@interpolate(linear) with centroid or sample"));
            }
            (_, sampling) => (Some(Interpolation::Perspective), Some(sampling)),
        };
        Ok(Some(input.interpolation.0 == Interpolation::Linear))
    }

    /// ES has only perspective-correct interpolation. Multiplying by `position.w` in both stages
    /// (w in one, 1/w in the other) undoes the correction.
    fn times_w(&mut self, value: Value, position: Value) -> Value {
        let right = self.member(position, 3);
        self.emit(Expression::Binary { op: BinaryOperator::Multiply, left: value, right })
    }

    /// WebGPU clamps `frag_depth` to the viewport's depth range; GL only to 0 and 1.
    fn clamp_depth(&mut self, depth: Value) -> Value {
        let variable = naga::GlobalVariable {
            name: None,
            space: naga::AddressSpace::Immediate,
            binding: None,
            ty: self.vector(VectorSize::Bi),
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        let variable = self.module.global_variables.append(variable, Span::UNDEFINED);
        let pointer = self.emit(Expression::GlobalVariable(variable));
        let range = self.emit(Expression::Load { pointer });
        let [arg1, arg2] = [0, 1].map(|index| Some(self.member(range, index)));
        let fun = naga::MathFunction::Clamp;
        self.emit(Expression::Math { fun, arg: depth, arg1, arg2, arg3: None })
    }

    /// GL ignores the sample mask when there is one sample; WebGPU does not.
    fn discard_unless_covered(&mut self, mask: Value) {
        let one = self.emit(Expression::Literal(Literal::U32(1)));
        let bit = self.emit(Expression::Binary { op: BinaryOperator::And, left: mask, right: one });
        let condition = self.emit(Expression::As { expr: bit, target: Scalar::BOOL });
        let reject = Block::from_vec(vec![Statement::Kill]);
        self.push(Statement::If { condition, accept: Block::new(), reject });
    }
}
