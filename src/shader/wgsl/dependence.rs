//! Which outputs of an entry point can depend on some of its inputs, through data or through
//! control flow. Where it is unsure, it says that they can.

use naga::{AddressSpace, Binding, Block, Expression, Function, Module, Statement, TypeInner};

use super::interface;
use crate::shader::walk::{self, Value};

/// A bit for each member or component of a value that depends on the inputs. From the 64th on, all
/// share the last bit.
type Mask = u64;
const ALL: Mask = Mask::MAX;

/// The analysis repeats until nothing changes, since a loop can pass a dependence to earlier
/// statements. After this many rounds it assumes that everything depends on the inputs.
const MAX_ROUNDS: usize = 16;

#[derive(Default)]
pub struct Dependents<'a> {
    pub outputs: Vec<&'a Binding>,
    /// Whether a `discard` or a write to memory does.
    pub has_effects: bool,
}

/// What depends on the inputs that `is_source` picks.
pub fn dependents<'a>(
    module: &'a Module,
    entry: &'a Function,
    is_source: impl Fn(&Binding) -> bool,
) -> Dependents<'a> {
    let arguments = entry.arguments.iter().map(|argument| {
        let ports = (0..).zip(interface::flatten(module, &argument.binding, argument.ty));
        let mask =
            ports.filter(|(_, port)| is_source(port.0)).fold(0, |mask, (at, _)| mask | bit(at));
        Fact { mask: if argument.binding.is_some() { spread(mask) } else { mask }, place: None }
    });
    let arguments: Vec<_> = arguments.collect();
    let globals = module.global_variables.len();
    let mut analysis = Analysis {
        module,
        cells: vec![0; globals],
        next_cell: 0,
        has_grown: false,
        has_effects: false,
    };
    let settled = (0..MAX_ROUNDS).find_map(|_| {
        (analysis.next_cell, analysis.has_grown) = (globals, false);
        let result = analysis.call(entry, &arguments, 0);
        (!analysis.has_grown).then_some(result)
    });
    let is_struct = entry.result.as_ref().is_some_and(|result| result.binding.is_none());
    let result = settled.map_or(ALL, |mask| if is_struct { mask } else { spread(mask) });
    let outputs = (0..).zip(interface::outputs(module, entry));
    Dependents {
        outputs: outputs.filter(|(at, _)| result & bit(*at) != 0).map(|(_, port)| port.0).collect(),
        has_effects: analysis.has_effects || settled.is_none(),
    }
}

fn bit(index: u32) -> Mask {
    1 << index.min(Mask::BITS - 1)
}

fn spread(mask: Mask) -> Mask {
    if mask == 0 { 0 } else { ALL }
}

/// What is known of an expression.
#[derive(Clone, Copy, Default)]
struct Fact {
    /// For a pointer, this is about its indices.
    mask: Mask,
    /// For a pointer: the cell of its variable, and the members that it can point into if it does not
    /// point at the whole.
    place: Option<(usize, Option<Mask>)>,
}

struct Analysis<'a> {
    module: &'a Module,
    /// One for each global variable. Then, in the order that they are met with every call followed:
    /// one for each local variable, and one for each function, loop and `switch`, which is set if
    /// whether control leaves it early depends on the inputs.
    cells: Vec<Mask>,
    next_cell: usize,
    has_grown: bool,
    has_effects: bool,
}

/// One call of a function.
struct Frame<'a> {
    function: &'a Function,
    facts: Vec<Fact>,
    result: Mask,
}

/// Where a block is.
#[derive(Clone, Copy)]
struct Scope {
    /// [`ALL`] if whether the block runs depends on the inputs.
    control: Mask,
    /// The cells of what `return`, `break` and `continue` leave.
    exits: [usize; 3],
}

impl<'a> Analysis<'a> {
    fn new_cells(&mut self, count: usize) -> usize {
        self.next_cell += count;
        self.cells.resize(self.cells.len().max(self.next_cell), 0);
        self.next_cell - count
    }

    fn include(&mut self, cell: usize, mask: Mask) {
        self.has_grown |= mask & !self.cells[cell] != 0;
        self.cells[cell] |= mask;
    }

    fn call(&mut self, function: &'a Function, arguments: &[Fact], control: Mask) -> Mask {
        let (exit, locals) = (self.new_cells(1), self.new_cells(function.local_variables.len()));
        let whole = |cell| Fact { mask: 0, place: Some((cell, None)) };
        let facts = function.expressions.iter().map(|(_, expression)| {
            if let Expression::FunctionArgument(index) = *expression {
                arguments[index as usize]
            } else if let Expression::LocalVariable(local) = *expression {
                whole(locals + local.index())
            } else {
                walk::global(expression).map(|global| whole(global.index())).unwrap_or_default()
            }
        });
        let mut frame = Frame { function, facts: facts.collect(), result: 0 };
        self.block(
            &mut frame,
            &function.body,
            Scope { control: control | self.cells[exit], exits: [exit; 3] },
        );
        frame.result
    }

