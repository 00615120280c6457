//! The copies on GL.
//!
//! A [`Blitter`] has `select` settle the route of each kind of copy, which is a `job`, and keeps the
//! verdicts in its [`Capabilities`]. A [`Batch`] looks each copy up there and runs it. The `routes`
//! issue their commands through `record`. Imports point down that list and never back up.

mod batch;
mod capabilities;
mod choice;
mod error;
mod handles;
mod job;
mod object;
mod options;
mod record;
mod route;
mod routes;
mod select;
mod support;

pub use batch::Batch;
pub use capabilities::{Capabilities, DescribedCopy};
pub use error::{Error, ErrorKind, Unsupported};
pub use handles::{Sink, Source};
pub use object::Blitter;
pub use options::Options;
pub use route::{Operation, Route};
pub use select::{Survey, Trial};
pub use support::Support;
