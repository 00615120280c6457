//! The ways to do each copy, one file each, in tables typed by operation.

mod bit_planes;
pub mod blit;

pub mod compute;
pub mod copy_image;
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

use super::job::Job;
use super::route::{Operation, Route};
use crate::blitter::run::{CopyFn, ReadFn, WriteFn};

/// The function behind a route. In all three tables, anything but a route of that kind refuses.
///
/// `CULLS` says whether the bit planes may skip tiles, which has a check of its own.
pub fn write<const CULLS: bool>(route: Route) -> WriteFn {
    match route {
        Route::BitPlanes => bit_planes::write::<CULLS>,

        Route::DirectBitPlanes => bit_planes::write_direct::<CULLS>,
        Route::StencilExport => stencil_export::write,
        Route::PackedBlit => packed_blit::write,
        Route::StencilBlit | Route::StencilUpload | Route::DepthUpload => upload::write,
        Route::DepthDraw => depth_draws::write,
        Route::DirectDepthDraw => depth_draws::write_direct,
        _ => |_, copy, _, _| Err(Job::linear(Operation::write, copy)?.no_route().into()),
    }
}

pub fn read(route: Route) -> ReadFn {
    match route {
        Route::StencilTest => stencil_test::read,
        Route::StencilSample | Route::DepthSample => sample::read,
        Route::StencilCompute | Route::DepthCompute => compute::read,
        Route::StencilReadPixels | Route::DepthReadPixels => read_pixels::read,
        _ => |_, copy, _, _, _| Err(Job::linear(Operation::read, copy)?.no_route().into()),
    }
}

pub fn copy(route: impl Into<Option<Route>>) -> CopyFn {
    match route.into() {
        Some(Route::Blit) => blit::copy,
        Some(Route::CopyImage) => copy_image::copy,
        Some(Route::RestoringBlit) => restoring_blit::copy,
        Some(Route::ScissoredBlit) => restoring_blit::copy_scissored,
        Some(Route::DrawCopy) => depth_draws::copy,
        _ => |_, copy, _, _| Err(Job::of(copy)?.no_route().into()),
    }
}
