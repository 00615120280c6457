//! The one encoder. `encoder` takes note of commands, `draws` checks each draw, and `send`, `indices`,
//! `views` and `attachments` bring GL up to date for it. `pass` is its face in a render pass.

mod attachments;
mod draws;
mod encoder;
mod indices;
mod pass;
mod send;
mod views;

pub use encoder::Encoder;
pub use pass::RenderPassEncoder;
