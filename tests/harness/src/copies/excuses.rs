//! The routes and copies that the drivers under test are known to get wrong, so that the blitter's
//! checks refuse them.

use stencilblit::{Capabilities, Route, Storage, TextureCopy};

pub fn is_mesa_software(capabilities: &Capabilities) -> bool {
    ["llvmpipe", "softpipe"].iter().any(|name| capabilities.driver().starts_with(name))
}

pub fn is_direct3d(capabilities: &Capabilities) -> bool {
    capabilities.driver().contains("Direct3D11")
}

/// Whether Direct3D is DXVK, which rounds 24-bit depth whenever that passes through the CPU.
pub fn is_dxvk(capabilities: &Capabilities) -> bool {
    is_direct3d(capabilities) && capabilities.driver().contains("llvmpipe")
}

/// Whether no texture copy of `storage` is exact. The capabilities name it for no format there.
pub fn has_no_copy(capabilities: &Capabilities, storage: Storage) -> bool {
    storage == Storage::Depth24 && is_direct3d(capabilities)
}

/// Whether the driver lists the features for a route, and is known to refuse or garble it.
pub fn may_fail(capabilities: &Capabilities, route: Route, storage: Storage) -> bool {
    let (angle, direct3d) = (capabilities.driver().contains("ANGLE"), is_direct3d(capabilities));
    match (route, storage) {
        // softpipe does not round the depth that a shader writes.
        (Route::DepthDraw | Route::DirectDepthDraw, _) => {
            capabilities.driver().starts_with("softpipe")
        }
        _ if is_mesa_software(capabilities) => false,
        (Route::StencilBlit, _) => true,
        (Route::StencilReadPixels | Route::DepthReadPixels, Storage::Depth32FStencil8) => angle,
        _ if has_no_copy(capabilities, storage) => true,
        (Route::DepthUpload | Route::StencilUpload, _) => direct3d,
        (Route::PackedBlit, Storage::Depth24Stencil8) => is_dxvk(capabilities),
        _ => false,
    }
}

/// Whether DXVK's rounding spoils `copy` on `storage`. ANGLE moves anything but whole layers with both
/// aspects through the CPU. WebGPU has no such copy.
pub fn is_rounded(capabilities: &Capabilities, storage: Storage, copy: &TextureCopy) -> bool {
    is_dxvk(capabilities) && storage == Storage::Depth24Stencil8 && copy.check_webgpu().is_err()
}
