//! Checks a pool login before anything is mined for it. Some pools take any name, and pay no one.
//!
//! A login is a payee, and then perhaps a worker's name. The payee is a Quantus address, or else the name of an
//! account at the pool. So whatever is nearly an address must not pass as such a name.

use blake2::{Blake2b512, Digest};

/// SS58's network 189, with which every address begins `qz`.
const PREFIX: [u8; 2] = [0x6f, 0x40];
const PREFIX_LETTERS: &str = "qz";
const ADDRESS_CHARS: usize = 49;
/// The payee ends at the first of these.
const MARKS: [char; 4] = ['.', '/', '+', '='];
/// Before an address, this asks a pool for solo mining.
const SOLO: &str = "solo:";
const QUOTES: [char; 10] = ['"', '\'', '`', '“', '”', '„', '‘', '’', '«', '»'];
const BRACKETS: [char; 4] = ['<', '>', '[', ']'];
const PLACEHOLDERS: [&str; 6] = ["address", "wallet", "walletaddress", "addresshere", "undefined", "null"];
const SHORTEST_PHRASE: usize = 12;
const SECRET_KEY_DIGITS: usize = 64;
/// Bitcoin's, in base 58.
const SHORTEST_MIXED_CASE_ADDRESS: usize = 26;
/// Ethereum's, in hex.
const SHORTEST_ONE_CASE_ADDRESS: usize = 40;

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
    #[error(
        "it has other text joined to the address. Put the address first, then a dot, then the worker's name"
    )]
    Joined,
    #[error(
        "it is another coin's address or a damaged one, so no one would be paid. Give your Quantus address, which begins qz"
    )]
    OtherCoin,
    #[error(
        "it has no address, so no one would be paid. Put yours, which begins qz, before the worker's name"
    )]
    NoPayee,
    #[error("it holds a variable that was not filled in. Put its value in its place")]
    UnfilledVariable,
}

/// The login with this machine's name, unless it has one already.
pub fn with_worker(login: &str, worker: &str) -> String {
    let marks = marks_before_worker(login);
    match login.split_once(marks) {
        None => format!("{login}{}{worker}", marks[0]),
        // As a script leaves `$WALLET.$NAME`, if it has no name.
        Some((_, "")) => format!("{login}{worker}"),
        Some(_) => login.into(),
    }
}

/// The worker's name in a login, which says nothing of who is paid.
pub fn worker_in(login: &str) -> Option<&str> {
    let (_, worker) = login.split_once(marks_before_worker(login))?;
    (!worker.is_empty()).then_some(worker)
}

/// The usual one is first.
fn marks_before_worker(login: &str) -> &'static [char] {
    // An email address has dots of its own.
    if login.contains('@') { &['/'] } else { &['.', '/'] }
}

/// Whether a clean login pays an address. If not, it names an account.
pub fn pays_an_address(login: &str) -> bool {
    let (payee, _) = split(login);
    is_address(payee.trim_start_matches(SOLO).split('@').next().unwrap_or_default())
}

/// The login without the quotes and invisible characters that come with pasting, if it can pay someone.
pub fn clean_login(login: &str) -> Result<String, LoginError> {
    if login.split_whitespace().count() >= SHORTEST_PHRASE {
        return Err(LoginError::Secret);
    }
    let login = tidied(login);
    check_filled_in(&login)?;
    if pays_an_address(&login) {
        return Ok(login);
    }
    let (payee, _) = split(&login);
    let digits = payee.trim_start_matches("0x");
    let is_email = login.contains('@') && payee.len() < SHORTEST_ONE_CASE_ADDRESS;
    if digits.len() >= SECRET_KEY_DIGITS && digits.chars().all(|c| c.is_ascii_hexdigit()) {
        Err(LoginError::Secret)
    } else if payee.contains(['$', '%', '{', '}']) {
        Err(LoginError::UnfilledVariable)
    } else if is_placeholder(payee) || payee.contains(BRACKETS) {
        Err(LoginError::Placeholder)
    } else if holds_an_address(&login) {
        Err(LoginError::Joined)
    } else if holds_most_of_an_address(&login) || begins_like_an_address(payee) && !is_email {
        Err(LoginError::Mistyped)
    } else if !payee.contains(char::is_alphanumeric) || payee == SOLO || payee.starts_with('@') {
        Err(LoginError::NoPayee)
    } else if looks_like_some_address(payee) {
        Err(LoginError::OtherCoin)
    } else {
        Ok(login)
    }
}

