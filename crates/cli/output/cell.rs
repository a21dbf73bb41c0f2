//! Flattening any serialisable row into cells, for tables and CSV.
//!
//! The `csv` crate is not used because it cannot escape formulas in text cells while leaving negative numbers alone.

use serde::de::value::Error;
use serde::ser::{Error as _, Impossible, SerializeStruct};
use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Cell<'a> {
    Text(&'a str),
    Count(u64),
    /// A whole number that may be negative.
    Integer(i32),
    /// Scores are rounded to `f32` before they are sorted, so they are printed at that precision too.
    Number(f32),
    Empty,
}

/// Calls `each` with the name and value of every field of a struct.
pub fn flatten(row: &impl Serialize, mut each: impl FnMut(&'static str, Cell)) -> Result<(), Error> {
    row.serialize(Flatten { name: "", each: &mut each })
}

struct Flatten<'a, F> {
    name: &'static str,
    each: &'a mut F,
}

macro_rules! cells {
    ($($method:ident($($value:ident: $type:ty)?) => $cell:expr;)*) => {$(
        #[inline]
        fn $method(self $(, $value: $type)?) -> Result<(), Error> {
            (self.each)(self.name, $cell);
            Ok(())
        }
    )*};
}

macro_rules! no_cells {
    ($($method:ident$(<$generic:ident>)?($($type:ty),*) -> $result:ty;)*) => {$(
        fn $method$(<$generic: Serialize + ?Sized>)?(self $(, _: $type)*) -> Result<$result, Error> {
            Err(Error::custom(format!("`{}` does not fit in a cell; this is a bug in tagcube", self.name)))
        }
    )*};
}

type Never = Impossible<(), Error>;

impl<F: FnMut(&'static str, Cell)> Serializer for Flatten<'_, F> {
    type Ok = ();
    type Error = Error;
    type SerializeStruct = Self;
    type SerializeMap = Never;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeStructVariant = Never;

    cells! {
        serialize_str(text: &str) => Cell::Text(text);
        serialize_bool(flag: bool) => Cell::Text(if flag { "true" } else { "false" });
        serialize_i32(number: i32) => Cell::Integer(number);
        serialize_u32(count: u32) => Cell::Count(count.into());
        serialize_u64(count: u64) => Cell::Count(count);
        serialize_f32(number: f32) => Cell::Number(number);
        serialize_f64(number: f64) => Cell::Number(number as f32);
        serialize_none() => Cell::Empty;
        serialize_unit() => Cell::Empty;
    }

    no_cells! {
        serialize_i8(i8) -> (); serialize_i16(i16) -> (); serialize_i64(i64) -> ();
        serialize_u8(u8) -> (); serialize_u16(u16) -> (); serialize_char(char) -> (); serialize_bytes(&[u8]) -> ();
        serialize_unit_struct(&'static str) -> ();
        serialize_unit_variant(&'static str, u32, &'static str) -> ();
        serialize_newtype_struct<T>(&'static str, &T) -> ();
        serialize_newtype_variant<T>(&'static str, u32, &'static str, &T) -> ();
        serialize_seq(Option<usize>) -> Never;
        serialize_map(Option<usize>) -> Never;
        serialize_tuple(usize) -> Never;
        serialize_tuple_struct(&'static str, usize) -> Never;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Never;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Never;
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, Error> {
        Ok(self)
    }
}

impl<F: FnMut(&'static str, Cell)> SerializeStruct for Flatten<'_, F> {
    type Ok = ();
    type Error = Error;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
        value.serialize(Flatten { name, each: self.each })
    }

    fn end(self) -> Result<(), Error> {
        Ok(())
    }
}
