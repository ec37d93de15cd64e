//! Checks a pool login before anything is mined for it. Some pools take any name, and pay no one.

use blake2::{Blake2b512, Digest};

/// SS58's network 189.
const PREFIX: [u8; 2] = [0x6f, 0x40];
const PLACEHOLDERS: [&str; 3] = ["address", "wallet", "walletaddress"];
const SHORTEST_PHRASE: usize = 12;

/// These quote nothing, since the login may be a secret.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LoginError {
    #[error(
        "it looks like a secret key or phrase, which no pool may see. Give your address, which begins qz"
    )]
    Secret,
    #[error("it is the example's placeholder. Put your own address, which begins qz, in its place")]
    Placeholder,
    #[error(
        "the address has a wrong or missing character, so no one would be paid. Copy it again from your wallet"
    )]
    Mistyped,
}

/// The login with this machine's name, unless it has one already.
pub fn with_worker(login: &str, worker: &str) -> String {
    // An email address has dots of its own.
    let mark = if login.contains('@') { '/' } else { '.' };
    if login.contains(['/', mark]) { login.into() } else { format!("{login}{mark}{worker}") }
}

pub fn check_login(login: &str) -> Result<(), LoginError> {
    let account = account_of(login);
    let digits = account.trim_start_matches("0x");
    if digits.len() >= 64 && digits.chars().all(|c| c.is_ascii_hexdigit()) {
        return Err(LoginError::Secret);
    }
    check_token(login)?;
    // Some pools take an email address.
    let is_address = account.to_ascii_lowercase().starts_with("qz") && !account.contains('@');
    if is_address { check_address(account) } else { Ok(()) }
}

/// A node's token may be any text, but a QUIC pool's is a login.
pub fn check_token(token: &str) -> Result<(), LoginError> {
    let account = account_of(token);
    let letters = account.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    if PLACEHOLDERS.contains(&letters.trim_start_matches("your")) {
        return Err(LoginError::Placeholder);
    }
    if token.split_whitespace().count() >= SHORTEST_PHRASE {
        return Err(LoginError::Secret);
    }
    if account.starts_with("qz") && account.len() >= 40 { check_address(account) } else { Ok(()) }
}

fn account_of(login: &str) -> &str {
    login.trim().split(['.', '/', '+', '=']).next().unwrap_or_default()
}

fn check_address(address: &str) -> Result<(), LoginError> {
    let bytes = bs58::decode(address).into_vec().unwrap_or_default();
    let is_right = bytes.len() == 36 && bytes.starts_with(&PREFIX) && {
        let (body, checksum) = bytes.split_at(34);
        Blake2b512::new().chain_update("SS58PRE").chain_update(body).finalize().starts_with(checksum)
    };
    if is_right { Ok(()) } else { Err(LoginError::Mistyped) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADDRESS: &str = "qzjTEwCDN6vQ6g4C5dq2NBJ2yxkZ9XtJzprerRgPpmj3ay16V";

    #[test]
    fn an_address_or_an_account_is_taken() {
        for ending in ["", ".rig", "/rig", "+5000", "=1.rig"] {
            assert_eq!(check_login(&format!("{ADDRESS}{ending}")), Ok(()));
        }
        assert_eq!(["krx123.rig", "qz@example.org"].map(check_login), [Ok(()), Ok(())]);
        assert_eq!(check_token(&"ab".repeat(32)), Ok(()));
    }

    #[test]
    fn any_wrong_or_missing_character_is_noticed() {
        for index in 2..ADDRESS.len() {
            for wrong in ["", "0", "k"].into_iter().filter(|&wrong| wrong != &ADDRESS[index..=index]) {
                let login = format!("{}{wrong}{}.rig", &ADDRESS[..index], &ADDRESS[index + 1..]);
                assert!(check_login(&login).is_err() && check_token(&login).is_err(), "{login}");
            }
        }
        assert!(check_login(&ADDRESS.to_uppercase()).is_err());
    }

    #[test]
    fn a_placeholder_or_a_secret_is_refused_and_not_quoted() {
        for login in
            ["ADDRESS.WORKER", "<your_wallet>", &"tiger ".repeat(24), &format!("0x{}", "ab".repeat(32))]
        {
            assert!(!check_login(login).unwrap_err().to_string().contains(login));
        }
    }
}
