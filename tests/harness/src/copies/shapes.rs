//! Fits a wanted size to each target, and runs a linear copy in either direction.

use stencilblit::{Operation, Options, Storage, Target, TextureDescription};

use crate::{Rig, Span, Subject, Via, each_route};

pub const LINEAR: [Operation; 4] =
    [Operation::WriteStencil, Operation::WriteDepth, Operation::ReadStencil, Operation::ReadDepth];

/// Runs `test` for every route and storage format of the four linear operations.
pub fn each_linear(options: &Options, mut test: impl FnMut(&mut Rig, Operation, Storage)) {
    for operation in LINEAR {
        each_route(operation, options, |rig, storage| test(rig, operation, storage));
    }
}

/// The smallest texture of `target` whose last mip, `mip`, holds `extent`, if the target has one.
pub fn holding(
    target: Target,
    storage: Storage,
    mip: u32,
    [width, height, layers]: [u32; 3],
) -> Option<TextureDescription> {
    let (width, height) = (width << mip, height << mip);
    let side = width.max(height);
    let size = match target {
        Target::Renderbuffer if mip > 0 => return None,
        Target::D2 | Target::Renderbuffer if layers == 1 => [width, height, 1],
        Target::D2Array => [width, height, layers],
        Target::Cube if layers <= 6 => [side, side, 6],
        Target::CubeArray => [side, side, layers.next_multiple_of(6)],
        _ => return None,
    };
    Some(TextureDescription {
        mips: mip + 1,
        ..TextureDescription::new(target, storage.format(), size)
    })
}

/// The simplest texture that holds `extent`. Where the driver has no stencil-only textures,
/// `stencil8` goes in a renderbuffer if that can hold it, and otherwise in `DEPTH24_STENCIL8`.
pub fn plain(rig: &Rig, storage: Storage, mip: u32, extent: [u32; 3]) -> TextureDescription {
    let natural =
        rig.targets(storage).into_iter().find_map(|target| holding(target, storage, mip, extent));
    natural.unwrap_or_else(|| TextureDescription {
        format: storage.format(),
        ..plain(rig, Storage::Depth24Stencil8, mip, extent)
    })
}

/// Runs the copy, and checks all that it could have changed.
pub fn run(rig: &mut Rig, operation: Operation, subject: &mut Subject, span: &Span, via: Via) {
    if matches!(operation, Operation::WriteStencil | Operation::WriteDepth) {
        rig.write(subject, span, via);
        rig.verify(subject);
    } else {
        rig.read(subject, span, via);
    }
}

pub fn run_both(rig: &mut Rig, operation: Operation, subject: &mut Subject, span: &Span) {
    Via::BOTH.into_iter().for_each(|via| run(rig, operation, subject, span, via));
}
