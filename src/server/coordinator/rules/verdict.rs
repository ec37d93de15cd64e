//! Which of a field's results stand, and what the field still needs.

use serde::{Deserialize, Serialize};

use super::super::answer::Answer;
use super::Confirm;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Searched,
    /// It has passed a lesser check: its own sender has searched the field again, or the server a part of it.
    Repeated,
    /// Another member, or the server, has agreed.
    Confirmed,
    /// No longer trusted, because another of its sender's results was wrong.
    Void,
    Wrong,
}

impl Standing {
    pub fn stands(self) -> bool {
        !matches!(self, Self::Void | Self::Wrong)
    }

    pub fn has_passed(self) -> bool {
        matches!(self, Self::Repeated | Self::Confirmed)
    }

    /// One of the three that the API shows.
    pub fn public(self) -> Self {
        match self {
            Self::Searched | Self::Repeated => Self::Searched,
            Self::Confirmed => Self::Confirmed,
            Self::Void | Self::Wrong => Self::Void,
        }
    }
}

/// Whom a result is from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sender {
    pub contributor: i64,
    pub username: String,
    /// Only a sender with no secret has one.
    pub origin: Option<Origin>,
}

/// Stands for an address, until the server is started again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub key: i64,
    pub run: i64,
}

impl Sender {
    /// As much of who it is as a claim shows.
    pub fn party(&self) -> i64 {
        self.origin.map_or(self.contributor, |origin| origin.key)
    }

    /// After a restart, only the name is left to tell a sender with no secret by.
    pub fn may_be(&self, other: &Self) -> bool {
        match (self.origin, other.origin) {
            (Some(own), Some(theirs)) if own.run != theirs.run => self.username == other.username,
            _ => self.contributor == other.contributor,
        }
    }
}

pub struct Vote {
    pub id: i64,
    pub sender: Sender,
    pub standing: Standing,
    pub answer: Answer,
    /// If the server has searched a part of the field, whether this was right about it.
    pub is_spot_right: Option<bool>,
}

/// Why a field is to be searched again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Need {
    /// Its results disagree.
    Dispute,
    /// No result shows that it was searched.
    Tally,
    /// It has been searched once.
    Second,
    /// It has been searched twice by one member. The base does not wait for this.
    Independent,
    /// Members have outvoted a result, and may have told the same lie. Only the server can say, so the base does
    /// not wait for this either.
    Appeal,
}

pub struct Case<'a> {
    /// Oldest first, the void ones too.
    pub votes: &'a [Vote],
    pub server_answer: Option<&'a Answer>,
    pub confirm: Confirm,
    /// The field has been drawn for a second search.
    pub is_drawn: bool,
    /// Its sender's own second search is not enough, as after their ban.
    pub wants_independent: bool,
    /// The members may settle a disagreement: see [`super::handout::is_left_to_members`].
    pub may_outvote: bool,
    /// The result that the field has counted as searched by so far.
    pub counted: Option<i64>,
}

/// Whose answer a field counts as searched by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// An index of the votes.
    Vote(usize),
    Server,
}

#[derive(Debug, PartialEq)]
pub struct Verdict {
    /// One for each vote.
    pub standings: Vec<Standing>,
    pub source: Option<Source>,
    pub is_confirmed: bool,
    pub need: Option<Need>,
}

pub fn judge(case: &Case) -> Verdict {
    match case.server_answer.filter(|answer| has_every_find(case, answer)) {
        Some(truth) => judge_by_server(case, truth),
        None => judge_among_members(case),
    }
}

/// Every listed number has been worked out again, so an answer that lacks one is wrong, however many share it.
fn has_every_find(case: &Case, answer: &Answer) -> bool {
    let answers = case.votes.iter().map(|vote| &vote.answer).chain(case.server_answer);
    answers.flat_map(|other| &other.numbers).all(|find| answer.numbers.contains(find))
}

/// By what the server has worked out itself.
fn is_disproved(case: &Case, vote: &Vote) -> bool {
    vote.is_spot_right == Some(false) || !has_every_find(case, &vote.answer)
}

