//! A bookmark manager's API token.

use tagcube_sites::Account;

use crate::error::Invalid;

/// Reads the token from the environment.
pub fn token(account: &Account) -> Result<String, Invalid> {
    // A token that was pasted or read from a file often ends in a line break.
    let token = std::env::var(&account.token_variable).map(|token| token.trim().to_owned());
    token.ok().filter(|token| !token.is_empty() && !token.contains(char::is_control)).ok_or_else(|| {
        let (variable, help) = (variable(account).into(), account.spec.token_help);
        Invalid::NoToken { account: account.name.clone(), variable, help }
    })
}

/// The name of the token's variable, for a message. It is withheld if it looks like a token put there by mistake.
pub fn variable(account: &Account) -> &str {
    let name = &account.token_variable;
    let is_like_a_name = name.contains('_') || !name.contains(|c: char| c.is_ascii_lowercase());
    if is_like_a_name || std::env::var_os(name).is_some() {
        name
    } else {
        "the variable that `token_env` names"
    }
}

/// Removes a token from an error message, because a server may echo what it was sent.
pub fn redact(message: &str, token: &str) -> String {
    message.replace(token.rsplit(':').next().filter(|secret| !secret.is_empty()).unwrap_or(token), "…")
}
