//! Runs copies on the driver and on a CPU model, and compares the two.

mod depth_draws;
pub mod excuses;
mod model;
mod nine_draws;
mod oracle;
mod patchwork;
mod rig;
pub mod shapes;
mod span;
mod subject;

pub use model::Model;
pub use nine_draws::NineDraws;
pub use oracle::Oracle;
pub use patchwork::patchwork;
pub use rig::{Around, Rig, each_route};
pub use span::{Span, Via};
pub use subject::{Subject, allocate};
