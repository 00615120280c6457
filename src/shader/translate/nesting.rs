//! Limits of some contexts on how deeply branches, calls and structs nest.

use naga::{Block, Module, Statement, TypeInner};

use super::{Unsupported, walk};
use crate::gl::{Compilers, IS_WEBGL, Limit};

/// A uniform block counts as one level.
pub const WEBGL_STRUCTS: Limit = Limit { name: "WebGL's limit on nested structs", value: 4 };
/// ANGLE stops at 256, which counts the entry point and the helper functions too.
const WEBGL_CALLS: Limit = Limit { name: "WebGL's limit on nested calls", value: 250 };

/// Returns how deeply branches nest.
pub fn check(module: &mut Module, compilers: Compilers) -> Result<u32, Unsupported> {
    if IS_WEBGL {
        WEBGL_STRUCTS.admit(struct_depths(module).into_iter().max().unwrap_or(0))?;
        WEBGL_CALLS.admit(call_depth(module))?;
    }
    let mut depths = Vec::new();
    for function in walk::functions(module) {
        depths
            .push(block_depth(&mut function.body, &depths, compilers.contains(Compilers::MESA)).0);
    }
    Ok(depths.pop().unwrap_or(0))
}

fn call_depth(module: &mut Module) -> u32 {
    let mut depths = Vec::<u32>::new();
    for function in walk::functions(module) {
        let mut depth = 0;
        walk::statements(&mut function.body, &mut |statement| {
            if let Statement::Call { function, .. } = *statement {
                depth = depth.max(1 + depths[function.index()]);
            }
        });
        depths.push(depth);
    }
    depths.pop().unwrap_or(0)
}

/// For each type, how many structs lie one inside the other in it.
pub fn struct_depths(module: &Module) -> Vec<u32> {
    let mut depths = Vec::<u32>::new();
    for (_, ty) in module.types.iter() {
        let mut depth = 0;
        if let TypeInner::Array { base, .. } = ty.inner {
            depth = depths[base.index()];
        } else if let TypeInner::Struct { members, .. } = &ty.inner {
            depth = 1 + members.iter().map(|member| depths[member.ty.index()]).max().unwrap_or(0);
        }
        depths.push(depth);
    }
    depths
}

/// The depth once a driver has inlined the calls and removed the early returns. Also tells whether
/// the block has a `return`. Mesa puts each case of a `switch` in the `else` of the one before.
fn block_depth(block: &mut Block, functions: &[u32], nests_cases: bool) -> (u32, bool) {
    let (mut deepest, mut exits) = (0, 0);
    for statement in block.iter_mut() {
        let mut depth = if let Statement::Call { function, .. } = *statement {
            functions[function.index()]
        } else {
            0
        };
        let mut leaves = matches!(statement, Statement::Return { .. });
        let mut level = u32::from(!matches!(statement, Statement::Block(_)));
        let nests = nests_cases && matches!(statement, Statement::Switch { .. });
        for inner in walk::blocks(statement) {
            let (inner_depth, inner_leaves) = block_depth(inner, functions, nests_cases);
            (depth, leaves) = (depth.max(inner_depth + level), leaves || inner_leaves);
            level += u32::from(nests && !inner.is_empty());
        }
        deepest = deepest.max(exits + depth);
        // All that follows an early `return` becomes its `else`.
        exits += u32::from(leaves);
    }
    (deepest, exits > 0)
}
