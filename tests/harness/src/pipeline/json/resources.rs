//! The descriptors of textures, views, samplers and copies.

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use stencilblit::Place;
use stencilblit::pipeline::{
    SamplerDescriptor, TextureDescriptor, TextureFormat, TextureUsages, TextureViewDescriptor,
    TextureViewDimension,
};

use super::{Parse, get, get_or, update};

/// An extent, an origin or a colour, which may each be a list or a dictionary.
fn vector<T: Parse + Copy, const N: usize>(
    json: &Value,
    names: [&str; N],
    default: T,
) -> Result<[T; N]> {
    ensure!(json.get(N).is_none(), "{json} has more than {N} members");
    let mut members = [default; N];
    for (index, (member, name)) in members.iter_mut().zip(names).enumerate() {
        *member = match json {
            Value::Array(_) => get_or(json, index, default),
            _ => get_or(json, name, default),
        }?;
    }
    Ok(members)
}

/// `GPUExtent3D`
impl Parse for [u32; 3] {
    fn parse(json: &Value) -> Result<Self> {
        ensure!(!(json[0].is_null() && json["width"].is_null()), "{json} has no width");
        vector(json, ["width", "height", "depthOrArrayLayers"], 1)
    }
}

/// `GPUColor`
impl Parse for [f64; 4] {
    fn parse(json: &Value) -> Result<Self> {
        vector(json, ["r", "g", "b", "a"], 0.0)
    }
}

impl Parse for Place {
    fn parse(json: &Value) -> Result<Self> {
        let mut place =
            Self { origin: vector(&json["origin"], ["x", "y", "z"], 0)?, ..Self::default() };
        update!(json, place.mip => "mipLevel", place.aspect => "aspect");
        Ok(place)
    }
}

impl Parse for stencilblit::Layout {
    fn parse(json: &Value) -> Result<Self> {
        Ok(Self {
            offset: get_or(json, "offset", 0)?,
            bytes_per_row: get(json, "bytesPerRow")?,
            rows_per_image: get(json, "rowsPerImage")?,
        })
    }
}

impl Parse for TextureDescriptor {
    fn parse(json: &Value) -> Result<Self> {
        let format: TextureFormat = get(json, "format")?;
        let mut texture = Self::new(format, get(json, "size")?, get(json, "usage")?);
        update!(json, texture.mips => "mipLevelCount", texture.samples => "sampleCount");
        texture.dimension = match get_or(json, "dimension", TextureViewDimension::D2)? {
            TextureViewDimension::D2 => {
                get_or(json, "textureBindingViewDimension", texture.likely_dimension())?
            }
            other => other,
        };
        let formats: Vec<TextureFormat> = get(json, "viewFormats")?;
        for other in formats.into_iter().filter(|other| *other != format) {
            let TextureFormat::Color(other) = other else { bail!("{other:?} is no view format") };
            ensure!(*texture.view_format.get_or_insert(other) == other, "too many view formats");
        }
        Ok(texture)
    }
}

impl Parse for TextureViewDescriptor {
    fn parse(json: &Value) -> Result<Self> {
        let mut view = Self::default();
        update!(json,
            view.dimension => "dimension",
            view.aspect => "aspect",
            view.base_mip => "baseMipLevel",
            view.mip_count => "mipLevelCount",
            view.base_layer => "baseArrayLayer",
            view.layer_count => "arrayLayerCount",
            view.format => "format",
        );
        view.usage =
            get::<Option<TextureUsages>, _>(json, "usage")?.filter(|usage| !usage.is_empty());
        Ok(view)
    }
}

impl Parse for SamplerDescriptor {
    fn parse(json: &Value) -> Result<Self> {
        let mut sampler = Self::default();
        update!(json,
            sampler.address_modes[0] => "addressModeU",
            sampler.address_modes[1] => "addressModeV",
            sampler.address_modes[2] => "addressModeW",
            sampler.mag_filter => "magFilter",
            sampler.min_filter => "minFilter",
            sampler.mipmap_filter => "mipmapFilter",
            sampler.lod_clamp[0] => "lodMinClamp",
            sampler.lod_clamp[1] => "lodMaxClamp",
            sampler.compare => "compare",
            sampler.max_anisotropy => "maxAnisotropy",
        );
        Ok(sampler)
    }
}
