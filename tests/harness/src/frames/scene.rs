//! What the frames draw. No GL.

use std::ops::Range;

/// The bytes from one [`Scene::quads`] entry to the next, which every driver takes as an offset.
pub const QUAD_STRIDE: u32 = 256;
/// The bytes of one that the shaders read.
pub const QUAD_SIZE: u64 = 32;
pub const CORNERS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
pub const INDICES: [u16; 6] = [0, 1, 2, 2, 1, 3];

/// The side of most images: so small that shading them costs next to nothing.
const SIDE: u32 = 32;

/// A square texture of `rgba8unorm`, or of `depth24plus`.
#[derive(Clone, Copy)]
pub struct Image {
    pub side: u32,
    pub layers: u32,
    pub mips: u32,
    pub samples: u32,
    pub is_depth: bool,
    pub has_srgb_view: bool,
}

const PLAIN: Image =
    Image { side: SIDE, layers: 1, mips: 1, samples: 1, is_depth: false, has_srgb_view: false };

/// One layer of one mip.
#[derive(Clone, Copy, Default)]
pub struct View {
    pub image: usize,
    pub mip: u32,
    pub layer: u32,
    pub is_srgb: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Pipeline {
    pub fragment: &'static str,
    pub blends: bool,
    pub tests_depth: bool,
    pub samples: u32,
    pub is_srgb: bool,
}

/// One indexed quad. A player sets its pipeline and its source's bind group where they change, and its
/// dynamic offset each time.
#[derive(Clone, Copy)]
pub struct Draw {
    pub pipeline: usize,
    /// A view.
    pub source: usize,
    pub offset: u32,
}

/// It clears its views. It discards the depth, and the colour too if that is resolved.
pub struct Pass {
    pub colour: usize,
    pub clear: [f64; 4],
    pub depth: Option<usize>,
    pub resolve: Option<usize>,
    pub draws: Vec<Draw>,
}

impl Pass {
    /// Each draw, and whether its pipeline and its source differ from those of the draw before.
    pub fn changes(&self) -> impl Iterator<Item = (&Draw, [bool; 2])> {
        let before = std::iter::once(None).chain(self.draws.iter().map(Some));
        self.draws.iter().zip(before).map(|(draw, before)| {
            let changes = |old: &Draw| [old.pipeline != draw.pipeline, old.source != draw.source];
            (draw, before.map_or([true; 2], changes))
        })
    }
}

/// Each `usize` in it is an index into one of these lists.
#[derive(Default)]
pub struct Scene {
    pub images: Vec<Image>,
    pub views: Vec<View>,
    pub pipelines: Vec<Pipeline>,
    /// The contents of the uniform buffer.
    pub quads: Vec<[f32; QUAD_STRIDE as usize / 4]>,
    pub passes: Vec<Pass>,
    /// The passes that repeat. Those before fill the sources. Those after gather every result into the
    /// last image.
    pub frame: Range<usize>,
    seed: u64,
}

impl Scene {
    /// 200 passes with one draw each, which reads what the pass before drew. Of every ten, two have
    /// depth, two draw a mip from the one above, and one resolves four samples.
    pub fn of_passes() -> Self {
        let mut scene = Self::default();
        let mut source = scene.source(PLAIN);
        let depth = scene.image(Image { is_depth: true, ..PLAIN });
        let samples = scene.image(Image { samples: 4, ..PLAIN });
        scene.begin_frame();
        for index in 0..200 {
            let above = scene.views[source];
            let result = match index % 10 {
                3 => scene.image(Image { mips: 3, ..PLAIN }),
                4 | 5 => scene.view(View { mip: above.mip + 1, ..above }),
                _ => scene.image(PLAIN),
            };
            let (colour, resolve) =
                if index % 10 == 8 { (samples, Some(result)) } else { (result, None) };
            scene.pass(colour, [1, 6].contains(&(index % 10)).then_some(depth), resolve);
            scene.draw(["tinted", "shaded"][index % 2], false, source, [0.25, 0.25, 0.5, 0.5]);
            source = result;
        }
        scene.end_frame()
    }

