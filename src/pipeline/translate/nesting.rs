//! How deeply branches nest once a driver has inlined the calls and removed the early returns.

use naga::{Block, Module, Statement};

use super::walk;

pub fn depth(module: &mut Module) -> usize {
    let mut depths = Vec::new();
    for function in walk::functions(module) {
        depths.push(block_depth(&mut function.body, &depths).0);
    }
    depths.pop().unwrap_or(0)
}

/// Also tells whether control can leave the block early.
fn block_depth(block: &mut Block, functions: &[usize]) -> (usize, bool) {
    let (mut deepest, mut exits) = (0, 0);
    for statement in block.iter_mut() {
        let mut depth = if let Statement::Call { function, .. } = *statement {
            functions[function.index()]
        } else {
            0
        };
        let mut leaves = matches!(statement, Statement::Return { .. } | Statement::Continue);
        let level = usize::from(!matches!(statement, Statement::Block(_)));
        for inner in walk::blocks(statement) {
            let (inner_depth, inner_leaves) = block_depth(inner, functions);
            (depth, leaves) = (depth.max(inner_depth + level), leaves || inner_leaves);
        }
        deepest = deepest.max(exits + depth);
        // All that follows an early exit becomes its `else`.
        exits += usize::from(leaves);
    }
    (deepest, exits > 0)
}
