//! The drivers whose routes have been measured, and the routes that won on each.

use crate::blitter::route::Route;

/// Drivers whose routes have been measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Mesa's llvmpipe and softpipe.
    MesaSoftware,
    /// ANGLE over SwiftShader, and zink over lavapipe.
    VulkanSoftware,
    /// NVIDIA's own driver.
    Nvidia,
    Unmeasured,
}

impl Family {
    pub fn of(vendor: &str, renderer: &str) -> Self {
        if renderer.starts_with("llvmpipe") || renderer.starts_with("softpipe") {
            Self::MesaSoftware
        } else if (renderer.starts_with("zink") && renderer.contains("llvmpipe"))
            || (renderer.starts_with("ANGLE") && renderer.contains("SwiftShader"))
        {
            Self::VulkanSoftware
        } else if vendor == "NVIDIA Corporation" {
            Self::Nvidia
        } else {
            Self::Unmeasured
        }
    }
}

/// The routes to try, fastest first. Each operation's core ES 3.0 fallback comes after them.
pub fn preferences(family: Family) -> &'static [Route] {
    use Route::*;
    match family {
        Family::MesaSoftware => &[
            StencilUpload,
            StencilBlit,
            PackedBlit,
            StencilReadPixels,
            StencilSample,
            DepthReadPixels,
        ],
        Family::VulkanSoftware => &[
            StencilUpload,
            PackedBlit,
            StencilReadPixels,
            StencilSample,
            DepthReadPixels,
            CopyImage,
        ],
        Family::Nvidia => &[StencilUpload, MappedBitPlanes, StencilSample, CopyImage],
        Family::Unmeasured => &[StencilUpload, StencilSample, CopyImage],
    }
}

#[cfg(test)]
mod tests {
    use super::Family;

    #[test]
    fn a_layer_over_a_real_gpu_is_not_the_driver_that_was_measured() {
        for (vendor, renderer, family) in [
            ("Mesa/X.org", "llvmpipe (LLVM 15.0.6, 256 bits)", Family::MesaSoftware),
            ("NVIDIA Corporation", "NVIDIA H100 80GB HBM3/PCIe/SSE2", Family::Nvidia),
            ("Mesa", "zink Vulkan 1.3(NVIDIA GeForce RTX 3070)", Family::Unmeasured),
            (
                "Google Inc. (NVIDIA Corporation)",
                "ANGLE (NVIDIA Corporation, GeForce)",
                Family::Unmeasured,
            ),
            (
                "Google Inc. (Mesa)",
                "ANGLE (Mesa, llvmpipe (LLVM 15.0.6 256 bits))",
                Family::Unmeasured,
            ),
            ("ARM", "Mali-G78", Family::Unmeasured),
        ] {
            assert_eq!(Family::of(vendor, renderer), family, "{renderer}");
        }
    }
}
