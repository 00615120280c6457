//! Dawn's verdict on each copy, and the bytes of each valid one.

use harness::{Rig, Span, Via, noise};
use serde::Deserialize;
use std::error::Error;
use stencilblit::{
    Aspect, DataSize, Layout, Options, Place, ReadCopy, Target, TextureCopy, TextureDescription,
    WriteCopy,
};

#[derive(Debug, Deserialize)]
pub struct Case {
    valid: bool,
    extent: [u32; 3],
    #[serde(flatten)]
    copy: Kind,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Kind {
    WriteTexture(Linear),
    BufferToTexture(Linear),
    TextureToBuffer(Linear),
    TextureToTexture { source: Side, destination: Side, same_texture: bool },
}

#[derive(Debug, Deserialize)]
struct Linear {
    #[serde(flatten)]
    side: Side,
    offset: u64,
    bytes_per_row: Option<u32>,
    rows_per_image: Option<u32>,
    data_size: u64,
}

#[derive(Debug, Deserialize)]
struct Side {
    texture: Texture,
    mip: u32,
    origin: [u32; 3],
    aspect: String,
}

#[derive(Debug, Deserialize)]
struct Texture {
    format: String,
    size: [u32; 3],
    mips: u32,
    samples: u32,
}

impl Side {
    fn description(&self, rig: &Rig) -> TextureDescription {
        let Texture { size, mips, samples, .. } = self.texture;
        let (format, target) = (
            harness::format(&self.texture.format),
            if size[2] == 1 { Target::D2 } else { Target::D2Array },
        );
        TextureDescription {
            target,
            format,
            storage: rig.blitter.capabilities().storage(format),
            size,
            mips,
            samples,
        }
    }

    fn place(&self) -> Place {
        let aspect = match &*self.aspect {
            "all" => Aspect::All,
            "depth-only" => Aspect::Depth,
            "stencil-only" => Aspect::Stencil,
            other => panic!("no aspect {other}"),
        };
        Place { mip: self.mip, origin: self.origin, aspect }
    }
}

impl Linear {
    fn span(&self, extent: [u32; 3]) -> Span {
        let layout = Layout {
            offset: self.offset,
            bytes_per_row: self.bytes_per_row,
            rows_per_image: self.rows_per_image,
        };
        Span { place: self.side.place(), layout, extent }
    }
}

impl Case {
    fn verdict(&self, rig: &Rig) -> Result<(), Box<dyn Error>> {
        let extent = self.extent;
        match &self.copy {
            Kind::WriteTexture(linear)
            | Kind::BufferToTexture(linear)
            | Kind::TextureToBuffer(linear) => {
                let (texture, Span { place, layout, .. }) =
                    (linear.side.description(rig), linear.span(extent));
                let [bytes, buffer] =
                    [DataSize::Bytes(linear.data_size), DataSize::Buffer(linear.data_size)];
                match self.copy {
                    Kind::WriteTexture(_) => {
                        WriteCopy::new(&texture, place, layout, extent)?.check_webgpu(bytes)
                    }
                    Kind::BufferToTexture(_) => {
                        WriteCopy::new(&texture, place, layout, extent)?.check_webgpu(buffer)
                    }
                    _ => ReadCopy::new(&texture, place, layout, extent)?.check_webgpu(buffer),
                }
            }
            Kind::TextureToTexture { source, destination, same_texture: true } => {
                TextureCopy::within(
                    &source.description(rig),
                    source.place(),
                    destination.place(),
                    extent,
                )?
                .check_webgpu()
            }
            Kind::TextureToTexture { source, destination, .. } => TextureCopy::new(
                (&source.description(rig), source.place()),
                (&destination.description(rig), destination.place()),
                extent,
            )?
            .check_webgpu(),
        }?;
        Ok(())
    }

    /// Runs a valid case against the model, and says whether it had one sample and so could.
    fn replay(&self, rig: &mut Rig) -> bool {
        match &self.copy {
            Kind::WriteTexture(linear)
            | Kind::BufferToTexture(linear)
            | Kind::TextureToBuffer(linear) => {
                let (span, size) = (linear.span(self.extent), linear.data_size.try_into().unwrap());
                let mut subject = rig.subject(linear.side.description(rig));
                match self.copy {
                    Kind::WriteTexture(_) => {
                        rig.write_data(&mut subject, &span, Via::Bytes, &noise(1, size))
                    }
                    Kind::BufferToTexture(_) => {
                        rig.write_data(&mut subject, &span, Via::Buffer, &noise(2, size))
                    }
                    _ => rig.read_sized(&subject, &span, Via::Buffer, size),
                }
                rig.finish(subject);
            }
            Kind::TextureToTexture { source, .. } if source.texture.samples > 1 => return false,
            Kind::TextureToTexture { source, destination, same_texture } => {
                let from = (!same_texture).then(|| rig.subject(source.description(rig)));
                let mut to = rig.subject(destination.description(rig));
                rig.copy(
                    (from.as_ref(), source.place()),
                    (&mut to, destination.place()),
                    self.extent,
                );
                from.into_iter().chain([to]).for_each(|subject| rig.finish(subject));
            }
        }
        true
    }
}

pub fn run(cases: &[Case]) {
    for options in [Options::default(), Options::portable()] {
        let (mut rig, mut replayed) = (Rig::new(options), 0);
        for case in cases {
            let verdict = case.verdict(&rig);
            assert_eq!(verdict.is_ok(), case.valid, "{verdict:?} for {case:?}");
            replayed += usize::from(case.valid && case.replay(&mut rig));
        }
        println!("{} verdicts agree, and {replayed} copies ran", cases.len());
        assert!(replayed > 0);
    }
}
