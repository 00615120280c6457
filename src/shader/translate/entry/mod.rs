//! Where an entry point's inputs and outputs do not suit GL, wraps it in one whose do.

pub mod position;
mod workgroup;
mod wrapper;

use naga::{
    BinaryOperator, Binding, BuiltIn, Expression, Handle, Interpolation, Literal, MathFunction,
    Module, Sampling, Scalar, Span, Statement, SwizzleComponent, Type, TypeInner, VectorSize,
};

use super::builder;
use super::rules::hidden::{Hidden, Query};
use super::rules::{Rules, literals};
use super::walk::{self, Value};
use super::{Driver, ProgramKey, Unsupported, untranslatable};
use crate::gl::extensions::BLEND_FUNC_EXTENDED;
use crate::shader::declare::add_type;
use crate::shader::wgsl::interface;
use wrapper::{Wrapper, is_position};

/// GLSL takes `invariant` only on the vertex stage's position.
const POSITION: Binding = Binding::BuiltIn(BuiltIn::Position { invariant: false });
const VEC4F: TypeInner = Scalar::F32.to_inner_vector(VectorSize::Quad);

pub fn wrap(
    module: &mut Module,
    key: &ProgramKey,
    rules: &mut Rules<'_>,
) -> Result<(), Unsupported> {
    workgroup::make_buffers_coherent(module);
    let inner = std::mem::take(&mut module.entry_points[0].function);
    let ports = |binding, ty| {
        let ports = interface::flatten(module, binding, ty).into_iter();
        let ports: Vec<_> = ports.map(|(binding, ty)| (binding.clone(), ty)).collect();
        (ports, ty, binding.is_none())
    };
    let arguments: Vec<_> =
        inner.arguments.iter().map(|each| ports(&each.binding, each.ty)).collect();
    let result = inner.result.as_ref().map(|each| ports(&each.binding, each.ty));
    let function = module.functions.append(inner, Span::UNDEFINED);

    let is_vertex = module.entry_points[0].stage == naga::ShaderStage::Vertex;
    let Rules { driver, hidden, demotion, .. } = rules;
    let mut adapter = Adapter { wrapper: Wrapper::new(module), key, driver, hidden, is_vertex };
    literals::initialise_variables(&mut adapter.wrapper.builder);
    workgroup::zero_memory(&mut adapter.wrapper);
    let mut values = Vec::new();
    for (ports, ty, is_struct) in arguments {
        let parts = ports.into_iter().map(|(binding, ty)| adapter.input(binding, ty));
        let components = parts.collect::<Result<Vec<_>, _>>()?;
        values.push(match is_struct {
            true => adapter.wrapper.builder.emit(Expression::Compose { ty, components }),
            false => components[0],
        });
    }
    let builder = &mut adapter.wrapper.builder;
    let returned = result.as_ref().map(|_| builder.append(Expression::CallResult(function)));
    builder.push(Statement::Call { function, arguments: values, result: returned });
    demotion.iter().for_each(|demotion| demotion.finish(builder));

    if let Some(((ports, _, is_struct), whole)) = result.zip(returned) {
        let mut part = |index| if is_struct { builder.member(whole, index) } else { whole };
        let ports: Vec<_> = (0..).zip(ports).map(|(index, port)| (port, part(index))).collect();
        let position = ports.iter().find(|((binding, _), _)| is_position(binding));
        let position = position.map(|(_, value)| *value);
        for ((binding, ty), value) in ports {
            adapter.output(binding, ty, value, position)?;
        }
    }
    let wrapper = adapter.wrapper;
    if wrapper.only_forwards(&wrapper.builder.module.functions[function]) {
        // A wrapper that does nothing would still add a sixth to the driver's compile time.
        module.entry_points[0].function = std::mem::take(&mut module.functions[function]);
        return Ok(());
    }
    let inner = &mut wrapper.builder.module.functions[function];
    inner.arguments.iter_mut().for_each(|argument| argument.binding = None);
    inner.result.iter_mut().for_each(|result| result.binding = None);
    wrapper.finish();
    Ok(())
}

struct Adapter<'a> {
    wrapper: Wrapper<'a>,
    key: &'a ProgramKey,
    driver: &'a Driver,
    hidden: &'a mut Hidden,
    is_vertex: bool,
}

