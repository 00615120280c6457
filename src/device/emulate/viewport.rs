//! The viewport and scissor that GL gets for WebGPU's. There is no GL here.
//!
//! Where GL's viewport must be another rectangle than WebGPU's, the vertex shader moves each position
//! to make up for that: see `shader::translate::entry::position`.

/// What a pass has been told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// x, y, width and height.
    pub viewport: [f32; 4],
    pub depths: [f32; 2],
    pub scissor: Option<[u32; 4]>,
}

/// What GL and the vertex shader are told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fitted {
    pub viewport: [f32; 4],
    pub scissor: Option<[u32; 4]>,
    pub fit: [f32; 4],
}

impl Bounds {
    /// `has_fractions` says whether GL's viewport can lie between pixels. With `scissors_by_viewport`,
    /// the viewport is cut down to the scissor, whose own edges cannot be trusted.
    pub fn fitted(self, has_fractions: bool, scissors_by_viewport: bool) -> Fitted {
        let cut = self.scissor.filter(|_| scissors_by_viewport);
        let [horizontal, vertical] = [0, 1].map(|axis| {
            let (start, length) = (self.viewport[axis], self.viewport[axis + 2]);
            // The pixels whose centres lie inside.
            let snap = |edge: f32| if has_fractions { edge } else { (edge - 0.5).ceil() };
            let (mut low, mut high) = (snap(start), snap(start + length));
            if let Some(cut) = cut {
                low = low.max(cut[axis] as f32);
                high = high.min((cut[axis] + cut[axis + 2]) as f32).max(low);
            }
            let is_same = (low, high) == (start, start + length);
            let own = if is_same { length } else { high - low };
            let fit = [length - own, 2.0 * (start - low) + length - own].map(|each| each / own);
            (low, own, if own > 0.0 { fit } else { [0.0; 2] })
        });
        let ((x, width, across), (y, height, down)) = (horizontal, vertical);
        // GL would still draw points and lines in a viewport with no area.
        let scissor = if width * height > 0.0 { self.scissor } else { Some([0; 4]) };
        // Rows count downward, and clip space upward.
        Fitted {
            viewport: [x, y, width, height],
            scissor,
            fit: [across[0], down[0], across[1], 0.0 - down[1]],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_lands_where_webgpu_puts_it() {
        let random = &mut fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let viewport = [-9.0, -9.0, 20.0, 20.0].map(|least| least + random.f32() * 30.0);
            let scissor = Some([(); 4].map(|()| random.u32(..30)));
            let fitted =
                Bounds { viewport, depths: [0.0, 1.0], scissor }.fitted(false, random.bool());
            assert_eq!(fitted.viewport.map(f32::fract), [0.0; 4]);
            if fitted.scissor != scissor {
                assert!(fitted.viewport[2..].contains(&0.0));
                continue;
            }
            for (axis, sign) in [(0, 1.0), (1, -1.0)] {
                let pixel =
                    |of: [f32; 4], clip: f32| of[axis] + (sign * clip + 1.0) / 2.0 * of[axis + 2];
                let clip = random.f32() * 2.0 - 1.0;
                let moved = clip + clip * fitted.fit[axis] + fitted.fit[axis + 2];
                assert!((pixel(fitted.viewport, moved) - pixel(viewport, clip)).abs() < 1e-3);
            }
        }
    }

    #[test]
    fn a_whole_viewport_moves_nothing() {
        let bounds = Bounds { viewport: [-3.0, 1.0, 7.0, 9.0], depths: [0.0, 1.0], scissor: None };
        assert_eq!(bounds.fitted(false, true).fit.map(f32::to_bits), [0; 4]);
    }
}
