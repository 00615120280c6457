//! What the commands of one sequence choose from. Each sequence keeps to a few formats and sizes, so
//! that its textures fit each other, and so that the driver compiles few shaders for it.

use fastrand::Rng;
use stencilblit::pipeline::TextureViewDimension::{Cube, CubeArray, D2, D2Array, D3};
use stencilblit::pipeline::{ColorFormat, TextureDescriptor, TextureFormat, TextureUsages};
use stencilblit::{DepthStencilFormat, Storage};

use super::abilities::Abilities;
use super::commands::Style;
use super::texture::{Image, Texture, twin};

pub struct Plan {
    pub random: Rng,
    pub abilities: Abilities,
    /// Those that are alive at this point of the sequence.
    pub textures: Vec<Texture>,
    pub styles: [Style; 2],
    /// Every texture has a mip of this size.
    area: [u32; 2],
    next_id: u32,
}

impl Plan {
    pub fn new(seed: u32, abilities: Abilities) -> Self {
        use ColorFormat::{Bgra8Unorm, R8Unorm, Rgba8Unorm, Rgba16Float};
        let mut random = Rng::with_seed(seed.into());
        let width = random.u32(1..=9);
        let area = [width, if random.u8(..3) > 0 { width } else { random.u32(1..=9) }];
        let styles = [(); 2].map(|()| Style::any(&mut random));
        let mut plan = Self { random, abilities, textures: Vec::new(), styles, area, next_id: 0 };

        // These go by the seed, so that even a short run has each.
        let tests = DepthStencilFormat::ALL[seed as usize % DepthStencilFormat::ALL.len()];
        let floats = if abilities.host_reads_floats { Rgba16Float } else { Rgba8Unorm };
        let colors = [Rgba8Unorm, Bgra8Unorm, floats, Rgba8Unorm, R8Unorm][seed as usize % 5];
        let has_samples = abilities.has_four_samples && seed % 7 < 4;

        // Otherwise the device would create a texture in another storage than the host does.
        let exists = |each: &Storage| match each {
            Storage::Stencil8 => abilities.has_stencil_textures,
            Storage::Depth24 => !abilities.may_be_angle,
            _ => true,
        };
        let storage = plan.pick(Storage::choices(tests).iter().copied().filter(exists)).unwrap();
        let (tests, drawn) = (TextureFormat::DepthStencil(tests, storage), Rgba8Unorm.into());
        let sampled = if plan.can_attach(colors) { colors.into() } else { drawn };
        let mut wanted = vec![(colors.into(), 1), (colors.into(), 1), (drawn, 1), (tests, 1)];
        match has_samples {
            true => {
                wanted.extend([(sampled, 4), (tests, 4), ([sampled, tests][seed as usize % 2], 4)])
            }
            false => wanted.push((tests, 1)),
        }
        plan.textures =
            wanted.into_iter().map(|(format, samples)| plan.texture(format, samples)).collect();
        plan
    }

    /// A new texture in `format`, or in the one that differs from it in `-srgb`.
    pub fn texture(&mut self, format: TextureFormat, samples: u32) -> Texture {
        let mut descriptor = TextureDescriptor {
            samples,
            ..TextureDescriptor::new(
                format,
                [self.area[0], self.area[1], 1],
                TextureUsages::all() - TextureUsages::STORAGE_BINDING,
            )
        };
        if let TextureFormat::Color(own) = format
            && let Some(other) = twin(own)
        {
            let [own, other] = if self.one_in(3) { [other, own] } else { [own, other] };
            (descriptor.format, descriptor.view_format) = (own.into(), Some(other));
        }
        if samples == 1 {
            self.shape(&mut descriptor);
        } else if !self.abilities.has_es31 || self.one_in(3) {
            descriptor.usage -= TextureUsages::TEXTURE_BINDING;
        }
        self.next_id += 1;
        Texture { id: self.next_id, descriptor, is_mutable: samples == 1 && self.one_in(3) }
    }

    fn shape(&mut self, descriptor: &mut TextureDescriptor) {
        let is_color = matches!(descriptor.format, TextureFormat::Color(_));
        let (is_square, shift) = (self.area[0] == self.area[1], self.random.u32(..2));
        let kinds = [
            (D2, 1, true),
            (D2, 1, true),
            (D2Array, self.random.u32(1..=3), true),
            (D2Array, if is_square { self.random.u32(6..=7) } else { 2 }, true),
            (Cube, 6, is_square),
            (CubeArray, 6 * self.random.u32(1..=2), is_square && self.abilities.has_cube_arrays),
            (D3, self.random.u32(1..=5), is_color),
        ];
        let (dimension, layers, _) = self.pick(kinds.into_iter().filter(|kind| kind.2)).unwrap();
        let odd = self.random.u32(..=shift);
        let [width, height] = self.area.map(|side| (side << shift) + odd);
        let most = (width.max(height).ilog2() + 1).min(if layers > 3 { 2 } else { 3 });
        (descriptor.dimension, descriptor.size) = (dimension, [width, height, layers]);
        descriptor.mips = self.random.u32(shift + 1..=most);
    }

    pub fn can_attach(&self, format: ColorFormat) -> bool {
        format != ColorFormat::Rgba16Float || self.abilities.attaches_floats
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    /// Whether to go on with something. What `may_be_refused` is tried only now and then.
    pub fn dares(&mut self, may_be_refused: bool) -> bool {
        !may_be_refused || self.one_in(6)
    }

    pub fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        self.random.choice(Vec::from_iter(choices))
    }

    pub fn any_texture(&mut self, suits: impl Fn(Texture) -> bool) -> Option<Texture> {
        self.pick(self.textures.clone().into_iter().filter(|each| suits(*each)))
    }

    /// Each texture is as likely as another, however many images it has.
    pub fn any_image(&mut self, suits: impl Fn(Image) -> bool) -> Option<Image> {
        let texture = self.any_texture(|texture| texture.images().any(&suits))?;
        self.pick(texture.images().filter(|each| suits(*each)))
    }

    /// An extent that fits within each of `sizes`.
    pub fn any_extent(&mut self, sizes: &[[u32; 3]]) -> [u32; 3] {
        let most = [0, 1, 2].map(|axis| sizes.iter().map(|size| size[axis]).min().unwrap());
        most.map(|most| if self.random.bool() { most } else { self.random.u32(1..=most) })
    }

    pub fn any_origin(&mut self, size: [u32; 3], extent: [u32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.random.u32(..=size[axis] - extent[axis]))
    }
}
