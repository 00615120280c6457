//! The drivers that go by one name in the tables of routes.

/// A layer over a real GPU belongs to none of the families that were measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// llvmpipe and softpipe.
    MesaSoftware,
    /// ANGLE over SwiftShader, and zink over lavapipe.
    SoftwareVulkan,
    /// Mesa's drivers for Adreno, Mali and the Raspberry Pi.
    MesaPhone,
    Unknown,
}

impl Family {
    pub fn of(renderer: &str, version: &str) -> Self {
        let is = |prefix: &str, part: &str| renderer.starts_with(prefix) && renderer.contains(part);
        let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| is(prefix, ""));
        match version.contains("Mesa") {
            _ if is_any(&["llvmpipe", "softpipe"]) => Self::MesaSoftware,
            _ if is("ANGLE", "SwiftShader") || is("zink", "llvmpipe") => Self::SoftwareVulkan,
            true if is_any(&["FD", "Adreno", "Mali", "V3D"]) => Self::MesaPhone,
            _ => Self::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Family;

    #[test]
    fn a_vendors_driver_or_a_layer_over_a_gpu_is_not_the_one_that_was_measured() {
        let (mesa, other) = ("OpenGL ES 3.2 Mesa 25.0.7", "OpenGL ES 3.2 v1.r38p1");
        for (renderer, version, family) in [
            ("llvmpipe (LLVM 15.0.6, 256 bits)", mesa, Family::MesaSoftware),
            ("Mali-G57 (Panfrost)", mesa, Family::MesaPhone),
            ("Mali-G78", other, Family::Unknown),
            ("NVIDIA H100 80GB HBM3/PCIe/SSE2", other, Family::Unknown),
            ("zink Vulkan 1.3(NVIDIA GeForce RTX 3070)", mesa, Family::Unknown),
            ("ANGLE (NVIDIA Corporation, GeForce)", other, Family::Unknown),
            ("ANGLE (Mesa, llvmpipe (LLVM 15.0.6 256 bits))", other, Family::Unknown),
        ] {
            assert_eq!(Family::of(renderer, version), family, "{renderer}");
        }
    }
}
