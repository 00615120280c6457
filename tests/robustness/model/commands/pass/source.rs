//! A view that a draw reads: how it is made up, its WGSL, and what that WGSL gives.

use std::ops::Range;

use stencilblit::pipeline::TextureViewDimension::{self, Cube, CubeArray, D2, D2Array, D3};
use stencilblit::pipeline::{ColorFormat, TextureFormat, TextureUsages, TextureViewDescriptor};
use stencilblit::{Aspect, Storage};

use super::Pass;
use crate::model::abilities::Abilities;
use crate::model::bounds::Bounds;
use crate::model::plan::Plan;
use crate::model::texture::{self, Image, Texel, Texture};
use crate::model::world::World;

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub texture: Texture,
    pub dimension: TextureViewDimension,
    pub format: Option<ColorFormat>,
    pub aspect: Aspect,
    pub mips: Range<u32>,
    pub layers: Range<u32>,
    /// The one that is read, counted from the view's first.
    level: u32,
}

impl Source {
    /// Two views of one WGSL type, since each pair of types is a program, or of two aspects.
    pub fn any_pair(plan: &mut Plan, pass: &Pass) -> Option<[Self; 2]> {
        let used: Vec<_> =
            pass.attached().chain(pass.resolve_targets()).map(|each| each.texture).collect();
        let any = |plan: &mut Plan, likely: &[Texture]| {
            let is_likely = plan.random.bool();
            let is_bindable =
                |each: Texture| each.descriptor.usage.contains(TextureUsages::TEXTURE_BINDING);
            let texture = plan
                .any_texture(|each| is_bindable(each) && (likely.contains(&each) || !is_likely))?;
            Some(Self::any(plan, texture)).filter(|source| !source.is_written_by(pass))
        };
        let first = (0..8).find_map(|_| any(plan, &used))?;
        let suits = |second: &Self| {
            second.wgsl_type() == first.wgsl_type()
                || (second.texture == first.texture && second.aspect != first.aspect)
        };
        let second = (0..16).find_map(|_| any(plan, &[first.texture]).filter(suits));
        Some([first.clone(), second.unwrap_or(first)])
    }

    fn any(plan: &mut Plan, texture: Texture) -> Self {
        let ([width, height, layers], own) =
            (texture.descriptor.size, texture.descriptor.dimension);
        let aspect = plan.pick(texture.aspects()).unwrap_or(Aspect::All);
        // WGSL cannot sample integers, nor load from a cube.
        let has_cube = width == height && layers >= 6 && aspect != Aspect::Stencil;
        let dimensions = [
            (own, aspect != Aspect::Stencil),
            (D2, true),
            (D2Array, true),
            (Cube, has_cube),
            (CubeArray, has_cube && plan.abilities.has_cube_arrays),
        ];
        let dimension = match texture.is_3d() || texture.is_multisampled() {
            true => own,
            false => plan.pick(dimensions.into_iter().filter(|each| each.1)).unwrap().0,
        };
        let count = match dimension {
            D2Array => plan.any_extent(&[[layers; 3]])[0],
            Cube => 6,
            CubeArray => 6 * plan.random.u32(1..=layers / 6),
            _ => 1,
        };
        let base = if dimension == D3 { 0 } else { plan.random.u32(..=layers - count) };
        let base_mip = plan.random.u32(..texture.descriptor.mips);
        let mips = base_mip..plan.random.u32(base_mip + 1..=texture.descriptor.mips);
        Self {
            texture,
            dimension,
            format: plan.pick(texture.view_formats()),
            aspect,
            level: plan.random.u32(..mips.end - mips.start),
            mips,
            layers: base..base + count,
        }
    }

    /// The slices of a 3D mip are one subresource.
    pub fn shows(&self, image: Image) -> bool {
        self.texture == image.texture
            && self.mips.contains(&image.mip)
            && (self.dimension == D3 || self.layers.contains(&image.layer))
    }

    fn is_written_by(&self, pass: &Pass) -> bool {
        let is_read_only = pass.tests.is_some_and(|tests| match self.aspect {
            Aspect::Depth => tests.depth.is_none(),
            Aspect::Stencil => tests.stencil.is_none(),
            Aspect::All => false,
        });
        !is_read_only
            && pass.attached().chain(pass.resolve_targets()).any(|image| self.shows(image))
    }

    pub fn changes_format(&self) -> bool {
        self.format != self.texture.color()
    }

