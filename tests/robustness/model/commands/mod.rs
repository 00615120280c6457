//! Every kind of command. One is plain data that a [`Plan`] makes up, and whose `Debug` is its line
//! in the report of a failure.

mod dispatches;
mod host;
mod linear_copies;
mod pass;
mod texture_copies;

use std::fmt::Debug;
use std::rc::Rc;

use anyhow::Result;
pub use host::{Create, Look};
pub use pass::{Pipelines, Style};

use super::plan::Plan;
use super::world::World;

pub trait Command: Debug {
    /// Gives the command to the crate or to GL, and does the same to the model unless it was
    /// refused. It counts itself in the tally, under the name of its [`Kind`].
    fn run(&self, world: &mut World<'_>) -> Result<()>;

    /// Versions of it with a part left out, for shrinking.
    fn simpler(&self) -> Vec<Rc<dyn Command>> {
        Vec::new()
    }
}

pub struct Kind {
    pub name: &'static str,
    /// How often it comes, beside the others.
    weight: usize,
    /// `None` if the textures that it picked do not allow one.
    any: fn(&mut Plan) -> Option<Rc<dyn Command>>,
}

macro_rules! kinds {
    ($($command:ty: $weight:literal,)+) => {
        pub const KINDS: &[Kind] = &[$(Kind {
            name: <$command>::NAME,
            weight: $weight,
            any: |plan| Some(Rc::new(<$command>::any(plan)?)),
        }),+];
    };
}

kinds! {
    pass::Pass: 22,
    dispatches::ComputePass: 4,
    texture_copies::CopyColor: 6,
    texture_copies::CopyDepthStencil: 4,
    linear_copies::Write: 4,
    linear_copies::Read: 2,
    host::Upload: 2,
    host::Replace: 3,
    host::Remesh: 1,
    host::Restock: 3,
    host::ShowLevels: 1,
    host::LeaveState: 4,
    host::Trim: 1,
}

pub fn any(plan: &mut Plan) -> Rc<dyn Command> {
    loop {
        let kinds = KINDS.iter().flat_map(|kind| std::iter::repeat_n(kind, kind.weight));
        if let Some(command) = (plan.pick(kinds).unwrap().any)(plan) {
            return command;
        }
    }
}
