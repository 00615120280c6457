//! Descriptors from WebGPU's own spelling. A member that is left out keeps the crate's default, and
//! one that WebGPU does not define is ignored.

mod pipeline;
mod resources;

use anyhow::{Context as _, Result, bail, ensure};
pub use pipeline::{Refusal, with_compute_module, with_descriptor, with_modules};
use serde_json::Value;
use stencilblit::pipeline::*;
use stencilblit::{Aspect, CompareFunction, DepthStencilFormat, StencilOperation};

/// A type that has a spelling in WebGPU.
pub trait Parse: Sized {
    fn parse(json: &Value) -> Result<Self>;
}

/// A dictionary's member by its name, or a list's by its position.
pub trait Key: serde_json::value::Index + std::fmt::Display + Copy {
    fn suits(json: &Value) -> bool;
}

impl Key for &str {
    fn suits(json: &Value) -> bool {
        json.is_object()
    }
}

impl Key for usize {
    fn suits(json: &Value) -> bool {
        json.is_array()
    }
}

/// Parses one member. Only an `Option` may be missing.
pub fn get<T: Parse, K: Key>(json: &Value, key: K) -> Result<T> {
    ensure!(K::suits(json) || json.is_null(), "{json} cannot have a member `{key}`");
    T::parse(&json[key]).with_context(|| format!("in `{key}`"))
}

/// Parses one member, or gives `default` if it is missing.
pub fn get_or<T: Parse>(json: &Value, key: impl Key, default: T) -> Result<T> {
    Ok(get::<Option<T>, _>(json, key)?.unwrap_or(default))
}

/// The members of a list, which may be missing.
pub fn list(json: &Value) -> Result<&[Value]> {
    match json {
        Value::Array(members) => Ok(members),
        Value::Null => Ok(&[]),
        _ => bail!("{json} is not a list"),
    }
}

/// Replaces each `field` whose member is given.
macro_rules! update {
    ($json:expr, $($field:expr => $key:literal),+ $(,)?) => {
        $($field = $crate::pipeline::json::get_or($json, $key, $field)?;)+
    };
}
use update;

impl<T: Parse> Parse for Option<T> {
    fn parse(json: &Value) -> Result<Self> {
        (!json.is_null()).then(|| T::parse(json)).transpose()
    }
}

impl<T: Parse> Parse for Vec<T> {
    fn parse(json: &Value) -> Result<Self> {
        list(json)?.iter().map(T::parse).collect()
    }
}

macro_rules! scalars {
    ($($type:ty)+) => {$(
        impl Parse for $type {
            fn parse(json: &Value) -> Result<Self> {
                Ok(serde::Deserialize::deserialize(json)?)
            }
        }
    )+};
}
scalars!(bool f32 f64 String);

/// JavaScript has one type of number, and WebGPU drops the fraction where it wants an integer.
macro_rules! integers {
    ($($type:ty)+) => {$(
        impl Parse for $type {
            fn parse(json: &Value) -> Result<Self> {
                let whole = json.as_number().and_then(|number| number.as_i128());
                #[expect(clippy::cast_possible_truncation, reason = "it saturates")]
                let whole = whole.or(json.as_f64().map(|number| number as i128));
                let fitting = whole.and_then(|whole| whole.try_into().ok());
                fitting.with_context(|| format!("{json} is no {}", stringify!($type)))
            }
        }
    )+};
}
integers!(u16 u32 u64 i32);

macro_rules! flags {
    ($($type:ident)+) => {$(
        impl Parse for $type {
            fn parse(json: &Value) -> Result<Self> {
                u32::parse(json).map(Self::from_bits_retain)
            }
        }
    )+};
}
flags!(BufferUsages ColorWrites ShaderStages TextureUsages);