impl Adapter<'_> {
    /// The value that the shader expects for an input.
    fn input(&mut self, mut binding: Binding, ty: Handle<Type>) -> Result<Value, Unsupported> {
        let module = &mut *self.wrapper.builder.module;
        let size = module.types[ty].inner.vector_size_and_scalar().and_then(|(size, _)| size);
        let expression = match binding {
            Binding::Location { location, .. }
                if self.is_vertex && self.key.bgra.contains(&location) =>
            {
                use SwizzleComponent::{W, X, Y, Z};
                let four = add_type(module, VEC4F);
                let vector = self.wrapper.read(binding, four);
                match size {
                    Some(size) => Expression::Swizzle { size, vector, pattern: [Z, Y, X, W] },
                    None => Expression::AccessIndex { base: vector, index: 2 },
                }
            }
            Binding::Location { location, .. }
                if self.is_vertex && self.key.snorm.contains(&location) =>
            {
                let (read, builder) = (self.wrapper.read(binding, ty), &mut self.wrapper.builder);
                let value = builder.emit(Expression::Literal(Literal::F32(-1.0)));
                let least =
                    size.map_or(value, |size| builder.emit(Expression::Splat { size, value }));
                return Ok(builder.math(MathFunction::Max, read, &[least]));
            }
            Binding::Location { .. } if !self.is_vertex => {
                let needs_w = self.adapt_varying(&mut binding)? == Some(true);
                let value = self.wrapper.read(binding, ty);
                if !needs_w {
                    return Ok(value);
                }
                let four = add_type(self.wrapper.builder.module, VEC4F);
                let position = self.wrapper.read(POSITION, four);
                return Ok(self.times_w(value, position));
            }
            Binding::BuiltIn(built_in @ (BuiltIn::SampleIndex | BuiltIn::SampleMask))
                if !self.key.is_multisampled =>
            {
                Expression::Literal(Literal::U32((built_in == BuiltIn::SampleMask).into()))
            }
            Binding::BuiltIn(BuiltIn::VertexIndex) if self.driver.skips_vertices() => {
                let left = self.wrapper.read(binding, ty);
                let right = self.hidden.read(&mut self.wrapper.builder, Query::SkippedVertices);
                Expression::Binary { op: BinaryOperator::Add, left, right }
            }
            Binding::BuiltIn(BuiltIn::FrontFacing) if self.key.always_faces_front => {
                Expression::Literal(Literal::Bool(true))
            }
            // naga leaves `invariant` out by itself on ES.
            Binding::BuiltIn(BuiltIn::Position { .. }) if self.driver.desktop_glsl.is_some() => {
                return Ok(self.wrapper.read(POSITION, ty));
            }
            Binding::BuiltIn(_) | Binding::Location { .. } => {
                return Ok(self.wrapper.read(binding, ty));
            }
        };
        Ok(self.wrapper.builder.emit(expression))
    }

    /// Hands an output to GL, if GL has a use for it.
    fn output(
        &mut self,
        mut binding: Binding,
        ty: Handle<Type>,
        mut value: Value,
        position: Option<Value>,
    ) -> Result<(), Unsupported> {
        let builder = &mut self.wrapper.builder;
        match &mut binding {
            Binding::Location { .. } if self.is_vertex => {
                let Some(needs_w) = self.adapt_varying(&mut binding)? else { return Ok(()) };
                if let Some(position) = position.filter(|_| needs_w) {
                    value = self.times_w(value, position);
                }
            }
            // No pipeline that this context accepts can use the outputs dropped here.
            Binding::Location { location, blend_src, .. } => {
                let lacks_dual_source = !self.driver.has(BLEND_FUNC_EXTENDED);
                if *location >= self.driver.limits.draw_buffers.value
                    || blend_src.take_if(|_| lacks_dual_source) == Some(1)
                {
                    return Ok(());
                }
            }
            // WebGPU clamps `frag_depth` to the viewport's depth range; GL only to 0 and 1.
            Binding::BuiltIn(BuiltIn::FragDepth) => {
                let range = [0, 1].map(|end| {
                    let bits = self.hidden.read(builder, Query::Depth(end));
                    builder.bitcast(bits, Scalar::F32.to_inner_scalar())
                });
                value = builder.math(MathFunction::Clamp, value, &range);
            }
            // GL ignores the sample mask when there is one sample; WebGPU does not.
            Binding::BuiltIn(BuiltIn::SampleMask) if !self.key.is_multisampled => {
                let one = builder.uint(1);
                let bit = builder.binary(BinaryOperator::And, value, one);
                let is_covered = builder.binary(BinaryOperator::Equal, bit, one);
                builder.unless(is_covered, |builder| builder.push(Statement::Kill));
                return Ok(());
            }
            Binding::BuiltIn(_) => {}
        }
        self.wrapper.outputs.push(((binding, ty), value));
        Ok(())
    }

    /// Numbers the varyings densely, since GL may have fewer locations than WebGPU. Returns whether
    /// this one needs [`times_w`](Self::times_w), or `None` if the fragment stage does not read it.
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
            (own, sampling) if self.driver.desktop_glsl.is_some() => (Some(own), Some(sampling)),
            (Interpolation::Linear, Sampling::Centroid | Sampling::Sample) => {
                return Err(untranslatable("@interpolate(linear) with centroid or sample"));
            }
            (_, sampling) => (Some(Interpolation::Perspective), Some(sampling)),
        };
        Ok(Some(*interpolation != Some(input.interpolation.0)))
    }

    /// ES has only perspective-correct interpolation. Multiplying by `position.w` in both stages
    /// (w in one, 1/w in the other) undoes the correction.
    fn times_w(&mut self, value: Value, position: Value) -> Value {
        let w = self.wrapper.builder.member(position, 3);
        self.wrapper.builder.binary(BinaryOperator::Multiply, value, w)
    }
}
