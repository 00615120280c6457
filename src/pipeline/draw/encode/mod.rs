//! The plain `encoder` with its `draws`, and the render `pass` that adds `attachments` to it.

mod attachments;
mod draws;
mod encoder;
mod pass;

pub use encoder::Encoder;
pub use pass::RenderPassEncoder;
