//! The plain `encoder` with its `draws` and `indices`, and the render `pass` that adds `attachments` to it.

mod attachments;
mod draws;
mod encoder;
mod indices;
mod pass;

pub use encoder::Encoder;
pub use pass::RenderPassEncoder;