/// A node's token may be any text, but a QUIC pool's is a login. So only what is plainly meant as one is judged.
pub fn clean_token(token: &str) -> Result<String, LoginError> {
    let login = tidied(token);
    let (payee, _) = split(&login);
    let is_meant_as_login = begins_like_an_address(payee) && payee.len() >= SHORTEST_ONE_CASE_ADDRESS
        || holds_most_of_an_address(&login)
        || is_placeholder(payee)
        || login.starts_with(['.', '$', '%']) && (payee.is_empty() || check_filled_in(payee).is_err())
        || token.split_whitespace().count() >= SHORTEST_PHRASE;
    if is_meant_as_login { clean_login(token) } else { Ok(token.into()) }
}

/// Refuses `%NAME%`, `$NAME`, `${NAME}` and `{{NAME}}`, which a script should have replaced.
pub fn check_filled_in(text: &str) -> Result<(), LoginError> {
    let begins_name = |text: &str| text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let has_dollar = text.split('$').skip(1).any(|after| begins_name(after) || after.starts_with('{'));
    let has_percents =
        text.rsplit_once('%').is_some_and(|(before, _)| before.split('%').skip(1).any(begins_name));
    if has_dollar || has_percents || text.contains("{{") { Err(LoginError::UnfilledVariable) } else { Ok(()) }
}

/// The payee, and the rest from its mark on.
fn split(login: &str) -> (&str, &str) {
    login.split_at(login.find(MARKS).unwrap_or(login.len()))
}

fn tidied(login: &str) -> String {
    let visible = login.replace(is_invisible, "");
    let mut login = visible.trim();
    // A worker's name may end in a quote of its own.
    if login.starts_with(QUOTES) {
        login = login.trim_matches(QUOTES).trim();
    }
    let (payee, rest) = split(login);
    let bare = payee.replace(|c: char| c.is_whitespace() || QUOTES.contains(&c) || BRACKETS.contains(&c), "");
    let payee = if is_address(&bare) { &bare } else { payee.trim().trim_matches(QUOTES) };
    format!("{payee}{rest}")
}

/// Soft hyphens, spaces of no width, joiners, marks of direction, variation selectors and the byte order mark.
fn is_invisible(letter: char) -> bool {
    matches!(
        letter,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
    )
}

/// Such as `ADDRESS` or `<your_quantus_wallet>`.
fn is_placeholder(payee: &str) -> bool {
    let letters = payee.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let noun = ["your", "quantus", "qtc"].iter().fold(&*letters, |rest, word| rest.trim_start_matches(word));
    PLACEHOLDERS.contains(&noun)
}

fn begins_like_an_address(payee: &str) -> bool {
    payee.trim_start_matches(SOLO).to_ascii_lowercase().starts_with(PREFIX_LETTERS)
}

fn holds_an_address(login: &str) -> bool {
    login.as_bytes().windows(ADDRESS_CHARS).flat_map(str::from_utf8).any(is_address)
}

/// All that follows an address's `qz`, whatever stands before and after it.
fn holds_most_of_an_address(login: &str) -> bool {
    let tails = login.as_bytes().windows(ADDRESS_CHARS - PREFIX_LETTERS.len());
    tails.flat_map(str::from_utf8).any(|tail| is_address(&format!("{PREFIX_LETTERS}{tail}")))
}

/// A longer run of letters and digits than anyone chooses as a name.
fn looks_like_some_address(payee: &str) -> bool {
    // Kryptex and K1Pool make up their accounts' names, which begin so.
    if payee.starts_with("krx") || payee.starts_with("Kr") {
        return false;
    }
    payee.split(|c: char| !c.is_alphanumeric()).any(|run| {
        let kinds = [char::is_ascii_uppercase, char::is_ascii_lowercase, char::is_ascii_digit];
        let is_mixed = kinds.iter().all(|is_kind| run.chars().any(|c| is_kind(&c)));
        run.chars().count() >= if is_mixed { SHORTEST_MIXED_CASE_ADDRESS } else { SHORTEST_ONE_CASE_ADDRESS }
    })
}

