//! A cut as it is stored: what is consecutive stands bare, and what is mid-out stands under the key `midout`.
//!
//! Serde's untagged enums would do this, but they round numbers of over 64 bits.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, Error, IntoDeserializer, MapAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Cut;

const KEY: &str = "midout";

impl<C: Serialize, M: Serialize> Serialize for Cut<C, M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Consecutive(value) => value.serialize(serializer),
            Self::MidOut(value) => {
                let mut record = serializer.serialize_struct("Cut", 1)?;
                record.serialize_field(KEY, value)?;
                record.end()
            }
        }
    }
}

impl<'de, C: Deserialize<'de>, M: Deserialize<'de>> Deserialize<'de> for Cut<C, M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ByFirstKey(PhantomData))
    }
}

struct ByFirstKey<C, M>(PhantomData<(C, M)>);

impl<'de, C: Deserialize<'de>, M: Deserialize<'de>> Visitor<'de> for ByFirstKey<C, M> {
    type Value = Cut<C, M>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a nice-only record")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut rest: A) -> Result<Self::Value, A::Error> {
        let key: String = rest.next_key()?.ok_or_else(|| A::Error::invalid_length(0, &self))?;
        if key == KEY {
            return rest.next_value().map(Cut::MidOut);
        }
        C::deserialize(MapAccessDeserializer::new(PutBack { key: Some(key), rest })).map(Cut::Consecutive)
    }
}

/// A map whose first key has been read already.
struct PutBack<A> {
    key: Option<String>,
    rest: A,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for PutBack<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        match self.key.take() {
            Some(key) => seed.deserialize(key.into_deserializer()).map(Some),
            None => self.rest.next_key_seed(seed),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.rest.next_value_seed(seed)
    }
}
