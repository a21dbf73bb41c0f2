//! A bookmark manager's API token.

use tagcube_datadir::DataDir;
use tagcube_sites::Account;

use crate::error::Invalid;

/// The file in `secrets/` for a token that was entered in the settings. Its name depends on the manager's address, so a
/// token is never sent to another server.
pub fn token_file_name(account: &Account) -> String {
    format!("token-{}", account.id())
}

/// Whether a token can go into an HTTP header.
pub fn is_valid_token(token: &str) -> bool {
    !token.is_empty() && !token.contains(char::is_control)
}

/// Reads the token that was entered in the settings, or else the one in the environment.
pub fn token(data: &DataDir, account: &Account) -> Result<String, Invalid> {
    let entered = std::fs::read_to_string(data.secrets().join(token_file_name(account))).ok();
    let token = entered.or_else(|| std::env::var(&account.token_variable).ok());
    // A token that was pasted or read from a file often ends in a line break.
    token.map(|token| token.trim().to_owned()).filter(|token| is_valid_token(token)).ok_or_else(|| {
        let (variable, help) = (variable(account).into(), account.spec.token_help);
        Invalid::NoToken { account: account.name.clone(), variable, help }
    })
}

/// Where the token comes from, for a message.
pub fn origin<'a>(data: &DataDir, account: &'a Account) -> &'a str {
    match data.secrets().join(token_file_name(account)).exists() {
        true => "the token field of the settings page",
        false => variable(account),
    }
}

/// The name of the token's variable, for a message. It is withheld if it looks like a token put there by mistake.
fn variable(account: &Account) -> &str {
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
