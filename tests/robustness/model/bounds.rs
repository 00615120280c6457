//! WebGPU leaves rounding, and pixels on an edge, to the driver. So the model keeps the least and
//! the most that each value may be, and narrows that to what it then sees.

use std::fmt;

/// Every value is in 255ths, so that a byte is a whole number.
#[derive(Clone, Copy, PartialEq)]
pub struct Bounds {
    pub low: f32,
    pub high: f32,
}

/// The lesser of two answers is their conjunction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    No,
    Maybe,
    Yes,
}

impl Answer {
    /// Whether `value` is positive, if it may be off by `margin`.
    pub fn is_positive(value: f32, margin: f32) -> Self {
        Bounds::exactly(0.0).is_below(Bounds::exactly(value).widen(margin))
    }

    /// For something that is one of these two.
    pub fn either(self, other: Self) -> Self {
        if self == other { self } else { Self::Maybe }
    }

    pub fn choose(self, yes: Bounds, no: Bounds) -> Bounds {
        match self {
            Self::Yes => yes,
            Self::No => no,
            Self::Maybe => yes.hull(no),
        }
    }
}

impl Bounds {
    /// Anything at all, and not the same each time that it is read.
    pub const UNDEFINED: Self = Self { low: f32::NEG_INFINITY, high: f32::INFINITY };

    pub fn exactly(value: impl Into<f32>) -> Self {
        let value = value.into();
        Self { low: value, high: value }
    }

    pub fn is_defined(self) -> bool {
        self != Self::UNDEFINED
    }

    pub fn widen(self, slack: f32) -> Self {
        Self { low: self.low - slack, high: self.high + slack }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// What the two have in common.
    pub fn meet(self, other: Self) -> Option<Self> {
        let common = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        (common.low <= common.high && !other.low.is_nan()).then_some(common)
    }

    /// `rising` must never fall.
    pub fn map(self, rising: impl Fn(f32) -> f32) -> Self {
        if self.is_defined() {
            Self { low: rising(self.low), high: rising(self.high) }
        } else {
            self
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }

    pub fn mean(all: impl ExactSizeIterator<Item = Self>) -> Self {
        let count = all.len() as f32;
        all.fold(Self::exactly(0.0), Self::plus).map(|sum| sum / count)
    }

    pub fn is_below(self, other: Self) -> Answer {
        match () {
            () if self.high < other.low => Answer::Yes,
            () if self.low >= other.high => Answer::No,
            () => Answer::Maybe,
        }
    }

    /// From sRGB to linear.
    pub fn decoded(self) -> Self {
        self.map(|value| match value.clamp(0.0, 255.0) / 255.0 {
            dark @ ..0.04045 => 255.0 * dark / 12.92,
            value => 255.0 * ((value + 0.055) / 1.055).powf(2.4),
        })
    }

    /// From linear to sRGB.
    pub fn encoded(self) -> Self {
        self.map(|value| match value.clamp(0.0, 255.0) / 255.0 {
            dark @ ..0.003_130_8 => 255.0 * dark * 12.92,
            value => 255.0 * (1.055 * value.powf(1.0 / 2.4) - 0.055),
        })
    }
}

impl fmt::Debug for Bounds {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.low == self.high {
            _ if !self.is_defined() => write!(to, "undefined"),
            true => write!(to, "{}", self.low),
            false => write!(to, "{:.1}..{:.1}", self.low, self.high),
        }
    }
}