/// No one can pose as the server, so its answer also clears a result that the members have outvoted.
fn judge_by_server(case: &Case, truth: &Answer) -> Verdict {
    let standing = |vote: &Vote| match vote.standing {
        Standing::Void => Standing::Void,
        _ if !vote.answer.agrees_with(truth) => Standing::Wrong,
        _ if vote.answer.has_tally() => Standing::Confirmed,
        _ => Standing::Searched,
    };
    let standings = Vec::from_iter(case.votes.iter().map(standing));
    let confirmed = standings.iter().position(|&standing| standing == Standing::Confirmed);
    Verdict {
        standings,
        source: Some(confirmed.map_or(Source::Server, Source::Vote)),
        is_confirmed: case.votes.iter().any(|vote| vote.answer.has_tally()),
        need: None,
    }
}

fn judge_among_members(case: &Case) -> Verdict {
    let is_credible = |vote: &Vote| vote.standing.stands() && !is_disproved(case, vote);
    let mut tallied =
        Vec::from_iter(case.votes.iter().filter(|vote| is_credible(vote) && vote.answer.has_tally()));
    let truth = if case.may_outvote { majority(&tallied) } else { None };
    let is_outvoted = |vote: &Vote| truth.is_some_and(|truth| !vote.answer.agrees_with(truth));
    tallied.retain(|vote| !is_outvoted(vote));

    let is_disputed = tallied.iter().any(|vote| !vote.answer.agrees_with(&tallied[0].answer));
    let shared = match (tallied.len(), members_among(&tallied)) {
        _ if is_disputed => Standing::Searched,
        (_, 2..) => Standing::Confirmed,
        (2.., _) => Standing::Repeated,
        (1, _) if tallied[0].is_spot_right == Some(true) && case.confirm != Confirm::All => {
            Standing::Repeated
        }
        _ => Standing::Searched,
    };
    let standing = |vote: &Vote| match vote.standing {
        Standing::Void | Standing::Wrong => vote.standing,
        _ if !is_credible(vote) || is_outvoted(vote) => Standing::Wrong,
        _ if vote.answer.has_tally() => shared,
        _ => Standing::Searched,
    };
    let standings = Vec::from_iter(case.votes.iter().map(standing));

    let standing_votes = || (0..standings.len()).filter(|&index| standings[index].stands());
    // One that was trusted once stays counted, though its base now waits for a tally.
    let is_trusted = |vote: &Vote| case.confirm == Confirm::None || case.counted == Some(vote.id);
    let counted = standing_votes()
        .find(|&index| case.votes[index].answer.has_tally())
        .or_else(|| standing_votes().find(|&index| is_trusted(&case.votes[index])));
    let need = match shared {
        _ if is_disputed => Some(Need::Dispute),
        _ if standing_votes().next().is_none() => None,
        _ if tallied.is_empty() => (case.confirm != Confirm::None).then_some(Need::Tally),
        Standing::Confirmed => None,
        Standing::Repeated => {
            (case.wants_independent || case.confirm == Confirm::All).then_some(Need::Independent)
        }
        _ => (case.is_drawn || case.confirm == Confirm::All).then_some(Need::Second),
    };
    let has_lost_a_vote =
        |(vote, &standing): (&Vote, &Standing)| standing == Standing::Wrong && !is_disproved(case, vote);
    let may_appeal = counted.is_some()
        && case.server_answer.is_none()
        && case.votes.iter().zip(&standings).any(has_lost_a_vote);
    Verdict {
        source: counted.map(Source::Vote),
        is_confirmed: shared == Standing::Confirmed,
        need: need.or(may_appeal.then_some(Need::Appeal)),
        standings,
    }
}

fn members_among(votes: &[&Vote]) -> usize {
    let is_first =
        |index: usize| !votes[..index].iter().any(|earlier| earlier.sender.may_be(&votes[index].sender));
    (0..votes.len()).filter(|&index| is_first(index)).count()
}

