//! Which samples a draw's primitives cover.

use stencilblit::pipeline::PrimitiveTopology::{LineList, LineStrip, TriangleStrip};

use super::Call;
use crate::model::bounds::Answer;
use crate::model::mesh::{Mesh, Vertex};

/// A driver may snap vertices to sixteenths of a pixel.
const MARGIN: f32 = 0.07;

/// The standard positions of four samples, from left to right. SwiftShader mirrors them.
const FOUR_SAMPLES: [[f32; 2]; 4] =
    [[0.125, 0.625], [0.375, 0.125], [0.625, 0.875], [0.875, 0.375]];

type Point = [f32; 2];

/// A line or a triangle in the framebuffer, with the colour of its first vertex.
pub struct Primitive {
    corners: Vec<Point>,
    pub color: [u8; 4],
}

impl Call {
    pub fn primitives(self, mesh: &Mesh, [left, top, width, height]: [f32; 4]) -> Vec<Primitive> {
        let vertex = |at: u32| match self.indices {
            Some(each) => {
                mesh.vertices
                    [usize::from(mesh.indices[(each.skipped + at) as usize] + each.base_vertex)]
            }
            None => mesh.vertices[at as usize],
        };
        let vertices: Vec<_> = (self.first..self.first + self.count).map(vertex).collect();
        let (corners, step) = match self.topology {
            LineList => (2, 2),
            LineStrip => (2, 1),
            TriangleStrip => (3, 1),
            _ => (3, 3),
        };
        let place = |Vertex { position: [x, y], .. }| {
            [left + (1.0 + x) / 2.0 * width, top + (1.0 - y) / 2.0 * height]
        };
        let primitive = |(number, vertices): (usize, &[Vertex])| {
            let mut corners: Vec<_> = vertices.iter().copied().map(place).collect();
            if self.topology == TriangleStrip && number % 2 == 1 {
                corners.swap(1, 2);
            }
            Primitive { corners, color: vertices[0].color }
        };
        vertices.windows(corners).step_by(step).enumerate().map(primitive).collect()
    }
}

impl Primitive {
    /// `sample` is `None` where a pixel has only one.
    pub fn covers(
        &self,
        pixel: [u32; 2],
        sample: Option<usize>,
        viewport: [f32; 4],
        culls_back: bool,
    ) -> Answer {
        let [x, y] = pixel.map(|side| side as f32);
        match (&self.corners[..], sample) {
            (&[from, to], _) => {
                let centre = [x + 0.5, y + 0.5];
                // Lines are clipped before they get their width.
                is_on_line([from, to], centre).min(is_in_viewport(viewport, centre, 1.0))
            }
            (corners, None) => {
                let centre = [x + 0.5, y + 0.5];
                is_in_triangle(corners, centre, culls_back)
                    .min(is_in_viewport(viewport, centre, MARGIN))
            }
            (corners, Some(sample)) => {
                let [right, down] = FOUR_SAMPLES[sample];
                let [usual, mirrored] = [down, 1.0 - down]
                    .map(|down| is_in_triangle(corners, [x + right, y + down], culls_back));
                // A driver may cut the viewport at whole pixels.
                usual.either(mirrored).min(is_in_viewport(viewport, [x + 0.5, y + 0.5], 0.49))
            }
        }
    }
}

fn is_in_viewport([left, top, width, height]: [f32; 4], [x, y]: Point, margin: f32) -> Answer {
    Answer::is_positive((x - left).min(left + width - x).min(y - top).min(top + height - y), margin)
}

/// How far `point` lies along the line, how far beside it, and how long the line is.
fn measure([from, to]: [Point; 2], point: Point) -> [f32; 3] {
    let [[dx, dy], [x, y]] = [to, point].map(|[x, y]| [x - from[0], y - from[1]]);
    let length = dx.hypot(dy);
    [(dx * x + dy * y) / length, (dy * x - dx * y) / length, length]
}

/// WebGPU allows diamonds, parallelograms and rectangles. All agree near the middle of a line, even
/// Direct3D's rectangles, which are 1.4 pixels wide.
fn is_on_line(ends: [Point; 2], point: Point) -> Answer {
    let [along, beside, length] = measure(ends, point);
    Answer::is_positive(0.52 - beside.abs(), 0.28)
        .min(Answer::is_positive(along.min(length - along), 1.0))
}

fn is_in_triangle(corners: &[Point], point: Point, culls_back: bool) -> Answer {
    let edges = [0, 1, 2].map(|at| [corners[at], corners[(at + 1) % 3]]);
    if edges.iter().any(|[from, to]| from == to) {
        return Answer::No;
    }
    // Each height is positive if the triangle is counter-clockwise.
    let heights = [0, 1, 2].map(|at| measure(edges[at], corners[(at + 2) % 3])[1]);
    let (side, least) =
        (heights[0].signum(), heights.map(f32::abs).into_iter().fold(f32::MAX, f32::min));
    let inside = edges.map(|edge| Answer::is_positive(side * measure(edge, point)[1], MARGIN));
    let is_kept =
        if culls_back { Answer::is_positive(side * least, 2.0 * MARGIN) } else { Answer::Yes };
    inside.into_iter().fold(is_kept, Answer::min)
}
