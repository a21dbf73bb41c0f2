//! The request handlers of the pages. Each gathers the data for its template, and the template does all the escaping.

pub mod feed;
pub mod feedback;
pub mod follows;
pub mod home;
pub mod interests;
mod items;
pub mod layout;
pub mod library;
pub mod link;
pub mod person;
mod recommendations;
pub mod save;
pub mod search;
pub mod session;
pub mod setup;
pub mod status;
mod suggested_follows;
pub mod tag;
pub mod today;
pub mod visitor;
