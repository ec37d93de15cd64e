//! Flags, variables and form fields.

use lendwatt_devices::thread_count;
use lendwatt_input::*;
use lendwatt_nice::Base;
use lendwatt_quantus::{Bytes, Difficulty, Header, Nonce};
use proptest::prelude::*;

use super::assert_is_fit_to_show;

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![
        any::<String>(),
        "[ +-]?(0[xX])?[0-9a-fA-F_,. ]{0,12}([eE][+-]?[0-9]{0,4})?%?\\s?",
        "[0-9]{100,500}",
        "(https?://)?[a-z0-9.:@\\[\\]/?#=\\x00-\\x1f]{0,24}",
    ]
}

/// As it might be pasted or saved.
fn untidy(text: &str, is_upper_case: bool, ending: &str) -> String {
    format!(" {}{ending}", if is_upper_case { text.to_uppercase() } else { text.into() })
}

const ENDING: &str = "( |\t|\n|\r\n)?";

proptest! {
    #[test]
    fn any_text_gives_a_value_within_its_limits_or_a_plain_reason(text in any_text()) {
        let checks = [
            wide_number(&text).map(|_| true).map_err(|why| why.to_string()),
            whole_number::<u64>(&text).map(|number| wide_number(&text).is_ok_and(|wide| wide == number)).map_err(|why| why.to_string()),
            hex_digits(&text).map(|digits| digits.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'))).map_err(|why| why.to_string()),
            thread_count(&text).map(|threads| threads > 0).map_err(|why| why.to_string()),
            username(&text).map(|name| (1..=MAX_NAME_CHARS).contains(&name.chars().count())).map_err(|why| why.to_string()),
            intensity(&text).map(|percent| (1..=100).contains(&percent)).map_err(|why| why.to_string()),
            switch(&text).map(|_| true).map_err(|why| why.to_string()),
            bench_duration(&text).map(|time| time.as_secs() <= 3600).map_err(|why| why.to_string()),
            text.parse::<Base>().map(|base| !base.range().is_empty()).map_err(|why| why.to_string()),
            text.parse::<Difficulty>().map(|difficulty| difficulty.target().expected_hashes() >= 1.0).map_err(|why| why.to_string()),
            text.parse::<Header>().map(|_| true).map_err(|why| why.to_string()),
            Nonce::from_number(&text).map(|_| true).map_err(|why| why.to_string()),
        ];
        for check in checks {
            match check {
                Ok(is_within_limits) => prop_assert!(is_within_limits),
                Err(why) => assert_is_fit_to_show(&why),
            }
        }
    }

    #[test]
    fn every_spelling_of_a_number_is_that_number(number: u128, shift in 0..128u32, upper: bool, ending in ENDING) {
        let (number, plain) = (number >> shift, (number >> shift).to_string());
        let groups = Vec::from_iter(plain.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy));
        let scientific = format!("{}.{}e{}", &plain[..1], &plain[1..], plain.len() - 1);
        for text in [format!("{number:#x}"), groups.join(","), groups.join("_"), groups.join(" "), scientific, plain.clone()] {
            prop_assert_eq!(whole_number(&untidy(&text, upper, &ending)), Ok(number));
        }
    }

    #[test]
    fn every_spelling_of_bytes_is_those_bytes(bytes: [u8; 32], upper: bool, ending in ENDING) {
        let pairs = bytes.map(|byte| format!("{byte:02x}"));
        for text in [pairs.join(""), pairs.join(":"), format!("0x{}", pairs.join(""))] {
            prop_assert_eq!(untidy(&text, upper, &ending).parse(), Ok(Bytes(bytes)));
        }
    }
}

#[cfg(feature = "network")]
mod destinations {
    use lendwatt_client::native::server_url;
    use lendwatt_quantus::upstream::{Address, Pin, Secret};

    use super::*;

    proptest! {
        #[test]
        fn any_text_gives_a_destination_or_a_reason_that_quotes_no_secret(text in any_text()) {
            if let Ok(url) = server_url(&text) {
                prop_assert!(url.scheme().starts_with("http") && url.password().is_none());
                prop_assert_eq!(server_url(url.as_str()), Ok(url));
            }
            if let Ok(address) = text.parse::<Address>().map(|address| address.to_string()) {
                prop_assert_eq!(address.parse::<Address>().map(|again| again.to_string()), Ok(address));
            }
            let secret = format!("me:sesame@{text}");
            let reasons = [
                server_url(&secret).err().map(|why| why.to_string()),
                secret.parse::<Address>().err().map(|why| why.to_string()),
                secret.parse::<Pin>().err().map(|why| why.to_string()),
                secret.parse::<Secret>().err().map(|why| why.to_string()),
            ];
            for why in reasons.into_iter().flatten() {
                assert_is_fit_to_show(&why);
                prop_assert!(!why.contains("sesame"));
            }
        }

        #[test]
        fn every_spelling_of_a_server_is_that_server(host in "[a-w]{1,9}\\.example", port in 1u16.., upper: bool, ending in ENDING) {
            let typed = untidy(&format!("{host}:{port}/"), upper, &ending);
            prop_assert_eq!(server_url(&typed), server_url(&format!("https://{host}:{port}")));
            prop_assert_eq!(typed.parse::<Address>().map(|it| it.to_string()), Ok(format!("{host}:{port}")));
        }
    }
}
