//! Every copy.
//!
//! A [`Blitter`] has `select` settle the route of each kind of copy, which is a `job`, and keeps the
//! verdicts in its [`Capabilities`]. A [`Batch`] looks each copy up there and runs it. The `routes`
//! share the steps in `run`, and issue their commands through the recorder of `gl`. Imports point down
//! that list and never back up.
//!
//! All that is for depth and stencil. `color` has jobs, routes and checks of its own, on the same steps.

mod batch;
mod capabilities;
mod choice;
mod color;
mod error;

mod job;
mod lazy;
mod object;
mod options;
mod run;

mod route;
mod routes;
mod select;

pub use batch::Batch;
pub use capabilities::{Capabilities, DescribedCopy};
pub use error::{Error, ErrorKind, Unsupported};

#[cfg(feature = "pipeline")]
pub(crate) use batch::Router;
pub use lazy::{LazyBlitter, Support};
pub use object::Blitter;
pub use options::Options;
pub use route::{Operation, Route};
pub use select::{Survey, Trial};
