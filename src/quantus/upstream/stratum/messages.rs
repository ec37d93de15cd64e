//! What a pool says. There is no specification, so this takes each of the forms that pools use.

use serde_json::Value;

use super::super::channel::UpstreamJob;
use super::super::{MAX_EXTRANONCE_BYTES, Puzzle};
use crate::{Bytes, Difficulty, Target};
use lendwatt_input::whole_number;

/// Stands for a reply's missing id. No request has it.
pub const NO_ID: u64 = 0;

/// In the pool's own words, which are not yet fit to print.
pub struct Refusal(pub String);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Garbled {
    #[error("it sent a line that is not JSON")]
    NotJson,
    #[error("it sent a job with a bad {0}")]
    Job(&'static str),
}

pub enum Message {
    Job(UpstreamJob),
    Reply {
        id: u64,
        outcome: Result<Value, Refusal>,
    },
    /// With its parameters.
    Reconnect(Value),
    Other,
}

impl Message {
    pub fn read(line: &str, extranonce: &[u8]) -> Result<Self, Garbled> {
        if line.trim().is_empty() {
            return Ok(Self::Other);
        }
        let message: Value = line.parse().map_err(|_| Garbled::NotJson)?;
        let (id, params) = (&message["id"], &message["params"]);
        Ok(match message["method"].as_str() {
            Some("job") => Self::Job(read_job(params.get("job").unwrap_or(params), extranonce)?),
            Some("client.reconnect") => Self::Reconnect(params.clone()),
            Some(_) => Self::Other,
            None => {
                let id = id.as_u64().or_else(|| id.as_str()?.parse().ok()).unwrap_or(NO_ID);
                Self::Reply { id, outcome: outcome(&message["result"], &message["error"]) }
            }
        })
    }
}

fn outcome(result: &Value, error: &Value) -> Result<Value, Refusal> {
    let status = result["status"].as_str().or(result.as_str());
    let is_good = match status {
        Some(status) => ["ok", "accepted", "keepalived"].iter().any(|good| status.eq_ignore_ascii_case(good)),
        None => result == true || result.is_object(),
    };
    if is_good && error.is_null() {
        return Ok(result.clone());
    }
    let words = [&error["message"], &error[1], error].into_iter().find_map(Value::as_str);
    Err(Refusal(words.or(status.filter(|_| !is_good)).unwrap_or("no reason given").into()))
}

/// `extranonce` is for a job that has none.
pub fn read_job(job: &Value, extranonce: &[u8]) -> Result<UpstreamJob, Garbled> {
    let id =
        job.get("job_id").filter(|id| id.is_string() || id.is_number()).ok_or(Garbled::Job("id"))?.clone();
    let header = job["mining_hash"].as_str().and_then(|text| text.parse().ok());
    let puzzle = Puzzle {
        header: header.ok_or(Garbled::Job("mining_hash"))?,
        target: read_target(job).ok_or(Garbled::Job("target or difficulty"))?,
        extranonce: read_extranonce(&job["extranonce"], extranonce).ok_or(Garbled::Job("extranonce"))?,
    };
    Ok(UpstreamJob { id, puzzle })
}

/// The target is what a pool judges by, so the difficulty counts only in its absence.
fn read_target(job: &Value) -> Option<Target> {
    match &job["target"] {
        Value::Null => {
            // Quoted or not, and perhaps as `1.8e10`.
            let difficulty = whole_number::<u64>(job["difficulty"].to_string().trim_matches('"')).ok();
            Some(Difficulty::at_least_one(difficulty.filter(|&it| it > 0)?).target())
        }
        target => target.as_str()?.parse().ok().filter(|&bytes| bytes != Bytes([0; 64])).map(Target),
    }
}

fn read_extranonce(extranonce: &Value, last: &[u8]) -> Option<Vec<u8>> {
    if extranonce.is_null() {
        return Some(last.into());
    }
    let digits = extranonce.as_str()?;
    const_hex::decode(digits).ok().filter(|bytes| bytes.len() <= MAX_EXTRANONCE_BYTES)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn target_of_job_with(fields: &str) -> Result<Target, Garbled> {
        let job = format!(r#"{{"job_id":"a","mining_hash":"{}",{fields}}}"#, "1f".repeat(32));
        match Message::read(&format!(r#"{{"method":"job","params":{job}}}"#), &[])? {
            Message::Job(job) => Ok(job.puzzle.target),
            _ => panic!("not a job"),
        }
    }

    #[test]
    fn a_difficulty_that_no_double_can_hold_stays_exact() {
        for difficulty in [(1 << 53) + 1, u64::MAX - 1] {
            let target = target_of_job_with(&format!(r#""difficulty":{difficulty}"#));
            assert_eq!(target, Ok(Difficulty::at_least_one(difficulty).target()));
        }
    }

    #[test]
    fn a_job_is_read_in_the_forms_that_other_clients_take() {
        for difficulty in [json!("18000000000"), json!(1.8e10)] {
            let job = json!({ "job_id": 7, "mining_hash": "1f".repeat(32), "difficulty": difficulty });
            let UpstreamJob { id, puzzle } = read_job(&job, &[0xab]).unwrap();
            assert_eq!((id, puzzle.extranonce), (json!(7), vec![0xab]));
            assert_eq!(puzzle.target, Difficulty::at_least_one(18_000_000_000).target());
        }
    }

    #[test]
    fn a_job_that_cannot_be_mined_is_refused() {
        for (fields, why) in [
            (r#""difficulty":0"#, "difficulty"),
            (r#""difficulty":18446744073709551616"#, "difficulty"),
            (r#""difficulty":1,"target":"ffff""#, "target"),
            (&format!(r#""target":{}"#, json!("0".repeat(128))), "target"),
            (r#""difficulty":1,"extranonce":"abc""#, "extranonce"),
            (r#""difficulty":1,"extranonce":"000000000000000000""#, "extranonce"),
        ] {
            assert!(target_of_job_with(fields).unwrap_err().to_string().contains(why), "{fields}");
        }
    }

    const ANY_VALUE: &str =
        r#"null|true|-?[0-9]{1,25}|1e400|0\.5|"[0-9a-f]{0,130}"|"\PC{0,20}"|\[\]|\{\}|\PC{0,9}"#;

    proptest::proptest! {
        #[test]
        fn any_line_is_read_or_refused(id in ANY_VALUE, result in ANY_VALUE, error in ANY_VALUE, noise in "(?s).*") {
            for line in [format!(r#"{{"id":{id},"result":{result},"error":{error}}}"#), result, noise] {
                let is_json = line.parse::<Value>().is_ok() || line.trim().is_empty();
                assert_eq!(Message::read(&line, &[]).is_ok(), is_json, "{line}");
            }
        }

        #[test]
        fn any_job_that_is_read_can_be_mined(difficulty in ANY_VALUE, extranonce in ANY_VALUE) {
            let job = format!(
                r#"{{"job_id":"a","mining_hash":"{}","difficulty":{difficulty},"extranonce":{extranonce}}}"#,
                "1f".repeat(32)
            );
            if let Ok(Message::Job(UpstreamJob { puzzle, .. })) = Message::read(&format!(r#"{{"method":"job","params":{job}}}"#), &[]) {
                assert!(puzzle.extranonce.len() <= MAX_EXTRANONCE_BYTES && puzzle.target.expected_hashes().is_finite());
            }
        }
    }
}