    pub fn may_be_refused(&self, pass: &Pass, abilities: Abilities) -> bool {
        let is_packed = !matches!(
            self.texture.descriptor.format,
            TextureFormat::DepthStencil(_, Storage::Stencil8)
        );
        let is_copied = self.changes_format() || pass.attached().any(|image| self.shows(image));
        (self.aspect == Aspect::Stencil && is_packed && !abilities.reads_stencil)
            || (self.texture.is_multisampled() && is_copied && !abilities.copies_samples)
    }

    pub fn descriptor(&self) -> TextureViewDescriptor {
        TextureViewDescriptor {
            format: self.format.map(Into::into),
            dimension: Some(self.dimension),
            aspect: self.aspect,
            base_mip: self.mips.start,
            mip_count: Some(self.mips.end - self.mips.start),
            base_layer: self.layers.start,
            layer_count: Some(self.layers.end - self.layers.start),
            ..Default::default()
        }
    }

    /// The width, height and layers of the mip that is read, and its level.
    pub fn parameters(&self) -> [u32; 4] {
        let [width, height, depth] = self.texture.mip_size(self.mips.start + self.level);
        let layers = if self.dimension == D3 { depth } else { self.layers.end - self.layers.start };
        [width, height, layers, self.level]
    }

    fn is_cube(&self) -> bool {
        matches!(self.dimension, Cube | CubeArray)
    }

    pub fn wgsl_type(&self) -> String {
        let shape = match self.dimension {
            _ if self.texture.is_multisampled() => "multisampled_2d",
            D2Array => "2d_array",
            Cube => "cube",
            CubeArray => "cube_array",
            D3 => "3d",
            _ => "2d",
        };
        match self.aspect {
            Aspect::All => format!("texture_{shape}<f32>"),
            Aspect::Depth => format!("texture_depth_{shape}"),
            Aspect::Stencil => format!("texture_{shape}<u32>"),
        }
    }

    /// Whether it is read through a sampler. Cubes have no `textureLoad`, and of the other views,
    /// the second of a pair is sampled if it can be.
    pub fn is_sampled(&self, index: usize) -> bool {
        self.is_cube()
            || (index == 1 && self.aspect != Aspect::Stencil && !self.texture.is_multisampled())
    }

    /// The `vec4f` in the texture `t{index}` at `at`. `view` holds the [parameters](Self::parameters).
    pub fn wgsl_read(&self, index: usize) -> String {
        let read = match (self.is_sampled(index), self.dimension) {
            (false, D2) => format!("textureLoad(t{index}, at.xy, view.w)"),
            (false, D3) => format!("textureLoad(t{index}, at, view.w)"),
            (false, _) => format!("textureLoad(t{index}, at.xy, at.z, view.w)"),
            (true, dimension) => {
                let place = match dimension {
                    D2Array => "centre.xy, at.z",
                    Cube => "direction(centre.xy, at.z)",
                    CubeArray => "direction(centre.xy, at.z % 6), at.z / 6",
                    D3 => "centre",
                    _ => "centre.xy",
                };
                let level = if self.aspect == Aspect::Depth { "view.w" } else { "f32(view.w)" };
                format!("textureSampleLevel(t{index}, nearest, {place}, {level})")
            }
        };
        match self.aspect {
            Aspect::All => read,
            Aspect::Depth => format!("vec4({read})"),
            Aspect::Stencil => format!("vec4(f32({read}.x) / 255)"),
        }
    }

    /// What the shader gets at a pixel of the pass. No one knows which sample has the index 0.
    pub fn read(&self, world: &World<'_>, [x, y]: [u32; 2]) -> Texel {
        let [width, height, layers, level] = self.parameters();
        let image =
            self.texture.image(self.mips.start + level, self.layers.start + (x / 2 + y) % layers);
        let (samples, channels) =
            (world.contents(image).at([x % width, y % height]), self.texture.channels(self.aspect));
        let stored =
            |channel: usize| samples.iter().map(|each| each[channel]).reduce(Bounds::hull).unwrap();
        std::array::from_fn(|channel| match self.format {
            None => stored(channels.start),
            Some(format) if channels.contains(&channel) => {
                texture::load(format, channel, stored(channel))
            }
            Some(_) => Bounds::exactly(if channel == 3 { 255.0 } else { 0.0 }),
        })
    }
}
