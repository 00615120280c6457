//! Replaces expressions with calls to helpers that are written in WGSL.
//!
//! An expression may only refer to earlier ones, so nothing can be inserted before it. A call's
//! result refers to none: it takes the old expression's place, and no handle moves.

use std::collections::HashMap;

use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Arena, Block, Expression, Function, GlobalVariable, Handle, Module, Range, Span, Statement,
    Type, TypeInner, UniqueArena,
};

use super::{Unsupported, untranslatable, walk};

/// A module whose one function becomes part of the shader.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Helper {
    pub wgsl: String,
    /// Stands for the helper's result type, which may then be an array or a struct.
    pub result: Option<Handle<Type>>,
    /// Stands for the helper's one global variable.
    pub global: Option<Handle<GlobalVariable>>,
}

pub struct Call {
    pub helper: Helper,
    pub arguments: Vec<Handle<Expression>>,
}

impl Call {
    pub fn new(wgsl: String, arguments: Vec<Handle<Expression>>) -> Self {
        Self { helper: Helper { wgsl, ..Helper::default() }, arguments }
    }
}

/// An expression that may be replaced.
pub struct Site<'a> {
    pub handle: Handle<Expression>,
    /// What is appended here is evaluated just before the call.
    pub expressions: &'a mut Arena<Expression>,
    pub types: &'a UniqueArena<Type>,
    pub globals: &'a Arena<GlobalVariable>,
    info: &'a FunctionInfo,
}

impl<'a> Site<'a> {
    pub fn expression(&self) -> &Expression {
        &self.expressions[self.handle]
    }

    /// The type that an expression had in the WGSL.
    pub fn resolve(&self, expression: Handle<Expression>) -> &'a TypeResolution {
        &self.info[expression].ty
    }

    pub fn type_of(&self, expression: Handle<Expression>) -> &'a TypeInner {
        self.resolve(expression).inner_with(self.types)
    }
}

/// The WGSL for a scalar, vector or matrix type.
pub fn spell(ty: &TypeInner) -> String {
    let scalar = match ty.scalar_kind() {
        Some(naga::ScalarKind::Sint) => "i32",
        Some(naga::ScalarKind::Uint) => "u32",
        Some(naga::ScalarKind::Bool) => "bool",
        _ => "f32",
    };
    if let TypeInner::Matrix { columns, rows, .. } = *ty {
        return format!("mat{}x{}f", columns as u8, rows as u8);
    }
    ty.components().map_or(scalar.to_owned(), |size| format!("vec{size}<{scalar}>"))
}

/// The statements that take an expression's place.
type Replacements = HashMap<Handle<Expression>, (Range<Expression>, Statement)>;

/// Offers every expression to `choose`. `info` describes the functions as they are.
pub fn substitute(
    module: &mut Module,
    info: &ModuleInfo,
    mut choose: impl FnMut(&mut Site<'_>) -> Result<Option<Call>, Unsupported>,
) -> Result<(), Unsupported> {
    let Module { types, global_variables: globals, functions, entry_points, .. } = module;
    // A helper must precede its callers, so the functions move to a new arena.
    let mut old = functions.take();
    let mut moved = Vec::new();
    let mut helpers = HashMap::new();
    let callees = old.iter_mut().map(|(handle, function)| (function, &info[handle], true));
    let entry = (&mut entry_points[0].function, info.get_entry_point(0), false);

    for (function, info, is_callee) in callees.chain([entry]) {
        let Function { expressions, named_expressions, body, .. } = function;
        // Names on pointers and textures would keep variables alive that no call uses any more.
        named_expressions.retain(|handle, _| {
            !expressions[*handle].needs_pre_emit()
                && info[*handle].ty.inner_with(types).pointer_space().is_none()
        });
        let mut replacements = Replacements::new();
        for handle in expressions.range_from(0) {
            if let Expression::CallResult(callee) = &mut expressions[handle] {
                *callee = moved[callee.index()];
            }
            let length = expressions.len();
            let site = &mut Site { handle, expressions, types, globals, info };
            let Some(Call { helper, arguments }) = choose(site)? else { continue };
            let function = match helpers.get(&helper) {
                Some(known) => *known,
                None => functions.append(import(&helper, types)?, Span::UNDEFINED),
            };
            helpers.insert(helper, function);
            expressions[handle] = Expression::CallResult(function);
            let call = Statement::Call { function, arguments, result: Some(handle) };
            replacements.insert(handle, (expressions.range_from(length), call));
        }
        splice(body, &mut replacements, &moved);
        if is_callee {
            moved.push(functions.append(std::mem::take(function), Span::UNDEFINED));
        }
    }
    Ok(())
}

fn splice(block: &mut Block, replacements: &mut Replacements, moved: &[Handle<Function>]) {
    let mut spliced = Vec::with_capacity(block.len());
    for (mut statement, _) in std::mem::take(block).span_into_iter() {
        if let Statement::Emit(range) = statement {
            for handle in range {
                match replacements.remove(&handle) {
                    Some((appended, call)) => spliced.extend([Statement::Emit(appended), call]),
                    None => spliced.push(Statement::Emit(Range::new_from_bounds(handle, handle))),
                }
            }
            continue;
        } else if let Statement::Call { function, .. } = &mut statement {
            *function = moved[function.index()];
        }
        walk::blocks(&mut statement).into_iter().for_each(|each| splice(each, replacements, moved));
        spliced.push(statement);
    }
    *block = Block::from_vec(spliced);
}

fn import(helper: &Helper, types: &mut UniqueArena<Type>) -> Result<Function, Unsupported> {
    let mut source = naga::front::wgsl::parse_str(&helper.wgsl).map_err(untranslatable)?;
    let mut function = source.functions.take().into_inner().remove(0);
    let result = function.result.as_ref().map(|result| result.ty);
    let mut adopt = |ty: &mut Handle<Type>| {
        *ty = helper.result.filter(|_| Some(*ty) == result).unwrap_or_else(|| {
            let inner = source.types[*ty].inner.clone();
            types.insert(Type { name: None, inner }, Span::UNDEFINED)
        });
    };
    function.arguments.iter_mut().for_each(|argument| adopt(&mut argument.ty));
    function.result.iter_mut().for_each(|result| adopt(&mut result.ty));
    function.local_variables.iter_mut().for_each(|(_, local)| adopt(&mut local.ty));
    for (_, expression) in function.expressions.iter_mut() {
        if let Expression::Compose { ty, .. }
        | Expression::ZeroValue(ty)
        | Expression::Bitcast { ty, .. } = expression
        {
            adopt(ty);
        } else if let Expression::GlobalVariable(global) = expression {
            *global = helper.global.unwrap_or(*global);
        }
    }
    Ok(function)
}