    /// One pass of 1,000 draws. The pipeline changes at every tenth, and the texture at every fourth.
    pub fn of_draws() -> Self {
        let mut scene = Self::default();
        let sources = [(); 8].map(|()| scene.source(PLAIN));
        let large = Image { side: 256, ..PLAIN };
        let [colour, depth] =
            [false, true].map(|is_depth| scene.image(Image { is_depth, ..large }));
        scene.begin_frame();
        scene.pass(colour, Some(depth), None);
        for index in 0..1000 {
            let [x, y, z] = scene.shares().map(|share| (share * 248.0).floor() / 256.0);
            let (fragment, blends) = (["tinted", "shaded"][index / 10 % 2], index / 20 % 2 == 1);
            scene.draw(fragment, blends, sources[index / 4 % 8], [x, y, 1.0 / 32.0, z]);
        }
        scene.end_frame()
    }

    /// Views that WebGL2 has only by way of a copy: it reads and draws one layer of an array, and an
    /// image as sRGB.
    pub fn of_copied_views() -> Self {
        let mut scene = Self::default();
        let array = scene.source(Image { layers: 2, ..PLAIN });
        let linear = scene.source(Image { has_srgb_view: true, ..PLAIN });
        let second_layer = scene.view(View { layer: 1, ..scene.views[array] });
        let srgb = scene.view(View { is_srgb: true, ..scene.views[linear] });
        let plain = scene.image(PLAIN);
        scene.begin_frame();
        for (source, colour) in [(array, second_layer), (second_layer, srgb), (srgb, plain)] {
            scene.pass(colour, None, None);
            scene.draw("tinted", false, source, [0.25, 0.25, 0.5, 0.5]);
        }
        scene.end_frame()
    }

    /// Returns a view of its first layer and mip.
    fn image(&mut self, image: Image) -> usize {
        self.images.push(image);
        self.view(View { image: self.images.len() - 1, ..View::default() })
    }

    fn view(&mut self, view: View) -> usize {
        self.views.push(view);
        self.views.len() - 1
    }

    /// An image that a pass has cleared.
    fn source(&mut self, image: Image) -> usize {
        let view = self.image(image);
        self.pass(view, None, None);
        view
    }

    /// Random numbers from 0 to 1.
    fn shares<const N: usize>(&mut self) -> [f32; N] {
        self.seed += 1;
        let mut random = fastrand::Rng::with_seed(self.seed);
        [(); N].map(|()| f32::from(random.u8(..)) / 255.0)
    }

    fn pass(&mut self, colour: usize, depth: Option<usize>, resolve: Option<usize>) {
        let clear = self.shares().map(f64::from);
        self.passes.push(Pass { colour, clear, depth, resolve, draws: Vec::new() });
    }

    /// Adds a draw to the last pass.
    fn draw(&mut self, fragment: &'static str, blends: bool, source: usize, place: [f32; 4]) {
        let mut quad = [0.0; QUAD_STRIDE as usize / 4];
        quad[..8].copy_from_slice([place, self.shares()].as_flattened());
        let offset = QUAD_STRIDE * u32::try_from(self.quads.len()).unwrap();
        self.quads.push(quad);

        let pass = self.passes.last_mut().unwrap();
        let View { image, is_srgb, .. } = self.views[pass.colour];
        let (tests_depth, samples) = (pass.depth.is_some(), self.images[image].samples);
        let wanted = Pipeline { fragment, blends, tests_depth, samples, is_srgb };
        let pipeline =
            self.pipelines.iter().position(|each| *each == wanted).unwrap_or_else(|| {
                self.pipelines.push(wanted);
                self.pipelines.len() - 1
            });
        pass.draws.push(Draw { pipeline, source, offset });
    }

    fn begin_frame(&mut self) {
        self.frame.start = self.passes.len();
    }

    fn end_frame(mut self) -> Self {
        self.frame.end = self.passes.len();
        let results = self.passes[self.frame.clone()].iter();
        let results: Vec<_> = results.map(|pass| pass.resolve.unwrap_or(pass.colour)).collect();
        // Each texel of a result lands on whole pixels.
        let columns = (1..)
            .map(|power| 1_u16 << power)
            .find(|n| usize::from(n * n) >= results.len())
            .unwrap();
        let side = self.images[self.views[results[0]].image].side * u32::from(columns);
        let gallery = self.image(Image { side, ..PLAIN });
        self.pass(gallery, None, None);
        for (index, source) in (0..).zip(results) {
            let [x, y, side] =
                [index % columns, index / columns, 1].map(|n| f32::from(n) / f32::from(columns));
            self.draw("copied", false, source, [x, y, side, 0.0]);
        }
        self
    }

    /// Whether a draw reads this view.
    pub fn is_source(&self, view: usize) -> bool {
        self.passes.iter().flat_map(|pass| &pass.draws).any(|draw| draw.source == view)
    }
}
