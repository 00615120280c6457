//! Makes up a valid pass.

use stencilblit::pipeline::PrimitiveTopology::{LineList, LineStrip, TriangleList, TriangleStrip};
use stencilblit::pipeline::{IndexFormat, LoadOp, Operations, StoreOp};

use super::{Call, Color, Draw, Indices, Pass, Shade, Source, Stored, Tests};
use crate::model::mesh::{INDEXED_VERTICES, INDICES, VERTICES};
use crate::model::plan::Plan;
use crate::model::texture::Image;

impl Pass {
    pub fn any(plan: &mut Plan) -> Option<Self> {
        let like = plan.any_image(|_| true)?;
        let fits = |image: Image| {
            image.area() == like.area()
                && image.texture.is_multisampled() == like.texture.is_multisampled()
        };
        let mut pass =
            Self { colors: [None; 2], tests: None, draws: Vec::new(), is_dropped: plan.one_in(9) };
        for (index, is_wanted) in [!plan.one_in(6), plan.one_in(3)].into_iter().enumerate() {
            pass.colors[index] = is_wanted.then(|| pass.any_color(plan, fits)).flatten();
        }
        pass.tests = plan.random.bool().then(|| Tests::any(plan, fits)).flatten();
        pass.attached().next()?;
        for _ in 0..plan.pick([0, 0, 1, 1, 2, 4])? {
            let draw = pass.any_draw(plan);
            if plan.dares(draw.may_be_refused(&pass, plan.abilities)) {
                pass.draws.push(draw);
            }
        }
        Some(pass)
    }

    fn any_color(&self, plan: &mut Plan, fits: impl Fn(Image) -> bool) -> Option<Color> {
        let taken: Vec<_> = self.attached().chain(self.resolve_targets()).collect();
        let is_free = |image: Image| image.texture.color().is_some() && !taken.contains(&image);
        // Two images of one texture are the harder case, so they come more often than by chance.
        let sibling = taken.first().filter(|_| plan.random.bool()).map(|image| image.texture);
        let is_wanted = |image: Image| {
            sibling.is_none_or(|each| each == image.texture || each.is_multisampled())
        };
        let image = plan.any_image(|each| fits(each) && is_free(each) && is_wanted(each))?;
        let format =
            plan.pick(image.texture.view_formats()).filter(|each| plan.can_attach(*each))?;
        let takes_resolve = |target: Image| {
            let texture = target.texture;
            is_free(target)
                && target.area() == image.area()
                && !(texture.is_multisampled() || texture.is_3d())
                && texture.view_formats().contains(&format)
        };
        let resolves = image.texture.is_multisampled() && !plan.one_in(4);
        let resolve = resolves.then(|| plan.any_image(takes_resolve)).flatten();
        let clear = [(); 4].map(|()| f64::from(plan.random.u8(..=10)) / 10.0);
        Some(Color { image, format, operations: any_operations(plan, clear), resolve })
    }

    fn any_draw(&self, plan: &mut Plan) -> Draw {
        let has_color = self.colors.iter().any(Option::is_some);
        let uniform = Shade::Uniform(plan.random.u32(..).to_le_bytes());
        let shade = match plan.random.u8(..6) {
            0 | 1 if has_color => Shade::Flat,
            2 | 3 if has_color => Source::any_pair(plan, self).map_or(uniform, Shade::Sampled),
            4 if has_color => Shade::Stored(Stored::any(plan)),
            _ => uniform,
        };
        let area = self.first().area();
        Draw {
            call: Call::any(plan, self.first().texture.is_multisampled()),
            shade,
            style: plan.pick(plan.styles).unwrap(),
            z: f32::from(plan.random.u8(1..20)) / 20.0,
            stencil_reference: plan.random.u8(..),
            viewport: plan.one_in(3).then(|| any_viewport(plan, area)),
            scissor: plan.one_in(3).then(|| {
                let size = [area[0], area[1], 1];
                let extent @ [width, height, _] = plan.any_extent(&[size]);
                let [x, y, _] = plan.any_origin(size, extent);
                [x, y, if plan.one_in(12) { 0 } else { width }, height]
            }),
        }
    }
}

fn any_operations<T>(plan: &mut Plan, clear: T) -> Operations<T> {
    Operations {
        load: if plan.random.bool() { LoadOp::Load } else { LoadOp::Clear(clear) },
        store: if plan.one_in(6) { StoreOp::Discard } else { StoreOp::Store },
    }
}

/// It may reach beyond the attachment, and mostly has fractions.
fn any_viewport(plan: &mut Plan, area: [u32; 2]) -> ([f32; 4], [f32; 2]) {
    let steps = if plan.one_in(3) { 1.0 } else { 10.0 };
    let mut part = |side: u32, least: f32, most: f32| {
        let share = least + plan.random.f32() * (most - least);
        (share * side as f32 * steps).round() / steps
    };
    let ([x, y], [width, height]) =
        (area.map(|side| part(side, -0.2, 0.4)), area.map(|side| part(side, 0.5, 1.3)));
    ([x, y, width, height], plan.pick([[0.0, 1.0], [0.0, 1.0], [0.5, 1.0], [0.2, 0.6]]).unwrap())
}

impl Tests {
    fn any(plan: &mut Plan, fits: impl Fn(Image) -> bool) -> Option<Self> {
        let image = plan.any_image(|each| fits(each) && each.texture.depth_stencil().is_some())?;
        let format = image.texture.depth_stencil()?;
        let (depth, stencil) = (f32::from(plan.random.u8(..=10)) / 10.0, plan.random.u32(..256));
        Some(Self {
            image,
            depth: (format.has_depth() && !plan.one_in(3)).then(|| any_operations(plan, depth)),
            stencil: (format.has_stencil() && !plan.one_in(3))
                .then(|| any_operations(plan, stencil)),
        })
    }
}

impl Call {
    /// WebGPU leaves open which samples a line covers, so only single samples get lines.
    fn any(plan: &mut Plan, is_multisampled: bool) -> Self {
        let may_have_lines = plan.abilities.places_lines && !is_multisampled;
        let topologies =
            [TriangleList, TriangleList, TriangleList, TriangleStrip, LineList, LineStrip];
        let topology = topologies[plan.random.usize(..if may_have_lines { 6 } else { 4 })];
        let count = plan.random.u32(3..=13);
        let indices = plan.random.bool().then(|| Indices {
            format: plan.pick([IndexFormat::Uint16, IndexFormat::Uint32]).unwrap(),
            skipped: plan.pick([0, 0, 1, 14]).unwrap(),
            base_vertex: plan
                .pick([0, 0, 5, u16::try_from(VERTICES).unwrap() - INDEXED_VERTICES])
                .unwrap(),
        });
        let available = indices.map_or(VERTICES, |indices| INDICES - indices.skipped);
        let first = plan.random.u32(..=available - count);
        Self { topology, first, count, indices, is_indirect: plan.one_in(6) }
    }
}