fn is_address(text: &str) -> bool {
    let bytes = bs58::decode(text).into_vec().unwrap_or_default();
    let Some((body, checksum)) = bytes.split_last_chunk::<2>() else { return false };
    body.len() == PREFIX.len() + 32
        && body.starts_with(&PREFIX)
        && Blake2b512::new().chain_update("SS58PRE").chain_update(body).finalize().starts_with(checksum)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADDRESS: &str = "qzjTEwCDN6vQ6g4C5dq2NBJ2yxkZ9XtJzprerRgPpmj3ay16V";

    #[test]
    fn an_address_or_an_account_is_taken_as_it_is() {
        for form in ["@", "@.rig", "@/rig", "@+5000", "@=1.rig", "solo:@.rig", "@.$(id);'\"", "@.50%"] {
            let login = form.replace('@', ADDRESS);
            assert!(clean_login(&login).as_ref() == Ok(&login) && pays_an_address(&login), "{login}");
        }
        for account in [
            "krx123.rig",
            "qz@example.org",
            "qz.lee@example.org/rig",
            "a-long-name-of-an-account-at-some-pool-2026.rig",
            "KrN4x7Tq2Vb9Wc3Yd5Ze6Af8Bg1Ch2Dj3Ek.rig",
        ] {
            assert!(clean_login(account) == Ok(account.into()) && !pays_an_address(account), "{account}");
        }
        for token in [&"ab".repeat(32), "/Zm9v+YmFy==", "'s3cr$t'", "N4x7Tq2Vb9Wc3Yd5Ze6Af8Bg1Ch2Dj3Ek"] {
            assert_eq!(clean_token(token), Ok(token.into()));
        }
    }

    #[test]
    fn a_login_keeps_its_workers_name_or_gets_the_machines() {
        for login in ["qzAbc.rig.1", "qzAbc/rig.1", "qzAbc+5000.rig.1", "a.b@example.org/rig.1"] {
            assert_eq!((worker_in(login), &*with_worker(login, "attic")), (Some("rig.1"), login));
        }
        for (login, named) in [
            ("qzAbc", "qzAbc.attic"),
            ("qzAbc.", "qzAbc.attic"),
            ("qzAbc/", "qzAbc/attic"),
            ("a.b@example.org", "a.b@example.org/attic"),
        ] {
            assert_eq!((worker_in(login), &*with_worker(login, "attic")), (None, named));
        }
    }

    #[test]
    fn what_comes_with_pasting_is_taken_off() {
        let broken = format!("{} {}.rig", &ADDRESS[..20], &ADDRESS[20..]);
        for form in [
            "\"@.rig\"",
            "'@'.rig",
            "“@.rig”",
            "<@>.rig",
            "\u{feff}\u{200b}@\u{2060}.rig\u{200e}\r\n",
            "\u{a0}@ .rig",
            &broken,
        ] {
            let login = form.replace('@', ADDRESS);
            assert_eq!(clean_login(&login), Ok(format!("{ADDRESS}.rig")), "{form}");
        }
        assert_eq!(clean_token(&format!("'{ADDRESS}'")), Ok(ADDRESS.into()));
    }

    #[test]
    fn any_wrong_missing_added_or_swapped_character_is_noticed() {
        for index in 0..ADDRESS.len() {
            let (before, letter, after) = (&ADDRESS[..index], &ADDRESS[index..=index], &ADDRESS[index + 1..]);
            let swapped =
                format!("{before}{}{letter}{}", &after[..after.len().min(1)], after.get(1..).unwrap_or(""));
            let changed = ["", "0", "k", "Q", ".", "-", "@", "ԛ", &format!("k{letter}")]
                .map(|wrong| format!("{before}{wrong}{after}"));
            assert!(swapped == ADDRESS || clean_login(&swapped).is_err(), "{swapped}");
            for address in changed.into_iter().filter(|it| it != ADDRESS) {
                assert!(clean_login(&format!("{address}.rig")).is_err(), "{address}");
                assert!(address.contains('.') || clean_token(&address).is_err(), "{address}");
            }
        }
        assert!(clean_login(&ADDRESS.to_uppercase()).is_err());
    }

    #[test]
    fn what_pays_no_one_is_refused_and_not_quoted() {
        use LoginError::*;
        for (login, error) in [
            ("ADDRESS.WORKER", Placeholder),
            ("<your_quantus_wallet>", Placeholder),
            ("[name].rig", Placeholder),
            (&"tiger ".repeat(24), Secret),
            (&format!("0x{}", "ab".repeat(32)), Secret),
            (".rig", NoPayee),
            ("\"\"/rig", NoPayee),
            ("\u{200b}", NoPayee),
            ("%WAL%.rig", UnfilledVariable),
            ("$WALLET", UnfilledVariable),
            ("{wallet}.rig", UnfilledVariable),
            (&format!("{ADDRESS}.%WORKER_NAME%"), UnfilledVariable),
            (&format!("{ADDRESS}.${{HOSTNAME}}"), UnfilledVariable),
            (&format!("rig.{ADDRESS}"), Joined),
            (&format!("{ADDRESS}:rig"), Joined),
            (&ADDRESS[1..], Mistyped),
            (&ADDRESS[5..], OtherCoin),
            ("1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa.rig", OtherCoin),
            ("bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4", OtherCoin),
            (&format!("0x{}.rig", "ab".repeat(20)), OtherCoin),
            ("5GrwvaEF5zXb26Fz9rcQpDWS57CtERHpNehXCPcNoHGKutQY", OtherCoin),
            (&format!("kaspa:{}", "qr5".repeat(20)), OtherCoin),
        ] {
            assert!(!error.to_string().contains(login));
            assert_eq!(clean_login(login), Err(error), "{login}");
        }
        assert!([".rig", "%WAL%.rig", "$WALLET", "ADDRESS"].iter().all(|token| clean_token(token).is_err()));
    }
}