    #[rustfmt::skip]
    fn block(&mut self, frame: &mut Frame<'a>, block: &'a Block, scope: Scope) {
        use Statement::*;
        let Scope { control, exits: [function_exit, break_exit, continue_exit] } = scope;
        for statement in block {
            let any = |frame: &Frame<'_>, value: Value| spread(frame.facts[value.index()].mask);
            match *statement {
                Emit(ref range) => range.clone().for_each(|each| frame.facts[each.index()] = self.fact(frame, each)),
                Block(ref inner) => self.block(frame, inner, scope),
                If { condition, ref accept, ref reject } => {
                    let scope = Scope { control: control | any(frame, condition), ..scope };
                    [accept, reject].into_iter().for_each(|inner| self.block(frame, inner, scope));
                }
                Switch { selector, ref cases } => {
                    let exit = self.new_cells(1);
                    let control = control | any(frame, selector) | self.cells[exit];
                    let scope = Scope { control, exits: [function_exit, exit, continue_exit] };
                    cases.iter().for_each(|case| self.block(frame, &case.body, scope));
                }
                Loop { ref body, ref continuing, break_if } => {
                    let exit = self.new_cells(1);
                    let scope = Scope { control: control | self.cells[exit], exits: [function_exit, exit, exit] };
                    [body, continuing].into_iter().for_each(|inner| self.block(frame, inner, scope));
                    self.include(exit, break_if.map_or(0, |condition| any(frame, condition)));
                }
                Break => self.include(break_exit, control),
                Continue => self.include(continue_exit, control),
                Return { value } => {
                    self.include(function_exit, control);
                    frame.result |= control | value.map_or(0, |value| frame.facts[value.index()].mask);
                }
                Call { function, ref arguments, result } => {
                    let arguments: Vec<_> = arguments.iter().map(|each| frame.facts[each.index()]).collect();
                    let mask = self.call(&self.module.functions[function], &arguments, control);
                    result.into_iter().for_each(|result| frame.facts[result.index()].mask = mask);
                }
                Store { pointer, value } => {
                    let Some((cell, part)) = frame.facts[pointer.index()].place else { continue };
                    let mask = frame.facts[value.index()].mask | any(frame, pointer) | control;
                    self.include(cell, part.map_or(mask, |part| spread(mask) & part));
                    let global = self.module.global_variables.iter().nth(cell);
                    self.has_effects |= mask != 0 && global.is_some_and(|(_, each)| each.space != AddressSpace::Private);
                }
                Kill | Atomic { .. } | ImageStore { .. } => {
                    let mut statement = statement.clone();
                    let operands = walk::parts(&mut statement).operands;
                    self.has_effects |= control != 0 || operands.iter().any(|each| any(frame, **each) != 0);
                }
                ControlBarrier(_) | MemoryBarrier(_) | WorkGroupUniformLoad { .. } | walk::statements_not_in_webgpu!() => {}
            }
        }
    }

    fn fact(&self, frame: &Frame<'_>, value: Value) -> Fact {
        let expression = &frame.function.expressions[value];
        let operands: Vec<_> =
            walk::operands(expression).iter().map(|each| frame.facts[each.index()]).collect();
        let any = spread(operands.iter().fold(0, |mask, operand| mask | operand.mask));
        let mask = match (expression, operands.first().and_then(|first| first.place)) {
            (&Expression::AccessIndex { index, .. }, Some((cell, part))) => {
                return Fact { mask: any, place: Some((cell, part.or(Some(bit(index))))) };
            }
            (Expression::Access { .. }, Some((cell, part))) => {
                return Fact { mask: any, place: Some((cell, part.or(Some(ALL)))) };
            }
            (Expression::Load { .. }, Some((cell, part))) => {
                any | part.map_or(self.cells[cell], |part| spread(self.cells[cell] & part))
            }
            (&Expression::AccessIndex { index, .. }, None) => spread(operands[0].mask & bit(index)),
            (&Expression::Compose { ty, .. }, _)
                if matches!(self.module.types[ty].inner, TypeInner::Struct { .. }) =>
            {
                (0..)
                    .zip(&operands)
                    .fold(0, |mask, (at, operand)| mask | spread(operand.mask) & bit(at))
            }
            _ => any,
        };
        Fact { mask, place: None }
    }
}
