//! Appends expressions and statements to a function.

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{
    BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, LocalVariable,
    MathFunction, Module, Range, Scalar, Span, Statement, Type, TypeInner, VectorSize,
};

use super::walk::{self, Value};
use crate::shader::declare::add_type;

pub struct Builder<'a> {
    pub module: &'a mut Module,
    /// Its `body` is the block that is being filled.
    pub function: Function,
    types: Typifier,
}

/// Gives `change` a builder for each function in turn, callees first, and that function's body.
pub fn each_function(module: &mut Module, mut change: impl FnMut(&mut Builder<'_>, &mut Block)) {
    fn at(module: &mut Module, handle: Option<Handle<Function>>) -> &mut Function {
        match handle {
            Some(handle) => &mut module.functions[handle],
            None => &mut module.entry_points[0].function,
        }
    }
    for handle in module.functions.range_from(0).map(Some).chain([None]) {
        let mut function = std::mem::take(at(module, handle));
        let mut body = std::mem::take(&mut function.body);
        let mut builder = Builder::new(module, function);
        change(&mut builder, &mut body);
        let function = Function { body, ..builder.function };
        *at(module, handle) = function;
    }
}

/// Works out the types of a function's expressions, as far as `value`.
pub fn resolve(types: &mut Typifier, module: &Module, function: &Function, value: Value) {
    let context =
        ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
    types.grow(value, &function.expressions, &context).expect("the passes keep the IR well typed");
}

impl<'a> Builder<'a> {
    pub fn new(module: &'a mut Module, function: Function) -> Self {
        Self { module, function, types: Typifier::new() }
    }

    pub fn expression(&self, value: Value) -> &Expression {
        &self.function.expressions[value]
    }

    pub fn type_of(&mut self, value: Value) -> TypeInner {
        resolve(&mut self.types, self.module, &self.function, value);
        self.types.get(value, &self.module.types).clone()
    }

    pub fn type_handle(&mut self, value: Value) -> Handle<Type> {
        resolve(&mut self.types, self.module, &self.function, value);
        self.types.register_type(value, &mut self.module.types)
    }

    /// How many elements a value has, or what a pointer points to.
    pub fn element_count(&mut self, value: Value) -> Option<u32> {
        let ty = self.type_of(value);
        let pointee = ty.pointer_base_type();
        pointee.as_ref().map_or(&ty, |pointee| pointee.inner_with(&self.module.types)).components()
    }

    pub fn literals(&self, value: Value) -> Option<Vec<Literal>> {
        walk::literals(self.module, &self.function.expressions, value)
    }

    pub fn push(&mut self, statement: Statement) {
        self.function.body.push(statement, Span::UNDEFINED);
    }

    /// For the result of a statement, which no `Emit` covers.
    pub fn append(&mut self, expression: Expression) -> Value {
        self.function.expressions.append(expression, Span::UNDEFINED)
    }

    /// Evaluates an expression at the end of the current block.
    pub fn emit(&mut self, expression: Expression) -> Value {
        let is_evaluated = !expression.needs_pre_emit();
        let value = self.append(expression);
        if is_evaluated {
            self.push(Statement::Emit(Range::new_from_bounds(value, value)));
        }
        value
    }

    /// Makes naga keep a value in a `highp` variable instead of writing it out at each use.
    pub fn name(&mut self, value: Value) -> Value {
        if !self.expression(value).needs_pre_emit() {
            self.function.named_expressions.insert(value, "v".into());
        }
        value
    }

    /// Collects what `fill` appends in a block of its own.
    pub fn block<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.function.body);
        let outcome = fill(self);
        (std::mem::replace(&mut self.function.body, outer), outcome)
    }

    pub fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let (accept, ()) = self.block(fill);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }

    pub fn unless(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let not =
            self.emit(Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr: condition });
        self.when(not, fill);
    }

    /// Runs `change` in front of each `return` in `block`. It gives the value to return.
    pub fn before_returns(
        &mut self,
        block: &mut Block,
        change: &mut impl FnMut(&mut Self, Option<Value>) -> Option<Value>,
    ) {
        (*block, ()) = self.block(|builder| {
            for (mut statement, _) in std::mem::take(block).span_into_iter() {
                if let Statement::Return { value } = &mut statement {
                    *value = change(builder, *value);
                }
                for inner in walk::blocks(&mut statement) {
                    builder.before_returns(inner, change);
                }
                builder.push(statement);
            }
        });
    }

    /// A pointer to a new local variable.
    pub fn local(&mut self, ty: Handle<Type>) -> Value {
        let local = LocalVariable { name: None, ty, init: None };
        let local = self.function.local_variables.append(local, Span::UNDEFINED);
        self.emit(Expression::LocalVariable(local))
    }

    /// A pointer to a new local variable that holds `value`.
    pub fn variable(&mut self, value: Value) -> Value {
        let ty = self.type_handle(value);
        let pointer = self.local(ty);
        self.push(Statement::Store { pointer, value });
        pointer
    }

    pub fn global(&mut self, global: Handle<GlobalVariable>) -> Value {
        self.emit(Expression::GlobalVariable(global))
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.emit(Expression::Load { pointer })
    }

    pub fn uint(&mut self, value: u32) -> Value {
        self.emit(Expression::Literal(Literal::U32(value)))
    }

    pub fn boolean(&mut self, value: bool) -> Value {
        self.emit(Expression::Literal(Literal::Bool(value)))
    }

    pub fn member(&mut self, mut base: Value, index: u32) -> Value {
        // ANGLE can crash as it folds an array out of a constant struct.
        if matches!(self.expression(base), Expression::ZeroValue(_) | Expression::Constant(_))
            && matches!(self.type_of(base), TypeInner::Struct { .. })
        {
            let copy = self.variable(base);
            base = self.load(copy);
        }
        self.emit(Expression::AccessIndex { base, index })
    }

    pub fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Value {
        self.emit(Expression::Binary { op, left, right })
    }

    /// `left` and a number, which is repeated for each component of a vector.
    pub fn with_uint(&mut self, op: BinaryOperator, left: Value, right: u32) -> Value {
        let right = self.uint(right);
        let right = self.splat_like(right, left);
        self.binary(op, left, right)
    }

    pub fn math(&mut self, fun: MathFunction, arg: Value, others: &[Value]) -> Value {
        let [arg1, arg2, arg3] = [0, 1, 2].map(|index| others.get(index).copied());
        self.emit(Expression::Math { fun, arg, arg1, arg2, arg3 })
    }

    pub fn convert(&mut self, expr: Value, target: Scalar) -> Value {
        let is_same = self.type_of(expr).scalar() == Some(target);
        if is_same { expr } else { self.emit(Expression::As { expr, target }) }
    }

    pub fn bitcast(&mut self, expr: Value, target: TypeInner) -> Value {
        let ty = add_type(self.module, target);
        self.emit(Expression::Bitcast { expr, ty })
    }

    pub fn vector(&mut self, size: VectorSize, scalar: Scalar, components: Vec<Value>) -> Value {
        let ty = add_type(self.module, scalar.to_inner_vector(size));
        self.emit(Expression::Compose { ty, components })
    }

    /// A value of type `ty`, from the value of each member, element, column or component.
    pub fn assemble(
        &mut self,
        ty: Handle<Type>,
        mut read: impl FnMut(&mut Self, u32) -> Value,
    ) -> Value {
        let count = self.module.types[ty].inner.components().unwrap_or(0);
        let components = (0..count).map(|index| read(self, index)).collect();
        self.emit(Expression::Compose { ty, components })
    }

    /// The first `size` components.
    pub fn shorten(&mut self, vector: Value, size: VectorSize) -> Value {
        self.emit(Expression::Swizzle { size, vector, pattern: naga::SwizzleComponent::XYZW })
    }

    /// A scalar, with as many components as `like` has.
    pub fn splat_like(&mut self, value: Value, like: Value) -> Value {
        let TypeInner::Vector { size, .. } = self.type_of(like) else { return value };
        self.emit(Expression::Splat { size, value })
    }

    /// Calls the one function in `wgsl`, which has only scalar and vector types. The module gets one
    /// copy of it, which is found again by its name.
    pub fn call(&mut self, wgsl: String, arguments: Vec<Value>) -> Value {
        let known =
            self.module.functions.fetch_if(|function| function.name.as_ref() == Some(&wgsl));
        let function = known.unwrap_or_else(|| import(self.module, wgsl));
        let result = self.append(Expression::CallResult(function));
        self.push(Statement::Call { function, arguments, result: Some(result) });
        result
    }
}

fn import(module: &mut Module, wgsl: String) -> Handle<Function> {
    let mut source = naga::front::wgsl::parse_str(&wgsl).expect("the crate's own WGSL is valid");
    let mut function = source.functions.take().into_inner().remove(0);
    let mut adopt = |ty: &mut Handle<Type>| *ty = add_type(module, source.types[*ty].inner.clone());
    function.arguments.iter_mut().for_each(|argument| adopt(&mut argument.ty));
    function.result.iter_mut().for_each(|result| adopt(&mut result.ty));
    function.local_variables.iter_mut().for_each(|(_, local)| adopt(&mut local.ty));
    for (_, expression) in function.expressions.iter_mut() {
        if let Expression::Compose { ty, .. }
        | Expression::ZeroValue(ty)
        | Expression::Bitcast { ty, .. } = expression
        {
            adopt(ty);
        }
    }
    function.name = Some(wgsl);
    module.functions.append(function, Span::UNDEFINED)
}
