//! Forms that change something, and how a mistake comes back to whoever made it.
//!
//! 1. The form posts to its page's path or to a path below it, with `parts::post_to(PATH)`.
//! 2. Each input takes its attributes from `parts::field(NAME)`, and `parts::mistake(NAME)` stands beside it.
//! 3. The handler ends with [`Context::back_to_page`](crate::context::Context::back_to_page), or fails. It marks an error
//!    that one input caused with [`Problem::in_field`].
//!
//! When the handler fails, the server keeps the fields and the message as a [`Rejection`], and redirects the browser to
//! the form's page. The page shows what was typed, with the message beside its input or else above the content. What was
//! typed may be a secret, so the address holds only the rejection's id.

use axum::http::StatusCode;

use crate::params::Params;
use crate::problem::Problem;

/// The memory budget of all rejected forms together.
pub const REJECTION_MEMORY: usize = 16 << 20;

/// The name of a form's file input.
pub const FILE_FIELD: &str = "file";

/// A form that failed. Templates get it as the runtime value `rejection`, which is the default if no form failed.
#[derive(Clone, Default)]
pub struct Rejection {
    pub status: StatusCode,
    pub message: String,
    field: Option<&'static str>,
    /// The form's body as it was sent.
    body: Vec<u8>,
}

impl Rejection {
    pub fn new(problem: &Problem, body: &[u8]) -> Self {
        Self {
            status: problem.status,
            message: problem.message.clone(),
            field: problem.field,
            body: body.into(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.message.len() + self.body.len()
    }

    /// What was typed or chosen in a field.
    pub fn typed(&self, field: &str) -> String {
        let mut fields = Params::default();
        fields.add(&self.body).map(|()| fields.text(field).into()).unwrap_or_default()
    }

    pub fn is_in(&self, field: &str) -> bool {
        self.field == Some(field)
    }

    /// The message, if it is about the form as a whole.
    pub fn general_message(&self) -> Option<&str> {
        (self.field.is_none() && !self.message.is_empty()).then_some(&self.message)
    }
}
