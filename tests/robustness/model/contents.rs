//! What one image should hold.

use std::ops::Range;

use anyhow::{Result, bail};
use stencilblit::Aspect;

use super::bounds::Bounds;
use super::texture::{Image, Texel};

#[derive(Clone)]
pub struct Contents {
    image: Image,
    /// By row, column and sample. A pixel's samples are in order from left to right.
    samples: Vec<Texel>,
}

impl Contents {
    pub fn undefined(image: Image) -> Self {
        let [width, height] = image.area();
        let count = width * height * image.texture.descriptor.samples;
        Self { image, samples: vec![[Bounds::UNDEFINED; 4]; count as usize] }
    }

    pub fn pixels(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let [width, height] = self.image.area();
        (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
    }

    fn range(&self, [x, y]: [u32; 2]) -> Range<usize> {
        let count = self.image.texture.descriptor.samples as usize;
        let start = (y * self.image.area()[0] + x) as usize * count;
        start..start + count
    }

    pub fn at(&self, pixel: [u32; 2]) -> &[Texel] {
        &self.samples[self.range(pixel)]
    }

    pub fn at_mut(&mut self, pixel: [u32; 2]) -> &mut [Texel] {
        let range = self.range(pixel);
        &mut self.samples[range]
    }

    /// Gives each channel of `aspect` one value in every sample.
    pub fn fill(&mut self, aspect: Aspect, value: impl Fn(usize) -> Bounds) {
        for channel in self.image.texture.channels(aspect) {
            let value = value(channel);
            self.samples.iter_mut().for_each(|sample| sample[channel] = value);
        }
    }

    pub fn is_defined(&self, aspect: Aspect) -> bool {
        let channels = self.image.texture.channels(aspect);
        self.samples.iter().all(|each| each[channels.clone()].iter().all(|each| each.is_defined()))
    }

    /// Compares with what was `seen`, which has the mean of each pixel's samples. From then on, a
    /// single sample must stay as it was seen.
    pub fn observe(&mut self, seen: &[Texel]) -> Result<()> {
        let (texture, mut wrong) = (self.image.texture, Vec::new());
        let channels = texture.channels(Aspect::All);
        for (pixel, seen) in self.pixels().zip(seen) {
            for channel in channels.clone() {
                let expected = self.mean(pixel, channel);
                match expected.meet(seen[channel]) {
                    _ if !expected.is_defined() => {}
                    None => wrong.push(pixel),
                    Some(_) if texture.is_multisampled() => {}
                    Some(common) => self.at_mut(pixel)[0][channel] = common,
                }
            }
        }
        let Some(&first @ [x, y]) = wrong.first() else { return Ok(()) };
        let [width, height] = self.image.area();
        let mark = |pixel| if wrong.contains(&pixel) { 'X' } else { '.' };
        let rows = (0..height).map(|y| (0..width).map(|x| mark([x, y])).collect::<String>());
        bail!(
            "{:?} has {:?} at {first:?}, where {:?} was expected\n{}",
            self.image,
            &seen[(y * width + x) as usize][channels.clone()],
            Vec::from_iter(channels.map(|channel| self.mean(first, channel))),
            Vec::from_iter(rows).join("\n")
        )
    }

    /// A driver may average sRGB before or after it decodes it.
    fn mean(&self, pixel: [u32; 2], channel: usize) -> Bounds {
        let samples = self.at(pixel).iter().map(|sample| sample[channel]);
        let (mean, texture) = (Bounds::mean(samples.clone()), self.image.texture);
        match texture.is_multisampled() && texture.view_formats().len() > 1 {
            true => mean.hull(Bounds::mean(samples.map(Bounds::decoded)).encoded()),
            false => mean,
        }
    }
}
