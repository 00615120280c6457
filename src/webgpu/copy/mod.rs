//! What a copy is, and whether it is valid. Nothing here touches GL, so a layer can describe and
//! check copies on any thread while it encodes.

mod description;
mod error;
mod layout;
mod linear;
mod region;

mod texture_copy;

pub use description::{DescribesTexture, MAX_SIZE, Target, TextureDescription};

pub(crate) use description::is_valid_size;
pub use error::{InvalidCopy, WebGpuViolation};
pub use layout::Layout;
pub(crate) use layout::Rows;
pub(crate) use linear::LinearCopy;
pub use linear::{ByteRange, DataSize, ReadCopy, WriteCopy};
pub(crate) use region::Region;
pub use region::{Place, Subresources};

pub use texture_copy::TextureCopy;

use super::{Aspect, Storage};