/// Whether `word` spells `variant`, as `one-minus-src` does `OneMinusSrc`, and `2d-array` `D2Array`.
fn spells(word: &str, variant: &str) -> bool {
    let letters = word.bytes().filter(|letter| *letter != b'-');
    let swapped = if word.starts_with(|first: char| first.is_ascii_digit()) { 2 } else { 0 };
    let letters = word.bytes().take(swapped).rev().chain(letters.skip(swapped));
    letters.eq(variant.bytes().map(|letter| letter.to_ascii_lowercase()))
}

macro_rules! enums {
    ($($type:ident: $($variant:ident)+;)+) => {$(
        impl Parse for $type {
            fn parse(json: &Value) -> Result<Self> {
                match json.as_str() {
                    $(Some(word) if spells(word, stringify!($variant)) => Ok(Self::$variant),)+
                    _ => bail!("{json} is no {}", stringify!($type)),
                }
            }
        }
    )+};
}
enums! {
    AddressMode: ClampToEdge Repeat MirrorRepeat;
    BlendFactor: Zero One Src OneMinusSrc SrcAlpha OneMinusSrcAlpha Dst OneMinusDst DstAlpha
        OneMinusDstAlpha SrcAlphaSaturated Constant OneMinusConstant Src1 OneMinusSrc1 Src1Alpha
        OneMinusSrc1Alpha;
    BlendOperation: Add Subtract ReverseSubtract Min Max;
    BufferBindingType: Uniform Storage ReadOnlyStorage;
    CompareFunction: Never Less Equal LessEqual Greater NotEqual GreaterEqual Always;
    CullMode: None Front Back;
    FilterMode: Nearest Linear;
    FrontFace: Ccw Cw;
    IndexFormat: Uint16 Uint32;
    PrimitiveTopology: PointList LineList LineStrip TriangleList TriangleStrip;
    SamplerBindingType: Filtering NonFiltering Comparison;
    StencilOperation: Keep Zero Replace Invert IncrementClamp DecrementClamp IncrementWrap
        DecrementWrap;
    StorageTextureAccess: WriteOnly ReadOnly ReadWrite;
    TextureSampleType: Float UnfilterableFloat Depth Sint Uint;
    TextureViewDimension: D1 D2 D2Array Cube CubeArray D3;
    VertexStepMode: Vertex Instance;
}

impl Parse for Aspect {
    fn parse(json: &Value) -> Result<Self> {
        match json.as_str() {
            Some("all") => Ok(Self::All),
            Some("depth-only") => Ok(Self::Depth),
            Some("stencil-only") => Ok(Self::Stencil),
            _ => bail!("{json} is no aspect"),
        }
    }
}

impl Parse for VertexFormat {
    fn parse(json: &Value) -> Result<Self> {
        let found = Self::ALL.iter().find(|format| json == format.name());
        found.copied().with_context(|| format!("{json} is no vertex format"))
    }
}

impl Parse for TextureFormat {
    fn parse(json: &Value) -> Result<Self> {
        let colour = ColorFormat::ALL
            .iter()
            .chain(ColorFormat::COMPRESSED)
            .find(|format| json == format.name());
        let depth = DepthStencilFormat::ALL.into_iter().find(|format| json == format.name());
        let found = colour.map(|&format| format.into()).or(depth.map(Self::from));
        found.with_context(|| format!("{json} is no uncompressed texture format"))
    }
}

impl Parse for ColorFormat {
    fn parse(json: &Value) -> Result<Self> {
        match TextureFormat::parse(json)? {
            TextureFormat::Color(format) => Ok(format),
            TextureFormat::DepthStencil(..) => bail!(Refusal::WrongKindOfFormat),
        }
    }
}

impl Parse for DepthStencilFormat {
    fn parse(json: &Value) -> Result<Self> {
        match TextureFormat::parse(json)? {
            TextureFormat::DepthStencil(format, _) => Ok(format),
            TextureFormat::Color(_) => bail!(Refusal::WrongKindOfFormat),
        }
    }
}
