//! Files in and out, through the library.
#![allow(clippy::unwrap_used)]

mod archives;
mod browsers;
mod data_sets;
mod exports;
mod faults;
mod limits;
mod lists;
mod managers;
mod odd_records;
mod owners;
mod round_trip;
mod support;
mod tables;
