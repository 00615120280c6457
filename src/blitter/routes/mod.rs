//! The ways to do each copy, one file each, in tables typed by operation.

mod bit_planes;
mod blit;
mod choice;
mod copy_image;
mod depth_draws;
mod packed_blit;
mod read_pixels;
mod restoring_blit;
mod sample;
mod snapshot;
mod stage;
mod stencil_export;
mod stencil_test;
mod upload;

pub use choice::{CopyChoice, PLANES_BASE_COST, ReadChoice, WriteChoice};

use super::record::run::{CopyFn, ReadFn, WriteFn};
use super::route::Route;

/// A route, and the function that runs it.
#[derive(Clone, Copy, Debug)]
pub struct Entry<F> {
    pub route: Route,
    pub run: F,
}

impl<F> PartialEq for Entry<F> {
    fn eq(&self, other: &Self) -> bool {
        self.route == other.route
    }
}

impl<F> Eq for Entry<F> {}

pub const BIT_PLANES: Entry<WriteFn> = Entry { route: Route::BitPlanes, run: bit_planes::write };
pub const WRITES: &[Entry<WriteFn>] = &[
    BIT_PLANES,
    Entry { route: Route::MappedBitPlanes, run: bit_planes::write_mapped },
    Entry { route: Route::StencilExport, run: stencil_export::write },
    Entry { route: Route::PackedBlit, run: packed_blit::write },
    Entry { route: Route::StencilBlit, run: upload::write },
    Entry { route: Route::StencilUpload, run: upload::write },
    Entry { route: Route::DepthUpload, run: upload::write },
    Entry { route: Route::DepthDraw, run: depth_draws::write },
];

pub const DEPTH_SAMPLE: Entry<ReadFn> = Entry { route: Route::DepthSample, run: sample::read };
pub const DEPTH_READ_PIXELS: Entry<ReadFn> =
    Entry { route: Route::DepthReadPixels, run: read_pixels::read };
pub const READS: &[Entry<ReadFn>] = &[
    Entry { route: Route::StencilTest, run: stencil_test::read },
    Entry { route: Route::StencilSample, run: sample::read },
    Entry { route: Route::StencilReadPixels, run: read_pixels::read },
    DEPTH_SAMPLE,
    DEPTH_READ_PIXELS,
];

pub const BLIT: Entry<CopyFn> = Entry { route: Route::Blit, run: blit::copy };
pub const COPIES: &[Entry<CopyFn>] = &[
    BLIT,
    Entry { route: Route::CopyImage, run: copy_image::copy },
    Entry { route: Route::RestoringBlit, run: restoring_blit::copy },
    Entry { route: Route::DrawCopy, run: depth_draws::copy },
];
