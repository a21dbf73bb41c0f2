//! The set-up and the settings of `tagcube start`. Each step of the set-up is a page of its own.

pub mod detour;
mod fields;
pub mod first_list;
pub mod first_steps;
pub mod settings;
