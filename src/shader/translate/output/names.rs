//! Replaces the user's names, which could meet a macro, one of naga's own names or WebGL's limit on
//! length. naga numbers the repeats.

use naga::{Module, PredeclaredType, TypeInner};

use super::walk;

pub fn anonymise(module: &mut Module) {
    let named = module.types.iter().filter(|(_, ty)| ty.name.is_some());
    for (handle, mut ty) in named.map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        // No WGSL name starts with a digit, so the type differs from every other. naga drops it.
        ty.name = Some(format!("0Type{}", handle.index()));
        // naga writes the members of this one result by their names in WGSL.
        let is_exchange = module.special_types.predeclared_types.iter().any(|(kind, ty)| {
            *ty == handle && matches!(kind, PredeclaredType::AtomicCompareExchangeWeakResult(_))
        });
        if let (TypeInner::Struct { members, .. }, false) = (&mut ty.inner, is_exchange) {
            members.iter_mut().for_each(|member| member.name = None);
        }
        module.types.replace(handle, ty);
    }
    module.constants.iter_mut().for_each(|(_, constant)| constant.name = Some("c".into()));
    module.global_variables.iter_mut().for_each(|(_, global)| global.name = None);
    for function in walk::functions(module) {
        function.name = None;
        function.arguments.iter_mut().for_each(|argument| argument.name = None);
        function.local_variables.iter_mut().for_each(|(_, local)| local.name = None);
        function.named_expressions.values_mut().for_each(|name| *name = "v".into());
    }
}
