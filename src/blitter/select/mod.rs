//! Settles jobs. `ranking` puts a job's routes in order, and the first that passes `check` is
//! taken. A job that no route gets right has none.
//!
//! Each module uses only those before it: `parts`, `pattern`, `test_image`, `trials`, `clock`, `timing`,
//! `estimate`, `race`, `ranking`, `check`, `selector`, `survey`, `markdown`.

mod check;
mod clock;
pub mod estimate;
mod markdown;
mod parts;
mod pattern;
mod race;
mod ranking;
mod selector;
mod survey;
mod test_image;
mod timing;
mod trials;

pub use selector::Selector;
pub use survey::{Survey, Trial};
