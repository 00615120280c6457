//! Measures a function's longest chain: the most operations of which each needs the result of the one
//! before. Drivers recurse along such chains. Each loop counts once.

use std::collections::HashMap;

use naga::valid::{FunctionInfo, GlobalUse, ModuleInfo};
use naga::{Expression, Function, Module, Statement, StorageAccess};

use crate::shader::walk::{self, Value};

/// A function's chains, with its calls inlined.
#[derive(Clone, Copy)]
pub struct Lengths {
    pub longest: usize,
    /// The longest that starts in a variable which its caller can write.
    from_variables: usize,
}

/// `earlier` has the lengths of the function's callees.
pub fn measure(
    module: &Module,
    info: &ModuleInfo,
    function: &Function,
    earlier: &[Lengths],
) -> Lengths {
    let longest = |start| {
        let lengths = vec![0; function.expressions.len()];
        let mut chains = Chains {
            module,
            info,
            function,
            earlier,
            start,
            lengths,
            variables: HashMap::new(),
            longest: 0,
        };
        chains.follow();
        chains.longest
    };
    // Pretend that a huge chain already ends in each of the caller's variables. The longest chain then
    // continues one of those, if any does, and its excess is what this function adds.
    const AHEAD: usize = 1 << 30;
    Lengths { longest: longest(0), from_variables: longest(AHEAD).saturating_sub(AHEAD) }
}

struct Chains<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    function: &'a Function,
    earlier: &'a [Lengths],
    /// The length of the chain that ends in each of the caller's variables as the function starts.
    start: usize,
    /// The length of the longest chain that ends in each expression.
    lengths: Vec<usize>,
    /// The length of the longest chain that ends in each variable.
    variables: HashMap<Variable, usize>,
    longest: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Global(usize),
    Local(usize),
    Argument(u32),
}

impl Chains<'_> {
    /// The variable that a pointer points into.
    fn variable(&self, pointer: Value) -> Option<Variable> {
        use Expression::{FunctionArgument, LocalVariable};
        let root = &self.function.expressions[walk::root(&self.function.expressions, pointer)];
        if let FunctionArgument(index) = *root {
            let ty = &self.module.types[self.function.arguments[index as usize].ty].inner;
            ty.pointer_space().map(|_| Variable::Argument(index))
        } else if let LocalVariable(local) = *root {
            Some(Variable::Local(local.index()))
        } else {
            self.global(walk::global(root)?)
        }
    }

    /// No chain runs through a variable that cannot be written.
    fn global(&self, handle: naga::Handle<naga::GlobalVariable>) -> Option<Variable> {
        let space = self.module.global_variables[handle].space;
        let is_writable = space.access().contains(StorageAccess::STORE);
        is_writable.then(|| Variable::Global(handle.index()))
    }

    fn length(&self, variable: Option<Variable>) -> usize {
        let Some(variable) = variable else { return 0 };
        let start = if matches!(variable, Variable::Local(_)) { 0 } else { self.start };
        *self.variables.get(&variable).unwrap_or(&start)
    }

    fn extend(&mut self, variable: Option<Variable>, length: usize) {
        let length = length.max(self.length(variable));
        self.variables.extend(variable.map(|variable| (variable, length)));
        self.longest = self.longest.max(length);
    }

    fn follow(&mut self) {
        naga::proc::any_statement(&self.function.body, &mut |statement| {
            if let Statement::Emit(range) = statement {
                range.clone().for_each(|value| self.expression(value));
            } else if let Statement::Store { pointer, value } = *statement {
                self.extend(self.variable(pointer), self.lengths[value.index()]);
            } else if let Statement::Call { function, ref arguments, result } = *statement {
                self.call(self.earlier[function.index()], &self.info[function], arguments, result);
            }
            false
        });
    }

    fn expression(&mut self, value: Value) {
        use Expression::{AccessIndex, Compose, Load, Splat, Swizzle};
        let expression = &self.function.expressions[value];
        let operands = walk::operands(expression).into_iter();
        let mut length = operands.map(|each| self.lengths[each.index()]).max().unwrap_or(0);
        if let Load { pointer } = *expression {
            length = length.max(self.length(self.variable(pointer)));
        } else if !matches!(
            expression,
            AccessIndex { .. } | Compose { .. } | Splat { .. } | Swizzle { .. }
        ) {
            length += 1;
        }
        self.lengths[value.index()] = length;
        self.extend(None, length);
    }

    fn call(
        &mut self,
        callee: Lengths,
        uses: &FunctionInfo,
        arguments: &[Value],
        result: Option<Value>,
    ) {
        let globals = |usage: GlobalUse| {
            let all = self.module.global_variables.range_from(0);
            let used = all.filter(|global| uses[*global].intersects(usage));
            let pointers = arguments.iter().map(|each| self.variable(*each));
            used.map(|global| self.global(global)).chain(pointers).collect::<Vec<_>>()
        };
        let (read, written) = (globals(GlobalUse::READ), globals(GlobalUse::WRITE));
        let values = arguments.iter().map(|each| self.lengths[each.index()]).max().unwrap_or(0);
        let variables = read.into_iter().map(|each| self.length(each)).max().unwrap_or(0);
        let length = (values + callee.longest).max(variables + callee.from_variables);
        written.into_iter().chain([None]).for_each(|variable| self.extend(variable, length));
        result.into_iter().for_each(|result| self.lengths[result.index()] = length);
    }
}
