//! How routes reach the host's buffer: within the driver's limits, and after the right barriers.

use harness::Via;
use harness::spy::{self, Access};
use stencilblit::glow::{self, HasContext};
use stencilblit::*;

use crate::broken_drivers::unmeasured;
use crate::faults::{PACKED, Watched, each_job};

/// The spy refuses any range that is past the limit or the end of the buffer.
#[test]
fn a_range_past_the_drivers_limit_goes_in_pieces() {
    let mut watched = Watched::new(unmeasured(), |spy| {
        spy.limits.push((glow::MAX_SHADER_STORAGE_BLOCK_SIZE, 2048))
    });
    let depth = TextureDescription::new(Target::D2Array, DepthStencilFormat::Depth16Unorm, [1; 3]);
    for operation in Operation::ALL.into_iter().filter(|&each| each != Operation::CopyTexture) {
        let description = if operation.aspect() == Aspect::Stencil { PACKED } else { depth };
        // In the second, the buffer's last word holds several rows.
        for (size, via) in
            [[150, 41, 2], [1, 1, 5]].into_iter().flat_map(|size| Via::BOTH.map(|via| (size, via)))
        {
            let mut job = watched.job(operation, TextureDescription { size, ..description }, via);
            job.run(&watched.gl, &mut watched.blitter).unwrap();
            watched.verify(&mut job, true);
        }
    }
    watched.destroy();
}

/// The host has written its buffer in a shader, and has issued only the barrier for a pixel transfer.
#[test]
fn any_other_use_of_the_hosts_buffer_follows_our_own_barrier() {
    let mut uses = 0;
    each_job(&Options::default(), PACKED.size, |watched, job, _| {
        let Some(glow::NativeBuffer(host)) = job.buffer else { return };
        let version = watched.gl.version();
        let shaders_write =
            (version.major, version.minor) >= if version.is_embedded { (3, 1) } else { (4, 2) };
        let accesses = spy::accesses(|| job.run(&watched.gl, &mut watched.blitter).unwrap());
        let mut ordered = if shaders_write { glow::PIXEL_BUFFER_BARRIER_BIT } else { u32::MAX };
        let mut has_written = false;
        for access in accesses {
            match access {
                Access::Barrier(bits) => ordered |= bits,
                Access::Dispatch => (ordered, has_written) = (0, true),
                Access::Buffer(name, needs) if name == host.get() => {
                    assert!(ordered & needs != 0, "no barrier {needs:#x}");
                    uses += 1;
                }
                Access::Buffer(..) | Access::Image(_) => {}
            }
        }
        assert!(!has_written || ordered == glow::ALL_BARRIER_BITS, "the host would need a barrier");
    });
    assert!(uses > 0);
}
