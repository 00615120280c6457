//! The small images on which each kind of job is checked.

use super::parts::SMALL;
use super::test_image::{Shape, Via};
use crate::blitter::job::{Job, Surface};

/// A texture that no trial has, for texels on their way to another image.
pub fn staging(size: [u32; 2]) -> Shape {
    Shape::Flat { size, twin: 4 }
}

/// For a write or a read: two images of one shape, and the linear memory to go through.
pub fn linear(surface: Surface) -> [([Shape; 2], Via); 2] {
    let plain = [0, 1].map(|twin| Shape::plain(surface, SMALL, twin));
    let other = match surface {
        Surface::Texture => [0, 1].map(|twin| Shape::Layered { twin }),
        Surface::Renderbuffer => plain,
    };
    [(plain, Via::Bytes), (other, Via::Buffer)]
}

/// Two sources and a destination. Between textures, a higher mip and layer is at each end in turn.
pub fn texture_copy(job: Job, samples: u32) -> Vec<[Shape; 3]> {
    let samples = if job.is_multisampled { samples } else { 1 };
    let shape = |surface, twin| match surface {
        Surface::Texture if job.is_multisampled => Shape::Multisampled { samples, twin },
        Surface::Texture => Shape::Layered { twin },
        Surface::Renderbuffer => Shape::Renderbuffer { size: SMALL, samples, twin },
    };
    let ([from, to], flat) = (job.ends, |twin| Shape::Flat { size: SMALL, twin });
    match job.ends {
        [Surface::Texture, Surface::Texture] if !job.is_multisampled => {
            vec![[shape(from, 0), shape(from, 1), flat(0)], [flat(0), flat(1), shape(to, 0)]]
        }
        _ => vec![[shape(from, 0), shape(from, 1), shape(to, if from == to { 2 } else { 0 })]],
    }
}
