//! What is timed.

use std::fmt;

use serde::Serialize;
use stencilblit::{ColorFormat, DepthStencilFormat as Format, Storage, TextureFormat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    WriteTexture,
    BufferToTexture,
    TextureToBuffer,
    TextureToTexture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Data {
    Random,
    /// A disc of 255 on 0.
    Mask,
    /// Six ids: twelve round objects, numbered 1 to 5, on 0.
    Ids,
    /// Slanted cells that fill the image, with six values of many bits between them.
    Cells,
    /// A mask of 0 and 1 in thin rings, so that no tile is flat.
    Rings,
}

/// How a case differs from a whole mip, default options and WebGPU's natural layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Variant {
    /// The depth of a format that has both aspects.
    Depth,
    /// Offset 3, and 19 bytes between rows.
    OddPitch,
    /// The size is that of a rectangle inside 1920x1080. WebGPU has no such copy.
    Rectangle,
    /// The read goes to host memory. WebGPU has no such copy.
    HostBytes,
    /// The route that a driver starts from if nobody has measured it, with no timing of rivals.
    Unmeasured,
    /// Making the blitter and its first copy, in a new process with the shader cache off.
    FirstCall,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Case {
    pub op: Op,
    #[serde(serialize_with = "spelled")]
    pub format: TextureFormat,
    pub size: [u32; 3],
    pub data: Data,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
}

fn spelled<S: serde::Serializer>(format: &TextureFormat, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(format)
}

pub const FULL_HD: [u32; 3] = [1920, 1080, 1];
pub const FIRST_CALL: Case = Case {
    op: Op::WriteTexture,
    format: TextureFormat::DepthStencil(Format::Depth24PlusStencil8, Storage::Depth24Stencil8),
    size: [256, 256, 1],
    data: Data::Random,
    variant: Some(Variant::FirstCall),
};

pub fn all() -> Vec<Case> {
    use Op::*;
    let mut cases = Vec::new();
    let mut add = |ops: &[Op], format: Format, sizes: &[[u32; 3]], data, variant| {
        let format = format.into();
        cases.extend(ops.iter().flat_map(|&op| {
            sizes.iter().map(move |&size| Case { op, format, size, data, variant })
        }));
    };
    let (packed, writes) = (Format::Depth24PlusStencil8, &[WriteTexture, BufferToTexture]);
    let sizes =
        &[[64, 64, 1], [256, 256, 1], [1001, 777, 1], FULL_HD, [256, 256, 16], [4096, 4096, 1]];
    for format in Format::ALL {
        let ops: &[Op] = match format {
            Format::Depth24Plus => &[TextureToTexture],
            Format::Depth32Float => &[TextureToBuffer, TextureToTexture],
            _ => &[WriteTexture, BufferToTexture, TextureToBuffer, TextureToTexture],
        };
        add(ops, format, sizes, Data::Random, None);
    }
    // Ten times the texels of 1920x1080.
    add(&[WriteTexture, TextureToBuffer], packed, &[[6072, 3415, 1]], Data::Random, None);
    add(
        &[TextureToBuffer],
        Format::Depth32FloatStencil8,
        &[FULL_HD],
        Data::Random,
        Some(Variant::Depth),
    );
    for format in [packed, Format::Depth16Unorm, Format::Depth32Float] {
        let sizes = &[
            [256, 256, 1],
            [1001, 777, 1],
            [1717, 1003, 1],
            FULL_HD,
            [907, 2311, 1],
            [4096, 4096, 1],
        ];
        add(&[TextureToBuffer], format, sizes, Data::Random, Some(Variant::Unmeasured));
    }
    for data in [Data::Mask, Data::Ids] {
        add(writes, packed, &[[256, 256, 1], FULL_HD], data, None);
    }
    for format in [packed, Format::Depth16Unorm] {
        add(&[WriteTexture], format, &[[1001, 777, 1]], Data::Random, Some(Variant::OddPitch));
        add(&[TextureToBuffer], format, &[FULL_HD], Data::Random, Some(Variant::HostBytes));
    }
    add(
        &[WriteTexture, TextureToBuffer],
        packed,
        &[[16, 16, 1]],
        Data::Random,
        Some(Variant::Rectangle),
    );
    cases.push(FIRST_CALL);
    cases.extend(of_colour());
    cases
}

fn of_colour() -> Vec<Case> {
    use {ColorFormat::*, Op::*};
    let mut cases = Vec::new();
    for format in [Rgba8Unorm, Bgra8Unorm, R8Unorm, Rgba8Snorm, Rgba16Float, R32Float, Rgba32Uint] {
        for op in [WriteTexture, BufferToTexture, TextureToBuffer, TextureToTexture] {
            let case = |size, variant| Case {
                op,
                format: format.into(),
                size,
                data: Data::Random,
                variant,
            };
            cases.extend([case([64, 64, 1], None), case([1717, 1003, 1], None)]);
            cases.extend(
                (format == Rgba8Unorm).then(|| case([1717, 1003, 1], Some(Variant::Unmeasured))),
            );
        }
    }
    cases
}

/// The stencil copies whose routes are compared. Without `every_size`, just one large size.
pub fn for_rivals(every_size: bool) -> Vec<Case> {
    use {Data::*, Op::*};
    let mut cases = Vec::new();
    let mut add = |ops: &[Op], size, data: &[Data], variant| {
        let case = |op, data| Case { op, format: FIRST_CALL.format, size, data, variant };
        cases.extend(ops.iter().flat_map(|&op| data.iter().map(move |&data| case(op, data))));
    };
    let (writes, odd) = (&[BufferToTexture, WriteTexture], [1717, 1003, 1]);
    add(writes, odd, &[Random, Mask, Ids, Cells, Rings], None);
    if every_size {
        for size in [FULL_HD, [256, 256, 1]] {
            add(writes, size, &[Random, Mask, Ids], None);
        }
        add(&[BufferToTexture], [907, 2311, 1], &[Random, Mask, Ids], None);
        add(&[BufferToTexture], [300, 300, 8], &[Random, Mask], None);
        add(&[BufferToTexture], odd, &[Random, Mask], Some(Variant::OddPitch));
        add(writes, [64, 64, 1], &[Random], None);
        for size in [FULL_HD, [64, 64, 1]] {
            add(&[TextureToBuffer], size, &[Random], None);
        }
    }
    cases
}

impl Case {
    /// For a case that is not one of colour.
    pub fn depth_stencil(&self) -> Format {
        let TextureFormat::DepthStencil(format, _) = self.format else {
            panic!("{self} has colour")
        };
        format
    }

    /// How many copies to time in a contender's turn.
    pub fn repeats(&self) -> usize {
        (4_000_000 / self.size.iter().product::<u32>() as usize).clamp(1, 20)
    }

    pub fn size_text(&self) -> String {
        self.size.map(|side| side.to_string()).join("x")
    }

    pub fn data_text(&self) -> String {
        let variant = self.variant.map(|variant| format!(", {}", word(variant)));
        word(self.data) + &variant.unwrap_or_default()
    }
}

impl Data {
    /// The byte at `x` and `y` of an image, unless it is noise.
    pub fn byte(self, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> Option<u8> {
        match self {
            Self::Random => None,
            Self::Mask => Some(harness::disc([x, y], [width, height])),
            Self::Ids => {
                let [cell_width, cell_height] = [width.div_ceil(4), height.div_ceil(3)];
                let from_centre = |at: u32, side: u32| (at % side).abs_diff(side / 2) * 100 / side;
                let distance =
                    from_centre(x, cell_width).pow(2) + from_centre(y, cell_height).pow(2);
                let id = [1, 2, 3, 4, 5][((x / cell_width + y / cell_height * 4) % 5) as usize];
                Some(if distance < 41 * 41 { id } else { 0 })
            }
            Self::Rings => Some(u8::from((x * x + y * y).isqrt() % 23 < 9)),
            Self::Cells => Some(
                [0, 1, 7, 42, 130, 201]
                    [(((x + y / 3) * 7 / width + (y + x / 5) * 4 / height * 5) % 6) as usize],
            ),
        }
    }
}

/// The word that the JSON has for an enum's variant.
pub fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, data) = (self.size_text(), self.data_text());
        write!(out, "{} | {} | {size} | {data}", word(self.op), self.format)
    }
}
