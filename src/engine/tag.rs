//! Says which device had a hand in some findings, so that they can be dropped if it turns out wrong.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Identity;

const THROUGH: &str = " through ";

/// A model, a card, or a card through one API. It outlasts a run and a reopening.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct DeviceTag(String);

impl DeviceTag {
    /// For a device that has no place. Format version 1 marked all work so.
    pub fn of_model(device: &Identity) -> Self {
        Self(device.name.clone())
    }

    pub fn of_card(device: &Identity) -> Self {
        device
            .place
            .as_ref()
            .map_or_else(|| Self::of_model(device), |place| Self(format!("{} at {place}", device.name)))
    }

    /// What a device puts on its work.
    pub fn of(device: &Identity) -> Self {
        let card = Self::of_card(device);
        if device.place.is_some() { Self(format!("{}{THROUGH}{}", card.0, device.backend)) } else { card }
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.0.strip_prefix(&self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with(THROUGH))
    }
}

impl fmt::Display for DeviceTag {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// From what it displays as.
impl From<String> for DeviceTag {
    fn from(text: String) -> Self {
        Self(text)
    }
}
