//! The one encoder. `encoder` takes note of commands, `draws` checks each draw, and `send`, `indices`,
//! `views`, `fetched` and `attachments` bring GL up to date for it. `pass` is its face in a render pass,
//! and `compute` in a compute pass, whose commands `dispatches` checks and sends.

mod attachments;
mod compute;
mod dispatches;
mod draws;
mod encoder;
mod fetched;
mod indices;
mod pass;
mod scope;
mod send;
mod views;

pub use compute::ComputePassEncoder;
pub use encoder::Encoder;
pub use pass::RenderPassEncoder;