/// The answer with at least two behind it, and more than any other. Searching again never outvotes someone else,
/// but a member who is alone can outvote themself.
fn majority<'a>(votes: &[&'a Vote]) -> Option<&'a Answer> {
    let is_one_member = votes.iter().all(|vote| vote.sender.contributor == votes[0].sender.contributor);
    let support = |answer: &Answer| {
        let agreeing = Vec::from_iter(votes.iter().copied().filter(|vote| vote.answer.agrees_with(answer)));
        if is_one_member { agreeing.len() } else { members_among(&agreeing) }
    };
    let answers = || votes.iter().map(|vote| &vote.answer);
    answers().find(|answer| {
        let rivals = answers().filter(|other| !other.agrees_with(answer));
        support(answer) > rivals.map(support).fold(1, usize::max)
    })
}

#[cfg(test)]
mod tests {
    use lendwatt_nice::report::NearMiss;

    use super::*;

    /// Each word is a member's letter and their answer: a count, `-` for no tally, and `!` if it lists the find.
    fn answer(text: &str) -> Answer {
        let find = NearMiss { number: "69".into(), num_uniques: 10 };
        Answer {
            bins: Vec::from_iter(text.trim_end_matches('!').parse()),
            numbers: Vec::from_iter(text.ends_with('!').then_some(find)),
            witnesses: None,
            midout: None,
        }
    }

    fn verdict(votes: &str, server: Option<&str>, confirm: Confirm) -> String {
        let vote = |(id, word): (i64, &str)| Vote {
            id,
            sender: Sender { contributor: word.as_bytes()[0].into(), username: "ada".into(), origin: None },
            standing: Standing::Searched,
            answer: answer(&word[1..]),
            is_spot_right: None,
        };
        let votes = Vec::from_iter((0..).zip(votes.split(' ')).map(vote));
        let server = server.map(answer);
        let Verdict { standings, source, need, .. } = judge(&Case {
            votes: &votes,
            server_answer: server.as_ref(),
            confirm,
            is_drawn: false,
            wants_independent: false,
            may_outvote: true,
            counted: None,
        });
        format!("{standings:?} {source:?} {need:?}")
    }

    #[test]
    fn each_kind_of_evidence_has_its_verdict() {
        use Confirm::{All, None as Trust, Sample};
        for (votes, server, confirm, expected) in [
            ("a1", None, Sample, "[Searched] Some(Vote(0)) None"),
            ("a1", None, All, "[Searched] Some(Vote(0)) Some(Second)"),
            ("a1 a1", None, All, "[Repeated, Repeated] Some(Vote(0)) Some(Independent)"),
            ("a1 b1", None, All, "[Confirmed, Confirmed] Some(Vote(0)) None"),
            ("a- b-", None, Sample, "[Searched, Searched] None Some(Tally)"),
            ("a-", None, Trust, "[Searched] Some(Vote(0)) None"),
            ("a- b1", None, Sample, "[Searched, Searched] Some(Vote(1)) None"),
            ("a- b- c1!", None, Trust, "[Wrong, Wrong, Searched] Some(Vote(2)) None"),
            ("a1 b2 b2", None, Sample, "[Searched, Searched, Searched] Some(Vote(0)) Some(Dispute)"),
            ("a1 a2 a2", None, Sample, "[Wrong, Repeated, Repeated] Some(Vote(1)) Some(Appeal)"),
            ("a1 b2 a2", None, Sample, "[Wrong, Confirmed, Confirmed] Some(Vote(1)) Some(Appeal)"),
            ("a1 b1 c2", Some("2"), Sample, "[Wrong, Wrong, Confirmed] Some(Vote(2)) None"),
            ("a1", Some("2"), Sample, "[Wrong] Some(Server) None"),
            ("a1!", Some("2"), Sample, "[Searched] Some(Vote(0)) None"),
        ] {
            assert_eq!(verdict(votes, server, confirm), expected, "{votes}");
        }
    }
}
